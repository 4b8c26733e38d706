//! The three executables, driven from outside.

#![allow(clippy::unwrap_used, clippy::panic, reason = "a failed step fails its test")]

mod access;
mod attestation;
mod audit;
mod backups;
mod bad_input;
mod cheats;
mod confinement;
mod consent;
mod corpora;
mod custody;
mod development;
mod dishonest;
mod erasure;
mod examples;
mod formation;
mod forming;
mod groups;
mod health;
mod interruption;
mod layout;
mod limits;
mod migration;
mod mission_files;
mod models;
mod packs;
mod peers;
mod portable;
mod principals;
mod programs;
mod promotion;
mod rehearsal;
mod rehearsal_forgery;
mod replay;
mod replication;
mod reports;
mod resumption;
mod schemas;
mod scores;
mod support;
mod tampering;
mod verdicts;
mod verifiers;
mod workloads;
