//! One examination, from the freeze to the signed receipt.

use std::time::{Duration, Instant};

use successor_protocol::custody::Nonce;
use successor_protocol::fault::{ChannelFault, Fault, Party};
use successor_protocol::mission::Workloads;
use successor_protocol::proof::Disclosure;
use successor_protocol::separation::Separation;
use successor_protocol::v2::evaluation::Progress;
use successor_protocol::v2::{Commitment, Examination, Freeze, Measurements, Receipt, Survey};
use successor_protocol::{Digest, Signed, System, Verified};
use successor_runner::Spool;
use successor_runner::host;
use successor_runner::sandbox::Sandbox;
use successor_store::{Blobs, Home};

use crate::custodian::Opening;
use crate::custodian::{self, Custodian};
use crate::error::CommonError;
use crate::install::install;
use crate::measure::Measuring;
use crate::measure::{has_cases_left, try_cases};
use crate::systems::Systems;
use crate::{locks, receipts};

/// Whoever asked for the examination.
pub(crate) trait Client {
    /// Does `work`, and meanwhile tells the client that the evaluator is alive.
    fn working<T>(
        &mut self,
        progress: Progress,
        work: impl FnOnce() -> Result<T, CommonError>,
    ) -> Result<T, CommonError>;

    /// Puts a snapshot into `blobs`.
    fn supply(&mut self, snapshot: Digest, blobs: &Blobs) -> Result<(), CommonError>;

    /// Gets the operator's nonce for the custodian's commitment.
    fn answer(&mut self, commitment: &Verified<Commitment>) -> Result<Signed<Nonce>, CommonError>;

    /// Refuses if the next unit may not start.
    fn proceed(&mut self, progress: Progress) -> Result<(), CommonError>;
}

/// Conducts the examination of one freeze.
pub(crate) struct Examiner<'a> {
    pub(crate) home: &'a Home,
    pub(crate) freeze: &'a Freeze,
    pub(crate) sandbox: Sandbox<'a>,
    pub(crate) disclosure: Disclosure,
}

/// The records that fix a draw.
struct Draw {
    commitment: Verified<Commitment>,
    nonce: Verified<Nonce>,
    started: Instant,
}

/// Tries the systems on the public cases and then on `input`, before an attempt is counted. Returns
/// the checker's fault, if it had one.
fn try_out(
    systems: &dyn Systems,
    input: &Spool,
    tried: &mut Measurements,
    client: &mut impl Client,
    custodian: &mut Custodian,
) -> Result<Option<Fault>, CommonError> {
    let mut run = || {
        while has_cases_left(systems, tried) {
            client.proceed(Progress::Preparing)?;
            client.working(Progress::Preparing, || try_cases(systems, tried, custodian))?;
        }
        if tried.failures.is_empty() {
            tried.failures =
                client.working(Progress::Preparing, || systems.try_workload(input, custodian))?;
        }
        Ok(())
    };
    match run() {
        Err(CommonError::Fault(fault @ (Fault::CheckerFailed(_) | Fault::NoScore))) => {
            Ok(Some(fault))
        }
        outcome => outcome.map(|()| None),
    }
}

impl Examiner<'_> {
    pub(crate) fn conduct(
        &self,
        client: &mut impl Client,
        custodian: &mut Custodian,
    ) -> Result<Signed<Receipt>, CommonError> {
        self.examine(client, custodian).inspect_err(|error| custodian.abort(error.fault()))
    }

    fn examine(
        &self,
        client: &mut impl Client,
        custodian: &mut Custodian,
    ) -> Result<Signed<Receipt>, CommonError> {
        // Unpacking would disturb another examination's clock, so the lock is taken first.
        let _turn = client
            .working(Progress::Waiting, || locks::take_turn(self.home, self.sandbox.interrupt))?;
        let (blobs, terms) = (self.home.blobs(), self.freeze.draw_terms()?);
        for blob in self.freeze.blobs() {
            if !client.working(Progress::Preparing, || Ok(blobs.holds(&blob)))? {
                client.supply(blob, &blobs)?;
            }
        }
        let (systems, opening) = client.working(Progress::Preparing, || {
            let systems = install(self.freeze, &blobs, self.sandbox)?;
            Ok((systems, custodian.open(&terms, &blobs, self.sandbox.workspace)?))
        })?;
        let (mut tried, mut checkers_fault) = (Measurements::default(), None);
        let commitment = match opening {
            Opening::Committed(commitment) => *commitment,
            Opening::Trial(input) => {
                checkers_fault = try_out(&*systems, &input, &mut tried, client, custodian)?;
                let passed = tried.failures.is_empty() && checkers_fault.is_none();
                client.working(Progress::Preparing, || Ok(custodian.end_trial(&terms, passed)?))?
            }
        };

        let foreign = Fault::PeerFailed(Party::Operator, ChannelFault::Foreign);
        let nonce = client.answer(&commitment)?;
        let nonce = terms.accept_nonce(&commitment, nonce).map_err(|_| foreign)?;
        custodian.answer(&nonce)?;
        // The custodian has logged the draw by now, so it can reveal what the checker said.
        checkers_fault.map_or(Ok(()), Err)?;

        let draw = Draw { commitment, nonce, started: Instant::now() };
        let mut measuring = Measuring::begin(&*systems, self.freeze, &draw.commitment, tried);
        while !measuring.is_over() {
            client.proceed(measuring.progress())?;
            client.working(measuring.progress(), || measuring.step(custodian))?;
        }
        let (progress, measurements) = (measuring.progress(), measuring.finish());
        let is_surveyed = self.freeze.mission.options.keep_going
            && measurements.failures.iter().any(|failure| failure.system == System::Candidate);
        let survey =
            is_surveyed.then(|| self.survey(&*systems, &draw, client, custodian)).transpose()?;
        client.working(progress, || {
            let mut receipt = self.close(&*systems, custodian, &draw, measurements)?;
            receipt.observations.survey = survey.filter(|survey| survey.workloads > 0);
            self.sign(receipt)
        })
    }

    /// Counts the workloads on which a failed candidate fails. Its verdict stays what it is.
    fn survey(
        &self,
        systems: &dyn Systems,
        draw: &Draw,
        client: &mut impl Client,
        custodian: &mut Custodian,
    ) -> Result<Survey, CommonError> {
        let (mut survey, mut differed) = (Survey::default(), false);
        let budget = Duration::from_millis(self.freeze.mission.limits.examination_ms);
        loop {
            let progress =
                Progress::Measuring { done: survey.workloads, next_look: survey.workloads + 1 };
            client.proceed(progress)?;
            let next =
                client.working(progress, || custodian.survey(differed, self.sandbox.workspace))?;
            survey.cut_short = next.is_some() && draw.started.elapsed() > budget;
            let Some((input, label)) = next.filter(|_| !survey.cut_short) else {
                return Ok(survey);
            };
            differed =
                client.working(progress, || systems.candidate_fails(&input, label.as_ref()))?;
            survey.workloads += 1;
            survey.differing += u32::from(differed);
        }
    }

    fn close(
        &self,
        systems: &dyn Systems,
        custodian: &mut Custodian,
        draw: &Draw,
        mut measurements: Measurements,
    ) -> Result<Receipt, CommonError> {
        let mission = &self.freeze.mission;
        let elapsed_ns = draw.started.elapsed().as_nanos().try_into().unwrap_or(u64::MAX);
        let has_ratio = measurements.failures.is_empty()
            && mission.workloads != Workloads::Empty
            && mission.rule.score.is_none()
            && mission.options.serve.is_none()
            && !mission.rule.metric.is_in_bytes();
        let start_up_ns =
            systems.start_up_times(if has_ratio { &measurements.units } else { &[] })?;
        systems.confirm_unchanged()?;

        // The rule refuses the measurements only if the custodian stopped serving workloads before
        // the first look.
        let schedule = self.freeze.schedule(draw.commitment.attempt);
        let assessment = schedule.assess(&measurements).map_err(|_| custodian::FOREIGN)?;
        let losses = match self.freeze.rule_number().is_first() {
            true => Vec::new(),
            false => mission.rule.sinking_losses(&measurements.units, &assessment),
        };
        if mission.is_private() {
            measurements.withhold(self.freeze.format());
        }
        let separation = Separation::of(self.freeze.operator_seat, host::seat()?, custodian.seat);
        let closing = custodian.close(assessment.verdict, &measurements.failures, &losses)?;
        let records = (draw.commitment.signed().clone(), draw.nonce.signed().clone(), closing);
        let mut receipt = Receipt::new(
            self.freeze,
            records,
            measurements,
            assessment,
            separation,
            successor_store::now(),
        )?;
        receipt.start_up_ns = start_up_ns;
        receipt.observations = systems.observations();
        receipt.elapsed_ns = elapsed_ns;
        receipt.disclosure = self.disclosure.clone();
        Ok(receipt)
    }

    /// Adds the proofs, signs, checks and stores.
    fn sign(&self, mut receipt: Receipt) -> Result<Signed<Receipt>, CommonError> {
        let key = self.home.key();
        for proof in receipt.implied_proofs(self.freeze)? {
            receipt.proofs.push(Signed::new(proof, self.freeze.verifier_name.clone(), key)?);
        }
        let receipt = Signed::by_party(receipt, key)?;
        Examination::verify(self.freeze.clone(), receipt.clone())
            .map_err(|_| custodian::FOREIGN)?;
        receipts::store(self.home, self.freeze.examination_id, &receipt)?;
        Ok(receipt)
    }
}
