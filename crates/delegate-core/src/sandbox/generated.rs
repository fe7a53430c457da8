//! Files that a program wrote for another program. In a folder they would cost many calls and answer nothing.

use std::io::{Read, Seek, SeekFrom};

use super::{ListedFile, Opener};

#[rustfmt::skip]
const LOCK_FILES: &[&str] = &[
    "package-lock.json", "npm-shrinkwrap.json", "pnpm-lock.yaml", "packages.lock.json", "package.resolved", "go.sum",
    "go.work.sum",
];
const ENDINGS: &[&str] =
    &[".lock", ".lockb", ".lockfile", ".min.js", ".min.mjs", ".min.css", ".js.map", ".mjs.map", ".css.map", ".ts.map"];

/// A smaller file costs too little to be opened for this.
const MINIFIED_BYTES: u64 = 16_384;
const SAMPLE_BYTES: u64 = 4_096;

pub(super) fn is_generated(file: &ListedFile, opener: &mut Opener) -> bool {
    let name = file.name.rsplit('/').next().unwrap_or_default().to_ascii_lowercase();
    // Office keeps a file such as `~$report.docx` beside each open document.
    if name.starts_with("~$") || LOCK_FILES.contains(&&*name) || ENDINGS.iter().any(|ending| name.ends_with(ending)) {
        return true;
    }
    let may_be_minified = [".js", ".mjs", ".cjs", ".css"].iter().any(|ending| name.ends_with(ending));
    may_be_minified && file.bytes >= MINIFIED_BYTES && is_minified(file, opener).unwrap_or(false)
}

/// Whether it is dense code with hardly a line end, at two places. One long line may be an inlined picture.
fn is_minified(file: &ListedFile, opener: &mut Opener) -> Option<bool> {
    let (mut opened, size) = opener.open(&file.path, &file.name).ok()?;
    for start in [size / 4, size / 4 * 3] {
        let mut sample = Vec::new();
        opened.seek(SeekFrom::Start(start)).ok()?;
        (&opened).take(SAMPLE_BYTES).read_to_end(&mut sample).ok()?;
        let count = |bytes: &[u8]| sample.iter().filter(|byte| bytes.contains(byte)).count();
        if count(b"\n") > 8 || count(b";{(") < 40 {
            return Some(false);
        }
    }
    Some(true)
}
