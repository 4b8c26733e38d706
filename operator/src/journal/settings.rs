//! A home's settings. They lie outside the journal, which auditors get to read.

use std::path::PathBuf;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use successor_protocol::v2::is_absent;
use successor_protocol::{Digest, Version, canonical};
use successor_store::Home;

use super::endpoint::{ResponseFormat, TokenField};
use super::{Chain, Configured, OperatorMachine};

#[derive(Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Configuration {
    schema_version: Version<1>,
    /// A shell command that prints the recovery key as 64 hex digits.
    pub(crate) recovery_key_command: Option<String>,
    /// Where packs go.
    pub(crate) pack_targets: Vec<Target>,
    /// Where a model's Chat Completions API starts, such as `http://127.0.0.1:8080/v1`.
    pub(crate) llm_url: Option<String>,
    /// The model's name there.
    pub(crate) llm_model: Option<String>,
    /// Seconds for a whole request, from 1 to 7200. The default is 120.
    pub(crate) llm_timeout: Option<u32>,
    /// The longest reply with its thoughts, from 1 to 1048576 tokens. The default is 4096.
    pub(crate) max_output_tokens: Option<u32>,
    pub(crate) llm_token_field: TokenField,
    pub(crate) llm_response_format: ResponseFormat,
    /// The variable that holds the API key. The default is `SUCCESSOR_LLM_KEY`.
    pub(crate) llm_key_env: Option<String>,
    /// Whether source files may be sent to another host.
    pub(crate) allow_remote_llm: bool,
    /// Whether a code task may run its Python, in the sandbox.
    #[serde(skip_serializing_if = "is_absent")]
    pub(crate) allow_code_execution: bool,
    /// Where invoices are paid.
    #[serde(skip_serializing_if = "is_absent")]
    pub(crate) chain: Option<Chain>,
    /// A label for these settings, which nothing reads.
    #[serde(skip_serializing_if = "is_absent")]
    name: Option<String>,
}

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Target {
    /// An existing folder.
    pub(crate) path: PathBuf,
    /// Whether it is a mounted share, which is tried after every local disk.
    #[serde(default)]
    pub(crate) network: bool,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Salted {
    configuration: Configuration,
    /// Keeps a reader of the journal from checking guessed settings against the blob's digest.
    salt: Digest,
}

impl Configuration {
    pub(crate) fn of(home: &Home) -> Result<Self, successor_store::Error> {
        let blob = home.journal::<OperatorMachine>().read(Configured::load)?;
        Ok(blob.map(|blob| Self::in_blob(home, &blob)).transpose()?.unwrap_or_default())
    }

    /// The settings that the home has or once had in `blob`.
    pub(crate) fn in_blob(home: &Home, blob: &Digest) -> Result<Self, successor_store::Error> {
        Ok(home.blobs().read_json::<Salted>(blob)?.configuration)
    }

    /// The bytes of the blob that stores these settings.
    pub(crate) fn into_blob(self) -> Result<Vec<u8>, successor_store::Error> {
        let salt = Digest::from_bytes(successor_store::random()?);
        Ok(canonical::to_bytes(&Salted { configuration: self, salt })?)
    }
}
