//! One draw, from the commitment to the closing.

use successor_ipc::{Interrupt, Server};
use successor_protocol::custody::{Nonce, commit_to_entropy, commit_to_workload};
use successor_protocol::fault::{ChannelFault, Fault, FreezeDifference, Party};
use successor_protocol::mission::Workloads;
use successor_protocol::receipt::{Cause, Failure};
use successor_protocol::rule::Verdict;
use successor_protocol::v2::drawing::{Custody, Reply, Request, Served};
use successor_protocol::v2::ledger::{Closed, Ending};
use successor_protocol::v2::{Closing, Commitment, DrawTerms, Format};
use successor_protocol::{Digest, Record, Signed, Verified, limits};
use successor_runner::Workspace;
use successor_runner::seeds::Seeds;
use successor_store::{Home, private};
use zeroize::Zeroizing;

use crate::corpora::{self, ActiveCases};
use crate::duplicates::{Decision, DuplicateFilter};
use crate::error::CommonError;
use crate::failure_files::{FailureFiles, entropy_path};
use crate::latest_rule;
use crate::ledger::{self, Event, Ledger, NextAttempt};
use crate::source::{Source, Workload};

pub(crate) type Channel = Server<Custody>;

pub(crate) const OUT_OF_TURN: Fault = Fault::PeerFailed(Party::Evaluator, ChannelFault::OutOfTurn);
const FOREIGN: Fault = Fault::PeerFailed(Party::Evaluator, ChannelFault::Foreign);

/// The next request. An abort ends the draw like a fault of our own.
fn receive(channel: &mut Channel) -> Result<Request, CommonError> {
    match channel.receive()? {
        Request::Abort(fault) => Err(fault.into()),
        request => Ok(request),
    }
}

pub(crate) fn working<T>(
    channel: &mut Channel,
    work: impl FnOnce() -> Result<T, CommonError>,
) -> Result<T, CommonError> {
    channel.while_working(|| Reply::Working, work)?
}

pub(crate) fn sign<T: Record>(home: &Home, record: T) -> Result<Signed<T>, CommonError> {
    Ok(Signed::by_party(record, home.key())?)
}

/// `protocol` is the one that the evaluator speaks.
pub(crate) fn draw(
    home: &Home,
    channel: &mut Channel,
    protocol: Format,
    terms: &DrawTerms,
    interrupt: &Interrupt,
) -> Result<(), CommonError> {
    if terms.parties.custodian != home.key().public() {
        return Err(Fault::FreezeOutdated(FreezeDifference::Key).into());
    }
    // The evaluator says nothing while it tries the public cases.
    let steps = u32::try_from(terms.mission.cases.len() + 1).unwrap_or(u32::MAX);
    let longest = terms.mission.limits.longest_unit().saturating_mul(steps);
    channel.set_patience(longest.saturating_add(successor_ipc::patience()));

    if let Workloads::Generator { program, .. } = &terms.mission.workloads {
        fetch_snapshot(home, channel, program.snapshot)?;
    }
    let workspace = Workspace::new()?;
    let (source, commitment, entropy) = working(channel, || {
        loop {
            let (retirements, active) = active_cases(home, terms)?.unzip();
            let source = Source::open(terms, active, &home.blobs(), &workspace, interrupt)?;
            if let Some((commitment, entropy)) =
                commit(home, protocol, terms, source.size(), retirements)?
            {
                break Ok((source, commitment, entropy));
            }
        }
    })?;

    let outcome = OpenDraw::begin(home, channel, terms, &commitment, &entropy, source)
        .and_then(|draw| draw.serve(channel));
    outcome.inspect_err(|error| {
        // An auditor of an earlier release must be able to read a draw of that release's format.
        let fault = error.fault().in_protocol(terms.format());
        // The attempt is counted already, so little is lost if its ending is not logged.
        let _ = end(home, terms, Ending::Aborted(fault));
    })
}

/// Asks the evaluator for the generator's snapshot, unless the home has it.
fn fetch_snapshot(home: &Home, channel: &mut Channel, snapshot: Digest) -> Result<(), CommonError> {
    let blobs = home.blobs();
    if working(channel, || Ok(blobs.holds(&snapshot)))? {
        return Ok(());
    }
    channel.send(&Reply::Want(snapshot))?;
    let Request::Snapshot { size } = receive(channel)? else { return Err(OUT_OF_TURN.into()) };
    let mut incoming = blobs.incoming()?;
    if channel.receive_blob(&mut incoming, size, limits::SNAPSHOT_BYTES)? != snapshot {
        return Err(Fault::PeerFailed(Party::Evaluator, ChannelFault::Corrupt).into());
    }
    working(channel, || Ok(incoming.finish().map(drop)?))
}

/// For a private corpus: its count of retirements, and the cases that are left.
fn active_cases(home: &Home, terms: &DrawTerms) -> Result<Option<(u32, ActiveCases)>, CommonError> {
    if !terms.mission.is_private() {
        return Ok(None);
    }
    home.journal::<Ledger>().read(|state| {
        let corpus = corpora::permitted(state, terms)?;
        corpus.map(|corpus| Ok((corpus.retirements, corpus.active_cases(home, state)?))).transpose()
    })
}

type Entropy = Zeroizing<[u8; 32]>;

/// Counts the attempt, and makes the entropy and the commitment durable before either is used.
/// None if cases were retired since `retirements` was read.
fn commit(
    home: &Home,
    protocol: Format,
    terms: &DrawTerms,
    source_size: Option<usize>,
    retirements: Option<u32>,
) -> Result<Option<(Verified<Commitment>, Entropy)>, CommonError> {
    home.journal::<Ledger>().commit(|transaction| {
        latest_rule::require(transaction.state(), terms, protocol)?;
        if corpora::permitted(transaction.state(), terms)?.map(|corpus| corpus.retirements)
            != retirements
        {
            return Ok(None);
        }
        let NextAttempt { attempt, barred_by } =
            ledger::next_attempt(transaction.state(), terms, source_size)?;
        let path = entropy_path(home, terms.examination_id);
        // An existing file was left by a custodian that died before it logged the draw.
        private::require_new(&path).map_err(|_| Fault::AlreadyDrawn)?;
        path.parent().map(private::ensure_folder).transpose()?;
        let entropy = private::create_secret(&path)?;
        let mut commitment =
            Commitment::new(terms, commit_to_entropy(&entropy), transaction.now())?;
        (commitment.attempt, commitment.barred_by) = (attempt, barred_by);
        let commitment = sign(home, commitment)?;
        let verified = terms.accept_commitment(commitment.clone()).map_err(|_| FOREIGN)?;
        let (terms, commitment) = (Box::new(terms.clone()), Box::new(commitment));
        transaction.append(Event::Committed { terms, commitment })?;
        Ok(Some((verified, entropy)))
    })
}

fn end(home: &Home, terms: &DrawTerms, ending: Ending) -> Result<(), CommonError> {
    let examination_id = terms.examination_id;
    home.journal::<Ledger>().commit(|transaction| {
        if transaction.state().require::<ledger::Draw>(&examination_id)?.ending.is_none() {
            transaction.append(Event::Ended { examination_id, ending })?;
        }
        Ok(())
    })
}

/// A draw in progress.
struct OpenDraw<'a> {
    home: &'a Home,
    terms: &'a DrawTerms,
    nonce: Verified<Nonce>,
    seeds: Seeds,
    source: Source<'a>,
    duplicates: DuplicateFilter,
    /// How many workloads may be served, with the warm-up.
    most_served: usize,
    next_index: u32,
    /// The index of each workload that was served, and the commitment to that workload.
    served: Vec<(u32, Digest)>,
    last: Option<Workload>,
    reproducible: Option<bool>,
}

impl<'a> OpenDraw<'a> {
    /// Sends the commitment, and receives the operator's nonce.
    fn begin(
        home: &'a Home,
        channel: &mut Channel,
        terms: &'a DrawTerms,
        commitment: &Verified<Commitment>,
        entropy: &[u8; 32],
        mut source: Source<'a>,
    ) -> Result<Self, CommonError> {
        channel.send(&Reply::Committed(Box::new(commitment.signed().clone())))?;
        let Request::Nonce(nonce) = receive(channel)? else { return Err(OUT_OF_TURN.into()) };
        let nonce = terms.accept_nonce(commitment, *nonce).map_err(|_| FOREIGN)?;
        let seeds = Seeds::new(entropy, &terms.freeze, &nonce.value);
        source.shuffle(&seeds);
        let (rule, families) = (terms.mission.rule, terms.mission.workloads.families());
        Ok(Self {
            home,
            terms,
            nonce,
            seeds,
            duplicates: DuplicateFilter::new(rule.min_units, families.len(), source.size()),
            source,
            most_served: if commitment.barred_by.is_some() {
                0
            } else {
                rule.max_units as usize + 1
            },
            next_index: 0,
            served: Vec::new(),
            last: None,
            reproducible: None,
        })
    }

    fn serve(mut self, channel: &mut Channel) -> Result<(), CommonError> {
        let mut failure_files = FailureFiles::of(self.home, self.terms.examination_id);
        let outcome = self.until_close(channel, &mut failure_files);
        let keep = |failure_files: FailureFiles| {
            self.last.as_ref().map_or(Ok(()), |last| failure_files.finish(last))
        };
        let (verdict, failures) = match outcome {
            Ok(close) => close,
            Err(error) => {
                return Err(keep(failure_files).map_or_else(CommonError::Store, |()| error));
            }
        };
        for failure in failures.iter().filter(|failure| failure.cause == Cause::WrongOutput) {
            failure_files.note(format!("{} gave a wrong output.", failure.system));
        }
        let closing = working(channel, || {
            keep(failure_files)?;
            self.close(verdict, failures)
        })?;
        Ok(channel.send(&Reply::Closed(Box::new(closing)))?)
    }

    fn until_close(
        &mut self,
        channel: &mut Channel,
        failure_files: &mut FailureFiles,
    ) -> Result<(Verdict, Vec<Failure>), CommonError> {
        loop {
            match receive(channel)? {
                Request::Draw if self.served.len() < self.most_served => {
                    self.serve_workload(channel)?
                }
                Request::Exhibit { exhibit: kind, size } if self.last.is_some() => {
                    let (new, path) = failure_files.incoming(kind)?;
                    channel.receive_blob(new.file(), size, limits::OUTPUT_BYTES)?;
                    new.finish(&path)?;
                }
                Request::Close { verdict, failures } => return Ok((verdict, failures)),
                _ => return Err(OUT_OF_TURN.into()),
            }
        }
    }

    fn serve_workload(&mut self, channel: &mut Channel) -> Result<(), CommonError> {
        self.last = None;
        let Some((index, workload)) = working(channel, || self.next_workload())? else {
            return Ok(channel.send(&Reply::Exhausted)?);
        };
        let workload = self.last.insert(workload);
        if let Some(stop) = workload.stop {
            return Err(Fault::GeneratorFailed(stop).into());
        }
        let (content, size) = workload.open()?;
        channel.send(&Reply::Workload { size })?;
        let digest = channel.send_blob(content, size)?;

        let salt = self.seeds.salt(index);
        self.served.push((index, commit_to_workload(&salt, &digest)));
        let mut order: Vec<_> = self.terms.releases.iter().map(|(system, _)| system).collect();
        self.seeds.order(index, &mut order);
        let (mut served, label) = (Served::new(salt, order), workload.label()?);
        served.family = workload.family.clone();
        served.label = label.map(|(_, size)| size);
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
                _ => self.duplicates.decide(workload.fingerprint()?),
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

    fn close(
        &self,
        verdict: Verdict,
        failures: Vec<Failure>,
    ) -> Result<Signed<Closing>, CommonError> {
        let (draws, served) = self.served.iter().copied().unzip();
        let mut closing =
            Closing::new(self.terms, self.nonce.digest(), verdict, successor_store::now());
        closing.served = served;
        closing.distinct = self.duplicates.distinct();
        closing.benchmark = self.duplicates.is_benchmark();
        closing.reproducible = self.reproducible;
        let (nonce, closing) = (self.nonce.signed().clone(), sign(self.home, closing)?);
        let closed = Closed::new(nonce, closing.clone(), draws, failures);
        end(self.home, self.terms, Ending::Closed(Box::new(closed)))?;
        Ok(closing)
    }
}
