//! What `improve` came to, and the tiers that it went by.

use std::collections::BTreeMap;
use std::path::PathBuf;

use serde::Serialize;
use successor_authority::formation::edits;
use successor_authority::formation::rounds::RoundReport;
use successor_protocol::rule::Verdict;
use successor_protocol::{Digest, Id, Name};

use super::figures::count;
use super::formation::round_line;
use super::html::{Block, Section, Sheet};
use super::step::steps;
use super::table::Table;
use super::{Explanation, Hints, Language, Line, Page, Report, Step, Tone};
use crate::continuity::consent::ListedConsent;
use crate::journal::improvement::{Focus, Share, Tier};

const SHOWN_ROUNDS: usize = 3;

#[derive(Serialize)]
pub(crate) struct Focused {
    pub(crate) institution_id: Name,
    #[serde(flatten)]
    pub(crate) focus: Focus,
    pub(crate) weight: u32,
    /// Whether a mission of this name has been examined or formed in the home.
    #[serde(rename = "known")]
    pub(crate) is_known: bool,
}

#[derive(Clone, Copy, PartialEq, Serialize, strum::Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub(super) enum Status {
    Won,
    #[strum(to_string = "did not win")]
    NotWon,
    #[strum(to_string = "nothing better")]
    NothingBetter,
    Skipped,
    Stopped,
}

/// What became of one mission.
#[derive(Serialize)]
pub(crate) struct Outcome {
    pub(super) institution_id: Name,
    tier: Tier,
    rounds: u32,
    rounds_run: usize,
    status: Status,
    request_id: Option<Id>,
    verdict: Option<Verdict>,
    release: Option<Digest>,
    /// The hash of the proposal that awaits a consent.
    consent: Option<Digest>,
    error: Option<&'static str>,
    pub(super) message: String,
    pub(super) next_steps: Vec<Step>,
}

#[derive(Serialize)]
pub(crate) struct Improvement {
    shares: BTreeMap<Name, u32>,
    resumed: bool,
    pub(super) missions: Vec<Outcome>,
}

impl Outcome {
    fn new(
        share: &Share,
        status: Status,
        message: impl Into<String>,
        next_steps: Vec<Step>,
    ) -> Self {
        let Share { institution_id, tier, rounds, request_id } = share.clone();
        let (request_id, message) = (Some(request_id), message.into());
        Self {
            institution_id,
            tier,
            rounds,
            rounds_run: 0,
            status,
            request_id,
            verdict: None,
            release: None,
            consent: None,
            error: None,
            message,
            next_steps,
        }
    }

    pub(crate) fn skipped(share: &Share, tier: Tier) -> Self {
        let why = match tier {
            Tier::Paused => "Its tier is `paused`.",
            _ => "There were too few rounds for its weight to get one.",
        };
        Self { request_id: None, tier, ..Self::new(share, Status::Skipped, why, Vec::new()) }
    }

    /// No round was any good. If the supplier finished none of them, that is a fault.
    pub(crate) fn unformed(share: &Share, rounds: &[RoundReport], hints: &Hints) -> Self {
        let step = Step::run(
            "To see each round:",
            hints.operator(&["show", &share.request_id.short(), "--full"]),
        );
        let is_failed = |round: &RoundReport| {
            matches!(round.outcome, edits::Outcome::SupplierFailed | edits::Outcome::TimedOut)
        };
        let is_cut = |round: &RoundReport| round.outcome == edits::Outcome::CutShort;
        let is_fault = rounds.iter().any(is_failed)
            && rounds.iter().all(|round| is_failed(round) || is_cut(round));
        let (status, words) = match is_fault {
            true => (Status::Stopped, "Its supplier finished no round."),
            false => {
                (Status::NothingBetter, "No round beat the incumbent, so no attempt was spent.")
            }
        };
        let latest = rounds[rounds.len().saturating_sub(SHOWN_ROUNDS)..].iter().map(round_line);
        let message = latest.fold(words.to_owned(), |all, line| format!("{all}\n  {line}"));
        Self {
            error: is_fault.then_some("SUPPLIER_FAILED"),
            ..Self::new(share, status, message, vec![step])
        }
    }

    /// The same, with how many of its rounds were run.
    pub(crate) fn after(self, rounds_run: usize) -> Self {
        Self { rounds_run, ..self }
    }

    pub(crate) fn stopped(
        share: &Share,
        Explanation { code, message, excerpt, step }: Explanation,
    ) -> Self {
        // A program wrote the excerpt, so it must not pass for lines of ours.
        let quoted: String = excerpt.lines().map(|line| format!("\n  | {line}")).collect();
        let message = format!("It stopped: {message}{quoted}");
        Self {
            error: Some(code),
            ..Self::new(share, Status::Stopped, message.trim_end(), step.into_iter().collect())
        }
    }

    /// `page` is its own report, if that was written.
    pub(crate) fn examined(
        share: &Share,
        report: &Report<'_>,
        proposal: Option<&ListedConsent>,
        page: Option<PathBuf>,
        hints: &Hints,
    ) -> Self {
        let (name, id) = (share.institution_id.as_str(), share.request_id.short());
        let mut next = vec![match page {
            Some(page) => {
                Step::say(format!("Its patch and its figures are in {}.", page.display()))
            }
            None => Step::run(
                "To write out its patch and its report:",
                hints.operator(&["export", &id, "--folder", &format!("{name}-{id}")]),
            ),
        }];
        if let Some(ListedConsent { hash, manifest, .. }) = proposal {
            let answer =
                ["consent", "approve", &hash.short(), "--approver", manifest.approver.as_str()];
            next.push(Step::run(
                "Once you have read it, approve or reject the proposal:",
                hints.operator(&answer),
            ));
            next.push(Step::run(
                "A consent promotes nothing. For the steps to serving:",
                hints.operator(&["status", name]),
            ));
        }
        let status = if proposal.is_some() { Status::Won } else { Status::NotWon };
        Self {
            verdict: Some(report.assessment().verdict),
            release: Some(report.examination.releases().candidate),
            consent: proposal.map(|proposal| proposal.hash),
            ..Self::new(share, status, report.first_lines().render(false).trim_end(), next)
        }
    }
}

impl Improvement {
    pub(crate) fn new(shares: &[Share], resumed: bool, missions: Vec<Outcome>) -> Self {
        Self {
            shares: shares
                .iter()
                .map(|share| (share.institution_id.clone(), share.rounds))
                .collect(),
            resumed,
            missions,
        }
    }

    fn with(&self, status: Status) -> usize {
        self.missions.iter().filter(|outcome| outcome.status == status).count()
    }

    pub(crate) fn has_fault(&self) -> bool {
        self.with(Status::Stopped) > 0
    }

    pub(super) fn headline(&self) -> (Tone, String) {
        let (won, stopped) = (self.with(Status::Won), self.with(Status::Stopped));
        let words = format!(
            "{won} of {} {} a winner",
            count(self.missions.len(), "mission"),
            if won == 1 || self.missions.len() == 1 { "has" } else { "have" }
        );
        match (won, stopped) {
            (_, 1..) => (Tone::Doubtful, format!("{words}, and {stopped} stopped")),
            (1.., _) => (Tone::Good, words),
            _ => (Tone::Strong, words),
        }
    }

    pub(super) fn sentence(&self) -> &'static str {
        match self.resumed {
            true => {
                "Nothing was promoted. This went on from an earlier `improve` that was cut short."
            }
            false => "Nothing was promoted.",
        }
    }

    pub(super) fn table(&self) -> Table {
        let row = |each: &Outcome| {
            vec![
                each.institution_id.to_string(),
                each.tier.to_string(),
                format!("{} of {}", each.rounds_run, each.rounds),
                each.status.to_string(),
            ]
        };
        Table::new("Each mission", "Mission|Tier|Rounds|Outcome", self.missions.iter().map(row))
    }

    pub(crate) fn shares_page(&self, shares: &[Share]) -> Page {
        let caption = if self.resumed {
            "An earlier `improve` was cut short, and would go on with these shares:"
        } else {
            "The rounds would be shared like this:"
        };
        let row = |each: &Share| {
            vec![each.institution_id.to_string(), each.tier.to_string(), each.rounds.to_string()]
        };
        Table::new(caption, "Mission|Tier|Rounds", shares.iter().map(row)).page()
    }

    pub(crate) fn page(&self, written: Option<PathBuf>) -> Page {
        let (tone, headline) = self.headline();
        let mut page =
            Page::from(Line::new(tone, format!("{headline}. ")).then(Tone::Plain, self.sentence()));
        page.gap();
        self.table().lines().for_each(|line| page.push(line));
        for outcome in &self.missions {
            page.gap();
            let mut lines = outcome.message.lines();
            page.push(
                Line::new(Tone::Strong, format!("{}: ", outcome.institution_id))
                    .then(Tone::Plain, lines.next().unwrap_or_default()),
            );
            lines.for_each(|line| page.push(line.to_owned()));
            outcome.next_steps.iter().for_each(|step| page.append(step.clone().page()));
        }
        page.append(steps(
            written.map(|file| Step::say(format!("This page is in {}.", file.display()))),
        ));
        page
    }
}

pub(crate) fn focus_page(all: &[Focused]) -> Page {
    let row = |Focused { institution_id, focus, weight, is_known }: &Focused| {
        let until = focus.until.map(|until| until.to_utc().to_string()).unwrap_or_default();
        let doubt = if *is_known { "" } else { "no mission of this name has run here" };
        vec![
            institution_id.to_string(),
            focus.tier.to_string(),
            weight.to_string(),
            until,
            doubt.into(),
        ]
    };
    match all {
        [] => "Every mission is `normal`.".to_owned().into(),
        _ => Table::new(
            "Any mission that is not listed is `normal`.",
            "Mission|Tier|Weight|Until|",
            all.iter().map(row),
        )
        .page(),
    }
}

impl Improvement {
    /// The page that `improve` ends with.
    pub(crate) fn sheet(&self) -> Sheet {
        let section = |outcome: &Outcome| {
            let lines = outcome.message.lines().map(|line| Block::Text(line.into()));
            Section::of(
                outcome.institution_id.as_str(),
                lines.chain(outcome.next_steps.iter().cloned().flat_map(Block::of_step)),
            )
        };
        let (tone, headline) = self.headline();
        Sheet {
            language: Language::En,
            subject: format!("Improvement · {}", successor_store::now().to_utc()),
            tone,
            headline,
            code: "IMPROVE".into(),
            lead: vec![Block::Sentence(self.sentence().into()), Block::Table(self.table())],
            sections: self.missions.iter().filter_map(section).collect(),
        }
    }
}
