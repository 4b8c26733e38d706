//! An ordinary program must print the same bare and in a sandbox, at each level and under each
//! account. Where a level cannot allow it, the report must say so.

use std::path::Path;

use crate::support::{Lab, Outcome, has};

/// Tries `command` once, against a Current that prints what it printed bare. `variable` is ours.
fn try_against_bare(lab: &Lab, level: &[&str], command: &str, variable: (&str, &str)) -> Outcome {
    let bare = lab.sh(command) + "\n";
    assert!(bare.len() > 1, "{command}");
    lab.write("bare.txt", bare);
    let mission = "name = 'same'\n[workloads]\ngenerate = 'true'\n[systems.current]\nrun = 'cat bare.txt'\n\
        [limits]\ntime = '2m'\nmemory = '300MiB'";
    lab.write("mission.toml", mission);
    let mut tried = lab.successor(&[&["try", ".", command, "--units", "1"], level].concat());
    Outcome::of(tried.env(variable.0, variable.1))
}

fn is_the_same(lab: &Lab, level: &[&str], command: &str) {
    try_against_bare(lab, level, command, ("NO_COLOR", "1")).exits(0);
}

fn python(code: &str) -> String {
    format!("python3 -c '{code}'")
}

fn has_tool(name: &str) -> bool {
    has(Path::new("/usr/bin").join(name).exists(), name)
}

#[test]
fn a_loopback_server_works_or_the_report_says_what_to_do() {
    let talk = python(
        "import socket; server = socket.create_server((\"localhost\", 0)); \
         socket.create_connection((\"localhost\", server.getsockname()[1])).send(b\"hello\"); \
         print(server.accept()[0].recv(5))",
    );
    if !has_tool("python3") {
        return;
    }
    Lab::at_every_level(|lab, level| {
        is_the_same(
            lab,
            level,
            &python("import socket; print(socket.gethostbyname(\"localhost\"))"),
        );
        if level[1] == "namespaces" {
            return is_the_same(lab, level, &talk);
        }
        try_against_bare(lab, level, &talk, ("NO_COLOR", "1"))
            .exits(5)
            .says("refused Candidate a socket");
        lab.run(&[&["compare", &talk, &talk], level].concat()).exits(5).says("add --network");
        let opened = [&talk, &talk, "--network"];
        lab.compare(&[&opened, level, &crate::support::BRIEF]).exits(0);
    });
}

#[test]
fn the_working_folder_can_be_written() {
    Lab::at_every_level(|lab, level| {
        let script =
            "mkdir -p a/b; echo 'echo made' > a/b/run; chmod +x a/b/run; mv a/b a/c; a/c/run
            touch -d @86400 a/c/run; stat -c '%a %Y' a/c/run; ln -s c a/link; ls a/link; rm -r a";
        is_the_same(lab, level, script);
    });
}

#[test]
#[ignore = "it is slow, so only CI runs it"]
fn python_has_its_pools_truncation_threads_and_temporary_files() {
    Lab::at_every_level(|lab, level| {
        for code in [
            "import multiprocessing as m; print(m.Pool(2).map(abs, [-1, -2]))",
            "from multiprocessing.shared_memory import SharedMemory as S; s = S(create=True, size=9); print(s.size); s.unlink()",
            "import os, tempfile; f = tempfile.NamedTemporaryFile(); os.truncate(f.name, 9); print(os.stat(f.name).st_size)",
            "import ctypes; c = ctypes.CDLL(None); c.tmpfile.restype = ctypes.c_void_p; print(bool(c.tmpfile()))",
            "import os, threading as t; cpu = {min(os.sched_getaffinity(0))}; \
             t.Thread(target=lambda: print(os.sched_setaffinity(t.get_native_id(), cpu))).start()",
        ] {
            is_the_same(lab, level, &python(code));
        }
    });
}

#[test]
#[ignore = "it needs more tools than the other tests"]
fn node_knows_its_memory_in_any_process() {
    let usage = "node -p 'process.memoryUsage().rss > 0'";
    if has_tool("node") {
        Lab::at_every_level(|lab, level| {
            [usage, &format!("{usage} | cat")]
                .iter()
                .for_each(|command| is_the_same(lab, level, command));
        });
    }
}

#[test]
#[ignore = "it needs more tools than the other tests"]
fn java_finds_its_classes_and_a_temporary_folder_and_keeps_to_the_memory_limit() {
    let source = r#"class Helper { static byte[] last; }
        public class Main { public static void main(String[] arguments) throws Exception {
            System.out.println(java.io.File.createTempFile("some", "thing").delete());
            for (int round = 0; round < 20000; round++) Helper.last = new byte[100000];
            System.err.println("heap " + (Runtime.getRuntime().maxMemory() < 300 << 20)); } }"#;
    if has_tool("javac") {
        Lab::at_every_level(|lab, level| {
            lab.write("Main.java", source);
            lab.sh("javac Main.java");
            try_against_bare(lab, level, "java -cp . Main", ("NO_COLOR", "1"))
                .exits(0)
                .says("heap true");
        });
    }
}

#[test]
fn a_model_whose_files_are_links_into_a_cache_is_frozen_by_content() {
    Lab::at_every_level(|lab, level| {
        lab.sh("mkdir -p ../hub/blobs model; echo weights > ../hub/blobs/0a1b
            ln -sf ../../hub/blobs/0a1b model/weights.bin");
        let brief = crate::support::BRIEF;
        lab.compare(&[&["echo weights", "cat model/*", "--include", "model"], level, &brief])
            .exits(0);
        lab.compare(&[&["echo weights", "cat *", "--candidate-root", "model"], level, &brief])
            .exits(0);
        is_the_same(lab, level, "cat model/weights.bin");
    });
}

#[test]
#[ignore = "it is slow, so only CI runs it"]
fn an_older_landlock_allows_raise_and_a_rename_across_folders_and_no_more() {
    let raise = "import signal as s; s.signal(s.SIGUSR1, lambda *_: print(\"caught\")); s.raise_signal(s.SIGUSR1)";
    let rename = "import os; os.makedirs(\"x/y\"); open(\"x/f\", \"w\"); os.rename(\"x/f\", \"x/y/f\"); print(os.listdir(\"x/y\"))";
    Lab::at_every_level(|lab, level| {
        for version in ["1", "2", "5"].into_iter().filter(|_| level[1] == "landlock") {
            let older = ("SUCCESSOR_LANDLOCK_ABI", version);
            for command in [
                python(raise) + " | cat",
                python(rename) + "; rm -r x",
                "sleep 9 & kill $!; echo $?".into(),
            ] {
                try_against_bare(lab, level, &command, older).exits(0);
            }
            lab.sh("mkdir -p -m 777 ../own; echo canary > ../own/file; chmod 666 ../own/file");
            let mut bystander =
                lab.command("cat").stdin(std::process::Stdio::piped()).spawn().unwrap();
            let (own, id) = (lab.path("../own").display().to_string(), bystander.id());
            let reach = format!(
                "cd {own}; perl -e 'rename \"file\", \"$ENV{{TMPDIR}}/file\"; truncate \"file\", 0; chmod 0, \"file\"; print kill(15, {id})'"
            );
            let mut tried = lab.successor(&[&["try", ".", &reach], level].concat());
            Outcome::of(tried.env(older.0, older.1)).exits(5).says("+0");
            assert_eq!(lab.sh("stat -c '%a %s' ../own/file"), "666 7");
            drop(bystander.stdin.take());
            assert!(bystander.wait().unwrap().success());
        }
    });
}

#[test]
fn a_refused_write_or_system_call_is_named_in_the_report() {
    Lab::at_every_level(|lab, level| {
        lab.add_probe();
        let said =
            |command: &str| lab.run(&[&["compare", "true", command], level].concat()).exits(5);
        said("./probe call shmget").says("refused Candidate a system call");
        let write = if level[1] == "landlock" {
            format!("/tmp/{}", lab.marker())
        } else {
            "/usr/share/written".into()
        };
        said(&format!("echo > {write}")).says("refused Candidate a write");
        if level[1] == "landlock" && has(Path::new("/usr/bin/python3").exists(), "Python") {
            said("/usr/bin/python3 -c 'import socket; socket.socket(socket.AF_UNIX)'")
                .says("refused Candidate a socket");
        }
    });
}
