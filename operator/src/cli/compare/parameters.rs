//! `-L` and `-P`, which make several candidates of one command.

use successor_protocol::limits;

use super::Flags;
use crate::cli::Error;

/// The placeholders that a system's command has already.
const RESERVED: [&str; 4] = ["input", "output", "work", "port"];

#[derive(clap::Args)]
pub(super) struct Parameters {
    /// Make a candidate for each value in a list such as 1,6,9, with it in place of {NAME}; may be repeated. With only one command, the first value is the current one
    #[arg(short = 'L', long, num_args = 2, value_names = ["NAME", "VALUES"], allow_hyphen_values = true)]
    parameter_list: Vec<String>,
    /// The same for each number from MIN to MAX
    #[arg(short = 'P', long, num_args = 3, value_names = ["NAME", "MIN", "MAX"], allow_negative_numbers = true)]
    parameter_scan: Vec<String>,
    /// The step of --parameter-scan [default: 1]
    #[arg(short = 'D', long, value_name = "STEP", requires = "parameter_scan")]
    parameter_step_size: Option<String>,
}

fn usage<T>(message: String) -> Result<T, Error> {
    Err(Error::Usage(message))
}

fn too_many<T>() -> Result<T, Error> {
    usage(format!(
        "that makes more than {} candidates, which is the most that can be compared at once",
        limits::GROUP
    ))
}

/// The values between commas. `\,` is a comma within a value.
fn split_list(list: &str) -> Vec<String> {
    list.replace("\\,", "\0").split(',').map(|value| value.trim().replace('\0', ",")).collect()
}

/// The numbers from `least` to `most`, with as many decimals as any of the three has.
pub(crate) fn scan([least, most, step]: [&str; 3]) -> Result<Vec<String>, &'static str> {
    let parts =
        [least, most, step].map(|text| text.trim().split_once('.').unwrap_or((text.trim(), "")));
    // No number has room for more places, and `format!` panics at a very large width.
    let places = parts.iter().map(|(_, decimals)| decimals.len()).max().unwrap_or(0).min(19);
    // Whole numbers of the last decimal place, so that 0.1 adds up exactly.
    let scaled = parts.map(|(whole, decimals)| {
        let digits = format!("{}{decimals}", whole.strip_prefix('-').unwrap_or(whole));
        let is_number = !digits.is_empty() && digits.bytes().all(|byte| byte.is_ascii_digit());
        format!("{whole}{decimals:0<places$}")
            .parse::<i64>()
            .ok()
            .filter(|_| is_number && decimals.len() < 19)
    });
    let [Some(least), Some(most), Some(step @ 1..)] = scaled else {
        return Err("-P takes a name and two numbers, as in -P level 1 9, and -D a step above 0");
    };
    if least > most {
        return Err("-P takes the smaller number first");
    }
    let numbers = std::iter::successors(Some(least), |number| number.checked_add(step));
    let show = |number: i64| {
        let digits = format!("{:0>width$}", number.unsigned_abs(), width = places + 1);
        let (whole, decimals) = digits.split_at(digits.len() - places);
        format!(
            "{}{whole}{}{decimals}",
            if number < 0 { "-" } else { "" },
            if places > 0 { "." } else { "" }
        )
    };
    Ok(numbers.take_while(|number| *number <= most).take(limits::GROUP + 2).map(show).collect())
}

/// `command` with each placeholder replaced. A value is never searched for placeholders itself.
fn filled(command: &str, values: &[(&str, &str)]) -> String {
    let Some(((placeholder, value), others)) = values.split_first() else {
        return command.to_owned();
    };
    command.split(placeholder).map(|piece| filled(piece, others)).collect::<Vec<_>>().join(value)
}

impl Parameters {
    /// Each placeholder, with its values.
    fn all(&self) -> Result<Vec<(String, Vec<String>)>, Error> {
        let step = self.parameter_step_size.as_deref().unwrap_or("1");
        let lists = self
            .parameter_list
            .as_chunks()
            .0
            .iter()
            .map(|[name, list]| (name, Ok(split_list(list))));
        let scans = self
            .parameter_scan
            .as_chunks()
            .0
            .iter()
            .map(|[name, least, most]| (name, scan([least, most, step])));
        let mut all: Vec<(String, _)> = Vec::new();
        for (name, values) in lists.chain(scans) {
            let name = name.trim().trim_matches(['{', '}']);
            let placeholder = format!("{{{name}}}");
            if name.is_empty()
                || RESERVED.contains(&name)
                || all.iter().any(|(other, _)| *other == placeholder)
            {
                return usage(format!(
                    "{placeholder} has a meaning already; give the parameter another name"
                ));
            }
            all.push((placeholder, values.or_else(|advice| usage(advice.into()))?));
        }
        Ok(all)
    }

    /// Current's command, and those of the candidates.
    pub(super) fn expand(
        &self,
        current: String,
        candidates: Vec<String>,
        flags: &Flags,
    ) -> Result<(String, Vec<String>), Error> {
        let (all, is_alone) = (self.all()?, candidates.is_empty());
        let templates = if is_alone { vec![current.clone()] } else { candidates };
        for (placeholder, _) in &all {
            let shared =
                flags.commands().chain((!is_alone).then_some(("the first command", &current)));
            if let Some((place, _)) =
                shared.into_iter().find(|(_, command)| command.contains(placeholder))
            {
                return usage(format!(
                    "{placeholder} is filled in only in a candidate, and {place} is the same for all of them"
                ));
            }
            if !templates.iter().any(|template| template.contains(placeholder)) {
                return usage(format!(
                    "no candidate has {placeholder}; put it where the value belongs"
                ));
            }
        }
        let mut commands = Vec::new();
        for template in &templates {
            let mut settings = vec![Vec::new()];
            for (placeholder, values) in
                all.iter().filter(|(placeholder, _)| template.contains(placeholder))
            {
                if commands.len() + settings.len() * values.len()
                    > limits::GROUP + usize::from(is_alone)
                {
                    return too_many();
                }
                let extended = settings.iter().flat_map(|setting| {
                    values.iter().map(move |value| {
                        [&setting[..], &[(placeholder.as_str(), value.as_str())]].concat()
                    })
                });
                settings = extended.collect();
            }
            commands.extend(settings.iter().map(|setting| filled(template, setting)));
        }
        match (is_alone && !all.is_empty(), commands.len()) {
            (true, 1) => usage(
                "one value leaves nothing to compare; give more, or the current command first"
                    .into(),
            ),
            (true, _) => Ok((commands.remove(0), commands)),
            _ => Ok((current, commands)),
        }
    }
}

#[cfg(test)]
mod tests {
    use rand::{RngExt, SeedableRng};

    use super::*;

    #[test]
    fn a_scan_adds_up_exactly_and_a_list_can_hold_a_comma() {
        assert_eq!(scan(["1", "3", "1"]).unwrap(), ["1", "2", "3"]);
        assert_eq!(scan(["-0.1", ".25", "0.1"]).unwrap(), ["-0.10", "0.00", "0.10", "0.20"]);
        assert_eq!(scan(["9223372036854775806", "9223372036854775807", "5"]).unwrap().len(), 1);
        for bad in
            [["3", "1", "1"], ["1", "x", "1"], ["1", "3", "0"], ["1", "3", "-1"], ["", "3", "1"]]
        {
            assert!(scan(bad).is_err(), "{bad:?}");
        }
        assert_eq!(split_list("a, b\\,c,"), ["a", "b,c", ""]);
        assert_eq!(filled("{a} {b} {c}", &[("{a}", "{b}"), ("{b}", "2")]), "{b} 2 {c}");
    }

    #[test]
    fn any_scan_is_refused_or_gives_rising_numbers_within_its_bounds() {
        let mut random = rand_chacha::ChaCha8Rng::seed_from_u64(1);
        let mut accepted = 0;
        for _ in 0..20_000 {
            let mut word = || -> String {
                (0..random.random_range(0..5))
                    .map(|_| char::from(b"0123456789.- "[random.random_range(0..13)]))
                    .collect()
            };
            let words = [word(), word(), word()];
            let Ok(values) = scan([&words[0], &words[1], &words[2]]) else { continue };
            let number =
                |text: &String| text.trim().parse::<f64>().unwrap_or_else(|_| panic!("{words:?}"));
            let values: Vec<_> = values.iter().map(number).collect();
            assert!(values.is_sorted_by(|one, next| one < next), "{words:?}");
            assert!(
                values[0] == number(&words[0]) && values[values.len() - 1] <= number(&words[1]),
                "{words:?}"
            );
            accepted += 1;
        }
        assert!(accepted > 500);
    }
}
