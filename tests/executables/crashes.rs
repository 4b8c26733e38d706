//! A kill at each call that changes a file, in each command that changes a home.
//!
//! With `SUCCESSOR_EVERY_FAULT` set they try up to 150 calls of each command, and otherwise five.

use crate::faults::is_exhaustive;
use crate::support::{Lab, MARKS, Outcome, PROJECT, has};

const CALLS: [&str; 8] =
    ["write", "pwrite64", "fdatasync", "fsync", "ftruncate", "rename", "renameat2", "unlink"];

/// One command of a story.
struct Step {
    command: &'static str,
    /// A script that succeeds once the command has had its whole effect, and not before.
    done: &'static str,
    /// What the manual has a user do after a kill, before giving the command again.
    recovery: &'static str,
}

const fn step(command: &'static str, done: &'static str) -> Step {
    Step { command, done, recovery: ":" }
}

fn sh(lab: &Lab, script: &str) -> Outcome {
    let path = format!("{}:/usr/bin:/bin", lab.executable("").display());
    let mut shell = lab.command("sh");
    shell.args(["-ec", script]).env("PATH", path).env("SUCCESSOR_HOME", "home");
    Outcome::of(shell.env("SUCCESSOR_RECOVERY_KEY_HEX", "ab".repeat(32)).env("PROJECT", PROJECT))
}

/// After `set_up`, kills each step at its calls, each time from the state before it. What was in
/// `home` before must still be there, and the step must then reach its end.
fn kill_throughout(set_up: &str, home: &str, steps: &[Step]) {
    let lab = Lab::with_mission(MARKS);
    if !has(lab.paste("strace -o /dev/null true && jq --version").0.status.success(), "strace, jq")
    {
        return;
    }
    let holds = |script: &str, case: &str| {
        let outcome = sh(&lab, script);
        assert!(outcome.0.status.success(), "{case}: `{script}`: {}", outcome.stderr());
    };
    holds(set_up, "set-up");
    // Only an operator's home has `verify`. A restore checks another party's as fully.
    let is_whole = match home {
        "home" | "deal/authority" => format!("successor --home {home} verify --checkpoint ../head"),
        _ => format!(
            "rm -rf ../copy ../copy.zip; successor --home {home} backup ../copy.zip
             successor --home ../copy restore ../copy.zip --checkpoint ../head"
        ),
    };
    let mut kills = 0;
    for Step { command, done, recovery } in steps {
        assert!(!sh(&lab, done).0.status.success(), "`{done}` holds before `{command}`");
        let save = format!(
            "rm -rf ../before ../head; successor --home {home} checkpoint --output ../head; cp -a . ../before"
        );
        holds(&save, command);
        let traced = |options: &str| {
            let reset = "chmod -R u+w .; find . -mindepth 1 -delete; cp -a ../before/. .";
            sh(&lab, &format!("{reset}; strace -qq -o ../trace {options} {command} </dev/null"))
        };
        traced(&format!("-e {}", CALLS.join(","))).exits(0);
        let trace = lab.read("../trace");
        let numbered = |call: &'static str| {
            let count = trace.lines().filter(|line| line.starts_with(&format!("{call}("))).count();
            (1..=count).map(move |number| (call, number))
        };
        let points: Vec<_> = CALLS.into_iter().flat_map(numbered).collect();
        assert!(!points.is_empty(), "{command}");
        let stride = points.len().div_ceil(if is_exhaustive() { 150 } else { 5 });
        for (call, number) in points.into_iter().step_by(stride) {
            let case = format!("`{command}`, killed at {call} {number}");
            let killed = traced(&format!("-e {call} -e inject={call}:signal=KILL:when={number}"));
            // A run can make fewer calls than the one that was counted.
            let has_survived = killed.0.status.success();
            kills += u32::from(!has_survived);
            holds(&is_whole, &case);
            if !has_survived && !sh(&lab, done).0.status.success() {
                holds(&format!("{recovery}; {command} </dev/null"), &case);
            }
            holds(&format!("{done}; {is_whole}"), &case);
        }
    }
    assert!(kills as usize >= steps.len());
    println!("faults: {kills} kills");
}

#[test]
#[ignore = "it is slow, so only CI runs it"]
fn while_a_release_is_promoted_serves_and_is_revoked() {
    kill_throughout(
        "successor --json examine mission.toml 'echo 2' | jq -r .release >release; echo first >id",
        "home",
        &[
            step(
                "successor admit $(cat release) --reason read",
                "successor --json gate $(cat release) 2>&1 | grep NO_GRANT",
            ),
            step(
                "successor grant $(cat release) --for 1h --budget runs=9",
                "successor --json gate $(cat release) 2>&1 | grep NOT_SERVING",
            ),
            step("successor cutover $(cat release)", "successor gate $(cat release)"),
            Step {
                command: "successor act marks --request-id $(cat id) --output answer",
                done: "grep -x 2 answer",
                recovery: "if successor recover $(cat id) --institution marks --reason killed; then
                               successor cutover $(cat release); echo second >id; fi",
            },
            step(
                "successor revoke $(successor --json status marks | jq -r '.releases[0].grants[0].grant_id') --reason over",
                "successor --json gate $(cat release) 2>&1 | grep GRANT_REVOKED",
            ),
        ],
    );
}

#[test]
#[ignore = "it is slow, so only CI runs it"]
fn while_a_task_is_solved_reviewed_and_delivered() {
    kill_throughout(
        "successor --json init | jq -r .public_key >key; cp $PROJECT/engines/samples/* .
         successor ascension compile ascension-jobs.json --output plan.json
         successor run allocation.json >record.json",
        "home",
        &[
            step(
                "successor task review $(jq -r .id record.json) --revision 3 --approve --note read \
                 --result-hash $(jq -r .verification.result_hash record.json)",
                "successor --json task show $(jq -r .id record.json) | jq -e '.state == \"completed\"'",
            ),
            step(
                "successor export $(jq -r .id record.json) --output approved.json",
                "successor task verify approved.json --public-key key",
            ),
            step(
                "successor ascension deliver plan.json --index 0 --task $(jq -r .id record.json) --output delivery.json",
                "successor ascension verify delivery.json --public-key key --plan-root $(jq -r .planRoot plan.json)",
            ),
            step("successor task run forecast.json", "successor list | grep 'review .*forecast'"),
        ],
    );
}

#[test]
#[ignore = "it is slow, so only CI runs it"]
fn while_a_project_is_built_stored_formed_and_pruned() {
    kill_throughout(
        "successor init; mkdir project; echo 'echo 1' >project/mark.sh; seq 400000 >project/data
         sed 's|\"echo 1\"|\"sh mark.sh\"\\nroot = \".\"|' mission.toml >project/mission.toml
         mkdir new; cp project/data new; echo 'cat' >new/tool.in; cp -r new old; echo : >>new/tool.in",
        "home",
        &[
            Step {
                command: "successor compare 'sh tool' 'sh tool' --current-root old --candidate-root new --build 'cp tool.in tool' \
                          --max-units 5 --expect no-regression --margin 999900% --output compared",
                done: "successor verify compared/result.json",
                recovery: "rm -rf compared",
            },
            step("successor prune", "successor --json prune --dry-run | jq -e '.snapshots == []'"),
            Step {
                command: "successor form project --supplier 'sed -i s/1/2/ mark.sh' --rounds 1 --output formed",
                done: "successor verify formed/result.json",
                recovery: "rm -rf formed",
            },
        ],
    );
}

#[test]
#[ignore = "it is slow, so only CI runs it"]
fn while_a_home_is_backed_up_packed_moved_and_erased_from() {
    kill_throughout(
        "successor --json init | jq -r .public_key >key
         successor --json examine mission.toml 'echo 2' | jq -r .request_id >id
         successor portable marks --output package.json --checkpoint-output head.json",
        "home",
        &[
            step(
                "successor backup home.zip",
                "rm -rf tried; successor --home tried restore home.zip",
            ),
            step("successor --home restored restore home.zip", "successor --home restored verify"),
            step(
                "successor pack create --output packs",
                "chmod -R u+w .; rm -rf opened; successor pack open packs --output opened",
            ),
            step(
                "successor --home imported import package.json --source-public-key key --checkpoint head.json",
                "successor --home imported verify",
            ),
            step(
                "successor erase $(cat id) --reason asked",
                "successor --json export $(cat id) --output /dev/null/none 2>&1 | grep ERASED ||
                 successor --json show $(cat id) 2>&1 | grep ERASED",
            ),
        ],
    );
}

#[test]
#[ignore = "it is slow, so only CI runs it"]
fn while_a_verifier_and_its_custodian_take_on_work() {
    let set_up = "successor-evaluator --home judge init; mkdir cases; for n in 1 2 3; do echo $n >cases/$n; done";
    let approval = step(
        "successor-evaluator --home judge approve mission.toml",
        "successor-evaluator --home judge log | grep -i approved",
    );
    kill_throughout(set_up, "judge", &[approval]);
    let corpus = step(
        "successor-custodian --home judge corpus add kept cases",
        "successor-custodian --home judge corpus list | grep kept",
    );
    kill_throughout(set_up, "judge/custodian", &[corpus]);
}

#[test]
#[ignore = "it is slow, so only CI runs it"]
fn while_an_agreement_is_accepted_delivered_and_settled() {
    kill_throughout(
        "successor init; successor agreement setup --directory deal --balance 1000
         successor agreement make --config deal/buyer.json --work logo --amount 100 --output offer.json",
        "deal/authority",
        &[
            step(
                "successor agreement accept offer.json --config deal/seller.json",
                "successor agreement verify offer.json --config deal/seller.json | grep -i accepted",
            ),
            step(
                "successor agreement deliver offer.json --config deal/seller.json --file mission.toml",
                "successor agreement verify offer.json --config deal/seller.json | grep -i delivered",
            ),
            step(
                "successor agreement settle offer.json --config deal/buyer.json",
                "successor agreement verify offer.json --config deal/buyer.json | grep 'the seller got 100'",
            ),
        ],
    );
}
