use std::time::SystemTime;

use successor_protocol::custody::{Closing, Commitment, Group, Nonce};
use successor_protocol::examination::{Examination, Mismatch};
use successor_protocol::freeze::{Costs, Environment, Freeze, Host, Isolation, Parties};
use successor_protocol::limits::{JSON_INTEGER, UNITS};
use successor_protocol::mission::{Case, Check, Equality, Limits, Mission, Workloads};
use successor_protocol::program::{Access, Program};
use successor_protocol::proof::{Claim, Disclosure, Finding, Proof};
use successor_protocol::receipt::{Cause, Custody, Failure, Measurements, Receipt, Unit, Usage};
use successor_protocol::rule::{Expectation, Rule, ScheduleViolation, Verdict, assess};
use successor_protocol::separation::{ProcessLocation, Separation};
use successor_protocol::trust::{Provenance, Role, TrustError};
use successor_protocol::{
    Digest, Id, Name, PerSystem, Record, SecretKey, Signed, System, Version, canonical,
};

use crate::support::{digest, key, measured, unit, usage};

fn key_of(role: Role) -> SecretKey {
    key(role as u8)
}

fn program(name: &str) -> Program {
    Program {
        arguments: vec![name.to_owned()],
        snapshot: digest(name),
        interpreters: Vec::new(),
        access: Access::default(),
    }
}

fn seat(account: u32) -> ProcessLocation {
    ProcessLocation { machine: digest("machine"), account }
}

fn freeze() -> Freeze {
    Freeze {
        schema_version: Version,
        examination_id: Id::from_random([1; 16]),
        request_id: Id::from_random([2; 16]),
        request_hash: digest("request"),
        institution_id: Name::fixed("institution"),
        inherited_attempts: 0,
        tenure: None,
        group: None,
        verifier_provenance: Provenance::Local,
        operator_seat: seat(1),
        verifier_name: Parties::principal(Role::Verifier),
        frozen_at: SystemTime::UNIX_EPOCH.into(),
        parties: Parties {
            operator: key_of(Role::Operator).public(),
            verifier: key_of(Role::Verifier).public(),
            custodian: key_of(Role::Custodian).public(),
        },
        environment: Environment {
            implementation: digest("evaluator"),
            host: Host { kernel: "k".into(), architecture: "a".into(), processor: "p".into() },
            isolation: Isolation::Namespaces,
        },
        mission: Mission {
            workloads: Workloads::Generator {
                program: program("generate"),
                families: vec![Name::fixed("small")],
            },
            check: Check::Equal(Equality::Bytes),
            cases: Vec::new(),
            rule: Rule::default(),
            limits: Limits::default(),
            valid_for_ms: 1000,
        },
        systems: PerSystem {
            current: program("old").into(),
            beta: None,
            candidate: program("the-new-program").into(),
        },
        costs: Costs::default(),
    }
}

/// An examination that the candidate wins. Each hook changes a record just before it is signed,
/// and the later records are built on the changed one, so that a test breaks one thing only.
struct Story {
    freeze: fn(&mut Freeze),
    commitment: fn(&mut Commitment),
    nonce: fn(&mut Nonce),
    measurements: fn(&mut Measurements),
    closing: fn(&mut Closing),
    proof: fn(&mut Proof),
    receipt: fn(&mut Receipt),
    /// The domain of a record that is signed with a stranger's key.
    forged: &'static str,
}

const HONEST: Story = Story {
    freeze: |_| (),
    commitment: |_| (),
    nonce: |_| (),
    measurements: |_| (),
    closing: |_| (),
    proof: |_| (),
    receipt: |_| (),
    forged: "",
};

impl Story {
    fn sign<T: Record>(&self, mut record: T, change: fn(&mut T)) -> (Signed<T>, Digest) {
        change(&mut record);
        let principal = Parties::principal(T::ROLE);
        let statement = serde_json::json!({"principal": principal, "payload": record});
        let key = if self.forged == T::DOMAIN { key(99) } else { key_of(T::ROLE) };
        (Signed::new(record, principal, &key).unwrap(), Digest::of(T::DOMAIN, &statement).unwrap())
    }

    fn records(&self) -> (Freeze, Signed<Receipt>) {
        let mut freeze = freeze();
        (self.freeze)(&mut freeze);
        let commitment = Commitment {
            schema_version: Version,
            examination_id: freeze.examination_id,
            terms: freeze.draw_terms().unwrap().digest().unwrap(),
            attempt: Some(1),
            barred_by: None,
            entropy: digest("entropy"),
            committed_at: freeze.frozen_at,
        };
        let (commitment, answered) = self.sign(commitment, self.commitment);
        let nonce = Nonce { schema_version: Version, commitment: answered, value: digest("nonce") };
        let (nonce, drawn_for) = self.sign(nonce, self.nonce);

        let family = Some(Name::fixed("small"));
        let unit =
            |index| Unit { workload: digest(index), family: family.clone(), ..unit(200, 100) };
        let mut measurements = measured((1..=24).map(unit).collect());
        let rule = &freeze.mission.rule;
        let unchanged = assess(&Rule::default(), Some(1), &measurements).unwrap();
        (self.measurements)(&mut measurements);
        let attempt = commitment.unverified().attempt;
        let assessment = assess(rule, attempt, &measurements).unwrap_or(unchanged);

        let closing = Closing {
            schema_version: Version,
            nonce: drawn_for,
            served: (0..=measurements.units.len()).map(digest).collect(),
            distinct: measurements.units.len().try_into().unwrap(),
            benchmark: false,
            reproducible: Some(true),
            verdict: assessment.verdict,
            closed_at: freeze.frozen_at,
        };
        let mut receipt = Receipt {
            schema_version: Version,
            freeze: freeze.digest().unwrap(),
            commitment,
            nonce,
            closing: self.sign(closing, self.closing).0,
            measurements,
            assessment,
            start_up_ns: freeze.systems.map(|_, _| None),
            elapsed_ns: 1,
            custody: Custody::SameOperator,
            separation: Separation::of(seat(1), seat(1), seat(1)),
            disclosure: Disclosure::same_operator(),
            openings: freeze.openings(),
            issued_at: freeze.frozen_at,
            proofs: Vec::new(),
        };
        for mut proof in receipt.implied_proofs(&freeze).unwrap() {
            (self.proof)(&mut proof.terms);
            receipt.proofs.push(self.sign(proof, |_| ()).0);
        }
        (freeze, self.sign(receipt, self.receipt).0)
    }

    fn verify(&self) -> Result<Examination, Mismatch> {
        let (freeze, receipt) = self.records();
        Examination::verify(
            freeze,
            canonical::from_canonical_bytes(&canonical::to_bytes(&receipt)?)?,
        )
    }

    #[track_caller]
    fn is_refused(&self, reason: &str) {
        let refusal = self.verify().err().map(|mismatch| mismatch.to_string());
        assert!(refusal.as_ref().is_some_and(|text| text.contains(reason)), "{refusal:?}");
    }

    /// The verdict, and whether it supports an admission.
    fn outcome(&self) -> (Verdict, bool) {
        let examination = self.verify().unwrap();
        let proofs = examination.receipt().proofs.iter().map(|proof| &proof.unverified().terms);
        let is_proved = proofs
            .filter(|proof| proof.release == examination.releases().candidate)
            .any(|proof| proof.claims.get(&Claim::Correctness) == Some(&Finding::Passed));
        (examination.receipt().assessment.verdict, is_proved)
    }
}

fn fail_after(units: usize, cause: Cause, measurements: &mut Measurements) {
    measurements.units.truncate(units);
    measurements.failures.push(Failure { system: System::Candidate, cause });
}

fn bar(commitment: &mut Commitment) {
    (commitment.attempt, commitment.barred_by) = (None, Some(Id::from_random([9; 16])));
}

fn expect_no_regression(freeze: &mut Freeze) {
    freeze.mission.rule.expect = Expectation::NoRegression;
}

#[test]
fn an_honest_win_verifies_and_supports_an_admission() {
    assert_eq!(HONEST.outcome(), (Verdict::LocalAdvantage, true));
}

#[test]
fn a_benchmark_supports_no_admission() {
    let story = Story { closing: |closing| closing.benchmark = true, ..HONEST };
    assert_eq!(story.outcome(), (Verdict::LocalAdvantage, false));
}

#[test]
fn a_check_for_regression_spends_no_attempt_and_supports_no_admission() {
    let story = Story { freeze: expect_no_regression, ..HONEST };
    story.is_refused("does not count the attempt");
    let story = Story { commitment: |commitment| commitment.attempt = None, ..story };
    assert_eq!(story.outcome(), (Verdict::LocalAdvantage, false));
}

#[test]
fn a_failure_accounts_for_one_more_workload_and_no_more() {
    let failed = Story { measurements: |m| fail_after(3, Cause::WrongOutput, m), ..HONEST };
    let story = Story { closing: |closing| closing.served.push(digest(4)), ..failed };
    assert_eq!(story.outcome(), (Verdict::Fail, false));
    Story { closing: |closing| closing.served.extend([4, 5].map(digest)), ..failed }
        .is_refused("not the workloads that the custodian served");
}

#[test]
fn a_candidate_fails_as_barred_exactly_when_the_custodian_says_so() {
    let barred = Story { measurements: |m| fail_after(0, Cause::Barred, m), ..HONEST };
    let story = Story { commitment: bar, closing: |closing| closing.served.clear(), ..barred };
    assert_eq!(story.outcome(), (Verdict::Fail, false));
    barred.is_refused("whether the candidate is barred");
    Story { commitment: bar, ..HONEST }.is_refused("whether the candidate is barred");
}

#[test]
fn each_record_must_be_signed_with_its_frozen_key() {
    for forged in
        [Commitment::DOMAIN, Nonce::DOMAIN, Closing::DOMAIN, Proof::DOMAIN, Receipt::DOMAIN]
    {
        let refusal = Story { forged, ..HONEST }.verify().unwrap_err();
        assert!(
            matches!(refusal, Mismatch::Trust(TrustError::BadSignature { domain, .. }) if domain == forged),
            "{forged}: {refusal}"
        );
    }
}

#[test]
fn the_operator_cannot_sign_the_receipt() {
    let (freeze, receipt) = HONEST.records();
    let (name, key) = (Parties::principal(Role::Operator), key_of(Role::Operator));
    let receipt = Signed::new(receipt.unverified().clone(), name, &key).unwrap();
    let refusal = Examination::verify(freeze, receipt).unwrap_err();
    assert!(matches!(refusal, Mismatch::Trust(TrustError::WrongRole { .. })), "{refusal}");
}

#[test]
fn a_receipt_does_not_carry_over_to_another_candidate() {
    let (mut freeze, receipt) = HONEST.records();
    freeze.systems.candidate = program("another").into();
    let refusal = Examination::verify(freeze, receipt).unwrap_err();
    assert_eq!(refusal, Mismatch::Binding("the receipt is for another freeze"));
}

#[test]
fn terms_out_of_bounds_are_refused() {
    Story { freeze: |freeze| freeze.mission.limits.time_ms = 0, ..HONEST }.is_refused("time limit");
}

#[test]
fn the_commitment_must_be_for_this_freeze() {
    let reason = "commitment is for another freeze";
    Story { commitment: |c| c.terms = digest("other"), ..HONEST }.is_refused(reason);
    Story { commitment: |c| c.examination_id = Id::from_random([9; 16]), ..HONEST }
        .is_refused(reason);
}

#[test]
fn a_claim_of_advantage_must_count_as_an_attempt() {
    Story { commitment: |c| c.attempt = None, ..HONEST }.is_refused("does not count the attempt");
    Story { commitment: |c| c.attempt = Some(0), ..HONEST }
        .is_refused("does not count the attempt");
}

#[test]
fn the_verdict_is_recomputed_at_the_committed_attempt() {
    let story = Story { commitment: |commitment| commitment.attempt = Some(1000), ..HONEST };
    assert_eq!(story.verify().unwrap_err(), ScheduleViolation::Stopped(24).into());
}

#[test]
fn the_nonce_must_answer_the_commitment() {
    Story { nonce: |n| n.commitment = digest("other"), ..HONEST }.is_refused("another commitment");
}

#[test]
fn the_closing_must_be_for_this_draw_and_this_verdict() {
    Story { closing: |c| c.nonce = digest("other"), ..HONEST }.is_refused("another draw");
    Story { closing: |c| c.verdict = Verdict::Tie, ..HONEST }.is_refused("logged another verdict");
}

#[test]
fn no_unit_may_be_dropped_added_or_moved() {
    let reason = "not the workloads that the custodian served";
    Story { closing: |c| c.served.push(digest("dropped")), ..HONEST }.is_refused(reason);
    Story { closing: |c| c.served.truncate(24), ..HONEST }.is_refused(reason);
    Story { measurements: |m| m.units.swap(0, 1), ..HONEST }.is_refused(reason);
}

#[test]
fn units_must_have_the_frozen_systems_and_families() {
    let reason = "systems, scores or family are not the frozen ones";
    Story { freeze: |f| f.systems.beta = Some(program("beta").into()), ..HONEST }
        .is_refused(reason);
    Story { measurements: |m| m.units[0].runs.beta = Some(usage(1)), ..HONEST }.is_refused(reason);
    Story { measurements: |m| m.units[0].family = None, ..HONEST }.is_refused(reason);
    Story { freeze: |f| f.mission.workloads = Workloads::Empty, ..HONEST }.is_refused(reason);
}

#[test]
fn the_verdict_and_its_figures_must_follow_from_the_measurements() {
    let reason = "does not follow from the measurements";
    Story { receipt: |r| r.assessment.verdict = Verdict::Tie, ..HONEST }.is_refused(reason);
    Story { receipt: |r| r.measurements.units[0].runs.current = usage(9000), ..HONEST }
        .is_refused(reason);
}

#[test]
fn a_proof_claims_no_more_than_its_receipt_shows() {
    let reason = "the proofs do not follow";
    Story { proof: |p| _ = p.claims.insert(Claim::Alpha, Finding::Passed), ..HONEST }
        .is_refused(reason);
    Story { proof: |p| p.unknown_costs.clear(), ..HONEST }.is_refused(reason);
    Story { receipt: |r| r.proofs.clear(), ..HONEST }.is_refused(reason);
}

#[test]
fn attempts_under_an_earlier_custodian_still_count() {
    Story { freeze: |f| f.inherited_attempts = 1, ..HONEST }
        .is_refused("does not count the attempt");
}

#[test]
fn the_custodian_learns_the_systems_by_digest_only() {
    let terms = freeze().draw_terms().unwrap();
    assert_eq!(terms.releases.candidate, freeze().systems.candidate.digest().unwrap());
    assert!(!serde_json::json!(terms).to_string().contains("the-new-program"));
}

#[test]
fn the_largest_receipt_fits_in_one_document() {
    let most = Usage { wall_ns: JSON_INTEGER, cpu_ns: JSON_INTEGER, peak_bytes: JSON_INTEGER };
    let score = "-999999999999999.999999999999".parse().unwrap();
    let largest = Unit {
        workload: digest("workload"),
        family: Some("x".repeat(100).parse().unwrap()),
        runs: PerSystem { current: most, beta: Some(most), candidate: most },
        scores: Some(PerSystem { current: score, beta: Some(score), candidate: score }),
    };
    let story = Story { closing: |c| c.served = (0..=UNITS).map(digest).collect(), ..HONEST };
    let mut receipt = story.records().1.unverified().clone();
    receipt.measurements.units = vec![largest; UNITS as usize];
    assert_eq!(canonical::to_bytes(&receipt).err(), None);
}

#[test]
fn a_receipt_cannot_hide_an_opening_or_skip_a_public_case() {
    let freeze = |freeze: &mut Freeze| {
        let access = Access { network: true, ..Access::default() };
        freeze.systems.candidate = Program { access, ..program("online") }.into();
        freeze.mission.cases =
            vec![Case { name: "edge".into(), content: digest("edge"), malformed: false }];
    };
    let whole = Story { freeze, measurements: |it| it.cases = 1, ..HONEST };
    assert!(whole.verify().unwrap().receipt().openings["candidate"].network);
    Story { receipt: |it| it.openings.clear(), ..whole }.is_refused("other openings");
    Story { freeze, ..HONEST }.is_refused("public cases");
}

#[test]
fn units_are_withheld_for_a_private_corpus_and_for_nothing_else() {
    let freeze = |it: &mut Freeze| it.mission.workloads = Workloads::Corpus(Name::fixed("held"));
    let private = Story { freeze, receipt: |it| it.measurements.withhold(), ..HONEST };
    assert_eq!(private.outcome(), (Verdict::LocalAdvantage, true));
    Story { freeze, ..HONEST }.is_refused("withheld");
    Story { freeze: |_| (), ..private }.is_refused("withheld");
    let flattering = |it: &mut Receipt| {
        it.measurements.withhold();
        it.assessment.comparisons.values_mut().for_each(|figures| figures.total_bps = 10_000);
    };
    Story { receipt: flattering, ..private }.is_refused("does not follow");
}

#[test]
fn a_proof_is_independent_only_with_an_attestation_separate_custody_and_a_disclosure() {
    let (mut freeze, receipt) = HONEST.records();
    let mut receipt = receipt.unverified().clone();
    for (anchor, [evaluator, custodian], disclosure, provenance) in [
        (Provenance::Independent, [2, 2], Disclosure::same_operator(), Provenance::Independent),
        (Provenance::Local, [2, 3], Disclosure::same_operator(), Provenance::Local),
        (Provenance::Independent, [1, 3], Disclosure::same_operator(), Provenance::Local),
        (Provenance::Independent, [2, 1], Disclosure::same_operator(), Provenance::Local),
        (Provenance::Independent, [2, 3], Disclosure::withheld(), Provenance::Local),
    ] {
        (freeze.verifier_provenance, receipt.disclosure) = (anchor, disclosure);
        receipt.custody = Separation::of(seat(1), seat(evaluator), seat(custodian)).custody();
        assert_eq!(receipt.implied_proofs(&freeze).unwrap()[1].terms.provenance, provenance);
    }
    Story { receipt: |it| it.custody = Custody::Separate, ..HONEST }.is_refused("other custody");
}

#[test]
fn a_member_of_a_group_gets_no_more_than_its_share() {
    fn join(freeze: &mut Freeze, shares: u32) {
        let members = [freeze.systems.candidate.digest().unwrap(), digest("another")].into();
        (freeze.group, freeze.mission.rule.shares) =
            (Some(Group { id: Id::from_random([3; 16]), members }), shares);
    }
    let shared = Story { freeze: |it| join(it, 2), ..HONEST }.verify().unwrap();
    assert_eq!(
        shared.freeze().mission.rule.error_rate(Some(1)).one_in(),
        2 * Rule::default().error_rate(Some(1)).one_in()
    );
    Story { freeze: |it| join(it, 1), ..HONEST }.is_refused("shares");
}
