//! `approve`: says which programs will see a mission's workloads.

use std::path::Path;

use serde::Serialize;
use successor_protocol::{Digest, Name};
use successor_store::Home;

use super::context::Context;
use super::error::Error;

pub(super) fn run(context: &Context, path: &Path, current: Option<Digest>) -> Result<(), Error> {
    #[derive(Serialize)]
    struct Approved {
        mission: Name,
        digest: Digest,
        incumbent_release: Digest,
    }
    let (review, approval) = crate::approve::approve(&context.home(Home::open)?, path, current)?;
    let programs = review
        .programs()
        .map(|(part, program)| (part, program.typed_arguments().join(" "), &program.access));
    let lines = programs.chain([("candidate", "any".to_owned(), review.candidates())]).map(
        |(part, command, access)| {
            let access = if access.is_open() { format!("   WITH {access}") } else { String::new() };
            format!("  {part:<10} {command}{access}")
        },
    );
    let mission = review.spec.name.clone();
    let first = format!(
        "Approved `{mission}`, as {}. These will see its workloads:",
        approval.terms.short()
    );
    let last = "Any change to them or to the terms needs a new approval.".to_owned();
    let approved =
        Approved { mission, digest: approval.terms, incumbent_release: approval.incumbent };
    context.print(
        &approved,
        [first].into_iter().chain(lines).chain(review.setup_lines()).chain([last]),
    )
}
