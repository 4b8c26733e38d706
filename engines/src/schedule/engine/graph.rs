//! An order with each operation linked to its neighbours, so that a move is cheap to judge and make.

use super::shop::{AFTER, BEFORE, Shop};

/// Each pair is indexed by `BEFORE` and `AFTER`.
#[derive(Clone, Copy)]
pub(super) struct Node {
    pub in_job: [usize; 2],
    pub on_machine: [usize; 2],
    pub duration: u64,
    /// The longest chain of work from the start of the schedule through this operation, and from
    /// this operation to the end. Both include it.
    pub chain: [u64; 2],
    /// Its index in the order.
    pub place: usize,
}

#[derive(Clone)]
pub(super) struct Graph {
    /// One for each operation, and a last one of no duration that stands for "no neighbour".
    pub nodes: Vec<Node>,
    pub order: Vec<usize>,
    /// Working space of `shift`.
    is_carried: Vec<bool>,
    carried: Vec<usize>,
}

impl Graph {
    pub(super) fn new(shop: &Shop, order: Vec<usize>) -> Self {
        let none = order.len();
        let links = [none; 2];
        let blank = Node { in_job: links, on_machine: links, duration: 0, chain: [0; 2], place: 0 };
        let mut nodes = vec![blank; none + 1];
        let mut last = vec![none; shop.machines.len()];
        for (place, &at) in order.iter().enumerate() {
            let operation = &shop.operations[at];
            let previous = std::mem::replace(&mut last[operation.machine], at);
            let in_job = [at.wrapping_sub(1), at + 1];
            let in_job = [BEFORE, AFTER]
                .map(|side| if operation.job_work[side] > 0 { in_job[side] } else { none });
            let (on_machine, duration) = ([previous, none], operation.duration);
            nodes[at] = Node { in_job, on_machine, duration, place, ..blank };
            nodes[previous].on_machine[AFTER] = at;
        }
        let mut graph =
            Self { nodes, order, is_carried: vec![false; none + 1], carried: Vec::new() };
        graph.measure(0, none - 1);
        graph
    }

    /// Moves `moved` just beyond `past`, which lies on that `side` of it on its machine. No chain may
    /// lead from the job of `moved` to `past`. Returns the steps taken.
    pub(super) fn shift(&mut self, moved: usize, past: usize, side: usize) -> usize {
        let (nodes, back) = (&mut self.nodes, 1 - side);
        let [previous, next] = nodes[moved].on_machine;
        nodes[previous].on_machine[AFTER] = next;
        nodes[next].on_machine[BEFORE] = previous;
        let beyond = std::mem::replace(&mut nodes[past].on_machine[side], moved);
        nodes[beyond].on_machine[back] = moved;
        nodes[moved].on_machine[side] = beyond;
        nodes[moved].on_machine[back] = past;

        // In the order, whatever depends on `moved` has to go with it.
        let (from, to) = (nodes[moved].place, nodes[past].place);
        let place = |offset: usize| if side == AFTER { from + offset } else { from - offset };
        let mut filled = 0;
        for offset in 0..=from.abs_diff(to) {
            let at = self.order[place(offset)];
            let node = &mut nodes[at];
            if at == moved
                || self.is_carried[node.in_job[back]]
                || self.is_carried[node.on_machine[back]]
            {
                self.is_carried[at] = true;
                self.carried.push(at);
            } else {
                (self.order[place(filled)], node.place) = (at, place(filled));
                filled += 1;
            }
        }
        for (at, offset) in self.carried.drain(..).zip(filled..) {
            (self.order[place(offset)], nodes[at].place) = (at, place(offset));
            self.is_carried[at] = false;
        }
        self.measure(from.min(to), from.max(to));
        self.order.len() + 2 * from.abs_diff(to)
    }

    /// Renews the chains after a change to the places from `first` to `last`.
    fn measure(&mut self, first: usize, last: usize) {
        let nodes = self.nodes.as_mut_slice();
        let mut renew = |at: usize, side: usize| {
            let Node { in_job, on_machine, duration, .. } = &nodes[at];
            let longest = nodes[in_job[side]].chain[side].max(nodes[on_machine[side]].chain[side]);
            nodes[at].chain[side] = longest + duration;
        };
        self.order[first..].iter().for_each(|&at| renew(at, BEFORE));
        self.order[..=last].iter().rev().for_each(|&at| renew(at, AFTER));
    }

    /// Whether [`Self::shift`] is sure to keep each job in sequence: the times leave no room for a
    /// chain to `past` from the operation that follows `moved` in its job.
    pub(super) fn can_shift(&self, moved: usize, past: usize, side: usize) -> bool {
        let follower = self.nodes[moved].in_job[side];
        let (next, target, back) = (&self.nodes[follower], &self.nodes[past], 1 - side);
        follower != past
            && (next.chain[side] < next.duration + target.chain[side]
                || target.chain[back] < target.duration + next.chain[back])
    }

    /// The longest chain through `moved` and `passed` once the first is beyond all the others, if
    /// the rest kept their times (Balas and Vazacopoulos). `passed` begins with the nearest.
    pub(super) fn estimate<'a>(
        &self,
        moved: usize,
        passed: impl Iterator<Item = &'a usize>,
        side: usize,
    ) -> u64 {
        let (nodes, back) = (&self.nodes, 1 - side);
        let moved = &nodes[moved];
        let (mut end, mut longest, mut last) =
            (nodes[moved.on_machine[back]].chain[back], 0, moved);
        let mut add = |node: &Node| {
            end = end.max(nodes[node.in_job[back]].chain[back]) + node.duration;
            longest = longest.max(end + nodes[node.in_job[side]].chain[side]);
        };
        for &at in passed {
            last = &nodes[at];
            add(last);
        }
        add(moved);
        longest.max(end + nodes[last.on_machine[side]].chain[side])
    }
}
