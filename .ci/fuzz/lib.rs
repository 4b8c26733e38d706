//! What the fuzz targets share.

use std::fs;
use std::path::Path;

/// Puts sound inputs into the corpus of the target `name`, before libFuzzer reads it.
pub fn sow(name: &str, seeds: impl IntoIterator<Item: AsRef<[u8]>>) {
    let corpus = Path::new(env!("CARGO_MANIFEST_DIR")).join("corpus").join(name);
    fs::create_dir_all(&corpus).unwrap();
    for (number, seed) in seeds.into_iter().enumerate() {
        fs::write(corpus.join(format!("seed-{number}")), seed).unwrap();
    }
}
