//! A table's rows, and how they are put together as workloads.

use std::collections::{HashMap, HashSet};
use std::fs::File;
use std::io::{self, BufRead, BufReader, BufWriter, Write};
use std::ops::Range;
use std::os::unix::fs::FileExt;

use successor_protocol::v2::{Extension, Mission};
use successor_protocol::{Name, limits};

use super::Row;
use crate::random::Random;
use crate::sandbox::Error;
use crate::{Spool, Workspace};

/// The most rows in one timed workload of a long-lived program.
const TIMED_ROWS: usize = 100;
/// How many workloads hold rows that each get a process, so that there are moments to pause in.
const PARTS: usize = 192;

/// Where a row is in the file.
#[derive(Clone, Copy)]
struct Entry {
    offset: u64,
    length: u32,
    number: u32,
    /// Equal for the rows of one family.
    family: u32,
    is_empty: bool,
}

/// The rows that an examination may draw. Only their places are held in memory.
pub struct Table {
    file: File,
    mission: Mission,
    /// In the order of their numbers.
    entries: Vec<Entry>,
    /// The numbers of the rows that are used, and which of them make each workload.
    order: Vec<u32>,
    workloads: Vec<Range<usize>>,
}

/// One or more rows, as a workload.
pub struct RowWorkload {
    /// What [`crate::judging::InstalledMission`] takes as the input.
    pub content: Spool,
    /// What it takes as the label.
    pub label: Option<Spool>,
    /// Set if `content` is whole rows, with their labels, which are scored one by one.
    pub extension: Option<Extension>,
    /// The family of all its rows.
    pub family: Option<Name>,
    /// Which rows, in words.
    pub origin: String,
}

impl Table {
    /// Reads a `file` that [`super::import`] wrote, less the rows that are `retired`.
    pub fn open(file: File, mission: &Mission, retired: &HashSet<u32>) -> Result<Self, Error> {
        let (mut entries, mut families, mut offset) = (Vec::new(), HashMap::new(), 0);
        let (mut reader, mut line) = (BufReader::new(&file), Vec::new());
        while reader.read_until(b'\n', &mut line)? > 0 {
            let row: Row = serde_json::from_slice(&line).map_err(|_| Error::InvalidSnapshot)?;
            let is_in_order = entries.last().is_none_or(|last: &Entry| last.number < row.row);
            let length = u32::try_from(line.len())
                .ok()
                .filter(|_| is_in_order && entries.len() < limits::DATASET_ROWS as usize);
            let length = length.ok_or(Error::InvalidSnapshot)?;
            // A repeated row is no evidence, and counts only in the accuracy over every row.
            if !retired.contains(&row.row) && (mission.rule.by_row || !row.repeats) {
                row.require_fit(mission.options.serve)?;
                let family = *families.entry(row.family).or_insert(row.row);
                entries.push(Entry {
                    offset,
                    length,
                    number: row.row,
                    family,
                    is_empty: row.input.is_empty(),
                });
            }
            offset += u64::from(length);
            line.clear();
        }
        let (mission, order, workloads) = (mission.clone(), Vec::new(), Vec::new());
        let mut table = Self { file, mission, entries, order, workloads };
        table.arrange(&mut Random::from_number(0));
        Ok(table)
    }

    /// The number of each distinct row in a `file` that [`super::import`] wrote.
    pub fn numbers(file: File) -> impl Iterator<Item = io::Result<u32>> {
        Row::each(file)
            .filter_map(|row| row.map(|row| (!row.repeats).then_some(row.row)).transpose())
    }

    /// Deals the rows out to workloads at `random`. Their number stays the same.
    pub fn arrange(&mut self, random: &mut Random<impl rand_chacha::rand_core::Rng>) {
        let (Mission { rule, options, .. }, mut rows) = (&self.mission, self.entries.clone());
        let (is_served, least) = (options.serve.is_some(), rule.min_units as usize);
        random.shuffle(&mut rows);
        let mut sizes = Vec::new();
        if self.mission.is_scored_by_labels() {
            rows.truncate(if rule.by_row { rule.max_units } else { limits::SCORED_ROWS } as usize);
            let parts = rows.len().min(match rule.by_row {
                true if !is_served => PARTS,
                true if rule.guards.each().next().is_none() => 1,
                // A release is admitted, and a guard is tested, only over fresh processes.
                _ => least,
            });
            sizes.extend((0..parts).map(|part| (rows.len() + part) / parts));
        } else {
            let most = if is_served { (rows.len() / (2 * least)).clamp(1, TIMED_ROWS) } else { 1 };
            rows.sort_by_key(|row| row.family);
            let families = rows.chunk_by(|one, other| one.family == other.family);
            sizes.extend(families.flat_map(|family| family.chunks(most)).map(<[Entry]>::len));
        }
        let ranges =
            sizes.into_iter().scan(0, |end, size| Some(std::mem::replace(end, *end + size)..*end));
        self.workloads = ranges.collect();
        for range in &self.workloads {
            // Empty lines at the end of a workload would not be sent.
            rows[range.clone()].sort_by_key(|row| !row.is_empty);
        }
        random.shuffle(&mut self.workloads);
        self.order = rows.iter().map(|row| row.number).collect();
    }

    /// How many workloads there are.
    pub fn size(&self) -> usize {
        self.workloads.len()
    }

    /// The numbers of the rows in the workload at `position`.
    pub fn rows_at(&self, position: usize) -> &[u32] {
        self.workloads.get(position).map_or(&[], |range| &self.order[range.clone()])
    }

    /// The numbers of the first rows that are used, up to `most`.
    pub fn first_rows(&self, most: usize) -> &[u32] {
        &self.order[..most.min(self.order.len())]
    }

    fn entry(&self, number: u32) -> Option<&Entry> {
        self.entries.get(self.entries.binary_search_by_key(&number, |entry| entry.number).ok()?)
    }

    /// Whether it has each of these rows.
    pub fn has(&self, numbers: &[u32]) -> bool {
        numbers.iter().all(|number| self.entry(*number).is_some())
    }

    /// The rows with these `numbers`, as one workload.
    pub fn workload(&self, numbers: &[u32], workspace: &Workspace) -> io::Result<RowWorkload> {
        let (content, labels) = (workspace.spool()?, workspace.spool()?);
        let (mut inputs, mut answers) =
            (BufWriter::new(content.file()), BufWriter::new(labels.file()));
        let (is_scored, mut family, mut has_label) =
            (self.mission.is_scored_by_labels(), None, false);
        let end = if self.mission.options.serve.is_some() { "\n" } else { "" };
        for number in numbers {
            let entry = self.entry(*number).ok_or(io::ErrorKind::NotFound)?;
            let mut line = vec![0; entry.length as usize];
            self.file.read_exact_at(&mut line, entry.offset)?;
            if is_scored {
                inputs.write_all(&line)?;
                continue;
            }
            let row: Row = serde_json::from_slice(&line)?;
            write!(inputs, "{}{end}", row.input)?;
            row.label.iter().try_for_each(|label| writeln!(answers, "{label}"))?;
            (family, has_label) = (row.family, row.label.is_some());
        }
        inputs.flush().and_then(|()| answers.flush())?;
        drop((inputs, answers));
        let origin = match numbers {
            [number] => format!("row {number}"),
            _ if is_scored => format!("{} rows", numbers.len()),
            _ => format!(
                "rows {}",
                numbers.iter().map(u32::to_string).collect::<Vec<_>>().join(", ")
            ),
        };
        let (label, family) = (has_label.then_some(labels), family.as_deref().map(Name::like));
        Ok(RowWorkload {
            content,
            label,
            extension: is_scored.then(Extension::rows),
            family,
            origin,
        })
    }
}
