//! Today's executables finish what the released operator was killed in the middle of.

use serde_json::Value;

use crate::support::Lab;
use crate::versions::Version::{self, Released, Today};
use crate::versions::{COMPARE, DEMO, FORM, text};

/// A lab in which the released operator ran `command` under `strace`, with these further flags.
fn traced(command: &str, flags: &str) -> Lab {
    let lab = Lab::with_versions([Released; 3]);
    lab.answer(0, "successor init");
    lab.typed(&format!(
        "strace -qq -o trace -e fdatasync {flags} successor {command} --output out"
    ));
    lab
}

/// How often the operator flushes its journal in `command`.
fn flushes(command: &str) -> usize {
    traced(command, "").read("trace").lines().filter(|line| line.starts_with("fdatasync")).count()
}

fn killed_at(flush: usize, command: &str) -> Lab {
    traced(command, &format!("-e inject=fdatasync:signal=KILL:when={flush}"))
}

/// Kills the released operator at points spread over `command`, each time in a new lab. Wherever that
/// leaves a request unfinished, `upgrade` is installed and `check` gets the lab.
fn kill_and_upgrade(command: &str, upgrade: [Version; 3], check: impl Fn(&Lab)) {
    let (flushes, mut unfinished) = (flushes(command), 0);
    for flush in (1..=flushes).step_by(flushes.div_ceil(8)) {
        let lab = killed_at(flush, command);
        if lab.answer(0, "successor list")["requests"][0]["status"] == "interrupted" {
            lab.install(upgrade);
            lab.typed("successor --json run out/request.json").refuses("UNFINISHED", "--resume");
            check(&lab);
            unfinished += 1;
        }
    }
    assert!(unfinished >= 3, "only {unfinished} kills left a request unfinished");
}

#[track_caller]
fn finish(lab: &Lab) -> Value {
    let result = lab.answer(0, "successor run out/request.json --resume --output resumed.json");
    assert_eq!(result["request_id"], lab.read_json("out/request.json")["request_id"]);
    lab.answer(0, "successor verify resumed.json --request out/request.json");
    lab.answer(0, "successor verify");
    lab.record_and_audit("record.jsonl").exits(0);
    result
}

#[test]
fn a_comparison_is_finished() {
    kill_and_upgrade(COMPARE, [Today; 3], |lab| assert_eq!(finish(lab)["units"], 5));
}

#[test]
fn an_examination_is_finished_and_its_winner_serves() {
    kill_and_upgrade("examine mission.toml 'echo 2'", [Today; 3], |lab| {
        lab.promote(text(&finish(lab)["release"]));
        assert_eq!(lab.act("", &[]).exits(0).stdout(), "2\n");
    });
}

#[test]
fn a_formation_is_finished_from_its_frozen_files() {
    // A kill can cost one round, and the other then wins.
    kill_and_upgrade(&FORM.replace("--rounds 1", "--rounds 2"), [Today; 3], |lab| {
        lab.write("mark.sh", "exit 1");
        assert_eq!(finish(lab)["comparisons"]["current"]["difference"], "4");
        assert_eq!(lab.read("out/winner/mark.sh"), "echo 5\n");
    });
}

/// A rehearsal's plan binds the evaluator's digest, so only the operator and the custodian can change.
#[test]
fn a_rehearsal_is_finished_with_the_evaluator_that_began_it() {
    kill_and_upgrade(DEMO, [Today, Released, Today], |lab| drop(finish(lab)));
}

#[test]
fn a_rehearsal_with_another_evaluator_is_refused_as_the_release_refuses_it() {
    let lab = killed_at(flushes(DEMO) / 2, DEMO);
    for version in Version::BOTH {
        lab.install([version; 3]);
        lab.change_evaluator();
        lab.typed("successor --json run out/request.json --resume")
            .refuses("WRONG_ENVIRONMENT", "");
        lab.answer(0, "successor verify");
    }
}
