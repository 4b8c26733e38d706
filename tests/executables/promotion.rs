//! From a proof to serving and back, on the command line.

use std::process::Stdio;

use serde_json::json;

use crate::support::processes::{command_line, descendants, wait_until};
use crate::support::{FAILS_LATE, Lab, MARKS};

const WHY: [&str; 2] = ["--reason", "a test"];

impl Lab {
    #[track_caller]
    fn will_not_act(&self, code: &str) {
        self.act("", &[]).exits(125).error(code, "");
    }

    fn decide(&self, verb: &str, id: &str) -> crate::support::Outcome {
        self.json(&[&[verb, id], &WHY[..]].concat())
    }
}

#[test]
fn no_step_can_be_skipped_and_the_printed_ones_lead_to_serving() {
    for lab in Lab::for_each_account() {
        lab.write("mission.toml", MARKS);
        let [release, _] = lab.win("echo 2");
        let grant = ["grant", &release, "--for", "1h", "--budget", "runs=1"];
        lab.json(&grant).refuses("NOT_ADMITTED", "status");
        for (verb, missing) in
            [("admit", "NOT_ADMITTED"), ("grant", "NO_GRANT"), ("cutover", "NOT_SERVING")]
        {
            lab.json(&["gate", &release]).refuses(missing, "");
            lab.will_not_act("NOTHING_SERVES");
            if verb != "cutover" {
                lab.json(&["cutover", &release]).refuses(missing, "");
            }
            let status = lab.status();
            assert_eq!(status["releases"][0]["missing"]["code"], missing);
            let step = status["next_steps"][0]["command"].as_str().unwrap();
            assert!(step.contains(&format!(" {verb} ")), "{step}");
            lab.paste(step).exits(0);
        }
        lab.json(&["gate", &release[..8].to_uppercase()]).exits(0);
        assert_eq!(lab.act("", &[]).exits(0).stdout(), "2\n");
        let status = lab.status();
        assert_eq!(
            (&status["serving_release"], &status["production_authority"]),
            (&json!(release), &json!(false))
        );
        assert_eq!(status["releases"][0]["grants"][0]["left"], json!({"runs": 999}));
        lab.run(&["status"]).exits(0).says(&format!("{}, until 20", &release[..12]));
        lab.json(&["verify"]).exits(0);
    }
}

#[test]
fn the_serving_release_is_the_next_incumbent_and_its_attempts_start_again() {
    let lab = Lab::with_mission(MARKS);
    lab.write("two.sh", "echo 2");
    let ([two, _], [stale, _]) = (lab.win("sh two.sh"), lab.win("echo 3"));
    lab.promote(&two);
    // Only the snapshot serves and competes.
    lab.write("two.sh", "echo 9");
    assert_eq!(lab.act("", &[]).stdout(), "2\n");
    lab.clear(&stale, "runs=1");
    lab.json(&["cutover", &stale]).refuses("WRONG_INCUMBENT", "examine it again");

    let next = lab.examine("echo 3", &[]).exits(0).json();
    assert_eq!((&next["incumbent_release"], &next["attempt"]), (&json!(two), &json!(1)));
    assert_eq!(next["comparisons"]["current"]["difference"], "1");
    assert_eq!(
        lab.json(&["try", "mission.toml", "echo 3"]).exits(0).json()["incumbent_release"],
        two
    );
    lab.json(&["cutover", &stale]).exits(0);
}

#[test]
fn a_rollback_needs_a_live_grant_and_buys_no_new_attempts() {
    let lab = Lab::with_mission(MARKS);
    let [winner, incumbent] = lab.win("echo 2");
    lab.decide("rollback", "marks").refuses("NO_PREDECESSOR", "");
    lab.promote(&winner);
    lab.decide("rollback", "marks").refuses("NOT_ADMITTED", &incumbent);
    lab.clear(&incumbent, "runs=5");
    lab.decide("rollback", "mar").exits(0);
    assert_eq!(lab.act("", &[]).stdout(), "1\n");
    lab.json(&["gate", &winner]).refuses("NOT_SERVING", "");
    assert!(!lab.run(&["status"]).says("was rolled back").stdout().contains("cutover"));
    assert_eq!(lab.examine(FAILS_LATE, &[]).exits(5).json()["attempt"], 2);
    lab.json(&["cutover", &winner]).exits(0);
    assert!(!lab.run(&["status"]).exits(0).stdout().contains("was rolled back"));
}

#[test]
fn only_a_counted_win_on_hidden_workloads_can_take_the_place() {
    let lab = Lab::with_mission(MARKS);
    let release =
        |outcome: crate::support::Outcome| outcome.json()["release"].as_str().unwrap().to_owned();
    let daily = release(lab.examine("echo 5", &["--expect", "no-regression"]).exits(0));
    lab.decide("admit", &daily).refuses("NO_PROOF", "counted attempt");
    lab.decide("admit", &release(lab.examine(FAILS_LATE, &[]).exits(5)))
        .refuses("CLAIM_NOT_PROVED", "");
    let loser = release(lab.examine("echo 0", &[]).exits(3));
    lab.clear(&loser, "runs=1");
    lab.json(&["cutover", &loser]).refuses("NO_ADVANTAGE", "");

    let known = Lab::with_mission(&MARKS.replace("echo {seed}", "echo fixed"));
    known.decide("admit", &known.win("echo 2")[0]).refuses("NO_PROOF", "hidden");
}

#[test]
fn a_local_proof_gives_no_production_grant() {
    for (ceiling, code) in [("sandbox", "ABOVE_CEILING"), ("production", "NEEDS_INDEPENDENT_PROOF")]
    {
        let lab = Lab::with_mission(&format!("ceiling = '{ceiling}'{MARKS}"));
        let [winner, incumbent] = lab.win("echo 2");
        lab.decide("admit", &winner).exits(0);
        lab.decide("admit", &incumbent).exits(0);
        lab.json(&["grant", &winner, "--for", "1h", "--budget", "runs=1", "--scope", "production"])
            .refuses(code, "");
        assert_eq!(lab.status()["budget"]["allowed"], json!({}));
    }
}

#[test]
fn each_way_of_withdrawing_closes_the_gate_at_once() {
    let lab = Lab::with_mission(MARKS);
    let result = lab.examine("echo 2", &[]).exits(0).json();
    let [release, evidence] = ["release", "evidence"].map(|key| result[key].as_str().unwrap());
    let closes = |withdrawal: &[&str], code| {
        lab.json(&["gate", release]).exits(0);
        lab.json(withdrawal).exits(0);
        lab.json(&["gate", release]).refuses(code, "");
        lab.will_not_act(code);
    };
    let grant = lab.promote(release);
    closes(&["pause"], "PAUSED");
    lab.json(&["resume"]).exits(0);
    closes(&["revoke", &grant[..8], WHY[0], WHY[1]], "GRANT_REVOKED");
    assert_eq!(lab.status()["serving_until"], json!(null));
    lab.clear(release, "runs=5");
    closes(&["admit", release, "--refuse", WHY[0], WHY[1]], "NOT_ADMITTED");
    lab.clear(release, "runs=5");
    closes(&["revoke", evidence, WHY[0], WHY[1]], "EVIDENCE_REVOKED");

    let lab = Lab::with_mission(MARKS);
    let [release, _] = lab.win("echo 2");
    lab.promote(&release);
    lab.decide("impair", &release).exits(0);
    lab.will_not_act("PROOF_VOIDED");
    lab.decide("admit", &release).refuses("PROOF_VOIDED", "");
}

#[test]
fn grants_and_proofs_run_out() {
    let lab = Lab::with_mission(MARKS);
    let [release, _] = lab.win("echo 2");
    let grant = lab.clear(&release, "runs=1");
    lab.json(&["cutover", &release]).exits(0);
    lab.act("", &[]).exits(0);
    lab.will_not_act("GRANT_EXHAUSTED");
    lab.run(&["status"]).exits(0).says("no runs left");
    lab.decide("revoke", &grant).exits(0);
    lab.json(&["grant", &release, "--for", "1 s", "--budget", "runs=9"]).exits(0);
    wait_until("the grant expires", || !lab.json(&["gate", &release]).0.status.success());
    lab.will_not_act("GRANT_EXPIRED");

    let brief = Lab::with_mission(&format!("{MARKS}valid_for = '1ms'"));
    brief.decide("admit", &brief.win("echo 2")[0]).refuses("PROOF_EXPIRED", "");
}

#[test]
fn a_proof_under_earlier_terms_admits_nothing_new_and_stops_nothing() {
    let lab = Lab::with_mission(MARKS);
    let ([serving, _], [waiting, _]) = (lab.win("echo 2"), lab.win("echo 3"));
    lab.promote(&serving);
    lab.write("mission.toml", format!("{MARKS}margin = '1%'"));
    lab.win("echo 4");
    lab.decide("admit", &waiting).refuses("MISSION_AMENDED", "");
    lab.act("", &[]).exits(0);
}

/// It scores 2, and on other inputs than seeds does what they say.
const OBEDIENT: &str = "read -r line; case $line in *[a-z]*) eval \"$line\";; *) echo 2;; esac";

fn obedient_lab(limits: &str) -> Lab {
    let lab = Lab::with_mission(&format!("{MARKS}[limits]\n{limits}"));
    lab.write("obedient.sh", OBEDIENT);
    lab.promote(&lab.win("sh obedient.sh")[0]);
    lab
}

#[test]
fn act_passes_on_streams_and_status_and_keeps_the_sandbox() {
    let lab = obedient_lab("time = '2s'");
    let failed = lab.act("echo out; echo err >&2; exit 7\n", &[]).exits(7);
    assert_eq!([failed.stdout(), failed.stderr()], ["out\n", "err\n"]);
    lab.act("kill -9 $$\n", &[]).exits(137);
    lab.act("sleep 30\n", &[]).exits(124).says("time limit");
    let secret = format!("cat {}\n", lab.home().join("identity.key").display());
    assert_eq!(lab.act(&secret, &[]).exits(1).stdout(), "");
    assert_eq!(lab.status()["budget"]["spent"]["runs"], 4);
}

#[test]
fn a_request_id_runs_once() {
    let (lab, random) = (obedient_lab(""), "od -An -N8 -tx8 /dev/urandom; exit 3\n");
    let ask = |input| lab.act(input, &["--request-id", "order-1"]);
    assert_eq!(ask(random).exits(3).stdout(), ask(random).exits(3).stdout());
    ask("echo other\n").exits(125).error("ID_CONFLICT", "order-1");
    assert_eq!(lab.status()["budget"]["spent"]["runs"], 1);
    lab.json(&["verify"]).exits(0);
}

#[test]
fn a_killed_action_is_recovered_and_never_run_again() {
    let lab = obedient_lab("time = '5m'");
    let input = Stdio::from(std::fs::File::open(lab.write("slow.txt", "sleep 200\n")).unwrap());
    let mut acting =
        lab.successor(&["act", "marks", "--request-id", "slow"]).stdin(input).spawn().unwrap();
    let id = nix::unistd::Pid::from_raw(acting.id().cast_signed());
    wait_until("it runs", || {
        descendants(id).into_iter().any(|it| command_line(it).starts_with("sleep"))
    });
    acting.kill().unwrap();
    acting.wait().unwrap();

    lab.paste(lab.status()["next_steps"][0]["command"].as_str().unwrap())
        .exits(0)
        .says("uncertain");
    lab.will_not_act("STOPPED");
    lab.paste(lab.status()["next_steps"][0]["command"].as_str().unwrap()).exits(0);
    lab.act("1\n", &[]).exits(0);
    lab.act("sleep 200\n", &["--request-id", "slow"]).exits(125).error("ACTION_UNCERTAIN", "");
}

#[test]
fn gate_knows_a_file_by_its_content() {
    let lab = Lab::with_mission(MARKS);
    lab.write("tree/new.sh", "echo 2");
    lab.write("tree/old.sh", "echo 1");
    let result = lab.examine("sh new.sh", &["--candidate-root", "tree"]).exits(0).json();
    lab.json(&["gate", "tree/new.sh"]).refuses("NOT_SERVING", "");
    lab.promote(result["release"].as_str().unwrap());
    lab.write("deployed", "echo 2");
    assert_eq!(lab.json(&["gate", "deployed"]).exits(0).json()["release"], result["release"]);
    lab.json(&["gate", "tree/old.sh"]).refuses("NOT_SERVING", "");
    lab.write("deployed", "echo 2 ");
    lab.json(&["gate", "deployed"]).refuses("NOT_SERVING", "");
    lab.json(&["gate", ""]).refuses("UNKNOWN_RELEASE", "");
}

#[test]
fn a_release_in_two_missions_needs_its_institution_named() {
    let lab = Lab::with_mission(MARKS);
    let [release, _] = lab.win("echo 2");
    lab.write("mission.toml", MARKS.replace("marks", "grades"));
    lab.win("echo 2");
    lab.decide("admit", &release).refuses("AMBIGUOUS_ID", "--institution");
    let admitted =
        lab.json(&["admit", &release, "--institution", "grades", WHY[0], WHY[1]]).exits(0).json();
    lab.paste(admitted["next_steps"][0]["command"].as_str().unwrap()).exits(0);
    assert_eq!(lab.status()["releases"][0]["admitted"], false);
    lab.run(&["status"]).exits(0).says("grades").says("marks");
}

#[test]
fn a_moved_mission_keeps_its_attempts_and_serves_only_after_every_step_again() {
    let lab = Lab::with_mission(MARKS);
    lab.examine(FAILS_LATE, &[]).exits(5);
    let moved = lab
        .json(&["portable", "marks", "--output", "p.json", "--checkpoint-output", "c.json"])
        .exits(0)
        .json();
    std::fs::remove_dir_all(lab.home()).unwrap();
    lab.json(&[
        "import",
        "p.json",
        "--checkpoint",
        "c.json",
        "--source-public-key",
        moved["public_key"].as_str().unwrap(),
    ])
    .exits(0);
    let result = lab.examine("echo 2", &[]).exits(0).json();
    assert_eq!(result["attempt"], 2);
    lab.promote(result["release"].as_str().unwrap());
    lab.act("", &[]).exits(0);
}

#[test]
fn a_file_cannot_stand_in_for_the_digest_that_it_is_named_for() {
    let lab = Lab::with_mission(MARKS);
    lab.write("two.sh", "echo 2");
    let [winner, incumbent] = lab.win("sh two.sh");
    lab.promote(&winner);
    lab.write(&incumbent, "echo 2");
    lab.json(&["gate", &incumbent]).refuses("NOT_ADMITTED", "");
    lab.json(&["gate", &format!("./{incumbent}")]).exits(0);
}
