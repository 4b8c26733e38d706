//! The protocol crate, through its public interface.

#![cfg(test)]

mod canonical;
mod conversations;
mod envelope;
mod examination;
mod guards;
mod retries;
mod schedule;
mod scores;
mod signatures;
mod simulations;
mod statistics;
mod support;
mod terms;
mod text;
mod verdicts;
