//! The findings of the built-in mission's examination, in French.

use successor_protocol::System;
use successor_protocol::proof::ComparatorFamily;
use successor_protocol::receipt::{Failure, Gate};
use successor_protocol::rule::Verdict;

use crate::lifecycle::rehearsal::Language;
use crate::reports::contrast::slowdown;
use crate::reports::figures::{factor, percent, size, time};
use crate::reports::report::title;
use crate::reports::{Line, Page, Report, Tone};

fn figure(english: String) -> String {
    Language::Fr.figure(english)
}

fn name(system: System) -> &'static str {
    if system == System::Candidate { "Candidat" } else { title(system) }
}

pub(super) fn comparator(family: ComparatorFamily) -> &'static str {
    match family {
        ComparatorFamily::Incumbent => "en place",
        ComparatorFamily::Simple => "simple",
        ComparatorFamily::Specialist => "spécialiste",
        ComparatorFamily::General => "généraliste",
        ComparatorFamily::Human => "humain",
        ComparatorFamily::Hybrid => "hybride",
    }
}

pub(super) fn cost(name: &str) -> &str {
    match name {
        "money" => "argent",
        "review-time" => "temps de relecture",
        other => other,
    }
}

pub(super) fn findings(report: &Report<'_>) -> Page {
    let mut page = Page::default();
    for (system, label) in report.labels.iter() {
        page.push(
            Line::new(Tone::Strong, format!("{:<11}", name(system))).then(Tone::Plain, label),
        );
        let Some(spread) = report.spread(system) else { continue };
        let [median, least, most] =
            [spread.median_ns, spread.min_ns, spread.max_ns].map(time).map(figure);
        let (range, memory) = (format!("({least} … {most})"), figure(size(spread.peak_bytes)));
        page.push(format!("  Durée    {median:<9}{range:<24}Mémoire {memory:>9}"));
    }
    page.gap();
    for (rival, comparison) in &report.assessment().comparisons {
        let [speedup, total] =
            [comparison.speedup_bps, comparison.total_bps].map(factor).map(figure);
        let interval =
            comparison.interval_bps.map(|bounds| bounds.map(factor).map(figure).join(" à "));
        let interval = interval.unwrap_or_else(|| "sans intervalle".to_owned());
        let rival = title(*rival);
        let aside = slowdown(comparison)
            .map(|times| format!(" : il met {} plus de temps", figure(factor(times))))
            .unwrap_or_default();
        page.push(format!(
            "La vitesse du candidat vaut {speedup} celle de {rival} ({interval} ; {total} au total){aside}."
        ));
    }
    page.gap();
    let verdict = Line::new(report.tone(), report.assessment().verdict.to_string());
    page.push(verdict.then(Tone::Plain, format!(" : {}.", verdict_sentence(report))));
    grounds(report).into_iter().for_each(|it| page.push(Line::new(Tone::Faint, format!("  {it}"))));
    for (rival, comparison) in &report.assessment().comparisons {
        let families = Vec::from_iter(comparison.worse_families.iter().map(|it| format!("`{it}`")));
        if !families.is_empty() {
            page.push(format!(
                "  Le candidat est plus lent que {} sur {}.",
                title(*rival),
                families.join(", ")
            ));
        }
    }
    page
}

fn verdict_sentence(report: &Report<'_>) -> String {
    if !report.failures().is_empty() {
        return report.failures().iter().map(failure).collect::<Vec<_>>().join(" ; ");
    }
    let (margin, best) = (figure(percent(report.rule().margin_bps)), report.best());
    let finding = match report.assessment().verdict {
        Verdict::LocalAdvantage => format!("et il est plus rapide d'au moins la marge de {margin}"),
        Verdict::Tie => format!("et sa vitesse est à moins de {margin} de celle de {best}"),
        Verdict::RetainIncumbent | Verdict::RetainAlternative => {
            format!("mais {best} est plus rapide")
        }
        _ => "mais les durées ne montrent ni victoire, ni égalité, ni défaite".to_owned(),
    };
    format!("le candidat a traité correctement {} charges cachées, {finding}", report.units().len())
}

fn failure(failure: &Failure) -> String {
    let deed = match failure.cause.gate() {
        Gate::Rejection => "a accepté une entrée mal formée",
        Gate::Time => "a dépassé la limite de durée",
        Gate::Memory => "a dépassé la limite de mémoire",
        _ => "a donné une sortie erronée",
    };
    format!("{} {deed}", name(failure.system))
}

fn grounds(report: &Report<'_>) -> Vec<String> {
    let mut grounds = vec![
        "Les moteurs ont tourné dans l'évaluateur, sous la garde du même opérateur.".to_owned(),
    ];
    let Some(attempt) =
        report.examination.commitment().attempt.filter(|_| report.failures().is_empty())
    else {
        return grounds;
    };
    let (odds, share) = (report.odds(), figure(format!("{:.1}%", 100.0 * report.missable_share())));
    grounds
        .push(format!("Tentative {attempt} : une fausse victoire a au plus 1 chance sur {odds}."));
    grounds.push(format!(
        "Des types d'entrée représentant moins de {share} ont pu échapper à l'examen."
    ));
    let has_won = report.assessment().verdict == Verdict::LocalAdvantage;
    grounds.extend(report.break_even_runs().filter(|_| has_won).map(|runs| {
        format!("Le temps de formation et de preuve serait amorti en {runs} exécutions.")
    }));
    grounds
}
