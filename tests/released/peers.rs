//! The released executables and today's, as each other's operator, evaluator and custodian.

use serde_json::Value;

use crate::support::FAILS_LATE;
use crate::support::processes::{Daemon, wait_until};
use crate::support::{Lab, MARKS};
use crate::versions::Version::{self, Released, Today};
use crate::versions::{COMPARE, DEMO, FORM, text};

/// Every operator, evaluator and custodian that are not all of one version.
const MIXES: [[Version; 3]; 6] = [
    [Released, Released, Today],
    [Released, Today, Released],
    [Released, Today, Today],
    [Today, Released, Released],
    [Today, Released, Today],
    [Today, Today, Released],
];

/// Runs `command` into `folder`. The result must be of format 1, and check with the lab's operator
/// and with today's.
#[track_caller]
fn settle(lab: &Lab, status: i32, command: &str, folder: &str) -> Value {
    let answer = lab.answer(status, &format!("successor {command} --output {folder}"));
    let result = lab.read_json(&format!("{folder}/result.json"));
    let examination = &result["evidence"]["study"]["generation_one"];
    for record in [&result, &examination["freeze"], &examination["receipt"]["payload"]] {
        assert_eq!(record["schema_version"], 1, "{command}");
    }
    for operator in [lab.executable("successor"), Today.executable("successor")] {
        let pins = format!("--request {folder}/request.json --public-key {folder}/public-key.txt");
        let verify =
            format!("{} --home none verify {folder}/result.json {pins}", operator.display());
        let verified = lab.answer(0, &verify);
        assert_eq!(verified["local_verdict"], answer["local_verdict"]);
        assert_eq!(verified["verdict_recomputed"], true);
    }
    answer
}

/// From a failure to a serving release and its successor, and then through an audit and a replay.
/// `evaluator` and `custodian` are the commands of those who examine.
fn work_through(lab: &Lab, flags: &str, evaluator: &str, custodian: &str) {
    let examine = |status, candidate: &str, folder| {
        settle(lab, status, &format!("examine mission.toml '{candidate}' {flags}"), folder)
    };
    let failed = examine(5, FAILS_LATE, "failed");
    assert_eq!(failed["attempt"], 1);
    lab.typed(&format!(
        "{custodian} reveal {} --output failure; test -s failure/input",
        text(&failed["request_id"])
    ))
    .exits(0);
    lab.write("two.sh", "echo 2");
    let won = examine(0, "sh two.sh", "won");
    assert_eq!((text(&won["local_verdict"]), &won["attempt"]), ("LOCAL_ADVANTAGE", &2.into()));
    lab.promote(text(&won["release"]));
    assert_eq!(lab.act("", &[]).exits(0).stdout(), "2\n");
    let lost = examine(3, "echo 1", "lost");
    assert_eq!((&lost["incumbent_release"], &lost["attempt"]), (&won["release"], &1.into()));

    lab.answer(0, "successor verify");
    lab.record_and_audit("record.jsonl").exits(0);
    let audit = "--home none audit record.jsonl --public-key won/public-key.txt";
    lab.answer(0, &format!("{} {audit}", Today.executable("successor").display()));
    let id = text(&won["request_id"]);
    lab.answer(0, &format!("successor export {id} --bundle bundle"));
    lab.answer(0, &format!("{custodian} reveal {id} --all --output draw"));
    assert_eq!(
        lab.answer(0, &format!("{evaluator} replay bundle --reveal draw"))["reproduced"],
        true
    );
}

#[test]
fn any_mix_works_side_by_side_in_one_folder() {
    for mix in MIXES {
        println!("{mix:?}");
        let lab = Lab::with_versions(mix);
        settle(&lab, 0, COMPARE, "compared");
        settle(&lab, 0, FORM, "formed");
        settle(&lab, 0, DEMO, "demo");
        settle(&lab, 5, "compare cat 'echo wrong'", "wrong");
        let barred = settle(&lab, 5, "compare cat 'echo wrong'", "barred");
        assert_eq!(barred["failures"][0]["cause"], "barred");
        work_through(&lab, "", "successor-evaluator", "successor-custodian");
    }
}

#[test]
fn any_mix_works_with_a_verifier_and_a_custodian_in_homes_of_their_own() {
    for mix @ [operator, evaluator, custodian] in MIXES {
        println!("{mix:?}");
        let lab = Lab::with_versions([operator; 3]);
        let evaluator = evaluator.executable("successor-evaluator");
        let custodian = custodian.executable("successor-custodian");
        lab.add_judge(&evaluator, &custodian);
        let evaluator = format!("{} --home judge", evaluator.display());
        let custodian = format!("{} --home keeper", custodian.display());
        work_through(&lab, "--verifier judge", &evaluator, &custodian);
        lab.answer(
            0,
            "successor verify won/result.json --verifier-key judge.txt --custodian-key keeper.txt",
        );
        assert_eq!(
            lab.answer(0, &format!("{evaluator} log"))["missions"][0]["used"]["examinations"],
            3
        );
    }
}

#[test]
fn any_mix_works_when_the_custodian_listens_on_a_socket_and_keeps_a_corpus() {
    for mix @ [operator, evaluator, custodian] in MIXES {
        println!("{mix:?}");
        let lab = Lab::with_versions([operator; 3]);
        let evaluator = evaluator.executable("successor-evaluator");
        let custodian = custodian.executable("successor-custodian");
        lab.write("mission.toml", MARKS.replace("generate = \"echo {seed}\"", "corpus = 'held'"));
        lab.add_judge(&evaluator, &custodian);
        let mut listen = lab.command(&custodian);
        let _listening = Daemon::start(listen.args(["--home", "keeper", "listen", "socket"]));
        wait_until("it listens", || lab.path("socket").exists());
        lab.typed(&format!(
            "mkdir cases; for case in $(seq 12); do echo $case >cases/$case; done
            {0} --home keeper corpus add held cases
            {0} --home keeper approve mission.toml
            {1} --home judge custodian --socket socket --public-key keeper.txt",
            custodian.display(),
            evaluator.display()
        ))
        .exits(0);
        let won =
            lab.answer(0, "successor examine mission.toml 'echo 2' --verifier judge --output won");
        lab.answer(0, "successor verify won/result.json --custodian-key keeper.txt");
        lab.promote(text(&won["release"]));
        lab.record_and_audit("record.jsonl").exits(0);
    }
}
