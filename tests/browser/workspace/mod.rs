//! The static workspace, as `web/build.sh` built it, held against the executables.

mod checking;
mod host;
mod page;
mod solving;

use std::fs;

use serde_json::{Value, json};

use crate::driver::Browser;
use crate::support::Lab;
use crate::support::processes::wait_until;
use host::Host;

/// A user on the page, whose files and downloads are in a lab.
struct Visit<'a> {
    lab: &'a Lab,
    host: Host,
    browser: Browser,
}

impl<'a> Visit<'a> {
    fn start(lab: &'a Lab) -> Self {
        let visit =
            Self { lab, host: Host::start(), browser: Browser::start(&lab.path("downloads")) };
        visit.open("");
        visit
    }

    fn open(&self, ending: &str) {
        self.browser.open("about:blank");
        self.browser.open(&format!("{}{ending}", self.host.address));
        self.browser.find("//div[@id='page'][not(@hidden)]");
    }

    /// Opens the section that has `form`, and fills in nothing but these `fields`. A file is
    /// named by its path in the lab.
    fn fill(&self, form: &str, fields: &[(&str, &str)]) {
        let (browser, path) = (&self.browser, format!("//form[@id='{form}']"));
        browser.evaluate(&format!(
            "(form => {{
                location.hash = form.parentNode.id.replace('-section', '');
                form.reset();
                form.querySelector('details')?.setAttribute('open', '');
            }})(document.getElementById('{form}'))"
        ));
        browser.find(&format!("//section[not(@hidden)]{path}"));
        fields.iter().for_each(|(name, value)| self.set(form, name, value));
    }

    fn set(&self, form: &str, name: &str, value: &str) {
        let field = format!("//form[@id='{form}']//*[@name='{name}']");
        match self
            .browser
            .evaluate(&format!("document.querySelector('#{form} [name={name}]').type"))
            .as_str()
        {
            Some("select-one") => self.browser.press(&format!("{field}/option[@value='{value}']")),
            Some("file") => self.browser.type_into(&field, self.lab.path(value).to_str().unwrap()),
            _ => self.browser.type_into(&field, value),
        }
    }

    fn submit(&self, form: &str) -> &Self {
        self.browser.press(&format!("//form[@id='{form}']//button[@class='primary']"));
        self.answered()
    }

    fn ask(&self, form: &str, fields: &[(&str, &str)]) -> &Self {
        self.fill(form, fields);
        self.submit(form)
    }

    fn answered(&self) -> &Self {
        self.browser.find("//*[@id='answer' or @id='broken'][not(@hidden)]");
        assert!(self.is_shown("answer"), "{}", self.browser.complaints());
        self
    }

    fn is_shown(&self, id: &str) -> bool {
        self.browser.evaluate(&format!("document.getElementById('{id}').checkVisibility()")) == true
    }

    fn text(&self, id: &str) -> String {
        let text = self.browser.evaluate(&format!("document.getElementById('{id}').textContent"));
        text.as_str().unwrap().to_owned()
    }

    /// The finding has this colour, and these words.
    #[track_caller]
    fn finds(&self, tone: &str, words: &str) -> &Self {
        let finding = self.text("finding");
        assert!(finding.contains(words), "`{words}` is not in: {finding}");
        assert_eq!(
            self.browser.evaluate("document.getElementById('finding').classList[2]"),
            tone,
            "{finding}"
        );
        self
    }

    #[track_caller]
    fn refuses(&self, code: &str, words: &str) -> &Self {
        assert_eq!(self.finds("bad", words).text("code"), code);
        self
    }

    /// The command line prints the same for these arguments, with no home.
    #[track_caller]
    fn prints_as(&self, arguments: &[&str]) -> &Self {
        let outcome = self.lab.run(&[&["--home", "none"], arguments].concat());
        assert_eq!(self.text("printed"), outcome.stdout() + &outcome.stderr());
        self
    }

    /// The report on the screen, and its download, are what these arguments write.
    #[track_caller]
    fn shows_as(&self, name: &str, arguments: &[&str]) -> &Self {
        let _ = fs::remove_file(self.lab.path("native.html"));
        self.lab.run(&[&["--home", "none"], arguments, &["--output", "native.html"]].concat());
        let native = self.lab.read("native.html");
        assert_eq!(self.lab.read(&self.download(name)), native);
        let parsed = format!(
            "new DOMParser().parseFromString({}, 'text/html')",
            json!(native.split_once("<body>").unwrap().1)
        );
        let same = format!(
            "{parsed}.querySelector('article').isEqualNode(document.querySelector('#sheet article'))"
        );
        assert_eq!(self.browser.evaluate(&same), true);
        self
    }

    /// Clicks the link to a file, and gives its path in the lab.
    fn download(&self, name: &str) -> String {
        let path = format!("downloads/{name}");
        let _ = fs::remove_file(self.lab.path(&path));
        self.browser.press(&format!("//a[@download='{name}']"));
        wait_until("it is downloaded", || {
            self.lab.path(&path).metadata().is_ok_and(|file| file.len() > 0)
        });
        path
    }

    /// Changes the language, which asks the last question again.
    fn switch_to(&self, language: &str) -> &Self {
        self.browser.press("//button[@id='language']");
        self.browser.find(&format!("//div[@id='sheet']/article[@lang='{language}']"));
        self
    }

    /// The report has none of the words that are in nearly every English sentence. A user's reason is
    /// in brackets, and may have them.
    #[track_caller]
    fn is_french(&self) -> &Self {
        let english =
            regex::Regex::new(r"(?i).{0,40}\b(the|is|are|was|and|with|of)\b.{0,40}").unwrap();
        let own = "[...document.querySelectorAll('#remarks, #sheet :is(h1, h2, p:not(.subject), li, th, dt, summary, figcaption)')]";
        let text = self.browser.evaluate(&format!(
            "{own}.map((each) => each.textContent.replace(/[(].*[)]/, '')).join('\\n')"
        ));
        assert_eq!(english.find(text.as_str().unwrap()).map(|found| found.as_str()), None);
        self
    }

    /// The page logged no error, and the host was asked for nothing but the site.
    #[track_caller]
    fn end(self) {
        assert_eq!(self.browser.complaints(), json!([]));
        assert_eq!(self.host.strays(), [""; 0]);
    }
}

/// The operator's key, which is also written to `key.txt`.
fn key_of(lab: &Lab) -> String {
    let key = lab.json(&["init"]).text("public_key");
    lab.write("key.txt", format!("{key}\n"));
    key
}

fn json_in(lab: &Lab, file: &str, place: &str) -> Value {
    lab.read_json(file).pointer(place).unwrap().clone()
}
