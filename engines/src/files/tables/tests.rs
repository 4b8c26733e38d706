use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use serde_json::{Value, json};

use super::*;

const ITEMS: &str = "id,cost,value,risk\nroof,1200,1900,2\nheat_pump,160,250,0\n";
const OPERATIONS: &str = "job,machine,duration,due\na,saw,3,9\na,drill,4,9\nb,drill,2,\nb,saw,5,\n";

fn work(text: &str, settings: Value) -> Result<Value, String> {
    let settings = serde_json::from_value(settings).unwrap();
    let brought = read("a.csv", text, &settings)
        .map_err(|mistake| mistake.at(Path::new("a.csv")).to_string())?;
    Ok(json!(brought.task.work))
}

/// A table with a `header`, whose rows are made from the numbers 1 to 12.
fn series(header: &str, row: impl Fn(u32) -> String) -> String {
    header.to_owned() + &(1..=12).map(|number| row(number) + "\n").collect::<String>()
}

#[test]
fn items_are_read_however_a_spreadsheet_saved_them() {
    let read = |text: &str| work(text, json!({"budget": 1300}));
    let clean = read(ITEMS).unwrap();
    assert_eq!(clean["items"][0], json!({"id": "roof", "cost": 1200, "value": 1900, "risk": 2}));
    for text in [
        &ITEMS.replace('\n', "\r\n"),
        &ITEMS.replace('\n', "\r"),
        &ITEMS.replace(',', ";"),
        &ITEMS.replace("id,cost", "Initiative,Estimated cost"),
        &ITEMS.replace(',', "\t"),
        &ITEMS.replace(',', " , "),
        &ITEMS.replace('\n', ",,\n\n,,,\n"),
        &format!("Works, 2031\n\n{ITEMS}"),
        &format!("Cost and value,,,\nsep=,\n{ITEMS}id,cost,value,risk\n"),
        "Risk score,Value,Cost (EUR),Name,Notes\n2,\"1,900\",\"$1,200.00\",roof,\"a,\nb\"\n,250.0,1.6E+02,heat pump\n",
        "ID;COST;VALUE;RISK\nroof;1.200,00 €;1 900;2\nheat_pump;160,00 €;250;0\n",
    ] {
        assert_eq!(read(text).as_ref(), Ok(&clean), "{text}");
    }
}

#[test]
fn operations_are_read_with_merged_cells_in_any_order_and_case() {
    let clean = work(OPERATIONS, json!({})).unwrap();
    assert_eq!(clean["jobs"][1]["operations"][0], json!({"machine": "drill", "duration": 2}));
    for text in [
        "Job,Machine,Duration (h),Due\na,saw,3,9\n,Drill,4,\nb,DRILL,2\n,saw,5\n",
        "job,operation,machine,duration,due\na,cut,saw,3,9\nb,bore,drill,2,\nA,bore,drill,4,9\nb,cut,saw,5,\n",
        "job,Seq,machine,duration,due\na,20,drill,4,9\nb,2,saw,5,\na,10,saw,3,\nb,1,drill,2,\n",
    ] {
        assert_eq!(work(&text.replace("Drill", "drill"), json!({})).as_ref(), Ok(&clean), "{text}");
    }
}

#[test]
fn observations_are_found_with_or_without_a_header() {
    let clean = work(&series("", |month| format!("{month}000.5")), json!({})).unwrap();
    assert_eq!(clean["observations"][1], json!(2000.5));
    for text in [
        series("", |month| format!("Month {month},{month}000.5")),
        series("Sales\n", |month| format!("{month}000,5")),
        series("Rate\n", |month| format!("{month}000.5%\n")),
        series("Shop 7\n\nMonth,Sales\n", |month| format!("2030-{month:02},\"{month},000.50\"")),
        series("year;month;sales\n", |month| format!("2030;{month};{month}.000,5")),
        series(",date,y,price\n", |month| format!("{month},1/{month}/2030,{month}000.5,3")),
        series("", |month| format!("2030-{month}-01\t{month}000.5")),
    ] {
        assert_eq!(work(&text, json!({})).as_ref(), Ok(&clean), "{text}");
    }
    let years = series("month,2029,2030\n", |month| format!("{month},0,{month}000.5"));
    assert_eq!(work(&years, json!({"column": "2030"})), Ok(clean));
    let losses = work(&series("value\n", |month| format!("(${month}.25)")), json!({})).unwrap();
    assert_eq!(losses["observations"][0], json!(-1.25));
}

#[test]
fn dates_in_any_spelling_pass_oldest_first_and_only_so() {
    let month = |at: u32| ["Jan", "February", "MAR", "Apr", "May", "Jun"][at as usize % 6];
    let spellings: [&dyn Fn(u32) -> String; 9] = [
        &|at| format!("{:02}/{:02}/2030", 10 + at % 4, 1 + at / 4),
        &|at| format!("{}/{}/2030 9:00 AM", 1 + at / 4, 10 + at % 4),
        &|at| format!("{at:02}.01.30"),
        &|at| format!("{at} Jan 2030"),
        &|at| format!("\"{} {}, 2030\"", month(at / 4), 1 + at % 4),
        &|at| format!("{}-{}", month(at), 30 + at / 6),
        &|at| format!("Q{} {}", 1 + at % 4, 2030 + at / 4),
        &|at| format!("2030-01-{at:02}T00:00:00Z"),
        &|at| format!("{}", 1 + (at + 45) % 52),
    ];
    for date in spellings {
        let read = |place: fn(u32) -> u32| {
            work(&series("Date,Sales\n", |at| format!("{},{at}", date(place(at)))), json!({}))
        };
        assert_eq!(read(|at| at).err(), None, "{}", date(1));
        let message = read(|at| 13 - at).unwrap_err();
        assert!(message.contains("oldest first"), "{}: {message}", date(1));
    }
}

#[test]
fn any_name_gets_an_id_of_its_own_and_a_guess_is_told() {
    let text = "Project,Estimated cost,Value\nTotal rewrite,7,1\nSäge,1,1\nSage,1,1\nC++,1,1\nC#,1,1\n\
                St. John's roof,1,1\nC-2,1,1\nAll,13,7\n";
    let Brought { task, unread, .. } =
        read("a.csv", text, &serde_json::from_value(json!({"budget": 9})).unwrap()).unwrap();
    let Work::Allocation(input) = task.work else { panic!("it is no allocation") };
    let ids: Vec<_> = input.items.iter().map(|item| item.id.as_str()).collect();
    assert_eq!(
        ids,
        ["Total_rewrite", "Sage", "Sage-2", "C", "C-2", "St_Johns_roof", "C-2-2", "All"]
    );
    let notes = unread.unwrap();
    for words in ["`Estimated cost` was read as the cost", "Row 9 is the sum", "`C#` is `C-2`"] {
        assert!(notes.contains(words), "{notes}");
    }
}

#[test]
fn what_is_wrong_or_doubtful_is_named_with_its_row() {
    let dated = series("date,sales\n", |month| format!("2030-{month:02},{month}"));
    for (text, words) in [
        (ITEMS.replace("160", "16.5"), "row 3: `16.5` is not a whole"),
        (ITEMS.replace("160", "-4"), "row 3: `-4` is below"),
        (ITEMS.replace("160", "0"), "row 3: `cost`: 0 is not from 1"),
        (ITEMS.replace("160", ""), "row 3: its cost is empty"),
        (ITEMS.replace("160", "#N/A"), "row 3: `#N/A` is not a number"),
        (ITEMS.replace("1200", "n/a").replace("1900,2", "n/a,n/a"), "row 2: `n/a`"),
        (ITEMS.replace("1200", "1,200"), "row 2: it has 5 cells"),
        (ITEMS.replace("1200", "1.000"), "row 2: `1.000` could have"),
        (ITEMS.replace(',', ";").replace("1200", "1,200"), "row 2: `1,200` could have"),
        (ITEMS.replace("\nheat_pump", "\n\nroof"), "row 4: `id`: `roof` is taken"),
        (ITEMS.replace("roof", ""), "row 2: its id is empty"),
        (ITEMS.replace("heat_pump", "IT Total,1200,1900,2\npump"), "row 3: it looks like a sum"),
        (ITEMS.replace("roof", "Summe,1360,2150,2\nroof"), "row 2: it looks like a sum"),
        (ITEMS.replace("1200", "$1200").replace("160", "€160"), "row 3: `€160` is in another unit"),
        (
            ITEMS.replace("cost", "Cost centre").replace("risk", "Amount"),
            "`Cost centre` or `Amount`",
        ),
        (OPERATIONS.replace("duration,due", "Start time,Length"), "`Start time` or `Length`"),
        (OPERATIONS.replace("duration,due", "Hours,Minutes"), "`Hours` or `Minutes`"),
        (OPERATIONS.replace("duration,due", "Duration (min),Due (days)"), "in different units"),
        (series("Sales\n", |day| day.to_string()).replace("\n7\n", "\n\n"), "row 8: it is empty"),
        (
            series("Sales\n", |day| day.to_string()).replace("\n7\n", "\n\"\"\n"),
            "row 8: it is empty",
        ),
        (
            series("Rate\n", |day| format!("{day}%")).replace("7%", "0.07"),
            "row 8: `0.07` is in another",
        ),
        (dated.replace("2030-04,", "Q1 total,6\n2030-04,"), "row 5: it looks like a sum"),
        (dated.replace("-07", "-06"), "row 8: it has the date of the row above"),
        (ITEMS.replace("roof", "\"roof"), "row 2: a double quote"),
        (ITEMS.replace("value", "worth"), "row 1: there is no column `value`"),
        (ITEMS.replace("risk", "Cost"), "row 1: both"),
        (ITEMS.to_owned() + "Total,1360,2150,2\n", "row 4: it looks like a sum"),
        (OPERATIONS.replace("4,9", "4,8"), "row 3: `a` is due at 9 in row 2"),
        (OPERATIONS.replace("saw,5", "saw.,5"), "row 5: `saw.` differs from an earlier name"),
        (OPERATIONS.replace("saw,5", "saw,0"), "row 5: `duration`"),
        (OPERATIONS.replace("saw,5", "saw,1:30"), "row 5: `1:30` is not a number"),
        (
            OPERATIONS.replace("due", "step").replace(",\n", ",1\n"),
            "row 3: `a` has this step in row 2",
        ),
        (dated.replace("-05,5", "-05,"), "row 6: its observation is empty"),
        (dated.replace("-01,1", "-01,"), "row 2: its observation is empty"),
        (dated.replace("-01,1", "-01,NaN"), "row 2: `NaN` is not a number"),
        (dated.replace("2030-07", "2029-07"), "row 8: its date is before"),
        (dated.clone() + ",78\n", "row 14: it has no date"),
        (
            series("a,b\n", |month| format!("{month},1")),
            "row 1: the series could be any of `a`, `b`",
        ),
        (
            series("value\n", |month| format!("{month}{}5", if month < 9 { '.' } else { ',' })),
            "row 10: `9,5` has another",
        ),
    ] {
        let settings = if text.starts_with("id") { json!({"budget": 9}) } else { json!({}) };
        let message = work(&text, settings).unwrap_err();
        assert!(message.contains(words), "`{words}` is not in: {message}");
    }
    for text in [ITEMS, &ITEMS.replace("id,cost", "item,weight")] {
        assert!(work(text, json!({})).unwrap_err().contains("--budget"));
    }
    assert!(
        work(&ITEMS.replace("risk", "danger"), json!({"budget": 9, "max_risk": 1}))
            .unwrap_err()
            .contains("no column `risk`")
    );
}

#[test]
fn a_table_with_random_damage_is_read_or_refused() {
    let (mut random, dated) =
        (ChaCha8Rng::seed_from_u64(1), series("date,y\n", |month| format!("2030-{month},{month}")));
    let pieces = [
        "",
        ",",
        ";",
        "\t",
        "\n",
        "\r",
        "\"",
        ".",
        "(",
        ")",
        "-",
        "é",
        " ",
        "1e999",
        "99999999999999999999",
        "€",
    ];
    let mut outcomes = [0; 2];
    for round in 0..6000 {
        let mut text = [ITEMS, OPERATIONS, &dated][round % 3].to_owned();
        for _ in 0..random.random_range(1..4) {
            let start = text.floor_char_boundary(random.random_range(0..text.len()));
            let end = text.floor_char_boundary(start + random.random_range(0..3));
            text.replace_range(start..end, pieces[random.random_range(0..pieces.len())]);
        }
        outcomes[usize::from(
            work(&text, if round % 3 == 0 { json!({"budget": 9}) } else { json!({}) }).is_ok(),
        )] += 1;
    }
    assert!(outcomes.iter().all(|count| *count > 500), "{outcomes:?}");
}
