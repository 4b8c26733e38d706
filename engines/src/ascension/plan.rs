//! A plan: jobs as the leaves of a tree that OpenZeppelin's `MerkleProof` accepts.

use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use crate::checking::require;
use crate::input::{Mistake, counted, within};
use crate::json;
use crate::keccak::Word;

/// The largest list of jobs, or plan.
pub const MOST_PLAN_BYTES: usize = 2 << 20;
const SCHEMA: &str = "agialpha.ascension.fusion-plan.v1";

/// A piece of work, and what is offered for it.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields, expecting = "a job")]
pub struct Job {
    /// A task that delivers it must have this very goal.
    pub goal: String,
    /// What counts as success, in words.
    pub success_metric: String,
    /// In the token's smallest units.
    pub bounty: String,
    duration: u32,
    price_weight: u16,
}

#[derive(Debug, Clone, Serialize)]
struct Entry {
    index: u32,
    spec: Job,
    leaf: Word,
    proof: Vec<Word>,
}

/// Jobs with their tree. It is only ever made by compiling them.
#[derive(Debug, Clone, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Plan {
    schema: &'static str,
    token: &'static str,
    decimals: u8,
    /// The root of the tree.
    pub plan_root: Word,
    total_bounty: String,
    jobs: Vec<Entry>,
}

/// A plan in brief.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
#[expect(missing_docs, reason = "the names say it all")]
pub struct Checked {
    valid: bool,
    pub plan_root: Word,
    pub jobs: usize,
    pub total_bounty: String,
}

impl Job {
    /// Validates the job, and gives its bounty and its leaf.
    fn encode(&self, index: u32) -> Result<(u128, Word), Mistake> {
        counted("goal", (self.goal.len(), "bytes"), 1..=512)?;
        counted("successMetric", (self.success_metric.len(), "bytes"), 1..=512)?;
        let bounty =
            self.bounty.parse::<u128>().ok().filter(|number| number.to_string() == self.bounty);
        let bounty = bounty.ok_or_else(|| {
            Mistake::new("bounty", "expected digits alone, with no zero before them")
        })?;
        within("bounty", bounty, 100..=(1 << 96) - 1)?;
        within("duration", self.duration, 1..=7_776_000)?;
        within("priceWeight", self.price_weight, 0..=10_000)?;
        let words = [
            Word::padded(index.to_be_bytes()),
            Word::keccak(self.goal.as_bytes()),
            Word::keccak(self.success_metric.as_bytes()),
            Word::padded(bounty.to_be_bytes()),
            Word::padded(self.duration.to_be_bytes()),
            Word::padded(self.price_weight.to_be_bytes()),
        ];
        // Hashing twice keeps a leaf from passing for a node.
        Ok((bounty, Word::keccak(&Word::keccak(words.map(|word| word.0).as_flattened()).0)))
    }
}

fn parent(pair: &[Word]) -> Word {
    match *pair {
        [one, other] => Word::keccak([one.min(other).0, one.max(other).0].as_flattened()),
        _ => pair[0],
    }
}

impl Plan {
    /// The plan for 1 to 128 jobs.
    pub fn compile(jobs: Vec<Job>) -> Result<Self, Mistake> {
        counted("", (jobs.len(), "jobs"), 1..=128)?;
        let (mut entries, mut total) = (Vec::new(), 0);
        for (index, spec) in (0..).zip(jobs) {
            let (bounty, leaf) =
                spec.encode(index).map_err(|mistake| mistake.under(format_args!("[{index}]")))?;
            entries.push(Entry { index, spec, leaf, proof: Vec::new() });
            total += bounty;
        }
        let (mut level, mut height): (Vec<_>, _) =
            (entries.iter().map(|entry| entry.leaf).collect(), 0);
        while level.len() > 1 {
            for (place, entry) in entries.iter_mut().enumerate() {
                entry.proof.extend(level.get((place >> height) ^ 1));
            }
            (level, height) = (level.chunks(2).map(parent).collect(), height + 1);
        }
        Ok(Self {
            schema: SCHEMA,
            token: "AGIALPHA",
            decimals: 18,
            plan_root: level[0],
            total_bounty: total.to_string(),
            jobs: entries,
        })
    }

    /// Compiles the jobs of the plan in `stated` again, and refuses it if anything differs.
    pub fn check(stated: &RawValue) -> Result<Self, Mistake> {
        #[derive(Deserialize)]
        #[serde(expecting = "a plan, which `compile` writes")]
        struct Outline {
            schema: String,
            jobs: Vec<Listed>,
        }
        #[derive(Deserialize)]
        struct Listed {
            spec: Job,
        }
        require(stated.get().len() <= MOST_PLAN_BYTES, "", "it is larger than 2 MiB")?;
        require(stated.get().starts_with('{'), "", "expected a plan, which `compile` writes")?;
        let Outline { schema, jobs } = json::parse(stated.get())?;
        require(schema == SCHEMA, "schema", format_args!("expected {SCHEMA}"))?;
        let plan = Self::compile(jobs.into_iter().map(|listed| listed.spec).collect());
        let plan = plan.map_err(|mistake| mistake.under("jobs"))?;
        json::require_equal(stated, &json::sorted(&plan)?).map(|()| plan)
    }

    /// The job at `index`.
    pub fn job(&self, index: usize) -> Result<&Job, Mistake> {
        let none = || {
            Mistake::new(
                "",
                format!("the plan has the jobs 0 to {}, and no job {index}", self.jobs.len() - 1),
            )
        };
        self.jobs.get(index).map(|entry| &entry.spec).ok_or_else(none)
    }

    /// The plan in brief.
    pub fn summary(&self) -> Checked {
        Checked {
            valid: true,
            plan_root: self.plan_root,
            jobs: self.jobs.len(),
            total_bounty: self.total_bounty.clone(),
        }
    }
}
