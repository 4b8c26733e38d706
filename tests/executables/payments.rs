//! A wallet, its invoices and their receipts, on a real chain.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use serde_json::{Value, json};
use successor_operator::authority::Authority;
use successor_protocol::Digest;
use successor_protocol::fault::Party;
use successor_store::Home;

use crate::support::chain::{Chain, TOKEN, post, word};
use crate::support::provider::{Provider, send};
use crate::support::{Lab, MARKS, Outcome, readers};

/// More than 64 bits hold, and no multiple of 10,000.
const AMOUNT: u128 = 20_000_000_000_000_000_003;
const RPC_KEY: &str = "canary-5c1d7e90";
const SIGN: &str = "
import sys
from eth_account import Account
from eth_account.messages import encode_defunct
account = Account.from_key(bytes([int(sys.argv[1])]) * 32)
print('0x' + bytes(account.sign_message(encode_defunct(text=sys.argv[2])).signature).hex(), account.address)
";

/// The signature of the wallet numbered `owner` over `message`, and its address.
fn sign(lab: &Lab, owner: u8, message: &str) -> (String, String) {
    let signed = Outcome::of(lab.command(readers().unwrap()).args([
        "-c",
        SIGN,
        &owner.to_string(),
        message,
    ]))
    .exits(0)
    .stdout();
    signed
        .trim()
        .split_once(' ')
        .map(|(signature, address)| (signature.into(), address.into()))
        .unwrap()
}

fn challenge(lab: &Lab) -> String {
    lab.run(&["wallet-challenge"]).exits(0).text("message")
}

/// The command is refused, and the journal is as it was.
#[track_caller]
fn refused(lab: &Lab, words: &[&str], code: &str) -> String {
    let before = lab.json(&["verify"]).exits(0).json();
    let message = lab.run(words).refuses(code, "");
    assert!(!message.contains(RPC_KEY), "{message}");
    assert_eq!(lab.json(&["verify"]).json(), before);
    message
}

/// Changes the node's answer to one method.
type Fault = Option<(&'static str, fn(&mut Value))>;

/// A home with a wallet and an approved task, which reaches the chain through a relay.
struct Payee {
    lab: Lab,
    chain: Chain,
    fault: Arc<Mutex<Fault>>,
    settings: Value,
    wallet: String,
    task: String,
}

impl Payee {
    fn new() -> Option<Self> {
        let lab = readers().map(|_| Lab::with_tasks())?;
        let (chain, fault) = (Chain::start(&lab)?, Arc::new(Mutex::new(Fault::None)));
        let (url, wanted) = (chain.url.clone(), Arc::clone(&fault));
        let relay = Provider::start(move |_, asked, stream| {
            let (mut answer, fault) = (post(&url, &asked.body), *wanted.lock().unwrap());
            fault
                .filter(|(method, _)| asked.body["method"] == *method)
                .inspect(|(_, change)| change(&mut answer));
            send(stream, "200 OK\r\nConnection: close", &answer.to_string());
        });
        let code = chain.ask("eth_getCode", json!([TOKEN, "latest"]));
        let code = code.as_str().unwrap().as_bytes()[2..]
            .chunks(2)
            .map(|pair| u8::from_str_radix(str::from_utf8(pair).unwrap(), 16).unwrap());
        let settings = json!({"chain": {
            "rpc_url": format!("{}/{RPC_KEY}", relay.url), "chain_id": 31337, "confirmations": 3, "reinvest_bps": 2500,
            "token_code_sha256": Digest::of_bytes(&code.collect::<Vec<_>>()),
        }});
        lab.configure(&settings);
        let (signature, wallet) = sign(&lab, 1, &challenge(&lab));
        lab.run(&["wallet-bind", &signature]).exits(0);
        let task = lab.review(&lab.solve("allocation.json"), "--approve").exits(0).text("id");
        Some(Self { lab, chain, fault, settings, wallet, task })
    }

    fn invoice<'a>(&'a self, work: &'a str) -> [&'a str; 6] {
        [
            "invoice",
            work,
            "--payer",
            &self.chain.accounts[0],
            "--amount-units",
            "20000000000000000003",
        ]
    }

    /// A transfer that has all its confirmations.
    fn transfer(&self, from: usize, token: &str, to: &str, amount: u128) -> String {
        let hash =
            self.chain.send(from, Some(token), &format!("a9059cbb{}{amount:064x}", word(to)));
        self.chain.mine(2);
        hash
    }

    fn configure(&self, key: &str, value: Value) {
        let mut settings = self.settings.clone();
        settings["chain"][key] = value;
        self.lab.configure(&settings);
    }
}

fn settle<'a>(work: &'a str, hash: &'a str) -> [&'a str; 6] {
    ["settle", work, "--transaction", hash, "--log-index", "0"]
}

#[test]
#[ignore = "it needs more tools than the other tests"]
fn only_the_newest_challenge_binds_and_only_once_and_in_time() {
    let Some(lab) = readers().map(|_| Lab::new()) else { return };
    lab.json(&["init"]).exits(0);
    let (older, newest) = (challenge(&lab), challenge(&lab));
    let ((stale, address), (signature, _)) = (sign(&lab, 1, &older), sign(&lab, 1, &newest));
    refused(&lab, &["wallet-bind", &stale, "--address", &address], "WRONG_WALLET");
    refused(&lab, &["wallet-bind", &signature[..130]], "INVALID_SIGNATURE");
    assert_eq!(
        lab.run(&["wallet-bind", &signature, "--address", &address]).exits(0).text("address"),
        address.to_lowercase()
    );
    refused(&lab, &["wallet-bind", &signature], "NO_CHALLENGE");
    let (other, other_address) = sign(&lab, 2, &challenge(&lab));
    lab.run(&["wallet", "bind", &other])
        .exits(0)
        .says(&other_address.to_lowercase())
        .says("Check that");

    let (late, _) = sign(&lab, 1, &challenge(&lab));
    let later = successor_store::now().after(Duration::from_secs(601));
    let home = Home::open(&lab.home(), Party::Operator).unwrap().with_clock(move || later);
    Authority::new(&home).set_paused(true).unwrap();
    refused(&lab, &["wallet-challenge"], "PAUSED");
    Authority::new(&home).set_paused(false).unwrap();
    refused(&lab, &["wallet-bind", &late], "CHALLENGE_EXPIRED");
}

#[test]
fn settings_and_arguments_that_cannot_be_right_are_refused_before_any_node_is_asked() {
    let lab = Lab::new();
    lab.json(&["init"]).exits(0);
    refused(&lab, &["balance"], "NO_CHAIN");
    lab.json(&["pause"]).exits(0);
    for (url, id) in
        [("http://127.0.0.1:1/canary", 1), ("http://node.invalid/canary", 5), ("canary", 5)]
    {
        let chain = json!({"rpc_url": url, "chain_id": id, "token_code_sha256": "0".repeat(64)});
        lab.write("settings.json", json!({"chain": chain}).to_string());
        assert!(
            !refused(&lab, &["--json", "configure", "settings.json"], "USAGE").contains("canary")
        );
    }
    let payer = "0x70997970C51812dc3A010C7d01b50e0d17dc79C8";
    for (payer, amount) in [
        (payer, "1.5"),
        (payer, "0"),
        (payer, &"9".repeat(78)),
        (&payer.replace("C8", "C9"), "1"),
        (&payer[..40], "1"),
    ] {
        refused(&lab, &["invoice", "abcd", "--payer", payer, "--amount-units", amount], "USAGE");
    }
}

#[test]
#[ignore = "it needs more tools than the other tests"]
fn only_the_exact_confirmed_transfer_pays_an_invoice() {
    let Some(payee) = Payee::new() else { return };
    let Payee { lab, chain, wallet, task, .. } = &payee;
    let early = payee.transfer(0, TOKEN, wallet, AMOUNT);
    assert_eq!(lab.run(&["balance"]).exits(0).text("balance_units"), AMOUNT.to_string());
    refused(lab, &settle(task, &early), "NO_INVOICE");
    refused(
        lab,
        &payee.invoice(lab.solve("forecast.json")["id"].as_str().unwrap()),
        "NOT_APPROVED",
    );
    refused(lab, &["invoice", task, "--payer", wallet, "--amount-units", "1"], "OWN_WALLET");
    assert_eq!(lab.run(&payee.invoice(task)).exits(0).text("state"), "awaiting_payment");
    refused(lab, &payee.invoice(task), "INVOICE_EXISTS");
    refused(lab, &["wallet-bind", &sign(lab, 2, &challenge(lab)).0], "WALLET_FIXED");
    lab.write("mission.toml", MARKS);
    let [release, _] = lab.win("echo 2");
    refused(lab, &payee.invoice(&release), "NOT_APPROVED");
    lab.json(&["admit", &release, "--reason", "read"]).exits(0);
    lab.run(&payee.invoice(&release)).exits(0);

    let snapshot = chain.ask("evm_snapshot", json!([]));
    let undone = payee.transfer(0, TOKEN, wallet, AMOUNT);
    chain.ask("evm_revert", json!([snapshot]));
    for (code, hash) in [
        ("BEFORE_INVOICE", early),
        ("WRONG_PAYER", payee.transfer(1, TOKEN, wallet, AMOUNT)),
        ("WRONG_RECIPIENT", payee.transfer(0, TOKEN, &chain.accounts[2], AMOUNT)),
        ("UNKNOWN_TRANSACTION", undone),
        ("WRONG_TOKEN", payee.transfer(0, &chain.other_token, wallet, AMOUNT)),
        ("WRONG_AMOUNT", payee.transfer(0, TOKEN, wallet, AMOUNT + 1)),
        (
            "NOT_TRANSFER",
            chain.send(0, Some(TOKEN), &format!("095ea7b3{}{AMOUNT:064x}", word(wallet))),
        ),
        ("TRANSACTION_FAILED", payee.transfer(0, TOKEN, wallet, u128::MAX)),
    ] {
        refused(lab, &settle(task, &hash), code);
    }
    let hash = chain.send(0, Some(TOKEN), &format!("a9059cbb{}{AMOUNT:064x}", word(wallet)));
    chain.mine(1);
    refused(lab, &settle(task, &hash), "UNCONFIRMED");
    chain.mine(1);
    refused(lab, &["settle", task, "--transaction", &hash, "--log-index", "1"], "UNKNOWN_LOG");
    payee.configure("reinvest_bps", json!(1));
    refused(lab, &settle(task, &hash), "CHAIN_CHANGED");
    lab.configure(&json!({"chain": payee.settings["chain"], "allow_code_execution": true}));
    lab.json(&["pause"]).exits(0);
    refused(lab, &settle(task, &hash), "PAUSED");
    lab.json(&["resume"]).exits(0);
    lab.json(&["prune"]).exits(0);

    let paid = lab.run(&settle(task, &hash)).exits(0).json();
    let keys =
        ["confirmations", "environment", "reinvestment_earmark_units", "reinvestment_executed"];
    assert_eq!(
        json!(keys.map(|key| &paid[key])),
        json!([3, "test_chain", "5000000000000000000", false])
    );
    refused(lab, &settle(&release, &hash), "LOG_USED");
    refused(lab, &settle(task, &payee.transfer(0, TOKEN, wallet, AMOUNT)), "ALREADY_PAID");
    lab.run(&["show", task])
        .exits(0)
        .says(&hash)
        .says("realized_revenue\":{\"amount_units\":\"20000000000000000003");

    lab.json(&["backup", "home.zip"]).exits(0);
    lab.json(&["--home", "restored", "restore", "home.zip"]).exits(0);
    assert_eq!(
        lab.json(&["--home", "restored", "wallet", "list"]).json(),
        lab.json(&["wallet", "list"]).json()
    );
    lab.json(&["record", "--output", "record"]).exits(0);
    lab.audit("record", &["--output", "audit.html"]).exits(0);
    assert!(lab.read("audit.html").contains(&hash) && !lab.read("record").contains(RPC_KEY));
}

#[test]
#[ignore = "it needs more tools than the other tests"]
fn another_chain_or_token_and_a_faulty_node_are_each_refused() {
    let Some(payee) = Payee::new() else { return };
    let Payee { lab, chain, wallet, task, .. } = &payee;
    for (key, value, code) in [
        ("chain_id", json!(5), "WRONG_CHAIN"),
        ("token_code_sha256", json!("0".repeat(64)), "WRONG_BYTECODE"),
    ] {
        payee.configure(key, value);
        refused(lab, &["balance"], code);
        refused(lab, &payee.invoice(task), code);
    }
    lab.configure(&payee.settings);
    let lose_decimals = |fewer| {
        chain.ask("anvil_setStorageAt", json!([TOKEN, "0x5", format!("0x{}", word(fewer))]));
        chain.mine(4);
    };
    lose_decimals("c");
    refused(lab, &payee.invoice(task), "WRONG_DECIMALS");
    lose_decimals("0");
    lab.run(&payee.invoice(task)).exits(0);
    let hash = payee.transfer(0, TOKEN, wallet, AMOUNT);
    const RECEIPT: &str = "eth_getTransactionReceipt";
    let faults: [(&str, Fault); 7] = [
        (
            "REORGANISED",
            Some((RECEIPT, |answer| {
                answer["result"]["blockHash"] = json!(format!("0x{}", word("1")))
            })),
        ),
        (
            "REORGANISED",
            Some((RECEIPT, |answer| answer["result"]["logs"][0]["removed"] = json!(true))),
        ),
        ("RPC_EMPTY", Some(("eth_getBlockByNumber", |answer| answer["result"] = Value::Null))),
        ("RPC_MALFORMED", Some(("eth_blockNumber", |answer| answer["result"] = json!(7)))),
        (
            "RPC_ERROR",
            Some(("eth_call", |answer| {
                answer["error"] = json!({"code": 1, "message": format!("no key {RPC_KEY}")})
            })),
        ),
        (
            "RPC_TOO_LARGE",
            Some(("eth_getCode", |answer| answer["result"] = json!("0".repeat(17 << 20)))),
        ),
        ("RPC_TIMEOUT", Some((RECEIPT, |_| std::thread::sleep(Duration::from_secs(17))))),
    ];
    for (code, fault) in faults {
        *payee.fault.lock().unwrap() = fault;
        refused(lab, &settle(task, &hash), code);
    }
    *payee.fault.lock().unwrap() = None;
    lab.run(&settle(task, &hash)).exits(0);
}

#[test]
#[ignore = "it needs more tools than the other tests"]
fn on_chain_one_a_payment_must_be_finalized_too() {
    let Some(mut payee) = Payee::new() else { return };
    let (_server, port) = payee.lab.serve_tls("127.0.0.1", &payee.chain.url);
    payee.settings["chain"]["rpc_url"] = json!(format!("https://127.0.0.1:{port}"));
    payee.configure("chain_id", json!(1));
    let Payee { lab, chain, wallet, task, .. } = &payee;
    let run = |words: &[&str]| Outcome::of(lab.successor(words).env("SSL_CERT_FILE", "server.pem"));
    let name_chain = |id: u32| chain.ask("anvil_setChainId", json!([id]));
    // This node's finalized block is 64 behind its newest.
    chain.mine(70);
    name_chain(1);
    refused(lab, &payee.invoice(task), "RPC_UNREACHABLE");
    run(&payee.invoice(task)).exits(0);
    name_chain(31337);
    let hash = payee.transfer(0, TOKEN, wallet, AMOUNT);
    name_chain(1);
    run(&settle(task, &hash)).refuses("UNCONFIRMED", "");
    chain.mine(70);
    assert_eq!(run(&settle(task, &hash)).exits(0).text("environment"), "mainnet");
}
