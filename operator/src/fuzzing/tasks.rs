//! The targets for tasks, their exports and deliveries, the transfer lab, and an agreement's envelope.

use std::cell::Cell;
use std::path::Path;

use serde_json::value::RawValue;
use serde_json::{Value, json};
use strum::VariantArray;
use successor_authority::agreements::{Action, Envelope, Order, Step};
use successor_engines::ascension::Plan;
use successor_engines::files::{self, Settings};
use successor_engines::json as task_json;
use successor_engines::search::Search;
use successor_engines::task::{Kind, Task};
use successor_engines::transfer::{self, Run, docket};
use successor_protocol::{Digest, canonical};

use super::{halves, texts};
use crate::fixture::{FIXTURE, Target};
use crate::reports::Language;
use crate::reports::tasks::TaskReport;

/// The task's result, unless its search takes long. A result that its checker refuses is a bug.
fn solved(task: &Task) -> Option<Box<RawValue>> {
    let looks = Cell::new(0);
    let should_stop = || looks.replace(looks.get() + 1) > 20;
    match task.solve(Search { should_stop: &should_stop, ..Search::new(1, 4) }) {
        Ok(result) => Some(task.check(&result).map(|_| result).unwrap()),
        Err(_) => None,
    }
}

fn show(report: &TaskReport) {
    report.page().render(false);
    report.sheet().document().unwrap();
    report.csv().transpose().unwrap();
}

/// A task as JSON, and after a zero byte a solver's result for it.
pub(super) const TASKS: Target = Target {
    seeds: || {
        let with_result = |kind: &Kind| {
            let result = solved(&Task::parse(kind.sample()).unwrap());
            [kind.sample(), result.as_ref().map_or("", |result| result.get())]
                .join("\0")
                .into_bytes()
        };
        Kind::VARIANTS.iter().map(with_result).collect()
    },
    read: |bytes| {
        let (task, result) = halves(bytes)?;
        let task = files::from_bytes(Path::new("a.json"), task, &Settings::default()).ok()?.task;
        if let Ok(result) = serde_json::from_slice::<&RawValue>(result) {
            drop((
                task.check(result),
                task.score(result, Default::default()),
                task.start_from(result),
            ));
        }
        solved(&task);
        Some(())
    },
};

/// A task as a table.
pub(super) const TABLES: Target = Target {
    seeds: || {
        texts(&[
            include_str!("../../../examples/tasks/bakery.csv"),
            include_str!("../../../examples/tasks/orders.csv"),
            include_str!("../../../examples/tasks/projects.csv"),
            "Month;Sales\r\n01.02.2024;\"1.234,5\"\r\n01.03.2024;2 000\r\n01.04.2024;3\r\n01.05.2024;4\r\n01.06.2024;5\r\n01.07.2024;6\r\n01.08.2024;7\r\n01.09.2024;8\r\n01.10.2024;9\r\n01.11.2024;8\r\n01.12.2024;7\r\n01.01.2025;6\r\n",
        ])
    },
    read: |bytes| {
        let budgeted = serde_json::from_value(json!({"budget": 700})).unwrap();
        let read = |settings: &Settings| files::from_bytes(Path::new("a.csv"), bytes, settings);
        solved(&read(&Settings::default()).or_else(|_| read(&budgeted)).ok()?.task);
        Some(())
    },
};

/// The signed body of a task's export.
pub(super) const EXPORTS: Target = Target {
    seeds: || {
        let body = |export: Vec<u8>| {
            let export: Value = serde_json::from_slice(&export).unwrap();
            export["receipt"]["canonical_body"].as_str().unwrap().into()
        };
        FIXTURE.each(&["export.json"]).into_iter().map(body).collect()
    },
    read: |bytes| {
        let (text, key, path) =
            (str::from_utf8(bytes).ok()?, FIXTURE.operator(), Path::new("a.json"));
        let (body, hash) = (serde_json::from_str::<Value>(text).ok()?, Digest::of_bytes(bytes));
        let receipt = json!({
            "body": body, "canonical_body": text, "hash": hash, "signature": key.sign(&hash),
            "canonical_result": task_json::sorted(&body["document"]["result"]).ok()?.get(),
        });
        let export =
            json!({"public_key": key.public(), "receipt": receipt, "schema": 1}).to_string();
        let verified = files::verify_export(path, export.as_bytes(), key.public()).ok()?;
        TaskReport::of_export(path, &verified, key.public(), true, Language::Fr)
            .as_ref()
            .map(show)
            .ok()
    },
};

/// A list of jobs, a plan, or the signed body of a delivery.
pub(super) const PLANS: Target = Target {
    seeds: || {
        let body = |delivery: Vec<u8>| {
            let parts: std::collections::BTreeMap<&str, &RawValue> =
                serde_json::from_slice(&delivery).unwrap();
            parts["body"].get().into()
        };
        let jobs = texts(&[include_str!("../../../engines/samples/ascension-jobs.json")]);
        let bodies = FIXTURE.each(&["delivery.json"]).into_iter().map(body).collect();
        [jobs, FIXTURE.each(&["plan.json"]), bodies].concat()
    },
    read: |bytes| {
        let (text, key) = (str::from_utf8(bytes).ok()?, FIXTURE.operator());
        let stated: &RawValue = task_json::parse(text).ok()?;
        if Plan::check(stated).or_else(|_| Plan::compile(task_json::parse(text)?)).is_ok() {
            return Some(());
        }
        let root =
            serde_json::from_str::<Value>(text).ok()?["plan"]["planRoot"].as_str()?.parse().ok()?;
        let (signature, key) = (key.sign(&Digest::of_bytes(bytes)), key.public());
        let delivery =
            format!(r#"{{"body":{text},"publicKey":"{key}","signature":"{signature}"}}"#);
        files::verify_delivery(Path::new("a.json"), delivery.as_bytes(), key, root).map(drop).ok()
    },
};

/// A spec, a run or a docket of the transfer lab.
pub(super) const TRANSFERS: Target = Target {
    seeds: || {
        let spec = transfer::Spec::built_in(transfer::Scenario::Shift, 1).unwrap();
        [vec![serde_json::to_vec(&spec).unwrap()], FIXTURE.each(&["run.json", "docket.zip"])]
            .concat()
    },
    read: |bytes| {
        let path = Path::new("a.json");
        let spec = files::parse_json(path, bytes, transfer::MOST_BYTES);
        let run = spec.map_or_else(
            |_| files::verify_run(path, bytes).ok(),
            |spec| Run::new(spec, || 1).ok(),
        )?;
        show(&TaskReport::of_transfer(&run, Language::Fr));
        files::verify_run(path, &docket::write(&run).unwrap()).map(drop).unwrap();
        Some(())
    },
};

/// An agreement's envelope. Its steps meet the rules whether or not they are signed.
pub(super) const ENVELOPES: Target = Target {
    seeds: || FIXTURE.each(&["settled.json"]),
    read: |bytes| {
        let envelope: Envelope = canonical::from_file_bytes(bytes).ok()?;
        drop(envelope.authentic());
        let [offer @ Step { action: Action::Make(terms), .. }, acceptance, rest @ ..] =
            &envelope.steps[..]
        else {
            return None;
        };
        let (first, now) = ([offer.clone(), acceptance.clone()], terms.deadline);
        let order = Order::accepted((**terms).clone(), first, now).ok()?;
        rest.iter().try_fold(order, |order, step| order.after(step.clone(), now)).map(drop).ok()
    },
};
