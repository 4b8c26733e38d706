//! What the reader of mission files says about each kind of mistake, and what it lets pass.

#![cfg(test)]

use successor_runner::missions::MissionFile;

/// A sound file of three lines, with `rest` from line 4 on.
fn file(rest: &str) -> Vec<u8> {
    format!("name = 'm'\nworkloads.corpus = 'c'\nsystems.current.run = 'cat'\n{rest}").into()
}

#[test]
fn a_mistake_is_named_on_its_line_with_its_fix() {
    for (rest, line, problem) in [
        ("gaol = 'x'", 4, "the top of the file has no key `gaol`; did you mean `goal`?"),
        ("[limits]\nmargin = '5%'", 5, "[limits] has no key `margin`; it belongs in [measure]"),
        ("[limits]\nroot = 'x'", 5, "[limits] has no key `root`; it belongs in [systems.current]"),
        (
            "[check]\n'..' = 1",
            5,
            "[check] has no key `..`; the keys here are equal, tolerance, exit, keep_going, run, root, include, \
             exclude, network, pass_env",
        ),
        ("GOAL = 'x'\ngoal = 'y'", 5, "`goal` is given twice; keep one"),
        ("limits = []", 4, "`limits` is a table: write [limits] on a line of its own"),
        ("goal = ['x']", 4, "`goal`: expected one value, in quotes"),
        ("goal = fast", 4, "this value needs plain quotes: goal = \"fast\""),
        ("goal =\u{a0}'x'", 4, "a space here is U+00A0; type a plain one"),
        ("goal\u{a0}= 'x'", 4, "a space here is U+00A0; type a plain one"),
        ("goal = 'x'\u{3000}", 4, "a space here is U+3000; type a plain one"),
        ("\u{a0}goal = 'x'", 4, "a space here is U+00A0; type a plain one"),
        ("version = 2", 4, "`version`: `2` is none of 1"),
        (
            "[measure]\nmetric = 'scor'",
            5,
            "`metric`: `scor` is none of time, cpu, memory, size, start, p99, score, accuracy; did you mean `score`?",
        ),
        (
            "[measure]\nconnections = 4",
            5,
            "only an HTTP server has connections; add serve = \"http\"",
        ),
        (
            "[measure]\nserve = 'lines'\nwarm_up = '2s'",
            6,
            "`warm_up`: a long-lived program's warm-up is a number of requests, not a time",
        ),
        (
            "[measure]\nguard = ['p99=5%']",
            5,
            "only a long-lived program has `start` and `p99`; add --serve, or `serve` in a mission",
        ),
        (
            "workloads.dataset = 'a.csv'",
            4,
            "a `dataset` needs a line such as `input_field = \"text\"`",
        ),
        (
            "workloads.label_field = 'a'",
            4,
            "this goes with `dataset`; a private corpus got its fields from `corpus add`",
        ),
        (
            "workloads.folder = 'a'",
            4,
            "give one of `generate`, `corpus`, `folder` and `dataset`, not both of these",
        ),
        ("workloads.samples = [\n'a',\n' ',\n]", 6, "`samples`: it is empty"),
        ("[check]\n\nnetwork = true", 6, "`network` goes with a command; add `run`"),
        ("\n[systems.beta]", 5, "[systems.beta] needs a line such as `run = \"python3 old.py\"`"),
    ] {
        let mistake = MissionFile::parse(&file(rest)).unwrap_err();
        assert_eq!((mistake.line, mistake.problem.as_str()), (line, problem));
    }
}

#[test]
fn quotes_case_and_brackets_make_no_difference() {
    let [plain, loose] = [
        "[systems.candidate]\nnetwork = true\npass_env = ['A']\n[limits]\nprocesses = 1000",
        "[systems.Candidate]\nnetwork = 'TRUE'\nPass-Env = ' A '\n[LIMITS]\nprocesses = 1_000.0",
    ]
    .map(|rest| MissionFile::parse(&file(rest)).unwrap());
    assert_eq!((plain.candidate.access.network, plain.terms.limits.processes), (true, 1000));
    assert_eq!(loose, plain);
}
