use std::collections::BTreeSet;

use serde::de::DeserializeOwned;
use serde_json::json;
use successor_protocol::canonical;
use successor_protocol::fault::Fault;
use successor_protocol::messages::custody::{self, Custody};
use successor_protocol::messages::evaluation::{self, Evaluation};
use successor_protocol::messages::{ANY, Conversation, END, Message, START};

/// The state after the messages in `script`, if all are in turn.
fn state<C: Conversation>(script: &str) -> Option<&'static str> {
    script.split_whitespace().try_fold(START, C::after)
}

fn messages<C: Conversation>() -> BTreeSet<&'static str> {
    C::TURNS.iter().map(|(_, message, _)| *message).collect()
}

/// What may be said after `script`, in alphabetical order.
fn allowed<C: Conversation>(script: &str) -> String {
    let state = state::<C>(script).unwrap();
    let in_turn = messages::<C>().into_iter().filter(|name| C::after(state, name).is_some());
    in_turn.collect::<Vec<_>>().join(" ")
}

/// Follows one conversation, checking after each stretch exactly what may come next.
fn assert_walk<C: Conversation>(steps: &[(&str, &str)]) {
    let mut script = String::new();
    for (said, next) in steps {
        script = format!("{script} {said}");
        assert_eq!(allowed::<C>(&script), *next, "after{script}");
    }
}

#[test]
fn the_evaluator_measures_only_after_the_nonce() {
    assert_walk::<Evaluation>(&[
        ("", "fault hello"),
        ("hello", "examine export fault fetch"),
        ("examine", "committed fault progress want"),
        ("progress want", "fault snapshot"),
        ("snapshot", "committed fault progress want"),
        ("committed", "fault nonce"),
        ("nonce", "fault progress ready receipt"),
        ("ready", "fault halt proceed"),
        ("proceed progress receipt", "examine export fault fetch"),
        ("examine committed nonce ready halt", "fault"),
    ]);
}

#[test]
fn a_fetch_gives_the_receipt_or_leaves_room_to_examine() {
    assert_walk::<Evaluation>(&[
        ("hello fetch", "fault no_receipt progress receipt"),
        ("no_receipt", "examine export fault fetch"),
        ("fetch receipt", "examine export fault fetch"),
    ]);
}

#[test]
fn the_custodian_draws_only_between_the_nonce_and_the_close() {
    assert_walk::<Custody>(&[
        ("", "abort fault hello"),
        ("hello", "abort export fault open"),
        ("open", "abort committed fault want working"),
        ("working want", "abort fault snapshot"),
        ("snapshot committed", "abort fault nonce"),
        ("nonce", "abort close draw exhibit fault"),
        ("draw", "abort exhausted fault working workload"),
        ("working workload", "abort fault served"),
        ("served", "abort close draw exhibit fault"),
        ("close", "abort closed fault working"),
        ("working closed", "abort export fault open"),
    ]);
}

#[test]
fn nothing_is_drawn_after_an_exhibit_or_the_last_workload() {
    for ending in ["draw exhausted", "exhibit", "exhibit exhibit"] {
        assert_walk::<Custody>(&[
            (&format!("hello open committed nonce {ending}"), "abort close exhibit fault"),
            ("close closed", "abort export fault open"),
        ]);
    }
}

#[test]
fn a_fault_or_an_abort_is_the_last_word() {
    assert_eq!(state::<Evaluation>("hello examine fault"), Some(END));
    assert_eq!(state::<Custody>("hello open fault"), Some(END));
    assert_eq!(state::<Custody>("hello abort"), Some(END));
    assert_eq!(state::<Custody>("hello abort fault"), None);
}

fn has_variant<M: DeserializeOwned>(name: &str) -> bool {
    let read = canonical::from_value::<M>(&json!(name));
    !read.is_err_and(|error| error.to_string().contains("unknown variant"))
}

fn assert_well_formed<C: Conversation>() {
    let rows: BTreeSet<_> = C::TURNS.iter().map(|(from, message, _)| (from, message)).collect();
    assert_eq!(rows.len(), C::TURNS.len(), "a row is shadowed by another");
    let left = C::TURNS.iter().map(|turn| turn.0).filter(|state| ![START, ANY].contains(state));
    let entered = C::TURNS.iter().map(|turn| turn.2).filter(|state| *state != END);
    assert_eq!(BTreeSet::from_iter(left), BTreeSet::from_iter(entered));
    for name in messages::<C>() {
        // The table has no column for the speaker, so a name must belong to one side only.
        assert_ne!(has_variant::<C::Request>(name), has_variant::<C::Reply>(name), "{name}");
    }
}

#[test]
fn the_tables_have_no_dead_ends_and_each_message_has_one_speaker() {
    assert_well_formed::<Evaluation>();
    assert_well_formed::<Custody>();
}

#[test]
fn a_message_has_the_same_name_in_the_table_and_on_the_wire() {
    let (reply, request) =
        (evaluation::Reply::NoReceipt, custody::Request::Abort(Fault::Interrupted));
    assert_eq!((reply.name(), json!(reply)), ("no_receipt", json!("no_receipt")));
    assert_eq!((request.name(), json!(request)), ("abort", json!({"abort": "interrupted"})));
}

fn assert_specified<C: Conversation>(heading: &str, client: &str) {
    let manual = include_str!("../../../docs/protocol.md");
    let section = manual.split("\n## ").find(|it| it.starts_with(heading)).unwrap();
    let rows = section.lines().filter(|line| line.starts_with("| `")).map(|line| {
        let cells = Vec::from_iter(line.split('|').map(|cell| cell.trim_matches([' ', '`'])));
        assert_eq!(cells[2] == client, has_variant::<C::Request>(cells[3]), "{line}");
        (cells[1], cells[3], cells[5])
    });
    assert_eq!(Vec::from_iter(rows), C::TURNS);
}

#[test]
fn the_manual_gives_these_very_tables() {
    assert_specified::<Evaluation>("Operator and evaluator", "operator");
    assert_specified::<Custody>("Evaluator and custodian", "evaluator");
}
