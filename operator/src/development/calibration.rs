//! `calibrate`: runs Current against itself, and finds the least gain that the rule can detect at
//! that noise.

use successor_protocol::Score;
use successor_protocol::rule::{Direction, EQUAL_BPS, Expectation, Verdict};
use successor_protocol::v2::{Guards, Measurements, Metric, Rule, RuleNumber, Schedule, Unit};
use successor_runner::random::Random;

use super::trial::Trial;
use super::{DevelopmentRunner, Error};

const SIMULATIONS: usize = 50;
/// A gain counts as detectable if this many of the simulations find it: nine in ten.
const FOUND: usize = 45;
/// The largest gain that is tried: ten times as fast, or a score better by nine times its size.
const LARGEST_GAIN_BPS: u32 = 90_000;
/// The search for the least detectable gain ends when it is this close.
const STEP_BPS: u32 = 25;

pub(crate) struct Calibration {
    pub(crate) trial: Trial,
    /// The typical difference between two runs on one workload, relative to the measure itself.
    pub(crate) noise_bps: u32,
    /// None if even the largest gain is not found.
    pub(crate) detectable_gain_bps: Option<u32>,
}

impl DevelopmentRunner<'_> {
    /// `attempt` is the number that the next attempt would have.
    pub(crate) fn calibrate(&self, units: usize, attempt: u32) -> Result<Calibration, Error> {
        if self.mission.is_scored_by_labels() {
            return Err(Error::NothingToCalibrate);
        }
        let mut trial = Trial::default();
        // A warm-up, since the first run of a program is often its slowest.
        self.measure(&mut Trial::default(), 0, 1)?;
        self.measure(&mut trial, 1, units)?;
        let mut rule = self.mission.rule.asking(Expectation::Advantage);
        rule.guards = Guards::default();
        let is_sound = trial.failures.is_empty();
        let detectable_gain_bps =
            is_sound.then(|| detectable_gain(&rule, attempt, &trial.units)).flatten();
        Ok(Calibration { noise_bps: noise(&trial.units, rule.metric), detectable_gain_bps, trial })
    }
}

fn mean_score(units: &[Unit]) -> Option<Score> {
    Score::mean(units.iter().filter_map(|unit| Some(unit.scores.as_ref()?.current)))
}

#[expect(clippy::cast_possible_truncation, clippy::cast_sign_loss, reason = "a rounded share")]
fn noise(units: &[Unit], metric: Metric) -> u32 {
    let size = mean_score(units).map(|mean| mean.approximately().abs().max(f64::MIN_POSITIVE));
    let gap = |unit: &Unit| match (&unit.scores, size) {
        (Some(scores), Some(size)) => {
            (scores.candidate.approximately() - scores.current.approximately()).abs() / size
        }
        _ => (metric.of(&unit.runs.candidate).max(1) as f64
            / metric.of(&unit.runs.current).max(1) as f64)
            .ln()
            .abs(),
    };
    let mut gaps: Vec<_> = units.iter().map(gap).collect();
    gaps.sort_by(f64::total_cmp);
    // Scores often differ on a few units only, which a median would not see.
    let typical = match size {
        Some(_) => gaps.iter().sum::<f64>() / gaps.len() as f64,
        None => gaps.get(gaps.len() / 2).copied().unwrap_or(0.0),
    };
    (typical * EQUAL_BPS as f64).round() as u32
}

/// The least true gain that the rule finds nine times in ten, in examinations drawn from `units`.
fn detectable_gain(rule: &Rule, attempt: u32, units: &[Unit]) -> Option<u32> {
    let is_found = |gain_bps| {
        let misses =
            (0..SIMULATIONS).filter(|seed| !wins(rule, attempt, units, gain_bps, *seed as u64));
        misses.take(SIMULATIONS - FOUND + 1).count() <= SIMULATIONS - FOUND
    };
    let (mut missed, mut found) = (0, 4 * STEP_BPS);
    while !is_found(found) {
        if found >= LARGEST_GAIN_BPS {
            return None;
        }
        (missed, found) = (found, LARGEST_GAIN_BPS.min(2 * found));
    }
    while found - missed > STEP_BPS.max(found / 50) {
        let middle = missed.midpoint(found);
        (missed, found) = if is_found(middle) { (missed, middle) } else { (middle, found) };
    }
    Some(found)
}

fn wins(rule: &Rule, attempt: u32, measured: &[Unit], gain_bps: u32, seed: u64) -> bool {
    let (random, mut measurements) = (&mut Random::from_number(seed), Measurements::default());
    let schedule = Schedule::new(RuleNumber::LATEST, *rule, Some(attempt));
    let bonus = mean_score(measured).unwrap_or_default().share(gain_bps);
    while !schedule.ends_at(&measurements) {
        let Some(mut unit) = random.choose(measured).cloned() else { return false };
        // The two runs were of one program, so either could have been the candidate's.
        if random.below(2) == 1 {
            std::mem::swap(&mut unit.runs.current, &mut unit.runs.candidate);
            unit.scores
                .iter_mut()
                .for_each(|scores| std::mem::swap(&mut scores.current, &mut scores.candidate));
        }
        match (&mut unit.scores, rule.score.map(|scoring| scoring.direction)) {
            (Some(scores), Some(Direction::Min)) => scores.candidate = scores.candidate - bonus,
            (Some(scores), _) => scores.candidate = scores.candidate + bonus,
            _ => {
                let gain = |figure: u64| figure.saturating_mul(gain_bps.into()) / EQUAL_BPS;
                unit.runs.current = unit.runs.current.map(|figure| figure + gain(figure));
            }
        }
        measurements.units.push(unit);
    }
    schedule
        .assess(&measurements)
        .is_ok_and(|assessment| assessment.verdict == Verdict::LocalAdvantage)
}

#[cfg(test)]
mod tests {
    use rand::{RngExt, SeedableRng};
    use rand_chacha::ChaCha8Rng;
    use successor_protocol::receipt::Usage;
    use successor_protocol::{Digest, PerSystem};

    use super::*;

    /// Two runs that differ by up to `percent`.
    fn units(percent: u64) -> Vec<Unit> {
        let random = &mut ChaCha8Rng::seed_from_u64(1);
        let mut run = || Usage {
            wall_ns: 1_000_000 * random.random_range(1000..=1000 + 10 * percent),
            ..Usage::default()
        };
        let unit = |_| {
            let runs = PerSystem { current: run(), beta: None, candidate: run() };
            Unit::new(Digest::from_bytes([0; 32]), runs.map(|_, usage| (*usage).into()))
        };
        (0..48).map(unit).collect()
    }

    #[test]
    fn on_a_quiet_host_the_margin_is_the_limit_and_on_a_noisy_one_the_noise() {
        let gain = |percent| detectable_gain(&Rule::default(), 1, &units(percent)).unwrap();
        assert!((500..560).contains(&gain(1)), "{}", gain(1));
        assert!((800..2500).contains(&gain(200)), "{}", gain(200));
        assert!(noise(&units(1), Metric::Time) < 60 && noise(&units(200), Metric::Time) > 2000);
    }

    #[test]
    fn with_too_few_units_no_gain_is_found() {
        assert_eq!(detectable_gain(&Rule::default().with_units(None, Some(4)), 1, &units(1)), None);
    }
}
