//! The GitHub Action's script and the GitLab recipe, on a pull request and a local archive.

use crate::support::{Lab, Outcome, PROJECT, readers};

/// A shallow checkout, in `job`, of the merge of the example's branch `fast`. Since that merge, a
/// commit that does not build has landed on `main`. The release is in `dist`.
fn pull_request(change: &str) -> Lab {
    let lab = Lab::new();
    let [built, dist] =
        [lab.executable(""), lab.path("dist")].map(|path| path.display().to_string());
    lab.sh(&format!(
        "sh '{PROJECT}/packaging/build.sh' '{built}' '{dist}'
        sh '{PROJECT}/examples/pull-request/setup.sh' origin && cd origin
        {change}
        git add -A && git commit -qm Samples
        git checkout -qb merged main && git merge -q --no-ff -m Merge fast
        git checkout -q main && echo broken >tool.c && git commit -qam Later
        git clone -q --depth 2 --branch merged \"file://$PWD\" ../job"
    ));
    lab
}

/// What a recipe has at `path`, as a YAML reader gives it. A list is joined into lines.
fn from_recipe(lab: &Lab, python: &str, name: &str, path: &str) -> String {
    let script = format!(
        "import yaml; found = yaml.safe_load(open('{PROJECT}/examples/ci/{name}.yml')){path}
print(found if isinstance(found, str) else '\\n'.join(found))"
    );
    Outcome::of(lab.command(python).args(["-c", &script])).exits(0).stdout()
}

fn action(lab: &Lab, inputs: &[(&str, &str)]) -> Outcome {
    let mut step = lab.command("bash");
    step.arg(format!("{PROJECT}/packaging/action.bash"))
        .current_dir(lab.path("job"))
        .env_remove("SUCCESSOR_HOME");
    for (variable, file) in [("GITHUB_STEP_SUMMARY", "summary"), ("GITHUB_OUTPUT", "outputs")] {
        step.env(variable, lab.write(file, ""));
    }
    step.env("RUNNER_TEMP", lab.path(""))
        .env("INPUT_RELEASE_URL", format!("file://{}", lab.path("dist").display()));
    Outcome::of(step.envs(inputs.iter().copied()))
}

fn output(lab: &Lab, name: &str) -> String {
    lab.read("outputs")
        .lines()
        .find_map(|line| line.strip_prefix(&format!("{name}=")))
        .unwrap_or_default()
        .to_owned()
}

const ARGS: &str = "['jobs']['no-regression']['steps'][1]['with']['args']";
/// Makes the branch wrong on every sample.
const MISCOUNT: &str = "sed -i 's/printf(\"/printf(\"1/' tool.c";

#[test]
#[ignore = "it needs more tools than the other tests"]
fn the_action_passes_a_good_change_and_installs_only_what_it_can_check() {
    let Some(python) = readers() else { return };
    let lab = pull_request("");
    let args = from_recipe(&lab, &python, "github", ARGS);
    action(&lab, &[("INPUT_ARGS", &args)]).exits(0).says("::stop-commands::");
    assert!(lab.read("summary").starts_with("**No regression"), "{}", lab.read("summary"));
    assert!(lab.read("summary").contains(&lab.sh("git -C origin rev-parse main~")));
    assert_eq!([output(&lab, "verdict"), output(&lab, "exit-code")], ["LOCAL_ADVANTAGE", "0"]);
    lab.json(&["verify", &format!("{}/result.json", output(&lab, "evidence"))]).exits(0);

    action(&lab, &[("INPUT_ARGS", "cat \\\n\"./none $(touch ran)\"")]).exits(1);
    assert!(lab.read("summary").contains("No verdict") && !lab.path("job/ran").exists());
    action(&lab, &[("INPUT_ARGS", "cat 'tac")]).exits(1).says("not closed");
    action(&lab, &[("INPUT_ARGS", &args), ("INPUT_VERSION", "v9.9.9")])
        .exits(1)
        .says("could not download");
    action(&lab, &[("INPUT_ARGS", &args), ("INPUT_SHA256", &"0".repeat(64))])
        .exits(1)
        .says("nothing was installed");
    lab.sh("for archive in dist/*.tar.gz; do printf '\\0' >>$archive; done");
    action(&lab, &[("INPUT_ARGS", &args)]).exits(1).says("nothing was installed");
}

#[test]
#[ignore = "it needs more tools than the other tests"]
fn both_recipes_fail_a_wrong_change_and_keep_its_input() {
    let Some(python) = readers() else { return };
    let lab = pull_request(MISCOUNT);
    action(&lab, &[("INPUT_ARGS", &from_recipe(&lab, &python, "github", ARGS))]).exits(5);
    let summary = lab.read("summary");
    assert!(
        summary.contains("gave other bytes than Current") && summary.contains("+1"),
        "{summary}"
    );
    assert!(lab.path(&output(&lab, "evidence")).join("failure/candidate.stdout").exists());

    let (sum, archive) = lab
        .read("dist/SHA256SUMS")
        .lines()
        .next()
        .unwrap()
        .split_once("  ")
        .map(|(sum, name)| (sum.to_owned(), name.to_owned()))
        .unwrap();
    let mut job = lab.command("bash");
    job.args(["-ec", &from_recipe(&lab, &python, "gitlab", "['performance']['script']")])
        .current_dir(lab.path("job"));
    job.env("SUCCESSOR_URL", format!("file://{}", lab.path("dist").join(archive).display()))
        .env("SUCCESSOR_SHA256", sum);
    job.env("CI_MERGE_REQUEST_DIFF_BASE_SHA", lab.sh("git -C origin rev-parse main~"))
        .env("TMPDIR", lab.path(""));
    Outcome::of(&mut job).exits(5);
    assert!(lab.read("job/junit.xml").contains("<failure type=\"FAIL\""));
    assert!(lab.path("job/evidence/failure/candidate.stdout").exists());
}
