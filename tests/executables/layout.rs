//! Who may depend on whom: the crates, and the modules inside them.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;
use std::process::Command;

use serde_json::Value;

use crate::support::{Outcome, files_under};

/// The operator's modules, from the ground up. Each may import only from those that are named before
/// it, so the order within a floor counts too.
const FLOORS: [&[&str]; 8] = [
    &["compat", "fixture", "journal"],
    &["authority", "jobs"],
    &["examination", "development"],
    &["formation", "promotion", "tasks", "payments", "agreements"],
    &["continuity", "auditing"],
    &["reports"],
    &["console", "cli"],
    &["fuzzing"],
];

/// Our own crates that `name` depends on, directly or not, and in tests too.
fn reached(packages: &[Value], name: &str) -> BTreeSet<String> {
    let package = packages.iter().find(|package| package["name"] == name).unwrap();
    let dependencies = package["dependencies"].as_array().unwrap().iter();
    let own = dependencies.filter(|dependency| dependency["path"].is_string());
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

    for (name, expected) in [
        (
            "operator",
            &["authority", "engines", "ipc", "protocol", "reports", "runner", "store"][..],
        ),
        ("evaluator", &["ipc", "protocol", "runner", "store"]),
        ("custodian", &["ipc", "protocol", "runner", "store"]),
        // The runner holds no key, so it must not reach the store.
        ("runner", &["ipc", "protocol"]),
        ("web", &["authority", "engines", "protocol", "reports", "store"]),
        ("reports", &["authority", "engines", "protocol", "store"]),
        ("authority", &["protocol", "store"]),
        ("engines", &["protocol"]),
        ("protocol", &[]),
    ] {
        let expected: BTreeSet<_> =
            expected.iter().map(|name| format!("successor-{name}")).collect();
        assert_eq!(reached(packages, &format!("successor-{name}")), expected, "{name}");
    }
}

/// The first names of the paths that start at the crate's root, in the source of a module that
/// lies `depth` levels below that root.
fn imports(source: &str, depth: usize) -> BTreeSet<String> {
    let lines = source.lines().filter(|line| !line.trim_start().starts_with("//"));
    let code = lines.collect::<Vec<_>>().join(" ");
    // In a file's own tests, `super` is the file.
    let (main, tests) = code.split_once(" mod tests {").unwrap_or((&code, ""));
    let mut names = BTreeSet::new();
    for (code, depth) in [(main, depth), (tests, depth + 1)] {
        for root in ["crate::".to_owned(), "super::".repeat(depth)] {
            let paths = code.match_indices(&root).map(|(at, _)| &code[at + root.len()..]);
            names.extend(paths.flat_map(first_names));
        }
    }
    names
}

/// `a` for `a::b`, and `a` and `c` for `{a::{b, d}, c}`.
fn first_names(path: &str) -> Vec<String> {
    let name = |text: &str| -> String {
        text.trim_start()
            .chars()
            .take_while(|each| each.is_alphanumeric() || *each == '_')
            .collect()
    };
    if !path.starts_with('{') {
        return vec![name(path)];
    }
    let (mut names, mut depth) = (Vec::new(), 0);
    for (at, character) in path.char_indices() {
        depth += i32::from(character == '{') - i32::from(character == '}');
        match (character, depth) {
            ('{' | ',', 1) => names.push(name(&path[at + 1..])),
            (_, 0) => break,
            _ => {}
        }
    }
    names
}

/// Each top-level module of the crate in `folder`, with the others that it imports from.
fn module_graph(folder: &str) -> BTreeMap<String, BTreeSet<String>> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join(folder).join("src");
    let mut graph = BTreeMap::<_, BTreeSet<_>>::new();
    for file in files_under(&root).iter().filter(|file| **file != root.join("lib.rs")) {
        let path = file.strip_prefix(&root).unwrap().with_extension("");
        let steps: Vec<_> = path.iter().filter(|step| *step != "mod").collect();
        let found = imports(&fs::read_to_string(file).unwrap(), steps.len());
        graph.entry(steps[0].to_str().unwrap().to_owned()).or_default().extend(found);
    }
    let modules: BTreeSet<_> = graph.keys().cloned().collect();
    for (module, imported) in &mut graph {
        imported.retain(|other| other != module && modules.contains(other));
    }
    graph
}

#[test]
fn an_import_is_seen_however_it_is_spelt() {
    for (source, depth, expected) in [
        ("use crate::cli::Error;", 2, &["cli"][..]),
        ("use crate::{\n    cli::{self, a},\n    reports,\n};", 2, &["", "cli", "reports"]),
        ("let error = $crate::cli::Error::Usage;", 1, &["cli"]),
        ("use super::super::cli;", 2, &["cli"]),
        ("use super::cli;", 1, &["cli"]),
        ("use super::sibling;\n/// See [`crate::cli`].", 2, &[]),
    ] {
        assert_eq!(Vec::from_iter(imports(source, depth)), expected, "{source}");
    }
}

#[test]
fn the_operator_imports_only_from_the_floors_below() {
    let (order, graph) = (FLOORS.concat(), module_graph("operator"));
    assert_eq!(
        graph.keys().map(String::as_str).collect::<BTreeSet<_>>(),
        order.iter().copied().collect()
    );
    assert!(graph["cli"].contains("journal"));
    for (place, module) in order.iter().enumerate() {
        let upward = graph[*module].iter().filter(|other| order[place..].contains(&other.as_str()));
        assert_eq!(upward.collect::<Vec<_>>(), [""; 0], "`{module}` imports from above");
    }
}

#[test]
fn the_other_roles_and_the_pure_rules_have_no_import_cycle() {
    for folder in ["authority", "custodian", "evaluator"] {
        let mut left = module_graph(folder);
        assert!(left.values().any(|imported| !imported.is_empty()), "{folder}");
        // Takes away each module that imports none of those that are left.
        while let Some(lowest) = (left.iter())
            .find(|(_, imported)| imported.iter().all(|other| !left.contains_key(other)))
            .map(|(module, _)| module.clone())
        {
            left.remove(&lowest);
        }
        assert!(left.is_empty(), "a cycle in {folder}, among {left:#?}");
    }
}
