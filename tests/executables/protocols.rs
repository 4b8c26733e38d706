//! Protocols 1 and 2 at the evaluator and the custodian, with the test as their client.

use std::fs::{self, File};

use serde_json::{Value, json};
use successor_ipc::{Interrupt, Peer};
use successor_protocol::custody::{Group, Nonce};
use successor_protocol::envelope::{Envelope, request_hash};
use successor_protocol::fault::{ChannelFault, DeclineReason, Fault, Party};
use successor_protocol::messages::Conversation;
use successor_protocol::mission::Workloads;
use successor_protocol::v2::drawing::{self, Custody};
use successor_protocol::v2::evaluation::{Evaluation, PROTOCOL_QUESTION, Reply, Request};
use successor_protocol::v2::{Commitment, DrawTerms, Examination, Format, Freeze, RuleNumber};
use successor_protocol::{Digest, PublicKey, SecretKey, Signed, Version, canonical};
use successor_store::Home;
use successor_store::journal::{Entry, Machine, State};

use crate::support::{CAT_FAILS_LATE, FAILS_LATE, Lab, Outcome, SEEDED};

/// What a released custodian answers to `upgrade`, and what a released evaluator is told in place
/// of `PeerOutdated(Evaluator)`.
const MALFORMED: Fault = Fault::PeerFailed(Party::Evaluator, ChannelFault::Malformed);

/// A home in which a comparison has run, so that it holds the snapshots of `freeze`.
struct Peers {
    lab: Lab,
    freeze: Freeze,
    operator_key: SecretKey,
}

impl Peers {
    fn new() -> Self {
        let (lab, operator_key) = (Lab::with_own_executables(), SecretKey::from_seed(&[7; 32]));
        lab.compare(&[&["cat", CAT_FAILS_LATE, "--output", "out"], &SEEDED]).exits(5);
        let study = &lab.read_json("out/result.json")["evidence"]["study"];
        let mut freeze: Freeze = canonical::from_value(&study["generation_one"]["freeze"]).unwrap();
        freeze.institution_id = "fresh".parse().unwrap();
        freeze.parties.operator = operator_key.public();
        Self { lab, freeze, operator_key }
    }

    /// A new examination of the institution `fresh`.
    fn freeze(&self, format: Format) -> Freeze {
        let mut freeze = self.freeze.clone().in_format(format).unwrap();
        freeze.examination_id = successor_store::new_id().unwrap();
        freeze
    }

    fn with_freeze(format: Format) -> (Self, Freeze) {
        let peers = Self::new();
        let freeze = peers.freeze(format);
        (peers, freeze)
    }

    fn terms(&self, format: Format) -> DrawTerms {
        self.freeze(format).draw_terms().unwrap()
    }

    fn spawn<C: Conversation>(&self, party: Party) -> Peer<C> {
        let mut command = self.lab.command(self.lab.executable(&format!("successor-{party}")));
        command.args(["--stdio", "--for-owner"]);
        Peer::spawn(command, &Interrupt::NEVER).unwrap()
    }

    fn evaluator(&self) -> Result<Peer<Evaluation>, Fault> {
        let mut evaluator = self.spawn(Party::Evaluator);
        answer(&mut evaluator).map(|_| evaluator)
    }

    /// An evaluator that knows that its operator speaks protocol 2, and its custodian's protocol.
    fn asked_evaluator(&self) -> Result<(Peer<Evaluation>, Format), Fault> {
        let mut evaluator = self.evaluator()?;
        evaluator.send(&Request::Fetch(PROTOCOL_QUESTION)).unwrap();
        match answer(&mut evaluator)? {
            Reply::Protocols { evaluator: Format::Two, custodian } => Ok((evaluator, custodian)),
            other => panic!("{other:?}"),
        }
    }

    /// Plays the operator to the end, and returns the bytes of the receipt.
    fn examine(&self, evaluator: &mut Peer<Evaluation>, freeze: &Freeze) -> Result<Vec<u8>, Fault> {
        let mut request = Request::Examine(Box::new(freeze.clone()));
        loop {
            evaluator.send(&request).unwrap();
            request = match answer(evaluator)? {
                Reply::Committed(signed) => {
                    let commitment = signed.verify(&freeze.parties.trust()).unwrap().digest();
                    let value = Digest::from_bytes([1; 32]);
                    let nonce = Nonce { schema_version: Version, commitment, value };
                    Request::Nonce(Box::new(Signed::by_party(nonce, &self.operator_key).unwrap()))
                }
                Reply::Ready(_) => Request::Proceed,
                reply => return Ok(receipt(evaluator, &reply)),
            };
        }
    }

    fn custodian(&self, protocol: Format) -> Result<Peer<Custody>, Fault> {
        let mut custodian = self.spawn(Party::Custodian);
        custodians_answer(&mut custodian)?;
        if protocol > Format::One {
            custodian.send(&drawing::Request::Upgrade(protocol.into())).unwrap();
            assert_eq!(custodians_answer(&mut custodian)?, drawing::Reply::Upgraded(protocol));
        }
        Ok(custodian)
    }

    /// Asks for a commitment as an evaluator of `protocol`, and then hangs up.
    fn open(&self, protocol: Format, terms: DrawTerms) -> Result<Commitment, Fault> {
        commitment(&mut self.custodian(protocol)?, terms)
    }

    fn attempt(&self, protocol: Format, terms: DrawTerms) -> Result<u32, Fault> {
        self.open(protocol, terms).map(|commitment| commitment.attempt.unwrap())
    }

    /// From now on, every other connection to the custodian gets a `hello` with `key` and then
    /// `fault`. The ones between reach the real custodian.
    fn refuse_upgrades(&self, key: PublicKey, fault: Fault) {
        let seat = self.freeze.operator_seat;
        let hello = drawing::Reply::Hello { protocol: Version, public_key: key, seat };
        let frames = [hello, drawing::Reply::Fault(fault)].map(|reply| {
            let body = canonical::to_bytes(&reply).unwrap();
            [&u32::try_from(body.len()).unwrap().to_be_bytes()[..], &[1], &body].concat()
        });
        self.lab.write("frames", frames.concat());
        let (stand_in, real) =
            (self.lab.executable("successor-custodian"), self.lab.executable("real"));
        fs::rename(&stand_in, &real).unwrap();
        let script = format!(
            "#!/bin/sh\nrmdir refused 2>/dev/null && exec {} \"$@\"\nmkdir refused; cat frames; cat >/dev/null\n",
            real.display()
        );
        self.lab.write_executable(&stand_in, &script);
    }

    fn custodians_home(&self) -> Home {
        Home::open_or_create(&self.lab.home(), Party::Custodian).unwrap()
    }
}

fn answer(evaluator: &mut Peer<Evaluation>) -> Result<Reply, Fault> {
    match evaluator.receive().unwrap() {
        Reply::Progress(_) => answer(evaluator),
        Reply::Fault(fault) => Err(fault),
        reply => Ok(reply),
    }
}

/// Opens a draw, and says that any trial was passed.
fn commitment(custodian: &mut Peer<Custody>, terms: DrawTerms) -> Result<Commitment, Fault> {
    let mut request = drawing::Request::Open(Box::new(terms));
    loop {
        custodian.send(&request).unwrap();
        match custodians_answer(custodian)? {
            drawing::Reply::Committed(signed) => return Ok(signed.unverified().clone()),
            drawing::Reply::Trial { size, .. } => {
                custodian.receive_blob(std::io::sink(), size, size).unwrap();
            }
            other => panic!("{other:?}"),
        }
        request = drawing::Request::Tried { passed: true };
    }
}

fn custodians_answer(custodian: &mut Peer<Custody>) -> Result<drawing::Reply, Fault> {
    match custodian.receive().unwrap() {
        drawing::Reply::Working => custodians_answer(custodian),
        drawing::Reply::Fault(fault) => Err(fault),
        reply => Ok(reply),
    }
}

fn receipt(evaluator: &mut Peer<Evaluation>, reply: &Reply) -> Vec<u8> {
    let (&Reply::Receipt { size }, mut bytes) = (reply, Vec::new()) else { panic!("{reply:?}") };
    evaluator.receive_blob(&mut bytes, size, size).unwrap();
    bytes
}

/// A journal as a release with homes of this version writes it, but with no rows.
struct Rowless<const VERSION: u64>;

impl<const VERSION: u64> Machine for Rowless<VERSION> {
    type Event = Value;

    const VERSION: u64 = VERSION;

    fn apply(_: &mut State<'_>, _: &Entry<Value>) -> Result<(), successor_store::Error> {
        Ok(())
    }
}

pub(crate) fn append<const VERSION: u64>(home: &Home, events: Vec<Value>) {
    let journal = home.journal::<Rowless<VERSION>>();
    journal.commit(|log| events.into_iter().try_for_each(|event| log.append(event))).unwrap();
}

pub(crate) fn events(home: &Home) -> Vec<Value> {
    let mut events = Vec::new();
    home.verify_chain(|event| events.push(event)).unwrap();
    events
}

#[test]
fn every_record_has_the_format_of_its_freeze() {
    let peers = Peers::new();
    let (mut evaluator, custodians_protocol) = peers.asked_evaluator().unwrap();
    assert_eq!(custodians_protocol, Format::Two);
    for (format, attempt) in [(Format::One, 1), (Format::Two, 2)] {
        let freeze = peers.freeze(format);
        let bytes = peers.examine(&mut evaluator, &freeze).unwrap();
        let released =
            canonical::from_canonical_bytes::<Signed<successor_protocol::receipt::Receipt>>(&bytes);
        assert_eq!(released.is_ok(), format == Format::One);

        evaluator.send(&Request::Fetch(freeze.examination_id)).unwrap();
        let reply = answer(&mut evaluator).unwrap();
        assert_eq!(receipt(&mut evaluator, &reply), bytes);

        let id = freeze.examination_id.to_string();
        peers
            .lab
            .custodian(&["reveal", &id, "--all", "--output", &id])
            .exits(0)
            .says("match their");
        let examination =
            Examination::verify(freeze, canonical::from_canonical_bytes(&bytes).unwrap());
        assert_eq!(examination.unwrap().commitment().attempt, Some(attempt));
    }
}

/// The signed `record` with this change, and signed again by `party`.
fn resigned(lab: &Lab, party: Party, record: &Value, change: impl Fn(&mut Value)) -> Value {
    let (mut record, home) = (record.clone(), Home::open(&lab.home(), party).unwrap());
    change(&mut record["payload"]);
    let statement = json!({"principal": record["principal"], "payload": record["payload"]});
    let digest = Digest::of(record["domain"].as_str().unwrap(), &statement).unwrap();
    record["signature"] = json!(home.key().sign(&digest));
    record
}

#[test]
fn a_record_in_another_format_than_its_freeze_is_refused() {
    let (peers, freeze) = Peers::with_freeze(Format::Two);
    let bytes = peers.examine(&mut peers.asked_evaluator().unwrap().0, &freeze).unwrap();
    let receipt: Value = serde_json::from_slice(&bytes).unwrap();
    let refusal = |change: &dyn Fn(&mut Value)| {
        let changed = resigned(&peers.lab, Party::Evaluator, &receipt, change);
        let checked = Examination::verify(freeze.clone(), canonical::from_value(&changed).unwrap());
        checked.err().map(|mismatch| mismatch.to_string()).unwrap_or_default()
    };
    let to_format_1 = |record: &mut Value| record["schema_version"] = json!(1);
    assert_eq!(refusal(&|_| ()), "");
    assert!(refusal(&to_format_1).contains("receipt is in another format"));
    for (part, words) in [("closing", "receipt is in"), ("commitment", "commitment is in")] {
        let refusal = refusal(&|receipt| {
            receipt[part] = resigned(&peers.lab, Party::Custodian, &receipt[part], to_format_1);
        });
        assert!(refusal.contains(words), "{refusal}");
    }
}

#[test]
fn a_freeze_must_have_the_terms_of_the_request_that_it_names() {
    let (peers, mut freeze) = Peers::with_freeze(Format::Two);
    let (mut evaluator, _) = peers.asked_evaluator().unwrap();
    let mut evidence = peers.lab.read_json("out/result.json")["evidence"].take();
    let asked = evidence["request"].clone();
    for (place, value, is_same) in [
        ("/rule/margin_bps", json!(500), true),
        ("/rule/margin_bps", json!(0), false),
        ("/limits/time_ms", json!(5), false),
        ("/check/equal", json!("lines"), false),
        ("/isolation", json!("none"), false),
        ("/systems/beta", json!({"run": "tac", "root": null}), false),
    ] {
        let mut request = asked.clone();
        *request.pointer_mut(place).unwrap() = value;
        freeze.examination_id = successor_store::new_id().unwrap();
        freeze.request_hash = request_hash(&request).unwrap();
        let receipt = canonical::parse(&peers.examine(&mut evaluator, &freeze).unwrap()).unwrap();
        (evidence["request"], evidence["request_hash"]) = (request, json!(freeze.request_hash));
        evidence["study"]["generation_one"] = json!({"freeze": freeze, "receipt": receipt});
        let result = Envelope::seal(&evidence, &peers.operator_key).unwrap();
        peers.lab.write("forged.json", json!(result).to_string());
        let verified = peers.lab.json(&["verify", "forged.json"]);
        if is_same {
            verified.exits(0);
        } else {
            verified.refuses("NOT_AUTHENTIC", "the freeze is for another request");
        }
    }
}

#[test]
fn a_freeze_of_either_format_is_measured_again_in_that_format() {
    let peers = Peers::new();
    for format in [Format::One, Format::Two] {
        let (number, freeze) = (u64::from(format), peers.freeze(format));
        peers.lab.write("freeze.json", canonical::to_bytes(&freeze).unwrap());
        let output = format!("{number}.json");
        peers.lab.evaluator(&["--input", "freeze.json", "--output", &output]).exits(0);
        assert_eq!(peers.lab.read_json(&output)["schema_version"], number);
    }
    let mut newer = json!(peers.freeze(Format::Two));
    newer["a_later_field"] = json!(1);
    peers.lab.write("freeze.json", newer.to_string());
    let arguments = ["--json", "--input", "freeze.json", "--output", "3.json"];
    peers.lab.evaluator(&arguments).refuses("NEWER_VERSION", "written by a newer successor");
}

#[test]
fn a_custodian_agrees_on_the_lower_protocol() {
    let peers = Peers::new();
    for (offered, agreed) in [(1, Format::One), (2, Format::Two), (9, Format::Two)] {
        let mut custodian = peers.custodian(Format::One).unwrap();
        custodian.send(&drawing::Request::Upgrade(offered)).unwrap();
        assert_eq!(custodians_answer(&mut custodian), Ok(drawing::Reply::Upgraded(agreed)));
    }
}

#[test]
fn an_institution_never_goes_back_to_rule_1() {
    let peers = Peers::new();
    assert_eq!(peers.attempt(Format::One, peers.terms(Format::One)), Ok(1));
    assert_eq!(peers.attempt(Format::Two, peers.terms(Format::One)), Ok(2));
    assert_eq!(peers.attempt(Format::Two, peers.terms(Format::Two)), Ok(3));

    let outdated_operator = Err(Fault::PeerOutdated(Party::Operator));
    assert_eq!(peers.attempt(Format::One, peers.terms(Format::One)), Err(MALFORMED));
    assert_eq!(peers.attempt(Format::Two, peers.terms(Format::One)), outdated_operator);
    let mut new_tenure = peers.terms(Format::One);
    new_tenure.tenure = Some(new_tenure.releases.current);
    assert_eq!(peers.attempt(Format::Two, new_tenure), outdated_operator);

    // The refusals cost no attempt, and bind no other institution.
    assert_eq!(peers.attempt(Format::Two, peers.terms(Format::Two)), Ok(4));
    let mut other = peers.terms(Format::One);
    other.institution_id = "other".parse().unwrap();
    assert_eq!(peers.attempt(Format::One, other), Ok(1));
}

#[test]
fn format_2_cannot_ask_for_rule_1() {
    let peers = Peers::new();
    let mut terms = json!(peers.terms(Format::Two));
    terms["verdict_rule"] = json!(RuleNumber::One);
    let terms = canonical::from_value(&terms).unwrap();
    assert_eq!(peers.attempt(Format::Two, terms), Err(Fault::InvalidFreeze));
}

#[test]
fn all_members_of_a_group_have_one_rule() {
    let peers = Peers::new();
    let candidates = [1, 2].map(|byte| Digest::from_bytes([byte; 32]));
    let group = Group { id: successor_store::new_id().unwrap(), members: candidates.into() };
    let attempt = |format, candidate| {
        let mut terms = peers.terms(format);
        terms.group = Some(group.clone());
        terms.mission.rule.shares = 2;
        terms.releases.candidate = candidate;
        peers.attempt(Format::Two, terms)
    };
    assert_eq!(attempt(Format::One, candidates[0]), Ok(1));
    let declined = Fault::Declined(Party::Custodian, DeclineReason::Group);
    assert_eq!(attempt(Format::Two, candidates[1]), Err(declined));
    assert_eq!(attempt(Format::One, candidates[1]), Ok(1));
}

#[test]
fn an_operator_gets_only_faults_that_it_can_read() {
    let peers = Peers::new();
    peers.attempt(Format::Two, peers.terms(Format::Two)).unwrap();
    let refusal = |mut evaluator| peers.examine(&mut evaluator, &peers.freeze(Format::One));
    let (unasked, asked) = (peers.evaluator().unwrap(), peers.asked_evaluator().unwrap().0);
    assert_eq!(refusal(unasked), Err(Fault::PeerFailed(Party::Operator, ChannelFault::Malformed)));
    assert_eq!(refusal(asked), Err(Fault::PeerOutdated(Party::Operator)));
}

#[test]
fn the_ledger_of_a_format_1_draw_holds_only_released_faults() {
    let peers = Peers::new();
    for (format, code) in [(Format::One, "PEER_FAILED"), (Format::Two, "INTERNAL_ERROR")] {
        let mut custodian = peers.custodian(Format::Two).unwrap();
        commitment(&mut custodian, peers.terms(format)).unwrap();
        custodian.send(&drawing::Request::Abort(Fault::InternalError(Party::Evaluator))).unwrap();
        custodian.receive().unwrap_err();
        let ledger = peers.lab.custodian(&["--json", "ledger"]).exits(0).json();
        assert_eq!(ledger["entries"].as_array().unwrap().last().unwrap()["error"], code);
    }
}

#[test]
fn a_custodian_that_refuses_the_upgrade_gets_protocol_1_on_a_second_channel() {
    let peers = Peers::new();
    peers.refuse_upgrades(peers.freeze.parties.custodian, MALFORMED);
    let (mut evaluator, custodians_protocol) = peers.asked_evaluator().unwrap();
    assert_eq!(custodians_protocol, Format::One);
    peers.examine(&mut evaluator, &peers.freeze(Format::One)).unwrap();
    let outdated = Fault::PeerOutdated(Party::Custodian);
    assert_eq!(peers.examine(&mut evaluator, &peers.freeze(Format::Two)), Err(outdated));
}

#[test]
fn a_forged_refusal_of_the_upgrade_does_not_bring_rule_1_back() {
    let peers = Peers::new();
    peers.attempt(Format::Two, peers.terms(Format::Two)).unwrap();
    peers.refuse_upgrades(peers.freeze.parties.custodian, MALFORMED);
    let (mut evaluator, _) = peers.asked_evaluator().unwrap();
    assert_eq!(peers.examine(&mut evaluator, &peers.freeze(Format::One)), Err(MALFORMED));
}

#[test]
fn no_other_fault_leads_to_protocol_1() {
    let (peers, fault) =
        (Peers::new(), Fault::PeerFailed(Party::Evaluator, ChannelFault::OutOfTurn));
    peers.refuse_upgrades(peers.freeze.parties.custodian, fault);
    assert_eq!(peers.evaluator().err(), Some(fault));
}

#[test]
fn the_second_channel_must_reach_the_same_custodian() {
    let peers = Peers::new();
    peers.refuse_upgrades(peers.operator_key.public(), MALFORMED);
    assert_eq!(
        peers.evaluator().err(),
        Some(Fault::PeerFailed(Party::Custodian, ChannelFault::Stranger))
    );
}

#[test]
fn a_locked_ledger_is_called_locked() {
    let peers = Peers::new();
    let _held = redb::Database::open(peers.custodians_home().journal_path()).unwrap();
    assert_eq!(peers.asked_evaluator().err(), Some(Fault::HomeLocked(Party::Custodian)));
    let to_released = peers.open(Format::One, peers.terms(Format::One));
    assert!(matches!(to_released, Err(Fault::HostFailed(Party::Custodian, _))), "{to_released:?}");
    peers.lab.custodian(&["--json", "ledger"]).refuses("HOME_LOCKED", "locked by another process");
}

#[test]
fn a_newer_ledger_is_called_newer() {
    let peers = Peers::new();
    fs::remove_dir_all(peers.custodians_home().path()).unwrap();
    append::<3>(&peers.custodians_home(), vec![json!("later")]);
    assert_eq!(peers.asked_evaluator().err(), Some(Fault::NewerVersion(Party::Custodian)));
    peers.lab.custodian(&["--json", "ledger"]).refuses("NEWER_VERSION", "a newer successor");
}

#[test]
fn a_newer_receipt_is_called_newer() {
    let peers = Peers::new();
    let ((mut evaluator, _), freeze) =
        (peers.asked_evaluator().unwrap(), peers.freeze(Format::Two));
    let mut stored = canonical::parse(&peers.examine(&mut evaluator, &freeze).unwrap()).unwrap();
    stored["payload"]["a_later_field"] = json!(1);
    let path = peers.lab.home().join(format!("evaluator/receipts/{}.json", freeze.examination_id));
    fs::write(path, stored.to_string()).unwrap();
    evaluator.send(&Request::Fetch(freeze.examination_id)).unwrap();
    assert_eq!(answer(&mut evaluator), Err(Fault::NewerVersion(Party::Evaluator)));
}

#[test]
fn homes_of_version_1_get_their_rows_by_replay() {
    let lab = Lab::with_judge();
    lab.ask_judge(FAILS_LATE, &[]).exits(5);
    lab.examine("echo 2", &["--verifier", "judge", "--output", "out"]).exits(0);
    // Each copy has the events of the original, and a key of its own.
    for party in [Party::Evaluator, Party::Custodian] {
        let copy = Home::open_or_create(&lab.path("../copy"), party).unwrap();
        append::<1>(&copy, events(&Home::open(&lab.path("../judge"), party).unwrap()));
    }
    let missions = |home| {
        lab.evaluator(&["--json", "--home", home, "log"]).exits(0).json()["missions"].clone()
    };
    assert_eq!(missions("../copy")[0]["used"]["examinations"], 2);
    assert_eq!(missions("../copy"), missions("../judge"));

    let study = &lab.read_json("out/result.json")["evidence"]["study"];
    let freeze: Freeze = canonical::from_value(&study["generation_one"]["freeze"]).unwrap();
    let mut terms = freeze.draw_terms().unwrap();
    let copy = Home::open(&lab.path("../copy"), Party::Custodian).unwrap();
    terms.examination_id = successor_store::new_id().unwrap();
    terms.parties.custodian = copy.key().public();
    terms.inherited_attempts = 0;
    terms.mission.workloads = Workloads::Empty;
    terms.mission.rule.max_units = 100;
    fs::remove_dir_all(lab.home()).unwrap();
    fs::rename(lab.path("../copy"), lab.home()).unwrap();
    let peers = Peers { lab, freeze, operator_key: SecretKey::from_seed(&[7; 32]) };
    assert_eq!(peers.attempt(Format::Two, terms), Ok(3));
}

/// A ledger that retired more cases than it has makes a subtraction overflow, which is a panic only
/// in a debug build.
#[cfg(debug_assertions)]
#[test]
fn a_panic_is_an_internal_error_whose_text_only_a_person_gets() {
    let peers = Peers::new();
    let corpus = json!({
        "name": "cases", "manifest": Digest::from_bytes([0; 32]), "cases": 0, "has_labels": false,
        "quota": 1, "draws": 0, "retired": 1, "retirements": 0,
    });
    let lab = &peers.lab;
    let keeper = Home::open_or_create(&lab.path("../keeper"), Party::Custodian).unwrap();
    append::<1>(&keeper, vec![json!({"corpus": {"name": "cases", "change": {"added": corpus}}})]);

    let listed = lab.custodian(&["--json", "--home", "../keeper", "corpus", "list"]).exits(101);
    let message = listed.error("INTERNAL_ERROR", "nothing is wrong with your data");
    assert!(message.contains("overflow") && message.contains("corpora.rs:"), "{message}");

    let mut command = lab.command(lab.executable("successor-custodian"));
    command
        .args(["--home", "../keeper", "--stdio"])
        .stderr(File::create(lab.path("stderr")).unwrap());
    let mut custodian = Peer::<Custody>::spawn(command, &Interrupt::NEVER).unwrap();
    let mut terms = peers.terms(Format::Two);
    terms.parties.custodian = keeper.key().public();
    terms.mission.workloads = Workloads::Corpus("cases".parse().unwrap());
    for request in [drawing::Request::Upgrade(2), drawing::Request::Open(Box::new(terms))] {
        custodians_answer(&mut custodian).unwrap();
        custodian.send(&request).unwrap();
    }
    assert_eq!(custodians_answer(&mut custodian), Err(Fault::InternalError(Party::Custodian)));
    let stderr = lab.read("stderr");
    assert!(stderr.contains("corpora.rs:") && !stderr.contains("overflow"), "{stderr}");
}

#[test]
fn the_manual_gives_the_turns_that_protocol_2_adds() {
    let manual = include_str!("../../docs/protocol.md");
    let section = manual.split("\n## ").find(|section| section.starts_with("Protocol 2")).unwrap();
    let rows = section.lines().filter(|line| line.starts_with("| `")).map(|line| {
        let cells: Vec<_> = line.split('|').map(|cell| cell.trim_matches([' ', '`'])).collect();
        (cells[1], cells[3], cells[5])
    });
    assert_eq!(rows.collect::<Vec<_>>(), [Evaluation::TURNS, Custody::TURNS].concat());
    assert!(section.contains(&PROTOCOL_QUESTION.to_string()));
}

#[test]
fn the_largest_peer_timeout_overflows_nothing() {
    let lab = Lab::new();
    let mut compare = lab.successor(&["compare", "cat", "false"]);
    Outcome::of(compare.env("SUCCESSOR_PEER_TIMEOUT", u64::MAX.to_string())).exits(5);
}
