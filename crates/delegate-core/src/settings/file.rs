//! Reads and edits the settings file, keeping the user's comments and order.

use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::{fs, mem};

use toml_edit::{Array, DocumentMut, Item, Table, TableLike, Value};

use super::known::check_for_slips;
use super::{Known, Settings, expand_home};
use crate::files::{decode, write_atomically};
use crate::sandbox::check_root;
use crate::{Code, Error, Hint, Result, mask};

/// A settings file as its author wrote it. Edits reach the disk on [`save`](Self::save).
#[derive(Clone, Debug)]
pub struct SettingsFile {
    path: PathBuf,
    document: DocumentMut,
    known: Option<Known>,
}

impl SettingsFile {
    /// Reads the file. One that does not exist is empty.
    pub fn read(path: &Path) -> Result<Self> {
        let bytes = match fs::read(path) {
            Err(error) if error.kind() == ErrorKind::NotFound => Vec::new(),
            read => read.map_err(|error| invalid(path, &error.to_string()).caused_by(error))?,
        };
        Self::from_text(path, &decode(bytes, encoding_rs::UTF_8).ok_or_else(|| invalid(path, "it is not UTF-8 text"))?)
    }

    /// A file that holds `text`, whatever is on the disk.
    pub fn from_text(path: &Path, text: &str) -> Result<Self> {
        let document = text.parse().map_err(|error: toml_edit::TomlError| {
            // The line itself is not shown, in case it holds a key.
            let at = error.span().map_or(0, |span| text.floor_char_boundary(span.start));
            let line = text[..at].matches('\n').count();
            let has_backslash = text.lines().nth(line).is_some_and(|line| line.contains('\\'));
            let hint = if has_backslash { r"; write Windows paths in single quotes, like 'C:\notes'" } else { "" };
            invalid(path, &format!("line {}: {}{hint}", line + 1, error.message().trim()))
        })?;
        Ok(Self { path: path.to_owned(), document, known: None })
    }

    /// Also checks the keys of backends and optional features, and refuses a key that none of them has.
    /// Without this, each checks its own keys when it reads them.
    #[must_use]
    pub fn knowing(mut self, known: Known) -> Self {
        self.known = Some(known);
        self
    }

    /// The checked settings. A worker's relative paths start at the file's folder.
    pub fn settings(&self) -> Result<Settings> {
        let mut settings = self.checked().map_err(|problem| invalid(&self.path, &problem))?;
        let folder = self.path.parent().unwrap_or(Path::new(""));
        settings.workers.values_mut().for_each(|worker| worker.start_paths_at(folder));
        Ok(settings)
    }

    fn checked(&self) -> Result<Settings, String> {
        let settings: Settings = toml_edit::de::from_document(self.document.clone())
            .map_err(|error| mask(error.to_string().trim().replace('\n', " ")).text)?;
        self.known.map_or_else(|| check_for_slips(&settings), |known| known.check(&settings))?;
        settings.validate().map(|()| settings)
    }

    /// Sets a dotted key, such as `workers.mine.model`, from a value as a person would type it:
    /// a number, plain text, a list with commas, or TOML.
    pub fn set(&mut self, key: &str, typed: &str) -> Result<()> {
        let is_roots = toml_edit::Key::parse(key).is_ok_and(|keys| keys.len() == 1 && keys[0].get() == "allowed_roots");
        let list = typed.split(',').map(str::trim).filter(|word| !word.is_empty()).collect::<Array>();
        let mut problems = Vec::new();
        for value in typed.parse::<Value>().into_iter().chain([typed.into(), list.into()]) {
            let mut edited = self.clone();
            edited.put(key, value)?;
            if is_roots && let Ok(roots) = edited.roots() {
                roots.iter().filter_map(Value::as_str).try_for_each(|root| check_root(root.as_ref()).map(drop))?;
            }
            match edited.checked() {
                Ok(settings) => {
                    if is_roots {
                        // What is set for a root lives only while its folder stays one.
                        let before = self.roots().cloned().unwrap_or_default();
                        edited.keep_for_roots(|folder| {
                            settings.allowed_roots.iter().any(|root| is_same_folder(root, folder))
                                && before.iter().any(|known| names_folder(known, folder))
                        });
                    }
                    *self = edited;
                    return Ok(());
                }
                Err(problem) => problems.push(problem),
            }
        }
        // A refused value of the right type says more than one of the wrong type.
        let problem = problems.iter().find(|problem| !problem.contains("invalid type")).or(problems.first());
        Err(not_set(key, problem.map_or("", String::as_str)))
    }

    /// Sets a dotted key to a TOML value, keeping any comment beside the old one.
    pub fn put(&mut self, key: &str, value: impl Into<Value>) -> Result<()> {
        let keys = toml_edit::Key::parse(key).map_err(|_| not_set(key, "it is not a key"))?;
        let mut item = self.document.as_item_mut();
        for name in &keys {
            if item.is_none() {
                let mut table = Table::new();
                table.set_implicit(true);
                *item = Item::Table(table);
            }
            item = item.get_mut(name.get()).ok_or_else(|| not_set(key, "what holds it is not a table"))?;
        }
        let mut value = value.into();
        if let Item::Value(old) = mem::take(item) {
            *value.decor_mut() = old.decor().clone();
        }
        *item = Item::Value(value);
        Ok(())
    }

    /// Allows a folder, and returns its real path. The home folder and anything above it are refused.
    pub fn add_root(&mut self, folder: &Path) -> Result<PathBuf> {
        let root = check_root(folder)?;
        let text = root.to_str().ok_or_else(|| not_set("allowed_roots", "the folder's name is not Unicode"))?;
        let roots = self.roots()?;
        if !roots.iter().any(|known| names_folder(known, &root)) {
            roots.push(text);
            // What outlived its root in an edit by hand must not come back.
            self.keep_for_roots(|key| !is_same_folder(key, &root));
        }
        Ok(root)
    }

    /// Sets or removes a root's entry in a table whose keys are roots. The entry goes when the root does.
    pub fn put_for_root(&mut self, table: &str, root: &Path, value: Option<Value>) -> Result<()> {
        let entries = self.document.entry(table).or_insert(toml_edit::table()).as_table_like_mut();
        let entries = entries.ok_or_else(|| invalid(&self.path, &format!("{table} is not a table")))?;
        keep_folders(entries, |folder| !is_same_folder(folder, root));
        match value {
            Some(value) => drop(entries.insert(&root.to_string_lossy(), Item::Value(value))),
            None if entries.is_empty() => drop(self.document.remove(table)),
            None => {}
        }
        Ok(())
    }

    fn keep_for_roots(&mut self, keep: impl Fn(&Path) -> bool) {
        for (_, item) in self.document.iter_mut() {
            item.as_table_like_mut().into_iter().for_each(|table| keep_folders(table, &keep));
        }
    }

    /// Takes a folder off the allowed roots with all that is set for it, even if it no longer exists. Says whether it was one.
    pub fn remove_root(&mut self, folder: &Path) -> Result<bool> {
        self.keep_for_roots(|key| !is_same_folder(key, folder));
        let roots = self.roots()?;
        let before = roots.len();
        roots.retain(|known| !names_folder(known, folder));
        Ok(roots.len() < before)
    }

    fn roots(&mut self) -> Result<&mut Array> {
        let roots = self.document.entry("allowed_roots").or_insert(toml_edit::value(Array::new()));
        roots.as_array_mut().ok_or_else(|| invalid(&self.path, "allowed_roots is not a list"))
    }

    /// Writes the file in one step, if its settings are valid.
    pub fn save(&self) -> Result<()> {
        self.settings().map_err(|error| Error::refused(error.code, error.message, "Nothing was changed."))?;
        write_atomically(&self.path, self.document.to_string().as_bytes()).map_err(|error| {
            let message = format!("{} could not be written: {error}.", self.path.display());
            Error::failed(Code::Io, message, "Check that its folder is writable.")
                .hint(Hint::OtherSettingsFile)
                .caused_by(error)
        })
    }
}

/// Keys that are not absolute paths stay.
fn keep_folders(table: &mut dyn TableLike, keep: impl Fn(&Path) -> bool) {
    let keys: Vec<String> = table.iter().map(|(key, _)| key.to_owned()).collect();
    for key in keys.iter().filter(|key| expand_home(Path::new(key)).is_absolute() && !keep(Path::new(key))) {
        table.remove(key);
    }
}

fn names_folder(entry: &Value, folder: &Path) -> bool {
    entry.as_str().is_some_and(|entry| is_same_folder(Path::new(entry), folder))
}

fn is_same_folder(one: &Path, other: &Path) -> bool {
    let real = |path: &Path| {
        let path = expand_home(path);
        dunce::canonicalize(&path).or_else(|_| std::path::absolute(&path)).unwrap_or(path)
    };
    real(one) == real(other)
}

fn sentence(problem: &str) -> String {
    format!("{problem}{}", if problem.ends_with(['?', '.']) { "" } else { "." })
}

fn invalid(path: &Path, problem: &str) -> Error {
    let message = format!("The settings in {} cannot be used: {}", path.display(), sentence(problem));
    Error::failed(Code::InvalidSettings, message, "Correct that file. An agent should ask the user to.")
}

fn not_set(key: &str, problem: &str) -> Error {
    let message = format!("{key} cannot be set: {}", sentence(problem));
    Error::refused(Code::InvalidSettings, message, "Nothing was changed.").hint(Hint::ListSettings)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(bytes: impl AsRef<[u8]>) -> Result<SettingsFile> {
        let file = tempfile::NamedTempFile::new().unwrap();
        fs::write(&file, bytes).unwrap();
        SettingsFile::read(file.path())
    }

    fn problem(text: &str) -> String {
        read(text).and_then(|file| file.settings()).unwrap_err().message
    }

    #[test]
    fn a_file_saved_on_windows_reads_like_a_clean_one() {
        let text = "\u{FEFF}concurrency = 2\r\n";
        let utf16: Vec<u8> = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
        for bytes in [text.as_bytes(), &utf16] {
            assert_eq!(read(bytes).unwrap().settings().unwrap().concurrency, 2);
        }
    }

    #[test]
    fn mistakes_are_named() {
        assert!(problem("daily_limit = 3").ends_with("unknown key `daily_limit`; did you mean `daily_call_limit`?"));
        assert!(problem("concurrency = 0").contains("concurrency is 0, but must be from 1"));
        assert!(problem("concurrency = 'two'").contains("concurrency"));
        assert!(problem("\nallowed_roots = [\"C:\\Users\"]").contains("line 2"));
    }

    #[test]
    fn set_takes_values_as_typed_and_keeps_comments() {
        let mut file = read("# mine\nconcurrency = 2 # few\n").unwrap();
        file.set("concurrency", "8").unwrap();
        file.set("workers.mine.model", "4.1").unwrap();
        let expected = "# mine\nconcurrency = 8 # few\n\n[workers.mine]\nmodel = \"4.1\"\n";
        assert_eq!(file.document.to_string(), expected);
        assert!(file.set("concurency", "3").unwrap_err().message.contains("did you mean `concurrency`?"));
        assert_eq!(file.document.to_string(), expected);
    }
}
