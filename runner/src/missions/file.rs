//! Reads a mission's file: applies the defaults, and checks the keys against each other.

use std::fmt::Display;

use serde_spanned::Spanned;
use successor_protocol::mission::{Equality, InvalidTerms, Limits};
use successor_protocol::proof::Scope;
use successor_protocol::rule::{Direction, Scoring};
use successor_protocol::v2::spec::{
    CheckSpec, DatasetSpec, MissionSpec, ProgramSpec, TermsSpec, WorkloadSpec,
};
use successor_protocol::v2::{Metric, Rule, validate_terms};
use successor_protocol::{Score, limits};

use super::form::FormTable;
use super::keys::{self, Key};
use super::reader::{self, Mistake, Problem};
use super::values::{self, Measured, margin_bps};

/// Reads the bytes of a file, which may have a byte order mark and any line ends.
#[doc(hidden)]
pub fn parse(bytes: &[u8]) -> Result<MissionSpec, Mistake> {
    parse_with_form(bytes).map(|(mission, _)| mission)
}

/// The same, with the `[form]` table beside the mission.
#[doc(hidden)]
pub fn parse_with_form(bytes: &[u8]) -> Result<(MissionSpec, FormTable), Mistake> {
    if bytes.len() > limits::MISSION_BYTES {
        let message = "the file is larger than 1 MiB, which no mission is";
        return Err(Problem(0, message.into()).locate(b""));
    }
    let text = str::from_utf8(bytes).map_err(|error| {
        let message = "this is not UTF-8; save the file as UTF-8";
        Problem(error.valid_up_to(), message.into()).locate(bytes)
    })?;
    let text = text.trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\r', "\n");
    reader::from_str(&text).and_then(mission).map_err(|problem| problem.locate(text.as_bytes()))
}

fn mission(top: keys::Top) -> Result<(MissionSpec, FormTable), Problem> {
    let keys::Top { name, workloads, systems, measure, limits, .. } = top;
    let name =
        value(&name).ok_or_else(|| lacks(&name, "the top of the file", "name = \"dedupe\""))?.0;
    let current = system(&systems.current, "[systems.current]")?;
    let (draw, check) = (draw(&workloads)?, checking(&top.check)?);
    let has_labels = matches!(&draw, WorkloadSpec::Dataset(spec) if spec.label_field.is_some());
    let has_checker = matches!(check, CheckSpec::Run(_));
    let measured = match value(&measure.metric).map(|measured| measured.0) {
        None if has_labels => Measured::Accuracy,
        Some(Measured::Score) if has_labels && !has_checker => Measured::Accuracy,
        measured => measured.unwrap_or(Measured::Ratio(Metric::Time)),
    };
    let (rule, run_limits) = (rule(&measure, measured, has_labels)?, run_limits(&limits)?);
    if !has_labels && !matches!(draw, WorkloadSpec::Corpus(_)) {
        if measured == Measured::Accuracy {
            return refuse(
                &measure.metric,
                "accuracy needs labels: a `dataset` with a `label_field`, or a `corpus`",
            );
        } else if rule.score.is_some() && matches!(check, CheckSpec::Equal(_)) {
            return refuse(
                &measure.metric,
                format!("{}; give [check] a `run`", InvalidTerms::NoScorer),
            );
        }
    }
    if rule.score.is_some() && check == CheckSpec::None {
        return refuse(&measure.metric, InvalidTerms::NoScorer);
    }
    if rule.score.is_none()
        && rule.metric == Metric::Size
        && check == CheckSpec::Equal(Equality::Bytes)
    {
        return refuse(
            &measure.metric,
            "answers with equal bytes have one size; give [check] a `run`, or another `equal`",
        );
    }
    if let WorkloadSpec::Generate(_, families) = &draw {
        validate_terms(&rule, &run_limits, families)
            .or_else(|why| refuse(&workloads.families, why))?;
    }
    let mut terms = TermsSpec::new(draw, check, rule, run_limits);
    terms.extension = workloads.extension.map(|extension| extension.0);
    terms.options.checks_accuracy = measured == Measured::Accuracy && has_checker;
    terms.options.folders = value(&workloads.folders).is_some_and(|flag| flag.0);
    terms.options.same_status = top.check.exit.is_some_and(|same| same.0);
    terms.options.keep_going = top.check.keep_going.is_some_and(|flag| flag.0);
    let connections = value(&measure.connections).map(|count| count.0);
    terms.options.serve =
        values::with_connections(value(&measure.serve).map(|serve| serve.0), connections)
            .or_else(|why| refuse(&measure.connections, format!("{why}; add serve = \"http\"")))?;
    terms.options.validate().or_else(|why| refuse(&measure.serve, why))?;
    terms.options.warm_up = value(&measure.warm_up).map(|warm_up| warm_up.0);
    terms
        .options
        .validate()
        .or_else(|why| refuse(&measure.warm_up, format!("`warm_up`: {why}")))?;
    terms.options.validate_with(&rule).or_else(|why| refuse(&measure.guard, why))?;
    terms.edge_cases = workloads.edge_cases;
    terms.malformed = workloads.malformed;
    terms.valid_for_ms = measure.valid_for.map_or(terms.valid_for_ms, |time| time.0);
    // A candidate has to do Current's job, so by default it gets the same files, access and build.
    let mut inherited = current.clone();
    (inherited.run, inherited.root, inherited.revision) = (String::new(), None, None);
    let candidate = made(&systems.candidate.making, part(&systems.candidate.given, inherited));
    terms.options.prepare.clone_from(&candidate.prepare);
    let goal = top.goal.unwrap_or_else(|| name.to_string());
    let ceiling = top.ceiling.map_or(Scope::Sandbox, |ceiling| ceiling.0);
    let mut spec = MissionSpec::new(name, goal, ceiling, terms, current);
    spec.isolation = limits.isolation.map(|level| level.0);
    spec.samples = workloads.samples;
    spec.beta = systems.beta.map(|beta| system(&beta, "[systems.beta]")).transpose()?;
    spec.candidate = candidate;
    Ok((spec, FormTable::of(top.form)))
}

fn value<T: Clone>(key: &Key<T>) -> Option<T> {
    key.get_ref().clone()
}

/// An error on the line of `key`, or of its table if the key is absent.
fn refuse<T, U>(key: &Spanned<T>, message: impl Display) -> Result<U, Problem> {
    Err(Problem(key.span().start, message.to_string()))
}

fn lacks<T>(key: &Key<T>, table: &str, example: &str) -> Problem {
    Problem(key.span().start, format!("{table} needs a line such as `{example}`"))
}

/// `spec`, with the files and the access that `given` names.
fn part(given: &keys::FilesAndAccess, mut spec: ProgramSpec) -> ProgramSpec {
    let variables = value(&given.pass_env).map(|names| names.into_iter().map(|name| name.0));
    spec.include = value(&given.include).unwrap_or(spec.include);
    spec.exclude = value(&given.exclude).unwrap_or(spec.exclude);
    spec.access.network = value(&given.network).map_or(spec.access.network, |flag| flag.0);
    spec.access.pass_env = variables.map_or(spec.access.pass_env, Iterator::collect);
    spec
}

/// `spec`, with the build and the preparation that `making` names.
fn made(making: &keys::Making, mut spec: ProgramSpec) -> ProgramSpec {
    spec.build = making.build.clone().or(spec.build);
    spec.build_network = making.build_network.as_ref().map_or(spec.build_network, |flag| flag.0);
    spec.prepare = making.prepare.clone().or(spec.prepare);
    spec
}

/// The program whose command is `run`, if there is one. `name` is that key's name.
fn command(
    name: &str,
    run: &Key<String>,
    program: &keys::Program,
) -> Result<Option<ProgramSpec>, Problem> {
    fn forbid<T>(key: &Key<T>, stray: &str, name: &str) -> Result<Option<ProgramSpec>, Problem> {
        let message = format!("`{stray}` goes with a command; add `{name}`");
        if key.get_ref().is_some() { refuse(key, message) } else { Ok(None) }
    }
    let keys::Program { root, given } = program;
    match value(run) {
        Some(run) => {
            let mut spec = ProgramSpec::new(run);
            spec.root = value(root);
            Ok(Some(part(given, spec)))
        }
        None => forbid(root, "root", name)
            .and(forbid(&given.include, "include", name))
            .and(forbid(&given.exclude, "exclude", name))
            .and(forbid(&given.network, "network", name))
            .and(forbid(&given.pass_env, "pass_env", name)),
    }
}

fn system(
    keys::System { run, program, revision, making }: &keys::System,
    table: &str,
) -> Result<ProgramSpec, Problem> {
    let mut spec = command("run", run, program)?
        .ok_or_else(|| lacks(run, table, "run = \"python3 old.py\""))?;
    spec.revision.clone_from(revision);
    Ok(made(making, spec))
}

fn draw(table: &keys::Workloads) -> Result<WorkloadSpec, Problem> {
    let families: Vec<_> = table.families.get_ref().iter().map(|family| family.0.clone()).collect();
    let dataset = dataset(table)?.map(WorkloadSpec::Dataset);
    let listed = [
        (table.corpus.span(), value(&table.corpus).map(|name| WorkloadSpec::Corpus(name.0))),
        (table.folder.span(), value(&table.folder).map(WorkloadSpec::Files)),
        (table.dataset.span(), dataset),
    ];
    let mut listed = listed.into_iter().filter_map(|(span, source)| Some((span.start, source?)));
    match (command("generate", &table.generate, &table.program)?, listed.next(), listed.next()) {
        (Some(_), Some((place, _)), _) | (_, _, Some((place, _))) => Err(Problem(
            place,
            "give one of `generate`, `corpus`, `folder` and `dataset`, not both of these".into(),
        )),
        (Some(part), ..) if !families.is_empty() && !part.run.contains("{family}") => {
            refuse(&table.generate, "with `families`, this command needs {family}")
        }
        (Some(part), ..) => Ok(WorkloadSpec::Generate(part, families)),
        (_, Some((_, source)), _) if families.is_empty() => Ok(source),
        (_, Some(_), _) => {
            refuse(&table.families, "only a generator has families; a dataset has `family_field`")
        }
        _ => Err(lacks(&table.generate, "[workloads]", "generate = \"python3 gen.py {seed}\"")),
    }
}

fn dataset(table: &keys::Workloads) -> Result<Option<DatasetSpec>, Problem> {
    let fields = [&table.input_field, &table.label_field, &table.family_field];
    match (value(&table.dataset), fields.map(value)) {
        (Some(path), [Some(input_field), label_field, family_field]) => {
            Ok(Some(DatasetSpec { path, input_field, label_field, family_field }))
        }
        (Some(_), _) => Err(lacks(&table.dataset, "a `dataset`", "input_field = \"text\"")),
        (None, _) => {
            fields.iter().find(|field| field.get_ref().is_some()).map_or(Ok(None), |field| {
                refuse(
                    field,
                    "this goes with `dataset`; a private corpus got its fields from `corpus add`",
                )
            })
        }
    }
}

fn checking(table: &keys::Check) -> Result<CheckSpec, Problem> {
    let mut equality = value(&table.equal).map_or(Some(Equality::Bytes), |equal| equal.0);
    match (&mut equality, value(&table.tolerance)) {
        (Some(Equality::Tokens { tolerance }), Some(given)) => *tolerance = given.0,
        (_, Some(_)) => return refuse(&table.tolerance, "`tolerance` needs equal = \"tokens\""),
        (_, None) => {}
    }
    match (command("run", &table.run, &table.program)?, table.equal.get_ref()) {
        (Some(_), Some(_)) => refuse(&table.equal, "give `equal` or `run`, not both"),
        (checker, _) => {
            Ok(checker.map_or(equality.map_or(CheckSpec::None, CheckSpec::Equal), CheckSpec::Run))
        }
    }
}

/// `by_row` says that the workloads are a dataset with labels.
fn rule(table: &keys::Measure, measured: Measured, by_row: bool) -> Result<Rule, Problem> {
    let keys::Measure { metric, direction, margin, min_units, max_units, .. } = table;
    let mut rule = Rule::default();
    match (measured, value(direction).map(|better| better.0)) {
        (Measured::Accuracy, Some(Direction::Min)) => {
            return refuse(direction, "more accuracy is better");
        }
        (Measured::Accuracy, _) => rule = Rule::for_accuracy(by_row),
        (Measured::Score, Some(direction)) => {
            rule.score = Some(Scoring { direction, margin: None })
        }
        (Measured::Score, None) => {
            return refuse(metric, "a score needs direction = \"min\" or \"max\"");
        }
        (_, Some(Direction::Max)) => return refuse(direction, "`max` needs metric = \"score\""),
        (Measured::Ratio(metric), _) => rule.metric = metric,
    }
    let guards = values::guards(table.guard.get_ref().iter().map(|guard| guard.0));
    rule.guards = guards.or_else(|why| refuse(&table.guard, why))?;
    rule.validate().or_else(|why| refuse(&table.guard, why))?;
    let unreadable = |why: &dyn Display| Problem(margin.span().start, format!("`margin`: {why}"));
    match (margin.get_ref(), &mut rule.score) {
        (Some(text), Some(scoring)) if !text.contains('%') => {
            scoring.margin = Some(text.parse::<Score>().map_err(|why| unreadable(&why))?);
        }
        (Some(text), _) => rule.margin_bps = margin_bps(text).map_err(|why| unreadable(&why))?,
        (None, _) => {}
    }
    rule.validate().or_else(|why| refuse(margin, why))?;
    let [least, most] = [min_units, max_units].map(|key| value(key).map(|count| count.0));
    let rule = rule.with_units(least, most);
    let culprit = if most.is_some() && rule.min_units > 0 { max_units } else { min_units };
    rule.validate().or_else(|why| refuse(culprit, why)).map(|()| rule)
}

fn run_limits(table: &keys::RunLimits) -> Result<Limits, Problem> {
    fn set<T: Clone>(
        limits: &mut Limits,
        name: &str,
        key: &Key<T>,
        assign: fn(&mut Limits, T),
    ) -> Result<(), Problem> {
        value(key).into_iter().for_each(|value| assign(limits, value));
        limits.validate().or_else(|why| refuse(key, format!("`{name}`: {why}")))
    }
    let limits = &mut Limits::default();
    set(limits, "time", &table.time, |limits, time| limits.time_ms = time.0)?;
    set(limits, "memory", &table.memory, |limits, size| limits.memory_bytes = size.0)?;
    set(limits, "output", &table.output, |limits, size| limits.output_bytes = Some(size.0))?;
    set(limits, "processes", &table.processes, |limits, count| limits.processes = count.0)?;
    set(limits, "time_budget", &table.time_budget, |limits, time| limits.examination_ms = time.0)?;
    Ok(*limits)
}
