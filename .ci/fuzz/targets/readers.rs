//! The operator's target that `FUZZ_TARGET` names. One executable serves all, since each would be
//! as large as the operator. Without that variable, it lists their names.

#![no_main]

use std::sync::LazyLock;

use successor_operator::fuzzing::{TARGETS, Target};

static TARGET: LazyLock<Target> = LazyLock::new(|| {
    let wanted = std::env::var("FUZZ_TARGET").unwrap_or_default();
    let Some((name, target)) = TARGETS.into_iter().find(|(name, _)| *name == wanted) else {
        println!("{}", TARGETS.map(|(name, _)| name).join(" "));
        std::process::exit(i32::from(!wanted.is_empty()));
    };
    successor_fuzz::sow(name, (target.seeds)());
    target
});

libfuzzer_sys::fuzz_target!(init: LazyLock::force(&TARGET), |bytes: &[u8]| {
    (TARGET.read)(bytes);
});
