//! A draw from its commitment to its closing: the earlier failures, the warm-up and the units.

use successor_protocol::custody::{Nonce, commit_to_workload};
use successor_protocol::fault::Fault;
use successor_protocol::mission::Workloads;
use successor_protocol::receipt::{Cause, Failure};
use successor_protocol::rule::Verdict;
use successor_protocol::v2::drawing::{Reply, Request, Served};
use successor_protocol::v2::ledger::{Closed, Ending};
use successor_protocol::v2::{Closing, Commitment, DrawTerms};
use successor_protocol::{Digest, Signed, System, Verified, limits};
use successor_runner::Workspace;
use successor_runner::seeds::{Seeds, earlier_index};
use successor_store::Home;
use zeroize::Zeroizing;

use crate::channel::{Channel, FOREIGN, OUT_OF_TURN, receive, working};
use crate::duplicates::{Decision, DuplicateFilter};
use crate::earlier::{EarlierFailure, source_digest};
use crate::error::CommonError;
use crate::failure_files::{FailureFiles, wrong_output};
use crate::fingerprints::Fingerprints;
use crate::ledger::{self, Event};
use crate::source::{Source, Workload};
use crate::survey::Survey;

/// What a draw starts from.
pub(crate) struct Committed<'a> {
    pub(crate) commitment: Verified<Commitment>,
    pub(crate) entropy: Zeroizing<[u8; 32]>,
    pub(crate) source: Source<'a>,
    pub(crate) earlier: Vec<EarlierFailure>,
    pub(crate) files: FailureFiles,
}

/// How the evaluator closed a draw.
struct Outcome {
    verdict: Verdict,
    failures: Vec<Failure>,
    losses: Vec<u32>,
}

/// A draw in progress.
pub(crate) struct OpenDraw<'a> {
    home: &'a Home,
    terms: &'a DrawTerms,
    nonce: Verified<Nonce>,
    seeds: Seeds,
    source: Source<'a>,
    earlier: Vec<EarlierFailure>,
    files: FailureFiles,
    duplicates: DuplicateFilter,
    fingerprints: Fingerprints,
    /// How many workloads may be served, with the warm-up.
    most_served: usize,
    next_index: u32,
    /// The commitment to each of the earlier failures that was served.
    served_earlier: Vec<Digest>,
    /// The index of each new workload that was served, and the commitment to that workload.
    served: Vec<(u32, Digest)>,
    reproducible: Option<bool>,
}

impl<'a> OpenDraw<'a> {
    /// Sends the commitment, receives the operator's nonce, and serves workloads until the close.
    pub(crate) fn serve(
        home: &'a Home,
        terms: &'a DrawTerms,
        workspace: &Workspace,
        Committed { commitment, entropy, mut source, earlier, mut files }: Committed<'a>,
        channel: &mut Channel,
    ) -> Result<(), CommonError> {
        if let Some(stop) = files.last.as_ref().and_then(|tried| tried.stop) {
            files.finish(terms)?;
            return Err(Fault::GeneratorFailed(stop).into());
        }
        channel.send(&Reply::Committed(Box::new(commitment.signed().clone())))?;
        let Request::Nonce(nonce) = receive(channel)? else { return Err(OUT_OF_TURN.into()) };
        let nonce = terms.accept_nonce(&commitment, *nonce).map_err(|_| FOREIGN)?;
        let seeds = Seeds::new(&entropy, &terms.freeze, &nonce.value);
        source.shuffle(&seeds);
        let (rule, families) = (terms.mission.rule, terms.mission.workloads.families());
        // Where rows are the units, one workload of them is enough.
        let least = if rule.by_row { 1 } else { rule.min_units };
        let mut duplicates = DuplicateFilter::new(least, families.len(), source.size());
        duplicates.never_ends = terms.learns() && terms.mission.repeats_until_decided();
        let mut draw = Self {
            home,
            terms,
            nonce,
            seeds,
            duplicates,
            fingerprints: Fingerprints::default(),
            source,
            earlier,
            files,
            most_served: if commitment.draws() { rule.max_units as usize + 1 } else { 0 },
            next_index: 0,
            served_earlier: Vec::new(),
            served: Vec::new(),
            reproducible: None,
        };
        match draw.until_close(channel, workspace) {
            Ok(outcome) => {
                let closing = working(channel, || draw.close(outcome))?;
                Ok(channel.send(&Reply::Closed(Box::new(closing)))?)
            }
            Err(error) => draw.abort(error.fault()).and(Err(error)),
        }
    }

    fn until_close(
        &mut self,
        channel: &mut Channel,
        workspace: &Workspace,
    ) -> Result<Outcome, CommonError> {
        let mut survey = Survey::default();
        loop {
            match receive(channel)? {
                Request::Draw if self.served.len() < self.most_served => {
                    self.serve_workload(channel)?
                }
                Request::Case { number, size }
                    if self.served.is_empty() && self.served_earlier.is_empty() =>
                {
                    self.files.receive_case(channel, self.terms, (number, size), workspace)?;
                }
                Request::Exhibit { exhibit, folder, size } if self.files.last.is_some() => {
                    self.files.receive_output(channel, (exhibit, folder), size)?;
                }
                Request::Survey { last_differed } if self.terms.mission.options.keep_going => {
                    // A private corpus shows nothing to a candidate that spends none of its quota.
                    let source = Some(&self.source)
                        .filter(|_| !self.terms.mission.is_private() || self.most_served > 0);
                    survey.serve_next(
                        channel,
                        (self.terms, source),
                        last_differed,
                        &mut self.files,
                    )?;
                }
                Request::Close { verdict, .. }
                    if survey.has_begun() && verdict != Verdict::Fail =>
                {
                    return Err(FOREIGN.into());
                }
                Request::Close { verdict, failures, losses } => {
                    return Ok(Outcome { verdict, failures, losses });
                }
                _ => return Err(OUT_OF_TURN.into()),
            }
        }
    }

    fn serve_workload(&mut self, channel: &mut Channel) -> Result<(), CommonError> {
        self.files.last = None;
        let is_earlier = self.served_earlier.len() < self.earlier.len();
        let next = working(channel, || match self.earlier.get(self.served_earlier.len()) {
            Some(failure) => {
                let index = earlier_index(self.served_earlier.len());
                Ok(Some((index, failure.due_workload(self.home, &self.source)?)))
            }
            None => self.next_workload(),
        })?;
        let Some((index, workload)) = next else { return Ok(channel.send(&Reply::Exhausted)?) };
        let workload = self.files.last.insert(workload);
        if let Some(stop) = workload.stop {
            return Err(Fault::GeneratorFailed(stop).into());
        }
        let (content, size) = workload.open()?;
        channel.send(&Reply::Workload { size })?;
        let salt = self.seeds.salt(index);
        let digest = channel.send_blob(content, size)?;
        self.fingerprints.note_sent(digest);
        let commitment = commit_to_workload(&salt, &digest);
        if is_earlier {
            self.served_earlier.push(commitment);
        } else {
            self.served.push((index, commitment));
        }

        let mut order: Vec<_> = self.terms.releases.iter().map(|(system, _)| system).collect();
        self.seeds.order(index, &mut order);
        let (mut served, label) = (Served::new(salt, order), workload.label()?);
        served.family = workload.family.clone();
        served.label = label.map(|(_, size)| size);
        served.extension = workload.extension_under(self.terms);
        served.repeats = self.duplicates.is_repeating() && self.terms.learns();
        channel.send(&Reply::Served(served))?;
        label.map(|(content, size)| channel.send_blob(content, size)).transpose()?;
        Ok(())
    }

    /// Draws until a workload is to be served or the generator fails. None if nothing new is left.
    fn next_workload(&mut self) -> Result<Option<(u32, Workload)>, CommonError> {
        loop {
            let index = self.next_index;
            self.next_index += 1;
            let workload = self.source.produce(&self.seeds, index)?;
            let decision = match index {
                _ if workload.stop.is_some() => Decision::Serve,
                0 => self.check_reproducible(&workload).map(|()| Decision::Serve)?,
                _ => self.duplicates.decide(self.fingerprints.of(&workload)?),
            };
            if decision != Decision::Skip {
                return Ok((decision == Decision::Serve).then_some((index, workload)));
            }
        }
    }

    /// Records whether the warm-up's seed gives the same workload twice. If not, the generator has
    /// randomness of its own, and nobody could audit the draw.
    fn check_reproducible(&mut self, warm_up: &Workload) -> Result<(), CommonError> {
        if let Source::Generator(..) = self.source {
            let again = self.source.produce(&self.seeds, 0)?;
            self.reproducible = Some(again.stop.is_none() && again.digest()? == warm_up.digest()?);
        }
        Ok(())
    }

    /// The unit at `place`, made again. None if the source no longer gives the same bytes.
    fn unit(&self, place: u32) -> Result<Option<Workload>, CommonError> {
        let &(index, commitment) = self.served.get(place as usize + 1).ok_or(FOREIGN)?;
        let workload = self.source.produce(&self.seeds, index)?;
        let is_same =
            commit_to_workload(&self.seeds.salt(index), &workload.digest()?) == commitment;
        Ok(is_same.then_some(workload))
    }

    /// Stores the last workload if the candidate `has_failed` on it, and the units at `losses`.
    /// Returns the event that lists them, and how many of them are new.
    fn keep(&self, has_failed: bool, losses: &[u32]) -> Result<(Option<Event>, u32), CommonError> {
        let has_drawn = !(self.served.is_empty() && self.served_earlier.is_empty());
        if !has_drawn || !self.terms.learns() || self.terms.mission.workloads == Workloads::Empty {
            return Ok((None, 0));
        }
        let (mut workloads, mut new) = (Vec::new(), 0);
        let mut keep = |workload: &Workload| {
            // Every row is scored again anyway.
            if workload.is_rows() {
                return Ok(());
            }
            let place = workload.find_again()?;
            let known = self.earlier.iter().find(|failure| *failure.place() == place);
            new += u32::from(known.is_none());
            let stored = || EarlierFailure::store(self.home, workload);
            workloads.push(known.map_or_else(stored, |failure| Ok(failure.id))?);
            Ok::<_, CommonError>(())
        };
        self.files.last.iter().filter(|_| has_failed).try_for_each(&mut keep)?;
        for &place in losses.iter().take(limits::KEPT_FAILURES) {
            self.unit(place)?.iter().try_for_each(&mut keep)?;
        }
        if workloads.is_empty() {
            return Ok((None, 0));
        }
        let (examination_id, source) =
            (self.terms.examination_id, source_digest(self.home, self.terms)?);
        Ok((Some(Event::Kept { examination_id, source, workloads }), new))
    }

    /// An output that makes the checker crash ends the draw with no verdict. It is kept like a wrong
    /// one, or crashing the checker would be a way to be forgotten.
    fn abort(&mut self, fault: Fault) -> Result<(), CommonError> {
        self.files.finish(self.terms)?;
        let is_checkers = matches!(fault, Fault::CheckerFailed(_) | Fault::NoScore);
        match self.keep(is_checkers && self.files.blames_candidate(), &[])? {
            (None, _) => Ok(()),
            (kept, _) => Ok(ledger::end(self.home, self.terms, kept, Ending::Aborted(fault))?),
        }
    }

    fn close(
        &mut self,
        Outcome { verdict, failures, losses }: Outcome,
    ) -> Result<Signed<Closing>, CommonError> {
        for failure in failures.iter().filter(|failure| failure.cause == Cause::WrongOutput) {
            self.files.note(wrong_output(failure.system));
        }
        self.files.finish(self.terms)?;
        let has_failed = |system| failures.iter().any(|failure| failure.system == system);
        let (kept, new) =
            self.keep(has_failed(System::Candidate) && !has_failed(System::Current), &losses)?;

        let (draws, served) = self.served.iter().copied().unzip();
        let mut closing =
            Closing::new(self.terms, self.nonce.digest(), verdict, successor_store::now());
        (closing.served, closing.earlier, closing.kept) =
            (served, self.served_earlier.clone(), new);
        closing.distinct = self.duplicates.distinct();
        closing.benchmark = self.duplicates.is_benchmark();
        closing.reproducible = self.reproducible;
        let closing = Signed::by_party(closing, self.home.key())?;
        let mut closed = Closed::new(self.nonce.signed().clone(), closing.clone(), draws, failures);
        closed.earlier =
            self.earlier[..self.served_earlier.len()].iter().map(|failure| failure.id).collect();
        ledger::end(self.home, self.terms, kept, Ending::Closed(Box::new(closed)))?;
        Ok(closing)
    }
}
