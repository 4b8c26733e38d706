//! Every measurement of a rehearsal, as tables.

use successor_protocol::System;

use super::{Story, renewal};
use crate::reports::figures::{factor, time};
use crate::reports::formation::about_trials;
use crate::reports::language::say;
use crate::reports::table::Table;

impl Story<'_> {
    pub(in crate::reports) fn units(&self) -> Table {
        let language = self.language;
        let title = say!(
            language,
            "Final workloads, with the time of one pass. Memory above is peak allocation, counted in an untimed pass.",
            "Charges finales, avec la durée d'une passe. La mémoire ci-dessus est le pic d'allocation, compté à part."
        );
        let rows = self.report.units().iter().map(|unit| {
            let times = [System::Current, System::Beta, System::Candidate].into_iter();
            let times =
                times.filter_map(|it| Some(language.figure(time(unit.runs.get(it)?.wall_ns))));
            unit.family.iter().map(ToString::to_string).chain(times).collect()
        });
        Table::new(
            title,
            &say!(language, "Family|Current|Beta|Candidate", "Famille|Current|Beta|Candidat"),
            rows,
        )
    }

    pub(in crate::reports) fn attempts(&self) -> Table {
        let (language, formation) = (self.language, &self.rehearsed.first().formation);
        let title = say!(
            language,
            "Formation, on development workloads, against Current. The predictions were committed first.",
            "Formation, sur les charges de développement, face à Current. Les prédictions ont été fixées au préalable."
        );
        let figure = |bps| language.figure(factor(bps));
        let rows = formation.predictions.iter().map(|prediction| {
            let attempt = formation.attempts.iter().find(|it| it.program == prediction.program);
            let [least, most] = prediction.interval_bps.map(figure);
            let finding = match attempt {
                None => say!(language, "not tried", "non essayé"),
                Some(attempt) if !attempt.correct => {
                    say!(language, "wrong output", "sortie erronée")
                }
                Some(attempt) if attempt.falsified => say!(language, "falsified", "réfutée"),
                Some(_) => say!(language, "held", "confirmée"),
            };
            let measured = attempt.map(|it| figure(it.speedup_bps)).unwrap_or_default();
            vec![prediction.program.to_string(), format!("{least} … {most}"), measured, finding]
        });
        Table::new(
            title,
            &say!(
                language,
                "Program|Predicted|Measured|Prediction",
                "Programme|Prédit|Mesuré|Prédiction"
            ),
            rows,
        )
    }

    pub(in crate::reports) fn trials(&self) -> Table {
        let language = self.language;
        let title = about_trials(language);
        let rows = renewal(self.rehearsed).into_iter().map(|row| {
            vec![
                row.trial.to_string(),
                row.arm.words(language).to_owned(),
                row.programs_tried.to_string(),
                row.program.map(|it| it.to_string()).unwrap_or_default(),
                row.speedup_bps.map(|bps| language.figure(factor(bps))).unwrap_or_default(),
                row.local_verdict.to_string(),
            ]
        });
        let header = say!(
            language,
            "Trial|Memory|Tried|Program|Against Current|Verdict",
            "Paire|Mémoire|Essais|Programme|Face à Current|Verdict"
        );
        Table::new(title, &header, rows)
    }
}
