//! Every measurement of a rehearsal, as tables.

use successor_protocol::System;

use super::{RehearsalReport, renewal};
use crate::figures::{factor, time};
use crate::formation::{Words, about_trials};
use crate::say;
use crate::table::Table;

impl RehearsalReport<'_> {
    pub(crate) fn units(&self) -> Table {
        let language = self.language;
        let title = say!(language, "rehearsal-units-caption");
        let rows = self.report.units().iter().map(|unit| {
            let times = [System::Current, System::Beta, System::Candidate].into_iter();
            let times = times
                .filter_map(|system| Some(language.figure(time(unit.runs.get(system)?.wall_ns))));
            unit.family.iter().map(ToString::to_string).chain(times).collect()
        });
        Table::new(title, &say!(language, "rehearsal-units-header"), rows)
    }

    pub(crate) fn attempts(&self) -> Table {
        let (language, formation) = (self.language, &self.rehearsed.first().formation);
        let title = say!(language, "predictions-caption");
        let figure = |bps| language.figure(factor(bps));
        let rows = formation.predictions.iter().map(|prediction| {
            let attempt =
                formation.attempts.iter().find(|attempt| attempt.program == prediction.program);
            let [least, most] = prediction.interval_bps.map(figure);
            let finding = match attempt {
                None => say!(language, "prediction-not-tried"),
                Some(attempt) if !attempt.correct => say!(language, "prediction-wrong-output"),
                Some(attempt) if attempt.falsified => say!(language, "prediction-falsified"),
                Some(_) => say!(language, "prediction-held"),
            };
            let measured = attempt.map(|attempt| figure(attempt.speedup_bps)).unwrap_or_default();
            vec![prediction.program.to_string(), format!("{least} … {most}"), measured, finding]
        });
        Table::new(title, &say!(language, "predictions-header"), rows)
    }

    pub(crate) fn trials(&self) -> Table {
        let language = self.language;
        let title = about_trials(language);
        let rows = renewal(self.rehearsed).into_iter().map(|row| {
            vec![
                row.trial.to_string(),
                row.arm.words(language),
                row.programs_tried.to_string(),
                row.program.map(|program| program.to_string()).unwrap_or_default(),
                row.speedup_bps.map(|bps| language.figure(factor(bps))).unwrap_or_default(),
                row.local_verdict.to_string(),
            ]
        });
        let header = say!(language, "rehearsal-trials-header");
        Table::new(title, &header, rows)
    }
}
