//! The read guard: the first whole read of a large file becomes a pointer to a search or to `delegate`.

mod shell;

use std::fs::{self, File};
use std::io::Read;
use std::path::{Path, PathBuf};
use std::time::Duration;

use delegate_core::display::source_name;
use delegate_core::files::create_private_dir;
use delegate_core::load::PlainText;
use delegate_core::sandbox::{AllowedPath, Sandbox};
use delegate_core::settings::{Section, SettingsFile};
use delegate_core::{Paths, Reader, Settings};
use delegate_documents::Documents;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

/// The key that the read guard adds to the settings file.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct GuardSettings {
    /// The smallest file whose whole read the guard stops.
    pub read_guard_bytes: u64,
}

impl Default for GuardSettings {
    fn default() -> Self {
        Self { read_guard_bytes: 32_000 }
    }
}

impl Section for GuardSettings {}

/// How long it is remembered that a conversation was told of a file.
const MEMORY: Duration = Duration::from_secs(7 * 24 * 60 * 60);

/// How much of a file is enough to tell that it is not text.
const HEAD_BYTES: u64 = 8_192;

/// The reply to a host's `PreToolUse` event. `None` lets the call pass, and is the answer to any doubt.
pub fn guard_read(event: &Value, paths: &Paths) -> Option<Value> {
    let files = files_read_whole(event).filter(|files| !files.is_empty())?;
    let settings = SettingsFile::read(&paths.config).ok()?.settings().ok()?;
    let sandbox = Sandbox::from_settings(&settings, paths);
    let folder = event["cwd"].as_str().map(PathBuf::from).or_else(|| std::env::current_dir().ok())?;
    let conversation = event["session_id"].as_str().unwrap_or_default();
    let describe = |file: &PathBuf| {
        let allowed = sandbox.resolve(&folder, file).ok()?;
        let bytes = size_if_worth_delegating(&sandbox, &allowed, &settings)?;
        mark_first_time(&paths.state_dir.join("guard"), conversation, allowed.as_path())?;
        Some(format!("{} ({} KB)", source_name(&file.to_string_lossy()), bytes / 1000))
    };
    let large: Vec<_> = files.iter().filter_map(describe).collect();
    if large.is_empty() {
        return None;
    }
    // One search costs the lead less than delegating does, so it is offered first.
    let lookup = if files.iter().any(|file| is_document(file)) {
        "To look up known words, search what the command `delegate text FILE` prints, or print a range such as \
         report.pdf:p.2-3."
    } else {
        "To look up known words or to count lines, search it, or read a range."
    };
    let reason = format!(
        "Not read yet: {}. {lookup} Call the `delegate` tool if one search will not do: give it the path in `files` \
         and your question, and you get a short answer with verified quotes. If you need all of it, repeat this call: \
         it will go through.",
        large.join(", ")
    );
    let decision =
        json!({ "hookEventName": "PreToolUse", "permissionDecision": "deny", "permissionDecisionReason": reason });
    Some(json!({ "hookSpecificOutput": decision }))
}

fn files_read_whole(event: &Value) -> Option<Vec<PathBuf>> {
    let input = &event["tool_input"];
    match event["tool_name"].as_str()? {
        "Read" if ["offset", "limit", "pages"].iter().all(|range| input[range].is_null()) => {
            Some(vec![input["file_path"].as_str()?.into()])
        }
        "Bash" | "PowerShell" => {
            shell::files_printed(input["command"].as_str()?, Path::new(input["workdir"].as_str().unwrap_or_default()))
        }
        _ => None,
    }
}

/// Whether this is a PDF or an Office file, which cannot be searched or read by lines.
fn is_document(path: &Path) -> bool {
    Documents.edition(&path.to_string_lossy()).is_some()
}

/// Nothing for a file that is small, or that `delegate` might turn down.
fn size_if_worth_delegating(sandbox: &Sandbox, path: &AllowedPath, settings: &Settings) -> Option<u64> {
    let (file, bytes) = sandbox.opener().open(path, "").ok()?;
    if bytes < settings.feature::<GuardSettings>().ok()?.read_guard_bytes {
        return None;
    }
    // Its size says little about its text, and parsing it here would hold up the call.
    if is_document(path.as_path()) {
        return Some(bytes);
    }
    if bytes > settings.max_input_chars as u64 {
        return None;
    }
    let mut head = Vec::new();
    file.take(HEAD_BYTES).read_to_end(&mut head).ok()?;
    let is_binary = head.starts_with(b"%PDF") || PlainText::default().check_head("", &head).is_err();
    (!is_binary).then_some(bytes)
}

/// Leaves an empty file for this conversation and path. If that fails, a second try could not be told from the first.
fn mark_first_time(marks: &Path, conversation: &str, path: &Path) -> Option<()> {
    let name = blake3::hash(&[conversation.as_bytes(), b"\0", path.as_os_str().as_encoded_bytes()].concat()).to_hex();
    // Spread over folders, so that sweeping one stays quick however many marks there are.
    let folder = marks.join(&name[..1]);
    create_private_dir(&folder).ok()?;
    File::create_new(folder.join(&name[1..32])).ok()?;
    for mark in fs::read_dir(&folder).ok()?.flatten() {
        let age = mark.metadata().and_then(|metadata| metadata.modified()).ok().and_then(|time| time.elapsed().ok());
        if age.is_some_and(|age| age > MEMORY) {
            let _ = fs::remove_file(mark.path());
        }
    }
    Some(())
}
