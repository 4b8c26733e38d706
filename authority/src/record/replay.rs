//! Puts every entry of a journal through the rules again, and holds it against the ledgers.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use successor_protocol::custody::Nonce;
use successor_protocol::envelope::request_hash;
use successor_protocol::receipt::Custody;
use successor_protocol::rule::Verdict;
use successor_protocol::v2::{Commitment, Examination, Freeze, Receipt};
use successor_protocol::{Digest, Id, Name, PublicKey, Signed};
use successor_store::journal::{Entry, Machine, State};

use super::audit::TaskCounts;
use super::draws::{AttemptSeries, Draws};
use crate::agreements::AgreementStep;
use crate::institution::registry::{self, VERIFIER};
use crate::institution::{self, Code, Fact, InstitutionReader};
use crate::journal::tasks::{Move, TaskStep};
use crate::journal::{
    Event, ExaminationRow, LocalVerifier, OperatorMachine, RemoteVerifier, Run, examination_of,
    first_formation,
};
use crate::request::Request;
use crate::result::{InvalidResult, require};

/// An examination that the journal has frozen, and has no receipt for so far.
pub(super) struct OpenExamination {
    pub(super) freeze: Freeze,
    /// The digests of the commitment and of the nonce.
    pub(super) draw: Option<(Digest, Digest)>,
    pub(super) attempt: Option<u32>,
}

pub(super) struct Replay<'a> {
    state: State<'static>,
    operator: PublicKey,
    pub(super) draws: Draws,
    /// The custodians whose ledgers are in the record.
    ledgers: &'a [PublicKey],
    /// The examinations that have no receipt so far.
    pub(super) unfinished: BTreeMap<Id, OpenExamination>,
    pub(super) verdicts: BTreeMap<Id, Verdict>,
    pub(super) attempts: BTreeMap<AttemptSeries, BTreeSet<u32>>,
    pub(super) imported: BTreeMap<Name, u32>,
    /// Each evaluator and each custodian that took part.
    pub(super) verifiers: BTreeSet<PublicKey>,
    pub(super) custodians: BTreeSet<PublicKey>,
    pub(super) same_operator: usize,
    pub(super) withheld: usize,
    pub(super) actions: usize,
    pub(super) payment_steps: u64,
    pub(super) tasks: TaskCounts,
}

impl<'a> Replay<'a> {
    pub(super) fn new(operator: PublicKey, ledgers: &'a [PublicKey]) -> Self {
        let (unfinished, verdicts, attempts, imported, verifiers, custodians) = Default::default();
        let state = State::detached(Path::new("the journal"));
        Self {
            state,
            operator,
            draws: Draws::default(),
            ledgers,
            unfinished,
            verdicts,
            attempts,
            imported,
            verifiers,
            custodians,
            same_operator: 0,
            withheld: 0,
            actions: 0,
            payment_steps: 0,
            tasks: TaskCounts::default(),
        }
    }

    pub(super) fn enter(&mut self, entry: &Entry<Event>) -> Result<(), InvalidResult> {
        self.state.advance_to(entry.time);
        match &entry.event {
            Event::Set(setting) => drop(setting.check(&self.state)?),
            Event::Institution { id, fact } => self.fact(id, fact)?,
            Event::Frozen(freeze) => self.frozen(freeze)?,
            Event::Committed { commitment, nonce } => self.committed(commitment, nonce)?,
            Event::Examined(receipt) => self.examined(receipt)?,
            Event::Task { step: TaskStep::Submitted(_), .. } => self.tasks.submitted += 1,
            Event::Task { step: TaskStep::Moved { to: Move::Reviewed(judgement), .. }, .. } => {
                self.tasks.approved += u64::from(judgement.approved);
                self.tasks.rejected += u64::from(!judgement.approved);
            }
            Event::Payment(_) => self.payment_steps += 1,
            Event::Agreement(AgreementStep::Opened(opening)) => {
                require(opening.authority == self.operator, "it opens another key's authority")?;
            }
            Event::VerifierPinned(_) => require(
                stored(LocalVerifier::load(&self.state))?.is_none(),
                "it pins the home's evaluator a second time",
            )?,
            Event::VerifierSet(remote) => {
                let pinned = stored(self.state.get::<RemoteVerifier>(&remote.name))?
                    .and_then(|known| known.custodian);
                require(
                    pinned.is_none() || pinned == remote.custodian,
                    "it gives a verifier another custodian",
                )?;
            }
            Event::Completed { request_id, outcome } => {
                let Run { request, last_examination, .. } = stored(self.state.require(request_id))?;
                // A formation's verdict is its first examination's. Later ones belong to its
                // trials.
                let formed = stored(first_formation(&self.state, *request_id))?;
                let verdict = formed
                    .map_or(last_examination, |row| row.examination)
                    .and_then(|id| self.verdicts.get(&id));
                let is_rehearsal = matches!(request, Request::Rehearsal(_));
                require(
                    is_rehearsal || verdict == Some(&outcome.verdict),
                    "it gives its request another verdict than the receipt",
                )?;
            }
            _ => {}
        }
        stored(OperatorMachine::apply(&mut self.state, entry))
    }

    /// Checks `fact` against the rules. For an action, that includes its grant.
    fn fact(&mut self, id: &Name, fact: &Fact) -> Result<(), InvalidResult> {
        Code::IdConflict.unless(fact.check(&self.state, self.operator, id)?, id)?;
        match fact {
            Fact::Started(_) => self.actions += 1,
            Fact::Imported(import) => drop(self.imported.insert(id.clone(), import.attempts)),
            _ => {}
        }
        Ok(())
    }

    fn frozen(&mut self, freeze: &Freeze) -> Result<(), InvalidResult> {
        let (state, parties) = (&self.state, freeze.parties);
        let Run { request, .. } = stored(state.require(&freeze.request_id))?;
        require(
            parties.operator == self.operator && freeze.request_hash == request_hash(&request)?,
            "the freeze is for another home or request",
        )?;
        require(
            stored(state.get::<ExaminationRow>(&freeze.examination_id))?.is_none(),
            "this examination was frozen before",
        )?;
        let pinned = if freeze.verifier_name.as_str() == VERIFIER {
            stored(LocalVerifier::load(state))?.map(|keys| (keys.verifier, keys.custodian))
        } else {
            let custodian =
                stored(state.require::<RemoteVerifier>(&freeze.verifier_name))?.custodian;
            Some(registry::anchor(state, &freeze.verifier_name)?.public_key).zip(custodian)
        };
        require(
            pinned == Some((parties.verifier, parties.custodian)),
            "the freeze names other keys than those that were pinned",
        )?;
        // A tenure starts a new count of attempts, so it must name a real winner. That need not be
        // the serving one: a cutover may have come while the programs were being frozen.
        let reader = stored(InstitutionReader::or_blank(state, &freeze.institution_id))?;
        let beaten = stored(freeze.tenure.map(|winner| reader.predecessor(&winner)).transpose())?;
        require(beaten != Some(None), "it counts attempts against a release that never served")?;
        self.verifiers.insert(parties.verifier);
        self.custodians.insert(parties.custodian);
        self.attempts.entry((freeze.institution_id.clone(), freeze.tenure)).or_default();
        self.unfinished.insert(
            freeze.examination_id,
            OpenExamination { freeze: freeze.clone(), draw: None, attempt: None },
        );
        Ok(())
    }

    /// The commitment names the freeze's digest, so the freeze was fixed before the draw.
    fn committed(
        &mut self,
        commitment: &Signed<Commitment>,
        nonce: &Signed<Nonce>,
    ) -> Result<(), InvalidResult> {
        let id = commitment.unverified().examination_id;
        let open = self
            .unfinished
            .get_mut(&id)
            .ok_or(InvalidResult::binding("it is a draw with no freeze before it"))?;
        let terms = open.freeze.draw_terms()?;
        let commitment = terms.accept_commitment(commitment.clone())?;
        (open.draw, open.attempt) = (
            Some((commitment.digest(), terms.accept_nonce(&commitment, nonce.clone())?.digest())),
            commitment.attempt,
        );
        self.attempts
            .entry((terms.institution_id, terms.tenure))
            .or_default()
            .extend(commitment.attempt);
        let is_in_ledger =
            self.draws.0.get(&id).is_some_and(|draw| draw.commitment == commitment.digest());
        require(
            is_in_ledger || !self.ledgers.contains(&terms.parties.custodian),
            "its custodian's ledger lacks this draw, so it is an older copy",
        )
    }

    fn examined(&mut self, receipt: &Signed<Receipt>) -> Result<(), InvalidResult> {
        let id = examination_of(receipt);
        let open = self
            .unfinished
            .remove(&id)
            .ok_or(InvalidResult::binding("it is a receipt for no open examination"))?;
        let examination = Examination::verify(open.freeze, receipt.clone())?;
        let (receipt, closing) = (examination.receipt(), examination.closing());
        require(
            open.draw == Some((examination.commitment().digest(), closing.nonce)),
            "the receipt is for another draw than the journalled one",
        )?;
        // The ledger may lack the ending: it was exported before the journal was.
        let ending = self.draws.0.get(&id).and_then(|draw| draw.ending);
        require(
            ending.is_none_or(|logged| logged == Ok((closing.verdict, closing.digest()))),
            "its custodian's ledger has another ending",
        )?;
        self.verdicts.insert(id, closing.verdict);
        self.same_operator += usize::from(receipt.custody == Custody::SameOperator);
        self.withheld += usize::from(receipt.measurements.withheld.is_some());
        Ok(())
    }
}

fn stored<T>(outcome: Result<T, successor_store::Error>) -> Result<T, InvalidResult> {
    Ok(outcome.map_err(institution::Error::from)?)
}
