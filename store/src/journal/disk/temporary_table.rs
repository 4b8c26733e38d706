//! Where a replay keeps the rows that it has no room for in memory.

use std::collections::BTreeMap;

use redb::backends::FileBackend;
use redb::{Database, Durability, ReadableDatabase, ReadableTable};

use super::database::STATE;
use crate::journal::cells::{Cells, Failure};

/// A table in a temporary file that has no name, and so ends with this process.
pub(in crate::journal) struct TemporaryTable {
    /// The table as of the last [`Self::insert_all`]. This field comes first, so that it is dropped
    /// before the database.
    view: Option<redb::ReadOnlyTable<&'static str, &'static [u8]>>,
    database: Database,
}

impl TemporaryTable {
    pub(in crate::journal) fn new() -> Result<Self, Failure> {
        let file = tempfile::tempfile().map_err(redb::StorageError::from)?;
        Ok(Self {
            view: None,
            database: redb::Builder::new()
                .set_cache_size(16 << 20)
                .create_with_backend(FileBackend::new(file))?,
        })
    }

    pub(in crate::journal) fn insert_all(
        &mut self,
        rows: BTreeMap<String, Vec<u8>>,
    ) -> Result<(), Failure> {
        self.view = None;
        let mut writing = self.database.begin_write()?;
        writing.set_durability(Durability::None).map_err(redb::Error::from)?;
        let mut table = writing.open_table(STATE)?;
        for (key, value) in rows {
            table.insert(key.as_str(), value.as_slice())?;
        }
        drop(table);
        writing.commit()?;
        self.view = Some(self.database.begin_read()?.open_table(STATE)?);
        Ok(())
    }

    pub(in crate::journal) fn get(&self, key: &str) -> Result<Option<Vec<u8>>, Failure> {
        self.view.as_ref().map_or(Ok(None), |table| table.cell(key))
    }

    pub(in crate::journal) fn each(
        &self,
        mut visit: impl FnMut(&str, &[u8]) -> Result<(), Failure>,
    ) -> Result<(), Failure> {
        let Some(table) = &self.view else { return Ok(()) };
        table.iter()?.try_for_each(|cell| {
            let (key, value) = cell?;
            visit(key.value(), value.value())
        })
    }
}
