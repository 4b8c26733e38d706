//! The difference between two snapshots, as `git apply` and `patch -p1` take it.

use std::io::{self, Write};
use std::os::unix::ffi::OsStrExt;
use std::path::Path;
use std::time::Duration;

use similar::TextDiff;

use super::contents::{Contents, Kind};

/// Writes the patch from `old` to `new`. Changed binary files are only named, in a preamble that
/// those tools skip.
pub(crate) fn write(old: &Contents, new: &Contents, sink: &mut dyn Write) -> io::Result<()> {
    let texts = |path| Ok::<_, io::Error>(old.text(path)?.zip(new.text(path)?));
    let changes = old.changes(new);
    for path in &changes {
        if texts(path)?.is_none() {
            writeln!(sink, "Changed, but binary and so not in this patch: {}", quoted(path))?;
        }
    }
    for path in changes {
        let Some((before, after)) = texts(path)? else { continue };
        let [was, is] = [old, new].map(|contents| contents.files.get(path).map(|file| file.kind));
        let (before, after) = (was.zip(Some(&*before)), is.zip(Some(&*after)));
        if was.zip(is).is_some_and(|(was, is)| (was == Kind::Link) != (is == Kind::Link)) {
            section(path, before, None, sink)?;
            section(path, None, after, sink)?;
        } else {
            section(path, before, after, sink)?;
        }
    }
    Ok(())
}

/// A file's kind and text, if it is there.
type Side<'a> = Option<(Kind, &'a str)>;

fn section(path: &Path, old: Side<'_>, new: Side<'_>, sink: &mut dyn Write) -> io::Result<()> {
    let [from, to] = ["a", "b"].map(|side| quoted(&Path::new(side).join(path)));
    writeln!(sink, "diff --git {from} {to}")?;
    match [old, new].map(|side| side.map(|(kind, _)| mode(kind))) {
        [None, Some(is)] => writeln!(sink, "new file mode {is}")?,
        [Some(was), None] => writeln!(sink, "deleted file mode {was}")?,
        [Some(was), Some(is)] if was != is => writeln!(sink, "old mode {was}\nnew mode {is}")?,
        _ => {}
    }
    let [(from, before), (to, after)] = [(&*from, old), (&*to, new)]
        .map(|(name, side)| side.map_or(("/dev/null", ""), |file| (name, file.1)));
    // Lines are split here, because `similar` also ends a line at a lone carriage return, and no
    // tool that applies patches does.
    let [before, after] =
        [before, after].map(|text| text.split_inclusive('\n').collect::<Vec<_>>());
    let diff = (TextDiff::configure().timeout(Duration::from_secs(2)).newline_terminated(true))
        .diff_slices(&before, &after);
    diff.unified_diff().header(from, to).to_writer(sink)
}

fn mode(kind: Kind) -> &'static str {
    match kind {
        Kind::Plain => "100644",
        Kind::Executable => "100755",
        Kind::Link => "120000",
    }
}

/// `path` as git writes it: quoted as a C string, unless every byte is plain.
fn quoted(path: &Path) -> String {
    let bytes = path.as_os_str().as_bytes();
    let is_plain = |byte: &u8| byte.is_ascii_graphic() && !b"\"\\".contains(byte);
    let spell =
        |byte: &u8| if is_plain(byte) { char::from(*byte).into() } else { format!("\\{byte:03o}") };
    let text: String = bytes.iter().map(spell).collect();
    if bytes.iter().all(is_plain) { text } else { format!("\"{text}\"") }
}
