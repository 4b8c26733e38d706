//! A form as the user filled it in.

use std::io::{BufRead, BufReader, Read};
use std::path::PathBuf;

use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};
use successor_engines::json;
use successor_protocol::PublicKey;
use successor_reports::{Language, catalogue, say};
use successor_store::{MOST_KEY_BYTES, public_key_in};

use crate::host::Source;
use crate::{Answer, Error};

/// What answers a form.
pub(crate) type Work = fn(&mut Form) -> Result<Answer, Error>;

/// Each value is taken out when it is used, so what remains was not.
#[derive(Deserialize)]
pub(crate) struct Form {
    pub(crate) language: Language,
    /// The fields that are not blank, by their names.
    fields: Map<String, Value>,
    files: Vec<File>,
    pub(crate) random: [u8; 16],
}

/// A file that the user chose.
#[derive(Deserialize)]
pub(crate) struct File {
    field: String,
    source: usize,
    pub(crate) name: PathBuf,
    size: u64,
}

impl File {
    /// Refuses a file of more than `most` bytes, without reading it.
    pub(crate) fn open(&self, most: usize) -> Result<impl BufRead, Error> {
        if self.size > most as u64 {
            return Err(Error::TooLarge { name: self.name.clone(), most });
        }
        Ok(BufReader::with_capacity(1 << 20, Source::numbered(self.source)))
    }

    pub(crate) fn bytes(&self, most: usize) -> Result<Vec<u8>, Error> {
        self.open(most).and_then(|_| self.start(most))
    }

    /// The first `most` bytes, or all if there are fewer.
    pub(crate) fn start(&self, most: usize) -> Result<Vec<u8>, Error> {
        let mut bytes = vec![0; most.min(self.size.try_into().unwrap_or(most))];
        Source::numbered(self.source).read_exact(&mut bytes).map_err(|_| self.unreadable())?;
        Ok(bytes)
    }

    pub(crate) fn unreadable(&self) -> Error {
        Error::Unreadable(self.name.clone())
    }
}

/// The label of a field on the page.
pub(crate) fn label(language: Language, field: &str) -> String {
    catalogue::format(language, &format!("web-field-{field}"), Vec::new())
}

impl Form {
    /// The answer of `work`, with a warning of any field that it had no use for.
    pub(crate) fn answer_with(mut self, work: Work) -> Answer {
        let language = self.language;
        let mut answer = match work(&mut self) {
            Ok(answer) => answer,
            Err(error) => return error.answer(language),
        };
        let unused = self.fields.keys().chain(self.files.iter().map(|file| &file.field));
        answer.warnings.extend(
            unused.map(|field| say!(language, "web-unused", field = label(language, field))),
        );
        answer
    }

    pub(crate) fn files(&mut self, field: &str) -> Vec<File> {
        self.files.extract_if(.., |file| file.field == field).collect()
    }

    pub(crate) fn file(&mut self, field: &str) -> Option<File> {
        self.files(field).pop()
    }

    pub(crate) fn has_file(&self, field: &str) -> bool {
        self.files.iter().any(|file| file.field == field)
    }

    pub(crate) fn text(&mut self, field: &str) -> Option<String> {
        self.fields
            .remove(field)
            .map(|value| value.as_str().map_or(value.to_string(), str::to_owned))
    }

    pub(crate) fn parsed<T: std::str::FromStr<Err: ToString>>(
        &mut self,
        field: &'static str,
    ) -> Result<Option<T>, Error> {
        let parse = |text: String| text.parse().map_err(|cause| Error::field(field, cause));
        self.text(field).map(parse).transpose()
    }

    /// All the fields that remain and those that are `added`, as the keys of a `T`.
    pub(crate) fn rest<T: DeserializeOwned>(
        &mut self,
        added: impl IntoIterator<Item = (&'static str, Value)>,
    ) -> Result<T, Error> {
        let mut fields = std::mem::take(&mut self.fields);
        fields.extend(added.into_iter().map(|(key, value)| (key.to_owned(), value)));
        Ok(json::parse(&Value::from(fields).to_string())?)
    }

    /// The keys that were pasted into `field`, between spaces or commas.
    pub(crate) fn keys(&mut self, field: &'static str) -> Result<Vec<PublicKey>, Error> {
        let text = self.text(field).unwrap_or_default();
        let keys = text.split([' ', ',']).filter(|key| !key.is_empty());
        keys.map(|key| public_key_in(key.as_bytes()).map_err(|cause| Error::Key(field, cause)))
            .collect()
    }

    /// The key that the user trusts, whether pasted or given as a file.
    pub(crate) fn trusted_key(&mut self) -> Result<Option<PublicKey>, Error> {
        let mut keys = self.keys("public_key")?;
        if let Some(file) = self.file("key_file") {
            let key = public_key_in(&file.bytes(MOST_KEY_BYTES)?);
            keys.push(key.map_err(|cause| Error::Key("key_file", cause))?);
        }
        keys.dedup();
        if keys.len() > 1 { Err(Error::TwoKeys) } else { Ok(keys.pop()) }
    }
}
