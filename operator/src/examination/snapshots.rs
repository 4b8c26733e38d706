//! Keeps snapshots as blobs.

use std::io::{self, Write};

use successor_ipc::Interrupt;
use successor_protocol::Digest;
use successor_protocol::fault::Fault;
use successor_protocol::program::Release;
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

/// A release's command as it was frozen, or its engine's name.
pub(crate) fn frozen_label(release: &Release) -> String {
    // NUL is the only character that the quoter could refuse. Allowing it is safe, because reports
    // escape it.
    let quoter = shlex::Quoter::new().allow_nul(true);
    let command = release
        .program()
        .map(|program| quoter.join(program.typed_arguments().iter().map(String::as_str)));
    command
        .and_then(Result::ok)
        .or(release.engine().map(|engine| engine.to_string()))
        .unwrap_or_default()
}
