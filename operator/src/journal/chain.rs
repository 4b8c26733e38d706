//! The settings of the chain on which a home is paid.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use successor_protocol::Digest;
use ureq::http::Uri;

use super::endpoint::is_loopback;

pub(crate) const MAINNET: u64 = 1;

#[derive(Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Chain {
    /// A node's JSON-RPC address. It often holds a key, so no record or message has it.
    pub(crate) rpc_url: String,
    pub(crate) chain_id: u64,
    /// The SHA-256 of the token's deployed code.
    pub(crate) token_code_sha256: Digest,
    /// How many blocks a payment must be deep, counting its own.
    #[serde(default = "twelve")]
    pub(crate) confirmations: u64,
    /// The share of each payment that its receipt earmarks, in hundredths of a percent.
    #[serde(default)]
    pub(crate) reinvest_bps: u16,
}

fn twelve() -> u64 {
    12
}

impl Chain {
    /// Whether the node is on this host. The error says which setting is wrong.
    pub(crate) fn is_local(&self) -> Result<bool, &'static str> {
        if self.chain_id == 0
            || !(1..=10_000).contains(&self.confirmations)
            || self.reinvest_bps > 10_000
        {
            return Err(
                "`chain` takes a `chain_id` from 1, `confirmations` from 1 to 10000 and `reinvest_bps` up to 10000",
            );
        }
        let uri = self.rpc_url.trim().parse::<Uri>().ok().filter(|uri| uri.host().is_some());
        let is_local = uri.as_ref().and_then(Uri::host).is_some_and(is_loopback);
        match uri.as_ref().and_then(Uri::scheme_str) {
            Some("https") => Ok(is_local),
            Some("http") if is_local && self.chain_id != MAINNET => Ok(true),
            _ => Err(
                "`rpc_url` takes an https URL; http will do only on loopback, and never for chain 1",
            ),
        }
    }
}
