//! Whatever we accept, serde_json reads alike, and it has exactly one canonical form.

#![no_main]

use serde_json::Value;
use successor_protocol::canonical;

const SEED: &str = r#"{"a":[1,-9007199254740991,true,null],"b c":{"~":"\u0000\ud83d\ude80é\n"}}"#;

libfuzzer_sys::fuzz_target!(init: successor_fuzz::sow("canonical", [SEED]), |bytes: &[u8]| check(bytes));

fn check(bytes: &[u8]) {
    let Ok(value) = canonical::from_file_bytes::<Value>(bytes) else { return };
    let text = bytes.strip_prefix(b"\xef\xbb\xbf").unwrap_or(bytes);
    assert_eq!(serde_json::from_slice::<Value>(text).unwrap(), value);
    let encoded = canonical::to_bytes(&value).unwrap();
    assert_eq!(canonical::from_canonical_bytes::<Value>(&encoded).unwrap(), value);
    assert_eq!(canonical::from_canonical_bytes::<Value>(bytes).is_ok(), bytes == encoded);
}
