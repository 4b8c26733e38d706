//! Remembers which bundles each state has flipped. States share the flips that they have in common.

use std::iter::successors;

use super::states::State;

#[derive(Clone, Copy)]
struct Flip {
    previous: u32,
    bundle: u32,
}

/// Flips are numbered from 1, and 0 stands for none.
#[derive(Default)]
pub(super) struct History {
    flips: Vec<Flip>,
    /// How many were left by the last `compact`.
    pub in_use: usize,
}

impl History {
    pub(super) fn len(&self) -> usize {
        self.flips.len()
    }

    /// Records that `bundle` was flipped after flip `previous`, and returns the new number.
    #[expect(clippy::cast_possible_truncation, reason = "the search keeps a few million at most")]
    pub(super) fn push(&mut self, previous: u32, bundle: usize) -> u32 {
        self.flips.push(Flip { previous, bundle: bundle as u32 });
        self.flips.len() as u32
    }

    /// The bundles of flip `last` and of those before it.
    pub(super) fn bundles(&self, last: u32) -> impl Iterator<Item = usize> {
        let flip = |number: u32| Some(self.flips[number.checked_sub(1)? as usize]);
        successors(flip(last), move |later| flip(later.previous)).map(|flip| flip.bundle as usize)
    }

    /// Forgets the flips that none of `states` has, and renumbers the others.
    pub(super) fn compact(&mut self, states: &mut [State]) {
        // First 1 for each flip in use, and then its new number.
        let mut numbers = vec![0_u32; self.flips.len() + 1];
        for state in &*states {
            numbers[state.last_flip as usize] = 1;
        }
        for (at, flip) in self.flips.iter().enumerate().rev() {
            numbers[flip.previous as usize] |= numbers[at + 1];
        }
        numbers[0] = 0;
        let (mut old, mut new) = (0, 0);
        self.flips.retain_mut(|flip| {
            old += 1;
            new += numbers[old];
            numbers[old] *= new;
            flip.previous = numbers[flip.previous as usize];
            numbers[old] > 0
        });
        for state in states {
            state.last_flip = numbers[state.last_flip as usize];
        }
        self.in_use = self.flips.len();
    }
}
