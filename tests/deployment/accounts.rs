//! A verifier and its custodian, each under an account of its own.

use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;

use nix::unistd::User;

use crate::support::processes::{Daemon, wait_until};
use crate::support::{Lab, MARKS};

pub(crate) struct Firm {
    _listener: Daemon,
    pub(crate) verifier: Lab,
    pub(crate) custodian: Lab,
    /// `--public-key` and `--custodian-key`, as they are passed on out of band.
    keys: [String; 2],
}

pub(crate) fn mission() -> String {
    format!("ceiling = 'production'{MARKS}")
}

/// With the mission in it. Others can enter its folder, so only the home's own mode keeps them out.
pub(crate) fn lab_of(role: &str) -> Lab {
    let lab =
        Lab::as_user(User::from_name(&format!("successor-{role}")).unwrap().unwrap().uid.as_raw());
    fs::set_permissions(lab.path(".."), Permissions::from_mode(0o755)).unwrap();
    lab.write("mission.toml", mission());
    lab
}

impl Firm {
    pub(crate) fn new() -> Self {
        let (verifier, custodian) = (lab_of("verifier"), lab_of("custodian"));
        let (key, socket) = (
            custodian.custodian(&["init"]).exits(0).stdout().trim().to_owned(),
            custodian.path("socket"),
        );
        let mut listen = custodian.command(custodian.executable("successor-custodian"));
        let listener =
            Daemon::start(listen.args(["listen", "socket", "--allow", "successor-verifier"]));
        wait_until("it listens", || {
            socket.metadata().is_ok_and(|it| it.permissions().mode() & 0o777 == 0o666)
        });
        verifier
            .evaluator(&["custodian", "--socket", socket.to_str().unwrap(), "--public-key", &key])
            .exits(0);
        verifier.evaluator(&["approve", "mission.toml"]).exits(0);
        let own = verifier.evaluator(&["--json", "init"]).exits(0).json()["public_key"]
            .as_str()
            .unwrap()
            .to_owned();
        Self { _listener: listener, verifier, custodian, keys: [own, key] }
    }

    pub(crate) fn disclose(&self) {
        let answers = [
            "--organisation",
            "A test firm",
            "--control",
            "its own",
            "--custody",
            "a third account",
            "--funding",
            "none",
            "--protocol-control",
            "the operator",
        ];
        self.verifier.evaluator(&[&["disclose"], &answers[..]].concat()).exits(0);
    }

    /// What a launcher is to run under the verifier's account.
    pub(crate) fn evaluator(&self) -> String {
        format!(
            "{} --home {} --stdio",
            self.verifier.executable("successor-evaluator").display(),
            self.verifier.home().display()
        )
    }

    pub(crate) fn be_added(&self, operator: &Lab, via: &str, flags: &[&str]) {
        let add = [
            "verifier",
            "add",
            "judge",
            "--via",
            via,
            "--public-key",
            &self.keys[0],
            "--custodian-key",
            &self.keys[1],
        ];
        operator.json(&[&add, flags].concat()).exits(0);
    }

    pub(crate) fn pins(&self) -> [&str; 4] {
        ["--verifier-key", &self.keys[0], "--custodian-key", &self.keys[1]]
    }
}

#[test]
fn the_operator_can_read_neither_home_and_cannot_ask_the_custodian_itself() {
    let (firm, operator) = (Firm::new(), lab_of("operator"));
    for other in [&firm.verifier, &firm.custodian] {
        operator.paste(&format!("cat {}", other.path("mission.toml").display())).exits(0);
        operator
            .paste(&format!("cat {}/identity.key", other.home().display()))
            .exits(1)
            .says("Permission denied");
    }
    firm.verifier.paste(&format!("ls {}", firm.custodian.home().display())).exits(2);
    let socket = firm.custodian.path("socket");
    let connect = [
        "--home",
        "own",
        "custodian",
        "--socket",
        socket.to_str().unwrap(),
        "--public-key",
        &firm.keys[1],
    ];
    operator.evaluator(&connect).exits(1).says("does not admit this account");
}
