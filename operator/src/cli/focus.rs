//! `focus`: which missions get more or fewer of the rounds of `improve`.

use std::collections::BTreeSet;
use std::time::Duration;

use serde_json::json;
use successor_protocol::Name;
use successor_store::journal::State;

use super::{Context, Error, values};
use crate::authority::lookup;
use crate::journal::improvement::{Focus, ImprovementStep, Tier};
use crate::journal::{Event, OperatorMachine};
use crate::reports::improvement::{Focused, focus_page};

#[derive(clap::Subcommand)]
pub(super) enum Command {
    /// Show each mission's tier and weight
    Show,
    /// Give a mission a tier
    Set {
        /// The mission's whole `name`. It need not have been examined yet
        institution: Name,
        /// focus, normal, background or paused, which weigh 12, 3, 1 and 0
        #[arg(value_parser = values::word::<Tier>)]
        tier: Tier,
        /// Go back to `normal` after this many days
        #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(1..=3650))]
        days: Option<u64>,
    },
    /// Put a mission, or else every one, back to `normal`
    Clear {
        /// The mission's whole `name`
        institution: Option<Name>,
    },
}

/// Every mission that the home knows, and every other name that has a tier.
fn all(state: &State<'_>) -> Result<Vec<Focused>, Error> {
    let is_mission =
        |id: &Name| !["compare-", "rehearsal-"].iter().any(|start| id.as_str().starts_with(start));
    let known: BTreeSet<_> = lookup::institutions(state)?.into_iter().filter(is_mission).collect();
    let named = state.keys_with_prefix::<Focus>("", usize::MAX)?;
    let names: BTreeSet<_> =
        named.iter().flat_map(|key| key.parse()).chain(known.clone()).collect();
    let mut all = Vec::new();
    for institution_id in names {
        let (focus, is_known) =
            (Focus::of(state, &institution_id)?, known.contains(&institution_id));
        let weight = focus.tier.weight();
        all.extend((is_known || focus != Focus::default()).then_some(Focused {
            institution_id,
            focus,
            weight,
            is_known,
        }));
    }
    Ok(all)
}

impl Command {
    fn changes(self, state: &State<'_>) -> Result<Vec<(Name, Focus)>, Error> {
        Ok(match self {
            Self::Show => Vec::new(),
            Self::Set { institution, tier, days } => {
                let until = days.map(|days| state.now().after(Duration::from_hours(24 * days)));
                vec![(institution, Focus { tier, until })]
            }
            Self::Clear { institution } => {
                let mut all = all(state)?;
                all.retain(|each| {
                    institution.as_ref().is_none_or(|name| *name == each.institution_id)
                });
                if let Some(name) = institution.filter(|_| all.is_empty()) {
                    return Err(Error::Usage(format!(
                        "`{name}` has no tier; `focus show` lists the names"
                    )));
                }
                let set = all.into_iter().filter(|each| each.focus != Focus::default());
                set.map(|each| (each.institution_id, Focus::default())).collect()
            }
        })
    }

    pub(super) fn run(self, context: &Context) -> Result<(), Error> {
        let home = match self {
            Self::Show => context.default_home_if_any()?,
            _ => {
                let home = context.home_or_new()?;
                home.journal::<OperatorMachine>().commit(|journal| {
                    for (institution_id, focus) in self.changes(journal.state())? {
                        journal.append(Event::Improvement(ImprovementStep::Focused {
                            institution_id,
                            focus,
                        }))?;
                    }
                    Ok::<_, Error>(())
                })?;
                Some(home)
            }
        };
        let listed = home
            .map(|home| home.journal::<OperatorMachine>().read(all))
            .transpose()?
            .unwrap_or_default();
        context.output.print(&json!({"institutions": listed}), &focus_page(&listed))
    }
}
