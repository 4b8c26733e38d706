//! What the released executables wrote opens with today's, says the same, and is worked on from there.

use serde_json::{Value, json};

use crate::likeness::Likeness;
use crate::support::Lab;
use crate::support::{CAT_FAILS_LATE, FAILS_LATE};
use crate::versions::Version::{self, Released, Today};
use crate::versions::{COMPARE, DEMO, FORM, text};

/// The folders of the released results, each with the exit status of its verdict.
const RESULTS: [(&str, i32, &str); 10] = [
    ("compared", 0, COMPARE),
    ("demo", 0, DEMO),
    ("formed", 0, FORM),
    ("miscompared", 5, "compare cat 'echo wrong'"),
    ("wrong", 5, "examine mission.toml 'echo 0'"),
    ("crashed", 5, "examine mission.toml false --verifier judge"),
    ("spare", 0, "examine mission.toml 'echo 7'"),
    ("won", 0, "examine mission.toml 'sh two.sh' --verifier judge"),
    // From here on `two.sh` serves.
    ("lost", 3, "examine mission.toml 'echo 1'"),
    ("level", 4, "examine mission.toml 'echo 2' --verifier judge"),
];
const IMPORT: &str =
    "import portable.json --source-public-key won/public-key.txt --checkpoint checkpoint.json";

/// A lab in which the released executables have written one of everything.
struct History {
    lab: Lab,
    /// What each of `RESULTS` printed, by its folder.
    results: Value,
}

impl History {
    fn write() -> Self {
        let (lab, mut results) = (Lab::with_versions([Released; 3]), json!({}));
        lab.add_judge(
            &lab.executable("successor-evaluator"),
            &lab.executable("successor-custodian"),
        );
        lab.write("two.sh", "echo 2");
        for (folder, status, command) in RESULTS {
            results[folder] = lab.answer(status, &format!("successor {command} --output {folder}"));
            if folder == "won" {
                lab.promote(text(&results[folder]["release"]));
            }
        }
        let revoked = lab.clear(text(&results["won"]["incumbent_release"]), "runs=1");
        let won = text(&results["won"]["request_id"]);
        lab.typed(&format!(
            "successor revoke {revoked} --reason unwanted
            successor act marks --request-id first </dev/null
            successor consent propose two.sh --target auditor --reason audit --approver owner
            mkdir cases; seq 3 | split -l1 - cases/; successor-custodian corpus add held cases --quota 7
            successor export {won} --bundle bundle
            successor-custodian --home keeper reveal {won} --all --output draw
            successor portable --scope home --output portable.json --checkpoint-output checkpoint.json
            successor record --output record.jsonl
            successor backup backup.zip
            successor pack create --output packs"
        ))
        .exits(0);
        Self { lab, results }
    }

    fn field(&self, folder: &str, key: &str) -> &str {
        text(&self.results[folder][key])
    }

    /// After `preparation`, each of `readings` must give with today's executables all that it gives
    /// with the released ones.
    fn require_same(&self, preparation: &str, readings: &[String]) {
        let read = |version: Version| -> Vec<Value> {
            self.lab.install([version; 3]);
            self.lab.typed(preparation).exits(0);
            readings.iter().map(|line| self.lab.answer(0, line)).collect()
        };
        let [released, today] = Version::BOTH.map(read);
        let losses = readings.iter().zip(released.iter().zip(&today));
        let losses = losses.flat_map(|(line, (released, today))| {
            Likeness::Values.losses(&format!("{line}: "), released, today)
        });
        // After a failure, the release advised the custodian's own `reveal`, which still works.
        let is_advice = |loss: &String| loss.contains("/next_steps/") && loss.contains(" reveal ");
        let losses: Vec<_> = losses.filter(|loss| !is_advice(loss)).collect();
        assert!(losses.is_empty(), "{losses:#?}");
    }

    /// The release that served still serves, within its grant, and no count or bar was forgotten.
    fn require_work_goes_on(&self) {
        let lab = &self.lab;
        assert_eq!(lab.act("", &["--request-id", "first"]).exits(0).stdout(), "2\n");
        assert_eq!(lab.act("", &[]).exits(0).stdout(), "2\n");
        assert_eq!(lab.status()["budget"]["spent"]["runs"], 2);
        lab.typed("successor --json rollback marks --reason why").refuses("GRANT_REVOKED", "");
        for barred in ["examine mission.toml 'echo 0'", "compare cat 'echo wrong'"] {
            let result = lab.answer(5, &format!("successor {barred}"));
            assert_eq!(result["failures"][0]["cause"], "barred", "{barred}");
        }
        assert_eq!(
            lab.answer(
                5,
                &format!("successor compare cat '{CAT_FAILS_LATE}' --generate 'echo {{seed}}'")
            )["attempt"],
            2
        );
        assert_eq!(lab.answer(0, &format!("successor {FORM}"))["attempt"], 2);
        assert_eq!(
            lab.answer(
                5,
                &format!("successor examine mission.toml '{FAILS_LATE}' --verifier judge")
            )["attempt"],
            3
        );
        let next = lab.answer(0, "successor examine mission.toml 'echo 3'");
        assert_eq!(
            (&next["attempt"], text(&next["incumbent_release"])),
            (&json!(4), self.field("won", "release"))
        );
        lab.promote(text(&next["release"]));
        assert_eq!(lab.act("", &[]).exits(0).stdout(), "3\n");
        lab.answer(0, "successor rollback marks --reason why");
        assert_eq!(lab.act("", &[]).exits(0).stdout(), "2\n");

        // A proof that the release signed still admits.
        lab.promote(self.field("formed", "release"));
        assert_eq!(lab.typed("successor act formed </dev/null").exits(0).stdout(), "5\n");
        lab.answer(0, "successor verify --checkpoint checkpoint.json");
        lab.answer(0, "successor record --output later.jsonl");
        lab.answer(0, "successor audit later.jsonl --public-key won/public-key.txt --checkpoint checkpoint.json");
    }
}

fn owned(lines: &[&str]) -> Vec<String> {
    lines.iter().map(|line| (*line).to_owned()).collect()
}

#[test]
fn every_home_says_what_it_said_and_work_goes_on() {
    let history = History::write();
    let mut readings = owned(&[
        "successor list",
        "successor status",
        "successor status marks",
        "successor status formed",
        "successor trust list",
        "successor verifier list",
        "successor consent list",
        "successor-custodian ledger",
        "successor-custodian corpus list",
        "successor-custodian --home keeper ledger",
        "successor-evaluator init",
        "successor-evaluator --home judge init",
        "successor-evaluator --home judge log",
    ]);
    readings.push(format!("successor gate {}", history.field("won", "release")));
    readings.extend(
        RESULTS
            .map(|(folder, ..)| format!("successor show {}", history.field(folder, "request_id"))),
    );
    history.require_same("true", &readings);
    history.require_work_goes_on();
}

#[test]
fn results_a_record_a_bundle_and_a_pack_check_as_they_did_with_no_home() {
    let history = History::write();
    let pins = "--public-key won/public-key.txt";
    let mut readings = owned(&["successor-evaluator replay bundle --reveal draw"]);
    readings.push(format!("successor audit record.jsonl {pins} --checkpoint checkpoint.json"));
    readings.push("successor pack open packs --output opened".to_owned());
    readings.extend(RESULTS.map(|(folder, ..)| {
        format!("successor verify {folder}/result.json --request {folder}/request.json {pins}")
    }));
    let remove = "chmod -R u+w .; rm -rf ../home judge keeper opened";
    history.require_same(remove, &readings);
    history.lab.typed(remove).exits(0);
}

#[test]
fn a_request_run_again_gives_its_result_and_each_draw_is_revealed_and_replayed() {
    let History { lab, results } = History::write();
    lab.install([Today; 3]);
    for (folder, _, command) in RESULTS {
        let (result, request) = (&results[folder], text(&results[folder]["request_id"]));
        let again = lab.answer(
            0,
            &format!("successor run {folder}/request.json --output {folder}/again.json"),
        );
        assert_eq!(again["examination_id"], result["examination_id"]);
        lab.answer(0, &format!("successor export {request} --output {folder}/exported.json"));
        for copy in ["again", "exported"] {
            assert_eq!(
                lab.read(&format!("{folder}/{copy}.json")),
                lab.read(&format!("{folder}/result.json"))
            );
        }
        let keeper = if command.contains("judge") { "--home keeper" } else { "" };
        let examination = text(&result["examination_id"]);
        lab.typed(&format!(
            "successor report {request} --output {folder}/again.html
            successor attest {request} --output {folder}/verdict.json
            successor export {request} --bundle {folder}/bundle
            successor-custodian {keeper} reveal {examination} --all --output {folder}/draw"
        ))
        .exits(0);
        let replay = format!("successor-evaluator replay {folder}/bundle --reveal {folder}/draw");
        assert_eq!(lab.answer(0, &replay)["reproduced"], true);
    }
    let wrong = text(&results["wrong"]["request_id"]);
    lab.answer(0, &format!("successor-custodian reveal {wrong} --output failure"));
    assert_eq!(lab.read("failure/candidate.stdout"), "0\n");
    assert_eq!(lab.answer(0, "successor list")["total"], RESULTS.len());
    lab.record_and_audit("later.jsonl").exits(0);
}

#[test]
fn a_backup_restores_as_it_did_and_work_goes_on() {
    let history = History::write();
    let restore = "rm -r ../home; successor restore backup.zip --checkpoint checkpoint.json; successor resume";
    let readings = [
        "successor list",
        "successor status marks",
        "successor status formed",
        "successor-custodian ledger",
    ];
    history.require_same(restore, &owned(&readings));
    history.require_work_goes_on();
}

#[test]
fn a_package_imports_as_it_did_with_its_attempts_and_bars() {
    let history = History::write();
    let lab = &history.lab;
    let import = format!("rm -r ../home; successor {IMPORT}");
    history.require_same(&import, &owned(&["successor status marks", "successor status formed"]));
    lab.act("", &[]).exits(125).error("NOTHING_SERVES", "");
    lab.typed("successor --json examine mission.toml 'echo 0'").refuses("RELEASE_BARRED", "");
    let again = lab.answer(0, &format!("successor reexamine {}", history.field("won", "release")));
    assert_eq!(
        (&again["attempt"], text(&again["release"])),
        (&json!(3), history.field("won", "release"))
    );
    lab.promote(text(&again["release"]));
    assert_eq!(lab.act("", &[]).exits(0).stdout(), "2\n");
    lab.record_and_audit("later.jsonl").exits(0);
}
