//! Which institutions `improve` spends its rounds on, and how far it has come.

use std::cmp::Reverse;

use serde::{Deserialize, Serialize};
use successor_protocol::{Digest, Id, Name, Timestamp};
use successor_store::Error;
use successor_store::journal::{Row, State};

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, strum::Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Tier {
    Focus,
    #[default]
    Normal,
    Background,
    Paused,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Focus {
    pub tier: Tier,
    /// When it becomes `normal` again.
    pub until: Option<Timestamp>,
}

/// One institution's part in a plan.
#[derive(Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Share {
    pub institution_id: Name,
    pub tier: Tier,
    pub rounds: u32,
    /// The request that forms it. It is fixed beforehand, so that no kill can lead to a second.
    pub request_id: Id,
}

/// The shares of an `improve` that has not finished, or else none.
#[derive(Serialize, Deserialize)]
pub struct Plan(Option<Vec<Share>>);

/// In each, `command` is the digest of the missions' names and the number of rounds.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
pub enum ImprovementStep {
    Focused { institution_id: Name, focus: Focus },
    Planned { command: Digest, shares: Vec<Share> },
    Finished { command: Digest },
}

impl Row for Focus {
    const TABLE: &'static str = "focus";
    type Key = Name;
}

impl Row for Plan {
    const TABLE: &'static str = "improvement-plan";
    type Key = Digest;
}

impl Tier {
    pub fn weight(self) -> u32 {
        match self {
            Self::Focus => 12,
            Self::Normal => 3,
            Self::Background => 1,
            Self::Paused => 0,
        }
    }
}

impl Focus {
    /// The focus that holds now.
    pub fn of(state: &State<'_>, institution: &Name) -> Result<Self, Error> {
        let holds = |focus: &Self| focus.until.is_none_or(|until| state.now() < until);
        Ok(state.get(institution)?.filter(holds).unwrap_or_default())
    }
}

impl Plan {
    pub fn unfinished(state: &State<'_>, command: &Digest) -> Result<Option<Vec<Share>>, Error> {
        Ok(state.get(command)?.and_then(|Self(shares)| shares))
    }
}

/// Shares `rounds` among `claims`, each a tier and the most that it takes. Each round goes to the
/// claim that is furthest behind its weight (Sainte-Laguë's method), and to the earlier of two.
pub fn share_out(rounds: u32, claims: &[(Tier, u32)]) -> Vec<u32> {
    // A multiple of every weight, so that the division is exact.
    let common = Tier::Focus.weight();
    let mut shares = vec![0; claims.len()];
    for _ in 0..rounds {
        let open = shares
            .iter_mut()
            .zip(claims)
            .filter(|(share, (tier, most))| tier.weight() > 0 && **share < *most);
        let next = open.min_by_key(|(share, (tier, _))| {
            ((2 * **share + 1) * (common / tier.weight()), Reverse(tier.weight()))
        });
        let Some((share, _)) = next else { break };
        *share += 1;
    }
    shares
}

impl ImprovementStep {
    pub(super) fn apply(&self, state: &mut State<'_>) -> Result<(), Error> {
        match self {
            Self::Focused { institution_id, focus } => state.put(institution_id, focus),
            Self::Planned { command, shares } => state.put(command, &Plan(Some(shares.clone()))),
            Self::Finished { command } => state.put(command, &Plan(None)),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::Tier::*;
    use super::share_out;

    #[test]
    fn rounds_go_by_weight_and_what_one_cannot_take_goes_to_the_others() {
        let claims = [Background, Focus, Paused, Normal].map(|tier| (tier, 1000));
        for rounds in 0..200 {
            let shares = share_out(rounds, &claims);
            assert_eq!((shares.iter().sum::<u32>(), shares[2]), (rounds, 0));
            for (share, (tier, _)) in shares.iter().zip(claims) {
                assert!((16 * share).abs_diff(rounds * tier.weight()) < 16, "{shares:?}");
            }
        }
        assert_eq!(share_out(16, &[(Focus, 4), (Normal, 99), (Background, 99)]), [4, 9, 3]);
        assert_eq!(share_out(9, &[(Normal, 2), (Paused, 9)]), [2, 0]);
    }
}
