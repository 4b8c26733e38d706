//! All that the module can ask of the browser. `site/worker.js` is the other side.

#![expect(unsafe_code, reason = "the compiler cannot check what another language links to")]

use std::io::{self, Read};

#[link(wasm_import_module = "host")]
unsafe extern "C" {
    /// Copies at most `length` bytes of a source, and gives their number, or -1 if it cannot.
    fn read_source(source: usize, offset: u64, into: *mut u8, length: usize) -> isize;
    fn give_part(from: *const u8, length: usize);
    /// The milliseconds since the work began.
    pub(crate) safe fn elapsed_ms() -> u32;
}

/// Gives the host the bytes of each file to download, and last the reply. A host that gets no reply
/// shows that the work broke down.
// SAFETY: nothing else in the module has this name.
#[unsafe(no_mangle)]
extern "C" fn answer() {
    if let Ok(reply) = crate::reply() {
        give(&reply);
    }
}

pub(crate) fn give(bytes: &[u8]) {
    // SAFETY: the host copies these `bytes` before it returns, and reads no others.
    unsafe { give_part(bytes.as_ptr(), bytes.len()) }
}

/// The question, or a file that the user chose. The host reads only the parts that are asked for.
pub(crate) struct Source {
    number: usize,
    offset: u64,
}

impl Source {
    pub(crate) const QUESTION: Self = Self::numbered(0);

    pub(crate) const fn numbered(number: usize) -> Self {
        Self { number, offset: 0 }
    }
}

impl Read for Source {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        // SAFETY: the host writes only within `buffer`, and keeps no view of it.
        let count =
            unsafe { read_source(self.number, self.offset, buffer.as_mut_ptr(), buffer.len()) };
        let count = usize::try_from(count).map_err(|_| io::ErrorKind::NotFound)?;
        self.offset += count as u64;
        Ok(count)
    }
}
