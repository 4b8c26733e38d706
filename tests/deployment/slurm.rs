//! A group of candidates, through a verifier whose launcher is `srun`.

use std::process::{Child, Command, Stdio};

use nix::sys::signal::{Signal, kill};
use nix::unistd::Pid;
use serde_json::{Value, json};

use crate::accounts::{Firm, mission};
use crate::support::after_trial;
use crate::support::processes::{Daemon, command_line, descendants, wait_until};
use crate::support::{Lab, Outcome};

struct Cluster {
    _daemons: Daemon,
    firm: Firm,
    operator: Lab,
}

impl Cluster {
    fn start() -> Self {
        let (firm, operator) = (Firm::new(), Lab::with_mission(&mission()));
        let folder = firm.verifier.path("../cluster");
        std::fs::create_dir(&folder).unwrap();
        let script = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/deployment/cluster.sh");
        let daemons = Daemon::start(
            Command::new("unshare").args(["--net", "--uts", "sh", script]).arg(&folder),
        );
        wait_until("its daemons start", || folder.join("started").exists());
        let enter = format!(
            "SLURM_CONF={}/slurm.conf nsenter --target {} --net --uts setpriv --reuid successor-verifier --regid successor-verifier --init-groups",
            folder.display(),
            daemons.id()
        );
        wait_until("the node is up", || {
            operator.paste(&format!("{enter} sinfo --noheader --format %T")).stdout() == "idle\n"
        });
        firm.be_added(
            &operator,
            &format!("{enter} srun --ntasks=1 --unbuffered --chdir / {}", firm.evaluator()),
            &[],
        );
        Self { _daemons: daemons, firm, operator }
    }

    fn examine(&self, candidates: &[&str]) -> Child {
        let arguments = [
            &["--json", "examine", "."],
            candidates,
            &["--verifier", "judge", "--jobs", "3", "--output", "out"],
        ]
        .concat();
        self.operator
            .successor(&arguments)
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .unwrap()
    }

    /// The evaluators under which a program is running whose command line has `words`.
    fn running(&self, words: &str) -> Vec<Pid> {
        // Slurm's step daemons leave its process tree, so these are known by this test's own home.
        let evaluators = crate::support::processes::marked(&self.firm.evaluator()).into_iter();
        let is_evaluator = |id: &Pid| command_line(*id).starts_with(&self.firm.evaluator());
        evaluators
            .filter(is_evaluator)
            .filter(|id| descendants(*id).into_iter().any(|it| command_line(it).starts_with(words)))
            .collect()
    }
}

fn finish(examining: Child) -> Value {
    Outcome(examining.wait_with_output().unwrap()).exits(0).json()
}

#[test]
fn slurm_runs_a_group_side_by_side_on_one_attempt() {
    let cluster = Cluster::start();
    let examining =
        cluster.examine(&["sleep 0.3; echo 2", "sleep 0.3; echo 0", "sleep 0.3; echo 3"]);
    wait_until("two run at once", || cluster.running("sleep").len() == 2);
    let group = finish(examining);
    let results = group["results"].as_array().unwrap();
    assert_eq!(
        Vec::from_iter(results.iter().map(|it| &it["local_verdict"])),
        ["LOCAL_ADVANTAGE", "RETAIN_INCUMBENT", "LOCAL_ADVANTAGE"]
    );
    assert_eq!(
        cluster
            .firm
            .custodian
            .custodian(&["ledger"])
            .exits(0)
            .stdout()
            .matches("attempt 1 of")
            .count(),
        3
    );
    cluster.operator.record_and_audit("record").exits(0);
}

#[test]
fn a_lost_job_costs_only_its_own_examination() {
    let cluster = Cluster::start();
    let examining = cluster.examine(&[
        &after_trial("echo 2", "sleep 0.31; echo 2"),
        "sleep 0.2; echo 3",
        "echo 4",
    ]);
    let mut lost = Vec::new();
    wait_until("the first runs", || {
        lost = cluster.running("sleep 0.31");
        !lost.is_empty()
    });
    kill(lost[0], Signal::SIGKILL).unwrap();
    let group = finish(examining);
    assert_eq!(
        (&group["results"][0]["error"], group["winners"].as_array().unwrap().len()),
        (&json!("PEER_FAILED"), 2)
    );

    let resume = group["results"][0]["next_steps"][0]["command"].as_str().unwrap();
    cluster.operator.paste(resume).exits(0).says("Attempt 2: ").says("LOCAL_ADVANTAGE");
    assert_eq!(
        cluster.operator.record_and_audit("record").exits(0).json()["abandoned"][0]["attempt"],
        1
    );
}
