//! The ceilings on input that more than one part needs. `docs/limits.md` lists all for users.

/// Bytes in one JSON document.
pub const JSON_BYTES: usize = 2_000_000;
/// Arrays and objects nested in one JSON document.
pub const JSON_DEPTH: usize = 32;
/// Values in one JSON document.
pub const JSON_VALUES: usize = 100_000;
/// The largest magnitude of a JSON integer, so that every reader holds it exactly.
pub const JSON_INTEGER: u64 = (1 << 53) - 1;

/// Bytes in the body of one frame.
pub const FRAME_BYTES: usize = 1 << 20;

/// Bytes in one command.
pub const COMMAND_BYTES: usize = 16 << 10;
/// Bytes in one snapshot.
pub const SNAPSHOT_BYTES: u64 = 4 << 30;
/// Files, folders and links in one snapshot.
pub const SNAPSHOT_ENTRIES: usize = 200_000;

/// Bytes in one workload.
pub const WORKLOAD_BYTES: u64 = 4 << 30;
/// Files in one corpus.
pub const CORPUS_FILES: usize = 1_000_000;
/// Workload families in one mission.
pub const FAMILIES: usize = 64;
/// Edge and malformed cases in one mission.
pub const CASES: usize = 1024;
/// Bytes in a mission's file.
pub const MISSION_BYTES: usize = 1 << 20;
/// Cases in a private corpus.
pub const PRIVATE_CASES: usize = 200_000;
/// The longest that a proof or a grant can count, in milliseconds: ten years.
pub const VALIDITY_MS: u64 = 3653 * RUN_MS;
/// Units in one examination.
pub const UNITS: u32 = 2048;
/// Requests in one workload of a long-lived program.
#[doc(hidden)]
pub const REQUESTS: u32 = 1_000_000;
/// Bytes in one such request, in its answer, and in one row of a dataset.
#[doc(hidden)]
pub const LINE_BYTES: usize = 64 << 20;
/// Connections to one HTTP server.
#[doc(hidden)]
pub const CONNECTIONS: u32 = 256;
/// Rows in one dataset.
#[doc(hidden)]
pub const DATASET_ROWS: u32 = 1_000_000;
/// Rows that are scored in one examination.
#[doc(hidden)]
pub const SCORED_ROWS: u32 = 100_000;
/// Families in one dataset.
#[doc(hidden)]
pub const ROW_FAMILIES: usize = 256;
/// Regressions whose row numbers a receipt gives.
#[doc(hidden)]
pub const NAMED_ROWS: usize = 10_000;
/// Failing workloads that a custodian keeps for one institution and one source of workloads.
#[doc(hidden)]
pub const KEPT_FAILURES: usize = 64;
/// The widest margin, in basis points: ten thousand times faster.
pub const MARGIN_BPS: u32 = 99_990_000;

/// The longest time limit of one run, in milliseconds: a day.
pub const RUN_MS: u64 = 24 * 3_600_000;
/// The longest time budget of one examination, in milliseconds: thirty days.
pub const EXAMINATION_MS: u64 = 30 * RUN_MS;
/// The smallest memory limit. A lower one would fail programs for the loader's own pages.
pub(crate) const LEAST_MEMORY_BYTES: u64 = 4 << 20;
/// The largest memory limit.
pub(crate) const MEMORY_BYTES: u64 = 1 << 44;
/// The largest output limit.
pub const OUTPUT_BYTES: u64 = 64 << 30;
/// The largest limit on a run's processes and threads.
pub(crate) const PROCESSES: u32 = 16_384;

/// Bytes in one decision, action or job output, as canonical JSON.
pub const FACT_BYTES: usize = 512 << 10;
/// Proofs named in one admission, and the latest proofs of a release that qualification looks at.
pub const RECENT_PROOFS: usize = 64;
/// Active grants of one release.
pub const GRANTS: usize = 64;
/// Actions of one institution that are queued or have started.
pub const OPEN_ACTIONS: usize = 1024;
/// Jobs in one graph.
pub const JOBS: usize = 256;
/// Edges in one graph.
pub const EDGES: usize = 4096;

/// Rounds in one request to form a candidate, those of its trials included.
pub const ROUNDS: u32 = 1000;
/// Pairs of trials with and without memory.
pub const TRIALS: u32 = 6;
/// Bytes of source text that a model is shown.
pub const MODEL_SOURCE_BYTES: usize = 128 << 10;
/// Bytes in a model's reply.
pub const MODEL_REPLY_BYTES: u64 = 512 << 10;

/// Candidates that are examined together.
pub const GROUP: usize = 256;
/// Commits in the range of one history.
pub const COMMITS: usize = 1000;
/// Evaluators that one listening custodian serves at a time.
pub const CALLERS: usize = 256;
/// Bytes in one answer of a verifier's disclosure.
pub const ANSWER_BYTES: usize = 1000;
/// Bytes in a ledger that is given out.
pub const LEDGER_BYTES: u64 = 64 << 30;
