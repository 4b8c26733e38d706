//! The hash tree over the state's rows.
//!
//! It is a trie on the hex digits of each key's hash. A node is a leaf while at most
//! [`LEAF_ROWS`] rows lie under it, and rows are never removed, so the root depends on the rows
//! alone and not on the order in which they came.

use std::collections::BTreeMap;

use successor_protocol::Digest;

use super::database::{Cells, Failure};

/// The hash of a subtree without rows.
pub(super) const EMPTY: Digest = Digest::from_bytes([0; 32]);
const LEAF_ROWS: usize = 16;
/// A [`Finder`] keeps the branches above this depth, which take 2 MiB at most.
const KNOWN_DEPTH: usize = 4;
const LEAF: u8 = 0;
const BRANCH: u8 = 1;

/// The hash of each row's key, with the hash of its value.
pub(super) type Leaves = BTreeMap<Digest, Digest>;
/// Cells to be stored.
pub(super) type Writes = Vec<(String, Vec<u8>)>;

enum Node {
    Leaf(Leaves),
    Branch(Vec<Digest>),
}

fn digit(key: &Digest, depth: usize) -> usize {
    let byte = key.as_bytes()[depth / 2];
    usize::from(if depth.is_multiple_of(2) { byte >> 4 } else { byte & 15 })
}

fn cell_key(place: &str) -> String {
    format!("node/{place}")
}

fn hash(encoded_node: &[u8]) -> Digest {
    Digest::of_encoded("state-node", encoded_node)
}

impl Node {
    fn load(cells: &dyn Cells, place: &str, expected: Digest) -> Result<Self, Failure> {
        if expected == EMPTY {
            return Ok(Self::Leaf(Leaves::new()));
        }
        let stored = cells.cell(&cell_key(place))?.filter(|stored| hash(stored) == expected);
        let (kind, body) = (stored.as_deref().and_then(<[u8]>::split_first))
            .ok_or_else(|| Failure::damage("its state does not match its signed head"))?;
        let digests: Vec<_> = body.as_chunks().0.iter().copied().map(Digest::from_bytes).collect();
        Ok(match *kind {
            LEAF => Self::Leaf(digests.as_chunks().0.iter().map(|&[k, v]| (k, v)).collect()),
            _ => Self::Branch(digests),
        })
    }

    fn encode(&self) -> Vec<u8> {
        let (kind, digests): (u8, Vec<_>) = match self {
            Self::Leaf(rows) => (LEAF, rows.iter().flat_map(|(key, value)| [key, value]).collect()),
            Self::Branch(children) => (BRANCH, children.iter().collect()),
        };
        [kind].into_iter().chain(digests.into_iter().flat_map(|each| *each.as_bytes())).collect()
    }
}

/// Looks rows up under a root.
pub(super) struct Finder<'a> {
    cells: &'a dyn Cells,
    root: Digest,
    /// The branches near the root that it has read, by their hashes.
    known: BTreeMap<Digest, Vec<Digest>>,
}

impl<'a> Finder<'a> {
    pub(super) fn new(cells: &'a dyn Cells, root: Digest) -> Self {
        Self { cells, root, known: BTreeMap::new() }
    }

    /// The hash of the value that the root holds for `key`, or proof that it holds none.
    pub(super) fn find(&mut self, key: &Digest) -> Result<Option<Digest>, Failure> {
        let (mut place, mut expected) = (String::new(), self.root);
        loop {
            let next = digit(key, place.len());
            expected = match self.known.get(&expected) {
                Some(children) => children[next],
                None => match Node::load(self.cells, &place, expected)? {
                    Node::Leaf(rows) => return Ok(rows.get(key).copied()),
                    Node::Branch(children) if place.len() >= KNOWN_DEPTH => children[next],
                    Node::Branch(children) => self.known.entry(expected).or_insert(children)[next],
                },
            };
            place.extend(char::from_digit(next.try_into().unwrap_or(0), 16));
        }
    }
}

/// The number of rows under the subtree at `place`, and of its nodes.
pub(super) fn census(
    cells: &dyn Cells,
    place: &str,
    expected: Digest,
) -> Result<[u64; 2], Failure> {
    match Node::load(cells, place, expected)? {
        Node::Leaf(rows) => Ok([rows.len() as u64, u64::from(expected != EMPTY)]),
        Node::Branch(children) => {
            children.iter().enumerate().try_fold([0, 1], |sum, (index, child)| {
                let [rows, nodes] = census(cells, &format!("{place}{index:x}"), *child)?;
                Ok([sum[0] + rows, sum[1] + nodes])
            })
        }
    }
}

/// The hash of the subtree at `place` once `changed` is in it. Nodes to store go to `writes`.
pub(super) fn update(
    cells: &dyn Cells,
    place: &str,
    old: Digest,
    mut changed: Leaves,
    writes: &mut Writes,
) -> Result<Digest, Failure> {
    if changed.is_empty() {
        return Ok(old);
    }
    let mut branch = |mut children: Vec<Digest>, rows: Leaves| {
        let mut shares = vec![Leaves::new(); children.len()];
        for (key, value) in rows {
            shares[digit(&key, place.len())].insert(key, value);
        }
        for (index, (child, share)) in children.iter_mut().zip(shares).enumerate() {
            *child = update(cells, &format!("{place}{index:x}"), *child, share, writes)?;
        }
        Ok::<_, Failure>(Node::Branch(children))
    };
    let node = match Node::load(cells, place, old)? {
        Node::Branch(children) => branch(children, changed)?,
        Node::Leaf(mut rows) => {
            rows.append(&mut changed);
            if rows.len() <= LEAF_ROWS { Node::Leaf(rows) } else { branch(vec![EMPTY; 16], rows)? }
        }
    };
    let encoded = node.encode();
    let new = hash(&encoded);
    writes.push((cell_key(place), encoded));
    Ok(new)
}
