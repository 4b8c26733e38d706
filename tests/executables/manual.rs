//! The manual as a whole: its links, its index, and what it copies from files.

use std::fs::read_to_string;
use std::path::{Path, PathBuf};

use regex::Regex;

use crate::support::{PROJECT, files_under};

fn pages() -> Vec<PathBuf> {
    let all = files_under(&Path::new(PROJECT).join("docs")).into_iter();
    all.filter(|path| path.extension().is_some_and(|ending| ending == "md")).collect()
}

/// Each file that `page` links to, with the anchor in it if there is one.
fn links(page: &Path) -> Vec<(PathBuf, String)> {
    let (pattern, text) =
        (Regex::new(r"\]\(([^):#]*)#?([^):]*)\)").unwrap(), read_to_string(page).unwrap());
    let link = |found: regex::Captures<'_>| {
        let target =
            if found[1].is_empty() { page.to_owned() } else { page.with_file_name(&found[1]) };
        (
            target.canonicalize().unwrap_or_else(|_| panic!("{page:?} links to {target:?}")),
            found[2].to_owned(),
        )
    };
    pattern.captures_iter(&text).map(link).collect()
}

fn anchor(heading: &str) -> String {
    let kept = heading
        .trim_start_matches('#')
        .trim()
        .chars()
        .filter(|mark| mark.is_alphanumeric() || " -_".contains(*mark));
    kept.collect::<String>().to_lowercase().replace(' ', "-")
}

#[test]
fn every_link_leads_somewhere_and_the_index_has_every_page() {
    let index = Path::new(PROJECT).join("docs/README.md");
    let listed = links(&index);
    for page in pages().into_iter().chain([Path::new(PROJECT).join("README.md")]) {
        for (target, wanted) in links(&page).into_iter().filter(|(_, wanted)| !wanted.is_empty()) {
            let is_there = read_to_string(&target)
                .unwrap()
                .lines()
                .any(|line| line.starts_with('#') && anchor(line) == wanted);
            assert!(is_there, "{page:?} links to #{wanted} in {target:?}");
        }
        let is_listed = listed.iter().any(|(target, _)| *target == page.canonicalize().unwrap());
        assert!(is_listed || page.ends_with("README.md"), "the index lacks {page:?}");
    }
}

#[test]
fn the_pull_request_job_is_the_one_that_is_linted_and_run() {
    let [job, readme, guide] =
        ["examples/ci/github.yml", "README.md", "docs/guides/pull-requests.md"]
            .map(|file| read_to_string(Path::new(PROJECT).join(file)).unwrap());
    assert!(guide.contains(&job));
    assert!(readme.lines().take(45).collect::<Vec<_>>().join("\n").contains(&job));
}
