//! A verifier behind OpenSSH, with a forced command.

use std::net::{TcpListener, TcpStream};
use std::process::{Command, Stdio};

use nix::sys::signal::{Signal, kill};
use nix::unistd::Pid;
use serde_json::json;

use crate::accounts::{Firm, lab_of};
use crate::support::after_trial;
use crate::support::processes::{Daemon, command_line, descendants, wait_until};
use crate::support::{Lab, Outcome};

struct Line {
    server: Daemon,
    firm: Firm,
    operator: Lab,
}

impl Line {
    /// The login runs `profile` before the evaluator.
    fn open(profile: &str, flags: &[&str]) -> Self {
        let (firm, operator) = (Firm::new(), lab_of("operator"));
        let port = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port();
        let host_key = firm.verifier.path("host-key");
        operator.paste("ssh-keygen -q -t ed25519 -N '' -f id").exits(0);
        Outcome::of(
            Command::new("ssh-keygen").args(["-q", "-t", "ed25519", "-N", "", "-f"]).arg(&host_key),
        )
        .exits(0);
        let authorized = firm.verifier.write(
            "authorized",
            format!(
                "restrict,command=\"{profile}{}\" {}",
                firm.evaluator(),
                operator.read("id.pub")
            ),
        );
        let settings = format!(
            "ListenAddress 127.0.0.1:{port}\nHostKey {}\nAuthorizedKeysFile {}\nAllowUsers successor-verifier\n\
             PasswordAuthentication no\nKbdInteractiveAuthentication no\nStrictModes no\nPidFile none\nLogLevel ERROR\n",
            host_key.display(),
            authorized.display()
        );
        std::fs::create_dir_all("/run/sshd").unwrap();
        let server = Daemon::start(
            Command::new("/usr/sbin/sshd")
                .args(["-D", "-f"])
                .arg(firm.verifier.write("sshd_config", settings)),
        );
        wait_until("sshd listens", || TcpStream::connect(("127.0.0.1", port)).is_ok());
        operator
            .write("known", format!("[127.0.0.1]:{port} {}", firm.verifier.read("host-key.pub")));
        let via = format!(
            "ssh -T -F none -i id -o BatchMode=yes -o UserKnownHostsFile=known -p {port} successor-verifier@127.0.0.1 ignored"
        );
        firm.be_added(&operator, &via, flags);
        Self { server, firm, operator }
    }

    fn grant_production(&self, release: &str) -> Outcome {
        self.operator.json(&["admit", release, "--reason", "reviewed"]).exits(0);
        self.operator.json(&[
            "grant",
            release,
            "--for",
            "1h",
            "--budget",
            "runs=1",
            "--scope",
            "production",
        ])
    }
}

const ATTESTED: &[&str] = &["--attestation", "A contract"];

#[test]
fn an_independent_proof_and_a_fallback_give_production_and_an_auditor_can_follow() {
    let line = Line::open("", ATTESTED);
    let Line { firm, operator, .. } = &line;
    let undisclosed = operator.ask_judge("echo 2", &[]).exits(0).json();
    let [release, fallback] =
        ["release", "incumbent_release"].map(|key| undisclosed[key].as_str().unwrap());
    line.grant_production(release).refuses("NEEDS_INDEPENDENT_PROOF", "");

    firm.disclose();
    let result = operator.ask_judge("echo 2", &[]).exits(0).json();
    let apart = json!({"evaluator": "other_account", "custodian": "other_account", "evaluator_to_custodian": "other_account"});
    assert_eq!(
        (&result["separation"], &result["custody"], &result["provenance"]),
        (&apart, &json!("separate custody"), &json!("independent"))
    );
    line.grant_production(release).refuses("NEEDS_ROLLBACK", "");
    operator.json(&["admit", fallback, "--reason", "the fallback"]).exits(0);
    line.grant_production(release).exits(0);
    operator.json(&["cutover", release]).exits(0);
    assert_eq!(
        (operator.act("", &[]).exits(0).stdout(), &operator.status()["production_authority"]),
        ("2\n".into(), &json!(true))
    );

    operator.json(&["record", "--output", "record"]).exits(0);
    let report = operator.audit("record", &firm.pins()).exits(0).json();
    assert_eq!((&report["verdicts"], &report["same_operator_verdicts"]), (&json!(2), &json!(0)));
    let id = result["request_id"].as_str().unwrap();
    operator.json(&["export", id, "--bundle", "bundle"]).exits(0);
    firm.custodian.custodian(&["reveal", id, "--output", "draw"]).exits(0);
    let mut replay = Command::new(operator.executable("successor-evaluator"));
    Outcome::of(
        replay
            .arg("replay")
            .arg(operator.path("bundle"))
            .arg("--reveal")
            .arg(firm.custodian.path("draw")),
    )
    .exits(0)
    .says("Reproduced");
}

#[test]
fn without_an_attestation_separate_custody_is_not_independence() {
    let line = Line::open("", &[]);
    line.firm.disclose();
    let result = line.operator.ask_judge("echo 2", &[]).exits(0).says("no --attestation").json();
    assert_eq!(
        (&result["custody"], &result["provenance"]),
        (&json!("separate custody"), &json!("local"))
    );
    line.grant_production(result["release"].as_str().unwrap())
        .refuses("NEEDS_INDEPENDENT_PROOF", "--attestation");
}

#[test]
fn a_login_banner_and_a_refused_key_are_named() {
    let Line { operator, server: _server, firm } = Line::open("echo Welcome; ", &[]);
    operator.ask_judge("echo 2", &[]).refuses("PEER_FAILED", "login banner");
    firm.verifier.write("authorized", "");
    operator.ask_judge("echo 2", &[]).refuses("PEER_FAILED", "Permission denied (publickey)");
}

#[test]
fn a_dropped_connection_loses_nothing() {
    let line = Line::open("", &[]);
    let mut examine = line.operator.successor(&[
        "--json",
        "examine",
        ".",
        &after_trial("echo 2", "sleep 0.3; echo 2"),
        "--verifier",
        "judge",
        "--output",
        "out",
    ]);
    let running = examine.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    wait_until("it measures", || {
        descendants(line.server.id()).into_iter().any(|it| command_line(it).starts_with("sleep"))
    });
    let mut ours = descendants(Pid::from_raw(running.id().cast_signed())).into_iter();
    kill(ours.find(|it| command_line(*it).starts_with("ssh ")).unwrap(), Signal::SIGKILL).unwrap();
    Outcome(running.wait_with_output().unwrap()).refuses("PEER_FAILED", "--resume");
    let result = line.operator.json(&["run", "out/request.json", "--resume"]).exits(0).json();
    assert_eq!(
        (&result["attempt"], &result["local_verdict"]),
        (&json!(1), &json!("LOCAL_ADVANTAGE"))
    );
}
