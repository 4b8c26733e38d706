//! A home's wallet, its invoices and their receipts. Addresses, hashes and amounts are the text
//! that a chain uses, in lower case.

use serde::{Deserialize, Serialize};
use successor_protocol::{Digest, Id, Name, Timestamp};
use successor_store::Error;
use successor_store::journal::{Row, State};

use super::Configured;
use super::tasks::{TaskRow, TaskState};
use crate::institution::{self, InstitutionReader, registry};

const SOLE: &str = "home";

/// Something that may be invoiced.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
pub enum Work {
    Task(Id),
    Release { institution_id: Name, release: Digest },
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Challenge {
    pub message: String,
    pub expires_at: Timestamp,
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Invoice {
    pub work: Work,
    pub payer: String,
    pub recipient: String,
    pub amount_units: String,
    pub token: String,
    pub chain_id: u64,
    pub token_code_sha256: Digest,
    pub confirmations: u64,
    pub reinvest_bps: u16,
    /// The blob with the settings that it was issued under. Their RPC address stays in there.
    pub settings: Digest,
    pub issued_after_block: u64,
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Settlement {
    pub transaction_hash: String,
    pub log_index: u64,
    pub block_number: u64,
    pub block_hash: String,
    pub confirmations: u64,
    pub amount_units: String,
    pub environment: String,
    pub reinvestment_earmark_units: String,
    pub reinvestment_executed: bool,
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
pub enum PaymentStep {
    Challenged(Challenge),
    Bound {
        address: String,
        signature: String,
    },
    Invoiced(Box<Invoice>),
    /// `settings` are those under which the chain was read.
    Paid {
        work: Work,
        settings: Digest,
        settlement: Box<Settlement>,
    },
    /// A task was signed over to a job of a plan.
    Delivered {
        task_id: Id,
        plan_root: String,
        job_index: usize,
        result_hash: String,
    },
}

#[derive(Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Wallet {
    pub address: Option<String>,
    /// The newest challenge, until it is answered.
    pub challenge: Option<Challenge>,
    pub has_invoiced: bool,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct InvoiceRow {
    pub invoice: Invoice,
    pub settlement: Option<Settlement>,
}

/// An invoice, and its receipt once it is paid.
#[derive(Serialize)]
pub struct Statement {
    pub state: &'static str,
    #[serde(flatten)]
    pub invoice: Invoice,
    pub settlement: Option<Settlement>,
}

impl From<InvoiceRow> for Statement {
    fn from(InvoiceRow { invoice, settlement }: InvoiceRow) -> Self {
        Self {
            state: if settlement.is_some() { "paid" } else { "awaiting_payment" },
            invoice,
            settlement,
        }
    }
}

/// The work that a log has paid for.
#[derive(Serialize, Deserialize)]
struct UsedLog(Work);

/// Why a step is not journalled. Its name is its code.
#[derive(Debug, thiserror::Error, strum::IntoStaticStr)]
#[strum(serialize_all = "SCREAMING_SNAKE_CASE")]
pub enum Refusal {
    #[error("the home is paused")]
    Paused,
    #[error("the home's settings changed while the chain was read")]
    SettingsChanged,
    #[error("no challenge awaits an answer; each can be used once")]
    NoChallenge,
    #[error("the challenge expired at {}", .0.to_utc())]
    ChallengeExpired(Timestamp),
    #[error("this home has invoices to {0}, so it cannot change its wallet")]
    WalletFixed(String),
    #[error("this home has no wallet")]
    NoWallet,
    #[error("the home's wallet changed while the chain was read")]
    WalletChanged,
    #[error("{0} is neither an approved task nor an admitted release")]
    NotApproved(Work),
    #[error("the payer is this home's own wallet")]
    OwnWallet,
    #[error("{0} has an invoice already")]
    InvoiceExists(Work),
    #[error("{0} has no invoice")]
    NoInvoice(Work),
    #[error("that log has paid for {0} already")]
    LogUsed(Work),
    #[error("the invoice for {0} is paid already")]
    AlreadyPaid(Work),
    #[error(
        "the transaction is in block {found}, and the invoice was issued after block {issued_after}"
    )]
    BeforeInvoice { found: u64, issued_after: u64 },
    #[error("the transfer is of {found} units, and the invoice is for {expected}")]
    WrongAmount { found: String, expected: String },
}

impl Row for Wallet {
    const TABLE: &'static str = "wallet";
    type Key = str;
}

impl Row for InvoiceRow {
    const TABLE: &'static str = "invoice";
    type Key = str;
}

impl Row for UsedLog {
    const TABLE: &'static str = "used-log";
    type Key = str;
}

impl std::fmt::Display for Work {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Task(id) => write!(formatter, "task {}", id.short()),
            Self::Release { institution_id, release } => {
                write!(formatter, "release {} of `{institution_id}`", release.short())
            }
        }
    }
}

impl Work {
    fn key(&self) -> String {
        match self {
            Self::Task(id) => id.to_string(),
            Self::Release { institution_id, release } => format!("{release}/{institution_id}"),
        }
    }

    pub fn invoice(&self, state: &State<'_>) -> Result<Option<InvoiceRow>, Error> {
        state.get(self.key().as_str())
    }

    fn is_approved(&self, state: &State<'_>) -> Result<bool, Error> {
        Ok(match self {
            Self::Task(id) => {
                state.get::<TaskRow>(id)?.is_some_and(|task| task.state == TaskState::Completed)
            }
            Self::Release { institution_id, release } => {
                match InstitutionReader::or_blank(state, institution_id)?.admitted(release) {
                    Err(institution::Error::Store(error)) => return Err(error),
                    checked => checked.is_ok(),
                }
            }
        })
    }

    /// What stands against invoicing this to `payer`, whatever the chain says.
    pub fn refuses_invoice(
        &self,
        state: &State<'_>,
        payer: &str,
    ) -> Result<Option<Refusal>, Error> {
        Ok(Some(match Wallet::load(state)?.address {
            _ if registry::is_paused(state)? => Refusal::Paused,
            _ if self.invoice(state)?.is_some() => Refusal::InvoiceExists(self.clone()),
            _ if !self.is_approved(state)? => Refusal::NotApproved(self.clone()),
            None => Refusal::NoWallet,
            Some(own) if own == payer => Refusal::OwnWallet,
            Some(_) => return Ok(None),
        }))
    }
}

impl Wallet {
    pub fn load(state: &State<'_>) -> Result<Self, Error> {
        Ok(state.get(SOLE)?.unwrap_or_default())
    }
}

impl InvoiceRow {
    fn log_key(&self, transaction: &str, index: u64) -> String {
        format!("{}/{transaction}/{index}", self.invoice.chain_id)
    }

    /// What stands against paying this with a log, whatever the chain says of it.
    pub fn refuses_log(
        &self,
        state: &State<'_>,
        transaction: &str,
        index: u64,
    ) -> Result<Option<Refusal>, Error> {
        Ok(Some(match state.get(self.log_key(transaction, index).as_str())? {
            _ if registry::is_paused(state)? => Refusal::Paused,
            Some(UsedLog(work)) => Refusal::LogUsed(work),
            None if self.settlement.is_some() => Refusal::AlreadyPaid(self.invoice.work.clone()),
            None => return Ok(None),
        }))
    }
}

impl PaymentStep {
    /// What stands against this step, if anything.
    pub fn refusal(&self, state: &State<'_>) -> Result<Option<Refusal>, Error> {
        let wallet = Wallet::load(state)?;
        let changed = |settings| {
            Ok::<_, Error>(
                (Configured::load(state)? != Some(settings)).then_some(Refusal::SettingsChanged),
            )
        };
        Ok(match self {
            _ if registry::is_paused(state)? => Some(Refusal::Paused),
            Self::Challenged(_) => None,
            Self::Bound { address, .. } => match wallet.challenge {
                None => Some(Refusal::NoChallenge),
                Some(Challenge { expires_at, .. }) if state.now() >= expires_at => {
                    Some(Refusal::ChallengeExpired(expires_at))
                }
                Some(_) => wallet
                    .address
                    .filter(|own| wallet.has_invoiced && own != address)
                    .map(Refusal::WalletFixed),
            },
            Self::Invoiced(invoice) => {
                let moved = (wallet.address.as_ref() != Some(&invoice.recipient))
                    .then_some(Refusal::WalletChanged);
                invoice
                    .work
                    .refuses_invoice(state, &invoice.payer)?
                    .or(moved)
                    .or(changed(invoice.settings)?)
            }
            Self::Paid { work, settings, settlement } => {
                let Some(row) = work.invoice(state)? else {
                    return Ok(Some(Refusal::NoInvoice(work.clone())));
                };
                let (found, issued_after) =
                    (settlement.block_number, row.invoice.issued_after_block);
                let early = (found <= issued_after)
                    .then_some(Refusal::BeforeInvoice { found, issued_after });
                let (found, expected) =
                    (settlement.amount_units.clone(), row.invoice.amount_units.clone());
                let wrong = (found != expected).then_some(Refusal::WrongAmount { found, expected });
                let used =
                    row.refuses_log(state, &settlement.transaction_hash, settlement.log_index)?;
                used.or(early).or(wrong).or(changed(*settings)?)
            }
            Self::Delivered { task_id, .. } => {
                let work = Work::Task(*task_id);
                (!work.is_approved(state)?).then_some(Refusal::NotApproved(work))
            }
        })
    }

    /// The rules are part of applying the step, so that an audit repeats them.
    pub(super) fn apply(&self, state: &mut State<'_>) -> Result<(), Error> {
        if let Some(refusal) = self.refusal(state)? {
            return Err(
                state.inconsistent(format_args!("a payment's step was taken, though {refusal}"))
            );
        }
        let wallet = Wallet::load(state)?;
        match self {
            Self::Challenged(challenge) => {
                state.put(SOLE, &Wallet { challenge: Some(challenge.clone()), ..wallet })
            }
            Self::Bound { address, .. } => state
                .put(SOLE, &Wallet { address: Some(address.clone()), challenge: None, ..wallet }),
            Self::Invoiced(invoice) => {
                state.put(SOLE, &Wallet { has_invoiced: true, ..wallet })?;
                state.put(
                    invoice.work.key().as_str(),
                    &InvoiceRow { invoice: *invoice.clone(), settlement: None },
                )
            }
            Self::Paid { work, settlement, .. } => {
                let row: InvoiceRow = state.require(work.key().as_str())?;
                let log = row.log_key(&settlement.transaction_hash, settlement.log_index);
                state.put(log.as_str(), &UsedLog(work.clone()))?;
                state.put(
                    work.key().as_str(),
                    &InvoiceRow { settlement: Some(*settlement.clone()), ..row },
                )
            }
            Self::Delivered { .. } => Ok(()),
        }
    }
}
