//! Each kind of input at its usual size, and at ten times that.

use crate::measuring::{Table, peak_memory, seconds};
use crate::support::{Lab, PROJECT};

const BRIEF: &str = "--max-units 5 --expect no-regression --margin 999900%";

/// Each input's name and usual size, a script that makes it in the size `$n`, and the command that
/// reads it. `$BRIEF` stands for the flags of a short comparison.
const INPUTS: [(&str, u32, &str, &str); 11] = [
    (
        "rows of a dataset",
        5000,
        "(echo input,label; seq $n | sed 's/.*/&,&/') >rows.csv",
        "compare cat cat --serve lines --dataset rows.csv --input-field input --label-field label --expect no-regression",
    ),
    ("requests in a workload", 1000, ":", "compare cat cat --serve lines --generate \"seq -f {seed}-%g $n\" $BRIEF"),
    (
        "files in a folder workload",
        500,
        "mkdir -p all/one; cd all/one; seq $n | xargs touch",
        "compare 'ls {work}' 'ls {work}' --corpus all --folders $BRIEF",
    ),
    ("candidates in a group", 8, ":", "compare true 'true {a}' -P a 1 $n --max-units 24 --expect no-regression --margin 999900%"),
    (
        "items of an allocation",
        1000,
        "(echo id,cost,value; seq $n | awk '{print \"i\" $1 \",\" $1 * 7 % 97 + 1 \",\" $1 * 11 % 89 + 1}') >items.csv",
        "task run items.csv --budget $n",
    ),
    (
        "values of a forecast",
        1000,
        "(echo sales; seq $n | awk '{print $1 % 7 * 10 + $1 % 11}') >sales.csv",
        "task run sales.csv --season 7",
    ),
    (
        "operations of a schedule",
        100,
        "(echo job,machine,duration; seq 0 $((n - 1)) | awk '{print \"j\" int($1 / 10) \",m\" ($1 + int($1 / 10) * 3) % 10 \",\" $1 * 7 % 19 + 1}') >orders.csv",
        "task run orders.csv",
    ),
    (
        "sources of a question",
        100,
        "mkdir notes; for k in $(seq $n); do sed \"s/the/the $k/\" $PROJECT/README.md >notes/$k.txt; done",
        "task run notes --goal 'Which program is faster?'",
    ),
    (
        "values in a task's export",
        1000,
        "(echo sales; seq $n) >sales.csv; successor --json task run sales.csv >task.json
         successor task review $(jq -r .id task.json) --revision 3 --approve --note read --result-hash $(jq -r .verification.result_hash task.json)
         successor export $(jq -r .id task.json) --output export.json; jq -r .public_key export.json >key",
        "task verify export.json --public-key key",
    ),
    (
        "jobs of a plan",
        12,
        "jq \"[range($n) as \\$k | .[0] | .goal += (\\$k | tostring)]\" $PROJECT/engines/samples/ascension-jobs.json >jobs.json",
        "ascension compile jobs.json --output plan.json",
    ),
    (
        "commits in a history",
        10,
        "git init -q .; for k in $(seq 0 $n); do echo \"cat # $k\" >tool; git add tool; git commit -qm $k; done",
        "history --git HEAD~$n..HEAD 'sh tool' --generate 'echo {seed}' --margin 999900%",
    ),
];

pub(crate) fn run(table: &mut Table) {
    for (name, usual, make, read) in INPUTS {
        let [small, large] = [usual, 10 * usual].map(|size| {
            let lab = Lab::new();
            let folder = lab.executable("");
            let start = format!(
                "n={size} BRIEF='{BRIEF}' PROJECT='{PROJECT}' PATH=$PATH:{}",
                folder.display()
            );
            lab.sh(&format!("{start}; successor init; {make}"));
            let (mut shell, mut peak) = (lab.command("sh"), 0.0);
            shell.args(["-c", &format!("{start}; exec successor --json {read}")]);
            // A command that ends before the first look at its memory counts as 0.
            let taken =
                seconds(|| peak = peak_memory(&mut shell).into_values().fold(0.0, f64::max));
            (taken, peak)
        });
        table.note(&format!("{usual} {name}, s"), small.0);
        table.at_most("  ten times as many, as a multiple", large.0 / small.0, 13.0);
        table.at_most("  the largest peak of a process then, MiB", large.1, 256.0);
    }
}
