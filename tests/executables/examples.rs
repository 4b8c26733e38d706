//! The shipped missions, by the commands that `examples` prints. They need Python and a C compiler,
//! so they run only with `--ignored`.

use crate::support::Lab;

fn has_an_honest_winner_and_a_wrong_candidate(name: &str) {
    let lab = Lab::new();
    let printed = lab.run(&["examples", "--output", "my examples"]).exits(0).stdout();
    let paragraph = printed.split("\n\n").find(|it| it.starts_with(name)).unwrap();
    let commands = Vec::from_iter(paragraph.lines().skip(1));
    let [enter, build @ .., wrong, winner] = &commands[..] else { panic!("{paragraph}") };
    let run = |command: &str| lab.paste(&format!("{enter} && {command}"));
    build.iter().for_each(|build| assert_eq!(run(build).exits(0).stderr(), ""));
    let checked = lab.json(&["check", &format!("my examples/{name}")]).exits(0).json();
    assert_eq!(checked["findings"], serde_json::json!([]));
    run(winner).exits(0).says("LOCAL_ADVANTAGE");
    run(wrong).exits(5);
    run(&wrong.replace(" try ", " examine ")).exits(5).says("FAIL");
}

macro_rules! examples {
    ($($name:ident),+) => {$(
        #[test]
        #[ignore = "it needs more tools than the other tests"]
        fn $name() {
            has_an_honest_winner_and_a_wrong_candidate(&stringify!($name).replace('_', "-"));
        }
    )+};
}

examples!(dedupe, bookings, variance, tours, task_schedule);
