//! Signed decisions, and the checks that all of them go through.

use schemars::JsonSchema;
use serde::de::Error as _;
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::Value;
use successor_protocol::decision::Decision;
use successor_protocol::proof::Proof;
use successor_protocol::trust::{Anchor, Provenance, Trust};
use successor_protocol::{Digest, Name, PublicKey, Record, SecretKey, Signed, canonical};

use super::actions::Recovery;
use super::admission::Admission;
use super::cutover::Cutover;
use super::evidence::{Evidence, EvidenceRevocation};
use super::founding::{Allocation, Amendment, Constitution};
use super::grants::{Grant, Revocation};
use super::jobs::{Acceptance, Authorization, JobRecovery, JobRevocation, Seal};
use super::memory::MemoryAdmission;
use super::proofs::Impairment;
use super::qualification::Designation;
use super::refusal::{Checked, Code, Stored};
use super::registry;
use super::releases::Nomination;
use super::tables::{InstitutionReader, InstitutionWriter, row};

/// Gives terms their signing domain, and the role that may sign them.
macro_rules! signed_as {
    ($terms:ty, $domain:literal, $role:ident) => {
        impl successor_protocol::Record for $terms {
            const DOMAIN: &'static str = $domain;
            const ROLE: successor_protocol::trust::Role = successor_protocol::trust::Role::$role;
        }
    };
}
pub(crate) use signed_as;

/// Who signed a decision, and under which id.
pub(crate) struct Signer {
    pub decision_id: Name,
    pub key: PublicKey,
    pub provenance: Provenance,
}

/// The rules for one kind of decision.
pub(crate) trait Transition: Record + Clone {
    /// Whether this decision may come before the institution exists.
    const FOUNDS: bool = false;

    fn check(&self, reader: &InstitutionReader<'_>, by: &Signer) -> Checked;

    fn apply(&self, writer: &mut InstitutionWriter<'_, '_>, by: &Signer) -> Stored;

    /// Checks a decision that was applied before. It is never applied again, but the caller must
    /// not be told that all is well if it no longer holds.
    fn check_repeat(&self, _: &InstitutionReader<'_>, _: &Signer) -> Checked {
        Ok(())
    }
}

/// The digest of what was decided under an id.
#[derive(Clone, Serialize, Deserialize)]
#[doc(hidden)]
pub struct Decided(Digest);
row!(Decided, "decision");

fn signer<T: Record>(signed: &Signed<Decision<T>>, anchor: &Anchor) -> Signer {
    let decision_id = signed.unverified().decision_id.clone();
    Signer { decision_id, key: anchor.public_key, provenance: anchor.provenance }
}

/// Checks the signature against installed trust, and that the decision is meant for this home.
pub(super) fn authenticate<T: Record + Clone>(
    signed: &Signed<Decision<T>>,
    reader: &InstitutionReader<'_>,
    operator: PublicKey,
) -> Checked<Signer> {
    let anchor = registry::anchor(reader.state, signed.principal())?;
    let by = signer(signed, &anchor);
    let decision =
        signed.clone().verify(&Trust::from_iter([(signed.principal().clone(), anchor)]))?;
    reader.still_trusted(&by.key)?;
    Code::WrongHome.unless(decision.operator == operator, decision.operator)?;
    Code::UnknownInstitution
        .unless(decision.institution_id == reader.institution.id, &decision.institution_id)?;
    Ok(by)
}

/// A signed decision of any kind.
pub(super) trait AnyDecision {
    fn institution_id(&self) -> &Name;
    fn decision_id(&self) -> &Name;
    fn principal(&self) -> &Name;
    /// Refuses what the rules do not allow, and otherwise says whether the decision is new.
    fn check(&self, reader: &InstitutionReader<'_>, operator: PublicKey) -> Checked<bool>;
    fn apply(&self, writer: &mut InstitutionWriter<'_, '_>) -> Stored;
}

impl<T: Transition> AnyDecision for Signed<Decision<T>> {
    fn institution_id(&self) -> &Name {
        &self.unverified().institution_id
    }

    fn decision_id(&self) -> &Name {
        &self.unverified().decision_id
    }

    fn principal(&self) -> &Name {
        Signed::principal(self)
    }

    fn check(&self, reader: &InstitutionReader<'_>, operator: PublicKey) -> Checked<bool> {
        let (by, decision) = (authenticate(self, reader, operator)?, self.unverified());
        Code::UnknownInstitution.unless(T::FOUNDS || reader.exists(), &decision.institution_id)?;
        match reader.get(&by.decision_id)? {
            None => decision.terms.check(reader, &by).map(|()| true),
            Some(Decided(earlier)) if earlier == Digest::of(T::DOMAIN, decision)? => {
                decision.terms.check_repeat(reader, &by).map(|()| false)
            }
            Some(_) => Err(Code::IdConflict.about(by.decision_id)),
        }
    }

    fn apply(&self, writer: &mut InstitutionWriter<'_, '_>) -> Stored {
        let by = signer(self, &registry::required_anchor(writer.state, Signed::principal(self))?);
        writer.put(&by.decision_id, &Decided(Digest::of(T::DOMAIN, self.unverified())?))?;
        writer.institution.revision += 1;
        self.unverified().terms.apply(writer, &by)
    }
}

macro_rules! commands {
    ($($terms:ident),+) => {
        /// A signed decision of any kind. In JSON it is the signed record itself, whose `domain`
        /// tells the kind.
        #[derive(Debug, Clone, PartialEq, Eq, Serialize, JsonSchema)]
        #[serde(untagged)]
        #[non_exhaustive]
        pub enum Command {$(
            #[doc = concat!("A signed `", stringify!($terms), "`.")]
            $terms(Box<Signed<Decision<$terms>>>),
        )+}

        $(impl From<Signed<Decision<$terms>>> for Command {
            fn from(signed: Signed<Decision<$terms>>) -> Self {
                Self::$terms(Box::new(signed))
            }
        })+

        impl Command {
            /// The domain of each kind.
            #[doc(hidden)]
            pub const DOMAINS: &'static [&'static str] = &[$(<$terms>::DOMAIN),+];

            /// Signs `payload` as a decision of this domain. None if there is no such domain.
            #[doc(hidden)]
            pub fn sign(
                domain: &str,
                payload: &Value,
                principal: Name,
                key: &SecretKey,
            ) -> Option<Result<Self, canonical::Error>> {
                match domain {
                    $(<$terms>::DOMAIN => Some(canonical::from_value(payload).and_then(|decision: Decision<$terms>| {
                        Signed::new(decision, principal, key).map(Self::from)
                    })),)+
                    _ => None,
                }
            }

            /// The institution that the decision names. Its signature has not been checked.
            #[doc(hidden)]
            pub fn institution_id(&self) -> &Name {
                self.decision().institution_id()
            }

            #[doc(hidden)]
            pub fn principal(&self) -> &Name {
                self.decision().principal()
            }

            #[doc(hidden)]
            pub fn decision_id(&self) -> &Name {
                self.decision().decision_id()
            }

            pub(super) fn decision(&self) -> &dyn AnyDecision {
                match self {$(Self::$terms(signed) => &**signed,)+}
            }
        }

        impl<'de> Deserialize<'de> for Command {
            fn deserialize<D: Deserializer<'de>>(source: D) -> Result<Self, D::Error> {
                let record = Value::deserialize(source)?;
                let command = match record["domain"].as_str() {
                    $(Some(<$terms>::DOMAIN) => canonical::from_value(&record).map(Self::$terms),)+
                    _ => return Err(D::Error::custom(format_args!("`domain` {} decision", canonical::UNKNOWN_KIND))),
                };
                command.map_err(D::Error::custom)
            }
        }
    };
}

commands!(
    Constitution,
    Amendment,
    Allocation,
    Designation,
    Evidence,
    EvidenceRevocation,
    MemoryAdmission,
    Nomination,
    Proof,
    Impairment,
    Admission,
    Grant,
    Revocation,
    Cutover,
    Recovery,
    Seal,
    Authorization,
    Acceptance,
    JobRecovery,
    JobRevocation
);

/// Refuses a reason or another text that says nothing.
pub(crate) fn require_text(text: &str, field: &str) -> Checked {
    Code::Incomplete.unless(!text.trim().is_empty(), field)
}
