//! The built-in mission's generator, engines and public cases.
//!
//! An engine is compiled in and chosen by a closed grammar, so it runs in the calling process.

mod cases;
mod engines;
mod events;
mod generator;
mod measuring;

pub use cases::{Case, bound_cases, small_cases};
pub use engines::{Aggregate, Row, aggregate};
pub use events::{Event, Rejected, read};
pub use generator::{generate, schedule};
pub use measuring::{Timing, time};
