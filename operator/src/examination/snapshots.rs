//! Keeps snapshots as blobs.

use std::io::{self, Write};

use successor_ipc::Interrupt;
use successor_protocol::Digest;
use successor_protocol::fault::Fault;
use successor_runner::freezing::Error;
use successor_runner::missions::{BlobSink, BlobWriter};
use successor_store::Blobs;

pub(crate) struct SnapshotWriter<'a> {
    pub(crate) blobs: Blobs,
    pub(crate) interrupt: &'a Interrupt,
}

impl BlobSink for SnapshotWriter<'_> {
    fn keep(&self, fill: BlobWriter<'_>) -> Result<Digest, Error> {
        let unstored = |error| Error::Unstored(Box::new(error));
        let mut blob = self.blobs.incoming_snapshot().map_err(unstored)?;
        fill(&mut Interruptible { sink: &mut blob, interrupt: self.interrupt })?;
        blob.finish().map_err(unstored)
    }
}

/// Lets Ctrl+C end the copying of a large snapshot.
struct Interruptible<'a, W> {
    sink: W,
    interrupt: &'a Interrupt,
}

impl<W: Write> Write for Interruptible<'_, W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if self.interrupt.is_raised() {
            return Err(io::Error::other(Fault::Interrupted));
        }
        self.sink.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.sink.flush()
    }
}
