//! Whom a home trusts.

use serde::Serialize;
use successor_protocol::Name;
use successor_protocol::trust::{Anchor, Provenance};

use super::{Line, Page, Tone};

#[derive(Serialize)]
pub(crate) struct Principals {
    principals: Vec<Principal>,
}

#[derive(Serialize)]
struct Principal {
    name: Name,
    #[serde(flatten)]
    anchor: Anchor,
    trusted: bool,
}

impl Principals {
    pub(crate) fn new(all: Vec<(Name, Anchor, bool)>) -> Self {
        Self {
            principals: all
                .into_iter()
                .map(|(name, anchor, trusted)| Principal { name, anchor, trusted })
                .collect(),
        }
    }

    pub(crate) fn page(&self) -> Page {
        let mut page = Page::default();
        for Principal { name, anchor, trusted } in &self.principals {
            let roles = anchor.roles.iter().map(ToString::to_string).collect::<Vec<_>>().join(", ");
            let line =
                Line::new(Tone::Strong, name.as_str()).then(Tone::Plain, format!(": {roles}"));
            page.push(if *trusted { line } else { line.then(Tone::Bad, "  REVOKED") });
            page.push(Line::new(Tone::Faint, format!("  {}", anchor.public_key)));
            if anchor.provenance == Provenance::Independent {
                page.push(format!("  Independent: {}", anchor.independence_attestation));
            }
        }
        if self.principals.is_empty() {
            page.push(
                "No key is trusted yet. The first examination adds this home's own.".to_owned(),
            );
        }
        page
    }
}
