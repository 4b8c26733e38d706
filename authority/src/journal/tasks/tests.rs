use std::path::Path;

use successor_protocol::Version;
use successor_store::journal::Machine;

use super::*;
use crate::institution::registry::Setting;
use crate::journal::{Continuity, OperatorMachine};

/// A task as the manual describes it.
struct Model {
    state: TaskState,
    revision: u64,
    seconds_running: u64,
    is_paused: bool,
    settings: Option<Digest>,
}

impl Model {
    fn after(&self, follows: u64, settings: Option<Digest>, to: &Move) -> Option<TaskState> {
        use TaskState::*;
        let (is_leased, may_work) =
            (self.seconds_running < 660, !self.is_paused && settings == self.settings);
        let next = match (self.state, to) {
            (Running, Move::Failed { .. }) if is_leased => Failed,
            _ if !may_work => return None,
            (Queued, Move::Started) => Running,
            (Running, Move::Solved { .. }) if is_leased => Review,
            (Running, Move::Recovered) if !is_leased => Queued,
            (Failed, Move::Recovered) => Queued,
            (Review, Move::Reviewed(said)) if said.result != digest(1) => return None,
            (Review, Move::Reviewed(said)) if !said.approved => Rejected,
            (Review, Move::Reviewed(said)) if said.rechecked => Completed,
            _ => return None,
        };
        (follows == self.revision).then_some(next)
    }
}

fn digest(number: u8) -> Digest {
    Digest::from_bytes([number; 32])
}

fn enter(state: &mut State<'_>, event: Event) -> Result<(), Error> {
    let entry = Entry {
        schema_version: Version,
        sequence: 1,
        previous: digest(0),
        time: state.now(),
        event,
    };
    OperatorMachine::apply(state, &entry)
}

#[test]
fn no_order_of_steps_breaks_the_rules_of_a_task_s_life() {
    let (task_id, mut reached) = (Id::from_random([1; 16]), BTreeSet::new());
    let (kind, likeness) = (Name::fixed("schedule"), Some(digest(9)));
    let submission = Submission {
        kind,
        goal: "Plan".into(),
        request: digest(8),
        likeness,
        origin: String::new(),
        unread: None,
    };
    let submitted = || Event::Task { task_id, step: TaskStep::Submitted(submission.clone()) };
    for seed in 0..300_u32 {
        let mut state = State::detached(Path::new("the journal"));
        enter(&mut state, submitted()).unwrap();
        assert!(enter(&mut state, submitted()).is_err());
        let mut model = Model {
            state: TaskState::Queued,
            revision: 1,
            seconds_running: 0,
            is_paused: false,
            settings: None,
        };
        for turn in 0..60_u8 {
            let dice = *Digest::of("test", &(seed, turn)).unwrap().as_bytes();
            let is_rare = |die: usize| dice[die].is_multiple_of(5);
            let judgement = Judgement {
                result: digest(1 + u8::from(is_rare(1))),
                approved: dice[2] < 128,
                note: "Read".into(),
                rechecked: !is_rare(3),
            };
            let to = match dice[0] % 13 {
                0 | 1 => Move::Started,
                2 | 3 => Move::Solved { result: digest(1), attempt: digest(3) },
                4 => Move::Failed { code: "PAUSED".into(), attempt: digest(4) },
                5 | 6 => Move::Recovered,
                7 | 8 => Move::Reviewed(judgement),
                9 => {
                    model.is_paused = !model.is_paused && dice[1] < 128;
                    enter(&mut state, Event::Set(Box::new(Setting::Paused(model.is_paused))))
                        .unwrap();
                    continue;
                }
                10 => {
                    model.settings = Some(digest(turn));
                    enter(&mut state, Event::Continuity(Continuity::Configured(digest(turn))))
                        .unwrap();
                    continue;
                }
                _ => {
                    model.seconds_running += 330;
                    state.advance_to(state.now().after(Duration::from_secs(330)));
                    continue;
                }
            };
            let (follows, settings) =
                (model.revision - u64::from(is_rare(4)), model.settings.filter(|_| !is_rare(5)));
            let expected = model.after(follows, settings, &to);
            let outcome = enter(
                &mut state,
                Event::Task { task_id, step: TaskStep::Moved { follows, settings, to } },
            );
            assert_eq!(outcome.is_ok(), expected.is_some(), "seed {seed}, turn {turn}");
            if let Some(next) = expected {
                (model.state, model.revision, model.seconds_running) =
                    (next, model.revision + 1, 0);
            }
            let row: TaskRow = state.require(&task_id).unwrap();
            assert_eq!((row.state, row.revision), (model.state, model.revision));
            assert_eq!(
                row.remembered(&state).unwrap().is_some(),
                row.state == TaskState::Completed
            );
            reached.insert(row.state.to_string());
        }
    }
    assert_eq!(reached.len(), 6);
}
