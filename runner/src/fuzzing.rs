//! Ways in to this crate's private readers, for the fuzz targets. None may panic on any input.

use successor_protocol::v2::Serve;

use crate::Spool;
use crate::serving::Script;

pub use crate::sandbox::read_response as response;

/// Reads `text` as a shell command.
pub fn command(text: &str) {
    crate::freezing::with_answer_marks(text);
}

/// Reads a long-lived program's workload. None if it is refused.
pub fn requests(workload: &Spool, serve: Serve) -> Option<()> {
    Script::of(workload, serve, None).map(drop).ok()
}
