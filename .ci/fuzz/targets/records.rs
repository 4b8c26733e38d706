#![no_main]

use successor_operator::fuzzing::RECORDS;

libfuzzer_sys::fuzz_target!(init: successor_fuzz::sow("records", (RECORDS.seeds)()), |bytes: &[u8]| {
    (RECORDS.read)(bytes);
});
