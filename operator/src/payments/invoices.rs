//! Invoices for approved work, and the transfers that pay them.

use ruint::aliases::U256;
use serde::Deserialize;
use serde_json::json;
use successor_engines::keccak::Word;
use successor_store::Home;

use super::rpc::{Node, Quantity};
use super::token::{TOKEN, TokenState, configured, stored_address};
use super::{Address, ChainFault, Error, record};
use crate::authority::lookup::Wanted;
use crate::authority::{Code, ReleaseRow};
use crate::journal::payments::{
    Invoice, InvoiceRow, PaymentStep, Refusal, Settlement, Statement, Wallet, Work,
};
use crate::journal::{self, Configuration, OperatorMachine};
use crate::tasks;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Transaction {
    transaction_hash: Word,
    status: Quantity,
    block_number: Quantity,
    block_hash: Word,
    logs: Vec<Log>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Log {
    log_index: Quantity,
    #[serde(default)]
    removed: bool,
    address: Address,
    topics: Vec<Word>,
    data: String,
}

/// An amount as a user types it.
pub(crate) fn amount(text: &str) -> Result<U256, &'static str> {
    let digits =
        Some(text.trim()).filter(|digits| digits.bytes().all(|byte| byte.is_ascii_digit()));
    let amount = digits
        .and_then(|digits| U256::from_str_radix(digits, 10).ok())
        .filter(|amount| !amount.is_zero());
    amount.ok_or(
        "expected a whole number of the smallest units, from 1; one token is 1000000000000000000",
    )
}

/// The task, or else the release, that `wanted` names.
pub(crate) fn find_work(home: &Home, wanted: Wanted<'_>) -> Result<Work, Error> {
    Ok(home.journal::<OperatorMachine>().read(|state| {
        let releases = wanted.all::<ReleaseRow, _>(state)?;
        match (tasks::find_in(state, wanted.prefix)?, releases.is_empty()) {
            (Some(task), true) => Ok(Work::Task(task.id)),
            (Some(_), false) => Err(journal::Error::AmbiguousId(wanted.prefix.into())),
            (None, true) => Err(journal::Error::UnknownId(wanted.prefix.into())),
            (None, false) => {
                let (institution_id, release) = wanted.only(releases, Code::UnknownRelease)?;
                Ok(Work::Release { institution_id, release })
            }
        }
    })?)
}

pub(crate) fn statements(home: &Home) -> Result<Vec<Statement>, Error> {
    let rows = home
        .journal::<OperatorMachine>()
        .read(|state| state.with_prefix::<InvoiceRow>("", usize::MAX))?;
    let mut all: Vec<_> = rows.into_iter().map(Statement::from).collect();
    all.sort_by_key(|statement| std::cmp::Reverse(statement.invoice.issued_after_block));
    Ok(all)
}

pub(crate) fn invoice(
    home: &Home,
    work: Work,
    payer: Address,
    amount: U256,
) -> Result<Statement, Error> {
    let recipient = home.journal::<OperatorMachine>().read(|state| {
        work.refuses_invoice(state, &payer.to_string())?.map_or(Ok(()), Err)?;
        Ok::<_, Error>(Wallet::load(state)?.address.ok_or(Refusal::NoWallet)?)
    })?;
    let (chain, settings) = configured(home)?;
    let invoice = Invoice {
        work,
        payer: payer.to_string(),
        recipient,
        amount_units: amount.to_string(),
        token: TOKEN.into(),
        chain_id: chain.chain_id,
        token_code_sha256: chain.token_code_sha256,
        confirmations: chain.confirmations,
        reinvest_bps: chain.reinvest_bps,
        settings,
        issued_after_block: Node::of(&chain)?.token_state(&chain)?.head,
    };
    record(home, PaymentStep::Invoiced(Box::new(invoice.clone())))?;
    Ok(InvoiceRow { invoice, settlement: None }.into())
}

/// Records that the log at `index` in the transaction `hash` pays the invoice for `work`.
pub(crate) fn settle(home: &Home, work: Work, hash: Word, index: u64) -> Result<Settlement, Error> {
    let invoice = home.journal::<OperatorMachine>().read(|state| {
        let row = work.invoice(state)?.ok_or_else(|| Refusal::NoInvoice(work.clone()))?;
        row.refuses_log(state, &hash.to_string(), index)?.map_or(Ok(()), Err)?;
        Ok::<_, Error>(row.invoice)
    })?;
    let (chain, settings) = configured(home)?;
    journal::open_blob(home, &invoice.settings)?;
    if Configuration::in_blob(home, &invoice.settings)?.chain.as_ref() != Some(&chain) {
        return Err(ChainFault::ChainChanged.into());
    }
    let node = Node::of(&chain)?;
    let state = node.token_state(&chain)?;
    let transaction = confirmed_transaction(&node, &state, hash)?;
    let paid = transaction.transfer(
        index,
        [stored_address(home, &invoice.payer)?, stored_address(home, &invoice.recipient)?],
    )?;
    // Dividing first keeps the product within 256 bits, and the rest is added back.
    let (whole, share) = (U256::from(10_000), U256::from(invoice.reinvest_bps));
    let earmark = paid / whole * share + paid % whole * share / whole;
    let settlement = Settlement {
        transaction_hash: hash.to_string(),
        log_index: index,
        block_number: transaction.block_number.0,
        block_hash: transaction.block_hash.to_string(),
        confirmations: state.head - transaction.block_number.0 + 1,
        amount_units: paid.to_string(),
        environment: state.environment.into(),
        reinvestment_earmark_units: earmark.to_string(),
        reinvestment_executed: false,
    };
    record(home, PaymentStep::Paid { work, settings, settlement: Box::new(settlement.clone()) })
        .map(|()| settlement)
}

fn confirmed_transaction(
    node: &Node,
    state: &TokenState,
    hash: Word,
) -> Result<Transaction, ChainFault> {
    const METHOD: &str = "eth_getTransactionReceipt";
    let transaction: Transaction =
        node.ask(METHOD, json!([hash])).map_err(|fault| match fault {
            ChainFault::RpcEmpty(_) => ChainFault::UnknownTransaction,
            other => other,
        })?;
    let (found, confirmed) = (transaction.block_number.0, state.confirmed_block);
    Err(match transaction {
        _ if transaction.transaction_hash != hash => ChainFault::RpcMalformed(METHOD),
        _ if transaction.status.0 != 1 => ChainFault::TransactionFailed,
        _ if found > confirmed => ChainFault::Unconfirmed { found, confirmed },
        _ if node.block(found)?.hash != transaction.block_hash => ChainFault::Reorganised,
        _ => return Ok(transaction),
    })
}

impl Transaction {
    /// The amount of the log at `index`, if that is the token's transfer between these two.
    fn transfer(&self, index: u64, [payer, recipient]: [Address; 2]) -> Result<U256, ChainFault> {
        let indexes = self.logs.iter().take(20).map(|log| log.log_index.0.to_string());
        let unknown = || {
            ChainFault::UnknownLog(
                indexes.reduce(|list, next| format!("{list}, {next}")).unwrap_or("none".into()),
            )
        };
        let log = self.logs.iter().find(|log| log.log_index.0 == index).ok_or_else(unknown)?;
        let event = Word::keccak(b"Transfer(address,address,uint256)");
        Err(match (&log.topics[..], log.data.parse::<Word>()) {
            _ if log.removed => ChainFault::Reorganised,
            _ if log.address.to_string() != TOKEN => ChainFault::WrongToken(log.address),
            (&[kind, from, to], Ok(amount)) if kind == event => match () {
                () if from != Word::padded(payer.0) => ChainFault::WrongPayer(payer),
                () if to != Word::padded(recipient.0) => ChainFault::WrongRecipient(recipient),
                () => return Ok(U256::from_be_bytes(amount.0)),
            },
            _ => ChainFault::NotTransfer,
        })
    }
}
