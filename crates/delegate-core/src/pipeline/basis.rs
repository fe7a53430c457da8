//! What a result is made from, and so which files it may replace.
//!
//! A source is replaced only by a result that was made from all of it, as it is now, with every secret
//! still in it. The same rule is asked of a task before any call, and of its result when that is saved.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use futures_util::FutureExt;

use super::given::GivenText;
use super::job::TEXT_NAME;
use super::preview::until_first_call;
use super::run::begin;
use super::send::Calls;
use super::stored::masked_as_then;
use super::syntax::breaks_code;
use super::version::is_new_version;
use crate::load::{Form, Loader, Ranges};
use crate::sandbox::real_path;
use crate::store::{OriginFile, StoredResult};
use crate::{Code, Delegate, Error, Kind, Result, RunOptions, Stop, Task, masks_in};

/// What is about to be saved.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Content<'a> {
    /// The translation or rewrite of the source with this name. `None` for text that came from no file.
    TextOf(Option<&'a str>),
    /// A draft of code.
    Draft,
    /// The user's own table, with new columns.
    Table,
    /// An answer, items or quotes, which can stand in for no source.
    Report,
}

/// The sources of a task or of a result. Get one from [`Delegate::basis_of_task`] or [`Delegate::basis_of_result`].
#[derive(Debug)]
pub struct Basis {
    loader: Loader,
    is_searched: bool,
    files: Vec<Input>,
    /// Positions in `files`.
    by_key: HashMap<FileKey, usize>,
    given: GivenText,
    /// The file that the given text is known to have come from.
    text_file: Option<PathBuf>,
    /// `None` for a task that has not run.
    made: Option<Made>,
}

#[derive(Debug)]
struct Input {
    file: OriginFile,
    is_read: bool,
}

/// What only a finished result can tell.
#[derive(Debug)]
struct Made {
    masks: HashSet<String>,
    /// Empty unless the result is a code draft.
    draft: String,
    with_unread_lines: HashSet<String>,
    has_problems: bool,
}

/// A file that an editor saves keeps its path, and one under another spelling or a hard link keeps its number.
#[derive(Debug, PartialEq, Eq, Hash)]
enum FileKey {
    Path(PathBuf),
    #[cfg(unix)]
    Number(u64, u64),
}

fn keys(path: &Path) -> impl Iterator<Item = FileKey> + use<> {
    #[cfg(unix)]
    let number = {
        use std::os::unix::fs::MetadataExt;
        path.metadata().ok().map(|found| FileKey::Number(found.dev(), found.ino()))
    };
    #[cfg(not(unix))]
    let number = None;
    [FileKey::Path(real_path(path))].into_iter().chain(number)
}

impl Delegate {
    /// What a task's result would be made from. It blocks, and sends nothing.
    pub fn basis_of_task(&self, task: &Task) -> Result<Basis> {
        task.check()?;
        self.screen_task(task)?;
        let calls = Calls::new(self, task, None);
        let listed = begin(&calls, task.clone(), RunOptions::default())?.job;
        // Only loading shows whether new text would be made from a search. Rows never are.
        let load = || until_first_call(&calls, task.clone()).now_or_never();
        let loaded = (!task.kind.is_reading()).then(load).flatten().transpose()?.map(|cx| cx.job);
        let read: Option<HashSet<_>> =
            loaded.as_ref().map(|job| job.sources.iter().map(|source| source.name()).collect());

        let is_searched = loaded.as_ref().is_some_and(|job| job.is_searched);
        let mut basis = Basis::new(listed.loader.clone(), is_searched, GivenText::of_job(&listed));
        for found in &listed.files {
            let is_read = read.as_ref().is_none_or(|read| read.contains(found.name.as_str()));
            basis.add(unread_file(&found.name, found.path.as_path()), is_read);
        }
        Ok(basis)
    }

    /// What a stored result was made from. It blocks.
    pub fn basis_of_result(&self, StoredResult { origin, outcome, .. }: &StoredResult) -> Result<Basis> {
        let workspace = Path::new(&origin.workspace);
        let mut loader = self.loader(outcome.kind, origin.encoding.as_deref())?.raw(origin.raw);
        // What was named and is gone by now cannot be replaced.
        let split = |named: &[String]| Ranges::split_off(&loader.sandbox, workspace, named);
        let named: Vec<_> = origin.named.iter().filter(|named| split(&[(*named).clone()]).is_ok()).cloned().collect();
        let (patterns, ranges) = split(&named)?;
        loader.ranges = ranges;

        let mut basis = Basis::new(loader, outcome.coverage.searched.is_some(), GivenText::of_result(origin));
        basis.made = Some(Made {
            masks: masks_in(&outcome.answer).map(|mask| outcome.answer[mask].to_owned()).collect(),
            draft: if outcome.kind == Kind::CodeDraft { outcome.answer.clone() } else { String::new() },
            with_unread_lines: outcome.unread.iter().map(|unread| unread.source.clone()).collect(),
            has_problems: !outcome.problems.is_empty(),
        });
        // The files behind the results that it builds on are among its own, but were not sent.
        let sent: HashSet<_> = origin.parts.iter().flat_map(|part| &part.spans).map(|span| &span.source).collect();
        for file in &origin.files {
            basis.add(file.clone(), origin.builds_on.is_empty() || sent.contains(&file.name));
        }
        for skipped in outcome.skipped.iter().filter(|skipped| skipped.reason.loses_text()) {
            basis.add(unread_file(&skipped.source, &workspace.join(&skipped.source)), false);
        }
        // A search records only the files from which something was sent.
        for pattern in patterns.chunks(1).filter(|_| outcome.coverage.searched.is_some()) {
            let listing = basis.loader.sandbox.list(workspace, pattern, &origin.exclude, usize::MAX, &Stop::default());
            for found in listing.into_iter().flat_map(|listing| listing.files) {
                basis.add(unread_file(&found.name, found.path.as_path()), false);
            }
        }
        Ok(basis)
    }
}

fn unread_file(name: &str, path: &Path) -> OriginFile {
    OriginFile { name: name.to_owned(), path: path.to_owned(), ..OriginFile::default() }
}

impl Basis {
    fn new(loader: Loader, is_searched: bool, given: GivenText) -> Self {
        let (files, by_key) = Default::default();
        Self { loader, is_searched, files, by_key, given, text_file: None, made: None }
    }

    fn add(&mut self, file: OriginFile, is_read: bool) {
        for key in keys(&file.path) {
            self.by_key.entry(key).or_insert(self.files.len());
        }
        self.files.push(Input { file, is_read });
    }

    /// The names of the files that are read, each with whether it is a document that is read as Markdown.
    pub fn files_read(&self) -> impl Iterator<Item = (&str, bool)> {
        let names = self.files.iter().filter(|input| input.is_read).map(|input| input.file.name.as_str());
        names.map(|name| (name, self.loader.is_document(name)))
    }

    /// Records that the text that was given directly came from this file, whatever that holds by now.
    pub fn text_came_from(&mut self, path: &Path) {
        self.text_file = Some(path.to_owned());
    }

    /// Whether these bytes are the text that was given directly.
    pub fn is_given_text(&self, bytes: &[u8]) -> bool {
        self.as_given(bytes).is_some()
    }

    /// The masked text of these bytes, if that is what was given directly.
    fn as_given(&self, bytes: &[u8]) -> Option<String> {
        self.given.digest.as_ref()?;
        let (text, _) = self.loader.plain.decode(TEXT_NAME, bytes.to_vec()).ok()?;
        Some(self.given.masked_as_then(&text, self.loader.kind)?.text)
    }

    /// Refuses if `content` must not replace the file at `path`, which holds `bytes`. If that file is
    /// a source, it gives the form in which the file keeps its text.
    pub fn check_replacing(&self, path: &Path, bytes: &[u8], content: Content) -> Result<Option<Form>> {
        let input = keys(path).find_map(|key| self.by_key.get(&key)).map(|position| &self.files[*position]);
        let given = if input.is_none() { self.as_given(bytes) } else { None };
        let is_source = input.is_some() || given.is_some() || self.text_file.as_deref() == Some(path);
        if bytes.is_empty() {
            return Ok(None);
        }
        if !is_source {
            return self.check_syntax(path, bytes, content).map(|()| None);
        }
        if content == Content::Report {
            let message = format!("{} is a source, which an answer about it must not replace.", path.display());
            return Err(Error::refused(Code::Conflict, message, "Give --out another path."));
        }
        let form = self.loader.plain.decode(TEXT_NAME, bytes.to_vec()).ok().map(|(_, form)| form);
        let mut loss = self.loss_in_task(input, content, form.is_some())?;
        if loss.is_none() {
            let masked_now = match input.filter(|_| self.made.is_some()) {
                Some(input) => masked_as_then(&self.loader, &input.file)?.map(|masked| masked.text),
                // A task reads its files after this.
                None if input.is_some() => return Ok(form),
                None => given,
            };
            loss = self.loss_in_result(input.map_or(TEXT_NAME, |input| &input.file.name), masked_now, content);
        }
        loss.map_or_else(|| self.check_syntax(path, bytes, content), |loss| Err(loss.refusal(path)))?;
        Ok(form)
    }

    /// A reply that is no code, such as a request for the file, must not replace code, be that a source or not.
    fn check_syntax(&self, path: &Path, bytes: &[u8], content: Content) -> Result<()> {
        let Some(made) = self.made.as_ref().filter(|_| content == Content::Draft) else { return Ok(()) };
        if !breaks_code(&path.to_string_lossy(), &String::from_utf8_lossy(bytes), &made.draft) {
            return Ok(());
        }
        let message = format!("{} is valid code, and the draft that would replace it is not.", path.display());
        Err(Error::refused(Code::Conflict, message, "Give --out another path, and compare the two files."))
    }

    /// What can be told before any call. `input` is `None` for the text that was given directly.
    fn loss_in_task(&self, input: Option<&Input>, content: Content, is_text: bool) -> Result<Option<Loss>> {
        let name = input.map(|input| input.file.name.as_str());
        let is_ranged =
            |input: &Input| self.loader.find(&input.file.path).map(|file| self.loader.ranges.has(&file.path));
        Ok(if self.is_searched {
            Some(Loss::Searched)
        } else if !is_text || name.is_some_and(|name| self.loader.is_document(name)) {
            Some(Loss::Converted)
        } else if matches!(content, Content::TextOf(source) if source != name)
            || !input.map_or(self.given.digest.is_some(), |input| input.is_read)
        {
            Some(Loss::NotItsOwn)
        } else {
            input.map_or(Ok(false), is_ranged)?.then_some(Loss::Ranged)
        })
    }

    /// `masked_now` is the source's masked text, unless that has changed.
    fn loss_in_result(&self, name: &str, masked_now: Option<String>, content: Content) -> Option<Loss> {
        let Some(masked) = masked_now else { return Some(Loss::Changed) };
        let made = self.made.as_ref()?;
        if made.with_unread_lines.contains(name) {
            Some(Loss::Unread)
        } else if self.loader.kind == Kind::CodeDraft && made.has_problems {
            // A segment that fails its checks keeps the source's text, and a draft does not.
            Some(Loss::FailedChecks)
        } else if content != Content::Table && masks_in(&masked).any(|mask| !made.masks.contains(&masked[mask])) {
            Some(Loss::Secret)
        } else if content == Content::Draft && !is_new_version(name, &masked, &made.draft) {
            Some(Loss::NotAVersion)
        } else {
            None
        }
    }
}

/// Why replacing a source would lose some of it.
enum Loss {
    Searched,
    Converted,
    NotItsOwn,
    Ranged,
    Changed,
    Unread,
    FailedChecks,
    Secret,
    NotAVersion,
}

impl Loss {
    fn refusal(self, path: &Path) -> Error {
        let (why, instead) = match self {
            Self::Searched => (
                "the sources are searched, so the worker sees only some passages",
                ", or name no more than can be read whole and leave `search` out",
            ),
            Self::Converted => ("the worker sees only the text that is taken from it", ""),
            Self::NotItsOwn => ("this text is not made from it", ""),
            Self::Ranged => ("the task names only a range of it", ", or run the task on the whole file"),
            Self::Changed => ("it has changed since it was read", ", or run the task again"),
            Self::Unread => ("some of its lines were not read", ", or run the task again to send what is missing"),
            Self::FailedChecks => ("the draft failed its checks", ", or run the task again"),
            Self::Secret => ("the worker dropped or altered the mask of a secret in it", ", and compare the two files"),
            Self::NotAVersion => ("the draft is not a new version of all of it", ", and compare the two files"),
        };
        let message = format!("{} is a source, and replacing it would lose text: {why}.", path.display());
        let code = if matches!(self, Self::NotAVersion) { Code::Conflict } else { Code::SourceChanged };
        Error::refused(code, message, format!("Give --out another path{instead}."))
    }
}
