//! Names from earlier releases. `missions` and `sandbox` hold a few more, at their own paths.

/// The earlier name of [`builtin`](crate::builtin).
pub mod metrics {
    pub use crate::builtin::*;
}

/// The earlier names of [`judging`](crate::judging) and its items.
pub mod contest {
    pub use crate::judging::{
        Archives, CheckOutcome as Opinion, Generator, InstalledMission as Contest, Judgement,
    };
}
