//! The crates' dependencies, which show who is trusted with what.

use std::collections::BTreeSet;
use std::process::Command;

use serde_json::Value;

use crate::support::Outcome;

/// Our own crates that `name` depends on, directly or not, and in tests too.
fn reached(packages: &[Value], name: &str) -> BTreeSet<String> {
    let package = packages.iter().find(|package| package["name"] == name).unwrap();
    let own =
        package["dependencies"].as_array().unwrap().iter().filter(|it| it["path"].is_string());
    let own = own.map(|dependency| dependency["name"].as_str().unwrap());
    own.flat_map(|name| reached(packages, name).into_iter().chain([name.to_owned()])).collect()
}

#[test]
fn no_role_depends_on_another_and_the_protocol_on_none() {
    let mut cargo = Command::new(env!("CARGO"));
    cargo.args(["metadata", "--no-deps", "--offline", "--format-version=1"]);
    let stdout = Outcome::of(cargo.current_dir(env!("CARGO_MANIFEST_DIR"))).exits(0).stdout();
    let metadata: Value = serde_json::from_str(&stdout).unwrap();
    let packages = metadata["packages"].as_array().unwrap();

    let shared = ["ipc", "protocol", "runner", "store"].map(|name| format!("successor-{name}"));
    for role in ["successor-operator", "successor-evaluator", "successor-custodian"] {
        assert_eq!(reached(packages, role), BTreeSet::from(shared.clone()), "{role}");
    }
    assert_eq!(reached(packages, "successor-protocol"), BTreeSet::new());
    // The runner is keyless.
    assert!(!reached(packages, "successor-runner").contains("successor-store"));
}
