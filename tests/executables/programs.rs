//! What is frozen with a command, and the runtimes that must just work.

use std::os::unix::fs::symlink;
use std::path::Path;
use std::process::Command;

use crate::support::{BRIEF, CAT_FAILS_LATE, Lab, Outcome, SEEDED, has};

const PYTHON: &str = "/usr/bin/python3";

fn works(program: &str, arguments: &[&str]) -> bool {
    has(Command::new(program).args(arguments).output().is_ok_and(|it| it.status.success()), program)
}

/// Runs `candidate` against `cat`, with `folder` first on the search path.
fn compare_with_path(lab: &Lab, folder: &Path, candidate: &str, level: &[&str]) -> Outcome {
    let arguments = [&["--json", "compare", "cat", candidate], &SEEDED[..], level, &BRIEF].concat();
    let path = format!("{}:/usr/bin:/bin", folder.display());
    Outcome::of(lab.successor(&arguments).env("PATH", path))
}

#[test]
fn a_program_sees_the_files_that_it_names_or_that_are_included() {
    let lab = Lab::new();
    lab.write("my tools/main é.sh", ". './my tools/helper.sh'");
    lab.write("my tools/helper.sh", "cat");
    let systems = ["cat", "sh 'my tools/main é.sh'"];
    lab.compare(&[&systems, &SEEDED, &BRIEF]).exits(5).says("--include");
    lab.compare(&[&systems, &["--include", "my tools"], &SEEDED, &BRIEF]).exits(0);
}

#[test]
fn a_root_is_frozen_whole_less_git_and_is_where_the_command_runs() {
    let lab = Lab::new();
    for root in ["old", "new"] {
        lab.write(&format!("{root}/run.sh"), "cat deep/data.txt; ls -A");
        lab.write(&format!("{root}/deep/data.txt"), "data");
    }
    lab.write("new/.git/HEAD", "main");
    let flags = ["sh run.sh", "sh run.sh", "--current-root", "old", "--candidate-root", "new"];
    let same = lab.compare(&[&flags, &BRIEF]).exits(0).json();
    assert_eq!(same["release"], same["incumbent_release"]);

    lab.write("new/deep/data.txt", "other");
    let changed = lab.compare(&[&flags, &BRIEF]).exits(5).json();
    assert_ne!(changed["release"], same["release"]);
    assert_eq!(changed["incumbent_release"], same["incumbent_release"]);
}

#[test]
fn a_link_out_of_a_root_is_refused() {
    let lab = Lab::new();
    lab.write("root/run.sh", "cat");
    symlink(lab.write("outside.txt", "x"), lab.path("root/inside.txt")).unwrap();
    let flags = ["cat", "sh run.sh", "--candidate-root", "root"];
    lab.compare(&[&flags]).refuses("INVALID_PROGRAM", "leads out of the snapshot");
}

#[test]
fn a_root_that_holds_the_home_and_the_corpus_gives_neither_away() {
    let lab = Lab::new();
    lab.write("cases/one", "secret");
    lab.write("run.sh", "ls");
    let flags = ["echo run.sh", "sh run.sh", "--candidate-root", ".", "--corpus", "cases"];
    lab.compare(&[&flags, &["--home", "state"], &BRIEF]).exits(0);
}

#[test]
#[ignore = "it is slow, so only CI runs it"]
fn python_from_a_venv_finds_its_packages_but_no_editable_install() {
    if !works(PYTHON, &["-c", "import venv"]) {
        return;
    }
    Lab::at_every_level(|lab, level| {
        let venv = lab.path(&format!("venv-{}", level[1]));
        Outcome::of(lab.command(PYTHON).args(["-m", "venv", "--without-pip"]).arg(&venv)).exits(0);
        let mut python = lab.command(venv.join("bin/python"));
        let packages =
            Outcome::of(python.args(["-c", "import site; print(site.getsitepackages()[0])"]));
        let packages = packages.stdout().trim().to_owned();
        let copy = "import sys; sys.stdout.write(sys.stdin.read())";
        lab.write(&format!("{packages}/installed.py"), copy);
        lab.write("source/editable.py", copy);
        lab.write(&format!("{packages}/link.pth"), lab.path("source").display().to_string());

        let bin = venv.join("bin");
        compare_with_path(lab, &bin, "python -c 'import installed'", level).exits(0);
        let by_path = format!("venv-{}/bin/python -m installed", level[1]);
        compare_with_path(lab, Path::new("/bin"), &by_path, level).exits(0);
        compare_with_path(lab, &bin, "python -c 'import editable'", level).exits(5);
    });
}

#[test]
fn a_pyenv_shim_is_resolved_when_freezing() {
    if !works(PYTHON, &["-V"]) {
        return;
    }
    Lab::at_every_level(|lab, level| {
        let pyenv = lab.path(&format!("../user/{}/.pyenv", level[1]));
        let (version, manager) = (pyenv.join("versions/3"), pyenv.join("libexec/pyenv"));
        let mut create = Command::new(PYTHON);
        Outcome::of(create.args(["-m", "venv", "--without-pip", "--copies"]).arg(&version))
            .exits(0);
        let real = version.join("bin/python3");
        let script = format!("#!/bin/sh\n[ $1 = which ] && echo {}\n", real.display());
        lab.write_executable(&manager, &script);
        let shim =
            format!("#!/bin/sh\nexec \"{}\" exec \"${{0##*/}}\" \"$@\"\n", manager.display());
        lab.write_executable(&pyenv.join("shims/python3"), &shim);

        let candidate =
            "python3 -c 'import sys; assert \"versions\" in sys.prefix; print(input())'";
        compare_with_path(lab, &pyenv.join("shims"), candidate, level).exits(0);
    });
}

#[test]
#[ignore = "it is slow, so only CI runs it"]
fn node_runs_from_the_system_and_from_nvm() {
    let Some(node) =
        ["/usr/bin/node", "/usr/local/bin/node"].into_iter().find(|it| Path::new(it).exists())
    else {
        has(false, "node");
        return;
    };
    Lab::at_every_level(|lab, level| {
        lab.write("copy.js", "process.stdin.pipe(process.stdout)");
        let bin = lab.path("../user/.nvm/versions/node/v20/bin");
        if !bin.exists() {
            std::fs::create_dir_all(&bin).unwrap();
            std::fs::create_dir_all(bin.join("../lib/node_modules")).unwrap();
            Outcome::of(Command::new("cp").arg(node).arg(&bin)).exits(0);
            compare_with_path(lab, Path::new(node).parent().unwrap(), "node copy.js", level)
                .exits(0);
        }
        compare_with_path(lab, &bin, "node copy.js", level).exits(0);
    });
}

#[test]
fn evidence_inside_a_root_buys_no_new_attempt_budget() {
    let lab = Lab::new();
    for (folder, attempt) in [("first", 1), ("second", 2)] {
        let flags = ["cat", CAT_FAILS_LATE, "--current-root", ".", "--output", folder];
        assert_eq!(lab.compare(&[&flags, &SEEDED]).exits(5).json()["attempt"], attempt);
    }
}
