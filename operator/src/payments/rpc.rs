//! Asks a node, over JSON-RPC. Its address may hold a key, so no error repeats any of it.

use std::time::Duration;

use serde::Deserialize;
use serde::de::{DeserializeOwned, Error as _};
use serde_json::value::RawValue;
use serde_json::{Value, json};

use super::{ChainFault, Error};
use crate::examination;
use crate::journal::Chain;
use crate::journal::endpoint::{http_agent, require_usable_proxy};

const DEADLINE: Duration = Duration::from_secs(15);
const REPLY_BYTES: u64 = 16 << 20;

pub(super) struct Node {
    agent: ureq::Agent,
    url: String,
}

/// A number as a node writes it: `0x` and hex.
#[derive(Clone, Copy)]
pub(super) struct Quantity(pub(super) u64);

#[derive(Deserialize)]
struct Reply<'a> {
    #[serde(borrow)]
    result: Option<&'a RawValue>,
    error: Option<Complaint>,
    id: Option<u64>,
}

#[derive(Deserialize)]
struct Complaint {
    #[serde(default)]
    message: String,
}

impl<'de> Deserialize<'de> for Quantity {
    fn deserialize<D: serde::Deserializer<'de>>(source: D) -> Result<Self, D::Error> {
        let text = String::deserialize(source)?;
        let number =
            text.strip_prefix("0x").and_then(|digits| u64::from_str_radix(digits, 16).ok());
        // A larger number could not be journalled.
        let number = number.filter(|number| *number <= successor_protocol::limits::JSON_INTEGER);
        number.map(Self).ok_or_else(|| D::Error::custom("expected a quantity"))
    }
}

impl Node {
    pub(super) fn of(chain: &Chain) -> Result<Self, Error> {
        let is_local = chain.is_local().map_err(|why| examination::Error::Usage(why.into()))?;
        (!is_local).then(require_usable_proxy).transpose().map_err(examination::Error::Usage)?;
        Ok(Self { agent: http_agent(DEADLINE, !is_local), url: chain.rpc_url.trim().to_owned() })
    }

    pub(super) fn ask<T: DeserializeOwned>(
        &self,
        method: &'static str,
        parameters: Value,
    ) -> Result<T, ChainFault> {
        let request =
            json!({"jsonrpc": "2.0", "id": 1, "method": method, "params": parameters}).to_string();
        let exchange = || {
            let mut response =
                self.agent.post(&self.url).content_type("application/json").send(request)?;
            Ok((
                response.status().as_u16(),
                response.body_mut().with_config().limit(REPLY_BYTES).read_to_vec()?,
            ))
        };
        let (status, bytes) = exchange().map_err(|error| match error {
            ureq::Error::Timeout(_) => ChainFault::RpcTimeout(method),
            ureq::Error::BodyExceedsLimit(_) => ChainFault::RpcTooLarge(method),
            ureq::Error::Protocol(_) => ChainFault::RpcMalformed(method),
            _ => ChainFault::RpcUnreachable,
        })?;
        match serde_json::from_slice(&bytes) {
            Ok(Reply { error: Some(complaint), .. }) => {
                Err(ChainFault::RpcError(method, self.without_url(&complaint.message)))
            }
            _ if status != 200 => Err(ChainFault::RpcError(method, format!("status {status}"))),
            Ok(Reply { id: Some(1), result: None, .. }) => Err(ChainFault::RpcEmpty(method)),
            Ok(Reply { id: Some(1), result: Some(result), .. }) => {
                serde_json::from_str(result.get()).map_err(|_| ChainFault::RpcMalformed(method))
            }
            _ => Err(ChainFault::RpcMalformed(method)),
        }
    }

    /// The start of what the node `said`, without any part of its address that could be a key.
    fn without_url(&self, said: &str) -> String {
        let parts =
            self.url.split(['/', ':', '@', '?', '&', '=', '.']).filter(|part| part.len() >= 6);
        format!("{:.300}", parts.fold(said.to_owned(), |said, part| said.replace(part, "[hidden]")))
    }
}
