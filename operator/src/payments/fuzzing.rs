//! Reads any bytes as what a user types about a payment, and as a node's receipt for one.

use super::Address;
use super::invoices::{Transaction, amount};
use crate::fixture::Target;

pub(crate) const PAYMENTS: Target = Target {
    seeds: || {
        let (word, address) = (format!("0x{}", "1b".repeat(32)), super::token::TOKEN);
        let log = serde_json::json!({"logIndex": "0x0", "address": address, "topics": [word], "data": word});
        let receipt = serde_json::json!({
            "transactionHash": word, "status": "0x1", "blockNumber": "0x9", "blockHash": word, "logs": [log],
        });
        let signature = format!("0x{}{}", hex::encode([1; 32]), "1b".repeat(33));
        [receipt.to_string(), address.to_owned(), signature, "1000".to_owned()]
            .map(Vec::from)
            .into()
    },
    read: |bytes| {
        let text = str::from_utf8(bytes).ok()?;
        let accepted = [
            serde_json::from_str::<Transaction>(text).is_ok(),
            text.parse::<Address>().is_ok(),
            Address::of_signer("a challenge", text).is_some(),
            amount(text).is_ok(),
        ];
        accepted.contains(&true).then_some(())
    },
};
