//! A task or a run of the transfer lab as a page, with its chart.

use std::collections::{BTreeMap, HashMap};

use askama::Template;
use successor_engines::schedule::Slot;

use super::{Block, Section, Sheet, text};
use crate::excerpt::Excerpt;
use crate::figures::decimal;
use crate::scale::{Percent, Scale, Tick};
use crate::table::Table;
use crate::tasks::{Chart, Curve, Plot, Shape, TaskReport};
use crate::{Language, say};

/// How many rows of a table a page has, and how many it shows without a click.
const PAGE_ROWS: usize = 1000;
const OPEN_ROWS: usize = 20;
const CHARTED_MACHINES: usize = 100;
/// The style sheet has the classes `job0` and up.
const COLOURS: usize = 12;

/// Each machine's operations over time.
#[derive(Template)]
#[template(path = "gantt.html")]
pub struct Gantt {
    /// What a screen reader calls the chart, and says before each machine.
    labels: [String; 2],
    machines: Vec<(String, Vec<Bar>)>,
    /// Each job with its colour, if no two share one.
    legend: Vec<(String, usize)>,
    lower_bound: Option<Percent>,
    ticks: Vec<Tick>,
    caption: String,
}

struct Bar {
    colour: usize,
    left: Percent,
    width: Percent,
    title: String,
    /// The job's name, if the bar has room for it.
    label: Option<String>,
}

/// Curves whose points are in percent, from the top left.
#[derive(Template)]
#[template(path = "plot.html")]
pub struct Curves {
    curves: Vec<Curve>,
    /// One curve for each name.
    legend: Vec<(String, &'static str, Shape)>,
    across: Vec<Tick>,
    up: Vec<Tick>,
    caption: String,
}

impl Gantt {
    fn new(slots: &[Slot], lower_bound: u64, caption: &str, language: Language) -> Self {
        let makespan = slots.iter().map(|slot| slot.end).max().unwrap_or(0);
        let scale = Scale::over([0.0, makespan as f64], false);
        let (mut machines, mut colours, mut legend) =
            (BTreeMap::<_, Vec<_>>::new(), HashMap::new(), Vec::new());
        for Slot { job, operation, machine, start, end } in slots {
            let colour = *colours.entry(job).or_insert_with(|| {
                legend.push((job.to_string(), legend.len() % COLOURS));
                (legend.len() - 1) % COLOURS
            });
            let [left, right] = [start, end].map(|time| scale.at(*time as f64));
            let width = Percent(right.0 - left.0);
            let label = Some(job.to_string()).filter(|name| width.0 > 1.0 + name.len() as f64);
            let title = say!(language, "gantt-bar", job, operation, start, end);
            machines.entry(machine.to_string()).or_default().push(Bar {
                colour,
                left,
                width,
                title,
                label,
            });
        }
        let is_open = (1..makespan).contains(&lower_bound);
        let caption = [
            Some(caption.to_owned()),
            is_open.then(|| say!(language, "gantt-bound")),
            (legend.len() > COLOURS).then(|| say!(language, "gantt-colours")),
            (machines.len() > CHARTED_MACHINES).then(|| say!(language, "gantt-machines")),
        ];
        let caption = caption.into_iter().flatten().collect::<Vec<_>>().join(" ");
        Self {
            labels: [say!(language, "gantt-name"), say!(language, "gantt-machine")],
            machines: machines.into_iter().take(CHARTED_MACHINES).collect(),
            legend: if legend.len() > COLOURS { Vec::new() } else { legend },
            lower_bound: is_open.then(|| scale.at(lower_bound as f64)),
            ticks: whole_ticks(scale),
            caption,
        }
    }
}

/// Ticks for an axis of whole numbers.
fn whole_ticks(scale: Scale) -> Vec<Tick> {
    let mut ticks = scale.ticks(None, decimal);
    ticks.retain(|tick| !tick.label.contains('.'));
    ticks
}

impl Curves {
    fn new(Plot { curves, caption }: &Plot, language: Language) -> Self {
        let all = |axis: usize| {
            curves.iter().flat_map(move |curve| curve.points.iter().map(move |point| point[axis]))
        };
        let (across, up) = (Scale::over(all(0), false), Scale::over(all(1), false));
        let place = |curve: &Curve| Curve {
            name: curve.name.clone(),
            points: curve
                .points
                .iter()
                .map(|[x, y]| [across.at(*x).0, up.at(*y).upward().0])
                .collect(),
            ..*curve
        };
        let mut legend: Vec<(String, _, _)> = Vec::new();
        for Curve { name, colour, shape, .. } in curves {
            if !name.is_empty() && legend.iter().all(|(listed, ..)| listed != name) {
                legend.push((name.clone(), *colour, *shape));
            }
        }
        // Enough digits to tell the ticks of a narrow axis apart.
        let label = |value: f64| {
            format!("{value:.11e}")
                .parse::<f64>()
                .map_or(String::new(), |short| language.figure((short + 0.0).to_string()))
        };
        Self {
            curves: curves.iter().map(place).collect(),
            legend,
            across: whole_ticks(across),
            up: up.ticks(None, label),
            caption: caption.clone(),
        }
    }
}

impl Curve {
    fn path(&self) -> String {
        self.points.iter().map(|[x, y]| format!("{x:.2},{y:.2} ")).collect()
    }
}

fn table_block((place, table): (usize, &Table), language: Language) -> Option<Block> {
    let mut shown = table.first(PAGE_ROWS);
    if table.rows.len() > PAGE_ROWS {
        let (caption, all) = (&table.caption, table.rows.len());
        shown.caption = say!(language, "task-first-rows", caption, shown = PAGE_ROWS, all);
    }
    let is_open = place == 0 && table.rows.len() <= OPEN_ROWS;
    (!table.rows.is_empty()).then_some(if is_open {
        Block::Table(shown)
    } else {
        Block::Folded(shown)
    })
}

impl TaskReport {
    pub fn sheet(&self) -> Sheet {
        let (body, language) = (&self.body, self.language);
        let mut lead = vec![Block::Sentence(body.sentence.clone())];
        lead.extend(body.warnings.iter().cloned().map(Block::Warning));
        lead.extend((!body.figures.is_empty()).then(|| Block::Figures(body.figures.clone())));
        lead.extend(body.chart.iter().map(|chart| match chart {
            Chart::Gantt { slots, lower_bound, caption } => {
                Block::Gantt(Gantt::new(slots, *lower_bound, caption, language))
            }
            Chart::Plot(plot) => Block::Curves(Curves::new(plot, language)),
        }));
        lead.push(Block::Excerpts(Excerpt::plain(&body.verbatim)));
        let tables =
            body.tables.iter().enumerate().filter_map(|table| table_block(table, language));
        let mut sections = vec![Section::of(say!(language, "section-result"), tables)];
        sections.extend(self.sections.iter().map(|(title, paragraphs)| {
            let block = match &paragraphs[..] {
                [] => None,
                [only] => Some(Block::Text(only.clone())),
                all => Some(Block::List(all.to_vec())),
            };
            Section::of(title, block)
        }));
        sections.push(Section::of(
            say!(language, "section-identifiers"),
            [Block::Facts(self.facts.clone())],
        ));
        Sheet {
            language,
            subject: self.subject.clone(),
            tone: self.tone,
            headline: self.headline.clone(),
            code: self.code.clone(),
            lead,
            sections: sections.into_iter().flatten().collect(),
        }
    }
}
