//! Every measurement of a rehearsal, for `REPORT.txt`.

use successor_protocol::System;

use super::{Story, renewal};
use crate::lifecycle::workflow::Arm;
use crate::reports::Page;
use crate::reports::figures::{factor, time};
use crate::reports::language::say;

/// `header` has its columns between bars.
fn table(title: String, header: &str, rows: impl Iterator<Item = Vec<String>>) -> Page {
    let rows: Vec<Vec<_>> =
        [header.split('|').map(str::to_owned).collect()].into_iter().chain(rows).collect();
    let width = |column: usize| {
        rows.iter().filter_map(|row| Some(row.get(column)?.chars().count())).max().unwrap_or(0)
    };
    let mut page = Page::from(title);
    for row in &rows {
        let cells =
            row.iter().enumerate().map(|(column, cell)| format!("  {cell:<0$}", width(column)));
        page.push(cells.collect::<String>().trim_end().to_owned());
    }
    page
}

impl Story<'_> {
    pub(super) fn units(&self) -> Page {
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
        table(
            title,
            &say!(language, "Family|Current|Beta|Candidate", "Famille|Current|Beta|Candidat"),
            rows,
        )
    }

    pub(super) fn attempts(&self) -> Page {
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
        table(title, &say!(language, "Program|Predicted|Measured", "Programme|Prédit|Mesuré"), rows)
    }

    pub(super) fn trials(&self) -> Page {
        let language = self.language;
        let title = say!(
            language,
            "Renewal, each arm on fresh final workloads. This is descriptive, and proves nothing about memory.",
            "Relève, chaque bras sur de nouvelles charges finales. C'est descriptif, et ne prouve rien sur la mémoire."
        );
        let rows = renewal(self.rehearsed).into_iter().map(|row| {
            vec![
                row.trial.to_string(),
                match row.arm {
                    Arm::Memory => say!(language, "with", "avec"),
                    Arm::Control => say!(language, "without", "sans"),
                },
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
        table(title, &header, rows)
    }
}
