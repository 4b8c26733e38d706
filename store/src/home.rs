use std::ffi::OsString;
use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use successor_protocol::fault::Party;
use successor_protocol::{SecretKey, Timestamp, Version};

use crate::journal::disk::{self, Clock, JournalFile};
use crate::journal::{Checkpoint, Journal, Machine};
use crate::{Blobs, Error, MARKER, private};

/// The marker's name until the home is whole. Creation starts over in a folder that has this file.
const UNFINISHED_MARKER: &str = "home.json.unfinished";
const LOCK: &str = "home.lock";
const KEY: &str = "identity.key";
const JOURNAL: &str = "journal.redb";

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Marker {
    schema_version: Version<1>,
    party: Party,
}

/// The private folder of one party: its key, its journal and its blobs.
///
/// Under one account the evaluator's and the custodian's homes are folders of the operator's, and
/// each finds its own when it is given the operator's path.
pub struct Home {
    path: PathBuf,
    key: SecretKey,
    journal: JournalFile,
    clock: Box<Clock>,
}

impl Home {
    /// The path of the `named` home. If that is unset or empty, `successor` in the XDG state
    /// folder.
    pub fn path_for(named: Option<OsString>) -> Option<PathBuf> {
        if let Some(named) = named.filter(|named| !named.is_empty()) {
            return Some(named.into());
        }
        let xdg = std::env::var_os("XDG_STATE_HOME").map(PathBuf::from);
        let state = xdg.filter(|path| path.is_absolute());
        Some(state.or_else(|| Some(std::env::home_dir()?.join(".local/state")))?.join("successor"))
    }

    /// Whether `path` is some party's home.
    pub fn exists_at(path: &Path) -> bool {
        path.join(MARKER).exists() && path.join(KEY).exists()
    }

    /// Whether some process is writing to the journal of the home at `path`, at this moment.
    #[doc(hidden)]
    pub fn has_writer(path: &Path) -> bool {
        let is_held =
            |lock: fs::File| matches!(lock.try_lock_shared(), Err(fs::TryLockError::WouldBlock));
        path.join(LOCK).is_file() && fs::File::open(path.join(LOCK)).is_ok_and(is_held)
    }

    /// Opens the existing home of `party`.
    pub fn open(path: &Path, party: Party) -> Result<Self, Error> {
        match locate(path, party)? {
            (path, true) => Self::load(&path),
            (path, false) => {
                require_vacant(&path)?;
                Err(Error::NoHome(path))
            }
        }
    }

    /// Opens the home of `party`, first creating it if the folder is missing or empty.
    pub fn open_or_create(path: &Path, party: Party) -> Result<Self, Error> {
        // Another party may create its home at `path` first. This party's home then lies inside
        // that one.
        loop {
            match locate(path, party)? {
                (found, true) => return Self::load(&found),
                (vacant, false) => create(&vacant, party)?,
            }
        }
    }

    /// Like [`Self::open_or_create`], but a new home goes in a subfolder, which leaves `path` free
    /// for the home of the party that starts this one.
    pub fn open_or_create_within(path: &Path, party: Party) -> Result<Self, Error> {
        if let (vacant, false) = locate(path, party)?
            && vacant == path
        {
            require_vacant(path)?;
            private::ensure_folder(path)?;
            create(&path.join(party.to_string()), party)?;
        }
        Self::open_or_create(path, party)
    }

    fn load(path: &Path) -> Result<Self, Error> {
        let path = path.canonicalize().map_err(Error::io("open", path))?;
        if let Some(name) = [KEY, JOURNAL].into_iter().find(|name| !path.join(name).exists()) {
            return Err(Error::damaged(&path, format_args!("`{name}` is missing")));
        }
        let key = SecretKey::from_seed(&*private::read_secret(&path.join(KEY))?);
        let journal = JournalFile::at(path.join(JOURNAL), path.join(LOCK));
        Ok(Self { path, key, journal, clock: Box::new(crate::now) })
    }

    /// Gives the journal another clock, as for testing what expires.
    #[must_use]
    pub fn with_clock(self, clock: impl Fn() -> Timestamp + Send + Sync + 'static) -> Self {
        Self { clock: Box::new(clock), ..self }
    }

    /// Keeps the journal open from one commit to the next, which makes a run of them faster. The
    /// commits are as durable, and other processes still get their turn.
    #[must_use]
    pub fn kept_open(mut self) -> Self {
        self.journal.stays_open = true;
        self
    }

    /// Makes reads change no byte: they neither repair the journal after a crash nor migrate it.
    #[must_use]
    pub fn unaltered(mut self) -> Self {
        self.journal.reads_may_write = false;
        self
    }

    /// Whose home `path` itself is.
    pub fn party_at(path: &Path) -> Result<Party, Error> {
        let Marker { party, .. } =
            private::read_json(&path.join(MARKER)).map_err(|error| match error {
                Error::Malformed { path, cause } => Error::damaged(&path, cause),
                other => other,
            })?;
        Ok(party)
    }

    /// Copies the journals of `homes` into `folder` as they all stand at one moment. From then on
    /// each home reads its copy, and holds up no writer.
    pub fn detach_journals(homes: &mut [Self], folder: &Path) -> Result<(), Error> {
        let _held = homes.iter().map(|home| home.journal.hold()).collect::<Result<Vec<_>, _>>()?;
        for (number, home) in homes.iter_mut().enumerate() {
            let copy = folder.join(format!("{number}.redb"));
            fs::copy(&home.journal.path, &copy).map_err(Error::io("copy", &home.journal.path))?;
            home.journal = JournalFile::at(copy.clone(), copy.with_extension("lock"));
        }
        Ok(())
    }

    /// The file that the journal is read from.
    pub fn journal_path(&self) -> &Path {
        &self.journal.path
    }

    /// Checks the journal's pages and chain, without replaying its events. What `visit` saw is only
    /// authentic if this returns without an error.
    pub fn verify_chain<E: DeserializeOwned + Send>(
        &self,
        mut visit: impl FnMut(E),
    ) -> Result<(), Error> {
        self.follow_chain(|event, _| visit(event)).map(drop)
    }

    /// Like [`Self::verify_chain`], with the position that each event leads to, and the last one.
    #[doc(hidden)]
    pub fn follow_chain<E: DeserializeOwned + Send>(
        &self,
        visit: impl FnMut(E, Checkpoint),
    ) -> Result<Checkpoint, Error> {
        disk::verify_chain(&self.journal, &self.key.public(), visit)
    }

    /// Its absolute path.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Whether this home lies in the home of the party that starts its process, and so has the same
    /// owner.
    pub fn is_nested(&self) -> bool {
        self.path.parent().is_some_and(Self::exists_at)
    }

    /// The party's key, which signs its journal.
    pub fn key(&self) -> &SecretKey {
        &self.key
    }

    /// Its blobs.
    pub fn blobs(&self) -> Blobs {
        let own = self.path.join("blobs");
        // An operator's own evaluator would otherwise store every snapshot a second time.
        let is_operators = |outer: &&Path| {
            self.path.ends_with(Party::Evaluator.to_string()) && Self::exists_at(outer)
        };
        match self.path.parent().filter(is_operators) {
            Some(outer) => Blobs::within(own, outer.join("blobs")),
            None => Blobs::at(own),
        }
    }

    /// Its journal, whose state is that of machine `M`.
    pub fn journal<M: Machine>(&self) -> Journal<'_, M> {
        Journal::at(&self.journal, &self.key, &*self.clock)
    }
}

/// The folder in which `party` has, or would have, its home, and whether it has one there.
fn locate(path: &Path, party: Party) -> Result<(PathBuf, bool), Error> {
    let marker = path.join(MARKER);
    if !marker.try_exists().map_err(Error::io("open", path))? {
        let inner = path.join(party.to_string());
        // A custodian's home can be made before the home around it.
        let is_inside = party == Party::Custodian && Home::exists_at(&inner);
        return Ok(if is_inside { (inner, true) } else { (path.to_owned(), false) });
    }
    let found = Home::party_at(path)?;
    match (found, party) {
        _ if found == party => Ok((path.to_owned(), true)),
        (Party::Operator, _) | (Party::Evaluator, Party::Custodian) => {
            locate(&path.join(party.to_string()), party)
        }
        _ => Err(Error::WrongHome { path: path.to_owned(), found, wanted: party }),
    }
}

/// Refuses a folder that holds anything but a home, or the traces of a creation that was cut off.
fn require_vacant(path: &Path) -> Result<(), Error> {
    let Ok(entries) = fs::read_dir(path) else { return Ok(()) };
    let is_ours = |name: &str| {
        name == LOCK
            || name.starts_with(private::UNFINISHED)
            || (name == Party::Custodian.to_string() && Home::exists_at(&path.join(name)))
    };
    let occupied = entries.flatten().any(|entry| !entry.file_name().to_str().is_some_and(is_ours));
    // In this order, because a concurrent creation renames the first marker to the second.
    if occupied && !path.join(UNFINISHED_MARKER).exists() && !path.join(MARKER).exists() {
        return Err(Error::NotAHome(path.to_owned()));
    }
    Ok(())
}

fn create(path: &Path, party: Party) -> Result<(), Error> {
    require_vacant(path)?;
    private::ensure_folder(path)?;
    let lock = private::lock_file(&path.join(LOCK))?;
    lock.lock().map_err(Error::io("lock", path))?;
    let (marker, unfinished) = (path.join(MARKER), path.join(UNFINISHED_MARKER));
    if marker.exists() {
        return Ok(());
    }
    fs::set_permissions(path, Permissions::from_mode(0o700)).map_err(Error::io("protect", path))?;
    for leftover in [KEY, JOURNAL, UNFINISHED_MARKER] {
        // A file that cannot be removed is reported when it is created again below.
        let _ = fs::remove_file(path.join(leftover));
    }
    private::write_json(&unfinished, &Marker { schema_version: Version, party })?;
    let key = SecretKey::from_seed(&*private::create_secret(&path.join(KEY))?);
    disk::create(&path.join(JOURNAL), &key)?;
    fs::rename(&unfinished, &marker).map_err(Error::io("create", &marker))?;
    private::flush_parent(&marker)
}
