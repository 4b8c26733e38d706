//! Asking a named person's leave before something is sent away or changed. Nothing here does either.

use std::collections::BTreeMap;

use serde::Serialize;
use successor_protocol::{Digest, Name, SecretKey};
use successor_store::Home;
use successor_store::journal::State;

use crate::authority::{Command, Fact, registry};
use crate::error::Error;
use crate::journal::consents::{Consent, Friction, Proposal, Ruling, Source};
use crate::journal::{Continuity, Drill, Event, Operations, Setback};

/// Journal entries that one finding cites.
const CITED: usize = 20;

#[derive(Clone, Copy, PartialEq, Eq, Serialize, strum::Display)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub(crate) enum Standing {
    Pending,
    Approved,
    Rejected,
    /// An approval ends then too.
    Expired,
}

#[derive(Serialize)]
pub(crate) struct Listed {
    pub(crate) hash: Digest,
    pub(crate) status: Standing,
    pub(crate) manifest: Proposal,
    pub(crate) ruling: Option<Ruling>,
}

fn listed(state: &State<'_>, Consent { hash, proposal, ruling }: Consent) -> Listed {
    let status = match ruling.as_ref().map(|it| it.approved) {
        Some(false) => Standing::Rejected,
        _ if state.now() >= proposal.expires_at => Standing::Expired,
        Some(true) => Standing::Approved,
        None => Standing::Pending,
    };
    Listed { hash, status, manifest: proposal, ruling }
}

/// The oldest first.
pub(crate) fn all(state: &State<'_>) -> Result<Vec<Listed>, successor_store::Error> {
    let consents = state.with_prefix::<Consent>("", usize::MAX)?;
    let mut all = Vec::from_iter(consents.into_iter().map(|it| listed(state, it)));
    all.sort_by_key(|it| it.manifest.proposed_at);
    Ok(all)
}

pub(crate) fn propose(home: &Home, proposal: Proposal) -> Result<Listed, Error> {
    let hash = proposal.digest()?;
    home.journal::<Operations>().commit(|journal| {
        journal.append(Event::Continuity(Continuity::Proposed(Box::new(proposal))))?;
        Ok(listed(journal.state(), journal.state().require(&hash)?))
    })
}

pub(crate) struct Answer<'a> {
    /// The start of the manifest's hash.
    pub(crate) prefix: &'a str,
    pub(crate) approver: Name,
    pub(crate) approved: bool,
    pub(crate) reason: Option<String>,
    pub(crate) key: Option<SecretKey>,
}

impl Answer<'_> {
    pub(crate) fn give(self, home: &Home) -> Result<Listed, Error> {
        let Self { prefix, approver, approved, reason, key } = self;
        let prefix = prefix.trim().to_ascii_lowercase();
        home.journal::<Operations>().commit(|journal| {
            let mut found = journal.state().with_prefix::<Consent>(&prefix, 2)?;
            let consent = found.pop().filter(|_| !prefix.is_empty());
            let consent =
                consent.ok_or_else(|| Error::NoConsent(format!("has the hash `{prefix}`")))?;
            if !found.is_empty() {
                return Err(Error::AmbiguousId(prefix));
            }
            let Listed { hash, status, manifest, .. } = listed(journal.state(), consent);
            let refuse = |cause: String| Err(Error::ConsentRefused(cause));
            if status != Standing::Pending {
                return refuse(format!("it is {status} already; propose it anew"));
            }
            if manifest.approver != approver {
                return refuse(format!("it is for `{}` to decide", manifest.approver));
            }
            let anchor = registry::anchor_if_any(journal.state(), &approver)?;
            if anchor.as_ref().map(|it| it.public_key) != key.as_ref().map(SecretKey::public) {
                return refuse(match anchor {
                    Some(_) => format!("`{approver}` is a principal, so it takes their --key"),
                    None => format!("`{approver}` has no key here; see `trust add`"),
                });
            }
            anchor
                .map(|it| registry::still_trusted(journal.state(), &it.public_key))
                .transpose()?;
            let statement = Ruling::statement(hash, approved)?;
            let signature = key.map(|key| key.sign(&statement));
            let ruling = Ruling { approved, reason, signature };
            journal.append(Event::Continuity(Continuity::Ruled { hash, ruling }))?;
            Ok(listed(journal.state(), journal.state().require(&hash)?))
        })
    }
}

/// What has gone wrong in this home, by kind, each with the latest entries that show it.
pub(crate) fn friction(home: &Home) -> Result<Vec<Friction>, Error> {
    let mut found = BTreeMap::<(Source, String), (u64, Vec<u64>)>::new();
    home.journal::<Operations>().verify(|entry, _| {
        let kind = match &entry.event {
            Event::Institution { fact: Fact::Denied { reason, .. }, .. } => {
                (Source::Denial, <&str>::from(reason))
            }
            Event::Institution { fact: Fact::Decided(Command::JobRecovery(_)), .. } => {
                (Source::Job, "CUT_SHORT")
            }
            Event::Stopped { setback: Setback::Fault(fault), .. } => (Source::Job, fault.into()),
            Event::Stopped { setback: Setback::Refusal(code), .. } => (Source::Job, code.into()),
            Event::Stopped { setback: Setback::Unformed(cause), .. } => (Source::Job, cause.code()),
            Event::Continuity(Continuity::Drilled(Drill::Failed(code))) => (Source::Drill, &**code),
            _ => return,
        };
        let (count, entries) = found.entry((kind.0, kind.1.to_owned())).or_default();
        *count += 1;
        entries.drain(..entries.len().saturating_sub(CITED - 1));
        entries.push(entry.sequence);
    })?;
    let friction = found.into_iter().map(|((source, code), (count, entries))| Friction {
        change: change(source, &code).to_owned(),
        source,
        code,
        count,
        entries,
    });
    Ok(friction.collect())
}

/// What could be done about it, and at what risk.
fn change(source: Source, code: &str) -> &'static str {
    match (source, code) {
        (Source::Denial, "GRANT_EXHAUSTED" | "GRANT_EXPIRED") => {
            "Grant more, or for longer. A bad release would then run longer too."
        }
        (Source::Denial, _) => {
            "Have callers ask `gate` first, and keep a fallback granted. That is one more release with leave to run."
        }
        (Source::Job, "GENERATOR_FAILED" | "CHECKER_FAILED" | "NO_SCORE") => {
            "Mend the mission, and run `check` before each examination. A changed mission needs new proofs."
        }
        (Source::Job, _) if code == "NOTHING_FORMED" || code.starts_with("PROVIDER_") => {
            "Give `form` more rounds, a clearer goal or another supplier. Each costs time, and a model costs money."
        }
        (Source::Job, _) => {
            "Run `doctor`, and examine where nothing cuts a run short. Another host gives other times."
        }
        (Source::Drill, "RECOVERY_KEY_UNAVAILABLE") => {
            "Configure a `recovery_key_command`. Whoever can run it can open every pack."
        }
        (Source::Drill, _) => {
            "Add a pack target with room, and run `verify`. Each target is one more copy to guard."
        }
    }
}
