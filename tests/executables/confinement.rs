//! What a confined program cannot do, at each level and under each account. Where it can be shown,
//! the same program does it when unconfined.

use std::collections::HashSet;
use std::fs;
use std::net::{TcpListener, UdpSocket};
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::os::unix::net::UnixListener;
use std::process::Stdio;

use nix::unistd::Pid;

use crate::support::processes::{Daemon, descendants, marked, wait_until};
use crate::support::{BRIEF, Lab, SEEDED, has};

const UNCONFINED: &[&str] = &["--trusted-code"];

#[test]
fn it_cannot_read_a_home_or_the_users_other_files() {
    Lab::at_every_level(|lab, level| {
        let (home, canary) = (lab.home(), lab.write("canary.txt", "canary"));
        let files = ["identity.key", "evaluator/identity.key", "custodian/journal.redb"];
        let files = files.map(|file| home.join(file).display().to_string()).join(" ");
        let script = format!(
            "for file in {files} {}; do head -c1 $file >/dev/null && printf read, || printf no,; done
             ls {} >/dev/null && printf listed || printf no",
            canary.display(),
            home.display(),
        );
        assert_eq!(lab.observe(UNCONFINED, &script), "read,read,read,read,listed");
        assert_eq!(lab.observe(level, &script), "no,no,no,no,no");
    });
}

#[test]
fn it_cannot_reach_a_loopback_server_or_a_socket_file() {
    Lab::at_every_level(|lab, level| {
        let tcp = TcpListener::bind("127.0.0.1:0").unwrap();
        let udp = UdpSocket::bind("127.0.0.1:0").unwrap();
        let path = lab.path(&format!("{}.socket", level[1]));
        let unix = UnixListener::bind(&path).unwrap();
        fs::set_permissions(&path, fs::Permissions::from_mode(0o777)).unwrap();
        let script = format!(
            "./probe tcp {}; ./probe udp {}; ./probe unix {}",
            tcp.local_addr().unwrap(),
            udp.local_addr().unwrap(),
            path.display()
        );
        tcp.set_nonblocking(true).unwrap();
        udp.set_nonblocking(true).unwrap();
        unix.set_nonblocking(true).unwrap();
        let arrived = || [tcp.accept().is_ok(), udp.recv(&mut [0]).is_ok(), unix.accept().is_ok()];

        // In namespaces, the datagram goes to the run's own loopback, where nobody listens.
        let sent = if level[1] == "namespaces" { "done" } else { "refused" };
        assert_eq!(lab.observe(level, &script), format!("refused\n{sent}\nrefused"));
        assert_eq!(arrived(), [false; 3]);
        assert_eq!(lab.observe(UNCONFINED, &script), "done\ndone\ndone");
        assert_eq!(arrived(), [true; 3]);
    });
}

#[test]
#[ignore = "it is slow, so only CI runs it"]
fn it_cannot_outlive_its_run() {
    Lab::at_every_level(|lab, level| {
        let marker = lab.marker();
        lab.add_probe();
        let sleeper = Daemon::start(lab.command(lab.path("probe")).args(["sleep", &marker]));
        wait_until("a sleeper that lives is found", || marked(&marker) == [sleeper.id()]);
        drop(sleeper);
        let detach = format!("./probe detach {marker}; setsid ./probe detach {marker}");
        // Its first process ends with success, with failure, or not at all.
        for ending in ["exit 0", "exit 1", "exec ./probe sleep 0"] {
            let flags = [level, &["--timeout", "2s"]].concat();
            assert_eq!(lab.observe(&flags, &format!("{detach}; {ending}")), "done\ndone");
            assert_eq!(marked(&marker), []);
        }
    });
}

#[test]
#[ignore = "it is slow, so only CI runs it"]
fn work_left_to_a_background_process_is_on_the_clock() {
    Lab::at_every_level(|lab, level| {
        let systems = ["sleep 0.2 >/dev/null 2>&1 &", "true"];
        let result = lab.compare(&[&systems, level, &BRIEF]).exits(0).json();
        assert!(result["systems"]["current"]["usage"]["min_ns"].as_u64().unwrap() >= 200_000_000);
    });
}

#[test]
fn it_can_write_only_to_folders_that_are_new_each_run() {
    Lab::at_every_level(|lab, level| {
        let outside = lab.path("written.txt");
        let script = format!(
            "for file in {} beside.txt observe.sh $TMPDIR/mark; do
                 [ -e $TMPDIR/mark ] && printf marked,
                 (echo >> $file) && printf wrote, || printf no,
             done",
            outside.display()
        );
        assert_eq!(lab.observe(level, &script), "no,wrote,wrote,wrote,");
        assert!(!outside.exists());

        assert!(!lab.path("beside.txt").exists());
        lab.write("frozen", "");
        for file in ["$TMPDIR/runs", "runs", "frozen"] {
            let counter = format!("echo run >> {file}; cat {file}");
            lab.compare(&[&["echo run", &counter], level, &BRIEF]).exits(0);
        }
    });
}

#[test]
#[ignore = "it is slow, so only CI runs it"]
fn a_full_scratch_folder_is_gone_before_the_next_system_starts() {
    let lab = Lab::new();
    let levels = lab.json(&["init"]).exits(0).json()["isolation_levels"].to_string();
    if !has(levels.contains("namespaces"), "isolation `namespaces`") {
        return;
    }
    let file = format!("/tmp/{}", lab.marker());
    let fill = format!("head -c 80M /dev/zero >{file}; sleep 0.2");
    let mut compare =
        lab.successor(&[&["compare", &fill, &format!("{fill}; :")][..], &BRIEF].concat());
    let mut child = compare.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
    let (operator, mut most_at_once) = (Pid::from_raw(child.id().cast_signed()), 0);
    wait_until("it has ended", || {
        let holder = |process: &Pid| fs::metadata(format!("/proc/{process}/root{file}")).ok();
        let found: Vec<_> = descendants(operator)
            .iter()
            .filter_map(|own| Some((*own, holder(own)?.dev())))
            .collect();
        // One could have gone and the next begun while we looked, so look again.
        let still = found.iter().filter(|(process, _)| holder(process).is_some());
        most_at_once =
            most_at_once.max(still.map(|(_, device)| device).collect::<HashSet<_>>().len());
        child.try_wait().unwrap().is_some()
    });
    assert_eq!(most_at_once, 1);
}

#[test]
fn it_cannot_change_the_input_for_the_next_system() {
    Lab::at_every_level(|lab, level| {
        let vandal = "cat; chmod 666 {input}; (echo more >> {input}); rm -f {input}; true";
        let check = ["--check", "[ $(wc -l < {input}) = 1 ] && cmp {input} {output}"];
        lab.compare(&[&[vandal, "cat"], &check, &SEEDED, level, &BRIEF]).exits(0);
    });
}

#[test]
fn it_cannot_signal_a_process_of_its_user() {
    Lab::at_every_level(|lab, level| {
        let mut bystander = lab.command("cat").stdin(Stdio::piped()).spawn().unwrap();
        let seen = lab.observe(level, &format!("kill {} && echo sent || echo no", bystander.id()));
        assert_eq!(seen, "no");
        drop(bystander.stdin.take());
        assert!(bystander.wait().unwrap().success());
    });
}

#[test]
fn it_gets_a_cleared_environment_three_descriptors_and_no_root() {
    Lab::at_every_level(|lab, level| {
        let names = lab.observe(level, "env | cut -d= -f1 | grep -vx -e PWD -e SHLVL -e _ | sort");
        assert_eq!(names, "HOME\nLANG\nPATH\nTMPDIR");
        let open = "for fd in 0 1 2 3 4 5 6 7 8 9; do (: <&$fd) && printf $fd; done";
        assert_eq!(lab.observe(level, open), "012");
        assert_ne!(lab.observe(level, "id -u").parse::<u32>().unwrap(), 0);
        // Or a setuid program could make it root again.
        let status = "while read -r name value; do [ $name = NoNewPrivs: ] && echo $value; done </proc/self/status";
        assert_eq!(lab.observe(level, status), "1");
    });
}

#[test]
fn nothing_that_it_sees_tells_it_its_role() {
    Lab::at_every_level(|lab, level| {
        // Any difference between the two roles would be a wrong output.
        lab.write("look.sh", r#"echo "$0 $1"; stat -L -c '%a %s %u %X %Y %i' "$1"; ls; id; umask"#);
        let systems = ["sh look.sh {input}"; 2];
        lab.compare(&[&systems, &SEEDED, level, &BRIEF]).exits(0);
        let paths = lab.observe(level, "pwd; env").to_lowercase();
        assert!(paths.starts_with('/') && paths.contains("tmpdir="), "{paths}");
        assert!(!paths.contains("candidate") && !paths.contains("current"), "{paths}");
    });
}

#[test]
fn nothing_runs_unconfined_without_trusted_code() {
    let lab = Lab::new();
    lab.compare(&[&["cat", "cat", "--isolation", "none"]]).refuses("UNCONFINED", "--trusted-code");
    let trusted = lab.compare(&[&["cat", "cat", "--output", "out"], UNCONFINED, &BRIEF]).exits(0);
    assert_eq!(trusted.says("ran unconfined").json()["isolation"], "none");
    // Nor because a request file says so.
    lab.json(&["--home", "other", "run", "out/request.json"])
        .refuses("UNCONFINED", "--trusted-code");
}
