#!/bin/sh
# Writes a home with one result of each kind to the archive $1, with the `successor` on PATH.
# `tests/executables/snapshots.rs` holds their reports. The keys in it are public, and good for
# nothing else. The timed verdicts need a quiet host: the script stops at an unexpected status.
set -eu
archive=$(realpath "$1")
# A request records where its corpus is, so the folder has a fixed name.
work=/tmp/successor-snapshots
mkdir "$work"
trap 'rm -r "$work"' EXIT
cd "$work"
export SUCCESSOR_HOME=home

# keep NAME STATUS ARGUMENTS...
keep() {
    name=$1 expected=$2 status=0
    shift 2
    successor --json "$@" >summary.json || status=$?
    [ "$status" = "$expected" ] || { echo "$name exited with $status" >&2 && exit 1; }
    echo "$name $(grep -o '"request_id":"[^"]*' summary.json | head -n1 | cut -d'"' -f4)" >>requests.txt
}
# The same for `compare` on hidden workloads.
timed() {
    name=$1 expected=$2
    shift 2
    keep "$name" "$expected" compare "$@" --generate 'echo {seed}' --min-units 10 --max-units 10
}
# mission FILE WORKLOADS CURRENT [MORE]
mission() {
    printf 'name = "%s"\n[workloads]\n%s\n[systems.current]\nrun = "%s"\n%s\n' "$1" "$2" "$3" "${4-}" >"$1.toml"
}

timed time-win 0 'sleep 0.1; cat' cat
timed time-loss 3 cat 'sleep 0.1; cat'
timed time-tie 3 'sleep 0.2; cat' 'sleep 0.2; cat -' --margin 50% --equal lines
timed time-beta 3 'sleep 0.3; cat' 'sleep 0.1; cat' --beta cat --equal tokens
timed time-budget 4 'sleep 0.4; cat' cat --time-budget 1s
timed no-regression 0 'sleep 0.05; cat' cat --expect no-regression --trusted-code
timed regression 3 cat 'sleep 0.05; cat' --expect no-regression
timed fail-bytes 5 'cat -u' 'echo other'
timed fail-barred 5 'cat -u' 'echo other'
timed fail-json 5 'echo 1' 'echo 2' --equal json
timed fail-checker 5 'echo yes' 'echo no' --check 'grep -q yes {output}'
timed fail-exit-status 5 'echo 3' false
timed fail-signal 5 'echo 4' "sh -c 'kill -SEGV \$\$'"
timed fail-time 5 'echo 5' 'sleep 9' --timeout 1s
timed fail-memory 5 'echo 6' "awk 'BEGIN { s = 1; for (i = 0; i < 28; i++) s = s s }'" --memory 64MiB
timed fail-output 5 'echo 7' 'seq 99999' --max-output 1KiB
# shellcheck disable=SC2016 # The candidate expands it.
timed fail-processes 5 'echo 8' 'for i in $(seq 20); do sleep 2 & done; wait' --max-processes 8
timed current-fails 4 false cat
timed current-unsteady 4 'od -An -N8 -tx8 /dev/urandom' cat

mkdir files
echo one >files/1 && echo two >files/2
keep benchmark-empty 0 compare 'sleep 0.05' true --max-units 8
keep benchmark-corpus 0 compare 'sleep 0.06; cat' cat --corpus files --max-units 8
keep benchmark-seed-ignored 0 compare 'sleep 0.07; cat' cat --generate 'echo same' --max-units 8
keep generator-unsteady 0 compare 'sleep 0.08; cat' cat --generate 'od -An -N8 -tx8 /dev/urandom' --max-units 8

seeded='generate = "echo {seed}"'
score='[measure]
metric = "score"
direction = "max"
max_units = 12'
marks="[check]
run = \"head -n1 {output}\"
$score"
echo 'echo 1' >mark.sh
mission marks "$seeded" 'sh mark.sh' "$marks"
keep score-win 0 examine marks.toml 'echo 2.5'
keep score-loss 3 examine marks.toml 'echo 0.5'
keep fail-score 5 examine marks.toml 'echo nan'
mission even "$seeded" 'echo 1' "$marks
margin = 0.5"
keep score-tie 3 examine even.toml 'echo 1.0'
mission families 'generate = "echo {family} {seed}"
families = ["plain", "odd"]' 'echo 5' "$(echo "$marks" | sed s/12/24/)"
keep score-family-worse 4 examine families.toml "sed 's/plain.*/9/; s/odd.*/1/'"
mission cases "$seeded
edge_cases = [\"files/1\"]
malformed = [\"files/2\"]" 'grep -v two'
keep fail-malformed 5 examine cases.toml cat

mission formed "$seeded" 'sh mark.sh' "$marks"
keep form 0 form formed.toml --supplier 'sed -i s/1/2/ mark.sh' --rounds 2 --trials 1
keep demo 0 demo --output demo --language fr --max-events 64 --max-candidates 2 --formation-trials 1

mkdir cases labels
for number in $(seq 12); do echo "$number" | tee "cases/$number.in" >"labels/$number.out"; done
successor-custodian corpus add held cases --labels labels >/dev/null
mission private 'corpus = "held"' 'echo unknown' "$score"
successor-custodian approve private.toml >/dev/null
keep private-corpus 0 examine private.toml cat

mission judged "$seeded" 'echo 1' "network = true
$marks"
successor-evaluator --home judge approve judged.toml >/dev/null
key=$(successor-evaluator --home judge --json init | grep -o '"public_key":"[^"]*' | head -n1 | cut -d'"' -f4)
successor verifier add judge --via 'successor-evaluator --home judge --stdio' --public-key "$key" >/dev/null
keep verifier 0 examine judged.toml 'echo 2' --verifier judge

# Reports need only the operator's part of the home.
tar --owner 0 --group 0 --exclude home/custodian --exclude home/evaluator -czf "$archive" home requests.txt
