//! Finds the translations that stand beside `--out` within the source folder, as `docs/zh` does beside `docs/ja`.

use std::fs;
use std::path::{Path, PathBuf};

const LANGUAGES: &str =
    "ar bg bn ca cs da de el en es fa fi fr he hi hr hu id it ja ko ms nb nl no pl pt ro ru sk sr sv th tr uk vi zh";

/// The folders beside `out` that have a language's name and mirror `source`.
pub fn translations(source: &Path, out: &Path) -> Vec<PathBuf> {
    let Some(parent) = out.parent().filter(|parent| parent.starts_with(source)) else { return Vec::new() };
    entries(parent).filter(|folder| folder != out && names_a_language(folder) && mirrors(folder, source)).collect()
}

fn entries(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path())
}

fn names_a_language(folder: &Path) -> bool {
    let name = folder.file_name().unwrap_or_default().to_string_lossy();
    let (language, region) = name.split_once(['-', '_']).unwrap_or((&name, ""));
    region.len() <= 4 && LANGUAGES.split(' ').any(|known| known == language)
}

/// Most of its entries are enough, as a page may have been removed from the source since.
fn mirrors(folder: &Path, source: &Path) -> bool {
    let is_in_source = |entry: &PathBuf| {
        let original = source.join(entry.file_name().unwrap_or_default());
        original.exists() || original.with_extension("").is_file()
    };
    let (mirrored, own): (Vec<_>, Vec<_>) = entries(folder).partition(is_in_source);
    mirrored.len() > own.len()
}
