//! The kinds of chart. Positions are in percent, so labels keep their size on any screen.

use askama::Template;
use successor_protocol::System;

use super::{split_code, text};
use crate::axis::{Axis, Place};
use crate::figures::margin;
use crate::scale::{Percent, Tick};
use crate::{Language, Tone, say};

/// An estimate with its interval, against the margin, for each comparator.
#[derive(Template)]
#[template(path = "forest.html")]
pub struct Forest {
    rows: Vec<Estimate>,
    equal: Percent,
    ticks: Vec<Tick>,
    legend: String,
}

pub(super) struct Estimate {
    pub(super) tone: Tone,
    pub(super) figure: String,
    pub(super) against: String,
    pub(super) bounds: String,
    pub(super) place: Place,
}

/// Estimates in their order, from left to right.
#[derive(Template)]
#[template(path = "trend.html")]
pub struct Trend {
    pub(super) points: Vec<TrendPoint>,
    pub(super) equal: Percent,
    pub(super) ticks: Vec<Tick>,
    /// The names of the first and the last.
    pub(super) ends: [String; 2],
    pub(super) radius: u8,
    pub(super) legend: String,
}

pub(super) struct TrendPoint {
    pub(super) tone: Tone,
    pub(super) name: String,
    pub(super) x: Percent,
    /// None for one that was not measured.
    pub(super) y: Option<Percent>,
    pub(super) interval: Option<[Percent; 2]>,
    /// The measured point before it.
    pub(super) from: Option<[Percent; 2]>,
}

impl Forest {
    pub(super) fn new(rows: Vec<Estimate>, axis: &Axis, language: Language) -> Self {
        let side = match axis.is_less_better() {
            true => say!(language, "side-left"),
            false => say!(language, "side-right"),
        };
        let legend =
            say!(language, "forest-legend", margin = language.figure(margin(&axis.rule)), side);
        Self { rows, equal: axis.equal(), ticks: axis.ticks(language), legend }
    }
}

/// Every system's result on every workload, one line to a workload.
#[derive(Template)]
#[template(path = "pairs.html")]
pub struct Pairs {
    pub(super) systems: Vec<(System, String)>,
    pub(super) families: Vec<Family>,
    pub(super) ticks: Vec<Tick>,
    pub(super) radius: f64,
}

pub(super) struct Family {
    pub(super) name: String,
    pub(super) tally: String,
    pub(super) height: f64,
    pub(super) lines: Vec<Pair>,
}

pub(super) struct Pair {
    pub(super) y: f64,
    pub(super) ends: [Percent; 2],
    pub(super) points: Vec<(System, Percent)>,
}

/// One amount for each system.
#[derive(Template)]
#[template(path = "bars.html")]
pub struct Bars {
    pub(super) rows: Vec<Bar>,
}

pub(super) struct Bar {
    pub(super) system: System,
    pub(super) name: String,
    pub(super) figure: String,
    pub(super) width: Percent,
}

/// How many requests took each time, for each system, on one axis.
#[derive(Template)]
#[template(path = "histograms.html")]
pub struct Histograms {
    /// Each system, with its name.
    pub(super) rows: Vec<(System, String, Vec<Column>)>,
    pub(super) ticks: Vec<Tick>,
}

pub(super) struct Column {
    pub(super) left: Percent,
    pub(super) width: Percent,
    pub(super) top: Percent,
    pub(super) height: Percent,
}

impl Estimate {
    fn margin_width(&self) -> Percent {
        Percent(self.place.margin[1].0 - self.place.margin[0].0)
    }
}
