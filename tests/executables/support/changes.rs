//! Every small change to a JSON value.

use serde_json::{Value, json};

/// `value` with one change, for every place in it: a leaf altered, a member dropped or added.
pub(crate) fn changes(value: &Value) -> Vec<Value> {
    let with = |change: &dyn Fn(&mut Value)| {
        let mut changed = value.clone();
        change(&mut changed);
        changed
    };
    match value {
        Value::Null => vec![json!(1)],
        Value::Bool(flag) => vec![json!(!flag)],
        Value::Number(number) => vec![json!(number.as_i64().unwrap() + 1)],
        Value::String(text) => {
            let first = if text.starts_with('1') { '2' } else { '1' };
            vec![json!(String::from_iter([first].into_iter().chain(text.chars().skip(1))))]
        }
        Value::Array(items) => {
            let longer = with(&|it| it.as_array_mut().unwrap().push(items.last().cloned().into()));
            let within = items.iter().enumerate().flat_map(|(index, item)| {
                changes(item).into_iter().map(move |new| with(&|it| it[index] = new.clone()))
            });
            within.chain([longer]).collect()
        }
        Value::Object(members) => {
            let within = members.iter().flat_map(|(key, member)| {
                let without = with(&|it| drop(it.as_object_mut().unwrap().remove(key)));
                let altered =
                    changes(member).into_iter().map(move |new| with(&|it| it[key] = new.clone()));
                altered.chain([without])
            });
            within.chain([with(&|it| it["extra"] = json!(1))]).collect()
        }
    }
}
