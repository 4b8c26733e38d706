use std::ops::Deref;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::freeze::Parties;
use crate::trust::{Anchor, Role, Trust, TrustError};
use crate::{Digest, Name, PublicKey, SecretKey, Signature, canonical};

/// A payload that is signed for one purpose, by one role.
pub trait Record: Serialize {
    /// The purpose. A signature made for one domain is worthless in any other.
    const DOMAIN: &'static str;
    /// The role that the signer must hold.
    const ROLE: Role;
}

/// A record as it was received. Nothing about it has been checked.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Signed<T> {
    domain: String,
    principal: Name,
    payload: T,
    signature: Signature,
}

/// A record whose domain, signer, role and signature were checked. [`Signed::verify`] is the
/// only way to get one.
#[derive(Debug, Clone)]
pub struct Verified<T> {
    record: Signed<T>,
    anchor: Anchor,
    digest: Digest,
}

fn signed_digest<T: Record>(principal: &Name, payload: &T) -> Result<Digest, canonical::Error> {
    #[derive(Serialize)]
    struct Statement<'a, T> {
        principal: &'a Name,
        payload: &'a T,
    }
    Digest::of(T::DOMAIN, &Statement { principal, payload })
}

impl<T: Record> Signed<T> {
    /// Signs `payload` in the name of `principal`.
    pub fn new(payload: T, principal: Name, key: &SecretKey) -> Result<Self, canonical::Error> {
        let signature = key.sign(&signed_digest(&principal, &payload)?);
        Ok(Self { domain: T::DOMAIN.to_owned(), principal, payload, signature })
    }

    /// Signs `payload` as the party to an examination that has the record's role.
    pub fn by_party(payload: T, key: &SecretKey) -> Result<Self, canonical::Error> {
        Self::new(payload, Parties::principal(T::ROLE), key)
    }

    /// What the record claims, for showing it or for finding the trust to check it against.
    pub fn unverified(&self) -> &T {
        &self.payload
    }

    /// Who it claims to be from.
    pub fn principal(&self) -> &Name {
        &self.principal
    }

    /// Checks the record against trust that was installed beforehand.
    pub fn verify(self, trust: &Trust) -> Result<Verified<T>, TrustError> {
        if self.domain != T::DOMAIN {
            return Err(TrustError::WrongDomain { expected: T::DOMAIN });
        }
        let anchor = trust.anchor(&self.principal, T::ROLE)?.clone();
        let digest = signed_digest(&self.principal, &self.payload)?;
        if !anchor.public_key.signed(&digest, &self.signature) {
            return Err(TrustError::BadSignature { domain: T::DOMAIN, principal: self.principal });
        }
        Ok(Verified { record: self, anchor, digest })
    }
}

impl<T> Signed<T> {
    /// The same record with its payload in another type, which must be written the same way.
    pub(crate) fn convert<U: From<T>>(self) -> Signed<U> {
        let Self { domain, principal, payload, signature } = self;
        Signed { domain, principal, payload: payload.into(), signature }
    }
}

impl<T> Verified<T> {
    /// See [`Signed::convert`].
    pub(crate) fn convert<U: From<T>>(self) -> Verified<U> {
        Verified { record: self.record.convert(), anchor: self.anchor, digest: self.digest }
    }

    /// The digest that was signed, which is the record's identity.
    pub fn digest(&self) -> Digest {
        self.digest
    }

    /// The key that signed.
    pub fn signer(&self) -> PublicKey {
        self.anchor.public_key
    }

    /// The record in the form in which it is stored and sent.
    pub fn signed(&self) -> &Signed<T> {
        &self.record
    }
}

impl<T> Deref for Verified<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.record.payload
    }
}
