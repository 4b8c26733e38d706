//! What the chain says of the token, at a confirmed block.

use ruint::aliases::U256;
use serde::{Deserialize, Serialize};
use serde_json::json;
use successor_engines::keccak::Word;
use successor_protocol::Digest;
use successor_store::Home;

use super::rpc::{Node, Quantity};
use super::{Address, ChainFault, Error};
use crate::journal::chain::MAINNET;
use crate::journal::payments::{Refusal, Wallet};
use crate::journal::{Chain, Configuration, Configured, OperatorMachine};

pub(super) const TOKEN: &str = "0xa61a3b3a130a9c20768eebf97e21515a6046a1fa";
const DECIMALS: u8 = 18;

/// A chain whose id and whose token are those of the settings.
#[derive(Serialize)]
pub(crate) struct TokenState {
    chain_id: u64,
    pub(super) head: u64,
    pub(crate) confirmed_block: u64,
    block_hash: Word,
    token: &'static str,
    decimals: u8,
    pub(crate) environment: &'static str,
}

#[derive(Serialize)]
pub(crate) struct Balance {
    #[serde(flatten)]
    pub(crate) state: TokenState,
    pub(crate) wallet: String,
    pub(crate) balance_units: String,
}

#[derive(Deserialize)]
pub(super) struct Block {
    number: Quantity,
    pub(super) hash: Word,
}

/// The home's chain, and the blob of the settings that it is in.
pub(super) fn configured(home: &Home) -> Result<(Chain, Digest), Error> {
    let blob =
        home.journal::<OperatorMachine>().read(Configured::load)?.ok_or(ChainFault::NoChain)?;
    Ok((Configuration::in_blob(home, &blob)?.chain.ok_or(ChainFault::NoChain)?, blob))
}

fn tag(block: u64) -> String {
    format!("{block:#x}")
}

impl Node {
    pub(super) fn block(&self, number: u64) -> Result<Block, ChainFault> {
        let block: Block = self.ask("eth_getBlockByNumber", json!([tag(number), false]))?;
        if block.number.0 == number {
            Ok(block)
        } else {
            Err(ChainFault::RpcMalformed("eth_getBlockByNumber"))
        }
    }

    /// What a function of the token returns at `block`.
    fn call_token(
        &self,
        function: &str,
        argument: Option<Word>,
        block: u64,
    ) -> Result<Word, ChainFault> {
        let (selector, argument) =
            (Word::keccak(function.as_bytes()), argument.map(|word| hex::encode(word.0)));
        let data = format!("0x{}{}", hex::encode(&selector.0[..4]), argument.unwrap_or_default());
        self.ask("eth_call", json!([{"to": TOKEN, "data": data}, tag(block)]))
    }

    pub(super) fn token_state(&self, chain: &Chain) -> Result<TokenState, ChainFault> {
        let Quantity(chain_id) = self.ask("eth_chainId", json!([]))?;
        if chain_id != chain.chain_id {
            return Err(ChainFault::WrongChain { found: chain_id, expected: chain.chain_id });
        }
        let Quantity(head) = self.ask("eth_blockNumber", json!([]))?;
        let mut confirmed_block = (head + 1)
            .checked_sub(chain.confirmations)
            .ok_or(ChainFault::NothingConfirmed(head))?;
        if chain_id == MAINNET {
            let finalized: Block = self.ask("eth_getBlockByNumber", json!(["finalized", false]))?;
            confirmed_block = confirmed_block.min(finalized.number.0);
        }
        let block_hash = self.block(confirmed_block)?.hash;
        let code: String = self.ask("eth_getCode", json!([TOKEN, tag(confirmed_block)]))?;
        let code = hex::decode(code.trim_start_matches("0x"))
            .map_err(|_| ChainFault::RpcMalformed("eth_getCode"))?;
        if code.is_empty() || Digest::of_bytes(&code) != chain.token_code_sha256 {
            return Err(ChainFault::WrongBytecode(confirmed_block));
        } else if self.call_token("decimals()", None, confirmed_block)? != Word::padded([DECIMALS])
        {
            return Err(ChainFault::WrongDecimals);
        }
        let environment = if chain_id == MAINNET { "mainnet" } else { "test_chain" };
        Ok(TokenState {
            chain_id,
            head,
            confirmed_block,
            block_hash,
            token: TOKEN,
            decimals: DECIMALS,
            environment,
        })
    }
}

/// An address that the journal has.
pub(super) fn stored_address(home: &Home, text: &str) -> Result<Address, Error> {
    Ok(text.parse().map_err(|cause: String| successor_store::Error::damaged(home.path(), cause))?)
}

pub(crate) fn balance(home: &Home) -> Result<Balance, Error> {
    let (chain, _) = configured(home)?;
    let wallet =
        home.journal::<OperatorMachine>().read(Wallet::load)?.address.ok_or(Refusal::NoWallet)?;
    let (node, owner) = (Node::of(&chain)?, Word::padded(stored_address(home, &wallet)?.0));
    let state = node.token_state(&chain)?;
    let units = node.call_token("balanceOf(address)", Some(owner), state.confirmed_block)?;
    Ok(Balance { state, wallet, balance_units: U256::from_be_bytes(units.0).to_string() })
}
