//! Mission files as people write them, and their public cases.

use serde_json::json;

use crate::support::{Lab, QUICK};

const PLAIN: &str =
    "name = \"copy\"\n[workloads]\ngenerate = \"echo {seed}\"\n[systems.current]\nrun = \"cat\"\n";
const DAILY: [&str; 2] = ["--expect", "no-regression"];

#[test]
fn a_mistake_is_shown_with_its_line_and_its_fix() {
    for (more, line, fix) in [
        ("[measure]\nmargn = \"5%\"", 7, "`margin`"),
        ("[measure]\n\nmargin = 5%", 8, "margin = \"5%\""),
        ("[measure]\nmargin = 0.05", 7, "such as 5%"),
        ("[measure]\nmetric = \"score\"", 7, "direction"),
        ("[limits]\ntime = 10", 7, "such as 500ms"),
        ("[limits]\nmemory = \"1 KB\"", 7, "must be from"),
        ("[check]\nequal = \"line\"", 7, "lines"),
        ("time = \"10s\"", 6, "[limits]"),
        ("pass_env = [\"KEY=value\"]", 6, "without its value"),
    ] {
        let lab = Lab::with_mission(&format!("{PLAIN}{more}\n"));
        let message = lab
            .examine("cat", &[])
            .refuses("INVALID_MISSION", &format!("mission.toml, line {line}: "));
        assert!(
            message.contains(fix) && message.ends_with(more.lines().last().unwrap()),
            "{message}"
        );
        assert!(!lab.home().exists());
    }
}

#[test]
fn a_file_as_an_editor_saves_it_has_the_same_terms() {
    let terms = |text: String| {
        let lab = Lab::with_mission(&text);
        lab.examine("false", &["--output", "out"]).exits(5);
        lab.read_json("out/result.json")["evidence"]["study"]["generation_one"]["freeze"]["mission"]
            .clone()
    };
    let clean = terms(format!(
        "{PLAIN}[measure]\nmargin = \"5%\"\n[limits]\ntime = \"10s\"\nmemory = \"512000000\""
    ));
    let typed = format!(
        "\u{feff}\n{PLAIN}\n[measure]  \n  margin = \"5 %\"\nmetric = 'Time'\n[limits]\ntime = \"10 s\"\nmemory = \"512MB\""
    );
    assert_eq!(terms(typed.replace('\n', "\r\n")), clean);
}

#[test]
fn the_missions_paths_start_at_its_file_and_the_candidates_here() {
    let lab = Lab::new();
    lab.write(
        "deep/mission.toml",
        PLAIN.replace("\"cat\"", "\"sh main.sh\"\nroot = \"tool\"") + QUICK,
    );
    lab.write("deep/tool/main.sh", ". ./part.sh");
    lab.write("deep/tool/part.sh", "cat");
    lab.write("new.sh", "cat");
    lab.json(&[&["examine", "deep", "sh new.sh"], &DAILY[..]].concat()).exits(0);
}

#[test]
fn an_edge_case_catches_what_no_draw_would() {
    let candidate = "sed s/collision/lost/";
    let lab = Lab::with_mission(&format!("{PLAIN}{QUICK}"));
    lab.examine(candidate, &DAILY).exits(0);
    lab.write("cases/a`<b>.txt", "collision\n");
    lab.write(
        "mission.toml",
        PLAIN.replace("[workloads]", "[workloads]\nedge_cases = ['cases/*.txt']") + QUICK,
    );
    let result = lab
        .examine(candidate, &[&DAILY[..], &["--export-markdown", "out.md"]].concat())
        .exits(5)
        .json();
    assert_eq!(result["failures"][0]["case"], "cases/a`<b>.txt");
    assert!(lab.read("out.md").contains("On cases/a&#96;&#60;b&#62;.txt, the"));
    std::fs::remove_dir_all(lab.path("cases")).unwrap();
    lab.examine("cat", &DAILY).refuses("INVALID_PROGRAM", "cases/*.txt");
}

#[test]
fn every_system_must_refuse_a_malformed_case() {
    let strict = PLAIN
        .replace("[workloads]", "[workloads]\nmalformed = ['bad']")
        .replace("\"cat\"", "\"grep -v bad\"");
    let lab = Lab::with_mission(&(strict + QUICK));
    lab.write("bad/one", "bad\n");
    lab.examine("grep '[0-9]'", &DAILY).exits(0);
    let failure = json!([{"system": "candidate", "gate": "rejection", "cause": "accepted_malformed", "case": "bad/one"}]);
    assert_eq!(lab.examine("cat", &DAILY).exits(5).json()["failures"], failure);
}

#[test]
fn no_flag_lowers_the_isolation_that_a_mission_demands() {
    let lab = Lab::with_mission(&format!("{PLAIN}[limits]\nisolation = 'namespaces'"));
    lab.examine("cat", &["--isolation", "landlock"]).refuses("USAGE", "weaker");
    lab.examine("cat", &["--trusted-code"]).refuses("USAGE", "weaker");
}
