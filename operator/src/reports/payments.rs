//! A wallet, its invoices and their receipts, in words.

use super::figures::tokens;
use super::table::Table;
use super::{Line, Page, Tone};
use crate::journal::payments::{Challenge, Invoice, Settlement, Statement};
use crate::payments::Address;
use successor_protocol::count;

pub(crate) fn challenged(Challenge { message, expires_at }: &Challenge) -> Page {
    let mut page = Page::from(format!(
        "Have your wallet sign this line as a personal message, by {}:",
        expires_at.to_utc()
    ));
    page.gap();
    page.push(Line::new(Tone::Strong, message));
    page.gap();
    page.push("Then give its signature and its --address to `wallet bind`.".to_owned());
    page
}

pub(crate) fn bound(address: Address, is_confirmed: bool) -> Page {
    let mut page = Page::from(format!("This home's wallet is {address}."));
    if !is_confirmed {
        page.push(Line::new(Tone::Doubtful, "Check that this is your address. A signature over other text gives one that nobody holds. Until the first invoice you can bind again."));
    }
    page
}

pub(crate) fn invoiced(invoice: &Invoice, id: &str) -> Page {
    let Invoice { work, payer, recipient, amount_units, issued_after_block, confirmations, .. } =
        invoice;
    let mut page = Page::from(format!("{payer} owes {} for {work}.", tokens(amount_units)));
    page.fact(
        "Pay exactly",
        format!("{amount_units} units, in one transfer after block {issued_after_block}"),
    );
    page.fact("To", recipient);
    page.fact("Token", format!("{} on chain {}", invoice.token, invoice.chain_id));
    page.push(format!(
        "Once it is {} deep, give its --transaction and --log-index to `wallet settle {id}`.",
        count(*confirmations, "block")
    ));
    page
}

pub(crate) fn paid(settlement: &Settlement) -> Page {
    let Settlement { amount_units, block_number, confirmations, environment, .. } = settlement;
    let rest = format!(
        "{} in block {block_number}, which is {confirmations} deep ({environment}).",
        tokens(amount_units)
    );
    let mut page = Page::from(Line::new(Tone::Good, "Paid: ").then(Tone::Plain, rest));
    if settlement.reinvestment_earmark_units != "0" {
        page.push(format!(
            "{} of it is earmarked for reinvestment. Nothing was moved.",
            tokens(&settlement.reinvestment_earmark_units)
        ));
    }
    page
}

pub(crate) fn statements(all: &[Statement]) -> Page {
    let row = |Statement { state, invoice, .. }: &Statement| {
        vec![
            invoice.work.to_string(),
            (*state).into(),
            tokens(&invoice.amount_units),
            invoice.payer.clone(),
            invoice.chain_id.to_string(),
        ]
    };
    match all {
        [] => "There is no invoice.".to_owned().into(),
        _ => Table::new(
            "Invoices, the newest first:",
            "Work|State|Amount|Payer|Chain",
            all.iter().map(row),
        )
        .page(),
    }
}
