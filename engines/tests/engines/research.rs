//! Which passages the research engine finds.

use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use serde_json::{Value, json};
use successor_engines::task::Task;

use crate::value_of;

fn research(goal: &str, text: &str) -> Value {
    let work = json!({"kind": "research", "sources": [{"id": "a", "title": "A", "text": text}]});
    let task = Task::parse(&json!({"goal": goal, "work": work}).to_string()).unwrap();
    let result = task.solve(task.search()).unwrap();
    task.check(&result).unwrap();
    value_of(result.get())
}

fn quotes(goal: &str, text: &str) -> Vec<String> {
    let findings = research(goal, text)["findings"].take();
    findings
        .as_array()
        .unwrap()
        .iter()
        .map(|finding| finding["quote"].as_str().unwrap().into())
        .collect()
}

#[test]
fn a_rare_word_counts_for_more_and_a_passage_with_no_word_is_left_out() {
    let text = "The pump in the first hall is new. The pump in the second hall is old. \
                The seal was leaking for a week. The canteen has a new cook.";
    let found = quotes("Why did the pumps leak?", text);
    assert_eq!((found.len(), &*found[0]), (3, "The seal was leaking for a week."));
}

#[test]
fn it_says_so_when_nothing_matches() {
    let result =
        research("What is the price of tea?", "The pump is in the hall. What a day it is.");
    assert_eq!(
        [&result["findings"], &result["unmatched_words"]],
        [&json!([]), &json!(["price", "tea"])]
    );
    assert!(result["limits"].as_str().unwrap().starts_with("Nothing matches"));
}

#[test]
fn a_passage_is_a_whole_sentence_or_list_item() {
    for (text, expected) in [
        (
            "It rained. Dr. Li paid 3.50 for tea, e.g. green\r\ntea. It was hot.",
            "Dr. Li paid 3.50 for tea, e.g. green\r\ntea.",
        ),
        ("# Drinks\nWe buy\n- coffee\n- green tea\n- milk", "- green tea"),
        ("1. Boil water\n2. Add the tea\n\nServe", "2. Add the tea"),
        ("He said \"Take tea.\" Then he left.", "He said \"Take tea.\""),
    ] {
        assert_eq!(quotes("tea?", text), [expected]);
    }
    assert_eq!(quotes("延误的原因", "今天天气很好。延误是因为修路。"), ["延误是因为修路。"]);
}

#[test]
fn every_quote_is_exact_in_random_text() {
    let pieces = [
        "tea", " ", " ", ".", "\n", "\r\n", "é", "İ", "。", "延", "- ", "1. ", "\"", "\u{a0}", "A",
        "#",
    ];
    let mut random = ChaCha8Rng::seed_from_u64(3);
    for _ in 0..400 {
        let kinds = random.random_range(1..=pieces.len());
        let text: String = (0..random.random_range(0..900))
            .map(|_| pieces[random.random_range(0..kinds)])
            .collect();
        assert!(!quotes("tea İé 延延", &format!("tea {text}")).is_empty());
    }
}
