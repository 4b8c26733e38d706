//! The trial that comes before an attempt, and the way to a failing input.

use serde_json::json;

use crate::support::{Lab, MARKS, SEEDED, TRIAL_SEED, after_trial};

#[test]
fn a_candidate_that_cannot_start_gets_a_signed_failure_and_spends_nothing() {
    let lab = Lab::new();
    for workloads in [&SEEDED[..], &[]] {
        let broken = ["cat", "echo no luck >&2; exit 3"];
        let result = lab.compare(&[&broken, workloads]).exits(5).json();
        assert_eq!((&result["attempt"], &result["local_verdict"]), (&json!(null), &json!("FAIL")));
        assert_eq!(result["failure_details"][0]["stderr"], "no luck");
        let text = lab.run(&[&["compare"], &broken[..], workloads].concat()).exits(5);
        assert!(
            !text
                .says("exited with status 3")
                .says("  | no luck")
                .says("No attempt spent")
                .stdout()
                .contains("--include")
        );
    }
    let wrong = lab.run(&["compare", "cat", "echo 1", SEEDED[0], SEEDED[1], "--output", "out"]);
    wrong.exits(5).says(&format!("-{TRIAL_SEED}")).says("+1");
    lab.json(&["verify", "out/result.json"]).exits(0);
    let hidden =
        lab.compare(&[&["cat", &after_trial("cat", "echo secret >&2; false")], &SEEDED]).exits(5);
    assert_eq!(hidden.json()["attempt"], 1);
    assert_eq!(hidden.json().get("failure_details"), None);
    lab.record_and_audit("record").exits(0);
}

#[test]
fn a_current_that_cannot_start_spends_nothing_either() {
    let result = Lab::new().compare(&[&["echo gone >&2; false", "cat"], &SEEDED]).exits(4).json();
    assert_eq!(
        (&result["attempt"], &result["failure_details"][0]["stderr"]),
        (&json!(null), &json!("gone"))
    );
}

#[test]
fn include_is_advised_only_for_a_file_that_exists_and_was_not_frozen() {
    needs!("python3");
    let lab = Lab::new();
    lab.write("words.txt", "");
    lab.write("tools/helper.py", "");
    lab.write("needs.sh", "cat words.txt -");
    lab.write("tools/imports.py", "import helper\nprint(input())");
    lab.write("lacks.sh", "cat absent.txt");
    lab.write("syntax.py", "def words.txt(");
    lab.write("module.py", "import no_such_package");
    let advice =
        |candidate| lab.run(&["compare", "cat", candidate, SEEDED[0], SEEDED[1]]).exits(5).stdout();
    for (candidate, file) in
        [("sh needs.sh", "words.txt"), ("python3 tools/imports.py", "tools/helper.py")]
    {
        assert!(advice(candidate).contains(&format!("Add --include {file}.")), "{candidate}");
        lab.compare(&[&["cat", candidate, "--include", file], &SEEDED, &crate::support::BRIEF])
            .exits(0);
    }
    for candidate in ["sh lacks.sh", "python3 syntax.py", "python3 module.py", "false"] {
        assert!(!advice(candidate).contains("--include"), "{candidate}");
    }
}

#[test]
fn a_trial_on_a_folder_tells_the_operator_only_a_code_and_the_way_to_the_input() {
    let lab = Lab::new();
    (0..30).for_each(|number| {
        drop(lab.write(&format!("corpus/{number}"), format!("canary {number}\n")))
    });
    let failed = lab.compare(&[&["cat", "cat >&2; false", "--corpus", "corpus"]]).exits(5);
    assert_eq!(failed.json()["attempt"], json!(null));
    assert!(!failed.stdout().contains("canary"));
    let step = failed.json()["next_steps"][0]["command"].as_str().unwrap().to_owned();
    assert!(step.contains("successor --home") && step.contains(" reveal "), "{step}");
    lab.paste(&step).exits(0).says("The stderr of candidate:\n  | canary");
}

#[test]
fn a_private_corpus_gets_no_free_trial() {
    let lab = Lab::with_mission(&MARKS.replace("generate = \"echo {seed}\"", "corpus = 'held'"));
    (0..12).for_each(|number| drop(lab.write(&format!("cases/{number}"), format!("{number}\n"))));
    lab.custodian(&["corpus", "add", "held", "cases"]).exits(0);
    lab.custodian(&["approve", "mission.toml"]).exits(0);
    assert_eq!(lab.examine("false", &[]).exits(5).json()["attempt"], 1);
}

#[test]
fn reveal_shows_a_hidden_failure_and_writes_it_only_when_asked() {
    let lab = Lab::new();
    let failed =
        lab.compare(&[&["cat", &after_trial("cat", r"printf 'odd\033[2J\n'")], &SEEDED]).exits(5);
    for key in ["request_id", "examination_id"] {
        let shown =
            lab.run(&["reveal", &failed.text(key)[..8].to_uppercase()]).exits(0).says("+odd");
        assert!(!shown.stdout().contains('\x1b'));
    }
    assert_eq!(std::fs::read_dir(lab.path("")).unwrap().count(), 0);
    let written =
        lab.json(&["reveal", &failed.text("request_id"), "--output", "failure"]).exits(0).json();
    assert_eq!(written["examination_id"], failed.json()["examination_id"]);
    assert_eq!(lab.read("failure/input"), lab.read("failure/current.stdout"));
    lab.json(&["reveal", "0123"]).refuses("UNKNOWN_ID", "");

    let passed = lab.compare(&[&["cat", "cat -"], &SEEDED, &crate::support::BRIEF]).exits(0);
    lab.run(&["reveal", &passed.text("request_id")]).exits(1).says("no gate was broken");
}

#[test]
fn reveal_writes_the_public_case_that_was_failed() {
    let lab = Lab::with_mission(
        &MARKS.replace("[systems.current]", "edge_cases = ['cases/*']\n[systems.current]"),
    );
    lab.write("cases/odd.txt", "odd\n");
    let failed = lab.examine("grep -v odd >/dev/null && echo 2", &[]).exits(5);
    assert_eq!(
        (&failed.json()["attempt"], &failed.json()["failure_details"][0]["input"]),
        (&json!(null), &json!("cases/odd.txt"))
    );
    lab.run(&["reveal", &failed.text("request_id"), "--output", "failure"])
        .exits(0)
        .says("cases/odd.txt");
    assert_eq!(lab.read("failure/input"), "odd\n");
}

#[test]
fn for_a_verifiers_examination_reveal_prints_what_the_verifier_must_run() {
    let lab = Lab::with_judge();
    let failed = lab.ask_judge(&after_trial("echo 2", "false"), &[]).exits(5);
    let told =
        lab.json(&["reveal", &failed.text("request_id"), "--output", "failure"]).exits(0).json();
    assert!(!lab.path("failure").exists());
    let mut words = told["next_steps"][0]["command"].as_str().unwrap().split(' ');
    assert_eq!(words.next(), Some("successor-custodian"));
    lab.custodian(&Vec::from_iter(["--home", "../judge"].into_iter().chain(words))).exits(0);
    assert!(lab.read("failure/input").trim().parse::<u64>().is_ok());
}
