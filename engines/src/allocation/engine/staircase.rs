//! The most value at each level of risk, among the states seen so far.

use super::states::State;

/// States by rising risk and rising value. When they arrive by rising cost, one that does not
/// raise the staircase is dominated.
#[derive(Default)]
pub(super) struct Staircase(Vec<State>);

impl Staircase {
    /// The state of most value with at most `risk`.
    pub(super) fn best_within(&self, risk: i32) -> Option<&State> {
        self.0[..self.0.partition_point(|step| step.totals.risk <= risk)].last()
    }

    /// Adds `state` and returns the steps that this took, unless it is dominated.
    pub(super) fn insert(&mut self, state: State) -> Option<usize> {
        let (risk, value) = (state.totals.risk, state.totals.value);
        let above = self.0.partition_point(|step| step.totals.risk <= risk);
        let first = match self.0[..above].last() {
            Some(step) if step.totals.value >= value => return None,
            Some(step) if step.totals.risk == risk => above - 1,
            _ => above,
        };
        let end = above + self.0[above..].iter().take_while(|s| s.totals.value <= value).count();
        if end == first + 1 {
            self.0[first] = state;
            return Some(0);
        }
        self.0.splice(first..end, [state]);
        Some((self.0.len() - first) / 8)
    }

    /// The steps of one look-up.
    pub(super) fn depth(&self) -> usize {
        (self.0.len() + 1).ilog2() as usize
    }
}
