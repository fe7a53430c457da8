//! Tells a log or a command's output from other text.

use super::Folder;
use super::ending::is_failed_exit;
use super::header::Header;

/// Whether `name` is that of a log, also a rotated or compressed one such as `app.log.2.gz`.
pub fn is_log_name(name: &str) -> bool {
    let file = file_of(name);
    extension_of(&file) == Some("log")
        || matches!(file.as_str(), "syslog" | "access_log" | "error_log" | "nohup.out" | "catalina.out")
}

/// Whether a file called `name` can be a log, so that [`is_log`] is worth asking.
pub fn may_be_log(name: &str) -> bool {
    let kinds = ["log", "txt", "out", "err", "output", "stdout", "stderr", "jsonl", "ndjson"];
    extension_of(&file_of(name)).is_none_or(|extension| kinds.contains(&extension))
}

/// The last part of `name` in lower case, without what rotation and compression add.
fn file_of(name: &str) -> String {
    let file = name.rsplit(['/', '\\']).next().unwrap_or(name).to_lowercase();
    let file = file.strip_suffix(".gz").unwrap_or(&file);
    file.trim_end_matches(|c: char| c.is_ascii_digit() || ".-_".contains(c)).to_owned()
}

fn extension_of(file: &str) -> Option<&str> {
    file.rsplit_once('.').map(|(_, extension)| extension)
}

/// Whether `sample`, which is a text or its start and end, reads as a log or as a tool's output.
///
/// A transcript has times too, and a manual may show an error. So times count only with levels or
/// with lines that repeat, and errors only outside prose.
pub fn is_log(sample: &str) -> bool {
    if is_history(sample) {
        return false;
    }
    let (mut lines, mut timed, mut levelled, mut prose) = (0, 0, 0, 0);
    for line in sample.lines().filter(|line| !line.trim().is_empty()) {
        let header = Header::of(line);
        lines += 1;
        timed += usize::from(header.message > 0 || header.level.is_some());
        levelled += usize::from(header.level.is_some());
        prose += usize::from(header.message == 0 && is_prose(line));
    }
    let is_report =
        |line: &str| is_failed_exit(line) || is_tool_report(line[Header::of(line).time_end.unwrap_or(0)..].trim());
    let has_little_prose = prose * 5 <= lines;
    if (timed >= 3 && levelled * 5 >= lines) || (has_little_prose && sample.lines().any(is_report)) {
        return true;
    }
    let is_timed = timed * 2 >= lines;
    if lines < 20 || !has_little_prose || (!is_timed && is_data(sample)) {
        return false;
    }
    let mut folder = Folder::default();
    sample.lines().for_each(|line| folder.push(line));
    let has_failure = folder.suspects() > 0;
    let patterns = folder.finish().patterns.len();
    // Code repeats itself too, though less than a tool's output does.
    if is_timed { patterns * 2 <= lines } else { has_failure && patterns * 5 <= lines }
}

/// Whether `sample` starts as JSON or XML does, or with rows that all have one separator.
fn is_data(sample: &str) -> bool {
    let has_columns = |separator| sample.lines().take(20).all(|line| line.contains(separator));
    ["{", "[{", "[\n", "<"].iter().any(|start| sample.starts_with(start))
        || [',', ';', '\t', '|'].into_iter().any(has_columns)
}

/// Whether `sample` is what `git log` prints, in full or with `--oneline`. Each of its lines says something new.
pub fn is_history(sample: &str) -> bool {
    let starts_with_hash = |line: &str| {
        let word = line.split(' ').next().unwrap_or_default();
        (7..=64).contains(&word.len()) && word.bytes().all(|byte| matches!(byte, b'0'..=b'9' | b'a'..=b'f'))
    };
    let lines: Vec<_> = sample.lines().take(20).map(|line| line.trim_start_matches(['*', '|', ' '])).collect();
    if let Some(hash) = lines.first().and_then(|first| first.strip_prefix("commit ")) {
        return starts_with_hash(hash);
    }
    // A log may start each line with a time in seconds, or with a request's id and then a header.
    lines.iter().all(|line| starts_with_hash(line) && Header::of(line).message == 0 && !Header::of(line).is_record())
        && lines.iter().any(|line| line.bytes().take(7).any(|byte| byte.is_ascii_alphabetic()))
}

/// Whether a compiler, a test runner or a build tool wrote `line`.
fn is_tool_report(line: &str) -> bool {
    const STARTS: [&str; 21] = [
        "TAP version ",
        "not ok ",
        "test result: ",
        "error[E",
        "error: ",
        "Error: ",
        "Traceback (most recent",
        "Test Suites: ",
        "Test Files ",
        "--- FAIL: ",
        "FAILED ",
        "FAIL ",
        "FAIL\t",
        "npm error ",
        "npm ERR! ",
        "make: *** ",
        "BUILD FAILED",
        "[ERROR] ",
        "Exception in thread ",
        "##[error]",
        "ERROR: ",
    ];
    STARTS.iter().any(|start| line.starts_with(start))
        || (line.starts_with("test ") && line.ends_with(" ... ok"))
        || (line.contains("error")
            && [": error ", ": error: ", " - error TS", ": fatal error"].iter().any(|part| line.contains(part)))
        || line.contains("' panicked at ")
        || (line.starts_with("==") && (line.contains(" test session starts ") || line.contains(" passed")))
}

/// A line of sentences, or of Markdown.
fn is_prose(line: &str) -> bool {
    let is_sentence = line.ends_with(['.', '?', '!'])
        && line.bytes().filter(|byte| *byte == b' ').count() >= 7
        && !line.starts_with(' ')
        && !line.contains("error");
    is_sentence || line.ends_with(['。', '？', '！']) || line.starts_with("```")
}
