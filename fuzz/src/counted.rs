//! The targets for logs and tables.

use delegate_backend_mock::Mock;
use delegate_core::{Code, Delegate, Kind, Task};
use delegate_search::logs::{Folder, Watch, is_log};

/// Every line that is not empty is counted once, and what is quoted stands at its line.
pub fn log(bytes: &[u8]) {
    let text = String::from_utf8_lossy(bytes);
    let lines: Vec<&str> = text.lines().collect();
    let question = lines.first().copied().unwrap_or_default();
    is_log(&text);
    let (mut folder, mut watch) = (Folder::default(), Watch::new(&[], question));
    lines.iter().for_each(|line| folder.push(line));
    watch.scan(&text, 1);
    for last in folder.ending(&text, 1) {
        assert!(lines[last.line.number - 1].contains(&last.line.text));
    }
    let (digest, matches) = (folder.finish(), watch.finish());

    let counted = digest.patterns.iter().map(|pattern| pattern.count).sum::<usize>() + digest.unfolded;
    let has_text = |line: &&&str| !line[..line.floor_char_boundary(2_000)].trim_ascii().is_empty();
    assert_eq!(counted, lines.iter().filter(has_text).count());
    let of_patterns = digest.patterns.iter().flat_map(|pattern| [&pattern.first, &pattern.last]);
    let of_blocks = digest.blocks.iter().flat_map(|block| block.excerpt(500));
    for line in of_patterns.chain(of_blocks).chain(matches.iter().flat_map(|matches| &matches.lines)) {
        assert!(lines[line.number - 1].starts_with(&line.text));
    }
    digest.ranked();
}

/// Any text is refused with a reason, or each of its rows is answered or named and the table can be written.
pub fn table(bytes: &[u8]) {
    let text = String::from_utf8_lossy(bytes);
    let delegate = Delegate::builder(Mock::default()).build().unwrap();
    let task = Task::new(Kind::Classify, "Sort").labels(["a", "b"]).rows().text(text.clone());
    let runtime = tokio::runtime::Builder::new_current_thread().enable_time().build().unwrap();
    match runtime.block_on(delegate.run(&task)) {
        Ok(outcome) => {
            assert!(outcome.items.len() == outcome.coverage.rows.unwrap().rows || !outcome.problems.is_empty());
            assert_eq!(outcome.totals.values().sum::<usize>(), outcome.items.len());
            let stored = delegate.result(&outcome.id.unwrap()).unwrap();
            for name in ["a.csv", "a.jsonl"] {
                delegate.table(&stored, Some(&text), name).unwrap();
            }
        }
        Err(error) => assert!(matches!(error.code, Code::InvalidArgument | Code::NoSources | Code::InputTooLarge)),
    }
}
