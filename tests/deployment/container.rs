//! The container image, built on the base that `.ci/run` makes, with the executables under test.

use std::net::{TcpListener, TcpStream};
use std::process::Command;
use std::sync::OnceLock;

use serde_json::Value;

use crate::support::console::Reply;
use crate::support::processes::wait_until;
use crate::support::{BRIEF, Lab, Outcome, PROJECT, SEEDED};

const IMAGE: &str = "localhost/successor-tested";
/// A host that allows less than Podman's defaults starts no container without these.
const ULIMITS: [&str; 2] = ["--ulimit=nofile=4096:4096", "--ulimit=nproc=4096:4096"];
const UNFILTERED: &str = "--security-opt=seccomp=unconfined";
const UNMASKED: &str = "--security-opt=unmask=/proc/*";

fn podman(groups: &[&[&str]]) -> Outcome {
    let mut podman = Command::new("podman");
    Outcome::of(podman.args(["--runtime=runc", "--log-level=fatal"]).args(groups.concat()))
}

/// `podman run` with `options`, of `successor` with `arguments`.
fn run(options: &[&str], arguments: &[&str]) -> Outcome {
    static BUILT: OnceLock<()> = OnceLock::new();
    BUILT.get_or_init(|| {
        let lab = Lab::with_own_executables();
        let executables = format!("--build-context=executables={}", lab.executable("").display());
        let base = "--build-arg=BASE=localhost/successor-base";
        let flags = ["--format=docker", "--network=none", base, &executables, "--tag", IMAGE];
        podman(&[&["build"], &ULIMITS, &flags, &[PROJECT]]).exits(0);
    });
    podman(&[&["run", "--rm"], &ULIMITS, options, &[IMAGE], arguments])
}

/// Runs `podman` with these arguments when it is dropped.
struct Cleanup(Vec<String>);

impl Drop for Cleanup {
    fn drop(&mut self) {
        podman(&[&self.0.iter().map(String::as_str).collect::<Vec<_>>()]);
    }
}

#[test]
fn the_console_answers_on_a_published_port_and_its_volume_is_initialised_once() {
    let name = format!("successor-test-{}", std::process::id());
    let _volume = Cleanup(["volume", "rm", "--force", &name].map(str::to_owned).into());
    let start = || {
        let port = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port();
        let (publish, volume) = (format!("-p=127.0.0.1:{port}:8000"), format!("-v={name}:/data"));
        let _container = Cleanup(["rm", "--force", &name].map(str::to_owned).into());
        run(&["--detach", "--network=slirp4netns", "--name", &name, &publish, &volume], &[])
            .exits(0);
        wait_until("it is healthy", || {
            podman(&[&["healthcheck", "run", &name]]).0.status.success()
        });
        let inside = |words: &[&str]| podman(&[&["exec", &name], words]).exits(0).stdout();
        assert_eq!(inside(&["stat", "-c", "%u %a", "/data/agent"]), "10001 700\n");
        let token = inside(&["cat", "/data/agent/api.token"]);
        let ask = |host: &str, token: &str| {
            let mut stream = TcpStream::connect(("127.0.0.1", port)).unwrap();
            let head = format!("Host: {host}:{port}\r\nAuthorization: Bearer {}", token.trim());
            let request = format!("GET /api/status HTTP/1.1\r\n{head}\r\n\r\n");
            std::io::Write::write_all(&mut stream, request.as_bytes()).unwrap();
            Reply::read(stream)
        };
        ask("127.0.0.1", "").is(401);
        ask("rebound.invalid", &token).is(403);
        (ask("localhost", &token).is(200).json()["public_key"].take(), token)
    };
    assert_eq!(start(), start());
}

#[test]
fn the_health_check_fails_where_no_console_runs() {
    let name = format!("successor-idle-{}", std::process::id());
    let _container = Cleanup(["rm", "--force", "--time=0", &name].map(str::to_owned).into());
    run(&["--detach", "--network=none", "--name", &name, "--entrypoint=sleep"], &["60"]).exits(0);
    podman(&[&["healthcheck", "run", &name]]).exits(1);
}

#[test]
fn compare_gets_the_level_that_doctor_names_and_its_advice_gives_a_stronger_one() {
    for (options, level, advice) in [
        (&[][..], "landlock", &["seccomp=unconfined", "unmask="][..]),
        (&[UNFILTERED], "landlock", &["unmask="]),
        (
            &["--security-opt=mask=/proc/loadavg", "--read-only", "--cap-drop=all"],
            "landlock",
            &["seccomp=unconfined", "unmask="],
        ),
        (&[UNFILTERED, UNMASKED], "namespaces", &[]),
    ] {
        let options = [&["--network=none", "--no-healthcheck"], options].concat();
        let checks = run(&options, &["doctor"]).exits(0).says(&format!("programs get `{level}`"));
        for fix in ["seccomp=unconfined", "unmask="] {
            assert_eq!(checks.stdout().contains(fix), advice.contains(&fix), "{}", checks.stdout());
        }
        let compared =
            run(&options, &[&["--json", "compare", "cat", "cat -"], &SEEDED[..], &BRIEF].concat());
        let result: Value = serde_json::from_str(&compared.exits(0).stdout()).unwrap();
        assert_eq!(result["isolation"], level);
    }
}

#[test]
fn doctor_names_the_part_of_proc_that_no_examination_can_do_without() {
    let options = ["--network=none", "--no-healthcheck", "--security-opt=mask=/proc/sys"];
    run(&options, &["doctor"]).exits(1).says("boot_id cannot be read").says("unmask=");
}
