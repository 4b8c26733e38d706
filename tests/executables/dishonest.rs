//! Peers that speak the protocol, and lie in it.

use std::fs;

use successor_ipc::{Interrupt, Peer};
use successor_protocol::fault::{ChannelFault, DeclineReason, Fault, Party};
use successor_protocol::freeze::Isolation;
use successor_protocol::mission::Workloads;
use successor_protocol::program::Implementation;
use successor_protocol::v2::Freeze;
use successor_protocol::v2::drawing::{self, Custody};
use successor_protocol::v2::evaluation::{Evaluation, PROTOCOL_QUESTION, Reply, Request};
use successor_protocol::{Digest, Id, canonical};

use crate::support::{FAILS_LATE, Lab};

/// That of the result in `folder`, under a new id.
fn freeze_like(lab: &Lab, folder: &str) -> Freeze {
    let result = lab.read_json(&format!("{folder}/result.json"));
    let mut freeze: Freeze =
        canonical::from_value(&result["evidence"]["study"]["generation_one"]["freeze"]).unwrap();
    freeze.examination_id = Id::from_random(successor_store::random().unwrap());
    freeze
}

/// Asks the judge as an operator would, but gives `supplied` for any snapshot that it wants.
fn submit(lab: &Lab, freeze: Freeze, supplied: &[u8]) -> Result<(), Fault> {
    let mut command = lab.command("sh");
    command.args(["-c", &lab.judges_launcher()]);
    let mut judge = Peer::<Evaluation>::spawn(command, &Interrupt::NEVER).unwrap();
    judge.receive().unwrap();
    judge.send(&Request::Fetch(PROTOCOL_QUESTION)).unwrap();
    judge.receive().unwrap();
    judge.send(&Request::Examine(Box::new(freeze))).unwrap();
    loop {
        match judge.receive().unwrap() {
            Reply::Want(_) => {
                judge.send(&Request::Snapshot { size: supplied.len() as u64 }).unwrap();
                judge.send_blob(supplied, supplied.len() as u64).unwrap();
            }
            Reply::Committed(_) => return Ok(()),
            Reply::Fault(fault) => return Err(fault),
            _ => {}
        }
    }
}

#[test]
fn an_operator_cannot_swap_a_snapshot_or_name_a_new_tenure() {
    let lab = Lab::with_judge();
    lab.ask_judge("false", &["--output", "out"]).exits(5);
    let with_snapshot = |content: &[u8]| {
        let mut freeze = freeze_like(&lab, "out");
        let Implementation::Command(program) = &mut freeze.systems.candidate.implementation else {
            panic!()
        };
        program.snapshot = Digest::of_stream(content).unwrap();
        freeze
    };
    let (frozen, other) = ([0; 2048], [0; 4096]);
    assert_eq!(
        submit(&lab, with_snapshot(&frozen), &other),
        Err(Fault::PeerFailed(Party::Operator, ChannelFault::Corrupt))
    );
    assert_eq!(submit(&lab, with_snapshot(&frozen), &frozen), Ok(()));

    let mut reset = freeze_like(&lab, "out");
    reset.tenure = reset.systems.current.digest().ok();
    assert_eq!(
        submit(&lab, reset, &[]),
        Err(Fault::Declined(Party::Evaluator, DeclineReason::Incumbent))
    );
}

#[test]
fn an_operator_cannot_draw_twice_on_one_share_of_an_attempt() {
    let lab = Lab::with_judge();
    lab.json(&[
        "examine",
        ".",
        FAILS_LATE,
        &format!("{FAILS_LATE} -e other2"),
        "--verifier",
        "judge",
        "--output",
        "out",
    ])
    .exits(5);
    let declined = Err(Fault::Declined(Party::Custodian, DeclineReason::Group));
    assert_eq!(submit(&lab, freeze_like(&lab, "out/1"), &[]), declined);

    // Nor can it bring a latecomer in.
    let mut late = freeze_like(&lab, "out/1");
    let members = &mut late.group.as_mut().unwrap().members;
    members.pop_first();
    late.systems.candidate = late.systems.current.clone();
    members.insert(late.systems.candidate.digest().unwrap());
    assert_eq!(submit(&lab, late, &[]), declined);
}

#[test]
fn an_evaluator_gets_neither_files_nor_a_shell_from_a_custodian_of_its_own() {
    let lab = Lab::with_judge();
    lab.ask_judge("false", &["--output", "out"]).exits(5);
    // Even if its account is an operator's too.
    lab.json(&["--home", "../keeper", "init"]).exits(0);
    let key = lab.custodian(&["--home", "../keeper", "init"]).stdout().trim().parse().unwrap();
    let ask = |change: &dyn Fn(&mut Freeze)| {
        let mut freeze = freeze_like(&lab, "out");
        freeze.parties.custodian = key;
        change(&mut freeze);
        let mut command = lab.command(lab.executable("successor-custodian"));
        command.args(["--home", "../keeper", "--stdio"]);
        let mut keeper = Peer::<Custody>::spawn(command, &Interrupt::NEVER).unwrap();
        keeper.receive().unwrap();
        keeper.send(&drawing::Request::Upgrade(2)).unwrap();
        keeper.receive().unwrap();
        keeper.send(&drawing::Request::Open(Box::new(freeze.draw_terms().unwrap()))).unwrap();
        keeper.receive().unwrap()
    };
    let declined = |objection| drawing::Reply::Fault(Fault::Declined(Party::Custodian, objection));
    assert!(matches!(ask(&|_| ()), drawing::Reply::Want(_)));
    assert_eq!(
        ask(&|it| it.environment.isolation = Isolation::None),
        declined(DeclineReason::Unconfined)
    );
    let path = lab.path("../keeper").display().to_string();
    assert_eq!(
        ask(&|it| it.mission.workloads = Workloads::Folder { path: path.clone() }),
        declined(DeclineReason::Terms)
    );
}

#[test]
fn a_verifier_cannot_pass_off_an_earlier_receipt() {
    let lab = Lab::with_judge();
    lab.reach_judge(&format!("{} | tee wire", lab.judges_launcher()));
    let won = lab.ask_judge("echo 2", &[]).exits(0).json();
    lab.reach_judge("cat wire; cat >/dev/null");
    lab.ask_judge("echo 0", &["--output", "out"])
        .refuses("PEER_FAILED", "does not belong to this examination");

    // Nor when it is asked for the one that it stored.
    let receipt = |id: &serde_json::Value| {
        lab.path(&format!("../judge/receipts/{}.json", id.as_str().unwrap()))
    };
    let waiting = &lab.json(&["list"]).json()["requests"][0];
    fs::copy(receipt(&won["examination_id"]), receipt(&waiting["examination_id"])).unwrap();
    lab.reach_judge(&lab.judges_launcher());
    lab.json(&["run", "out/request.json", "--resume"])
        .refuses("PEER_FAILED", "does not belong to this examination");
    assert_eq!(lab.status()["releases"][0]["proved"], false);
}

#[test]
fn a_launcher_into_an_operators_own_home_runs_nothing() {
    let lab = Lab::with_mission(crate::support::MARKS);
    lab.json(&["--home", "../judge", "init"]).exits(0);
    lab.reach_judge(&lab.judges_launcher());
    lab.ask_judge("echo 2", &[]).refuses("DECLINED", "needs one of its own");
}
