//! Scores the rows of a table: an answer that its label says is right gets 1, and any other 0.

use std::io::{BufWriter, Write};
use std::time::{Duration, Instant};

use successor_protocol::fault::ServeFault;
use successor_protocol::receipt::Failure;
use successor_protocol::v2::{Rows, Serve, Tally, Usage};
use successor_protocol::{Score, System};

use super::{CheckOutcome, InstalledMission, Judgement, Order};
use crate::datasets::Row;
use crate::random::Random;
use crate::sandbox::{Error, Run};
use crate::{Spool, serving};

fn count(rows: &mut Rows, row: Row, right: Vec<System>) {
    let tally = Tally::of_row(row.family, right, row.repeats);
    rows.regressions.extend(tally.favours(System::Current, System::Candidate).then_some(row.row));
    rows.add(tally);
}

impl InstalledMission<'_> {
    /// Runs every system on each row in `batch`. Its scores are the systems' accuracies.
    pub(super) fn score_rows(&self, batch: &Spool, order: &Order) -> Result<Judgement, Error> {
        let mut judgement = match self.mission.options.serve {
            Some(serve) => self.score_served(serve, batch, order)?,
            None => self.score_each(batch, order)?,
        };
        let accuracy = |system, _| judgement.rows.accuracy(system).ok_or(());
        judgement.scores = self.systems().try_map(accuracy).ok().filter(|_| judgement.is_clean());
        Ok(judgement)
    }

    /// Starts a process for each row. The judgement has the runs on the last one.
    fn score_each(&self, batch: &Spool, order: &Order) -> Result<Judgement, Error> {
        let (workspace, mut order) = (self.sandbox.workspace, order.clone());
        let deadline = Instant::now() + Duration::from_millis(self.mission.limits.examination_ms);
        let mut random = Random::chacha20(*order.seed.as_bytes());
        let (mut rows, mut usages, mut last) = (Rows::default(), Vec::new(), None);
        for row in Row::each(batch.reopened()?) {
            let row = row?;
            let input = workspace
                .spool_with(row.input.as_bytes())?
                .with_extension(self.mission.extension.as_ref())?;
            let label = workspace
                .spool_with(format!("{}\n", row.label.as_deref().unwrap_or_default()).as_bytes())?;
            random.shuffle(&mut order.systems);
            let mut judgement = self.run_and_judge(&input, Some(&label), &order)?;
            let Some(scores) = judgement.scores.as_ref().filter(|_| judgement.is_clean()) else {
                judgement.rows.failed_on = Some(row.row);
                return Ok(judgement);
            };
            if Instant::now() > deadline && last.is_some() {
                return Err(ServeFault::OutOfTime.into());
            }
            let right = scores.iter().filter(|(_, score)| **score == Score::ONE);
            count(&mut rows, row, right.map(|(system, _)| system).collect());
            usages.push(self.usage(&judgement)?);
            last = Some(judgement);
        }
        let mean = |system, _| Usage::mean_of(usages.iter().filter_map(|each| each.get(system)));
        let mean_usage = Some(self.systems().map(mean));
        Ok(Judgement { rows, mean_usage, ..last.ok_or(Error::InvalidSnapshot)? })
    }

    /// Starts each system once, and sends it every row's input as a request.
    fn score_served(&self, serve: Serve, batch: &Spool, order: &Order) -> Result<Judgement, Error> {
        let requests = self.sandbox.workspace.spool()?;
        let mut sink = BufWriter::new(requests.file());
        Row::each(batch.reopened()?).try_for_each(|row| writeln!(sink, "{}", row?.input))?;
        sink.flush()?;
        let (runs, times) = self.run_all(&requests, order)?;
        let stopped = runs
            .iter()
            .filter_map(|(system, run)| Some(Failure { system, cause: run.stop?.into() }));
        let mut judgement =
            Judgement { requests: times, ..Judgement::new(stopped.collect(), runs) };
        if let Some(failed) =
            judgement.failures.last().and_then(|failure| judgement.runs.get(failure.system))
        {
            let answered = serving::lines(&failed.stdout)?.count();
            judgement.rows.failed_on =
                Row::each(batch.reopened()?).nth(answered).transpose()?.map(|row| row.row);
            return Ok(judgement);
        }
        let answers =
            judgement.runs.iter().map(|(system, run)| Ok((system, serving::lines(&run.stdout)?)));
        let mut answers = answers.collect::<Result<Vec<_>, Error>>()?;
        for row in Row::each(batch.reopened()?) {
            let (row, mut right) = (row?, Vec::new());
            for (system, lines) in &mut answers {
                let answer = serving::content(serve, lines.next().transpose()?.unwrap_or_default());
                match self.check_row(&row, &answer)? {
                    (CheckOutcome::Fault(fault), run) => {
                        (judgement.fault, judgement.rows.failed_on) = (Some(fault), Some(row.row));
                        judgement.objections.extend(run.map(|run| (*system, run)));
                        return Ok(judgement);
                    }
                    (outcome, _) => right.extend(
                        (outcome == CheckOutcome::Accepted(Some(Score::ONE))).then_some(*system),
                    ),
                }
            }
            count(&mut judgement.rows, row, right);
        }
        Ok(judgement)
    }

    fn check_row(&self, row: &Row, answer: &[u8]) -> Result<(CheckOutcome, Option<Run>), Error> {
        let label = row.label.as_deref().unwrap_or_default().as_bytes();
        if self.checker.is_none() {
            let score = if self.is_label(label, answer)? { Score::ONE } else { Score::ZERO };
            return Ok((CheckOutcome::Accepted(Some(score)), None));
        }
        let line = |text: &[u8]| self.sandbox.workspace.spool_with(&[text, b"\n"].concat());
        self.check(&line(row.input.as_bytes())?, &line(label)?, &line(answer)?)
    }
}
