//! Not even the operator's own key can make a rehearsal say more than it did.

use serde_json::{Value, json};
use successor_protocol::envelope::Envelope;
use successor_protocol::fault::Party;
use successor_store::Home;

use crate::support::changes::changes;
use crate::support::{Lab, Outcome};

pub(crate) fn verify_resealed(lab: &Lab, evidence: &Value) -> Outcome {
    let home = Home::open(&lab.home(), Party::Operator).unwrap();
    lab.write("forged.json", json!(Envelope::seal(evidence, home.key()).unwrap()).to_string());
    lab.json(&["verify", "forged.json"])
}

#[test]
#[ignore = "it is slow, so only CI runs it"]
fn a_change_to_the_study_or_its_conclusions_is_refused() {
    let lab = Lab::with_demo();
    let evidence = lab.read_json("out/result.json")["evidence"].take();
    verify_resealed(&lab, &evidence).exits(0);
    // Receipts and freezes get their own, complete test, so a sample of the study will do.
    for (part, stride) in [
        ("/study", 23),
        ("/lacks", 1),
        ("/qualification", 1),
        ("/production_authority", 1),
        ("/schema_version", 1),
        ("/lifecycle/exercise", 1),
    ] {
        for change in changes(evidence.pointer(part).unwrap()).into_iter().step_by(stride) {
            let mut forged = evidence.clone();
            *forged.pointer_mut(part).unwrap() = change;
            let outcome = verify_resealed(&lab, &forged);
            // An added field or a higher version is what a later release would sign.
            if outcome.stderr().contains("NEWER_VERSION") {
                outcome.refuses("NEWER_VERSION", "a newer successor");
            } else {
                outcome.refuses("NOT_AUTHENTIC", "does not verify");
            }
        }
    }
}

#[test]
fn each_way_of_flattering_a_rehearsal_is_named() {
    let lab = Lab::with_demo();
    let evidence = lab.read_json("out/result.json")["evidence"].take();
    let forge = |change: &dyn Fn(&mut Value), words| {
        let mut forged = evidence.clone();
        change(&mut forged);
        verify_resealed(&lab, &forged).refuses("NOT_AUTHENTIC", words);
    };
    let omit = |domain: &'static str, place: usize| {
        move |it: &mut Value| {
            let history = it["lifecycle"]["chronicle"]["history"].as_array_mut().unwrap();
            let places =
                (0..history.len()).filter(|at| history[*at]["fact"]["decided"]["domain"] == domain);
            let at = Vec::from_iter(places)[place];
            history.remove(at);
        }
    };
    forge(&omit("proof", 1), "leaves out a proof");
    forge(&omit("revocation", 0), "does not show the permission exercise");
    forge(&omit("job-acceptance", 6), "does not replay");
    forge(&|it| it["lifecycle"]["exercise"] = Value::Null, "does not show the permission exercise");
    forge(&|it| it["study"]["generation_two"]["trials"] = json!([]), "its trials are not the ones");
    forge(&|it| drop(it.as_object_mut().unwrap().remove("schema_version")), "schema_version");
    let swap_arms = |it: &mut Value| {
        let trial = &mut it["study"]["generation_two"]["trials"][0];
        (trial["memory"], trial["control"]) = (trial["control"].take(), trial["memory"].take());
    };
    forge(&swap_arms, "did not keep to its plan");
    let repeat_the_first = |it: &mut Value| {
        let first = it["study"]["generation_one"].clone();
        it["study"]["generation_two"]["trials"][0]["control"] = first;
    };
    forge(&repeat_the_first, "a freeze is for another request");
    let raise_the_ceiling = |it: &mut Value| {
        let history = it["lifecycle"]["chronicle"]["history"].as_array_mut().unwrap();
        history[0]["fact"]["decided"]["payload"]["terms"]["ceiling"] = json!("production");
    };
    forge(&raise_the_ceiling, "are not those of a rehearsal");
    let hide_a_miss = |it: &mut Value| {
        let attempt = &mut it["study"]["generation_one"]["formation"]["attempts"][0];
        attempt["falsified"] = json!(attempt["falsified"] == false);
    };
    forge(&hide_a_miss, "did not keep to its plan");
    forge(
        &|it| it["study"]["generation_one"]["formation"]["attempts"][0]["elapsed_ns"] = json!(0),
        "not the best of its formation",
    );
}
