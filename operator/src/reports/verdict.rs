//! The verdict in plain sentences, and what it rests on.

use successor_protocol::System;
use successor_protocol::mission::{Check, Equality, Mission};
use successor_protocol::receipt::{Cause, Failure, Shortage};
use successor_protocol::rule::{Expectation, Verdict};

use super::figures::{margin, size, span, time};
use super::report::title;
use super::{Language, Report, Tone, say};

impl Report<'_> {
    pub(super) fn tone(&self) -> Tone {
        if self.assessment().expectation_held {
            Tone::Good
        } else {
            self.assessment().verdict.into()
        }
    }

    /// What the verdict means, to follow its name.
    pub(super) fn verdict_sentence(&self) -> String {
        self.verdict_sentence_with(str::to_owned)
    }

    /// `quote` is for the name of a user's file.
    pub(super) fn verdict_sentence_with(&self, quote: fn(&str) -> String) -> String {
        let (language, mission) = (self.language, &self.examination.freeze().mission);
        if !self.failures().is_empty() {
            let causes =
                Vec::from_iter(self.failures().iter().map(|it| deed(it, mission, language)));
            let causes = causes.join(language.pick("; ", " ; "));
            let place =
                self.failed_case().map(quote).map(|it| say!(language, "on {it}, ", "sur {it}, "));
            let consequence = match self.assessment().verdict {
                Verdict::Fail => "",
                _ => language
                    .pick(", so nothing could be compared", ", donc rien n'a pu être comparé"),
            };
            return format!("{}{causes}{consequence}.", place.unwrap_or_default());
        }
        let verb = match mission.is_scored_by_labels() {
            true => language.pick("the candidate answered", "le candidat a répondu à"),
            false => language.pick("the candidate passed", "le candidat a traité correctement"),
        };
        format!("{verb} {}, {}.", self.sample(), self.finding())
    }

    fn finding(&self) -> String {
        let (language, margin, best) = (self.language, self.margin(), self.best());
        let [wins, quality, measures] = match self.rule().score {
            Some(_) => language.pick(
                ["scores better", "score is", "scores"],
                ["obtient un meilleur score", "son score est", "scores"],
            ),
            None => language.pick(
                ["is faster", "speed is", "times"],
                ["est plus rapide", "sa vitesse est", "durées"],
            ),
        };
        match self.assessment().verdict {
            Verdict::LocalAdvantage => say!(
                language,
                "and {wins}, by an estimate that clears the {margin} margin",
                "et il {wins}, d'un écart estimé qui atteint la marge de {margin}"
            ),
            Verdict::Tie => say!(
                language,
                "and its {quality} within {margin} of {best}'s",
                "et {quality} à moins de {margin} de {best}"
            ),
            Verdict::RetainIncumbent | Verdict::RetainAlternative => {
                say!(language, "but {best} {wins}", "mais {best} {wins}")
            }
            _ if self.examination.receipt().measurements.shortage == Some(Shortage::Time) => say!(
                language,
                "but the time budget ran out before the next look",
                "mais le temps imparti s'est écoulé avant l'analyse suivante"
            ),
            _ => say!(
                language,
                "but the {measures} show neither a win, a tie nor a loss",
                "mais les {measures} ne montrent ni victoire, ni égalité, ni défaite"
            ),
        }
    }

    /// The answer to `--expect no-regression`, which the verdict's name does not give.
    pub(super) fn regression_sentence(&self) -> Option<String> {
        let is_asked = self.rule().expect == Expectation::NoRegression;
        let (language, margin, worse) = (self.language, self.margin(), self.worse());
        (is_asked && self.failures().is_empty()).then(|| match self.assessment().expectation_held {
            true => say!(
                language,
                "No regression: the candidate is not {worse} than Current by {margin}.",
                "Pas de régression : le candidat n'est pas {worse} que Current de {margin}."
            ),
            false if self.assessment().verdict == Verdict::RetainIncumbent => say!(
                language,
                "A regression: the candidate is {worse} than Current.",
                "Une régression : le candidat est {worse} que Current."
            ),
            false => say!(
                language,
                "A regression of {margin} or more was not ruled out.",
                "Une régression de {margin} ou plus n'a pas été exclue."
            ),
        })
    }

    pub(super) fn margin(&self) -> String {
        self.language.figure(margin(self.rule()))
    }

    pub(super) fn best(&self) -> &'static str {
        title(self.assessment().best(self.rule()).unwrap_or(System::Current))
    }

    pub(super) fn worse(&self) -> &'static str {
        match self.rule().score {
            Some(_) => self.language.pick("worse", "moins bon"),
            None => self.language.pick("slower", "plus lent"),
        }
    }

    fn sample(&self) -> String {
        let (language, units) = (self.language, self.unit_count());
        if self.examination.hidden_workloads() {
            return language.count(units, "hidden workload", "charge cachée");
        }
        let runs = language.count(units, "run", "exécution");
        let inputs = language.count(self.examination.closing().distinct, "input", "entrée");
        say!(language, "{runs} on {inputs}", "{runs} sur {inputs}")
    }

    /// The attempt, and the chance of a false win.
    pub(super) fn risk(&self) -> String {
        let (language, attempt) = (self.language, self.examination.commitment().attempt);
        let odds = self.rule().error_rate(attempt).one_in() / self.rule().looks().count() as u128;
        let shared = match self.rule().shares {
            1 => String::new(),
            all => say!(language, ", shared by {all} candidates", ", partagée par {all} candidats"),
        };
        match (attempt, self.failures().is_empty()) {
            (Some(attempt), true) => say!(
                language,
                "Attempt {attempt}{shared}: a false win has at most 1 chance in {odds}.",
                "Tentative {attempt}{shared} : une fausse victoire a au plus 1 chance sur {odds}."
            ),
            (Some(attempt), false) => say!(language, "Attempt {attempt}.", "Tentative {attempt}."),
            (None, true) => say!(
                language,
                "No attempt spent; each bound is wrong at most 1 time in {odds}.",
                "Aucune tentative dépensée ; chaque borne est fausse au plus 1 fois sur {odds}."
            ),
            (None, false) => say!(language, "No attempt spent.", "Aucune tentative dépensée."),
        }
    }

    /// The isolation and the custody.
    pub(super) fn circumstances(&self) -> String {
        let (language, freeze) = (self.language, self.examination.freeze());
        let place = match freeze.environment.isolation {
            _ if freeze.mission.is_built_in() => {
                say!(language, "Run in the evaluator itself", "Exécuté dans l'évaluateur même")
            }
            level => format!("Isolation `{level}`"),
        };
        format!("{place}, {}.", language.custody(self.examination.receipt().custody))
    }

    /// How rare an input the examination is likely to have missed.
    pub(super) fn blind_spot(&self) -> Option<String> {
        let has_passed = self.failures().is_empty() && self.unit_count() > 0;
        (has_passed && self.examination.hidden_workloads()).then(|| {
            let share = self.language.figure(format!("{:.1}%", 100.0 * self.missable_share()));
            say!(
                self.language,
                "Kinds of input rarer than {share} may have been missed.",
                "Des types d'entrée représentant moins de {share} ont pu échapper à l'examen."
            )
        })
    }

    /// When a winner will have repaid what it cost.
    pub(super) fn repayment(&self) -> Option<String> {
        let has_won = self.assessment().verdict == Verdict::LocalAdvantage;
        let (language, runs) = (self.language, self.break_even_runs().filter(|_| has_won)?);
        let work = match self.examination.freeze().costs.formation_ns {
            Some(_) => {
                language.pick("Formation and proof took", "La formation et la preuve ont pris")
            }
            None => language.pick("The proof took", "La preuve a pris"),
        };
        let (spent, runs) = (
            language.figure(time(self.known_costs_ns())),
            language.count(runs, "run", "exécution"),
        );
        Some(say!(
            language,
            "{work} {spent}, which {runs} would repay. Costs in money or people's time are unknown.",
            "{work} {spent}, soit un amortissement en {runs}. Les coûts financiers et humains sont inconnus."
        ))
    }

    /// How far apart a verifier's processes ran.
    pub(super) fn separation(&self) -> Option<String> {
        let apart = self.examination.receipt().separation;
        let [evaluator, custodian] =
            [apart.evaluator, apart.custodian].map(|it| self.language.distance(it));
        self.is_remote().then(|| say!(
            self.language,
            "Seen from the operator, the evaluator had {evaluator} and the custodian {custodian}.",
            "Vus de l'opérateur, l'évaluateur avait {evaluator} et le dépositaire {custodian}."
        ))
    }

    /// All of those, for a terminal or for Markdown.
    pub(super) fn grounds(&self) -> Vec<String> {
        let first = Some(format!("{} {}", self.risk(), self.circumstances()));
        [first, self.separation(), self.blind_spot(), self.repayment()]
            .into_iter()
            .flatten()
            .collect()
    }
}

impl From<Verdict> for Tone {
    fn from(verdict: Verdict) -> Self {
        match verdict {
            Verdict::LocalAdvantage => Self::Good,
            Verdict::Tie | Verdict::InsufficientEvidence => Self::Doubtful,
            _ => Self::Bad,
        }
    }
}

/// Who broke which gate.
pub(super) fn deed(failure: &Failure, mission: &Mission, language: Language) -> String {
    let limits = &mission.limits;
    let (longest, room) = (span(limits.time_ms), language.figure(size(limits.memory_bytes)));
    let deed = match failure.cause {
        Cause::WrongOutput => wrong_output(failure.system, mission, language),
        Cause::InvalidScore => say!(
            language,
            "got a score that is not a finite number",
            "a obtenu un score qui n'est pas un nombre fini"
        ),
        Cause::AcceptedMalformed => say!(
            language,
            "exited with status 0, although the input is malformed",
            "a accepté une entrée mal formée"
        ),
        Cause::Barred => say!(
            language,
            "gave a wrong output in an earlier examination, and is barred",
            "a donné une sortie erronée lors d'un examen précédent, et reste exclu"
        ),
        Cause::Unsteady => say!(
            language,
            "gave two different outputs for one workload",
            "a donné deux sorties différentes pour une même charge"
        ),
        Cause::ExitStatus => {
            say!(
                language,
                "exited with a status other than 0",
                "s'est terminé avec un code non nul"
            )
        }
        Cause::Signal => say!(language, "was killed by a signal", "a été tué par un signal"),
        Cause::Time => say!(
            language,
            "ran past the time limit of {longest}",
            "a dépassé la limite de durée de {longest}"
        ),
        Cause::Memory => say!(
            language,
            "went past the memory limit of {room}",
            "a dépassé la limite de mémoire de {room}"
        ),
        Cause::Output => {
            say!(language, "wrote past the output limit", "a dépassé la limite de sortie")
        }
        Cause::Scratch => say!(
            language,
            "filled its scratch folder of {room}",
            "a rempli son dossier temporaire de {room}"
        ),
        Cause::Processes => {
            let most = limits.processes;
            say!(
                language,
                "had more than {most} processes and threads",
                "a eu plus de {most} processus et fils d'exécution"
            )
        }
        other => {
            let gate = other.gate();
            say!(language, "broke the {gate} gate", "a enfreint la condition {gate}")
        }
    };
    by(failure.system, &deed, language)
}

pub(super) fn by(system: System, deed: &str, language: Language) -> String {
    match system {
        System::Candidate => say!(language, "the candidate {deed}", "le candidat {deed}"),
        comparator => format!("{} {deed}", title(comparator)),
    }
}

fn wrong_output(system: System, mission: &Mission, language: Language) -> String {
    let unit = match &mission.check {
        Check::Program(_) => {
            return say!(
                language,
                "gave an output that the checker rejected",
                "a donné une sortie que le correcteur a rejetée"
            );
        }
        Check::Equal(Equality::Json) if system == System::Current => {
            return say!(language, "gave an output that is not JSON", "n'a pas donné du JSON");
        }
        Check::Equal(Equality::Bytes) => language.pick("bytes", "d'autres octets"),
        Check::Equal(Equality::Lines) => language.pick("lines", "d'autres lignes"),
        Check::Equal(Equality::Tokens { .. }) => language.pick("tokens", "d'autres mots"),
        Check::Equal(Equality::Json) => language.pick("JSON", "un autre JSON"),
    };
    let reference =
        if mission.is_private() { language.pick("expected", "prévu") } else { "Current" };
    say!(language, "gave other {unit} than {reference}", "a donné {unit} que {reference}")
}
