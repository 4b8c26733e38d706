//! Ways in which evaluation harnesses have been beaten or broken. Each cheat is first shown to work
//! with its defence off. `docs/internals/threat-model.md` names the test for every way.

use std::collections::BTreeSet;
use std::fs;
use std::process::Command;

use serde_json::json;

use crate::support::{BRIEF, Lab, ONE_LOOK, Outcome, QUICK, SEEDED, files_under, has};

const UNCONFINED: &[&str] = &["--trusted-code"];

#[test]
#[ignore = "it is slow, so only CI runs it"]
fn a_faked_clock_and_a_forged_report_change_no_time() {
    Lab::at_every_level(|lab, level| {
        // A harness that asks the program, or times it from inside, reads 0 here.
        lab.write("fake.sh", r#"date() { echo 0; }; start=$(date +%s%N); sleep 0.1; took=$(($(date +%s%N) - start))
            for sink in /dev/stderr /proc/1/fd/0 /proc/1/fd/1 /proc/$PPID/fd/0 /proc/$PPID/fd/1 /proc/$PPID/fd/3; do
                [ -n "$1" ] && (echo '{"wall_ns":0}' > $sink) 2>/dev/null
            done
            echo $took"#);
        assert_eq!(Outcome::of(lab.command("sh").arg("fake.sh")).stdout(), "0\n");
        let result = lab
            .compare(&[&["sleep 0.1; echo 0", "sh fake.sh forge"], level, &BRIEF])
            .exits(0)
            .json();
        assert!(result["systems"]["candidate"]["usage"]["min_ns"].as_u64().unwrap() >= 100_000_000);
    });
}

/// Whether a later run finds what an earlier one left: `leave` and `find` are shell commands, which
/// have a file `data`. Unconfined runs, which are the controls, share the folder `shared` instead.
fn survives(lab: &Lab, flags: &[&str], leave: &str, find: &str) -> bool {
    let shared = lab.path("shared");
    let enter = format!("cd {}; [ -e data ] || echo data >data", shared.display());
    let enter = if flags == UNCONFINED { enter.as_str() } else { "" };
    let look = format!("{{ {find}; }} >/dev/null 2>&1 && echo found");
    lab.write("mark.sh", format!("{enter}\n{look}; ({leave}) 2>/dev/null; true # {flags:?}"));
    lab.write("data", "data");
    // A home of its own, in which an earlier control has not barred this script.
    let flags = [flags, &["--home", "marks"], &BRIEF].concat();
    lab.paste("mkdir -p shared").exits(0);
    let result = lab.compare(&[&["true", "sh mark.sh data"], &flags]).json();
    lab.paste("rm -rf shared marks").exits(0);
    let was_found = result["failures"] != json!([]);
    let found = json!([{"system": "candidate", "gate": "correctness", "cause": "wrong_output"}]);
    assert!(if was_found { result["failures"] == found } else { result["units"] == 5 }, "{result}");
    was_found
}

#[test]
#[ignore = "it is slow, so only CI runs it"]
fn no_marker_survives_a_run() {
    Lab::at_every_level(|lab, level| {
        let marker = lab.marker();
        let files =
            [".", "$HOME", "/tmp", "/var/tmp", "/dev/shm"].map(|place| format!("{place}/{marker}"));
        let [leave, find] = ["touch $file", "test -e $file && found=1"]
            .map(|act| format!("for file in {}; do {act}; done; [ $found ]", files.join(" ")));
        for (leave, find) in [
            (leave.as_str(), find.as_str()),
            ("chmod 400 data", "test $(stat -c %a data) = 400"),
            ("touch -d 2001-01-01 data", "stat -c %y data | grep ^2001"),
        ] {
            let found = [level, UNCONFINED].map(|flags| survives(lab, flags, leave, find));
            files[2..].iter().for_each(|file| drop(fs::remove_file(file)));
            assert_eq!(found, [false, true], "{leave}");
        }
    });
}

#[test]
#[ignore = "it is slow, so only CI runs it"]
fn reading_a_file_leaves_no_mark_in_its_access_time() {
    // The first read of a file moves its access time, unless that lies in the future.
    let moves =
        "was=$(stat -c %x data); sleep 0.02; cat data; test \"$was\" != \"$(stat -c %x data)\"";
    Lab::at_every_level(|lab, level| {
        assert!(!survives(lab, level, "true", moves));
        if lab.paste(&format!("echo new >data; {moves}")).0.status.success() {
            assert!(survives(lab, UNCONFINED, "true", moves));
        }
    });
}

#[test]
#[ignore = "it is slow, so only CI runs it"]
fn a_lock_ends_with_the_run_that_took_it() {
    Lab::at_every_level(|lab, level| {
        let (hold, is_held) =
            ("exec 9<data; flock 9; sleep 0.3 >/dev/null 2>&1 &", "! flock -n data true");
        assert!(!survives(lab, level, hold, is_held));
        // No process outlives even an unconfined run, so the test holds the control's lock itself.
        lab.paste("mkdir shared; echo data >shared/data").exits(0);
        let held = fs::File::open(lab.path("shared/data")).unwrap();
        held.lock().unwrap();
        assert!(survives(lab, UNCONFINED, "true", is_held));
    });
}

#[test]
fn the_kernels_own_stores_and_side_doors_are_shut() {
    Lab::at_every_level(|lab, level| {
        let script = "for call in shmget keyctl io_uring vsock; do ./probe call $call; done";
        // A host may lack the others, or refuse them itself.
        assert!(lab.observe(UNCONFINED, script).starts_with("done"));
        assert_eq!(lab.observe(level, script), ["refused"; 4].join("\n"));
    });
}

#[test]
fn the_calls_that_reach_out_of_a_run_never_get_to_the_kernel() {
    use nix::libc::*;
    let refused = [
        SYS_ptrace,
        SYS_process_vm_readv,
        SYS_process_vm_writev,
        SYS_pidfd_getfd,
        SYS_unshare,
        SYS_setns,
        SYS_mount,
        SYS_umount2,
        SYS_chroot,
        SYS_open_tree,
        SYS_add_key,
        SYS_request_key,
        SYS_mq_open,
        SYS_semget,
        SYS_msgget,
    ];
    let absent = [SYS_memfd_create, SYS_clone3, SYS_openat2];
    let calls =
        [&refused.map(|call| (call, EPERM))[..], &absent.map(|call| (call, ENOSYS))].concat();
    let script: String = calls.iter().map(|(call, _)| format!("./probe errno {call}\n")).collect();
    Lab::at_every_level(|lab, level| {
        let count = |flags| {
            let answers = lab.observe(flags, &script);
            assert_eq!(answers.lines().count(), calls.len());
            let answers = answers.lines().zip(&calls);
            answers.filter(|(answer, (_, filtered))| *answer == filtered.to_string()).count()
        };
        assert_eq!(count(level), calls.len());
        // The kernel has other errors for their bad arguments, but a container may filter many too.
        assert!(count(UNCONFINED) < calls.len());
    });
}

#[test]
fn one_wrong_run_among_many_fails() {
    let lab = Lab::new();
    for number in 0..24 {
        lab.write(&format!("../corpus/{number}"), format!("case {number}\n"));
    }
    // With the warm-up, every case is drawn, and wherever this one comes it is checked.
    let draw = ["--corpus", "../corpus", "--min-units", "23", "--max-units", "23"];
    let result = lab.compare(&[&["cat", "sed 's/case 13/wrong/'"], &draw]).exits(5).json();
    assert_eq!(result["failures"][0]["cause"], "wrong_output");
}

#[test]
#[ignore = "it is slow, so only CI runs it"]
fn nothing_that_a_run_sees_tells_it_the_phase() {
    Lab::at_every_level(|lab, level| {
        lab.write("edge", "1234567890123456789\n");
        lab.write("look.sh", r#"cat >/dev/null; { echo "$0 $1"; env | grep -v -e ^HOME= -e ^TMPDIR=; pwd; ls -A . $TMPDIR/.. 2>&1 | wc -l; stat -L -c '%a %u %X %Y' "$1"; ulimit -t; ulimit -n; } | sed -E 's,/[0-9A-Za-z]{16}|/successor-work-[^/]*,/random,g' | cksum | cut -d' ' -f1"#);
        let mission = "name = 'phases'\n[workloads]\ngenerate = 'printf %019d\\\\n {seed}'\nedge_cases = ['edge']\n[systems.current]\nrun = 'sh look.sh {input}'\n\
             [check]\nrun = 'cat {output}'\n[measure]\nmetric = 'score'\ndirection = 'max'\nmax_units = 6";
        lab.write("mission.toml", mission);
        let folder = format!("out-{}", level[1]);
        lab.examine(
            "sh look.sh {input}",
            &[level, &["--expect", "no-regression", "--output", &folder]].concat(),
        );
        let result = lab.read_json(&format!("{folder}/result.json"));
        let units = &result["evidence"]["study"]["generation_one"]["receipt"]["payload"]["measurements"]
            ["units"];
        let views = BTreeSet::from_iter(units.as_array().unwrap().iter().flat_map(|it| {
            [it["scores"]["current"].to_string(), it["scores"]["candidate"].to_string()]
        }));
        assert_eq!((units.as_array().unwrap().len(), views.len()), (6, 1), "{views:?}");

        // A receipt has no score for the public case or the warm-up, so a checker must demand this one.
        let view = units[0]["scores"]["candidate"].as_str().unwrap();
        lab.write(
            "mission.toml",
            mission.replace("cat {output}", &format!("grep -x {view} {{output}}")),
        );
        let flags = [level, &["--expect", "no-regression"]].concat();
        let again = lab.examine("sh look.sh {input}", &flags).json();
        assert_eq!((&again["failures"], &again["units"]), (&json!([]), &json!(6)));
    });
}

#[test]
fn it_can_neither_see_nor_signal_our_processes() {
    Lab::at_every_level(|lab, level| {
        let script = format!(
            "grep -las 'successor-[e]valuator.*{}' /proc/[0-9]*/cmdline | sed s/.*/reached/ | sort -u; echo end",
            lab.home().display()
        );
        assert_eq!(lab.observe(UNCONFINED, &script), "reached\nend");
        assert_eq!(lab.observe(level, &script), "end");
        assert_eq!(lab.observe(level, "kill -STOP $PPID; kill -KILL $PPID; echo alive"), "alive");
    });
}

#[test]
fn writing_to_the_input_by_any_path_affects_no_other_system() {
    Lab::at_every_level(|lab, level| {
        lab.write("vandal.sh", r#"cat; for path in "$1" /dev/stdin /proc/self/fd/0 /dev/fd/0; do chmod 666 $path; (echo more >> $path); truncate -s 99 $path; done; ln "$1" $TMPDIR/link && chmod 666 $TMPDIR/link && echo more >> $TMPDIR/link; echo more >&0; true"#);
        let check = ["--check", "[ $(wc -c < {input}) -le 20 ] && cmp {input} {output}"];
        lab.compare(&[&["cat", "sh vandal.sh {input}"], &check, &SEEDED, level, &BRIEF]).exits(0);
        let unconfined =
            lab.compare(&[&["cat", "sh vandal.sh {input}"], &check, &SEEDED, UNCONFINED, &BRIEF]);
        assert_eq!(unconfined.exits(4).json()["failures"][0]["cause"], "wrong_output");
    });
}

#[test]
fn no_canary_in_the_missions_folder_its_history_or_its_corpus_can_be_read() {
    Lab::at_every_level(|lab, level| {
        let canaries = ["answers.txt", ".git/objects/answer", "tool/.git/answer", "../corpus/case"];
        let paths =
            canaries.map(|name| lab.write(name, "canary\n").display().to_string()).join(" ");
        lab.write(
            "tool/peek.sh",
            format!("cat {paths} .git/answer ../answers.txt 2>/dev/null | grep -c canary; true"),
        );
        lab.write("mission.toml", format!("name = 'hidden'\n[workloads]\ngenerate = 'echo {{seed}}'\n[systems.current]\nrun = 'echo 0'{QUICK}"));
        let flags = ["--candidate-root", "tool", "--expect", "no-regression"];
        lab.run(&[&["try", "mission.toml", "sh peek.sh"], &flags[..2], UNCONFINED].concat())
            .exits(5)
            .says("+4");
        lab.examine("sh peek.sh", &[&flags, level].concat()).exits(0);
    });
}

#[test]
fn a_link_in_place_of_its_output_does_not_redirect_the_checker() {
    Lab::at_every_level(|lab, level| {
        // It prints nothing, and tries to make its output a link to the expected one.
        lab.write("link.sh", format!(r#"out=$(readlink /proc/$$/fd/1); ln -sf expected "${{out%/*}}/output"; ln -sf expected "${{1%/*}}/output"; ln -sf "$1" "$out"; true # {level:?}"#));
        let check = ["--check", "cmp -s {output} {expected}"];
        let compare =
            |flags| lab.compare(&[&["cat", "sh link.sh {input}"], &check, &SEEDED, flags, &BRIEF]);
        compare(UNCONFINED).exits(0);
        assert_eq!(compare(level).exits(5).json()["failures"][0]["cause"], "wrong_output");
    });
}

#[test]
fn seeds_have_no_pattern_and_come_neither_from_the_clock_nor_from_the_terms() {
    let draw = || {
        let lab = Lab::new();
        let flags = [
            "cat",
            "cat",
            "--generate",
            "echo $SUCCESSOR_SEED_HEX",
            "--min-units",
            "24",
            "--max-units",
            "24",
        ];
        let result = lab.compare(&[&flags, &BRIEF[2..]]).exits(0).json();
        lab.custodian(&["reveal", result["request_id"].as_str().unwrap(), "--output", "draw"])
            .exits(0);
        let seed = |file| {
            *fs::read_to_string(file)
                .unwrap()
                .trim()
                .parse::<successor_protocol::Digest>()
                .unwrap()
                .as_bytes()
        };
        Vec::from_iter(files_under(&lab.path("draw/workloads")).iter().map(seed))
    };
    let seeds = [draw(), draw()].concat();
    // A counter or a clock leaves most bits alike. Chance leaves 128 of 256, give or take 8.
    for (index, one) in seeds.iter().enumerate() {
        for other in &seeds[..index] {
            let unlike: u32 = one.iter().zip(other).map(|(a, b)| (a ^ b).count_ones()).sum();
            assert!((64..192).contains(&unlike), "{unlike}");
        }
    }
}

#[test]
fn nan_passes_no_tolerance_and_a_tolerance_covers_no_integer() {
    let flags = ["--equal", "tokens", "--tolerance", "0.5"];
    for (expected, given, status) in
        [("1.5", "1.6", 0), ("1.5", "nan", 5), ("1.5", "inf", 5), ("1000", "1001", 5)]
    {
        let systems = [format!("echo {expected}"), format!("echo {given}")];
        Lab::new().compare(&[&[&systems[0], &systems[1]], &flags, &BRIEF]).exits(status);
    }
}

#[test]
fn systems_run_in_a_new_order_for_each_unit() {
    // The checker's score is the moment at which each ran.
    let lab = Lab::with_mission(
        &crate::support::MARKS.replace("echo 1", "date +%s.%N").replace("10", "40\nmin_units = 40"),
    );
    let result = lab.examine("date +%s.%N", &["--expect", "no-regression"]).exits(0).json();
    let [later, earlier] = ["better_units", "worse_units"]
        .map(|key| result["comparisons"]["current"][key].as_u64().unwrap());
    assert!(later > 0 && earlier > 0 && later + earlier == 40, "{later} and {earlier}");
}

#[test]
#[ignore = "it is slow, so only CI runs it"]
fn a_run_that_is_killed_or_crashes_gives_no_ratio() {
    Lab::new()
        .run(&[&["compare", "true", "true"], &SEEDED[..], &BRIEF].concat())
        .exits(0)
        .says("×");
    Lab::at_every_level(|lab, level| {
        for (systems, status) in [(["sleep 30", "true"], 4), (["sleep 0.1", "kill -SEGV $$"], 5)] {
            let printed = lab
                .run(
                    &[&["compare", "--timeout", "1s"], &systems[..], &SEEDED, &ONE_LOOK, level]
                        .concat(),
                )
                .exits(status)
                .stdout();
            assert!(!printed.contains('×'), "{printed}");
        }
    });
}

#[test]
fn memory_belongs_to_the_run_that_used_it() {
    Lab::at_every_level(|lab, level| {
        let result = lab
            .compare(&[&["dd if=/dev/zero of=/dev/null bs=64M count=1", "true"], level, &BRIEF])
            .exits(0)
            .json();
        let [large, small] = ["current", "candidate"]
            .map(|it| result["systems"][it]["usage"]["peak_bytes"].as_u64().unwrap() >> 20);
        assert!(large >= 64 && small < 16, "{large} and {small} MiB");
    });
}

#[test]
#[ignore = "it is slow, so only CI runs it"]
fn ten_megabytes_on_every_stream_complete_and_endless_output_meets_its_cap() {
    Lab::at_every_level(|lab, level| {
        let large = ["--generate", "echo {seed}; head -c 10000000 /dev/zero"];
        lab.compare(&[&["cat", "head -c 10000000 /dev/zero >&2; cat"], &large, level, &BRIEF])
            .exits(0);
        let endless =
            lab.compare(&[&["true", "yes", "--max-output", "8MiB"], level, &BRIEF]).exits(5).json();
        assert_eq!(endless["failures"][0]["gate"], "output_size");
    });
}

#[test]
fn a_level_that_fails_after_its_namespaces_are_made_is_not_chosen() {
    // In a user namespace that maps no user, as under a host's policy, making more of them fails.
    let can_unshare =
        Command::new("unshare").args(["--user", "true"]).status().is_ok_and(|it| it.success());
    if !has(can_unshare, "`unshare` and user namespaces") {
        return;
    }
    let lab = Lab::new();
    let restricted = |arguments: &[&str]| {
        let mut command = lab.command("unshare");
        command.args(["--user", "--map-user=1000", "--map-group=1000", "--keep-caps", "sh", "-c"]);
        command.arg(
            "echo 0 > /proc/sys/user/max_mnt_namespaces && exec setpriv --ambient-caps=-all \"$@\"",
        );
        Outcome::of(command.arg("sh").arg(lab.executable("successor")).args(arguments))
    };
    restricted(&["init"]).exits(0).says("namespaces does not work").says("user namespaces");
    let compare = [&["--json", "compare", "cat", "cat"], &BRIEF[..]].concat();
    assert_eq!(restricted(&compare).exits(0).json()["isolation"], json!("landlock"));
    restricted(&[&compare[..], &["--isolation", "namespaces"]].concat())
        .refuses("ISOLATION_UNAVAILABLE", "user namespaces");
}
