//! How bad a line is, from its level or else from its words.

/// How bad a line is.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Severity {
    /// A test that passed, or a line for debugging.
    Routine,
    /// Nothing in it speaks of trouble.
    #[default]
    Plain,
    /// Something was refused, slow or odd.
    Warning,
    /// Something failed.
    Error,
    /// The program could not go on.
    Fatal,
}

/// The severity that `word` stands for as a logger's level.
pub(super) fn level(word: &str) -> Option<Severity> {
    let mut buffer = [0; LONGEST_WORD];
    Some(match lower(word, &mut buffer) {
        b"trace" | b"debug" | b"verbose" | b"dbg" => Severity::Routine,
        b"info" | b"notice" | b"information" | b"inf" => Severity::Plain,
        b"warn" | b"warning" | b"wrn" => Severity::Warning,
        b"error" | b"err" | b"severe" => Severity::Error,
        b"fatal" | b"crit" | b"critical" | b"emerg" | b"alert" | b"panic" => Severity::Fatal,
        _ => match word {
            "D" | "V" => Severity::Routine,
            "I" => Severity::Plain,
            "W" => Severity::Warning,
            "E" => Severity::Error,
            _ => return None,
        },
    })
}

/// What one word of a message says of it.
pub(super) fn of_word(word: &str) -> Severity {
    if !word.is_ascii() {
        return of_wide_word(word);
    }
    let mut buffer = [0; LONGEST_WORD];
    match lower(word.trim_end_matches('!'), &mut buffer) {
        b"fatal" | b"panic" | b"panicked" | b"segfault" | b"segmentation" | b"emergency" => Severity::Fatal,
        b"error" | b"errors" | b"fail" | b"fails" | b"failed" | b"failing" | b"failure" | b"failures"
        | b"exception" | b"traceback" | b"crash" | b"crashed" | b"abort" | b"aborted" | b"aborting" | b"corrupt"
        | b"corrupted" | b"critical" | b"severe" | b"deadlock" | b"oom" | b"oomkilled" => Severity::Error,
        b"warn" | b"warning" | b"denied" | b"refused" | b"rejected" | b"invalid" | b"illegal" | b"unable"
        | b"cannot" | b"couldn" | b"timeout" | b"timed" | b"unexpected" | b"unexpectedly" | b"unreachable"
        | b"unavailable" | b"unauthorized" | b"forbidden" | b"missing" | b"killed" | b"exceeded" | b"broken"
        | b"lost" | b"bad" | b"undefined" | b"err" | b"retrying" => Severity::Warning,
        _ if matches!(word, "PASS" | "PASSED" | "SKIPPED" | "XFAIL") => Severity::Routine,
        _ if names_an_exception(word) => Severity::Error,
        _ => Severity::Plain,
    }
}

fn of_wide_word(word: &str) -> Severity {
    let has = |parts: &[&str]| parts.iter().any(|part| word.contains(part));
    if has(&["致命", "崩溃", "崩潰"]) {
        Severity::Fatal
    } else if has(&["错误", "錯誤", "失败", "失敗", "异常", "異常", "出错", "エラー", "✕", "✗", "✖", "✘", "❌"])
        || word == "×"
    {
        Severity::Error
    } else if has(&["警告", "超时", "超時", "拒绝", "拒絕", "无法", "無法", "无效", "⚠"]) {
        Severity::Warning
    } else if has(&["✓", "✔", "√"]) {
        Severity::Routine
    } else {
        Severity::Plain
    }
}

/// The level that a message starts with, as in `warning: unused import`.
pub(super) fn leading_level(words: &[&str]) -> Option<Severity> {
    level(words.first().filter(|&&word| word != "I")?)
}

/// A guess at the severity of a message that states none. It puts lines in order, and no total rests on it.
pub(super) fn of_words(words: &[&str]) -> Severity {
    let (mut worst, mut passed) = (Severity::Plain, words.first() == Some(&"ok"));
    passed |= words.first() == Some(&"test") && matches!(words.last(), Some(&"ok" | &"ignored"));
    for word in words {
        let severity = of_word(word);
        worst = worst.max(severity);
        passed |= severity == Severity::Routine;
    }
    if passed && !words.iter().any(|word| word.starts_with("FAIL")) { Severity::Routine } else { worst }
}

pub(super) fn names_an_exception(word: &str) -> bool {
    word.ends_with("Exception") || word.ends_with("Error")
}

const LONGEST_WORD: usize = 12;

/// `word` in lower case, or nothing if it is longer than any that is looked for.
fn lower<'a>(word: &str, buffer: &'a mut [u8; LONGEST_WORD]) -> &'a [u8] {
    let Some(lower) = buffer.get_mut(..word.len()) else { return &[] };
    lower.copy_from_slice(word.as_bytes());
    lower.make_ascii_lowercase();
    lower
}
