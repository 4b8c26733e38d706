//! Reads a mission's file.

use std::path::PathBuf;
use std::str::FromStr;

use successor_protocol::freeze::Isolation;
use successor_protocol::mission::{Equality, InvalidTerms, Limits, Mission, validate_terms};
use successor_protocol::program::Access;
use successor_protocol::proof::Scope;
use successor_protocol::rule::{Direction, Rule, Scoring};
use successor_protocol::{Name, Score, limits};
use toml::de::DeTable;

use super::section::{Layout, Mistake, Section};
use super::values::{bytes, margin_bps, milliseconds};
use super::{Checking, Draw, MissionFile, Part, Terms};

const SYSTEM: &[&str] = &["run", "root", "include", "exclude", "network", "pass_env"];
const LAYOUT: Layout = &[
    (
        "",
        &[
            "version",
            "name",
            "goal",
            "ceiling",
            "workloads",
            "systems",
            "check",
            "measure",
            "limits",
        ],
    ),
    ("systems", &["current", "beta", "candidate"]),
    ("systems.current", SYSTEM),
    ("systems.beta", SYSTEM),
    ("systems.candidate", &["include", "exclude", "network", "pass_env"]),
    (
        "workloads",
        &[
            "generate",
            "corpus",
            "families",
            "edge_cases",
            "malformed",
            "samples",
            "root",
            "include",
            "exclude",
            "network",
            "pass_env",
        ],
    ),
    ("check", &["equal", "tolerance", "run", "root", "include", "exclude", "network", "pass_env"]),
    ("measure", &["metric", "direction", "margin", "min_units", "max_units", "valid_for"]),
    ("limits", &["time", "memory", "output", "processes", "time_budget", "isolation"]),
];
/// The sandbox sets these itself.
const RESERVED_VARIABLES: [&str; 5] = ["PATH", "HOME", "TMPDIR", "LANG", "SUCCESSOR_SEED_HEX"];

impl MissionFile {
    /// Reads the bytes of a file, which may have a byte order mark and CRLF line ends.
    pub fn parse(bytes: &[u8]) -> Result<Self, Mistake> {
        if bytes.len() > limits::MISSION_BYTES {
            return Err(Mistake::at(b"", 0, "the file is larger than 1 MiB, which no mission is"));
        }
        let text = str::from_utf8(bytes).map_err(|error| {
            Mistake::at(bytes, error.valid_up_to(), "this is not UTF-8; save the file as UTF-8")
        })?;
        let text = text.trim_start_matches('\u{feff}').replace("\r\n", "\n");
        let table = DeTable::parse(&text).map_err(|error| {
            let mistake = Mistake::at(
                text.as_bytes(),
                error.span().unwrap_or_default().start,
                error.message(),
            );
            match mistake.excerpt.split_once('=').map(|(key, value)| (key.trim(), value.trim())) {
                Some((key, value))
                    if !value.starts_with(['"', '\'', '[', '{'])
                        && !error.message().contains("duplicate") =>
                {
                    let value = value.trim_matches(['\u{201c}', '\u{201d}']);
                    Mistake {
                        problem: format!("this value needs plain quotes: {key} = \"{value}\""),
                        ..mistake
                    }
                }
                _ => mistake,
            }
        })?;
        Self::read(&Section::open(&text, LAYOUT, String::new(), 0..0, table.get_ref())?)
    }

    fn read(top: &Section<'_>) -> Result<Self, Mistake> {
        top.choice("version", &[("1", ())])?;
        let name = top.get("name", mission_name)?.ok_or_else(|| top.lacks("name = \"dedupe\""))?;
        let ceilings =
            [("none", Scope::None), ("sandbox", Scope::Sandbox), ("production", Scope::Production)];
        let levels = [("namespaces", Isolation::Namespaces), ("landlock", Isolation::Landlock)];
        let systems = top.table("systems")?;
        let current = system(&systems.table("current")?)?;
        // A candidate has to do the incumbent's job, so it is given what the incumbent is.
        let inherited = Part { run: String::new(), root: None, ..current.clone() };
        Ok(Self {
            goal: top.get("goal", text)?.unwrap_or_else(|| name.to_string()),
            name,
            ceiling: top.choice("ceiling", &ceilings)?.unwrap_or(Scope::Sandbox),
            isolation: top.table("limits")?.choice("isolation", &levels)?,
            terms: terms(top)?,
            samples: top.table("workloads")?.list("samples", text)?,
            beta: systems.has("beta").then(|| system(&systems.table("beta")?)).transpose()?,
            candidate: part(&systems.table("candidate")?, inherited)?,
            current,
        })
    }
}

fn text(value: &str) -> Result<String, &'static str> {
    match value {
        "" => Err("it is empty"),
        _ if value.contains('\0') => Err("it holds a NUL character"),
        _ => Ok(value.to_owned()),
    }
}

fn path(value: &str) -> Result<PathBuf, &'static str> {
    text(value).map(PathBuf::from)
}

fn count(value: &str) -> Result<u32, &'static str> {
    value.strip_suffix(".0").unwrap_or(value).parse().map_err(|_| "expected a whole number")
}

fn mission_name(value: &str) -> Result<Name, String> {
    let name = Name::from_str(value).map_err(|invalid| invalid.to_string())?;
    // Or it could spend the attempts of a comparison, or take a rehearsal's place.
    let is_generated = |prefix| {
        value.strip_prefix(prefix).is_some_and(|rest: &str| {
            rest.len() >= 16 && rest.bytes().all(|it| it.is_ascii_hexdigit() || it == b'-')
        })
    };
    if is_generated("compare-") || is_generated("rehearsal-") {
        return Err("that is the id of a comparison or a rehearsal; choose another".into());
    }
    Ok(name)
}

fn variable(value: &str) -> Result<String, &'static str> {
    if value.is_empty() || !value.bytes().all(|it| it.is_ascii_alphanumeric() || it == b'_') {
        return Err("expected the name of a variable, without its value or a `$`");
    }
    if RESERVED_VARIABLES.contains(&value) {
        return Err("the sandbox sets this variable itself");
    }
    Ok(value.to_owned())
}

/// `usual`, with what `section` says of files and access.
fn part(section: &Section<'_>, usual: Part) -> Result<Part, Mistake> {
    let network = section.choice("network", &[("true", true), ("false", false)])?;
    let variables = section.list("pass_env", variable)?.into_iter().collect();
    Ok(Part {
        run: usual.run,
        root: section.get("root", path)?,
        include: if section.has("include") {
            section.list("include", path)?
        } else {
            usual.include
        },
        exclude: if section.has("exclude") {
            section.list("exclude", text)?
        } else {
            usual.exclude
        },
        access: Access {
            network: network.unwrap_or(usual.access.network),
            pass_env: if section.has("pass_env") { variables } else { usual.access.pass_env },
        },
    })
}

/// The program whose command is under `key`, if there is one.
fn command(section: &Section<'_>, key: &str) -> Result<Option<Part>, Mistake> {
    let Some(run) = section.get(key, text)? else {
        let stray = SYSTEM.iter().find(|it| section.has(it));
        return stray.map_or(Ok(None), |it| {
            Err(section.blame(it, format!("`{it}` goes with a command; add `{key}`")))
        });
    };
    part(section, Part { run, ..Part::default() }).map(Some)
}

fn system(section: &Section<'_>) -> Result<Part, Mistake> {
    command(section, "run")?.ok_or_else(|| section.lacks("run = \"python3 old.py\""))
}

fn terms(top: &Section<'_>) -> Result<Terms, Mistake> {
    let (workloads, measure) = (top.table("workloads")?, top.table("measure")?);
    let validity = |text: &str| {
        milliseconds(text).and_then(|ms| {
            (1..=limits::VALIDITY_MS)
                .contains(&ms)
                .then_some(ms)
                .ok_or("expected a time of up to ten years")
        })
    };
    let terms = Terms {
        workloads: draw(&workloads)?,
        edge_cases: workloads.list("edge_cases", text)?,
        malformed: workloads.list("malformed", text)?,
        check: checking(&top.table("check")?)?,
        rule: rule(&measure)?,
        limits: run_limits(&top.table("limits")?)?,
        valid_for_ms: measure.get("valid_for", validity)?.unwrap_or(Mission::USUAL_VALIDITY_MS),
    };
    match (&terms.workloads, &terms.check) {
        (Draw::Generate(..), Checking::Equal(_)) if terms.rule.score.is_some() => {
            Err(measure
                .blame("metric", format!("{}; give [check] a `run`", InvalidTerms::NoScorer)))
        }
        (Draw::Generate(_, families), _) => validate_terms(&terms.rule, &terms.limits, families)
            .map_err(|invalid| workloads.blame("families", invalid))
            .map(|()| terms),
        _ => Ok(terms),
    }
}

fn draw(section: &Section<'_>) -> Result<Draw, Mistake> {
    let families = section.list("families", Name::from_str)?;
    let corpus = |value: &str| {
        Name::from_str(value).map_err(
            |_| "expected the name that `successor-custodian corpus add` gave it, not a path",
        )
    };
    match (command(section, "generate")?, section.get("corpus", corpus)?) {
        (Some(_), Some(_)) => Err(section.blame("corpus", "give `generate` or `corpus`, not both")),
        (Some(part), _) if !families.is_empty() && !part.run.contains("{family}") => {
            Err(section.blame("generate", "with `families`, this command needs {family}"))
        }
        (Some(part), _) => Ok(Draw::Generate(part, families)),
        (_, Some(_)) if !families.is_empty() => {
            Err(section.blame("families", "only a generator has families"))
        }
        (_, Some(name)) => Ok(Draw::Corpus(name)),
        _ => Err(section.lacks("generate = \"python3 gen.py {seed}\"")),
    }
}

fn checking(section: &Section<'_>) -> Result<Checking, Mistake> {
    let tolerance = section.get("tolerance", FromStr::from_str)?;
    let kinds = [
        ("bytes", Equality::Bytes),
        ("lines", Equality::Lines),
        ("tokens", Equality::Tokens { tolerance: tolerance.unwrap_or_default() }),
        ("json", Equality::Json),
    ];
    let equality = section.choice("equal", &kinds)?;
    if tolerance.is_some() && !matches!(equality, Some(Equality::Tokens { .. })) {
        return Err(section.blame("tolerance", "`tolerance` needs equal = \"tokens\""));
    }
    match (command(section, "run")?, equality) {
        (Some(_), Some(_)) => Err(section.blame("equal", "give `equal` or `run`, not both")),
        (Some(part), _) => Ok(Checking::Run(part)),
        (_, equality) => Ok(Checking::Equal(equality.unwrap_or(Equality::Bytes))),
    }
}

fn rule(section: &Section<'_>) -> Result<Rule, Mistake> {
    let is_score = section.choice("metric", &[("time", false), ("score", true)])?.unwrap_or(false);
    let mut rule = Rule::default();
    match (
        is_score,
        section.choice("direction", &[("min", Direction::Min), ("max", Direction::Max)])?,
    ) {
        (true, Some(direction)) => rule.score = Some(Scoring { direction, margin: None }),
        (true, None) => {
            return Err(section.blame("metric", "a score needs direction = \"min\" or \"max\""));
        }
        (false, Some(Direction::Max)) => {
            return Err(section.blame("direction", "`max` needs metric = \"score\""));
        }
        (false, _) => {}
    }
    let is_percentage = section.get("margin", text)?.is_none_or(|margin| margin.contains('%'));
    match &mut rule.score {
        Some(scoring) if !is_percentage => {
            scoring.margin = section.get("margin", Score::from_str)?
        }
        _ => rule.margin_bps = section.get("margin", margin_bps)?.unwrap_or(rule.margin_bps),
    }
    rule.validate().map_err(|invalid| section.blame("margin", invalid))?;
    let rule = rule.with_units(section.get("min_units", count)?, section.get("max_units", count)?);
    let culprit =
        if section.has("max_units") && rule.min_units > 0 { "max_units" } else { "min_units" };
    rule.validate().map_err(|invalid| section.blame(culprit, invalid)).map(|()| rule)
}

fn run_limits(section: &Section<'_>) -> Result<Limits, Mistake> {
    type Setter = fn(&mut Limits, &str) -> Result<(), &'static str>;
    let setters: [(&str, Setter); 5] = [
        ("time", |limits, text| milliseconds(text).map(|it| limits.time_ms = it)),
        ("memory", |limits, text| bytes(text).map(|it| limits.memory_bytes = it)),
        ("output", |limits, text| bytes(text).map(|it| limits.output_bytes = Some(it))),
        ("processes", |limits, text| count(text).map(|it| limits.processes = it)),
        ("time_budget", |limits, text| milliseconds(text).map(|it| limits.examination_ms = it)),
    ];
    setters.into_iter().try_fold(Limits::default(), |limits, (key, set)| {
        let changed = section.get(key, |text| {
            let mut limits = limits;
            set(&mut limits, text)?;
            limits.validate().map(|()| limits).map_err(|invalid| invalid.to_string())
        });
        Ok(changed?.unwrap_or(limits))
    })
}
