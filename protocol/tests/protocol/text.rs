use std::str::FromStr;
use std::time::{Duration, SystemTime};

use successor_protocol::mission::Tolerance;
use successor_protocol::{Digest, Id, Name, Timestamp, printable};

fn assert_refused<T: FromStr>(texts: &[&str]) {
    for text in texts {
        assert!(text.parse::<T>().is_err(), "{text:?}");
    }
}

#[test]
fn a_digest_is_64_lowercase_hex_digits() {
    let text = "ab".repeat(32);
    assert_eq!(text.parse(), Ok(Digest::from_bytes([0xab; 32])));
    assert_refused::<Digest>(&[&text.to_uppercase(), &text[2..], &format!("{text}00"), ""]);
}

#[test]
fn an_id_is_a_lowercase_uuid_with_hyphens() {
    let id = Id::from_random([0xab; 16]);
    let text = "abababab-abab-4bab-abab-abababababab";
    assert_eq!((text.parse(), id.short().as_str()), (Ok(id), "abababab"));
    assert_refused::<Id>(&[&text.to_uppercase(), &text.replace('-', ""), &format!("{{{text}}}")]);
}

#[test]
fn a_name_is_safe_in_a_path_and_in_a_shell() {
    assert_eq!("9a.B_c-d".parse::<Name>().unwrap().as_str(), "9a.B_c-d");
    assert!("x".repeat(100).parse::<Name>().is_ok());
    assert_refused::<Name>(&["", "..", "-f", "a/b", "a b", "a$b", "é", &"x".repeat(101)]);
}

#[test]
fn a_time_is_read_with_up_to_six_digits_and_written_with_six() {
    for (fraction, written) in [("", ".000000"), (".5", ".500000"), (".000009", ".000009")] {
        let time: Timestamp = format!("2031-04-05T06:07:08{fraction}Z").parse().unwrap();
        assert_eq!(time.to_string(), format!("2031-04-05T06:07:08{written}Z"));
    }
    assert_refused::<Timestamp>(&[
        "2031-04-05T06:07:08.0000001Z",
        "2031-04-05T06:07:08+00:00",
        "2031-04-05 06:07:08Z",
        "2031-04-05T06:07:08",
        "2031-04-05T06:07:60Z",
        "2031-02-30T06:07:08Z",
    ]);
}

#[test]
fn a_time_from_the_clock_survives_being_written() {
    let time = Timestamp::from(SystemTime::UNIX_EPOCH + Duration::from_nanos(1_234_567_891));
    assert_eq!("1970-01-01T00:00:01.234567Z".parse(), Ok(time));
}

#[test]
fn a_time_too_far_ahead_stops_at_one_that_can_be_read_back() {
    let last = Timestamp::from(SystemTime::UNIX_EPOCH).after(Duration::MAX);
    assert_eq!("9999-01-01T00:00:00Z".parse(), Ok(last));
}

#[test]
fn a_tolerance_lies_from_zero_to_below_one() {
    assert_eq!("0.000001".parse::<Tolerance>().unwrap().to_string(), "1e-6");
    assert_refused::<Tolerance>(&["1", "-1e-6", "NaN", "inf", "5%", ""]);
}

#[test]
fn what_a_terminal_would_obey_is_spelled_out() {
    assert_eq!(printable("é\u{1b}[2J\n\u{202e}😀"), r"é\u{1b}[2J\n\u{202e}😀");
}
