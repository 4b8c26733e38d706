//! The hash tree over the state's rows.
//!
//! It is a trie on the hex digits of each key's hash. A node is a leaf while at most
//! [`LEAF_ROWS`] rows lie under it, and rows are never removed, so the root depends on the rows
//! alone and not on the order in which they came.

use std::collections::BTreeMap;

use successor_protocol::Digest;

use super::cells::{Cells, Failure};

/// The hash of a subtree without rows.
pub(super) const EMPTY: Digest = Digest::from_bytes([0; 32]);
const LEAF_ROWS: usize = 16;
/// So many levels have at most 273 branches.
const KNOWN_LEVELS: usize = 3;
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
            LEAF => {
                Self::Leaf(digests.as_chunks().0.iter().map(|&[key, value]| (key, value)).collect())
            }
            _ => Self::Branch(digests),
        })
    }

    fn encode(&self) -> Vec<u8> {
        let (kind, digests): (u8, Vec<_>) = match self {
            Self::Leaf(rows) => (LEAF, rows.iter().flat_map(|(key, value)| [key, value]).collect()),
            Self::Branch(children) => (BRANCH, children.iter().collect()),
        };
        [kind]
            .into_iter()
            .chain(digests.into_iter().flat_map(|digest| *digest.as_bytes()))
            .collect()
    }
}

/// The children of the branches near the root that were read and checked, by each branch's hash.
pub(super) type Branches = BTreeMap<Digest, Vec<Digest>>;

/// The hash of the value that `root` holds for `key`, or None if the tree shows that it holds none.
pub(super) fn find(
    cells: &dyn Cells,
    root: Digest,
    key: &Digest,
    known: &mut Branches,
) -> Result<Option<Digest>, Failure> {
    let (mut place, mut expected) = (String::new(), root);
    loop {
        let next = digit(key, place.len());
        expected = match known.get(&expected) {
            Some(children) => children[next],
            None => match Node::load(cells, &place, expected)? {
                Node::Leaf(rows) => return Ok(rows.get(key).copied()),
                Node::Branch(children) if place.len() < KNOWN_LEVELS => {
                    known.entry(expected).or_insert(children)[next]
                }
                Node::Branch(children) => children[next],
            },
        };
        place = format!("{place}{next:x}");
    }
}

/// Whether `root` holds all these hashes of a key and its value. It reads each node once at most.
pub(super) fn holds(
    cells: &dyn Cells,
    root: Digest,
    rows: &mut [[Digest; 2]],
) -> Result<bool, Failure> {
    rows.sort_unstable();
    holds_sorted(cells, "", root, rows)
}

fn holds_sorted(
    cells: &dyn Cells,
    place: &str,
    expected: Digest,
    rows: &[[Digest; 2]],
) -> Result<bool, Failure> {
    let next = |[key, _]: &[Digest; 2]| digit(key, place.len());
    match Node::load(cells, place, expected)? {
        Node::Leaf(held) => Ok(rows.iter().all(|[key, value]| held.get(key) == Some(value))),
        Node::Branch(children) => {
            rows.chunk_by(|one, other| next(one) == next(other)).try_fold(true, |so_far, share| {
                let index = next(&share[0]);
                Ok(so_far
                    && holds_sorted(cells, &format!("{place}{index:x}"), children[index], share)?)
            })
        }
    }
}

/// The number of rows under the subtree at `place`, and of its nodes.
pub(super) fn count_rows_and_nodes(
    cells: &dyn Cells,
    place: &str,
    expected: Digest,
) -> Result<[u64; 2], Failure> {
    match Node::load(cells, place, expected)? {
        Node::Leaf(rows) => Ok([rows.len() as u64, u64::from(expected != EMPTY)]),
        Node::Branch(children) => {
            children.iter().enumerate().try_fold([0, 1], |sum, (index, child)| {
                let [rows, nodes] =
                    count_rows_and_nodes(cells, &format!("{place}{index:x}"), *child)?;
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

#[cfg(test)]
mod tests {
    use super::*;

    struct Written(BTreeMap<String, Vec<u8>>);

    impl Cells for Written {
        fn cell(&self, key: &str) -> Result<Option<Vec<u8>>, Failure> {
            Ok(self.0.get(key).cloned())
        }

        fn keys_with_prefix(&self, _: &str, _: usize) -> Result<Vec<String>, Failure> {
            Ok(Vec::new())
        }
    }

    #[test]
    fn one_wrong_or_foreign_row_among_many_is_not_held() {
        let digest = |number: u32| Digest::of_bytes(&number.to_be_bytes());
        let rows: Vec<_> = (0..600).map(|number| [digest(number), digest(number + 1)]).collect();
        let (leaves, mut writes) =
            (rows.iter().map(|&[key, value]| (key, value)).collect(), Writes::new());
        let root = update(&Written(BTreeMap::new()), "", EMPTY, leaves, &mut writes).ok().unwrap();
        let cells = Written(writes.into_iter().collect());
        assert_eq!(holds(&cells, root, &mut rows.clone()).ok(), Some(true));
        for (row, half) in (0..600).step_by(7).zip([0, 1].into_iter().cycle()) {
            let mut changed = rows.clone();
            changed[row][half] = digest(1000);
            assert_eq!(holds(&cells, root, &mut changed).ok(), Some(false), "{row}");
        }
    }
}
