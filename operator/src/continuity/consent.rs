//! Asks a named person's consent to send files away or to make a change. This module itself sends
//! and changes nothing.

use serde::Serialize;
use successor_protocol::{Digest, Name, SecretKey};
use successor_store::Home;
use successor_store::journal::State;

use super::Error;
use crate::authority::registry;
use crate::journal::consents::{Consent, Proposal, Ruling};
use crate::journal::{self, Continuity, Event, OperatorMachine};

#[derive(Clone, Copy, PartialEq, Eq, Serialize, strum::Display)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub(crate) enum ConsentStatus {
    Pending,
    Approved,
    Rejected,
    /// The proposal's time is up, which ends an approval too.
    Expired,
}

#[derive(Serialize)]
pub(crate) struct ListedConsent {
    pub(crate) hash: Digest,
    pub(crate) status: ConsentStatus,
    pub(crate) manifest: Proposal,
    pub(crate) ruling: Option<Ruling>,
}

fn listed(state: &State<'_>, consent: Consent) -> Result<ListedConsent, successor_store::Error> {
    let has_expired = consent.has_expired(state)?;
    let Consent { hash, proposal, ruling, .. } = consent;
    let status = match ruling.as_ref().map(|ruling| ruling.approved) {
        Some(false) => ConsentStatus::Rejected,
        _ if has_expired => ConsentStatus::Expired,
        Some(true) => ConsentStatus::Approved,
        None => ConsentStatus::Pending,
    };
    Ok(ListedConsent { hash, status, manifest: proposal, ruling })
}

/// Every proposal with its status, the oldest first.
pub(crate) fn all(state: &State<'_>) -> Result<Vec<ListedConsent>, successor_store::Error> {
    let consents = state.with_prefix::<Consent>("", usize::MAX)?;
    let mut all: Vec<_> =
        consents.into_iter().map(|consent| listed(state, consent)).collect::<Result<_, _>>()?;
    all.sort_by_key(|consent| consent.manifest.proposed_at);
    Ok(all)
}

pub(crate) fn propose(home: &Home, proposal: Proposal) -> Result<ListedConsent, Error> {
    let hash = proposal.digest()?;
    home.journal::<OperatorMachine>().commit(|journal| {
        journal.append(Event::Continuity(Continuity::Proposed(Box::new(proposal))))?;
        Ok(listed(journal.state(), journal.state().require(&hash)?)?)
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
    pub(crate) fn give(self, home: &Home) -> Result<ListedConsent, Error> {
        let Self { prefix, approver, approved, reason, key } = self;
        let prefix = prefix.trim().to_ascii_lowercase();
        home.journal::<OperatorMachine>().commit(|journal| {
            let mut found = journal.state().with_prefix::<Consent>(&prefix, 2)?;
            let consent = found.pop().filter(|_| !prefix.is_empty());
            let consent =
                consent.ok_or_else(|| Error::NoConsent(format!("has the hash `{prefix}`")))?;
            if !found.is_empty() {
                return Err(journal::Error::AmbiguousId(prefix).into());
            }
            let ListedConsent { hash, status, manifest, .. } = listed(journal.state(), consent)?;
            let refuse = |cause: String| Err(Error::ConsentRefused(cause));
            if status != ConsentStatus::Pending {
                return refuse(format!("it is {status} already; propose it anew"));
            }
            if manifest.approver != approver {
                return refuse(format!("it is for `{}` to decide", manifest.approver));
            }
            let anchor = registry::anchor_if_any(journal.state(), &approver)?;
            if anchor.as_ref().map(|anchor| anchor.public_key)
                != key.as_ref().map(SecretKey::public)
            {
                return refuse(match anchor {
                    Some(_) => format!("`{approver}` is a principal, so it takes their --key"),
                    None => format!("`{approver}` has no key here; see `trust add`"),
                });
            }
            anchor
                .map(|anchor| registry::still_trusted(journal.state(), &anchor.public_key))
                .transpose()?;
            let statement = Ruling::statement(hash, approved)?;
            let signature = key.map(|key| key.sign(&statement));
            let ruling = Ruling { approved, reason, signature };
            journal.append(Event::Continuity(Continuity::Ruled { hash, ruling }))?;
            Ok(listed(journal.state(), journal.state().require(&hash)?)?)
        })
    }
}
