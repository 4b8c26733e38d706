//! What a long history costs.

use std::fs::{self, File};

use successor_operator::authority::{Allocation, Authority};
use successor_protocol::fault::Party;
use successor_protocol::trust::{Anchor, Role};
use successor_protocol::{Digest, Name, SecretKey, Signed};
use successor_store::Home;

use crate::measuring::{Table, median, peak_memory, seconds};
use crate::support::{Lab, MARKS};

const BATCH: u64 = 2000;

pub(crate) fn run(table: &mut Table) {
    let [(short, winner), (long, _)] = [100, 100_000].map(serving);
    compare_homes([(&short, &winner), (&long, &winner)], ["at 100 entries", "at 100,000"], table);
    let first = check_all(&long, 100_000, table);
    grow(&long, 1_000_000);
    let second = check_all(&long, 1_000_000, table);
    table.at_most("verify of ten times the entries, as a multiple", second[0] / first[0], 13.0);
    table.at_most("audit of ten times the entries, as a multiple", second[1] / first[1], 13.0);
}

/// Each formation draws on the one before, and its winner is promoted.
pub(crate) fn formations(table: &mut Table) {
    let formed = |count| {
        let lab = Lab::with_mission(&MARKS.replace("echo 1", "sh mark.sh"));
        lab.write("mark.sh", "echo 1");
        // One more is ever less of a gain, so the mission gets no margin.
        let supplier = "echo echo $(($(sh mark.sh) + 1)) >mark.sh";
        lab.write("mission.toml", lab.read("mission.toml") + "margin = \"0%\"");
        let form = |_| {
            let words = ["form", "mission.toml", "--supplier", supplier, "--rounds", "1"];
            let winner = lab.json(&words).exits(0).text("release");
            lab.promote(&winner);
            winner
        };
        let winner = (0..count).map(form).reduce(|_, latest| latest).unwrap();
        (lab, winner)
    };
    // The grant of the new home must not expire while the other one grows.
    let [(long, last), (short, first)] = [1000, 1].map(formed);
    compare_homes(
        [(&short, &first), (&long, &last)],
        ["after one formation", "after 1,000"],
        table,
    );
}

/// Times the commands of a home that serves, each given with its serving release.
fn compare_homes(homes: [(&Lab, &str); 2], [small, large]: [&str; 2], table: &mut Table) {
    for verb in ["gate", "status", "act"] {
        let time = |(lab, winner): (&Lab, &str)| {
            seconds(|| {
                drop(lab.json(&[verb, if verb == "gate" { winner } else { "marks" }]).exits(0))
            })
        };
        // The two homes are timed in turn, so that both meet the same noise.
        let pairs: Vec<_> = (0..41).map(|_| homes.map(time)).collect();
        let [short, long] = [0, 1].map(|side| median(pairs.iter().map(|pair| pair[side])));
        table.note(&format!("{verb} {small}, ms"), short * 1e3);
        table.at_most(&format!("  {large}, as a multiple"), long / short, 1.5);
    }
}

fn serving(entries: u64) -> (Lab, String) {
    let lab = Lab::with_mission(MARKS);
    let [winner, _] = lab.win("echo 2");
    lab.promote(&winner);
    grow(&lab, entries);
    (lab, winner)
}

fn board() -> SecretKey {
    SecretKey::from_seed(&[3; 32])
}

/// Grows the journal to `entries`. Each new entry is a signed decision of the institution that
/// serves.
fn grow(lab: &Lab, entries: u64) {
    let home = Home::open(&lab.home(), Party::Operator).unwrap().kept_open();
    let (authority, name, key) = (Authority::new(&home), Name::fixed("board"), board());
    authority.trust(name.clone(), Anchor::local(key.public(), [Role::Controller])).unwrap();
    let position =
        lab.json(&["checkpoint", "--output", &format!("head-{entries}")]).exits(0).json();
    for first in
        (position["sequence"].as_u64().unwrap()..entries).step_by(BATCH.try_into().unwrap())
    {
        let decision = |number| {
            let terms =
                Allocation { budget: [(Name::fixed("runs"), 1)].into(), ..Allocation::default() };
            let decision =
                authority.decision(Name::fixed("marks"), Name::fixed("more").and(number), terms);
            Signed::new(decision, name.clone(), &key).unwrap()
        };
        authority.apply_all((first..entries.min(first + BATCH)).map(decision)).unwrap();
    }
}

/// Gives the seconds that `verify` and `audit` took.
fn check_all(lab: &Lab, entries: u32, table: &mut Table) -> [f64; 2] {
    let recorded = lab.json(&["record", "--output", "record"]).exits(0).json();
    let hashing = seconds(|| _ = Digest::of_stream(File::open(lab.path("record")).unwrap()));
    let (key, digest) = (board().public(), Digest::from_bytes([0; 32]));
    let signature = board().sign(&digest);
    let each = seconds(|| (0..10_000).for_each(|_| assert!(key.signed(&digest, &signature)))) / 1e4;
    let audit = ["audit", "record", "--public-key", recorded["public_key"].as_str().unwrap()];
    // `verify` has one signature to check, on the head.
    let checks = [(&["verify"][..], hashing), (&audit, hashing + each * f64::from(entries))];
    let times = checks.map(|(words, floor)| {
        let mut peak = 0.0;
        let taken = seconds(|| peak = peak_memory(&mut lab.successor(words))["successor"]);
        table.note(&format!("{} at {entries} entries, s", words[0]), taken);
        table.note("  as a multiple of its hashing and signatures", taken / floor);
        table.at_most("  peak, MiB", peak, 128.0);
        taken
    });
    fs::remove_file(lab.path("record")).unwrap();
    times
}
