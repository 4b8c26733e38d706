#![no_main]

use successor_operator::fuzzing::RESULTS;

libfuzzer_sys::fuzz_target!(init: successor_fuzz::sow("results", (RESULTS.seeds)()), |bytes: &[u8]| {
    (RESULTS.read)(bytes);
});
