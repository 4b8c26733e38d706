//! The three executables, driven from outside.

#![allow(clippy::unwrap_used, clippy::panic, reason = "a failed step fails its test")]

/// Skips the test on a host that lacks this program, unless `CI` is set.
macro_rules! needs {
    ($program:literal) => {
        if !crate::support::has(crate::support::is_on_path($program), $program) {
            return;
        }
    };
}

mod access;
mod action;
mod agreement_setup;
mod agreements;
mod ascension;
mod attestation;
mod audit;
mod backups;
mod bad_input;
mod builds;
mod cheats;
mod confinement;
mod consent;
mod console;
mod corpora;
mod crashes;
mod custody;
mod damage;
mod datasets;
mod development;
mod dishonest;
mod erasure;
mod examples;
mod exports;
mod faults;
mod fixtures;
mod folders;
mod formation;
mod forming;
mod groups;
mod guides;
mod health;
mod history;
mod improvement;
mod interruption;
mod layout;
mod learning;
mod limits;
mod long_lived;
mod long_lived_cheats;
mod manual;
mod metrics;
mod migration;
mod mission_files;
mod models;
mod notes;
mod ordinary_programs;
mod outputs;
mod packs;
mod pages;
mod payments;
mod peers;
mod portable;
mod principals;
mod printed_commands;
mod programs;
mod promotion;
mod protocols;
mod ranking;
mod rehearsal;

mod rehearsal_forgery;
mod replay;
mod replication;
mod reports;
mod resumption;
mod reviewing;
mod run_options;
mod schemas;
mod scores;
mod servers;
mod service;
mod snapshots;
mod storage;
mod support;
mod tampering;
mod task_engines;
mod task_routes;
mod tasks;
mod terminal;
mod toolchains;
mod transfer;
mod trials;
mod upgrade;
mod verdicts;
mod verifiers;
mod workloads;
