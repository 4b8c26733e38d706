//! The `namespaces` level: new namespaces, and a root that holds only what the program may see.

use std::fs::{self, Permissions};
use std::io::{self, Read, Write};
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::{Path, PathBuf};

use nix::mount::{MntFlags, MsFlags, mount, umount2};
use nix::sched::{CloneFlags, unshare};
use nix::sys::signal::Signal;
use nix::sys::stat::{Mode, SFlag};
use nix::sys::{prctl, stat};
use nix::unistd::{Pid, chdir, pivot_root, sethostname};

use super::plan::{DEVICES, Plan, Writes};
use super::privileges::Account;
use super::sys::{self, SingleThreaded};
use super::tree::Size;

const NONE: Option<&str> = None;
const HOSTS: &str = "127.0.0.1 localhost sandbox\n::1 localhost\n";

/// Forks process 1 of new namespaces. The parent gets the child's id, and the child none.
///
/// When process 1 ends, for whatever reason, the kernel kills everything else in there.
pub(super) fn fork(
    process: SingleThreaded,
    account: &Account,
    network: bool,
) -> io::Result<Option<Pid>> {
    let (mut wait_for_ids, mut ids_are_mapped) = io::pipe()?;
    if let Some(child) = process.fork(CloneFlags::CLONE_NEWUSER | CloneFlags::CLONE_NEWPID)? {
        account.map_into(child)?;
        return ids_are_mapped.write_all(&[1]).map(|()| Some(child));
    }
    drop(ids_are_mapped);
    prctl::set_pdeathsig(Signal::SIGKILL)?;
    // These take long to make. The kernel starts a child on a free processor, so it makes them.
    let mut others = CloneFlags::CLONE_NEWNS | CloneFlags::CLONE_NEWIPC | CloneFlags::CLONE_NEWUTS;
    others.set(CloneFlags::CLONE_NEWNET, !network);
    let entered = unshare(others);
    if wait_for_ids.read_exact(&mut [0]).is_err() {
        // The parent failed to map the ids, and reports that.
        sys::exit_now();
    }
    entered.and_then(|()| sethostname("sandbox"))?;
    Ok(None)
}

/// Builds the private root in the plan's empty folder, and moves into it.
pub(super) fn build_root(plan: &Plan, account: &Account) -> io::Result<()> {
    stat::umask(Mode::from_bits_truncate(0o022));
    mount(NONE, "/", NONE, MsFlags::MS_REC | MsFlags::MS_PRIVATE, NONE)?;
    Root(&plan.scratch).mount("tmpfs", "/", "mode=755")?;
    // From here the paths are short, and so are quick to look up.
    chdir(&plan.scratch)?;
    let root = Root(Path::new("."));

    // The scratch folder is mounted before the host's folders, since an interpreter may lie under
    // /tmp.
    let (Size { bytes, entries }, own) = (plan.scratch_limit(), plan.snapshot_inside());
    // One file system holds both the scratch folder and the layer, so they share its limits. The
    // program's folder is mounted over it, which hides the rest.
    root.mount("tmpfs", own, &format!("mode=755,size={bytes},nr_inodes={entries}"))?;
    let [temporary, upper, work] = ["tmp", "upper", "work"].map(|name| root.at(own).join(name));
    [&temporary, &upper, &work].into_iter().try_for_each(fs::create_dir)?;
    fs::set_permissions(&temporary, Permissions::from_mode(0o1777))?;
    let scratch = plan.scratch_inside();
    root.bind(&temporary, scratch)?;
    match plan.writes {
        Writes::ToLayer => {
            account.give_to_program(&upper)?;
            // No path in the workspace has a comma or a colon in it.
            let [lower, upper, work] = [&plan.snapshot, &upper, &work].map(|path| path.display());
            let layers = format!("lowerdir={lower},upperdir={upper},workdir={work},userxattr");
            root.mount("overlay", own, &layers)?;
        }
        Writes::Refused => root.bind(&plan.snapshot, own)?,
        Writes::InPlace(_) => {}
    }
    // The supervisor has capabilities that the program lacks, so `hidepid` hides it from the
    // program.
    root.mount("proc", "/proc", "hidepid=ptraceable")?;

    for path in plan.view.paths.iter().map(PathBuf::as_path).chain(DEVICES.map(Path::new)) {
        root.bind(path, path)?;
    }
    plan.writable().try_for_each(|(source, inside)| root.bind(source, inside))?;
    if !plan.network {
        sys::start_loopback()?;
        root.create("/etc/hosts".as_ref(), |place| fs::write(place, HOSTS))?;
    }
    plan.files.iter().try_for_each(|(source, inside)| root.bind(source, inside))?;
    plan.view.links().try_for_each(|(link, target)| root.link(link, target))?;
    for (link, target) in [
        ("/dev/fd", "/proc/self/fd"),
        ("/dev/stdin", "/proc/self/fd/0"),
        ("/dev/stdout", "/proc/self/fd/1"),
        ("/dev/stderr", "/proc/self/fd/2"),
    ] {
        root.link(link.as_ref(), target.as_ref())?;
    }
    if !root.at("/dev/shm").exists() {
        root.link("/dev/shm".as_ref(), scratch)?;
    }

    sys::seal_mounts(root.0)?;
    let layer = (plan.writes == Writes::ToLayer).then_some(own);
    for inside in plan.writable().map(|(_, inside)| inside).chain(layer).chain([scratch]) {
        sys::unseal_mount(&root.at(inside))?;
    }
    move_into(root.0)
}

/// Moves into a root that is empty and read-only.
pub(super) fn enter_empty_root() -> io::Result<()> {
    // Any folder that every host has will do to mount it on.
    let root = Path::new("/proc");
    mount(NONE, "/", NONE, MsFlags::MS_REC | MsFlags::MS_PRIVATE, NONE)?;
    mount(Some("tmpfs"), root, Some("tmpfs"), MsFlags::MS_RDONLY, Some("mode=755"))?;
    move_into(root)
}

fn move_into(root: &Path) -> io::Result<()> {
    chdir(root)?;
    // This stacks the old root on the new one, from where it can be detached.
    pivot_root(".", ".")?;
    Ok(umount2(".", MntFlags::MNT_DETACH)?)
}

struct Root<'a>(&'a Path);

impl Root<'_> {
    fn at(&self, inside: impl AsRef<Path>) -> PathBuf {
        self.0.join(inside.as_ref().strip_prefix("/").unwrap_or(inside.as_ref()))
    }

    /// Has `make` create a file, after its folders if they turn out to be missing.
    fn create(&self, inside: &Path, make: impl Fn(&Path) -> io::Result<()>) -> io::Result<()> {
        let place = self.at(inside);
        make(&place).or_else(|_| {
            fs::create_dir_all(place.parent().unwrap_or(&place)).and_then(|()| make(&place))
        })
    }

    fn mount(&self, kind: &str, inside: impl AsRef<Path>, options: &str) -> io::Result<()> {
        let place = self.at(inside);
        fs::create_dir_all(&place)?;
        let mut flags = MsFlags::MS_NOSUID | MsFlags::MS_NODEV;
        flags.set(MsFlags::MS_NOEXEC, kind == "proc");
        Ok(mount(Some(kind), &place, Some(kind), flags, Some(options))?)
    }

    fn bind(&self, source: &Path, inside: &Path) -> io::Result<()> {
        let place = self.at(inside);
        if source.is_dir() {
            fs::create_dir_all(&place)?;
        } else {
            self.create(inside, |place| Ok(stat::mknod(place, SFlag::S_IFREG, Mode::empty(), 0)?))?;
        }
        Ok(mount(Some(source), &place, NONE, MsFlags::MS_BIND | MsFlags::MS_REC, NONE)?)
    }

    fn link(&self, inside: &Path, target: &Path) -> io::Result<()> {
        self.create(inside, |place| symlink(target, place))
    }
}
