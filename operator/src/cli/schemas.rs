//! The JSON Schema of each exchanged format, derived from its type, and canonical test vectors.

use std::collections::BTreeMap;

use schemars::{Schema, schema_for};
use serde::Serialize;
use serde_json::{Value, json};
use successor_authority::record::{Header, RecordSeal};
use successor_authority::request::Request;
use successor_authority::result::{rehearsal, single};
use successor_protocol::envelope::Envelope;
use successor_protocol::ledger::{LedgerSeal, RevealedDraw};
use successor_protocol::trust::Trust;
use successor_protocol::v2::{Freeze, Receipt, Replication, drawing, evaluation};
use successor_protocol::{Digest, Signed, Version, canonical, limits};
use successor_store::journal::Checkpoint;

use crate::authority::Command;
use crate::continuity::portable::{InstitutionLine, PackageFile};
use crate::continuity::{manifest, pack};
use crate::examination::mission::FrozenMission;
use crate::formation::editing::Brief;
use crate::journal::Configuration;
use crate::journal::consents::Proposal;

#[derive(Serialize)]
pub(crate) struct Schemas {
    schema_version: Version<1>,
    kind: &'static str,
    /// Each schema is complete, and refers to no other.
    pub(crate) schemas: BTreeMap<&'static str, Schema>,
    canonical_vectors: Vec<Vector>,
}

/// A value, its canonical form, and H(domain, value).
#[derive(Serialize)]
struct Vector {
    domain: &'static str,
    value: Value,
    canonical: String,
    sha256: Digest,
}

impl Schemas {
    pub(crate) fn derive() -> Result<Self, canonical::Error> {
        let schemas = [
            ("request", schema_for!(Request)),
            ("result", schema_for!(Envelope)),
            ("examination-evidence", schema_for!(single::Evidence)),
            ("rehearsal-evidence", schema_for!(rehearsal::Evidence)),
            ("freeze", schema_for!(Freeze)),
            ("receipt", schema_for!(Signed<Receipt>)),
            ("replication", schema_for!(Replication)),
            ("decision", schema_for!(Command)),
            ("checkpoint", schema_for!(Checkpoint)),
            ("portable", schema_for!(PackageFile)),
            ("portable-institution", schema_for!(InstitutionLine)),
            ("portable-mission", schema_for!(FrozenMission)),
            ("manifest-header", schema_for!(manifest::Header)),
            ("manifest-item", schema_for!(manifest::Item)),
            ("manifest-seal", schema_for!(Signed<manifest::Seal>)),
            ("pack", schema_for!(pack::Tagged)),
            ("briefing", schema_for!(pack::Briefing)),
            ("consent", schema_for!(Proposal)),
            ("configuration", schema_for!(Configuration)),
            ("brief", schema_for!(Brief)),
            ("record-header", schema_for!(Header)),
            ("record-seal", schema_for!(Signed<RecordSeal>)),
            ("ledger-seal", schema_for!(Signed<LedgerSeal>)),
            ("draw", schema_for!(RevealedDraw)),
            ("evaluation-request", schema_for!(evaluation::Request)),
            ("evaluation-reply", schema_for!(evaluation::Reply)),
            ("custody-request", schema_for!(drawing::Request)),
            ("custody-reply", schema_for!(drawing::Reply)),
            ("trust", schema_for!(Trust)),
        ];
        let canonical_vectors = vectors()?;
        Ok(Self {
            schema_version: Version,
            kind: "successor-schemas",
            schemas: schemas.into(),
            canonical_vectors,
        })
    }
}

/// Test vectors for the cases in which JSON encoders are known to differ.
fn vectors() -> Result<Vec<Vector>, canonical::Error> {
    let bare = json!({"request_id": "5f0c1e7a-3b9d-4c62-8a41-d27e90b6c3f8"});
    let most = limits::JSON_INTEGER.cast_signed();
    let values = [
        ("request", canonical::to_value(&canonical::from_value::<Request>(&bare)?)?),
        (
            "evidence",
            json!({"b": {}, "B": [], "a b": null, "a": true, "~": false, "9": 0, "100": -1}),
        ),
        ("evidence", json!([most, -most])),
        ("evidence", json!("\0\u{8}\t\n\u{b}\u{c}\r\u{1f} \"/\\\u{7f}")),
        ("evidence", json!(["caf\u{e9}", "cafe\u{301}", "認証", "\u{2028}", "\u{1f680}"])),
        ("release", json!([most, -most])),
    ];
    let vector = |(domain, value)| {
        let canonical = String::from_utf8_lossy(&canonical::to_bytes(&value)?).into_owned();
        Ok(Vector { domain, sha256: Digest::of(domain, &value)?, value, canonical })
    };
    values.into_iter().map(vector).collect()
}
