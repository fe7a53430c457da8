//! Reads and edits the settings file, keeping the user's comments and order.

use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::{fs, mem};

use toml_edit::{Array, DocumentMut, Item, Table, Value};

use super::{Access, Settings, expand_home};
use crate::arguments::unknown_key;
use crate::files::{decode, write_atomically};
use crate::sandbox::check_root;
use crate::{Code, Error, Result, mask};

const GRANTS: &str = "agent_grants";

const TEMPLATE: &str = r#"worker = "auto"            # codebuddy if it is installed, else excerpt; or the name of any worker
allowed_roots = []         # add to these with `delegate roots add DIR`
daily_call_limit = 200     # worker calls, by the local calendar day
max_input_chars = 2000000  # for one task
max_files = 5000           # for one task
part_chars = 48000         # for one worker call
concurrency = 4
timeout_seconds = 120      # for one worker call
deadline_seconds = 270     # for one MCP call; Codex gives up at 300
reply_bytes = 4000         # what the lead is shown
read_guard_bytes = 32000   # the smallest file that the read guard stops
cache_hours = 24           # 0 turns the cache off
retention_days = 30
toolsets = []              # further MCP tools
keep_prompts = false       # let the prompt hook store what you type
agent_max_turns = 40       # model requests in one agent task
"#;

/// A settings file as its author wrote it. Edits reach the disk on [`save`](Self::save).
#[derive(Clone, Debug)]
pub struct SettingsFile {
    path: PathBuf,
    document: DocumentMut,
}

impl SettingsFile {
    /// Reads the file. One that does not exist is empty.
    pub fn read(path: &Path) -> Result<Self> {
        let bytes = match fs::read(path) {
            Err(error) if error.kind() == ErrorKind::NotFound => Vec::new(),
            read => read.map_err(|error| invalid(path, &error.to_string()))?,
        };
        let text = decode(bytes, encoding_rs::UTF_8).ok_or_else(|| invalid(path, "it is not UTF-8 text"))?;
        let document = text.parse().map_err(|error: toml_edit::TomlError| {
            // The line itself is not shown, in case it holds a key.
            let at = error.span().map_or(0, |span| text.floor_char_boundary(span.start));
            let line = text[..at].matches('\n').count();
            let has_backslash = text.lines().nth(line).is_some_and(|line| line.contains('\\'));
            let hint = if has_backslash { r"; write Windows paths in single quotes, like 'C:\notes'" } else { "" };
            invalid(path, &format!("line {}: {}{hint}", line + 1, error.message().trim()))
        })?;
        Ok(Self { path: path.to_owned(), document })
    }

    /// A file that spells out the defaults, with a comment on each.
    pub fn template(path: &Path) -> Self {
        Self { path: path.to_owned(), document: TEMPLATE.parse().unwrap_or_default() }
    }

    /// The checked settings. A worker's relative paths start at the file's folder.
    pub fn settings(&self) -> Result<Settings> {
        let mut settings = self.parse().map_err(|problem| invalid(&self.path, &problem))?;
        settings.validate().map_err(|problem| invalid(&self.path, &problem))?;
        let folder = self.path.parent().unwrap_or(Path::new(""));
        for worker in settings.workers.values_mut() {
            // A bare program name is looked up on PATH.
            let programs = [&mut worker.command, &mut worker.node].into_iter().flatten();
            let programs = programs.filter(|program| program.components().count() > 1);
            for path in programs.chain([&mut worker.path, &mut worker.script].into_iter().flatten()) {
                *path = folder.join(expand_home(path));
            }
        }
        Ok(settings)
    }

    fn parse(&self) -> Result<Settings, String> {
        toml_edit::de::from_document(self.document.clone()).map_err(|error| {
            unknown_key(error.message()).unwrap_or_else(|| mask(error.to_string().trim().replace('\n', " ")).text)
        })
    }

    /// Sets a dotted key, such as `workers.openai.model`, from a value as a person would type it:
    /// a number, plain text, a list with commas, or TOML. Grants change only through [`grant`](Self::grant).
    pub fn set(&mut self, key: &str, typed: &str) -> Result<()> {
        let table = toml_edit::Key::parse(key).ok().and_then(|keys| keys.into_iter().next());
        if table.as_ref().is_some_and(|table| table.get() == GRANTS) {
            return Err(not_set(key, "use `delegate roots add DIR --agent LEVEL`"));
        }
        let list = typed.split(',').map(str::trim).filter(|word| !word.is_empty()).collect::<Array>();
        let mut first_problem = None;
        for value in typed.parse::<Value>().into_iter().chain([typed.into(), list.into()]) {
            let mut edited = self.clone();
            edited.put(key, value)?;
            match edited.parse() {
                Ok(settings) => {
                    if table.is_some_and(|table| table.get() == "allowed_roots") {
                        settings.allowed_roots.iter().try_for_each(|root| check_root(root).map(drop))?;
                        // A grant lives only while its folder stays a root.
                        let before = self.roots().cloned().unwrap_or_default();
                        edited.keep_grants(|folder| {
                            settings.allowed_roots.iter().any(|root| is_same_folder(root, folder))
                                && before.iter().any(|known| names_folder(known, folder))
                        });
                    }
                    *self = edited;
                    return Ok(());
                }
                Err(problem) => first_problem = first_problem.or(Some(problem)),
            }
        }
        Err(not_set(key, &first_problem.unwrap_or_default()))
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
            // A grant that outlived its root in an edit by hand must not come back.
            self.keep_grants(|granted| !is_same_folder(granted, &root));
        }
        Ok(root)
    }

    /// Sets or withdraws what agent tasks may do in a root. Before granting [`Access::Full`], tell
    /// a person that it is not confined, and get their answer.
    pub fn grant(&mut self, root: &Path, level: Option<Access>) -> Result<()> {
        self.keep_grants(|granted| !is_same_folder(granted, root));
        let Some(level) = level else { return Ok(()) };
        let grants = self.document.entry(GRANTS).or_insert(toml_edit::table()).as_table_like_mut();
        let grants = grants.ok_or_else(|| invalid(&self.path, "agent_grants is not a table"))?;
        grants.insert(&root.to_string_lossy(), toml_edit::value(level.to_string()));
        Ok(())
    }

    fn keep_grants(&mut self, keep: impl Fn(&Path) -> bool) {
        let Some(grants) = self.document.get_mut(GRANTS).and_then(Item::as_table_like_mut) else { return };
        let folders: Vec<String> = grants.iter().map(|(folder, _)| folder.to_owned()).collect();
        for folder in folders.iter().filter(|folder| !keep(Path::new(folder))) {
            grants.remove(folder);
        }
    }

    /// Takes a folder off the allowed roots with its grant, even if it no longer exists. Says whether it was one.
    pub fn remove_root(&mut self, folder: &Path) -> Result<bool> {
        self.keep_grants(|granted| !is_same_folder(granted, folder));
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
            Error::failed(Code::Io, message, "Check that its folder is writable, or pass --config.")
        })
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
    Error::refused(Code::InvalidSettings, message, "Nothing was changed. `delegate config show` lists the settings.")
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
    fn the_template_states_the_defaults() {
        let template = SettingsFile::template(Path::new("config.toml"));
        assert!(template.document.contains_key("worker"));
        assert_eq!(template.settings().unwrap(), Settings::default());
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
        assert!(problem("[workers.openai]\nbaseurl = 'x'").contains("did you mean `base_url`?"));
        assert!(problem("concurrency = 0").contains("concurrency is 0, but must be from 1"));
        assert!(problem("concurrency = 'two'").contains("concurrency"));
        assert!(problem("\nallowed_roots = [\"C:\\Users\"]").contains("line 2"));
        assert!(problem("[workers.mine]\nmodel = 'x'").contains("needs a type"));
        assert!(problem("[workers.codebuddy]\nbase_url = 'x'").contains("does not apply"));
        assert!(!problem("[workers.openai]\napi_key_env = 'gsk_pastedpastedpasted1234'").contains("pasted"));
        assert!(!problem("[workers.openai]\napi_key_env = 'sk-pasted'").contains("pasted"));
    }

    #[test]
    fn set_takes_values_as_typed_and_keeps_comments() {
        let mut file = read("# mine\nconcurrency = 2 # few\n").unwrap();
        for (key, value) in
            [("concurrency", "8"), ("workers.codebuddy.model", "4.1"), ("workers.codebuddy.pass_env", "A, B")]
        {
            file.set(key, value).unwrap();
        }
        let expected =
            "# mine\nconcurrency = 8 # few\n\n[workers.codebuddy]\nmodel = \"4.1\"\npass_env = [\"A\", \"B\"]\n";
        assert_eq!(file.document.to_string(), expected);
        assert!(file.set("concurency", "3").unwrap_err().message.contains("did you mean `concurrency`?"));
        assert_eq!(file.document.to_string(), expected);
    }
}
