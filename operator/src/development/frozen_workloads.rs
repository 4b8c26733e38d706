//! Development workloads from a mission's own folder or dataset, which the operator can read.

use std::collections::HashSet;
use std::io;
use std::path::PathBuf;

use successor_protocol::limits;
use successor_protocol::mission::Workloads;
use successor_protocol::v2::{Extension, Mission};
use successor_runner::datasets::{RowWorkload, Table};
use successor_runner::judging::Archives;
use successor_runner::{Workspace, folders, workload_folder};

use super::{Error, Input};

/// How many rows a long-lived program is scored on. They make one workload, so that it starts once.
const SERVED_ROWS: usize = 1000;
/// How many rows make a workload, where each gets a process.
const ROWS_AT_ONCE: usize = 10;

pub(super) enum FrozenWorkloads {
    /// Our copy of the folder, and the workloads in it.
    Files(PathBuf, Vec<PathBuf>),
    Table(Box<Table>),
}

impl FrozenWorkloads {
    /// None if the mission has neither a folder nor a dataset.
    pub(super) fn open(
        mission: &Mission,
        archives: Archives<'_>,
        workspace: &Workspace,
    ) -> Result<Option<Self>, Error> {
        Ok(Some(match &mission.workloads {
            Workloads::Files(content) => {
                let top = workspace.folder()?.join("files");
                folders::unpack(archives(content)?, &top)?;
                let files = workload_folder::workloads(&top, mission.options.folders)?;
                Self::Files(top, files)
            }
            Workloads::Dataset { content, .. } => {
                Self::Table(Box::new(Table::open(archives(content)?, mission, &HashSet::new())?))
            }
            _ => return Ok(None),
        }))
    }

    fn scored_rows<'a>(table: &'a Table, mission: &Mission) -> std::slice::Chunks<'a, u32> {
        match mission.options.serve {
            Some(_) => table.first_rows(SERVED_ROWS).chunks(SERVED_ROWS),
            None => table.first_rows(usize::MAX).chunks(ROWS_AT_ONCE),
        }
    }

    pub(super) fn count(&self, mission: &Mission) -> usize {
        match self {
            Self::Files(_, files) => files.len(),
            Self::Table(table) if mission.rule.by_row => Self::scored_rows(table, mission).len(),
            Self::Table(table) => table.size(),
        }
    }

    /// The workload at `position`, which is below [`Self::count`].
    pub(super) fn input(
        &self,
        position: usize,
        mission: &Mission,
        workspace: &Workspace,
    ) -> io::Result<Input> {
        match self {
            Self::Files(top, files) => {
                let path = &files[position];
                let content = workspace
                    .spool_of(path, limits::WORKLOAD_BYTES)?
                    .with_extension(Extension::of(path).or(mission.extension.clone()).as_ref())?;
                Ok(Input::plain(
                    path.strip_prefix(top).unwrap_or(path).display().to_string(),
                    content,
                ))
            }
            Self::Table(table) => {
                let scored =
                    Self::scored_rows(table, mission).nth(position).filter(|_| mission.rule.by_row);
                input_of(table, scored.unwrap_or(table.rows_at(position)), mission, workspace)
            }
        }
    }
}

/// The rows with these `numbers`, as one workload.
pub(super) fn input_of(
    table: &Table,
    numbers: &[u32],
    mission: &Mission,
    workspace: &Workspace,
) -> io::Result<Input> {
    let RowWorkload { content, label, extension, family, origin } =
        table.workload(numbers, workspace)?;
    let content = content.with_extension(extension.as_ref().or(mission.extension.as_ref()))?;
    Ok(Input { name: origin, family, label, content })
}
