//! The reports' messages, which `messages/` holds as one Fluent file for each language.

use std::collections::HashMap;
use std::sync::LazyLock;

use fluent_bundle::concurrent::FluentBundle;
use fluent_bundle::{FluentArgs, FluentResource, FluentValue};

use super::Language;

const ENGLISH: &str = include_str!("../messages/en.ftl");
const FRENCH: &str = include_str!("../messages/fr.ftl");

/// The start of the id of each message that is found by its English text.
const KNOWN: &str = "known-";

/// The message with this id, in this language. Each argument is `name` or `name = value`, and is
/// inserted as plain text.
#[macro_export]
macro_rules! say {
    (@value $name:ident) => { $name };
    (@value $name:ident $value:expr) => { $value };
    ($language:expr, $id:literal $(, $name:ident $(= $value:expr)?)* $(,)?) => {
        $crate::catalogue::format($language, $id, vec![
            $((stringify!($name), $crate::say!(@value $name $($value)?).to_string().into())),*
        ])
    };
}

/// Parses a language's file on first use. A missing message gives its id, and the tests below see
/// to it that none is missing.
pub fn format(language: Language, id: &str, arguments: Vec<(&str, FluentValue<'_>)>) -> String {
    static EN: LazyLock<FluentBundle<FluentResource>> = LazyLock::new(|| bundle("en", ENGLISH));
    static FR: LazyLock<FluentBundle<FluentResource>> = LazyLock::new(|| bundle("fr", FRENCH));
    let bundle = match language {
        Language::En => &*EN,
        Language::Fr => &*FR,
    };
    let Some(pattern) = bundle.get_message(id).and_then(|message| message.value()) else {
        return id.to_owned();
    };
    let arguments: FluentArgs<'_> = arguments.into_iter().collect();
    bundle.format_pattern(pattern, Some(&arguments), &mut Vec::new()).into_owned()
}

/// The translation of an English `sentence` that the catalogue knows, whatever number is in it.
pub(crate) fn known(language: Language, sentence: &str) -> Option<String> {
    const ANY: &str = "\0";
    static IDS: LazyLock<HashMap<String, &str>> = LazyLock::new(|| {
        let ids = ENGLISH.lines().filter_map(|line| line.split(' ').next());
        let text = |id| format(Language::En, id, vec![("number", ANY.into())]);
        ids.filter(|id| id.starts_with(KNOWN)).map(|id| (text(id), id)).collect()
    });
    let number = sentence.trim_matches(|each: char| !each.is_ascii_digit());
    let is_number = number.parse::<u64>().is_ok();
    let id = IDS
        .get(sentence)
        .or_else(|| IDS.get(&sentence.replacen(number, ANY, 1)).filter(|_| is_number))?;
    Some(format(language, id, vec![("number", number.into())]))
}

fn bundle(tag: &str, source: &str) -> FluentBundle<FluentResource> {
    let mut bundle = FluentBundle::new_concurrent(tag.parse().into_iter().collect());
    // Fluent would otherwise put invisible direction marks around each argument.
    bundle.set_use_isolating(false);
    let resource = FluentResource::try_new(source.to_owned());
    bundle.add_resource_overriding(resource.unwrap_or_else(|(valid_part, _)| valid_part));
    bundle
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use fluent_syntax::ast::{Entry, Expression, InlineExpression, Pattern, PatternElement};

    use super::*;

    /// A message's id, with the names of its arguments.
    type Signature = (String, BTreeSet<String>);

    fn variables(pattern: &Pattern<&str>) -> BTreeSet<String> {
        let mut names = BTreeSet::new();
        for element in &pattern.elements {
            let PatternElement::Placeable { expression } = element else { continue };
            let inline = match expression {
                Expression::Inline(inline) => inline,
                Expression::Select { selector, variants } => {
                    names.extend(variants.iter().flat_map(|variant| variables(&variant.value)));
                    selector
                }
            };
            match inline {
                InlineExpression::VariableReference { id } => names.extend([id.name.to_owned()]),
                InlineExpression::StringLiteral { .. } => {}
                other => panic!("this test cannot follow {other:?}"),
            }
        }
        names
    }

    fn defined(source: &str) -> BTreeSet<Signature> {
        let (mut ids, mut signatures) = (BTreeSet::new(), BTreeSet::new());
        for entry in fluent_syntax::parser::parse(source).unwrap().body {
            let Entry::Message(message) = entry else { continue };
            assert!(ids.insert(message.id.name), "`{}` is defined twice", message.id.name);
            signatures.insert((message.id.name.to_owned(), variables(&message.value.unwrap())));
        }
        signatures
    }

    /// The arguments of each call in `code` that starts with `opening`.
    fn calls<'a>(code: &'a str, opening: &'a str) -> impl Iterator<Item = Vec<&'a str>> {
        code.match_indices(opening).map(move |(start, _)| {
            let (rest, mut depth) = (&code[start + opening.len()..], 0);
            let mut nest = |character| {
                depth +=
                    i32::from("([{".contains(character)) - i32::from(")]}".contains(character));
                depth
            };
            let inside = &rest[..rest.find(|character| nest(character) < 0).unwrap()];
            // The closing bracket has left the depth at -1.
            let arguments = inside.split(|character| nest(character) < 0 && character == ',');
            arguments.map(str::trim).filter(|argument| !argument.is_empty()).collect()
        })
    }

    /// What our sources ask of the catalogue.
    fn used() -> BTreeSet<Signature> {
        let mut signatures = BTreeSet::new();
        let project = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("..");
        let folders = ["reports/src", "operator/src", "web/src"].map(|name| project.join(name));
        for file in folders.iter().flat_map(walkdir::WalkDir::new) {
            let path = file.unwrap().into_path();
            if path.is_dir() || path.ends_with("reports/src/catalogue.rs") {
                continue;
            }
            let source = std::fs::read_to_string(path).unwrap();
            let code = source.split("#[cfg(test)]\nmod tests").next().unwrap();
            let counts = calls(code, ".count(").filter(|call| call.len() == 2);
            let counts = counts.map(|call| [call, vec!["count", "number"]].concat());
            for call in calls(code, "say!(").chain(counts) {
                let names = call[2..].iter().map(|argument| argument.split(' ').next().unwrap());
                let names = names.map(str::to_owned).collect();
                signatures.insert((call[1].trim_matches('"').to_owned(), names));
            }
        }
        let page = std::fs::read_to_string(project.join("web/site/index.html")).unwrap();
        let ids = page.split("data-say=\"").skip(1).filter_map(|rest| rest.split('"').next());
        signatures.extend(ids.map(|id| (id.to_owned(), BTreeSet::new())));
        signatures
    }

    #[test]
    fn each_language_has_exactly_the_messages_and_arguments_that_the_code_uses() {
        let mut used = used();
        used.extend(defined(ENGLISH).into_iter().filter(|(id, _)| id.starts_with(KNOWN)));
        for (file, source) in [("en.ftl", ENGLISH), ("fr.ftl", FRENCH)] {
            let defined = defined(source);
            let missing: Vec<_> = used.difference(&defined).collect();
            let unused: Vec<_> = defined.difference(&used).collect();
            assert!(
                missing.is_empty() && unused.is_empty(),
                "{file} lacks {missing:?}, and has no use for {unused:?}"
            );
        }
    }

    #[test]
    fn a_known_sentence_is_translated_with_its_number_and_any_other_is_left() {
        let english = "No model was used. Trust me. Neither the makespan nor the tardiness is proved least, but no schedule ends before 55.";
        let french = "Aucun modèle n'a servi. Trust me. Ni la durée totale ni le retard ne sont prouvés minimaux, mais aucun ordonnancement ne finit avant 55.";
        assert_eq!(Language::Fr.translate(english), french);
        assert_eq!(Language::En.translate(english), english);
    }

    #[test]
    fn an_argument_is_never_read_as_a_message_or_a_number() {
        for file in ["{ $file } { colon }", " 007.50\n"] {
            assert_eq!(say!(Language::En, "wrote-file", file), format!("Wrote {file}."));
        }
    }
}
