//! `form`, with scripted commands as suppliers.

use std::net::TcpListener;
use std::process::Stdio;

use serde_json::{Value, json};

use crate::rehearsal_forgery::verify_resealed;
use crate::support::{Lab, Outcome, files_under};

/// The program repeats its workload and then gives its own score, so no clock decides.
pub(crate) const ECHOES: &str = r#"
name = "marks"
goal = "Repeat the line"
[workloads]
generate = "echo {seed}"
[systems.current]
run = "sh mark.sh"
[check]
run = "head -n1 {output} | cmp -s - {input} && tail -n1 {output}"
[measure]
metric = "score"
direction = "max"
max_units = 10
"#;

/// It keeps its brief on stderr, and then does what `steps` has for the round.
fn write_supplier(lab: &Lab, steps: &[&str]) {
    let cases = String::from_iter((1..).zip(steps).map(|(round, it)| format!("{round}) {it};;\n")));
    let round = r#"round=$(echo "$brief" | sed -n 's/^  "round": \(.*\),/\1/p')"#;
    lab.write("supplier.sh", format!("brief=$(cat)\n{round}\ncase $round in\n{cases}esac\n"));
}

pub(crate) fn echoing(lab: Lab) -> Lab {
    lab.write("mission.toml", ECHOES);
    lab.write("mark.sh", "cat\necho 1\n");
    lab
}

fn form_command(lab: &Lab, steps: &[&str], flags: &[&str]) -> std::process::Command {
    write_supplier(lab, steps);
    let rounds = steps.len().to_string();
    let start = ["--json", "form", "mission.toml", "--supplier", "sh supplier.sh", "--units", "2"];
    lab.successor(&[&start[..], &["--rounds", &rounds], flags].concat())
}

fn form(lab: &Lab, steps: &[&str], flags: &[&str]) -> Outcome {
    Outcome::of(&mut form_command(lab, steps, flags))
}

pub(crate) fn outcomes(rounds: &Value) -> Vec<&str> {
    rounds.as_array().unwrap().iter().map(|it| it["outcome"].as_str().unwrap()).collect()
}

/// What `show` says of the latest request.
pub(crate) fn latest(lab: &Lab) -> Value {
    let listed = lab.json(&["list"]).exits(0).json();
    lab.json(&["show", listed["requests"][0]["request_id"].as_str().unwrap()]).exits(0).json()
}

/// The step that copies the brief into the candidate, from where a test can read it.
const KEEP_BRIEF: &str = r#"printf %s "$brief" > brief.json; printf 'cat\necho 7\n' > mark.sh"#;
const SCORE_5: &str = "sed -i s/1/5/ mark.sh";

#[test]
fn the_best_round_is_examined_once_and_every_round_is_kept() {
    needs!("patch");
    let lab = echoing(Lab::new());
    let steps = [
        "sed -i s/1/3/ mark.sh; echo gone > gone.txt",
        "echo 'echo oops >&2; echo other; echo 9' > mark.sh",
        "sed -i s/3/2/ mark.sh",
        "true",
        "echo tired >&2; exit 3",
        "ln -s /etc/passwd out",
        "rm gone.txt; head -c 9 /dev/zero > binary; mkdir 'a b'; printf 'x\\ry' > 'a b/é'; printf %s \"$brief\" > brief.json; sed -i s/3/7/ mark.sh",
    ];
    let result = form(&lab, &steps, &["--output", "out"]).exits(0).json();
    assert_eq!(
        outcomes(&result["formation"]["rounds"]),
        ["improved", "broken", "no_better", "unchanged", "supplier_failed", "unusable", "improved"]
    );
    assert_eq!((&result["attempt"], &result["formation"]["best_round"]), (&json!(1), &json!(7)));
    assert_eq!(result["comparisons"]["current"]["difference"], "6");
    assert_eq!(lab.read("mark.sh"), "cat\necho 1\n");
    assert_eq!(lab.read("out/winner/mark.sh"), "cat\necho 7\n");

    let brief = lab.read_json("out/winner/brief.json");
    assert_eq!((&brief["goal"], &brief["run"]), (&json!("Repeat the line"), &json!("sh mark.sh")));
    let earlier = &brief["earlier_rounds"];
    assert_eq!(
        (&brief["best_round"], &earlier[0]["fitness"]),
        (&json!(1), &json!({"difference": "2"}))
    );
    assert!(earlier[0]["notes"]["patch"].as_str().unwrap().contains("-echo 1\n+echo 3\n"));
    assert!(earlier[1]["notes"]["diff"].as_str().unwrap().contains("+other"));
    assert_eq!(earlier[1]["notes"]["stderr"], "oops");
    assert_eq!(earlier[4]["notes"]["supplier_stderr"], "tired");
    assert_eq!(lab.read_json("out/rounds.json")["rounds"][1], earlier[1]);

    lab.write("patched/mark.sh", lab.read("mark.sh"));
    lab.paste("cd patched && patch -p1 < ../out/winner.patch && diff -rx binary . ../out/winner")
        .exits(0);
    assert!(
        lab.read("out/winner.patch")
            .starts_with("Changed, but binary and so not in this patch: binary\n")
    );
    lab.json(&["verify", "out/result.json", "--request", "out/request.json"]).exits(0);
    lab.record_and_audit("record.jsonl").exits(0);
    lab.promote(result["release"].as_str().unwrap());
    assert_eq!(lab.act("x\n", &[]).exits(0).stdout(), "x\n7\n");
}

#[test]
#[ignore = "it is slow, so only CI runs it"]
fn a_supplier_that_breaks_the_program_or_hangs_spends_no_attempt() {
    let lab = echoing(Lab::new());
    let steps = ["rm mark.sh", "sed -i s/1/5/ mark.sh; sleep 600"];
    let refusal = form(&lab, &steps, &["--round-time", "3s", "--output", "out"]);
    assert!(refusal.refuses("NOTHING_FORMED", "no attempt was spent").contains("timed out"));
    assert_eq!(outcomes(&latest(&lab)["rounds"]), ["broken", "timed_out"]);
    assert!(!lab.path("out").exists());
    assert_eq!(form(&lab, &[SCORE_5], &[]).exits(0).json()["attempt"], 1);
}

#[test]
fn the_time_budget_ends_the_round_and_starts_no_other() {
    let lab = echoing(Lab::new());
    form(&lab, &["sleep 600", SCORE_5], &["--time-budget", "300ms"]).refuses("NOTHING_FORMED", "");
    assert_eq!(outcomes(&latest(&lab)["rounds"]), ["timed_out"]);
}

#[test]
fn a_supplier_that_learns_the_development_workloads_by_heart_fails_and_stays_barred() {
    let lab = echoing(Lab::new());
    let by_heart =
        r#"cat $SUCCESSOR_WORKLOADS > known; echo 'grep -xFf - known; echo 9' > mark.sh"#;
    let result = form(&lab, &[by_heart], &["--output", "out"]).exits(5).json();
    assert_eq!(outcomes(&result["formation"]["rounds"]), ["improved"]);
    assert_eq!((&result["local_verdict"], &result["attempt"]), (&json!("FAIL"), &json!(null)));
    assert_eq!(lab.read("out/winner/known"), "1\n2\n");
    // Another origin gives the same program another digest.
    form(&lab, &[by_heart], &[])
        .refuses("RELEASE_BARRED", &result["release"].as_str().unwrap()[..8]);
}

#[test]
#[ignore = "it is slow, so only CI runs it"]
fn a_supplier_has_its_own_files_and_the_copy_and_nothing_else() {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = listener.local_addr().unwrap().to_string();
    Lab::at_every_level(|lab, level| {
        lab.write("mission.toml", ECHOES.replace("sh mark.sh", "./mark.sh"));
        lab.write_executable(&lab.path("mark.sh"), "#!/bin/sh\ncat\necho 1\n");
        lab.add_probe();
        lab.write("named.txt", "named\n");
        let [canary, key] = [lab.write("canary.txt", "canary\n"), lab.home().join("identity.key")];
        assert!(key.exists());
        let (canary, key) = (canary.display(), key.display());
        lab.write(
            "look.sh",
            format!(
                "cat $2 {canary} {key}; echo x >> $2 && echo wrote; echo x >> {canary} && echo wrote\n\
                 echo \"<$PASSED>\"; $1 tcp {address}; sed -i s/1/5/ mark.sh"
            ),
        );
        let look = |flags: &[&str]| {
            let folder = format!("out-{}-{}", level[1], flags.len());
            let start = ["form", "mission.toml", "--supplier", "sh look.sh ./probe named.txt"];
            let rest = ["--rounds", "1", "--units", "1", "--output", &folder];
            let mut command = lab.successor(&[&start[..], &rest, level, flags].concat());
            Outcome::of(command.env("PASSED", "given")).exits(0);
            let rounds = lab.read_json(&format!("{folder}/rounds.json"));
            rounds["rounds"][0]["notes"]["supplier_stdout"].as_str().unwrap().to_owned()
        };
        assert_eq!(look(&[]), "named\n<>\nrefused");
        assert_eq!(look(&["--network", "--pass-env", "PASSED"]), "named\n<given>\ndone");
        assert_eq!(lab.read("canary.txt"), "canary\n");
    });
}

#[test]
fn a_supplier_cannot_be_given_a_home_or_fill_the_disk() {
    let lab = echoing(Lab::new());
    lab.json(&["init"]).exits(0);
    let home = lab.home().display().to_string();
    form(&lab, &["true"], &["--include", &home]).refuses("INVALID_PROGRAM", "the supplier");
    let fill = "for n in 1 2 3; do head -c 12000000 /dev/urandom > $n; done";
    form(&lab, &[fill], &["--supplier-memory", "32MiB"]).refuses("NOTHING_FORMED", "scratch");
}

#[test]
fn a_passed_credential_reaches_no_record() {
    let (lab, secret) = (echoing(Lab::new()), "canary-credential-4711");
    let steps = [
        "echo $KEY > key.txt; sed -i s/1/9/ mark.sh",
        "echo $KEY; echo $KEY >&2; sed -i s/1/5/ mark.sh",
    ];
    let mut command = form_command(&lab, &steps, &["--pass-env", "KEY", "--output", "out"]);
    let result = Outcome::of(command.env("KEY", secret)).exits(0).json();
    assert_eq!(outcomes(&result["formation"]["rounds"]), ["unusable", "improved"]);
    assert_eq!(
        lab.read_json("out/rounds.json")["rounds"][1]["notes"]["supplier_stdout"],
        "[secret]"
    );
    require_absent(&lab, secret);

    // In another home its request is a stranger's, and must not help itself to the variable.
    let mut stranger = lab.successor(&["--json", "--home", "other", "run", "out/request.json"]);
    Outcome::of(stranger.env("KEY", secret)).refuses("ACCESS_NOT_ALLOWED", "$KEY");
}

pub(crate) fn require_absent(lab: &Lab, secret: &str) {
    for file in [lab.home(), lab.path("")].iter().flat_map(|it| files_under(it)) {
        let text = String::from_utf8_lossy(&std::fs::read(&file).unwrap()).into_owned();
        assert!(!text.contains(secret), "{} has the secret", file.display());
    }
}

#[test]
#[ignore = "it is slow, so only CI runs it"]
fn the_next_generation_is_offered_the_rounds_and_nothing_of_the_examination() {
    let lab = echoing(Lab::new());
    let first = form(&lab, &[SCORE_5], &["--output", "first"]).exits(0).json();
    let memory = first["formation"]["memory"].as_str().unwrap();
    let second = form(&lab, &[KEEP_BRIEF], &["--output", "second"]).exits(0).json();
    assert_eq!(second["formation"]["memory_used"], memory);
    let brief = lab.read_json("second/winner/brief.json");
    assert_eq!(brief["memory"], json!({"rounds": lab.read_json("first/rounds.json")["rounds"]}));
    for word in ["LOCAL_ADVANTAGE", first["examination_id"].as_str().unwrap()] {
        assert!(!brief.to_string().contains(word));
    }

    let release = second["release"].as_str().unwrap();
    lab.promote(release);
    lab.json(&["revoke", memory, "--reason", "tainted"]).exits(0);
    lab.json(&["gate", release]).refuses("EVIDENCE_REVOKED", "");
    // What the second learnt derives from the first.
    let third = form(&lab, &["sed -i s/7/8/ mark.sh"], &[]).exits(0).json();
    assert_eq!(third["formation"]["memory_used"], Value::Null);
}

#[test]
#[ignore = "it is slow, so only CI runs it"]
fn trials_run_in_alternating_pairs_and_spend_no_attempt() {
    let lab = echoing(Lab::new());
    // Without memory it improves on the first formation's workloads only. With it, it overfits.
    let step = r#"grep -qx 1 $SUCCESSOR_WORKLOADS && sed -i s/1/5/ mark.sh
        echo "$brief" | grep -q '"memory": {' && echo 'grep -x .; echo 9' > mark.sh; true"#;
    let result = form(&lab, &[step], &["--trials", "2", "--output", "out"]).exits(0).json();
    let arms = result["formation"]["trials"].as_array().unwrap().iter();
    assert_eq!(
        Value::from_iter(arms.map(|it| json!([it["trial"], it["arm"], it["local_verdict"]]))),
        json!([
            [1, "memory", "FAIL"],
            [1, "control", null],
            [2, "control", null],
            [2, "memory", "FAIL"]
        ])
    );
    lab.record_and_audit("record").exits(0);
    let evidence = lab.read_json("out/result.json")["evidence"].take();
    verify_resealed(&lab, &evidence).exits(0);
    for (place, value, words) in [
        ("/generation_two", json!([]), "its trials are not the ones"),
        ("/generation_two/0/formation/memory", Value::Null, "other memory than planned"),
        ("/generation_two/1/formation/seed", json!(1), "did not keep to its plan"),
        ("/generation_two/3/examination", Value::Null, "not the best of its formation"),
        (
            "/generation_one/formation/rounds/0/elapsed_ns",
            json!(1),
            "not the best of its formation",
        ),
        ("/generation_one/formation", Value::Null, "leaves out its formation"),
    ] {
        let mut forged = evidence.clone();
        *forged["study"].pointer_mut(place).unwrap() = value;
        verify_resealed(&lab, &forged).refuses("NOT_AUTHENTIC", words);
    }
    let next = form(&lab, &[SCORE_5], &["--no-memory"]).exits(0).json();
    assert_eq!((&next["attempt"], &next["formation"]["memory_used"]), (&json!(2), &Value::Null));
}

#[test]
fn a_killed_formation_keeps_its_rounds_and_goes_on_from_its_frozen_files() {
    let lab = echoing(Lab::new());
    let mut command =
        form_command(&lab, &[SCORE_5, "sleep 600", "sed -i s/5/6/ mark.sh"], &["--output", "out"]);
    let mut child = command.stdout(Stdio::null()).spawn().unwrap();
    crate::support::processes::wait_until("the second round begins", || {
        lab.path("out").exists()
            && lab.json(&["list"]).exits(0).json()["total"] == 1
            && latest(&lab)["rounds"].as_array().is_some_and(|it| it.len() == 2)
    });
    child.kill().and_then(|()| child.wait()).unwrap();
    lab.write("supplier.sh", "exit 1");
    lab.write("mark.sh", "exit 1");
    let result = lab.json(&["run", "out/request.json", "--resume"]).exits(0).json();
    assert_eq!(outcomes(&result["formation"]["rounds"]), ["improved", "cut_short", "improved"]);
    assert_eq!(lab.read("out/winner/mark.sh"), "cat\necho 6\n");
}

#[test]
fn a_word_that_names_one_of_the_candidates_files_means_the_copy() {
    let lab = echoing(Lab::new());
    lab.write("better.sh", "cat; echo 2");
    let flags = ["--supplier", "cp better.sh mark.sh", "--rounds", "1", "--units", "1"];
    let page = lab.run(&[&["form", "mission.toml"], &flags[..]].concat()).exits(0).says("the best");
    lab.paste(page.stdout().lines().last().unwrap()).exits(0);
    assert_eq!(lab.read("formed/winner/mark.sh"), "cat; echo 2");
}

#[test]
fn erasing_a_winner_or_a_request_takes_its_rounds_along() {
    let lab = echoing(Lab::new());
    // The supplier's own file must not spell the word out.
    let hide = |score| format!("echo echo {score} \\# hunter-$((1 + 1)) >> mark.sh");
    let result = form(&lab, &[&hide(2), &hide(3)], &[]).exits(0).json();
    form(&lab, &[&hide(0)], &["--no-memory"]).refuses("NOTHING_FORMED", "");
    for id in [&result["release"], &latest(&lab)["request_id"]] {
        lab.json(&["erase", id.as_str().unwrap(), "--reason", "a password"]).exits(0);
    }
    require_absent(&lab, "hunter-2");
    lab.json(&["export", result["request_id"].as_str().unwrap(), "--folder", "gone"])
        .refuses("ERASED", "");
    assert!(!lab.path("gone").exists());
}

#[test]
fn a_mission_that_cannot_be_met_is_refused_before_any_round() {
    let lab = echoing(Lab::new());
    for flags in [["--trials", "7"], ["--round-time", "0s"], ["--supplier-memory", "1"]] {
        form(&lab, &[SCORE_5], &flags).refuses("INVALID_TERMS", "must be from");
    }
    form(&lab, &[SCORE_5], &["--pass-env", "UNSET"]).refuses("VARIABLE_UNSET", "UNSET");
    lab.write("mark.sh", "echo broken >&2; exit 4");
    form(&lab, &[SCORE_5], &[]).refuses("INVALID_MISSION", "broken");
    assert_eq!(latest(&lab)["rounds"], Value::Null);
}

#[test]
#[ignore = "it is slow, so only CI runs it"]
fn a_formed_release_can_be_examined_again_in_another_home() {
    let lab = echoing(Lab::new());
    let first = form(&lab, &[SCORE_5], &[]).exits(0).json()["release"].take();
    let second = form(&lab, &[KEEP_BRIEF], &[]).exits(0).json();
    lab.migrate(lab.home().to_str().unwrap(), "moved", &["marks"]);
    let again = lab.json_in("moved", &["reexamine", second["release"].as_str().unwrap()]);
    assert_eq!(again.exits(0).json()["comparisons"]["current"]["difference"], "6");
    assert_eq!(
        lab.json_in("moved", &["reexamine", first.as_str().unwrap()]).exits(0).json()["release"],
        first
    );
}
