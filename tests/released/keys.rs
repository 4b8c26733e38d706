//! Both versions do the same work, with every command and every route. Today's must give each exit
//! status, JSON key and file that the release gives.

use std::collections::{BTreeMap, BTreeSet};
use std::process::Stdio;

use nix::sys::signal::{Signal, kill};
use nix::unistd::Pid;
use serde_json::{Value, json};

use crate::flags::released_commands;
use crate::likeness::Likeness;
use crate::support::console::Console;
use crate::support::processes::{Daemon, command_line, descendants, wait_until};
use crate::support::{CAT_FAILS_LATE, FAILS_LATE, Lab, MARKS, Outcome, files_under};
use crate::versions::{COMPARE, DEMO, FORM, Version, text};

/// One version's way through the work, and all that it answered.
struct Tour {
    lab: Lab,
    /// For ids and digests, so that both versions run the same lines.
    variables: BTreeMap<&'static str, String>,
    likeness: Likeness,
    answers: Vec<(String, Likeness, Value)>,
    /// The lines that gave another exit status than they should.
    surprises: Vec<String>,
}

impl Tour {
    /// Takes both versions through `work`, and gives the lines that were run.
    fn compare(work: impl Fn(&mut Self)) -> Vec<String> {
        let [released, today] = Version::BOTH.map(|version| {
            let lab = Lab::with_versions([version; 3]);
            let mut tour = Self {
                lab,
                variables: [].into(),
                likeness: Likeness::Keys,
                answers: vec![],
                surprises: vec![],
            };
            println!("{version:?}");
            work(&mut tour);
            assert!(tour.surprises.is_empty(), "{version:?}: {:#?}", tour.surprises);
            tour.answers
        });
        assert_eq!(released.len(), today.len());
        let losses =
            released.iter().zip(&today).flat_map(|((line, likeness, released), (.., today))| {
                likeness.losses(&format!("{line}: "), released, today)
            });
        let losses: Vec<_> = losses.collect();
        assert!(losses.is_empty(), "{losses:#?}");
        released.into_iter().map(|(line, ..)| line).collect()
    }

    fn keep(&mut self, line: &str, answer: Value) -> Value {
        self.answers.push((line.to_owned(), self.likeness, answer.clone()));
        answer
    }

    fn set(&mut self, variable: &'static str, value: &Value) {
        self.variables.insert(variable, text(value).to_owned());
    }

    /// Runs `line` with `--json`, and keeps what it prints on either stream.
    fn run(&mut self, status: i32, line: &str) -> Value {
        println!("$ {line}");
        let outcome = Outcome::of(self.lab.shell(&format!("{line} --json")).envs(&self.variables));
        if outcome.0.status.code() != Some(status) {
            self.surprises.push(format!("{line}: {}, {}", outcome.0.status, outcome.stderr()));
        }
        self.keep_streams(line, &outcome)
    }

    fn keep_streams(&mut self, line: &str, outcome: &Outcome) -> Value {
        let parsed = |printed: String| serde_json::from_str(&printed).unwrap_or(json!(printed));
        self.keep(&format!("{line} (stderr)"), parsed(outcome.stderr()));
        self.keep(line, parsed(outcome.stdout()))
    }

    fn all(&mut self, status: i32, lines: &[&str]) {
        for line in lines {
            self.run(status, line);
        }
    }

    /// Keeps the names of the files in `folder` that no digest names, and the JSON in them.
    fn files(&mut self, folder: &str) {
        let (root, mut files) = (self.lab.path(folder), json!({}));
        for file in files_under(&root).iter().filter(|file| file.file_name().unwrap().len() < 64) {
            let name = file.strip_prefix(&root).unwrap().to_str().unwrap();
            files[name] = serde_json::from_slice(&std::fs::read(file).unwrap()).unwrap_or_default();
        }
        assert_ne!(files, json!({}));
        self.keep(folder, files);
    }

    /// For work whose verdict or figures depend on the clock.
    fn timed(&mut self, work: impl FnOnce(&mut Self)) {
        self.likeness = Likeness::Timed;
        work(self);
        self.likeness = Likeness::Keys;
    }
}

fn references(tour: &mut Tour) {
    tour.all(
        0,
        &[
            "successor help",
            "successor help --language fr",
            "successor completions bash",
            "successor manual --output share",
            "successor new fresh",
            "successor examples --output examples",
            "successor schemas --output schemas.json",
            "successor init",
            "successor inspect",
            "successor doctor",
            "successor-evaluator init",
            "successor-custodian init",
        ],
    );
    ["share", "fresh", "examples"].into_iter().for_each(|folder| tour.files(folder));
    let schemas = tour.lab.read_json("schemas.json");
    let names: Value =
        schemas["schemas"].as_object().unwrap().keys().map(|name| (name, json!(null))).collect();
    tour.keep("schemas.json", json!([names, schemas["canonical_vectors"]]));
    tour.all(
        2,
        &[
            "successor none",
            "successor compare cat cat --max-units 0",
            "successor-evaluator none",
            "successor-custodian none",
        ],
    );
    tour.all(
        1,
        &[
            "successor show 00000000",
            "successor status none",
            "successor check none.toml",
            "successor verify mission.toml",
            "successor new fresh",
            "successor --home none list",
            "successor compare cat false --generate 'echo {seed}' --max-units 5",
            "successor-evaluator replay none --reveal none",
            "successor-custodian reveal 00000000 --output none",
        ],
    );
}

fn examinations(tour: &mut Tour) {
    tour.timed(|tour| {
        tour.run(0, &format!("successor {COMPARE} --output compared"));
        tour.run(0, "successor check fresh");
        tour.run(0, "successor calibrate fresh --units 8");
        let demo = tour.run(0, &format!("successor {DEMO} --output demo"));
        tour.set("demo", &demo["request_id"]);
        tour.all(0, &["successor show $demo", "successor verify demo/result.json"]);
        ["compared", "demo"].into_iter().for_each(|folder| tour.files(folder));
    });
    tour.lab.write("two.sh", "echo 2");
    tour.run(0, "successor try mission.toml 'sh two.sh'");
    tour.run(1, "successor check mission.toml");
    tour.run(5, "successor try mission.toml 'echo 0'");
    // These pass the trial run, since a failure there has no attempt.
    let wrong =
        tour.run(5, &format!("successor examine mission.toml '{FAILS_LATE}; true' --output wrong"));
    tour.set("wrong", &wrong["request_id"]);
    tour.run(5, &format!("successor examine mission.toml '{FAILS_LATE}; true'"));
    tour.run(4, &format!("successor compare '{CAT_FAILS_LATE}' cat --generate 'echo {{seed}}'"));
    tour.run(3, "successor examine mission.toml 'echo -1'");
    tour.run(0, &format!("successor examine mission.toml 'echo 3' '{FAILS_LATE}'"));
    tour.run(0, &format!("successor {FORM} --trials 1 --output formed"));
    let won = tour.run(0, "successor examine mission.toml 'sh two.sh' --output won");
    tour.set("won", &won["request_id"]);
    tour.set("release", &won["release"]);
    tour.set("fallback", &won["incumbent_release"]);
    tour.all(
        0,
        &[
            "successor list --limit 3",
            "successor show $won",
            "successor show $won --full",
            "successor run won/request.json",
            "successor verify won/result.json --public-key won/public-key.txt",
            "successor verify",
            "successor report $won --output report.html",
            "successor attest $won --output won/verdict.json",
            "successor export $won --output result.json",
            "successor export $won --folder exported",
            "successor export $won --bundle bundle",
            "successor-custodian reveal $won --all --output draw",
            "successor-custodian reveal $wrong --output failure",
            "successor-evaluator replay bundle --reveal draw",
            "successor-evaluator --input bundle/freeze.json --output won/again.json",
        ],
    );
    for folder in ["wrong", "formed", "won", "exported", "bundle", "draw", "failure"] {
        tour.files(folder);
    }
}

fn interruption(tour: &mut Tour) {
    let line = "successor compare 'sleep 200' cat --timeout 5m";
    let mut shell = tour.lab.shell(&format!("exec {line} --json"));
    let child = shell.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    let operator = Pid::from_raw(child.id().cast_signed());
    wait_until("it measures", || {
        descendants(operator).into_iter().any(|process| command_line(process).starts_with("sleep"))
    });
    kill(operator, Signal::SIGINT).unwrap();
    tour.keep_streams(line, &Outcome(child.wait_with_output().unwrap()).exits(130));
    let listed = tour.run(0, "successor list --limit 1");
    tour.set("stopped", &listed["requests"][0]["request_id"]);
    tour.run(0, "successor show $stopped");
    tour.run(1, "successor run $stopped");
}

fn serving(tour: &mut Tour) {
    tour.run(1, "successor gate $release");
    tour.run(125, "successor act marks");
    tour.all(
        0,
        &[
            "successor status marks",
            "successor admit $release --reason reviewed",
            "successor admit $fallback --reason reviewed",
            "successor grant $fallback --for 1h --budget runs=9",
        ],
    );
    let grant = tour.run(0, "successor grant $release --for 1h --budget runs=9");
    tour.set("grant", &grant["grant_id"]);
    tour.all(
        0,
        &[
            "successor cutover $release",
            "successor gate $release",
            "successor act marks",
            "successor status",
            "successor status marks",
            "successor rollback marks --reason why",
            "successor reexamine $release",
            "successor pause",
            "echo {} >settings.json; successor configure settings.json",
            "successor resume",
        ],
    );

    let key = tour.run(0, "successor keygen --output board.key");
    tour.set("board", &key["public_key"]);
    let payload = json!({
        "schema_version": 1, "operator": tour.lab.read("won/public-key.txt").trim(),
        "institution_id": "marks", "decision_id": "first",
        "terms": {"grant_id": grant["grant_id"], "reason": "an audit"},
    });
    tour.lab.write("payload.json", payload.to_string());
    tour.all(
        0,
        &[
            "successor trust add board --public-key $board --role authority",
            "successor sign revocation payload.json --key board.key --output signed.json",
            "successor apply signed.json",
            "successor trust revoke board",
            "successor trust list",
        ],
    );
    let grant = tour.run(0, "successor grant $release --for 1h --budget runs=9");
    tour.set("grant", &grant["grant_id"]);
    tour.all(
        0,
        &["successor revoke $grant --reason why", "successor impair $release --reason why"],
    );
}

/// An action's own status, a broken limit, and an action that is killed and recovered.
fn actions(tour: &mut Tour) {
    let lab = &tour.lab;
    lab.write(
        "obeys.toml",
        MARKS.replace("marks", "obeys") + "[limits]\ntime = '5m'\noutput = '1MiB'",
    );
    lab.write("obey.sh", "read -r line; case $line in *[a-z]*) eval \"$line\";; *) echo 2;; esac");
    lab.promote(text(&lab.answer(0, "successor examine obeys.toml 'sh obey.sh'")["release"]));
    tour.run(7, "echo exit 7 | successor act obeys");
    tour.run(124, "echo yes | successor act obeys >/dev/null");
    tour.lab.write("slow.txt", "sleep 200\n");
    let mut acting =
        tour.lab.shell("exec successor act obeys --request-id slow <slow.txt").spawn().unwrap();
    let operator = Pid::from_raw(acting.id().cast_signed());
    wait_until("it acts", || {
        descendants(operator).into_iter().any(|process| command_line(process).starts_with("sleep"))
    });
    acting.kill().and_then(|()| acting.wait()).unwrap();
    tour.all(0, &["successor status obeys", "successor recover slow --reason killed"]);
}

fn verifiers(tour: &mut Tour) {
    tour.lab.typed("mkdir cases; for case in $(seq 14); do echo $case >cases/$case; done").exits(0);
    let held =
        MARKS.replace("marks", "held").replace("generate = \"echo {seed}\"", "corpus = 'held'");
    tour.lab.write("held.toml", held);
    let keeper = tour.run(0, "successor-custodian --home keeper init");
    tour.set("keeper", &keeper["public_key"]);
    let listen = "successor-custodian --home keeper listen socket";
    let listening = Daemon::start(&mut tour.lab.shell(&format!("exec {listen}")));
    wait_until("it listens", || tour.lab.path("socket").exists());
    tour.run(1, listen);
    tour.run(0, "successor-evaluator --home judge custodian --socket socket --public-key $keeper");
    let judge = tour.run(0, "successor-evaluator --home judge init");
    tour.set("judge", &judge["public_key"]);
    tour.all(0, &[
        "successor-custodian --home keeper corpus add held cases",
        "successor-custodian --home keeper corpus quota held 9",
        "successor-custodian --home keeper corpus retire held 1",
        "successor-custodian --home keeper corpus list",
        "successor-custodian --home keeper approve held.toml",
        "successor-evaluator --home judge approve held.toml",
        "successor-evaluator --home judge disclose --organisation o --control c --custody c --funding f --protocol-control p",
        "successor verifier add judge --via 'successor-evaluator --home judge --stdio' --public-key $judge",
        "successor examine held.toml 'echo 2' --verifier judge --output held",
        "successor verify held/result.json",
        "successor verifier list",
    ]);
    tour.run(1, "successor examine mission.toml 'echo 4' --verifier judge");
    tour.all(
        0,
        &[
            "successor-evaluator --home judge log",
            "successor-custodian --home keeper ledger",
            "successor record --output record.jsonl",
        ],
    );
    tour.files("held");
    drop(listening);
    tour.timed(|tour| {
        drop(tour.run(0, "successor audit record.jsonl --public-key won/public-key.txt"))
    });
    tour.run(1, "head -n9 record.jsonl >cut.jsonl; successor audit cut.jsonl --public-key won/public-key.txt");
}

fn continuity(tour: &mut Tour) {
    for verb in ["approve", "reject"] {
        let proposal = tour.run(
            0,
            &format!(
                "successor consent propose two.sh --target {verb} --reason r --approver owner"
            ),
        );
        tour.set("consent", &proposal["hash"]);
        tour.run(0, &format!("successor consent {verb} $consent --approver owner"));
    }
    tour.all(0, &[
        "mkdir kept; successor consent list",
        "successor erase $wrong --reason private",
        "successor checkpoint --output kept/head.json",
        "successor portable formed --output kept/portable.json --checkpoint-output kept/checkpoint.json",
        "successor --home imported import kept/portable.json --source-public-key won/public-key.txt --checkpoint kept/checkpoint.json",
        "successor backup backup.zip",
        "successor --home restored restore backup.zip",
        "successor pack create --output packs",
        "successor pack open packs --output opened",
        "successor pack drill",
        "chmod -R u+w opened; cp opened/briefing.json packs/*/manifest.json kept; successor retire --reason moved",
    ]);
    tour.files("kept");
    tour.run(1, "successor resume");
}

/// The status, the type and the JSON of a reply. `$NAME` in the route is a variable.
fn call(tour: &mut Tour, console: &Console, status: u16, route: &str, body: &str) -> Value {
    let (method, path) = route.split_once(' ').unwrap();
    let path = tour
        .variables
        .iter()
        .fold(path.to_owned(), |path, (name, value)| path.replace(&format!("${name}"), value));
    let reply = if method == "GET" { console.get(&path) } else { console.post(&path, body) };
    assert_eq!(reply.status, status, "{route}: {}", reply.body);
    tour.keep(route, json!({reply.content_type: null}));
    tour.keep(route, serde_json::from_str(&reply.body).unwrap_or_default())
}

#[test]
fn every_command_gives_the_released_exit_statuses_keys_and_files() {
    let lines = Tour::compare(|tour| {
        for part in
            [references, examinations, interruption, serving, actions, verifiers, continuity]
        {
            part(tour);
        }
    });
    let commands = released_commands();
    let is_group =
        |command: &str| commands.iter().any(|other| other.starts_with(&format!("{command} ")));
    let was_run = |command: &str| {
        let lines = lines
            .iter()
            .map(|line| line.replace(" --home keeper", "").replace(" --home judge", ""));
        let mut lines = lines
            .map(|line| line.replace(" --home imported", "").replace(" --home restored", "") + " ");
        lines.any(|line| line.contains(&format!("{command} ")))
    };
    let left: BTreeSet<_> =
        commands.iter().filter(|command| !is_group(command) && !was_run(command)).collect();
    // The test of the routes starts that one, and reads its keys.
    assert_eq!(left, [&"successor serve".to_owned()].into());
}

#[test]
fn every_route_gives_the_released_status_type_and_keys() {
    Tour::compare(|tour| {
        let won = tour.run(0, "successor examine mission.toml 'echo 2' --output won");
        tour.set("won", &won["request_id"]);
        tour.set("key", &won["public_key"]);
        tour.set("grant", &json!(tour.lab.promote(text(&won["release"]))));
        let console = tour.lab.serve();
        for path in [
            "/",
            "/console.js",
            "/console.css",
            "/sheet.css",
            "/icon.svg",
            "/healthz",
            "/view/institutions",
            "/view/institutions/marks",
            "/view/examinations",
            "/view/examinations/$won",
            "/view/grants",
            "/view/consents",
            "/view/journal",
            "/view/tools",
            "/api/status",
            "/api/requests/$won/request.json",
            "/api/requests/$won/result.json",
            "/api/requests/$won/report.html",
            "/api/requests/$won/report.html?language=fr",
        ] {
            call(tour, &console, 200, &format!("GET {path}"), "");
        }
        let result = tour.lab.read("won/result.json");
        for (status, route, body) in [
            (200, "POST /api/verify?public_key=$key", result.as_str()),
            (200, "POST /api/revoke/$grant", r#"{"reason": "why", "institution": "marks"}"#),
            (200, "POST /api/drill", ""),
            (200, "POST /api/pause", ""),
            (409, "POST /api/rehearsals", "{}"),
            (200, "POST /api/resume", ""),
            (404, "GET /none", ""),
            (404, "GET /api/requests/00000000/result.json", ""),
            (405, "GET /api/pause", ""),
            (422, "POST /api/verify?public_key=$key", "{}"),
        ] {
            call(tour, &console, status, route, body);
        }
        for verb in ["approve", "reject"] {
            let proposal = tour.run(
                0,
                &format!(
                    "successor consent propose mark.sh --target {verb} --reason r --approver owner"
                ),
            );
            tour.set("consent", &proposal["hash"]);
            let route = format!("POST /api/consents/$consent/{verb}");
            call(tour, &console, 200, &route, r#"{"approver": "owner", "reason": "why"}"#);
        }
        let small = r#"{"max_events": 64, "max_candidates": 2, "formation_trials": 1}"#;
        let started = call(tour, &console, 202, "POST /api/rehearsals", small);
        let result = format!("/api/requests/{}/result.json", text(&started["request_id"]));
        wait_until("the rehearsal ends", || console.get(&result).status == 200);
    });
}
