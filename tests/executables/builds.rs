//! Revisions and builds. The size of an answer tells which source ran, so no clock decides.

use std::net::TcpListener;

use serde_json::{Value, json};

use crate::forming::{latest, outcomes};
use crate::replay::{hand_over, replay};
use crate::support::{BRIEF, Lab, MARKS, Outcome, SEEDED};

/// No two of its builds give the same files.
const BUILD: &str = "cp tool.in tool && chmod +x tool && date +%N > stamp";
const BY_SIZE: [&str; 4] = ["--metric", "size", "--equal", "none"];

fn write_source(lab: &Lab, path: &str, bytes: usize) {
    lab.write(path, format!("#!/bin/sh\nprintf %0{bytes}d 0\n"));
}

/// `main` answers with 40 bytes, and `fast`, which is checked out, with 20.
fn two_branches() -> (Lab, [String; 2]) {
    let lab = Lab::new();
    lab.write(".gitignore", "/tool\n");
    write_source(&lab, "tool.in", 40);
    let main = lab.commit();
    lab.sh("git checkout -q -b fast");
    write_source(&lab, "tool.in", 20);
    let fast = lab.commit();
    (lab, [main, fast])
}

fn arguments(range: &str) -> Vec<&str> {
    [&["compare", "--git", range, "--build", BUILD, "./tool"][..], &BY_SIZE, &BRIEF].concat()
}

fn each<'a>(result: &'a Value, pointer: &str) -> [&'a Value; 2] {
    ["current", "candidate"].map(|system| result["systems"][system].pointer(pointer).unwrap())
}

#[track_caller]
fn sizes(outcome: Outcome) -> [u64; 2] {
    each(&outcome.exits(0).json(), "/usage/median_answer_bytes").map(|size| size.as_u64().unwrap())
}

fn from(lab: &Lab, folder: &str, arguments: &[&str]) -> Outcome {
    Outcome::of(lab.successor(arguments).arg("--json").current_dir(lab.path(folder)))
}

#[test]
fn both_commits_are_built_and_named_and_the_repository_is_left_alone() {
    needs!("git");
    let (lab, commits) = two_branches();
    lab.write_executable(&lab.path("tool"), "#!/bin/sh\necho stale");
    let state = "find . -type f | sort | xargs cksum";
    let before = lab.sh(state);
    let compared = lab.json(&[&arguments("main..fast")[..], &["--output", "../out"]].concat());
    assert_eq!(each(&compared.json(), "/commit"), [&commits[0], &commits[1]]);
    assert_eq!(sizes(compared), [40, 20]);
    assert_eq!(lab.sh(state), before);
    for file in ["result.json", "REPORT.txt", "report.html"] {
        let text = lab.read(&format!("../out/{file}"));
        assert!(commits.iter().all(|commit| text.contains(commit)), "{file}");
    }
    lab.json(&["verify", "../out/result.json", "--request", "../out/request.json"]).exits(0);
    lab.record_and_audit("../record.jsonl").exits(0);
}

#[test]
fn a_working_tree_counts_only_where_no_head_is_named() {
    needs!("git");
    let (lab, [_, fast]) = two_branches();
    write_source(&lab, "tool.in", 10);
    lab.write("new.h", "");
    assert_eq!(sizes(lab.json(&arguments("main..fast"))), [40, 20]);
    lab.run(&arguments("main..fast")).exits(0).says("uncommitted changes are not in `fast`");

    let dirty = lab.json(&arguments("main"));
    let candidate = &dirty.json()["systems"]["candidate"];
    assert_eq!((&candidate["commit"], &candidate["changed_from"]), (&Value::Null, &json!(fast)));
    assert_eq!(sizes(dirty), [40, 10]);
    lab.run(&arguments("main")).says("does not track them: new.h").says(", with changes");
}

#[test]
fn three_dots_start_where_the_branches_parted_and_one_source_twice_is_noted() {
    needs!("git");
    let (lab, _) = two_branches();
    lab.sh("git checkout -q main");
    write_source(&lab, "tool.in", 30);
    lab.commit();
    assert_eq!(sizes(lab.json(&arguments("main..fast"))), [30, 20]);
    assert_eq!(sizes(lab.json(&arguments("main...fast"))), [40, 20]);
    let is_noted = |range| lab.json(&arguments(range)).notes().contains(&"same_source".into());
    assert_eq!(["main", "fast"].map(is_noted), [true, false]);
}

#[test]
fn from_a_subfolder_the_build_and_the_command_start_there() {
    needs!("git");
    let (lab, _) = two_branches();
    lab.sh("mkdir part; ln -s ../tool.in part/tool.in");
    lab.commit();
    write_source(&lab, "tool.in", 10);
    lab.commit();
    assert_eq!(sizes(from(&lab, "part", &arguments("HEAD~..HEAD"))), [20, 10]);
    from(&lab, "part", &arguments("main..fast")).refuses("SOURCE_UNAVAILABLE", "no folder part");
}

#[test]
fn a_submodule_is_taken_at_the_commit_that_each_revision_names() {
    needs!("git");
    let lab = Lab::new();
    write_source(&lab, "../library/tool.in", 40);
    lab.sh("cd ../library; git init -q; git add .; git commit -qm one; cd ../work; git init -q
        git -c protocol.file.allow=always submodule -q add ../library; ln -s library/tool.in .");
    lab.commit();
    write_source(&lab, "library/tool.in", 20);
    lab.sh("git -C library commit -qam two");
    lab.commit();
    assert_eq!(sizes(lab.json(&arguments("HEAD~..HEAD"))), [40, 20]);

    lab.sh("git clone -q . ../clone");
    from(&lab, "../clone", &arguments("HEAD~..HEAD"))
        .refuses("SOURCE_UNAVAILABLE", "git submodule update --init");
}

#[test]
fn a_revision_that_is_not_there_gets_advice_that_works() {
    needs!("git");
    let (lab, _) = two_branches();
    let refused = |folder, range, words| {
        from(&lab, folder, &arguments(range)).refuses("SOURCE_UNAVAILABLE", words)
    };
    refused("", "mian..fast", "no commit for `mian`");
    refused("..", "main..fast", "not a git repository");
    lab.sh("git clone -q --depth 1 \"file://$PWD\" ../shallow");
    let advice = refused("../shallow", "main..fast", "shallow clone");
    lab.sh(&format!("cd ../shallow; {}", advice.split('`').nth(3).unwrap()));
    refused("../shallow", "main..fast", "write `origin/main`");
    assert_eq!(sizes(from(&lab, "../shallow", &arguments("origin/main..fast"))), [40, 20]);
}

#[test]
fn a_failed_build_shows_its_log_and_spends_no_attempt() {
    needs!("git");
    let (lab, _) = two_branches();
    let compare = |build| {
        let systems = ["--git", "main..fast", "./tool", "--build", build, "--max-units", "8"];
        lab.compare(&[&systems, &BY_SIZE, &SEEDED])
    };
    let message =
        compare("grep -q 40 tool.in || { echo no$((6*7)) >&2; exit 2; }; cp /bin/true tool")
            .refuses("BUILD_FAILED", "no42");
    assert!(message.contains("candidate"), "{message}");
    compare("true").refuses("INVALID_PROGRAM", "neither in the source nor written by a build");
    assert_eq!(compare(BUILD).exits(0).json()["attempt"], 1);
}

#[test]
fn a_build_is_kept_until_its_source_or_its_tools_change() {
    needs!("git");
    let (lab, _) = two_branches();
    lab.write_executable(&lab.path("../tools/compiler"), "#!/bin/sh\n");
    let built = || {
        let mut command = lab.successor(&arguments("main"));
        command.env("PATH", format!("{}:/usr/bin:/bin", lab.path("../tools").display()));
        let said = Outcome::of(&mut command).exits(0).stderr();
        ["Building current", "Building candidate"].map(|words| said.contains(words))
    };
    assert_eq!(built(), [true, true]);
    assert_eq!(built(), [false, false]);
    write_source(&lab, "tool.in", 10);
    assert_eq!(built(), [false, true]);
    lab.write_executable(&lab.path("../tools/compiler"), "#!/bin/sh\n# upgraded\n");
    assert_eq!(built(), [true, true]);
}

#[test]
fn neither_an_empty_commit_nor_a_new_build_resets_attempts_or_lifts_a_bar() {
    needs!("git");
    let (lab, _) = two_branches();
    let compare = |range, flags: &[&str]| {
        lab.sh("rm -rf ../home/builds");
        let systems = ["--git", range, "--build", BUILD, "./tool", "--max-units", "8"];
        lab.compare(&[&systems, &SEEDED, flags]).json()
    };
    let first = compare("main..fast", &BY_SIZE);
    lab.sh("git checkout -q main");
    lab.commit();
    let second = compare("main..fast", &BY_SIZE);
    assert_ne!(first["incumbent_release"], second["incumbent_release"]);
    assert_eq!((&first["attempt"], &second["attempt"]), (&json!(1), &json!(2)));

    let check = crate::support::after_trial("true", "cmp -s {output} {expected}");
    let flags = ["--check", &check, "--expect", "no-regression"];
    let cause = || compare("main..fast", &flags)["failures"][0]["cause"].clone();
    assert_eq!(cause(), "wrong_output");
    lab.sh("git checkout -q fast");
    lab.commit();
    assert_eq!(cause(), "barred");
}

#[test]
fn a_committed_binary_is_made_again_or_else_the_report_starts_by_saying_so() {
    needs!("git");
    let lab = Lab::new();
    lab.write("Makefile", "tool: tool.in\n\trm tool; cp tool.in tool; chmod +x tool\n");
    write_source(&lab, "tool.in", 40);
    lab.sh("cp /bin/true tool");
    lab.commit();
    write_source(&lab, "tool.in", 20);
    let compare =
        |build| lab.compare(&[&["--git", "main", "./tool", "--build", build], &BY_SIZE, &BRIEF]);
    assert!(compare("true").notes().contains(&"kept_executable".into()));
    let made = compare("make");
    assert!(!made.notes().contains(&"kept_executable".into()));
    assert_eq!(sizes(made), [40, 20]);
}

#[test]
fn a_root_is_built_without_what_git_ignores_and_a_bare_name_is_not_the_hosts() {
    needs!("git");
    let lab = Lab::new();
    for (root, bytes) in [("old", 40), ("new", 20)] {
        write_source(&lab, &format!("{root}/tool.in"), bytes);
        lab.write(&format!("{root}/.gitignore"), "\u{feff}tool\r\n");
        lab.write_executable(&lab.path(&format!("{root}/tool")), "#!/bin/sh\necho stale");
    }
    let compare = |command, build: &str| {
        let roots = ["--current-root", "old", "--candidate-root", "new", "--build", build];
        lab.compare(&[&[command; 2], &roots, &BY_SIZE, &BRIEF])
    };
    assert_eq!(sizes(compare("./tool", &format!("[ -e tool ] || {{ {BUILD}; }}"))), [40, 20]);
    compare("sort", "cp /bin/true sort").refuses("INVALID_PROGRAM", "write `./sort`");
    compare("cargo run", "true").refuses("INVALID_PROGRAM", "target/release");
}

#[test]
fn a_build_reaches_no_home_no_workload_and_the_network_only_if_asked() {
    needs!("git");
    Lab::at_every_level(|lab, level| {
        let server = TcpListener::bind("127.0.0.1:0").unwrap();
        let (case, canary) = (lab.write("samples/case", "case"), lab.write("../canary", "canary"));
        lab.add_probe();
        lab.commit();
        let build = format!(
            "for file in samples/case {} {} {}/identity.key; do
                head -c1 $file >/dev/null 2>&1 && printf read, || printf no,; done
            ./probe tcp {}; exit 1",
            case.display(),
            canary.display(),
            lab.home().display(),
            server.local_addr().unwrap(),
        );
        let saw = |flags: &[&str], words| {
            lab.compare(&[
                &["--git", "main", "cat", "--corpus", "samples", "--build", &build],
                flags,
            ])
            .refuses("BUILD_FAILED", words)
        };
        saw(level, "no,no,no,no,refused");
        saw(&[level, &["--build-network"]].concat(), "no,no,no,no,done");
        saw(&["--trusted-code"], "no,read,read,read,done");
    });
}

#[test]
fn no_build_can_leave_anything_for_another() {
    needs!("git");
    Lab::at_every_level(|lab, level| {
        let cached = lab.write("../user/.cargo/registry/cache/index/package", "sound\n");
        let everyone = std::os::unix::fs::PermissionsExt::from_mode(0o666);
        std::fs::set_permissions(&cached, everyone).unwrap();
        lab.write("source", level[1]);
        lab.commit();
        lab.write("source", "edited");
        let build = "package=~/.cargo/registry/cache/index/package; cat $package ~/mark > seen
            echo poison >> $package; echo poison > ~/mark";
        let systems = ["--git", "main", "cat seen", "--build", build];
        lab.compare(&[&systems, &["--check", "[ \"$(cat)\" = sound ]"], level, &BRIEF]).exits(0);
        assert_eq!(std::fs::read_to_string(cached).unwrap(), "sound\n");
    });
}

#[test]
fn a_link_that_a_build_leaves_brings_in_no_file_of_the_hosts() {
    needs!("git");
    let lab = Lab::new();
    let canary = lab.write("../canary", "canary\n").display().to_string();
    lab.commit();
    let build = format!(
        "mkdir -p env/bin; touch env/pyvenv.cfg; echo plain > env/bin/plain
        ln -s {canary} env/bin/python; ln -s {canary} env/bin/other"
    );
    let systems = ["--git", "main", "cat env/bin/*", "--build", &build];
    lab.compare(&[&systems, &["--check", "[ \"$(cat)\" = plain ]"], &BRIEF]).exits(0);
}

#[test]
fn a_build_cannot_replace_its_folder_with_a_link_to_the_hosts() {
    needs!("git");
    let lab = Lab::new();
    lab.write("../outside/file", "canary\n");
    lab.write("part/file", "plain\n");
    lab.commit();
    let build = format!("cd ..; rm -r part; ln -s {} part", lab.path("../outside").display());
    let systems = ["compare", "--git", "main", "cat file", "--build", &build];
    from(&lab, "part", &[&systems[..], &BRIEF].concat()).refuses("INVALID_SNAPSHOT", "outside");
}

/// A mission whose Current is built from `main`, and scores 1. `fast` scores 2.
fn built_mission(build: &str) -> Lab {
    let system = format!("run = \"./tool\"\nrevision = \"main\"\nbuild = \"{build}\"");
    let lab = Lab::with_mission(&MARKS.replace("run = \"echo 1\"", &system));
    lab.write("tool.in", "#!/bin/sh\necho 1\n");
    lab.commit();
    lab.sh("git checkout -q -b fast; sed -i s/1/2/ tool.in");
    lab.commit();
    lab
}

#[test]
fn a_mission_builds_a_revision_which_is_tried_promoted_and_replayed() {
    needs!("git");
    let lab = built_mission(BUILD);
    let tried = lab.json(&["try", "mission.toml", "--git", "fast"]).exits(0).json();
    assert_eq!(tried["comparisons"]["current"]["difference"], "1");
    let result = lab.json(&["examine", "mission.toml", "--git", "fast"]).exits(0);
    lab.promote(&result.text("release"));
    lab.sh("rm -rf .git tool.in");
    assert_eq!(lab.act("", &[]).exits(0).stdout(), "2\n");
    hand_over(&lab);
    assert_eq!(replay(&lab, &[]).exits(0).json()["workloads"], 11);
}

#[test]
fn a_verifier_approves_the_files_of_its_own_build_or_a_release_that_it_names() {
    needs!("git");
    let examine = |lab: &Lab| lab.json(&["examine", ".", "--git", "fast", "--verifier", "judge"]);
    let approved = |build| {
        let lab = built_mission(build);
        lab.judge(&["approve", "mission.toml"]).exits(0).says("current was built here");
        lab.reach_judge(&lab.judges_launcher());
        lab
    };
    examine(&approved("cp tool.in tool; chmod +x tool")).exits(0);

    let lab = approved(BUILD);
    examine(&lab).refuses("DECLINED", "--current-release");
    let shown = latest(&lab);
    let release = shown["incumbent_release"].as_str().unwrap();
    lab.judge(&["approve", "mission.toml", "--current-release", release]).exits(0);
    examine(&lab).exits(0);
}

fn form(lab: &Lab, supplier: &str, rounds: &str) -> Outcome {
    lab.write("../supplier.sh", format!("brief=$(cat)\n{supplier}"));
    let flags = ["--rounds", rounds, "--units", "2", "--output", "../out"];
    lab.json(&[&["form", ".", "--supplier", "sh ../supplier.sh"][..], &flags].concat())
}

fn c_mission(build: &str) -> Lab {
    let system = format!("run = \"./tool\"\nroot = \"source\"\n{build}");
    let lab = Lab::with_mission(&MARKS.replace("run = \"echo 1\"", &system));
    lab.write("source/tool.c", "#include <stdio.h>\nint main(void) { puts(\"1\"); }\n");
    lab.sh("cc -o source/tool source/tool.c");
    lab
}

#[test]
fn form_builds_every_round_and_tells_the_supplier_what_the_compiler_said() {
    let lab = c_mission("build = \"cc -o tool tool.c\"");
    let supplier = r#"case $brief in
        *misspelt*) sed -i s/1/5/ tool.c;;
        *) sed -i 's/"1"/misspelt/' tool.c;; esac"#;
    let result = form(&lab, supplier, "2").exits(0).json();
    assert_eq!(outcomes(&result["formation"]["rounds"]), ["broken", "improved"]);
    assert_eq!(result["comparisons"]["current"]["difference"], "4");
    let said = lab.read_json("../out/rounds.json")["rounds"][0]["notes"]["stderr"].to_string();
    assert!(said.contains("error") && said.contains("misspelt"), "{said}");
    assert!(lab.read("../out/winner.patch").contains("+int main(void) { puts(\"5\"); }"));
    lab.json(&["verify", "../out/result.json", "--request", "../out/request.json"]).exits(0);
    lab.record_and_audit("record.jsonl").exits(0);
    lab.promote(result["release"].as_str().unwrap());
    assert_eq!(lab.act("", &[]).exits(0).stdout(), "5\n");
}

#[test]
fn form_measures_no_edit_to_source_that_nothing_compiles() {
    let lab = c_mission("");
    form(&lab, "sed -i s/1/5/ tool.c", "1").exits(1);
    let shown = latest(&lab);
    assert_eq!(outcomes(&shown["rounds"]), ["unusable"]);
    assert!(shown.to_string().contains("nothing compiles it"), "{shown}");
}
