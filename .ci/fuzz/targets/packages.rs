#![no_main]

use successor_operator::fuzzing::PACKAGES;

libfuzzer_sys::fuzz_target!(init: successor_fuzz::sow("packages", (PACKAGES.seeds)()), |bytes: &[u8]| {
    (PACKAGES.read)(bytes);
});
