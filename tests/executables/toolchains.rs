//! Real toolchains in a build, at each level and under each account.

use std::path::Path;
use std::process::Command;

use crate::support::{BRIEF, Lab, Outcome, has};

/// Commits `files` with `WORD` in them standing for a long word, then for a short one, and compares.
/// `fetch` runs outside the sandbox, as a user's own download would.
fn builds(files: &[(&str, &str)], fetch: &str, build: &str, run: &str, variables: &[(&str, &str)]) {
    Lab::at_every_level(|lab, level| {
        for word in ["a long word", "short"] {
            let word = format!("{word} {}", &level[1][..4]);
            files
                .iter()
                .for_each(|(name, text)| drop(lab.write(name, text.replace("WORD", &word))));
            lab.sh(&format!("mkdir -p ~; {fetch}"));
            lab.commit();
        }
        let systems = ["--json", "compare", "--git", "HEAD~..HEAD", "--build", build, run];
        let measure = ["--metric", "size", "--equal", "none"];
        let mut compare = lab.successor(&[&systems[..], &measure, level, &BRIEF].concat());
        let result = Outcome::of(compare.envs(variables.iter().copied())).exits(0).json();
        let size = |system: &str| result["systems"][system]["usage"]["median_answer_bytes"].clone();
        assert_eq!([size("current"), size("candidate")], [17, 11]);
    });
}

fn has_tool(path: &str) -> bool {
    has(Path::new(path).exists(), path)
}

#[test]
#[ignore = "it needs more tools than the other tests"]
fn make_and_cc() {
    let makefile =
        "tool: tool.o libword.a\n\t$(CC) -o $@ $^\nlibword.a: word.o\n\t$(AR) rc $@ $^\n";
    let main = "#include <stdio.h>\nconst char *word(void);\nint main(void) { puts(word()); }";
    let word = r#"const char *word(void) { return "WORD"; }"#;
    let files = [("Makefile", makefile), ("tool.c", main), ("word.c", word)];
    builds(&files, "", "make -j2", "./tool", &[]);
}

#[test]
#[ignore = "it needs more tools than the other tests"]
fn cargo_under_a_users_home_with_a_downloaded_package() {
    // An ordinary user may not enter the home that holds the real ones, so they get copies.
    let lab = Lab::new();
    let sysroot = Outcome::of(Command::new("rustc").args(["--print", "sysroot"])).exits(0).stdout();
    let cargo_home = std::env::var("CARGO_HOME")
        .unwrap_or_else(|_| format!("{}/.cargo", std::env::var("HOME").unwrap()));
    lab.sh(&format!(
        "mkdir -p rust/lib/rustlib cargo/registry; cd rust; from='{}'
        cp -r $from/bin .; cp -r $from/lib/*.so* lib; cp -r $from/lib/rustlib/*-linux-* lib/rustlib
        cd ../cargo; from='{cargo_home}'; [ ! -f $from/config.toml ] || cp $from/config.toml .
        cp -r $from/registry/index registry
        for crate in $from/registry/cache/*/itoa-*; do
            to=.${{crate#$from}}; mkdir -p ${{to%/*}}; cp $crate $to; done
        chmod -R a+rX ../..",
        sysroot.trim()
    ));
    let lock = include_str!("../../Cargo.lock");
    let version = lock.split("name = \"itoa\"\nversion = \"").nth(1).unwrap().split('"').next();
    let manifest = format!(
        "[package]\nname = 'tool'\nedition = '2021'\n[dependencies]\nitoa = '={}'",
        version.unwrap()
    );
    let main = r#"fn main() { itoa::Buffer::new().format(1); println!("WORD"); }"#;
    let [bin, home] = ["rust/bin", "cargo"].map(|name| lab.path(name).display().to_string());
    let variables = [("PATH", &*format!("{bin}:/usr/bin:/bin")), ("CARGO_HOME", &home)];
    let files = [("Cargo.toml", &*manifest), ("src/main.rs", main)];
    builds(&files, "", "cargo build --release", "target/release/tool", &variables);
}

#[test]
#[ignore = "it needs more tools than the other tests"]
fn go_with_a_downloaded_module() {
    let main = "package main\nimport \"example.com/say\"\nfunc main() { say.Line(\"WORD\") }";
    // A module in the layout in which `go mod download` leaves one.
    let fetch = r#"[ -e go.sum ] && exit; module=example.com/say; (mkdir -p ~/proxy/$module/@v ~/$module@v1.0.0; cd ~
        echo "module $module" | tee proxy/$module/@v/v1.0.0.mod > $module@v1.0.0/go.mod
        echo '{"Version":"v1.0.0"}' > proxy/$module/@v/v1.0.0.info
        printf 'package say\nimport "os"\nfunc Line(s string) { os.Stdout.WriteString(s + "\\n") }' > $module@v1.0.0/say.go
        python3 -c 'import sys, zipfile; z = zipfile.ZipFile(sys.argv[1], "w"); [z.write(f) for f in sys.argv[2:]]; z.close()' proxy/$module/@v/v1.0.0.zip $module@v1.0.0/*)
        env -u GOPATH -u GOMODCACHE GOFLAGS=-modcacherw GOSUMDB=off GOPROXY=file://$HOME/proxy go mod download $module; rm -r ~/proxy"#;
    let module = "module tool\ngo 1.19\nrequire example.com/say v1.0.0\n";
    if has_tool("/usr/bin/go") {
        builds(&[("go.mod", module), ("main.go", main)], fetch, "go build", "./tool", &[]);
    }
}

#[test]
#[ignore = "it needs more tools than the other tests"]
fn npm_with_a_downloaded_package() {
    // The package's file is gone afterwards, so only npm's cache has it.
    let fetch = r#"[ -e package-lock.json ] && exit; (mkdir ~/say; cd ~/say
        echo '{"name":"say","version":"1.0.0"}' > package.json; echo 'module.exports = console.log' > index.js
        npm pack --offline --silent)
        npm install --offline --silent --no-audit --no-save ~/say/say-1.0.0.tgz
        sum=sha512-$(sha512sum ~/say/say-1.0.0.tgz | cut -c-128 | tr a-f A-F | basenc -d --base16 | base64 -w0)
        echo '{"lockfileVersion":3,"packages":{"":{"dependencies":{"say":"1.0.0"}},"node_modules/say":
          {"version":"1.0.0","resolved":"http://127.0.0.1:1/say.tgz","integrity":"'$sum'"}}}' > package-lock.json
        rm -r ~/say node_modules"#;
    let package =
        r#"{"dependencies": {"say": "1.0.0"}, "scripts": {"build": "cp source.js tool.js"}}"#;
    let files = [("package.json", package), ("source.js", "require('say')('WORD')")];
    if has_tool("/usr/bin/node") {
        builds(&files, fetch, "npm ci && npm run build", "node tool.js", &[]);
    }
}

#[test]
#[ignore = "it needs more tools than the other tests"]
fn a_python_c_extension() {
    let setup = "from setuptools import Extension, setup\nsetup(name='word', py_modules=[], ext_modules=[Extension('word', ['word.c'])])";
    let source = r#"#include <Python.h>
        static PyModuleDef definition = {PyModuleDef_HEAD_INIT, "word", "WORD"};
        PyMODINIT_FUNC PyInit_word(void) { return PyModule_Create(&definition); }"#;
    let (build, run) =
        ("python3 setup.py build_ext -i", "python3 -c 'import word; print(word.__doc__)'");
    if has_tool("/usr/bin/python3-config") {
        builds(&[("setup.py", setup), ("word.c", source)], "", build, run, &[]);
    }
}

#[test]
#[ignore = "it needs more tools than the other tests"]
fn a_python_environment_that_the_build_makes_runs_in_place_of_the_users_own() {
    // As an installer would: a package, a path to the project's source, and a launcher.
    let build = r#"python3 -m venv --without-pip .venv; cd .venv; cp ../word.txt $(echo lib/*/site-packages)/word.py
        echo $OLDPWD/src > $(echo lib/*/site-packages)/own.pth
        printf '#!%s/bin/python\nimport tool' $PWD > bin/tool; chmod +x bin/tool"#;
    let files = [
        (".gitignore", ".venv"),
        ("word.txt", "TEXT = 'WORD'"),
        ("src/tool.py", "import word; print(word.TEXT)"),
    ];
    for run in [".venv/bin/tool", ".venv/bin/python -m tool"] {
        builds(&files, "python3 -m venv --without-pip .venv", build, run, &[]);
    }
}
