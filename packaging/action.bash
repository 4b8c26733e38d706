#!/usr/bin/env bash
# The GitHub Action's one step: installs a release, runs `successor compare`, and writes the job
# summary. `action.yml` names the inputs.
set -euo pipefail

work=$(mktemp -d "${RUNNER_TEMP:-/tmp}/successor.XXXXXX")
evidence=$work/evidence
summary=${GITHUB_STEP_SUMMARY:-/dev/stdout}

output() { echo "$1=$2" >>"${GITHUB_OUTPUT:-/dev/null}"; }

# Indented text is code to Markdown, whatever it holds.
quote() { head -n 300 | cut -c 1-400 | tr -d '\r' | sed 's/^/    /'; }

refuse() {
    echo "error: $1" >&2
    { printf '**No verdict.**\n\n' && quote <<<"$1"; } >>"$summary"
    output exit-code 1
    exit 1
}

install_release() {
    local version base archive wanted found
    version=${INPUT_VERSION:-$(sed -n 's/^version = "\(.*\)"$/\1/p' "$(dirname "$0")/../Cargo.toml" | head -n 1)}
    version=${version#v}
    [ "$(uname -s)" = Linux ] || refuse "successor runs only on Linux; use a runner such as ubuntu-24.04"
    [ -n "${INPUT_RELEASE_URL:-}${ACTION_REPOSITORY:-}" ] || refuse "a local copy of this action needs release-url"
    base=${INPUT_RELEASE_URL:-${GITHUB_SERVER_URL:-https://github.com}/$ACTION_REPOSITORY/releases/download/v$version}
    archive=successor-$version-$(uname -m)-linux.tar.gz
    fetch() {
        curl --fail --silent --show-error --location --retry 3 --max-time 300 --output "$work/$1" "${base%/}/$1" ||
            refuse "could not download ${base%/}/$1; check version and release-url"
    }
    fetch "$archive"
    wanted=${INPUT_SHA256:-}
    if [ -z "$wanted" ]; then
        fetch SHA256SUMS
        wanted=$(tr -d '\r*' <"$work/SHA256SUMS" | awk -v name="$archive" '$2 == name { print $1 }')
    fi
    wanted=$(tr -d '[:space:]' <<<"${wanted,,}")
    found=$(sha256sum <"$work/$archive" | cut -d' ' -f1)
    [ "$found" = "${wanted#sha256:}" ] ||
        refuse "$archive has the SHA-256 $found, and not ${wanted:-one that SHA256SUMS lists}; nothing was installed"
    tar -xzf "$work/$archive" -C "$work" --strip-components 1
    PATH=$work/bin:$PATH
    echo "$work/bin" >>"${GITHUB_PATH:-/dev/null}"
}

# xargs follows a shell's quotes and runs nothing, so a branch's name in the arguments stays text.
read_arguments() {
    local text=${INPUT_ARGS:-}
    text=${text//$'\r'/}
    xargs --no-run-if-empty printf '%s\0' <<<"${text//$'\\\n'/ }" >"$work/arguments" ||
        refuse "args has a quote that is not closed on its line"
    mapfile -d '' arguments <"$work/arguments"
    [ "${arguments[0]:-}" != successor ] || arguments=("${arguments[@]:1}")
    [ "${arguments[0]:-}" != compare ] || arguments=("${arguments[@]:1}")
    [ ${#arguments[@]} -gt 0 ] || refuse "args is empty; give it the arguments of successor compare"
}

# The home is thrown away with the runner, so the input that a candidate failed on is written out now.
reveal_failures() {
    local request folder id
    for request in "$evidence"/request.json "$evidence"/*/request.json; do
        folder=$(dirname "$request")
        grep -qs 'reveal [0-9a-f]* --output' "$folder/REPORT.txt" || continue
        id=$(grep -o '"request_id": *"[^"]*"' "$request" | cut -d'"' -f4)
        successor reveal "$id" --output "$folder/failure" >"$work/revealed" 2>&1 || continue
        {
            printf '\n**The job has run that command.** The files are in its evidence, under <code>%s</code>.\n\n' "${folder#"$work"/}/failure"
            quote <"$work/revealed"
        } >>"$summary"
    done
}

read_arguments
install_release
export SUCCESSOR_HOME=${SUCCESSOR_HOME:-$work/home}

# A pull request's programs print to this log, and must not be able to give the runner commands.
token=$(od -An -N16 -tx1 /dev/urandom | tr -d ' \n')
echo "::stop-commands::$token"
status=0
{ successor compare --output "$evidence" --export-markdown "$work/summary.md" "${arguments[@]}" 2>&1 >&3 |
    tee "$work/stderr" >&2; } 3>&1 || status=$?
echo "::$token::"

output exit-code "$status"
if [ -f "$work/summary.md" ]; then
    cat "$work/summary.md" >>"$summary"
    output verdict "$(sed -n '1s/.*(.\([A-Z_]*\).)$/\1/p' "$work/summary.md")"
    output evidence "$evidence"
    reveal_failures
else
    { printf '**No verdict.**\n\n' && tail -n 100 "$work/stderr" | quote; } >>"$summary"
fi
exit "$status"
