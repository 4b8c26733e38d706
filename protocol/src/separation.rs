//! How far apart the three processes ran.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::Digest;
use crate::receipt::Custody;

/// The earlier name of [`ProcessLocation`].
pub use ProcessLocation as Seat;

/// Where a process says that it runs.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(rename = "Seat")]
pub struct ProcessLocation {
    /// A hash of the running kernel's boot id, which containers on one host share.
    pub machine: Digest,
    /// The effective user id.
    pub account: u32,
}

/// What lay between two processes.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema, strum::Display)]
#[serde(rename_all = "snake_case")]
pub enum Distance {
    /// Nothing: each could read the other's files.
    #[strum(to_string = "the same account")]
    SameAccount,
    /// The permissions of one host, which do not bind its root.
    #[strum(to_string = "another account")]
    OtherAccount,
    /// A network.
    #[strum(to_string = "another host")]
    OtherHost,
}

impl ProcessLocation {
    fn to(self, other: Self) -> Distance {
        match (self.machine == other.machine, self.account == other.account) {
            (false, _) => Distance::OtherHost,
            (_, false) => Distance::OtherAccount,
            _ => Distance::SameAccount,
        }
    }
}

/// The distances that the evaluator found. They say nothing about who controls an account.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Separation {
    /// From the operator to the evaluator.
    pub evaluator: Distance,
    /// From the operator to the custodian.
    pub custodian: Distance,
    /// From the evaluator to the custodian.
    pub evaluator_to_custodian: Distance,
}

impl Separation {
    /// The distances between three processes that run in these places.
    pub fn of(
        operator: ProcessLocation,
        evaluator: ProcessLocation,
        custodian: ProcessLocation,
    ) -> Self {
        Self {
            evaluator: operator.to(evaluator),
            custodian: operator.to(custodian),
            evaluator_to_custodian: evaluator.to(custodian),
        }
    }

    /// The custody that these distances give. An operator who shares an account with the evaluator
    /// or with the custodian could read the workloads.
    pub fn custody(self) -> Custody {
        if [self.evaluator, self.custodian].contains(&Distance::SameAccount) {
            Custody::SameOperator
        } else {
            Custody::Separate
        }
    }
}
