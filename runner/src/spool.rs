//! A workload or an answer, as a temporary file.

use std::fs::File;
use std::io::{self, Read, Seek};
use std::path::Path;
use std::sync::OnceLock;

use successor_protocol::v2::Extension;
use tempfile::{NamedTempFile, TempPath};

use crate::diff::Answer;
use crate::folders::{self, Listing};
use crate::workspace::Temporary;

/// A workload or an output on disk. It is removed when dropped.
#[derive(Debug)]
pub struct Spool {
    file: NamedTempFile,
    /// Whether the file is the archive of a folder.
    is_folder: bool,
    /// Whether the file is rows of a table, which are scored one by one.
    is_rows: bool,
    unpacked: OnceLock<Temporary>,
}

impl Spool {
    pub(crate) fn new(file: NamedTempFile) -> Self {
        Self { file, is_folder: false, is_rows: false, unpacked: OnceLock::new() }
    }

    /// The same file, under a name that ends in `extension`. A program sees it so too.
    #[doc(hidden)]
    pub fn with_extension(self, extension: Option<&Extension>) -> io::Result<Self> {
        let Some(extension) = extension.filter(|_| !self.is_folder) else { return Ok(self) };
        if extension.is_folder() {
            return Ok(Self { is_folder: true, ..self });
        }
        if *extension == Extension::rows() {
            return Ok(Self { is_rows: true, ..self });
        }
        let mut name = self.path().as_os_str().to_owned();
        name.push(extension.to_string());
        let file = self.file.persist(&name)?;
        Ok(Self::new(NamedTempFile::from_parts(file, TempPath::try_from_path(name)?)))
    }

    /// The file, positioned at its start. All callers share that position.
    pub fn rewound(&self) -> io::Result<&File> {
        let mut file = self.file.as_file();
        file.rewind()?;
        Ok(file)
    }

    /// The file opened anew for reading, with a position of its own.
    pub fn reopened(&self) -> io::Result<File> {
        File::open(self.path())
    }

    /// The file's first `most` bytes, as text.
    pub fn excerpt(&self, most: u64) -> io::Result<String> {
        let mut bytes = Vec::new();
        self.reopened()?.take(most).read_to_end(&mut bytes)?;
        Ok(String::from_utf8_lossy(&bytes).into_owned())
    }

    /// The file's length.
    pub fn size(&self) -> io::Result<u64> {
        Ok(self.file.as_file().metadata()?.len())
    }

    /// Whether it stands for a folder, of which the file is the archive.
    #[doc(hidden)]
    pub fn is_folder(&self) -> bool {
        self.is_folder
    }

    /// Whether it is rows of a table, which are scored one by one.
    #[doc(hidden)]
    pub fn is_rows(&self) -> bool {
        self.is_rows
    }

    /// Its size as an answer: a file's length, or the bytes of a folder's contents and names.
    #[doc(hidden)]
    pub fn answer_bytes(&self) -> io::Result<u64> {
        if self.is_folder { Ok(self.listing()?.size()) } else { self.size() }
    }

    /// It opened anew, for a diff.
    #[doc(hidden)]
    pub fn answer(&self) -> io::Result<Answer> {
        Ok(Answer { file: self.reopened()?, is_folder: self.is_folder })
    }

    /// Writes it as the new file or folder `destination`.
    #[doc(hidden)]
    pub fn save(&self, destination: &Path) -> io::Result<()> {
        if self.is_folder {
            return folders::unpack(self.reopened()?, destination);
        }
        io::copy(&mut self.reopened()?, &mut File::create_new(destination)?).map(drop)
    }

    pub(crate) fn listing(&self) -> io::Result<Listing> {
        Listing::of(self.reopened()?)
    }

    /// Where a program can read it. A folder is unpacked once, for all runs.
    pub(crate) fn readable(&self) -> io::Result<&Path> {
        if self.is_folder && self.unpacked.get().is_none() {
            let folder = Temporary(format!("{}-folder", self.path().display()).into());
            self.save(&folder.0)?;
            self.unpacked.get_or_init(|| folder);
        }
        Ok(self.unpacked.get().map_or(self.path(), |folder| &folder.0))
    }

    /// The extension of its name, with the dot.
    pub(crate) fn extension(&self) -> &str {
        let name = self.path().file_name().and_then(|name| name.to_str()).unwrap_or_default();
        name.find('.').map_or("", |dot| &name[dot..])
    }

    pub(crate) fn path(&self) -> &Path {
        self.file.path()
    }

    pub(crate) fn file(&self) -> &File {
        self.file.as_file()
    }
}
