//! The errors of binding a wallet, invoicing and settling.

use super::Address;
use crate::examination;
use crate::journal::payments::Refusal;

/// Why nothing was recorded.
#[derive(Debug, thiserror::Error)]
pub(crate) enum Error {
    #[error(transparent)]
    Home(examination::Error),
    #[error(transparent)]
    Refused(#[from] Refusal),
    #[error(transparent)]
    Chain(#[from] ChainFault),
}

/// What is wrong with a signature, the node, the token or a transaction. Its name is its code.
#[derive(Debug, thiserror::Error, strum::IntoStaticStr)]
#[strum(serialize_all = "SCREAMING_SNAKE_CASE")]
pub(crate) enum ChainFault {
    #[error(
        "that is no signature: expected 0x and 130 hex digits, as a wallet gives for a personal message"
    )]
    InvalidSignature,
    #[error(
        "{0} did not sign the newest challenge; its whole text must be signed, with no line end added"
    )]
    WrongWallet(Address),
    #[error("this home's settings have no `chain`")]
    NoChain,
    #[error("the `chain` settings are not those that the invoice was issued under")]
    ChainChanged,
    #[error("the node could not be reached, or has no valid certificate")]
    RpcUnreachable,
    #[error("the node did not answer `{0}` within 15 seconds")]
    RpcTimeout(&'static str),
    #[error("the node's answer to `{0}` is larger than 16 MiB")]
    RpcTooLarge(&'static str),
    #[error("the node answered `{0}` with null")]
    RpcEmpty(&'static str),
    #[error("the node refused `{0}`: {1}")]
    RpcError(&'static str, String),
    #[error("the node's answer to `{0}` is not what that method gives")]
    RpcMalformed(&'static str),
    #[error("the node is on chain {found}, and the settings name chain {expected}")]
    WrongChain { found: u64, expected: u64 },
    #[error("the token's code at block {0} does not have the SHA-256 that the settings name")]
    WrongBytecode(u64),
    #[error("the token does not have 18 decimals")]
    WrongDecimals,
    #[error("the chain ends at block {0}, so none is confirmed")]
    NothingConfirmed(u64),
    #[error("the node knows no such transaction, or it is still pending")]
    UnknownTransaction,
    #[error("the transaction failed")]
    TransactionFailed,
    #[error("the transaction is in block {found}, and only blocks up to {confirmed} are confirmed")]
    Unconfirmed { found: u64, confirmed: u64 },
    #[error("the transaction's block is no longer part of the chain")]
    Reorganised,
    #[error(
        "the transaction has no log with that index, which counts within its block; its indexes are: {0}"
    )]
    UnknownLog(String),
    #[error("that log is from {0}, and not from the token")]
    WrongToken(Address),
    #[error("that log is no transfer")]
    NotTransfer,
    #[error("the transfer is not from the invoice's payer, {0}")]
    WrongPayer(Address),
    #[error("the transfer is not to this home's wallet, {0}")]
    WrongRecipient(Address),
}

impl<Cause: Into<examination::Error>> From<Cause> for Error {
    fn from(cause: Cause) -> Self {
        Self::Home(cause.into())
    }
}

impl Error {
    /// The name of this kind of error, for scripts.
    pub(crate) fn code(&self) -> &'static str {
        match self {
            Self::Home(error) => error.code(),
            Self::Refused(refusal) => refusal.into(),
            Self::Chain(fault) => fault.into(),
        }
    }
}
