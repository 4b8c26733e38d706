//! The system call filter: what a program is refused, and why.

use std::collections::BTreeMap;
use std::env::consts::ARCH;
use std::io;

use libc::*;
use seccompiler::SeccompCmpOp::{self, Eq, Gt, Lt, MaskedEq, Ne};
use seccompiler::{
    BpfProgram, SeccompAction, SeccompCmpArgLen, SeccompCondition, SeccompFilter, SeccompRule,
};

use super::landlock::Signals;

/// Calls from this number on are newer than this policy, or belong to the x32 numbering.
const FIRST_UNKNOWN_CALL: u32 = 463;
const SYS_FCHMODAT2: c_long = 452;
const F_SETOWN_EX: c_int = 15;
const F_SET_RW_HINT: c_int = 1036;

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
}

fn has_bits(argument: u8, mask: c_int, bits: c_int) -> Test {
    (argument, MaskedEq(mask.cast_unsigned().into()), bits)
}

impl Policy {
    /// What holds at both confining levels.
    fn common() -> Self {
        let mut policy = Self::default();
        let Self { refused, absent, ignored } = &mut policy;

        // Reaching into other processes.
        refused.always(&[SYS_ptrace, SYS_process_vm_readv, SYS_process_vm_writev, SYS_kcmp]);
        refused.always(&[SYS_pidfd_getfd, SYS_process_madvise, SYS_move_pages, SYS_migrate_pages]);
        // Undoing the sandbox, or going around its file rules.
        refused.always(&[SYS_unshare, SYS_setns, SYS_mount, SYS_umount2, SYS_pivot_root]);
        refused.always(&[SYS_chroot, SYS_open_tree, SYS_move_mount, SYS_fsopen, SYS_fspick]);
        refused.always(&[SYS_mount_setattr, SYS_open_by_handle_at]);
        refused.when(SYS_clone, &[has_bits(0, CLONE_NEWUSER, CLONE_NEWUSER)]);
        // Kernel interfaces that no program under test needs, and that exploits favour.
        refused.always(&[SYS_bpf, SYS_perf_event_open, SYS_userfaultfd, SYS_syslog]);
        // Stores that outlast a run, or hold memory that no process is charged for.
        refused.always(&[SYS_keyctl, SYS_add_key, SYS_request_key, SYS_mq_open, SYS_mq_unlink]);
        refused.always(&[SYS_shmget, SYS_shmat, SYS_shmctl, SYS_semget, SYS_semop, SYS_semctl]);
        refused.always(&[SYS_semtimedop, SYS_msgget, SYS_msgsnd, SYS_msgrcv, SYS_msgctl]);
        absent.always(&[SYS_memfd_create, SYS_memfd_secret]);
        // Reserving disk past the limit on file size.
        refused.when(SYS_fallocate, &[(1, Ne, 0)]);
        // These calls' arguments lie in memory, where a filter cannot read them.
        absent.always(&[SYS_clone3, SYS_openat2, SYS_io_uring_setup]);
        // Slowing the next system down by emptying the page cache under it.
        ignored.always(&[SYS_fadvise64, SYS_sync, SYS_syncfs]);
        ignored.when(SYS_madvise, &[(2, Eq, MADV_COLD)]);
        ignored.when(SYS_madvise, &[(2, Eq, MADV_PAGEOUT)]);
        policy
    }

    fn within_namespaces(mut self, supervisor: c_int) -> Self {
        // Other families, such as vsock, do not stop at a network namespace.
        let families = [AF_UNIX, AF_INET, AF_INET6, AF_NETLINK];
        self.refused.when(SYS_socket, &families.map(|family| (0, Ne, family)));
        // The supervisor times the run, so the program must not slow it down.
        self.refuse_tuning(Eq, supervisor);
        self
    }

    /// Without namespaces, everything of the user's that Landlock does not cover is in reach.
    fn beside_landlock(mut self, signals: Signals, own_id: c_int) -> Self {
        // Any process but the caller could be the evaluator, whose settings later runs inherit.
        self.refuse_tuning(Ne, 0);
        self.refuse_loose_pairs();
        let Self { refused, ignored, .. } = &mut self;

        // No network, and no socket that could be pointed at a path.
        refused.always(&[SYS_socket]);
        // Watching the user's folders would show the names in them.
        refused.always(&[SYS_inotify_add_watch, SYS_fanotify_init]);
        // The whole tree stays in one process group, which one signal ends.
        ignored.always(&[SYS_setsid, SYS_setpgid]);

        // Changing the metadata of the user's files could signal to a later run, or do damage.
        ignored.always(&[SYS_fchmod, SYS_fchmodat, SYS_FCHMODAT2, SYS_fchown, SYS_fchownat]);
        ignored.always(&[SYS_utimensat, SYS_setxattr, SYS_lsetxattr, SYS_fsetxattr]);
        ignored.always(&[SYS_removexattr, SYS_lremovexattr, SYS_fremovexattr]);
        #[cfg(target_arch = "x86_64")]
        ignored.always(&[SYS_chmod, SYS_chown, SYS_lchown, SYS_utime, SYS_utimes, SYS_futimesat]);
        refused.when(SYS_fcntl, &[(1, Eq, F_SET_RW_HINT)]);
        // Only the terminal's requests, among which are FIONREAD and FIOCLEX.
        refused.when(SYS_ioctl, &[(1, Lt, 0x5400)]);
        refused.when(SYS_ioctl, &[(1, Gt, 0x54ff)]);

        // Landlock before Linux 6.2 does not see truncation without writing.
        refused.always(&[SYS_truncate]);
        for mode in [O_RDONLY, O_WRONLY | O_RDWR] {
            let truncates = |flags| [has_bits(flags, O_WRONLY | O_RDWR | O_TRUNC, mode | O_TRUNC)];
            refused.when(SYS_openat, &truncates(2));
            #[cfg(target_arch = "x86_64")]
            refused.when(SYS_open, &truncates(1));
        }

        // Landlock before Linux 6.12 does not see signals.
        if signals == Signals::Open {
            for call in [SYS_tkill, SYS_tgkill, SYS_rt_sigqueueinfo, SYS_rt_tgsigqueueinfo] {
                refused.when(call, &[(0, Ne, own_id)]);
            }
            refused.when(SYS_kill, &[(0, Ne, own_id), (0, Ne, 0)]);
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

    /// Refuses to change the priority, processors or limits of the processes whose ids match.
    fn refuse_tuning(&mut self, comparison: SeccompCmpOp, id: c_int) {
        let by_id = [SYS_sched_setaffinity, SYS_sched_setscheduler, SYS_sched_setparam];
        for call in by_id.into_iter().chain([SYS_sched_setattr, SYS_prlimit64]) {
            self.refused.when(call, &[(0, comparison.clone(), id)]);
        }
        // These two can also name a group or a user. Their numbers for "a process" differ.
        for (call, one_process) in [(SYS_setpriority, 0), (SYS_ioprio_set, 1)] {
            self.refused.when(call, &[(0, Ne, one_process)]);
            self.refused.when(call, &[(1, comparison.clone(), id)]);
        }
    }

    fn install(self) -> Result<(), seccompiler::Error> {
        let unknown_calls = [
            instruction(BPF_LD | BPF_W | BPF_ABS, 0, 0),
            instruction(BPF_JMP | BPF_JGE | BPF_K, 1, FIRST_UNKNOWN_CALL),
            instruction(BPF_RET | BPF_K, 0, SECCOMP_RET_ERRNO | ENOSYS.cast_unsigned()),
        ];
        seccompiler::apply_filter(&[&unknown_calls, &*compile(self.absent, ENOSYS)?].concat())?;
        seccompiler::apply_filter(&compile(self.refused, EPERM)?)?;
        seccompiler::apply_filter(&compile(self.ignored, 0)?)
    }
}

fn instruction(code: u32, skip_if_false: u8, k: u32) -> seccompiler::sock_filter {
    seccompiler::sock_filter {
        code: code.try_into().unwrap_or(u16::MAX),
        jt: 0,
        jf: skip_if_false,
        k,
    }
}

/// The compiled filter also kills a process that makes a call of another architecture.
fn compile(calls: Calls, answer: c_int) -> Result<BpfProgram, seccompiler::BackendError> {
    let rule = |tests: Vec<Test>| {
        let conditions = tests.into_iter().map(|(argument, comparison, value)| {
            let value = value.cast_unsigned().into();
            SeccompCondition::new(argument, SeccompCmpArgLen::Dword, comparison, value)
        });
        SeccompRule::new(conditions.collect::<Result<_, _>>()?)
    };
    let mut rules = BTreeMap::new();
    for (call, groups) in calls.0 {
        rules.insert(call, groups.into_iter().map(rule).collect::<Result<_, _>>()?);
    }
    let answer = SeccompAction::Errno(answer.cast_unsigned());
    SeccompFilter::new(rules, SeccompAction::Allow, answer, ARCH.try_into()?)?.try_into()
}

fn into_io(error: seccompiler::Error) -> io::Error {
    match error {
        seccompiler::Error::Prctl(error) | seccompiler::Error::Seccomp(error) => error,
        _ => io::Error::from_raw_os_error(EINVAL),
    }
}

pub(super) fn install_within_namespaces(network: bool) -> io::Result<()> {
    Policy::common().within_namespaces(1).with_network(network).install().map_err(into_io)
}

pub(super) fn install_beside_landlock(signals: Signals, network: bool) -> io::Result<()> {
    let own_id = nix::unistd::getpid().as_raw();
    Policy::common()
        .beside_landlock(signals, own_id)
        .with_network(network)
        .install()
        .map_err(into_io)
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
