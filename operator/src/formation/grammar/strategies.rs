//! How each supplier chooses the next program to measure.

use serde::Deserialize;
use serde_json::json;
use successor_authority::formation::grammar::{Attempt, Memory, Prediction, Supplier, best};
use successor_protocol::builtin::Grammar;

use crate::formation::strategy::{AskModel, Model, Question, Strategy, StrategyError};

const INSTRUCTIONS: &str = r#"You choose which program to measure next, in a search for the fastest one that totals events by day and service. 10000 basis points is the incumbent's speed, and more is faster.
Reply with one JSON object and nothing else: {"program": NAME}, where NAME is one of `open`."#;

/// What a supplier knows when it is asked.
pub(in crate::formation) struct SearchState {
    /// The programs still worth trying, the most promising first.
    open: Vec<Grammar>,
    /// The best so far in this search.
    leader: Option<Grammar>,
    /// The programs that were measured, in this search or in the remembered one.
    measured: Vec<Attempt>,
}

impl SearchState {
    /// The best program in `memory` is tried first, and the other programs in `memory` are ruled
    /// out as slower.
    pub(in crate::formation) fn new(
        predictions: &[Prediction],
        memory: Option<&Memory>,
        attempts: &[Attempt],
    ) -> Self {
        let remembered = memory.map_or(&[][..], |memory| &memory.attempts);
        let is_among =
            |tried: &[Attempt], program| tried.iter().any(|attempt| attempt.program == program);
        let unknown = predictions
            .iter()
            .map(|prediction| prediction.program)
            .filter(|program| !is_among(remembered, *program));
        let open = best(remembered).into_iter().chain(unknown);
        Self {
            open: open.filter(|program| !is_among(attempts, *program)).collect(),
            leader: best(attempts),
            measured: [remembered, attempts].concat(),
        }
    }
}

/// The next program, or None if there is nothing more to try.
type Next = Option<Grammar>;

struct Sweep;

impl Strategy<SearchState> for Sweep {
    type Proposal = Next;

    fn propose(&self, known: &SearchState, _: AskModel<'_>) -> Result<Next, StrategyError> {
        Ok(known.open.first().copied())
    }
}

struct Climber;

impl Strategy<SearchState> for Climber {
    type Proposal = Next;

    fn propose(&self, known: &SearchState, _: AskModel<'_>) -> Result<Next, StrategyError> {
        let is_one_step_away = |program: &Grammar| {
            known.leader.is_none_or(|leader| {
                let changes = [
                    program.layout != leader.layout,
                    program.cache_last != leader.cache_last,
                    program.update != leader.update,
                ];
                changes.into_iter().filter(|has_changed| *has_changed).count() == 1
            })
        };
        Ok(known.open.iter().copied().find(is_one_step_away))
    }
}

impl Strategy<SearchState> for Model {
    type Proposal = Next;

    fn propose(&self, known: &SearchState, model: AskModel<'_>) -> Result<Next, StrategyError> {
        #[derive(Deserialize)]
        struct Choice {
            program: String,
        }
        if known.open.is_empty() {
            return Ok(None);
        }
        let open: Vec<_> = known.open.iter().map(Grammar::to_string).collect();
        let measured: Vec<_> = known.measured.iter().map(|attempt| {
            json!({"program": attempt.program.to_string(), "correct": attempt.correct, "speedup_bps": attempt.speedup_bps})
        }).collect();
        let question = Question {
            instructions: INSTRUCTIONS.to_owned(),
            matter: json!({"measured": measured, "open": open}).to_string(),
            schema: Self::object(json!({"program": {"type": "string", "enum": open}})),
        };
        let Choice { program } = Self::ask(question, model)?;
        let chosen = known.open.iter().find(|option| option.to_string() == program);
        chosen
            .map(|program| Some(*program))
            .ok_or_else(|| StrategyError::Garbled(format!("`{program}` is not open")))
    }
}

pub(in crate::formation) fn strategy(
    supplier: Supplier,
) -> &'static dyn Strategy<SearchState, Proposal = Next> {
    match supplier {
        Supplier::Sweep => &Sweep,
        Supplier::Climber => &Climber,
        Supplier::Model => &Model,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Programs go by their place in [`Grammar::all`], whose bits are the three choices. They are
    /// predicted in that order, and `speeds` says what they really do.
    fn search(supplier: Supplier, speeds: [u64; 8], remembered: &[usize]) -> Vec<usize> {
        let all = Grammar::all();
        let attempt = |place: usize| Attempt {
            program: all[place],
            correct: true,
            speedup_bps: speeds[place],
            falsified: false,
            elapsed_ns: 1,
        };
        let predictions =
            all.map(|program| Prediction { program, speedup_bps: 1, interval_bps: [1, 1] });
        let attempts: Vec<_> = remembered.iter().copied().map(attempt).collect();
        let memory =
            serde_json::from_value(json!({"schema_version": 1, "attempts": attempts})).unwrap();
        let mut tried = Vec::new();
        loop {
            let attempts: Vec<_> = tried.iter().copied().map(attempt).collect();
            let known = SearchState::new(&predictions, Some(&memory), &attempts);
            let next = strategy(supplier).propose(&known, &mut |_| unreachable!());
            let Some(next) = next.unwrap() else { return tried };
            tried.push(all.iter().position(|program| *program == next).unwrap());
        }
    }

    const SPEEDS: [u64; 8] = [10, 9, 12, 11, 5, 5, 8, 20];

    #[test]
    fn the_sweep_follows_the_predictions() {
        assert_eq!(search(Supplier::Sweep, SPEEDS, &[]), [0, 1, 2, 3, 4, 5, 6, 7]);
    }

    #[test]
    fn the_climber_follows_the_measurements_and_stops_on_a_hill() {
        assert_eq!(search(Supplier::Climber, SPEEDS, &[]), [0, 1, 2, 3, 6]);
    }

    #[test]
    fn memory_puts_its_best_first_and_skips_what_it_found_slower() {
        assert_eq!(search(Supplier::Sweep, SPEEDS, &[0, 1, 3]), [3, 2, 4, 5, 6, 7]);
        assert_eq!(search(Supplier::Climber, SPEEDS, &[0, 1, 3]), [3, 2, 6]);
    }
}
