//! Code: a Python function `solve`, held to cases whose answers it never sees.
//!
//! Running it takes a sandbox, so this module only says what goes in and judges what comes out.

use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use successor_protocol::Digest;
use successor_protocol::count;

use crate::checking::{Checks, confirm, require};
use crate::input::{Mistake, counted};
use crate::json;

const MOST_CASES: usize = 10_000;
/// The longest program.
const MOST_CODE_BYTES: usize = 1 << 20;

/// One call of `solve`, and what it must return.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[expect(missing_docs, reason = "the names say it all")]
pub struct Case {
    pub args: Box<RawValue>,
    pub expected: Box<RawValue>,
}

/// The `work` of a code task.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Input {
    /// Cases that a model may see.
    #[serde(default)]
    pub examples: Vec<Case>,
    /// Cases whose answers neither a model nor the code sees.
    pub heldout: Vec<Case>,
    /// The program. Without one, a model writes it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub candidate: Option<String>,
}

/// The same as an export has it. Code that passed would give the answers to anyone who had the
/// arguments, so the digest stands for both.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Withheld {
    examples: Vec<Case>,
    heldout: HeldOut,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    candidate: Option<String>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct HeldOut {
    sha256: Digest,
    case_count: usize,
}

/// The `result` of a code task.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Answer {
    /// The program.
    pub code: String,
    /// The SHA-256 of its text.
    pub code_hash: Digest,
    /// The digest of the held-out cases.
    pub benchmark_hash: Digest,
    /// How many of those there are.
    pub case_count: usize,
    /// The share of them that passed, which must be all.
    pub accuracy: f64,
    /// How long one run of all the cases took.
    pub execution_ms: f64,
    /// Where the program came from.
    pub method: String,
    /// What the result does not show.
    pub limits: String,
}

/// One line that the sandbox prints for each case.
#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum Returned<'a> {
    Value(#[serde(borrow)] &'a RawValue),
    Error(String),
}

impl Input {
    pub(crate) fn validate(&self) -> Result<(), Mistake> {
        counted("examples", (self.examples.len(), "cases"), 0..=MOST_CASES)?;
        counted("heldout", (self.heldout.len(), "cases"), 1..=MOST_CASES)?;
        for (list, at, case) in self.cases() {
            let place = format_args!("{list}[{at}].args");
            require(case.args.get().starts_with('['), place, "expected a list of arguments")?;
        }
        let length = self.candidate.as_ref().map_or(0, String::len);
        counted("candidate", (length, "bytes"), 0..=MOST_CODE_BYTES)
    }

    /// Each case, with the name of its list and its place there.
    fn cases(&self) -> impl Iterator<Item = (&str, usize, &Case)> {
        let lists = [("examples", &self.examples), ("heldout", &self.heldout)].into_iter();
        lists.flat_map(|(list, cases)| {
            cases.iter().enumerate().map(move |(at, case)| (list, at, case))
        })
    }

    /// The program that came with the task.
    pub fn given_code(&self) -> Option<&str> {
        self.candidate.as_deref().filter(|code| !code.trim().is_empty())
    }

    /// All that enters the sandbox: `code`, and each case's arguments.
    pub fn sandbox_input(&self, code: &str) -> Result<Box<RawValue>, Mistake> {
        #[derive(Serialize)]
        struct Calls<'a> {
            code: &'a str,
            calls: Vec<&'a RawValue>,
        }
        json::sorted(&Calls { code, calls: self.cases().map(|(.., case)| &*case.args).collect() })
    }

    /// Refuses the `output` of a run unless each case gave its answer. The error does not hold that.
    pub fn judge(&self, output: &str) -> Result<(), Mistake> {
        let (mut lines, mut failures) = (output.lines(), Vec::new());
        for (list, at, case) in self.cases() {
            let problem = match lines.next().map(json::parse) {
                Some(Ok(Returned::Value(value))) => {
                    let is_wrong = json::require_equal(value, &case.expected).is_err();
                    is_wrong
                        .then(|| format!("`solve` returned {}, which is wrong", json::start(value)))
                }
                Some(Ok(Returned::Error(error))) => Some(format!("`solve` raised {error:.300}")),
                Some(Err(_)) | None => Some("`solve` gave no answer".to_owned()),
            };
            failures.extend(problem.map(|problem| Mistake::new(format!("{list}[{at}]"), problem)));
        }
        let Some(Mistake { place, problem }) = failures.first() else { return Ok(()) };
        let (failed, all) = (failures.len(), self.cases().count());
        Err(Mistake::new(place, format!("{problem}; {failed} of {} failed", count(all, "case"))))
    }

    /// The result for `code`, which has passed every case.
    pub fn describe(
        &self,
        code: String,
        execution_ms: f64,
        method: String,
    ) -> Result<Answer, Mistake> {
        Ok(Answer {
            code_hash: Digest::of_bytes(code.as_bytes()),
            code,
            benchmark_hash: json::digest(&self.heldout)?,
            case_count: self.heldout.len(),
            accuracy: 1.0,
            execution_ms,
            method,
            limits:
                "The code is right on these cases, and may be wrong on any other. Read it before \
                     you run it outside a sandbox."
                    .into(),
        })
    }

    pub(crate) fn withheld(&self) -> Result<Withheld, Mistake> {
        let heldout =
            HeldOut { sha256: json::digest(&self.heldout)?, case_count: self.heldout.len() };
        Ok(Withheld { examples: self.examples.clone(), heldout, candidate: self.candidate.clone() })
    }

    /// What can be checked of a result without running it. Another program's hashes are its own.
    pub(crate) fn check(&self, answer: &Answer) -> Result<Checks, Mistake> {
        require_whole(answer, self.heldout.len(), self.given_code())
    }
}

impl Withheld {
    pub(crate) fn check(&self, answer: &Answer) -> Result<Checks, Mistake> {
        confirm("code_hash", answer.code_hash, Digest::of_bytes(answer.code.as_bytes()))?;
        confirm("benchmark_hash", answer.benchmark_hash, self.heldout.sha256)?;
        let given = self.candidate.as_deref().filter(|code| !code.trim().is_empty());
        require_whole(answer, self.heldout.case_count, given)
    }
}

fn require_whole(answer: &Answer, cases: usize, given: Option<&str>) -> Result<Checks, Mistake> {
    require(given.is_none_or(|code| code == answer.code), "code", "it is not the candidate")?;
    confirm("case_count", answer.case_count, cases)?;
    confirm("accuracy", answer.accuracy, 1.0)?;
    Ok(vec!["the result is about this task's code and all of its held-out cases"])
}
