//! The order in which `--help` lists the commands, and the examples that each one's help ends with.

use std::fmt::Write;

use clap::builder::StyledStr;
use clap::{Command, CommandFactory};

use super::Cli;

/// What `--help` lists: the ten commands that most people need.
const COMMON: [(&str, &[&str]); 3] = [
    ("Start here", &["compare", "demo", "history", "doctor"]),
    ("Results", &["report", "reveal", "verify"]),
    ("Missions", &["new", "examine", "form"]),
];

/// What `help all` lists.
const GROUPS: [(&str, &[&str]); 9] = [
    ("Start here", &["compare", "demo", "history", "examples"]),
    (
        "Missions",
        &["new", "check", "calibrate", "try", "examine", "form", "reexamine", "improve", "focus"],
    ),
    ("Results", &["list", "show", "reveal", "report", "serve", "export", "run"]),
    (
        "Serving",
        &[
            "status", "admit", "grant", "cutover", "act", "gate", "rollback", "revoke", "impair",
            "recover",
        ],
    ),
    ("Tasks and payments", &["task", "transfer", "wallet", "ascension", "agreement"]),
    (
        "Verifying and auditing",
        &["verify", "verifier", "record", "audit", "attest", "trust", "keygen", "sign", "apply"],
    ),
    (
        "The home",
        &["init", "doctor", "inspect", "pause", "resume", "configure", "consent", "erase", "prune"],
    ),
    (
        "Backing up and moving",
        &["backup", "restore", "checkpoint", "pack", "portable", "import", "retire"],
    ),
    ("Reference", &["help", "completions", "manual", "schemas"]),
];

/// Each example is shown in the help of the command that it starts with.
const EXAMPLES: &[&str] = &[
    "compare 'python3 old.py' 'python3 new.py' --generate 'python3 gen.py {seed}'",
    "compare 'gzip -9' 'gzip -1' --corpus samples --check 'sh same.sh {input} {output}'",
    "compare 'gzip -6' 'gzip -{level}' -L level 1,3,9 --corpus samples --equal none",
    "history --git v1.0..HEAD --build make './tool {input}' --corpus samples",
    "history mission.toml --export-html history.html",
    "demo --output evidence",
    "examples --output missions",
    "new sorting",
    "check mission.toml",
    "calibrate mission.toml",
    "try mission.toml 'python3 new.py' --seed 7",
    "examine mission.toml 'python3 new.py' --output evidence",
    "form mission.toml --supplier 'python3 agent.py' --rounds 20 --output night",
    "form mission.toml --supplier model --output night",
    "reexamine 3f9a01c2",
    "list --limit 10",
    "show 5f0c2a9e --full",
    "reveal 5f0c2a9e",
    "reveal 5f0c2a9e --output failure",
    "report 5f0c2a9e --output report.html",
    "report result.json --public-key operator.txt --language fr --output rapport.html",
    "serve",
    "export 5f0c2a9e --output result.json",
    "run request.json --output result.json",
    "run 5f0c2a9e --resume",
    "status sorting",
    "admit 3f9a01c2 --reason 'read the patch'",
    "grant 3f9a01c2 --for 24h --budget runs=1000",
    "cutover 3f9a01c2",
    "act sorting",
    "gate 3f9a01c2",
    "rollback sorting --reason 'slow on real traffic'",
    "revoke 81d4c6b0 --reason 'no longer needed'",
    "impair 3f9a01c2 --reason 'wrong on empty input'",
    "recover 0b7e55a1 --reason 'the host went down'",
    "recover clock --reason 'the clock ran 20 years ahead'",
    "task run allocation.json",
    "task run projects.csv --budget 500 --max-risk 12",
    "task run sales.csv --season 12 --horizon 6",
    "task run notes --goal 'What caused the delays?'",
    "task show 7c1d09be",
    "task execute 7c1d09be",
    "task review 7c1d09be --revision 3 --result-hash 5e884898da28047151d0e56f8dc6292773603d0d6aabbdd62a11ef721d1542d8 --approve --note 'read it'",
    "task verify approved.json --public-key operator.txt",
    "task solve",
    "task check task.json result.json --tardiness",
    "transfer run --scenario shift --output run.json",
    "transfer verify run.json",
    "transfer review run.json --decision accept --reason 'replayed it' --control-ms 30000 --treatment-ms 45000 --output reviewed.json",
    "transfer docket reviewed.json --output docket.zip",
    "improve parser/ renderer/ --rounds 16 --output night",
    "focus show",
    "focus set parser focus --days 7",
    "focus clear parser",
    "wallet challenge",
    "wallet bind 0xSIGNATURE --address 0x70997970c51812dc3a010c7d01b50e0d17dc79c8",
    "wallet balance",
    "wallet invoice 7c1d09be --payer 0x3c44cdddb6a900fa2b585dd299e03d12fa4293bc --amount-units 1000000000000000000",
    "wallet settle 7c1d09be --log-index 0 --transaction 0x5e884898da28047151d0e56f8dc6292773603d0d6aabbdd62a11ef721d1542d8",
    "wallet list",
    "ascension compile ascension-jobs.json --output plan.json",
    "ascension check plan.json",
    "ascension deliver plan.json --index 0 --task 7c1d09be --output delivery.json",
    "ascension verify delivery.json --public-key operator.txt --plan-root 0x5e884898da28047151d0e56f8dc6292773603d0d6aabbdd62a11ef721d1542d8",
    "agreement setup --directory deal --balance 1000",
    "agreement inspect --directory deal --expected-authority authority.txt",
    "agreement handoff",
    "agreement host deal/seller.json",
    "agreement make --config deal/buyer.json --work 'A logo' --amount 100 --output offer.json",
    "agreement make --config deal/buyer.json --mission mission.toml --verifier-key judge.txt --amount 400 --output offer.json",
    "agreement accept offer.json --config deal/seller.json",
    "agreement deliver offer.json --config deal/seller.json --file logo.svg",
    "agreement dispute offer.json --config deal/buyer.json --reason 'it is a photograph'",
    "agreement decide offer.json --config deal/resolver.json --result result.json",
    "agreement appeal offer.json --config deal/appeal.json --finding supported --paid 50 --reason 'half done'",
    "agreement settle offer.json --config deal/buyer.json",
    "agreement verify offer.json --config deal/seller.json",
    "verify result.json --public-key operator.txt",
    "verify --checkpoint checkpoint.json",
    "verifier add judge --via 'ssh -T judge successor-evaluator --stdio' --public-key judge.txt",
    "verifier list",
    "record --output record.jsonl",
    "audit record.jsonl --public-key operator.txt --output audit.html",
    "attest 5f0c2a9e --output verdict.json",
    "trust list",
    "trust add board --public-key board.txt --role admission,authority",
    "trust revoke board",
    "keygen --output board.key",
    "sign admission payload.json --key board.key --output signed.json",
    "apply signed.json",
    "init",
    "doctor",
    "inspect --expected-authority operator.txt",
    "pause",
    "resume",
    "configure settings.json",
    "consent propose record.jsonl --target 'our auditor' --reason 'yearly audit' --approver owner",
    "consent list",
    "consent approve 9c41e07d --approver owner",
    "consent reject 9c41e07d --approver owner --reason 'not this year'",
    "erase 3f9a01c2 --reason 'it held a password'",
    "prune --older-than 30d --dry-run",
    "backup home.zip",
    "restore home.zip --checkpoint checkpoint.json --home restored",
    "checkpoint --output checkpoint.json",
    "pack create --output packs",
    "pack open packs --output workspace",
    "pack drill",
    "portable sorting --output portable.json --checkpoint-output checkpoint.json",
    "portable --scope home --output portable.json --checkpoint-output checkpoint.json",
    "import portable.json --source-public-key operator.txt --checkpoint checkpoint.json --home new",
    "retire --reason 'moved to the new host'",
    "help all",
    "help --language fr",
    "completions bash",
    "manual --output share",
    "schemas --output schemas.json",
];

/// How many of the commands the top-level help lists.
#[derive(Clone, Copy)]
pub(super) enum Extent {
    Common,
    All,
}

/// The command line, with its examples.
pub(super) fn command(extent: Extent) -> Command {
    let all = Cli::command().mut_subcommands(|command| with_examples(command, ""));
    let (header, literal) = (*all.get_styles().get_header(), *all.get_styles().get_literal());
    let mut template = String::from("{about}\n\n{usage-heading} {usage}\n");
    let groups = match extent {
        Extent::Common => &COMMON[..],
        Extent::All => &GROUPS,
    };
    for (title, names) in groups {
        let _ = writeln!(template, "\n{header}{title}:{header:#}");
        for command in names.iter().filter_map(|name| all.find_subcommand(name)) {
            let (name, about) =
                (command.get_name(), command.get_about().cloned().unwrap_or_default());
            let _ = writeln!(template, "  {literal}{name:<12}{literal:#} {about}");
        }
    }
    let _ = write!(template, "\n{header}Options:{header:#}\n{{options}}{{after-help}}");
    all.help_template(StyledStr::from(template))
}

/// Adds the examples to the help of `command` and its subcommands. `parent` is the words before the
/// command's name, each followed by a space.
fn with_examples(command: Command, parent: &str) -> Command {
    let path = format!("{parent}{} ", command.get_name());
    let alone = path.trim_end();
    let own = EXAMPLES.iter().filter(|example| **example == alone || example.starts_with(&path));
    let examples: String = own.map(|example| format!("\n  successor {example}")).collect();
    let notes = command.get_after_help().map(|notes| format!("\n\n{notes}")).unwrap_or_default();
    command
        .after_help(format!("Examples:{examples}{notes}"))
        .mut_subcommands(|subcommand| with_examples(subcommand, &path))
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;

    #[test]
    fn every_command_is_in_a_group_and_every_example_parses() {
        let all = command(Extent::All);
        let listed: BTreeSet<_> =
            GROUPS.iter().flat_map(|(_, names)| names.iter().copied()).collect();
        assert_eq!(listed, all.get_subcommands().map(Command::get_name).collect());
        for example in EXAMPLES {
            let words = shlex::split(&format!("successor {example}")).unwrap();
            assert_eq!(
                all.clone().try_get_matches_from(words).err().map(|error| error.to_string()),
                None
            );
        }
    }
}
