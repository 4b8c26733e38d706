//! A portable package taken apart, so that a test can look into it, or change it and sign it again.

use std::collections::BTreeMap;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde_json::{Value, json};
use successor_protocol::{Digest, SecretKey, canonical};

use super::{Lab, Outcome};

const MANIFEST: &str = "manifest.jsonl";

#[derive(Clone)]
pub(crate) struct Package {
    pub(crate) payload: Value,
    pub(crate) files: BTreeMap<String, Vec<u8>>,
}

fn sha256(bytes: &[u8]) -> Digest {
    Digest::of_stream(bytes).unwrap()
}

fn encoded(lines: &[Value]) -> Vec<u8> {
    lines.iter().flat_map(|line| canonical::to_line(line).unwrap()).collect()
}

impl Package {
    pub(crate) fn read(lab: &Lab, name: &str) -> Self {
        let (mut document, mut files) = (lab.read_json(name), Vec::<(String, Vec<u8>)>::new());
        for piece in document["contents"].as_array().unwrap() {
            if let Some(name) = piece["file"]["name"].as_str() {
                files.push((name.to_owned(), Vec::new()));
                continue;
            }
            files.last_mut().unwrap().1.extend(match piece["base64"].as_str() {
                Some(text) => STANDARD.decode(text).unwrap(),
                None => canonical::to_line(&piece["line"]).unwrap(),
            });
        }
        Self { payload: document["payload"].take(), files: files.into_iter().collect() }
    }

    fn lines(&self, name: &str) -> Vec<Value> {
        let lines = str::from_utf8(&self.files[name]).unwrap().lines();
        lines.map(|line| serde_json::from_str(line).unwrap()).collect()
    }

    /// The header, the items and the seal.
    pub(crate) fn manifest(&self) -> Vec<Value> {
        self.lines(MANIFEST)
    }

    fn dossier_name(&self) -> String {
        format!("institutions/{}.jsonl", self.payload["institution"]["id"].as_str().unwrap())
    }

    /// The lines of the institution that it names.
    pub(crate) fn dossier(&self) -> Vec<Value> {
        self.lines(&self.dossier_name())
    }

    pub(crate) fn with_dossier(&self, change: impl FnOnce(&mut Vec<Value>)) -> Self {
        let (mut changed, mut lines) = (self.clone(), self.dossier());
        change(&mut lines);
        changed.files.insert(self.dossier_name(), encoded(&lines));
        changed
    }

    pub(crate) fn with_payload(&self, place: &str, value: Value) -> Self {
        let mut changed = self.clone();
        *changed.payload.pointer_mut(place).unwrap() = value;
        changed
    }

    pub(crate) fn has_text(&self, text: &str) -> bool {
        self.files.values().any(|bytes| String::from_utf8_lossy(bytes).contains(text))
    }

    /// Makes the manifest agree with the files, as a dishonest source would.
    pub(crate) fn resealed(mut self, key: &SecretKey) -> Self {
        let mut lines = self.manifest();
        let mut seal = lines.pop().unwrap();
        lines[0]["checkpoint"] = self.payload["checkpoint"].clone();
        lines.retain_mut(|item| {
            if item["closure"]["included"].is_null() {
                return true;
            }
            let Some(bytes) = self.files.get(item["name"].as_str().unwrap()) else { return false };
            item["closure"]["included"] = json!({"size": bytes.len(), "sha256": sha256(bytes)});
            true
        });
        seal["payload"]["lines"] = json!(sha256(&encoded(&lines)));
        let statement = json!({"principal": seal["principal"], "payload": seal["payload"]});
        seal["signature"] = json!(key.sign(&Digest::of("manifest-seal", &statement).unwrap()));
        lines.push(seal);
        self.payload["manifest"] = json!(sha256(&encoded(&lines)));
        self.files.insert(MANIFEST.to_owned(), encoded(&lines));
        self
    }

    /// Signs its head, and writes it in another layout than the product's.
    pub(crate) fn write(&self, lab: &Lab, name: &str, key: &SecretKey) {
        let digest = Digest::of("portable", &self.payload).unwrap();
        let mut document =
            json!({"payload": self.payload, "digest": digest, "signature": key.sign(&digest)});
        let pieces = self.files.iter().flat_map(|(name, bytes)| {
            let chunks = bytes.chunks(50_000).map(|it| json!({"base64": STANDARD.encode(it)}));
            [json!({"file": {"name": name, "size": bytes.len()}})].into_iter().chain(chunks)
        });
        if !self.files.is_empty() {
            document["contents"] = pieces.collect();
        }
        lab.write(name, format!("\u{feff}{document:#}\n\n").replace('\n', "\r\n"));
    }
}

impl Lab {
    /// Runs a command in another home than the lab's own.
    pub(crate) fn json_in(&self, home: &str, arguments: &[&str]) -> Outcome {
        self.json(&[&["--home", home], arguments].concat())
    }

    /// Exports from the home `from`, into `TO.json`, and imports that into the new home `to`.
    pub(crate) fn migrate(&self, from: &str, to: &str, selection: &[&str]) -> Value {
        let (package, head) = (format!("{to}.json"), format!("{to}-head.json"));
        let export = ["portable", "--output", &package, "--checkpoint-output", &head];
        let exported = self.json_in(from, &[&export, selection].concat()).exits(0).json();
        let key = exported["public_key"].as_str().unwrap();
        self.json_in(to, &["import", &package, "--source-public-key", key, "--checkpoint", &head])
            .exits(0)
            .json()
    }

    /// The secret part of every key and every draw in the lab's home.
    pub(crate) fn secrets(&self) -> Vec<String> {
        let files = super::files_under(&self.home()).into_iter();
        let files =
            files.filter(|it| it.extension().is_some_and(|it| it == "key" || it == "entropy"));
        files.map(|it| std::fs::read_to_string(it).unwrap()[7..71].to_owned()).collect()
    }
}
