//! A real chain on loopback, with OpenZeppelin's ERC-20 at the token's address.

use std::net::{TcpListener, TcpStream};
use std::path::PathBuf;
use std::process::Command;

use serde_json::{Value, json};

use super::processes::{Daemon, wait_until};
use super::{Lab, Outcome, PROJECT, has};

pub(crate) const TOKEN: &str = "0xa61a3b3a130a9c20768eebf97e21515a6046a1fa";
const SOURCE: &str = r#"
// SPDX-License-Identifier: MIT
pragma solidity ^0.8.20;
import {ERC20} from "@openzeppelin/contracts/token/ERC20/ERC20.sol";
import {MerkleProof} from "@openzeppelin/contracts/utils/cryptography/MerkleProof.sol";
contract Coin is ERC20("Coin", "COIN") {
    uint8 fewer;
    function decimals() public view override returns (uint8) { return 18 - fewer; }
    function mint(address to, uint256 amount) external { _mint(to, amount); }
    function holds(bytes32 root, bytes32[] memory proof, uint32 index, string memory goal,
            string memory metric, uint96 bounty, uint32 duration, uint16 weight) external pure returns (bool) {
        bytes32 once = keccak256(abi.encode(index, keccak256(bytes(goal)), keccak256(bytes(metric)), bounty, duration, weight));
        return MerkleProof.verify(proof, root, keccak256(bytes.concat(once)));
    }
}"#;

pub(crate) struct Chain {
    pub(crate) url: String,
    /// The node signs for these.
    pub(crate) accounts: Vec<String>,
    /// The same contract at another address.
    pub(crate) other_token: String,
    _node: Daemon,
}

/// A 32-byte argument, from an address or hex digits.
pub(crate) fn word(hex: &str) -> String {
    format!("{:0>64}", hex.trim_start_matches("0x"))
}

/// The node's whole answer to `request`.
pub(crate) fn post(url: &str, request: &Value) -> Value {
    let flags =
        ["--silent", "--noproxy", "*", "--header", "Content-Type: application/json", "--data"];
    Outcome::of(Command::new("curl").args(flags).args([&request.to_string(), url])).exits(0).json()
}

impl Chain {
    pub(crate) fn start(lab: &Lab) -> Option<Self> {
        let modules = PathBuf::from(format!("{PROJECT}/target/ci-node/node_modules"));
        let anvil = ["amd64", "arm64"]
            .map(|kind| modules.join(format!("@foundry-rs/anvil-linux-{kind}/bin/anvil")));
        let anvil = anvil.into_iter().find(|path| path.exists());
        let anvil =
            has(anvil.is_some(), "the chain that `.ci/run` installs").then_some(anvil)??;
        lab.write("Coin.sol", SOURCE);
        let mut solc = Command::new(modules.join(".bin/solcjs"));
        solc.args([
            "--bin",
            "--optimize",
            "Coin.sol",
            "--output-dir",
            "built",
            "--base-path",
            ".",
            "--include-path",
        ]);
        Outcome::of(solc.arg(modules).current_dir(lab.path(""))).exits(0);

        let address = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap();
        let node = Daemon::start(lab.command(anvil).args([
            "--host",
            "127.0.0.1",
            "--port",
            &address.port().to_string(),
        ]));
        wait_until("the node listens", || TcpStream::connect(address).is_ok());
        let mut chain = Self {
            url: format!("http://{address}"),
            accounts: Vec::new(),
            other_token: String::new(),
            _node: node,
        };
        chain.accounts = serde_json::from_value(chain.ask("eth_accounts", json!([]))).unwrap();
        let hash = chain.send(0, None, &lab.read("built/Coin_sol_Coin.bin"));
        chain.other_token =
            chain.ask("eth_getTransactionReceipt", json!([hash]))["contractAddress"]
                .as_str()
                .unwrap()
                .into();
        let code = chain.ask("eth_getCode", json!([chain.other_token, "latest"]));
        chain.ask("anvil_setCode", json!([TOKEN, code]));
        for (token, owner) in [(TOKEN, 0), (TOKEN, 1), (&chain.other_token, 0)] {
            chain.send(
                0,
                Some(token),
                &format!("40c10f19{}{}", word(&chain.accounts[owner]), word(&"f".repeat(30))),
            );
        }
        chain.mine(3);
        Some(chain)
    }

    pub(crate) fn ask(&self, method: &str, parameters: Value) -> Value {
        let mut answer = post(
            &self.url,
            &json!({"jsonrpc": "2.0", "id": 1, "method": method, "params": parameters}),
        );
        assert!(answer.get("error").is_none(), "{answer}");
        answer["result"].take()
    }

    /// The hash of a transaction from the account numbered `from`, once it is in a block.
    pub(crate) fn send(&self, from: usize, to: Option<&str>, data: &str) -> String {
        let call = json!({"from": self.accounts[from], "to": to, "data": format!("0x{data}"), "gas": "0x400000"});
        let hash = self.ask("eth_sendTransaction", json!([call]));
        wait_until("it is mined", || {
            !self.ask("eth_getTransactionReceipt", json!([hash])).is_null()
        });
        hash.as_str().unwrap().to_owned()
    }

    pub(crate) fn mine(&self, blocks: u32) {
        self.ask("anvil_mine", json!([blocks]));
    }
}
