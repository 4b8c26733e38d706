//! What a reviewer needs from a page alone.

use crate::forming::echoing;
use crate::pages::{HOSTILE, require_inert};
use crate::support::{BY_SIZE, CAT_FAILS_LATE, Lab, MARKS, SEEDED, SMALL_DEMO, padded};

/// A result as a page, as Markdown and as text.
fn pages(lab: &Lab, source: &str) -> [String; 3] {
    ["html", "md", "txt"].map(|ending| {
        let file = format!("page.{ending}");
        lab.json(&["report", source, "--output", &file]).exits(0);
        let text = lab.read(&file);
        std::fs::remove_file(lab.path(&file)).unwrap();
        text
    })
}

#[track_caller]
fn all_say(lab: &Lab, source: &str, words: &str) {
    for page in pages(lab, source) {
        assert!(page.contains(words), "`{words}` is not in:\n{page}");
    }
}

#[test]
fn the_first_line_is_a_sentence_with_the_code_after_it() {
    let lab = Lab::with_mission(MARKS);
    for (arguments, line) in [
        (&["echo 2"][..], "The candidate wins: it scores better than Current. (LOCAL_ADVANTAGE)"),
        (&["echo 0"], "The candidate loses: Current scores better. (RETAIN_INCUMBENT)"),
        (
            &["echo 0", "--expect", "no-regression"],
            "A regression: the candidate is worse than Current. (RETAIN_INCUMBENT)",
        ),
        (&["false"], "In the trial run, the candidate exited with a status other than 0. (FAIL)"),
    ] {
        assert_eq!(
            lab.run(&[&["examine", "."], arguments].concat()).stdout().lines().next(),
            Some(line)
        );
    }
    let demo = lab.run(&SMALL_DEMO).exits(0).stdout();
    assert!(demo.lines().filter(|line| !line.is_empty()).count() <= 12, "{demo}");
}

#[test]
fn a_failure_says_how_to_get_its_input_and_a_bar_names_its_examination() {
    let lab = Lab::new();
    let wrong = format!("{CAT_FAILS_LATE} || true");
    let first = lab.compare(&[&["cat", &wrong], &SEEDED]).exits(5).json();
    let [request, examination] =
        ["request_id", "examination_id"].map(|key| first[key].as_str().unwrap());
    all_say(&lab, request, &format!("successor reveal {} --output", &request[..8]));
    let barred = lab.compare(&[&["cat", &wrong], &SEEDED]).exits(5).json();
    assert_eq!(barred["barred_by"], examination);
    all_say(
        &lab,
        barred["request_id"].as_str().unwrap(),
        &format!("in examination {}, and is barred", &examination[..8]),
    );
}

#[test]
fn a_failure_on_a_public_input_is_on_the_page_as_text() {
    let lab = Lab::new();
    lab.write("bad.sh", format!("echo '{HOSTILE}'; echo '</pre>*oops*' >&2"));
    lab.compare(&[
        &["cat", "sh bad.sh", "--output", "out", "--export-markdown", "out.md"],
        &SEEDED,
    ])
    .exits(5);
    require_inert(&lab.read("out/report.html"));
    assert!(lab.read("out.md").contains("<pre>&#60;/pre&#62;&#42;oops&#42;</pre>"));
}

#[test]
fn two_programs_with_one_command_are_told_apart() {
    needs!("git");
    let lab = Lab::new();
    let commits = [900, 100].map(|spaces| {
        lab.write("tool.sh", padded(spaces));
        lab.commit()
    });
    let id = lab
        .compare(&[&["--git", "HEAD~..HEAD", "sh tool.sh", "--output", "out"], &BY_SIZE])
        .exits(0)
        .text("request_id");
    lab.json(&["report", &id, "--language", "fr", "--output", "fr.txt"]).exits(0);
    assert!(lab.read("fr.txt").contains("sh tool.sh (à la révision HEAD~)"));
    for commit in commits {
        all_say(&lab, "out/result.json", &format!("sh tool.sh (commit {})", &commit[..8]));
    }
    lab.write("old/tool.sh", padded(900));
    lab.write("new/tool.sh", padded(100));
    let roots = ["--current-root", "old", "--candidate-root", "new", "--output", "roots"];
    let release =
        lab.compare(&[&["sh tool.sh", "sh tool.sh"], &roots, &BY_SIZE]).exits(0).text("release");
    all_say(&lab, "roots/result.json", &format!("sh tool.sh (release {})", &release[..12]));
}

#[test]
fn a_page_has_the_goal_and_which_way_is_better() {
    let lab = Lab::with_mission(&format!(
        "goal = 'Use few bins'\n{}",
        MARKS.replace("\"max\"", "\"min\"")
    ));
    let id = lab.examine("echo 0", &[]).exits(0).text("request_id");
    all_say(&lab, &id, "Use few bins");
    all_say(&lab, &id, "lower is better");
}

#[test]
fn a_page_that_is_made_after_a_revocation_says_so() {
    let lab = Lab::with_mission(MARKS);
    let result = lab.examine("echo 2", &["--output", "out"]).exits(0).json();
    let [id, release, evidence, build] = ["request_id", "release", "evidence", "evaluator_build"]
        .map(|key| result[key].as_str().unwrap());
    let grant = lab.promote(release);
    for (command, subject, words) in [
        ("revoke", &*grant, "has been revoked"),
        ("impair", release, "Voided since"),
        ("revoke", evidence, "Revoked since: this examination"),
        ("revoke", build, "Revoked since: the evaluator"),
    ] {
        assert!(!pages(&lab, id).concat().contains(words), "{words}");
        lab.json(&[command, subject, "--reason", "in doubt"]).exits(0);
        all_say(&lab, id, words);
        all_say(&lab, "out/result.json", words);
    }
    assert_eq!(lab.json(&["show", id]).notes()[0], "revoked");
    lab.serve().get(&format!("/view/examinations/{id}")).shows("Revoked since");
}

#[test]
fn a_formations_page_has_its_patches_and_failures_and_status_lists_it() {
    let lab = echoing(Lab::new());
    lab.write("supplier.sh", "if grep -q '^  \"round\": 1,'; then echo 'echo sulking >&2; exit 3' >mark.sh; else sed -i s/1/7/ mark.sh; fi");
    let form = |supplier| {
        lab.json(&[
            "form",
            ".",
            "--supplier",
            supplier,
            "--rounds",
            "2",
            "--units",
            "2",
            "--no-memory",
        ])
    };
    let id = form("sh supplier.sh").exits(0).text("request_id");
    all_say(&lab, &id, "exited with status 3");
    let [page, ..] = pages(&lab, &id);
    for words in ["Round 1: broken", ">sulking<", ">-echo 1<", ">+echo 7<"] {
        assert!(page.contains(words), "`{words}` is not in:\n{page}");
    }
    form("true").exits(1);
    let status = lab.status();
    assert_eq!(status["formations"][0]["stopped_by"]["error"], "NOTHING_FORMED");
    assert_eq!(
        (&status["formations"][1]["request_id"], &status["formations"][1]["improved_rounds"]),
        (&id.into(), &1.into())
    );
    lab.run(&["status"]).exits(0).says("2, 1 improved");
}

#[test]
fn an_audits_page_says_who_signed_what_or_where_the_record_is_damaged() {
    let lab = Lab::with_mission(MARKS);
    lab.promote(&lab.win("echo 2")[0]);
    lab.json(&["record", "--output", "record"]).exits(0);
    lab.audit("record", &["--output", "audit.html"]).exits(0);
    let page = lab.read("audit.html");
    for words in [
        "<b>1</b> verdict<",
        "<b>0</b> actions<",
        "units, as attempt 1",
        "signed by the evaluator",
        "Signed the commitment",
        "decisions.",
    ] {
        assert!(page.contains(words), "`{words}` is not in:\n{page}");
    }
    let zones = regex::Regex::new(r"\d\d:\d\d:\d\d(.{4})").unwrap();
    assert!(zones.captures_iter(&page).all(|time| &time[1] == " UTC"));

    let record = lab.read("record");
    let line = record.lines().position(|line| line.contains("reviewed")).unwrap() + 1;
    lab.write("damaged", record.replace("reviewed", "rewiewed"));
    lab.audit("damaged", &["--output", "damaged.html"])
        .refuses("NOT_AUTHENTIC", &format!("line {line}"));
    let page = lab.read("damaged.html");
    assert!(
        page.contains("<h1>The record is damaged") && page.contains(&format!("line {line}")),
        "{page}"
    );
    assert!(page.contains("LOCAL_ADVANTAGE") && !page.contains("cut over"));
}

#[test]
fn a_check_for_a_regression_goes_on_while_there_is_time() {
    let lab = Lab::new();
    let check = ["cat", "cat -", "--expect", "no-regression"];
    lab.compare(&[&check, &SEEDED, &["--margin", "999900%", "--output", "out"]]).exits(0);
    assert_eq!(lab.read_json("out/request.json")["rule"]["max_units"], 2048);

    // A quarter of these answers grow, which eight workloads can neither show nor rule out.
    for number in 0..8 {
        lab.write(&format!("samples/{number}"), format!("{number}\n"));
    }
    let uneven = "awk '{ printf \"%s%s\\n\", $1, $1 < 2 ? \"  \" : \"\" }'";
    let terms = [
        "--corpus",
        "samples",
        "--metric",
        "size",
        "--equal",
        "tokens",
        "--margin",
        "30%",
        "--min-units",
        "8",
        "--max-units",
        "16",
    ];
    let outcome = lab.compare(&[&["cat", uneven, "--expect", "no-regression"], &terms]);
    assert!(
        outcome.json()["units"].as_u64().unwrap() > 8
            && outcome.notes().contains(&"benchmark".to_owned())
    );
    lab.json(&["verify"]).exits(0);
    lab.record_and_audit("record").exits(0);
}
