#![no_main]

use successor_operator::fuzzing::PACKS;

libfuzzer_sys::fuzz_target!(init: successor_fuzz::sow("packs", (PACKS.seeds)()), |bytes: &[u8]| {
    (PACKS.read)(bytes);
});
