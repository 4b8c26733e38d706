//! What real projects cost: a large root, a second build, and a folder of many files.

use crate::measuring::{Table, median, peak_memory, seconds};
use crate::support::{BRIEF, Lab, files_under};

const ROOTS: [&str; 4] = ["--current-root", "old", "--candidate-root", "new"];

pub(crate) fn run(table: &mut Table) {
    small_edit(table);
    second_build(table);
    working_copies(table);
    large_root(table);
}

fn small_edit(table: &mut Table) {
    let lab = Lab::new();
    lab.sh("mkdir old; head -c 30M /dev/urandom > old/large
        head -c 30M /dev/urandom | split -b 30K - old/part; cp -r old new");
    let stored = || {
        lab.compare(&[&["true", "true"], &ROOTS, &BRIEF]).exits(0);
        let size = |file: &std::path::PathBuf| file.metadata().unwrap().len() as f64;
        files_under(&lab.home()).iter().map(size).sum::<f64>() / f64::from(1 << 20)
    };
    let first = stored();
    table.note("a 60 MiB root, over the whole home, MiB", first);
    lab.sh("echo edit | cat - old/large > new/large; echo edit >> new/partmm");
    table.at_most("after an edit to two of its files, more MiB", stored() - first, 3.0);
}

fn second_build(table: &mut Table) {
    let lab = Lab::new();
    lab.commit();
    let builds = |source: &str| {
        lab.write("source", source);
        lab.commit();
        let systems = ["compare", "--git", "base..HEAD", "--build", "sleep 1", "true"];
        let said = lab.run(&[&systems[..], &BRIEF].concat()).exits(0).stderr();
        said.matches("Building current").count() as f64
    };
    lab.sh("git tag base");
    table.at_least("builds of the base in a first comparison", builds("one"), 1.0);
    table.at_most("builds of the base in a second", builds("two"), 0.0);
}

/// The cost of `{work}` is the time that an examination takes with it, beyond one with `{input}`.
/// The command also names `{output}`, so that no answer of 10,000 files is read back.
fn working_copies(table: &mut Table) {
    let lab = Lab::new();
    lab.sh("for part in $(seq 100); do mkdir -p corpus/one/$part
        head -c 200K /dev/urandom | split -b 2K - corpus/one/$part/; done");
    let examine = |command| {
        let flags = [command, command, "--corpus", "corpus", "--folders", "--output", "out"];
        let time = seconds(|| drop(lab.compare(&[&flags, &BRIEF]).exits(0)));
        lab.sh("rm -r out");
        time
    };
    // Both systems run in the trial, the warm-up and five units.
    const RUNS: u32 = 14;
    let round = |_| {
        let own = examine("true {work} {output}") - examine("true {input} {output}");
        let copy = || drop(lab.sh("cp -r corpus/one copy; rm -r copy"));
        [own, seconds(|| (0..RUNS).for_each(|_| copy()))].map(|all| all / f64::from(RUNS))
    };
    let rounds: Vec<_> = (0..5).map(round).collect();
    table.note(
        "{work} of 10,000 files, made and removed, s",
        median(rounds.iter().map(|[own, _]| *own)),
    );
    table.note("cp -r and rm -r, s", median(rounds.iter().map(|[_, copy]| *copy)));
    table.at_most("as a multiple", median(rounds.iter().map(|[own, copy]| own / copy)), 2.0);
}

fn large_root(table: &mut Table) {
    let lab = Lab::new();
    lab.sh("mkdir old; head -c 512M /dev/urandom > old/large
        head -c 512M /dev/urandom | split -a 3 -b 64K - old/part; cp -rl old new; echo > new/edit");
    let compare = [&["compare", "true", "true", "--build", "true"][..], &ROOTS, &BRIEF].concat();
    for (process, mib) in peak_memory(&mut lab.successor(&compare)) {
        table.at_most(&format!("1 GiB root: peak of {process}, MiB"), mib, 64.0);
    }
}
