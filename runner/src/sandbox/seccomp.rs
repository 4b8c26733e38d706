//! The system call filter: what a program is refused, and why.

use std::collections::BTreeMap;
use std::env::consts::ARCH;
use std::io;
use std::os::fd::OwnedFd;

use landlock::ABI;
use libc::*;
use seccompiler::SeccompCmpOp::{self, Eq, Gt, Lt, MaskedEq, Ne};
use seccompiler::{
    BpfProgram, SeccompAction, SeccompCmpArgLen, SeccompCondition, SeccompFilter, SeccompRule,
};

use super::plan::Plan;
use super::sys;

/// Calls from this number on are newer than this policy, or belong to the x32 numbering.
const FIRST_UNKNOWN_CALL: u32 = 463;
pub(super) const SYS_FCHMODAT2: c_long = 452;
pub(super) const SYS_RENAMEAT: c_long = if cfg!(target_arch = "x86_64") { 264 } else { 38 };
const F_SETOWN_EX: c_int = 15;
const NEW_LISTENER: c_int = 8;
const F_SET_RW_HINT: c_int = 1036;

/// Calls that change the priority, processors or limits of the process in their first argument.
pub(super) const BY_PROCESS_ID: [c_long; 5] = [
    SYS_sched_setaffinity,
    SYS_sched_setscheduler,
    SYS_sched_setparam,
    SYS_sched_setattr,
    SYS_prlimit64,
];
/// Such calls that can also name a group or a user, each with its number for "a process".
pub(super) const BY_PROCESS_KIND: [(c_long, c_int); 2] =
    [(SYS_setpriority, 0), (SYS_ioprio_set, 1)];
/// Calls that signal the process or the thread in their first argument.
pub(super) const SIGNALS: [c_long; 5] =
    [SYS_kill, SYS_tkill, SYS_tgkill, SYS_rt_sigqueueinfo, SYS_rt_tgsigqueueinfo];

/// An argument's index, a comparison and a value.
type Test = (u8, SeccompCmpOp, c_int);

/// System calls that all get the same answer. A call with no tests always gets it. Any other call
/// gets it when all the tests of one of its groups hold.
#[derive(Default)]
struct Calls(BTreeMap<c_long, Vec<Vec<Test>>>);

impl Calls {
    fn always(&mut self, calls: &[c_long]) {
        self.0.extend(calls.iter().map(|call| (*call, Vec::new())));
    }

    fn when(&mut self, call: c_long, tests: &[Test]) {
        self.0.entry(call).or_default().push(tests.to_vec());
    }
}

#[derive(Default)]
struct Policy {
    /// "Operation not permitted".
    refused: Calls,
    /// "Not implemented", on which libraries fall back to an older call that we can filter.
    absent: Calls,
    /// Success, with nothing done. Tools such as `cp -p` would give up on a refusal.
    ignored: Calls,
    /// Handed to the supervisor, which says that it refused them, or allows what stays within the
    /// program. Where they cannot be handed over, they are refused.
    asked: Calls,
    /// Handed over too, and otherwise ignored.
    asked_or_ignored: Calls,
    /// Handed over too, and otherwise left to Landlock.
    asked_or_allowed: Calls,
}

fn has_bits(argument: u8, mask: c_int, bits: c_int) -> Test {
    (argument, MaskedEq(mask.cast_unsigned().into()), bits)
}

impl Policy {
    /// What holds at both confining levels.
    fn common() -> Self {
        let mut policy = Self::default();
        let Self { refused, absent, ignored, asked, .. } = &mut policy;

        // Reaching into other processes.
        asked.always(&[SYS_ptrace, SYS_process_vm_readv, SYS_process_vm_writev, SYS_kcmp]);
        asked.always(&[SYS_pidfd_getfd, SYS_process_madvise, SYS_move_pages, SYS_migrate_pages]);
        // Undoing the sandbox, or going around its file rules.
        asked.always(&[SYS_unshare, SYS_setns, SYS_mount, SYS_umount2, SYS_pivot_root]);
        asked.always(&[SYS_chroot, SYS_open_tree, SYS_move_mount, SYS_fsopen, SYS_fspick]);
        asked.always(&[SYS_mount_setattr, SYS_open_by_handle_at]);
        asked.when(SYS_clone, &[has_bits(0, CLONE_NEWUSER, CLONE_NEWUSER)]);
        // Kernel interfaces that no program under test needs, and that exploits favour.
        asked.always(&[SYS_bpf, SYS_perf_event_open, SYS_userfaultfd, SYS_syslog]);
        // Stores that outlast a run, or hold memory that no process is charged for.
        asked.always(&[SYS_keyctl, SYS_add_key, SYS_request_key, SYS_mq_open, SYS_mq_unlink]);
        asked.always(&[SYS_shmget, SYS_shmat, SYS_shmctl, SYS_semget, SYS_semop, SYS_semctl]);
        asked.always(&[SYS_semtimedop, SYS_msgget, SYS_msgsnd, SYS_msgrcv, SYS_msgctl]);
        absent.always(&[SYS_memfd_create, SYS_memfd_secret]);
        // Reserving disk past the limit on file size.
        refused.when(SYS_fallocate, &[(1, Ne, 0)]);
        // These calls' arguments lie in memory, where a filter cannot read them.
        absent.always(&[SYS_clone3, SYS_openat2, SYS_io_uring_setup]);
        // Slowing the next system down by emptying the page cache under it.
        ignored.always(&[SYS_fadvise64, SYS_sync, SYS_syncfs]);
        ignored.when(SYS_madvise, &[(2, Eq, MADV_COLD)]);
        ignored.when(SYS_madvise, &[(2, Eq, MADV_PAGEOUT)]);
        // Hiding from the supervisor, or taking its place.
        asked.when(SYS_clone, &[has_bits(0, CLONE_UNTRACED, CLONE_UNTRACED)]);
        ignored.when(SYS_prctl, &[(0, Eq, PR_SET_DUMPABLE), (1, Eq, 0)]);
        refused.when(SYS_seccomp, &[(0, Eq, 1), has_bits(1, NEW_LISTENER, NEW_LISTENER)]);
        // The supervisor times the run, and without namespaces later runs inherit the evaluator's
        // settings. So a program may tune only its own processes.
        BY_PROCESS_ID.into_iter().for_each(|call| asked.when(call, &[(0, Ne, 0)]));
        for (call, one_process) in BY_PROCESS_KIND {
            refused.when(call, &[(0, Ne, one_process)]);
            asked.when(call, &[(1, Ne, 0)]);
        }
        policy
    }

    fn within_namespaces(mut self) -> Self {
        // Other families, such as vsock, do not stop at a network namespace.
        let families = [AF_UNIX, AF_INET, AF_INET6, AF_NETLINK];
        self.refused.when(SYS_socket, &families.map(|family| (0, Ne, family)));
        self
    }

    /// Without namespaces, everything of the user's that Landlock does not cover is in reach.
    fn beside_landlock(mut self, plan: &Plan, abi: ABI) -> Self {
        self.refuse_loose_pairs();
        let Self { refused, ignored, asked, asked_or_ignored, asked_or_allowed, .. } = &mut self;
        // No network, and no socket that could be pointed at a path. The C library tries other
        // families unprompted, so those refusals are not worth a report.
        refused.when(SYS_socket, &[AF_INET, AF_INET6].map(|family| (0, Ne, family)));
        asked.always(&[SYS_socket]);
        // Watching the user's folders would show the names in them.
        refused.always(&[SYS_inotify_add_watch, SYS_fanotify_init]);
        // The whole tree stays in one process group, which one signal ends.
        ignored.always(&[SYS_setsid, SYS_setpgid]);

        // Changing the metadata of the user's files could signal to a later run, or do damage.
        asked_or_ignored.always(&[SYS_fchmod, SYS_fchmodat, SYS_FCHMODAT2, SYS_utimensat]);
        #[cfg(target_arch = "x86_64")]
        asked_or_ignored.always(&[SYS_chmod]);
        ignored.always(&[SYS_fchown, SYS_fchownat, SYS_setxattr, SYS_lsetxattr, SYS_fsetxattr]);
        ignored.always(&[SYS_removexattr, SYS_lremovexattr, SYS_fremovexattr]);
        #[cfg(target_arch = "x86_64")]
        ignored.always(&[SYS_chown, SYS_lchown, SYS_utime, SYS_utimes, SYS_futimesat]);
        refused.when(SYS_fcntl, &[(1, Eq, F_SET_RW_HINT)]);
        // Only the terminal's requests, among which are FIONREAD and FIOCLEX.
        refused.when(SYS_ioctl, &[(1, Lt, 0x5400)]);
        refused.when(SYS_ioctl, &[(1, Gt, 0x54ff)]);

        let mut opens = vec![(SYS_openat, 2)];
        #[cfg(target_arch = "x86_64")]
        opens.push((SYS_open, 1));
        // The calls with which the C library reaches `/dev/shm` and makes a nameless file.
        asked_or_allowed.always(&[SYS_linkat]);
        asked_or_allowed.when(SYS_unlinkat, &[(0, Eq, AT_FDCWD), (2, Eq, 0)]);
        #[cfg(target_arch = "x86_64")]
        asked_or_allowed.always(&[SYS_link, SYS_unlink]);
        for &(call, flags) in &opens {
            for flag in [O_EXCL, O_NOFOLLOW] {
                asked_or_allowed.when(call, &[has_bits(flags, O_RDWR | flag, O_RDWR | flag)]);
            }
            if plan.reads_own_process {
                asked_or_allowed
                    .when(call, &[has_bits(flags, O_ACCMODE | O_DIRECTORY | O_NOCTTY, O_RDONLY)]);
            }
        }
        // Landlock before Linux 5.19 refuses every rename across folders.
        if abi < ABI::V2 {
            asked_or_allowed.always(&[SYS_RENAMEAT, SYS_renameat2]);
            #[cfg(target_arch = "x86_64")]
            asked_or_allowed.always(&[SYS_rename]);
        }
        // Landlock before Linux 6.2 does not see truncation without writing.
        if abi < ABI::V3 {
            asked.always(&[SYS_truncate]);
            for ((call, flags), mode) in
                opens.into_iter().flat_map(|open| [(open, O_RDONLY), (open, O_WRONLY | O_RDWR)])
            {
                refused.when(call, &[has_bits(flags, O_WRONLY | O_RDWR | O_TRUNC, mode | O_TRUNC)]);
            }
        }
        // Landlock before Linux 6.12 does not see signals.
        if abi < ABI::V6 {
            let own_id = nix::unistd::getpid().as_raw();
            SIGNALS.into_iter().for_each(|call| asked.when(call, &[(0, Ne, own_id), (0, Ne, 0)]));
            refused.always(&[SYS_pidfd_send_signal]);
            refused.when(SYS_fcntl, &[(1, Eq, F_SETOWN)]);
            refused.when(SYS_fcntl, &[(1, Eq, F_SETOWN_EX)]);
        }
        self
    }

    /// Allows the host's network, but not the abstract Unix sockets that would come with it.
    fn with_network(mut self, is_wanted: bool) -> Self {
        if is_wanted {
            self.refused.0.remove(&SYS_socket);
            self.asked.0.remove(&SYS_socket);
            self.refused.when(SYS_socket, &[AF_INET, AF_INET6].map(|family| (0, Ne, family)));
            self.refuse_loose_pairs();
        }
        self
    }

    /// A pair of datagram sockets could be pointed somewhere else.
    fn refuse_loose_pairs(&mut self) {
        self.refused.when(SYS_socketpair, &[(0, Ne, AF_UNIX)]);
        self.refused.when(SYS_socketpair, &[has_bits(1, 0xf, SOCK_DGRAM)]);
        self.refused.when(SYS_socketpair, &[has_bits(1, 0xf, SOCK_RAW)]);
    }

    /// Returns the descriptor on which the asked calls arrive. There is none where a container's
    /// own filter has one already.
    fn install(self) -> io::Result<Option<OwnedFd>> {
        let unknown_calls = [
            instruction(BPF_LD | BPF_W | BPF_ABS, 0, 0),
            instruction(BPF_JMP | BPF_JGE | BPF_K, 1, FIRST_UNKNOWN_CALL),
            answer(failing(ENOSYS)),
        ];
        let asked = [&self.asked, &self.asked_or_ignored, &self.asked_or_allowed];
        // The first part that names a call answers it, so a refusal holds over asking.
        let install = |can_ask: bool| {
            let unasked = usize::from(!can_ask);
            let parts = [
                compile(&[&self.ignored, &self.asked_or_ignored][..=unasked], failing(0))?,
                compile(&[&self.refused, &self.asked][..=unasked], failing(EPERM))?,
                compile(&[&self.absent], failing(ENOSYS))?,
                unknown_calls.to_vec(),
                compile(if can_ask { &asked } else { &[] }, SECCOMP_RET_USER_NOTIF)?,
                vec![answer(SECCOMP_RET_ALLOW)],
            ];
            sys::install_filter(&parts.concat(), can_ask)
        };
        install(true).or_else(|_| install(false))
    }
}

fn failing(errno: c_int) -> u32 {
    SECCOMP_RET_ERRNO | errno.cast_unsigned()
}

fn instruction(code: u32, skip_if_false: u8, k: u32) -> seccompiler::sock_filter {
    seccompiler::sock_filter {
        code: code.try_into().unwrap_or(u16::MAX),
        jt: 0,
        jf: skip_if_false,
        k,
    }
}

fn answer(action: u32) -> seccompiler::sock_filter {
    instruction(BPF_RET | BPF_K, 0, action)
}

fn skip(count: usize) -> seccompiler::sock_filter {
    instruction(BPF_JMP | BPF_JA, 0, count.try_into().unwrap_or(u32::MAX))
}

/// A part of a filter, which gives `action` to the calls in `sets` and lets others go on to the next
/// part. It kills a process that makes a call of another architecture.
fn compile(sets: &[&Calls], action: u32) -> io::Result<BpfProgram> {
    let rule = |tests: &Vec<Test>| {
        let conditions = tests.iter().map(|(argument, comparison, value)| {
            let value = value.cast_unsigned().into();
            SeccompCondition::new(*argument, SeccompCmpArgLen::Dword, comparison.clone(), value)
        });
        SeccompRule::new(conditions.collect::<Result<_, _>>()?)
    };
    let (always, tested): (Vec<_>, Vec<_>) =
        sets.iter().flat_map(|calls| &calls.0).partition(|(_, groups)| groups.is_empty());
    let build = || {
        let mut rules = BTreeMap::<_, Vec<_>>::new();
        for (call, groups) in tested {
            let own = groups.iter().map(rule).collect::<Result<Vec<_>, _>>()?;
            rules.entry(*call).or_default().extend(own);
        }
        // seccompiler cannot hand a call to a listener, so `Log` stands in for the action.
        SeccompFilter::new(rules, SeccompAction::Allow, SeccompAction::Log, ARCH.try_into()?)?
            .try_into()
    };
    let mut part: BpfProgram =
        build().map_err(|error| into_io(seccompiler::Error::Backend(error)))?;
    for (steps_left, step) in part.iter_mut().rev().enumerate() {
        if *step == answer(SECCOMP_RET_LOG) {
            *step = answer(action);
        } else if *step == answer(SECCOMP_RET_ALLOW) {
            *step = skip(steps_left);
        }
    }
    // Installing a filter takes the kernel time for each of its steps, and seccompiler would spend
    // five on each of these calls.
    part.push(instruction(BPF_LD | BPF_W | BPF_ABS, 0, 0));
    for (steps_left, (call, _)) in (1..=always.len()).rev().zip(always) {
        let number = u32::try_from(*call).map_err(io::Error::other)?;
        let jt = steps_left.try_into().map_err(io::Error::other)?;
        part.push(seccompiler::sock_filter {
            jt,
            ..instruction(BPF_JMP | BPF_JEQ | BPF_K, 0, number)
        });
    }
    part.extend([skip(1), answer(action)]);
    Ok(part)
}

fn into_io(error: seccompiler::Error) -> io::Error {
    match error {
        seccompiler::Error::Prctl(error) | seccompiler::Error::Seccomp(error) => error,
        _ => io::Error::from_raw_os_error(EINVAL),
    }
}

/// Installs the filter for `plan`, beside this version of `landlock` or else within namespaces.
pub(super) fn install(plan: &Plan, landlock: Option<ABI>) -> io::Result<Option<OwnedFd>> {
    let policy = match landlock {
        Some(abi) => Policy::common().beside_landlock(plan, abi),
        None => Policy::common().within_namespaces(),
    };
    policy.with_network(plan.network).install()
}

/// For a process that only computes and talks on descriptors it already has.
pub(super) fn allow_only_a_channel() -> io::Result<()> {
    let channel = [SYS_read, SYS_write, SYS_ppoll, SYS_fcntl, SYS_close, SYS_clock_gettime];
    let memory = [SYS_brk, SYS_mmap, SYS_mremap, SYS_munmap, SYS_madvise, SYS_futex];
    let runtime = [SYS_getrandom, SYS_sigaltstack, SYS_restart_syscall, SYS_exit_group];
    let mut calls = [&channel[..], &memory, &runtime].concat();
    #[cfg(target_arch = "x86_64")]
    calls.push(SYS_poll);
    calls.push(SYS_rt_sigreturn);
    let install = || {
        let rules = calls.into_iter().map(|call| (call, Vec::new())).collect();
        let (refusal, target) = (SeccompAction::Errno(EPERM.cast_unsigned()), ARCH.try_into()?);
        let filter = SeccompFilter::new(rules, refusal, SeccompAction::Allow, target)?;
        seccompiler::apply_filter(&BpfProgram::try_from(filter)?)
    };
    install().map_err(into_io)
}
