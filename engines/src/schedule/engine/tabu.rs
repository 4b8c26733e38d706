//! Tabu search for a shorter makespan.
//!
//! A *block* is a stretch of a longest chain that stays on one machine. Only a change to the first
//! or last operation of a block can shorten the chain, so those are the moves (Zhang's N7).

use super::graph::Graph;
use super::run::Run;
use super::shop::{AFTER, BEFORE};
use crate::search::Stopped;

/// In a block longer than this, only a sample of the moves is judged.
const LONG_BLOCK: usize = 24;
/// The most operations that a move may fall behind. Longer delays make jobs late for little gain.
const MOST_DELAY: usize = 6;
/// The turns without gain that end a search, for each operation.
const PATIENCE: usize = 30;
/// The fewest turns for which a move may not be undone.
const TENURE: usize = 5;
/// Pairs of operations share this many entries. A clash merely forbids a move for a while.
const TABU_ENTRIES: usize = 1 << 16;

/// Returns the least makespan that it finds from `order`, with its order. It ends at the makespan
/// `goal`, at step `until`, or when many moves in a row have gained nothing.
pub(super) fn search(
    run: &mut Run<'_>,
    order: Vec<usize>,
    goal: u64,
    until: u64,
) -> Result<(u64, Vec<usize>), Stopped> {
    let patience = PATIENCE * order.len();
    let mut best = (u64::MAX, Vec::new());
    let mut graph = Graph::new(run.shop, order);
    // The turn until which the first of a pair may not be put before the second.
    let mut tabu = vec![0; TABU_ENTRIES];
    let (mut path, mut moves, mut last_gain) = (Vec::new(), Vec::new(), 0);
    run.spend(TABU_ENTRIES / 8)?;
    for turn in 0.. {
        let makespan = longest_chain(run, &graph, &mut path);
        if makespan < best.0 {
            (best, last_gain) = ((makespan, graph.order.clone()), turn);
        }
        if makespan <= goal || run.steps >= until || turn > last_gain + patience {
            break;
        }
        list_moves(run, &graph, &path, &mut moves);
        let mut steps = 20 + run.shop.jobs.len() + 4 * path.len();
        let mut chosen = None;
        for &(from, to) in &moves {
            let (moved, (side, passed)) = (path[from], passed(&path, from, to));
            if to > from + MOST_DELAY || !graph.can_shift(moved, path[to], side) {
                continue;
            }
            steps += 10 + passed.len();
            let estimate = match side {
                AFTER => graph.estimate(moved, passed.iter(), AFTER),
                _ => graph.estimate(moved, passed.iter().rev(), BEFORE),
            };
            if chosen.is_some_and(|((least, _), _)| least < estimate) {
                continue;
            }
            let is_tabu = estimate >= best.0
                && passed.iter().any(|&other| tabu[entry(other, moved, side)] > turn);
            // Chance breaks ties, and picks the move when all are tabu.
            let rank = (if is_tabu { u64::MAX } else { estimate }, run.below(1 << 16));
            if chosen.is_none_or(|(least, _)| rank < least) {
                chosen = Some((rank, (from, to)));
            }
        }
        let Some((_, (from, to))) = chosen else { break };
        let (side, passed) = passed(&path, from, to);
        let expiry = turn + TENURE + run.below(2 * TENURE);
        passed.iter().for_each(|&other| tabu[entry(path[from], other, side)] = expiry);
        run.spend(steps + graph.shift(path[from], path[to], side))?;
    }
    run.offer(&best.1)?;
    Ok(best)
}

/// The entry for having `other` on that `side` of `operation`.
fn entry(operation: usize, other: usize, side: usize) -> usize {
    let (first, second) = if side == AFTER { (operation, other) } else { (other, operation) };
    (first * 10_007 + second) % TABU_ENTRIES
}

/// The side to which a move goes, and the operations that it passes.
fn passed(path: &[usize], from: usize, to: usize) -> (usize, &[usize]) {
    if from < to { (AFTER, &path[from + 1..=to]) } else { (BEFORE, &path[to..from]) }
}

/// Fills `path` with a longest chain, chosen at random, and returns its length: the makespan.
fn longest_chain(run: &mut Run<'_>, graph: &Graph, path: &mut Vec<usize>) -> u64 {
    let (none, length) = (graph.order.len(), |at: usize| graph.nodes[at].chain[AFTER]);
    let jobs = &run.shop.jobs;
    let mut longer = |one: usize, other: usize| {
        let wins_tie = length(one) == length(other) && run.below(2) == 0;
        if length(one) > length(other) || wins_tie { one } else { other }
    };
    let mut at = jobs.iter().map(|job| job.operations.start).fold(none, &mut longer);
    let makespan = length(at);
    path.clear();
    while at != none {
        path.push(at);
        at = longer(graph.nodes[at].in_job[AFTER], graph.nodes[at].on_machine[AFTER]);
    }
    makespan
}

/// Fills `moves` with pairs of indexes in `path`: what moves, and the last that it passes.
fn list_moves(run: &mut Run<'_>, graph: &Graph, path: &[usize], moves: &mut Vec<(usize, usize)>) {
    moves.clear();
    let mut first = 0;
    for block in path.chunk_by(|&one, &next| graph.nodes[one].in_job[AFTER] != next) {
        let last = first + block.len() - 1;
        let stride = block.len().div_ceil(LONG_BLOCK);
        let nearest = if stride > 1 { 2 + run.below(stride) } else { 2 };
        for distance in (1..block.len().min(2)).chain((nearest..block.len()).step_by(stride)) {
            // Nothing is gained at the two ends of the whole chain.
            let ends = [
                (first > 0, first, first + distance),
                (last + 1 < path.len(), last, last - distance),
            ];
            for (_, end, inner) in ends.into_iter().filter(|(can_gain, ..)| *can_gain) {
                moves.push((inner, end));
                if distance > 1 {
                    moves.push((end, inner));
                }
            }
        }
        first = last + 1;
    }
}
