//! Fuzz targets. Each panics if its input breaks a promise. `fuzz/run` runs them, and the tests replay `fuzz/seeds`.

mod computing;
mod counted;
mod looks;

use std::sync::{Arc, Mutex};

use delegate_backend_codebuddy::{Answer, Event};
use delegate_backend_mock::Mock;
use delegate_core::{
    Assignment, Citation, Code, Delegate, Draft, Kind, Outcome, Settings, Stage, Store, Task, Worker, chat,
    mask_source, verify,
};
use delegate_process::JsonLines;

/// One target.
pub type Target = fn(&[u8]);

/// Every target, by the name of its folder of seeds.
pub const TARGETS: [(&str, Target); 13] = [
    ("figures", figures),
    ("mask", mask),
    ("formats", formats),
    ("documents", documents),
    ("reply", reply),
    ("stream", stream),
    ("quotes", quotes),
    ("split", split),
    ("log", counted::log),
    ("table", counted::table),
    ("search", search),
    ("looks", looks::looks),
    ("computing", computing::computing),
];

/// Runs one task, with no cache and no limit on calls.
fn run(worker: impl Worker + 'static, settings: Settings, task: &Task) -> delegate_core::Result<Outcome> {
    thread_local! {
        static RUNTIME: tokio::runtime::Runtime = tokio::runtime::Builder::new_current_thread().enable_time().build().unwrap();
        static STORE: Store = Store::in_memory().unwrap();
    }
    let settings = Settings { concurrency: 1, cache_hours: 0, daily_call_limit: 1 << 40, ..settings };
    let delegate = Delegate::builder(worker).settings(settings).store(STORE.with(Store::clone)).build().unwrap();
    let outcome = RUNTIME.with(|runtime| runtime.block_on(delegate.run(task)));
    delegate.store().prune(0).unwrap();
    // A panic inside a task is caught, and comes back as one of these.
    assert!(
        outcome.as_ref().err().is_none_or(|error| !matches!(error.code, Code::Io | Code::WorkerFailed)),
        "{outcome:?}"
    );
    outcome
}

/// Any bytes give an error, or a document whose places and sections lie within its text.
/// They are also read as the content of a PDF's page, which a fuzzer would seldom get to by itself.
fn documents(bytes: &[u8]) {
    use delegate_core::Reader;
    let head = "%PDF-1.4\n1 0 obj<</Type/Catalog/Pages 2 0 R>>endobj 2 0 obj<</Type/Pages/Kids[3 0 R]>>endobj \
                3 0 obj<</Type/Page/Contents 4 0 R>>endobj 4 0 obj<</Length ";
    let (head, tail) = (format!("{head}{}>>stream\n", bytes.len()), b"\nendstream endobj trailer<</Root 1 0 R>>%%EOF");
    let page = [head.as_bytes(), bytes, tail].concat();
    for (name, bytes) in [("a.doc", bytes), ("a.html", bytes), ("a.ipynb", bytes), ("a.pdf", &page)] {
        let Ok(document) = delegate_documents::Documents.read(name, bytes.to_vec()) else { continue };
        let lines = document.text.lines().count();
        assert!(document.places.is_sorted_by(|a, b| a.0 < b.0) && document.places.iter().all(|place| place.0 <= lines));
        assert!(document.outline.iter().all(|section| section.line < section.end_line && section.end_line <= lines));
    }
}

/// Masking keeps every line, and gives back exactly what it took. Each name leads to another parser of tables.
fn mask(bytes: &[u8]) {
    let text = String::from_utf8_lossy(bytes);
    for name in ["a", "a.csv", "a.json", "a.jsonl", "a.md", "a.html", "a.py"] {
        let masked = mask_source(name, text.to_string());
        assert_eq!(masked.text.matches('\n').count(), text.matches('\n').count());
        assert_eq!(masked.restore(&masked.text), text);
    }
}

/// Any reply gives a draft or a known error.
fn reply(bytes: &[u8]) {
    let reply = String::from_utf8_lossy(bytes);
    for kind in [Kind::Extract, Kind::Translate, Kind::CodeDraft] {
        match chat::read_reply(&Assignment::new(kind, "When?", []), &reply) {
            Ok(draft) => assert!(kind.is_reading() || reply.contains(&draft.answer.unwrap())),
            Err(error) => assert!(matches!(error.code, Code::EmptyReply | Code::ReplyCut | Code::MalformedReply)),
        }
    }
}

/// Any output of an agent's program gives a reply or an error, however it is divided into reads.
fn stream(bytes: &[u8]) {
    let read = |piece: usize| {
        let mut reader = JsonLines::new(&delegate_backend_codebuddy::CLI, 1 << 20);
        let (mut codebuddy, mut claude) = (Answer::default(), delegate_backend_claude::Answer::default());
        let mut codex = delegate_backend_codex::Turn::new("t".into(), None);
        let mut seen = String::new();
        for piece in bytes.chunks(piece) {
            reader.feed(piece);
            while let Some(event) = reader.next_event()? {
                seen +=
                    &format!("{:?}", [claude.follow(&event), codex.follow(&event), codebuddy.follow(Event::of(event))]);
            }
        }
        Ok::<_, delegate_core::WorkerError>(seen)
    };
    assert_eq!(read(usize::MAX), read(1 + bytes.len() % 17));
}

/// The first line is a quote and the rest its source. Evidence is the source's own text at its line,
/// and has every digit that the quote has.
fn quotes(bytes: &[u8]) {
    let text = String::from_utf8_lossy(bytes);
    let Some((quote, source)) = text.split_once('\n') else { return };
    for name in ["a.md", "a.log", "a.rs", "a.html", "a.csv"] {
        let passages = Assignment::new(Kind::Extract, "When?", [(name, source)]).passages;
        let source = passages[0].text();
        let cite = |quote: &str| Citation::new(name, quote);
        let digits = |text: &str| text.chars().filter(char::is_ascii_digit).collect::<String>();
        for evidence in verify(&passages, &[cite(quote), cite(quote)]).0 {
            let lines: Vec<_> = source.split('\n').collect();
            assert!(lines[evidence.line - 1..evidence.end_line].join("\n").contains(&evidence.quote));
            assert!(evidence.occurrences > 0 && !evidence.quote.is_empty());
            // Marks may hold digits of their own, as an address or an escape does.
            let has_marks = text.contains(['[', '<', '&', '\\', '\x1b', '`']);
            assert!(!source.is_ascii() || has_marks || digits(&evidence.quote).contains(&digits(quote)));
        }
        assert!(!source.contains(char::is_alphanumeric) || !verify(&passages, &[cite(source)]).0.is_empty());
    }
}

/// Any text supports its own figures.
fn figures(bytes: &[u8]) {
    let text = String::from_utf8_lossy(bytes);
    assert_eq!(delegate_core::Figures::of([&*text]).missing(&text), []);
}

/// Reading sends every character in parts that fit, and a model that echoes translates to the source itself.
fn split(bytes: &[u8]) {
    let text = String::from_utf8_lossy(bytes);
    let text = text.trim_start_matches('\u{FEFF}');
    if text.trim().is_empty() {
        return;
    }
    let part_chars = 100 + bytes.len() % 50;
    let parts = Arc::new(Mutex::new(Vec::new()));
    let seen = parts.clone();
    let worker = Mock::answering(move |assignment| {
        let text = assignment.passages[0].text();
        if assignment.kind.is_reading() {
            seen.lock().unwrap().extend((assignment.stage == Stage::Reading).then(|| text.to_owned()));
            return Ok(Draft::default());
        }
        Ok(Draft::answer(text))
    });
    let (worker, settings) = (Arc::new(worker), Settings { part_chars, ..Settings::default() });
    let run = |kind| run(worker.clone(), settings.clone(), &Task::new(kind, "Go").text(text)).unwrap();

    let masked = mask_source("text", text.to_owned());
    assert_eq!(run(Kind::Translate).answer, masked.text);
    assert_eq!(masked.restore(&masked.text), text);
    run(Kind::Extract);
    let read = Assignment::new(Kind::Extract, "Go", [("text", text)]).passages;
    let (read, mut covered) = (read[0].text(), 0);
    for part in parts.lock().unwrap().iter() {
        assert!(part.chars().count() <= part_chars);
        covered =
            (0..=covered).rev().find(|&start| read.get(start..start + part.len()) == Some(part)).unwrap() + part.len();
    }
    assert_eq!(covered, read.len());
}

/// In every format, a file comes back whole from its own segments, and still parses with the first line added to each.
fn formats(bytes: &[u8]) {
    use delegate_formats::{Format, Freedom, Skeleton};
    let text = String::from_utf8_lossy(bytes);
    let Some((added, source)) = text.split_once('\n') else { return };
    for format in ["a.md", "a.html", "a.json", "a.yml", "a.po", "a.properties", "a.srt", "a.txt"].map(Format::of) {
        for freedom in [Freedom::Words, Freedom::Prose] {
            let Ok(skeleton) = Skeleton::parse(source, format, freedom) else { continue };
            let filled = |added: &str| {
                let texts = skeleton.segments().iter().map(|segment| Some(segment.text(source).to_owned() + added));
                skeleton.fill(source, &texts.collect::<Vec<_>>(), &Default::default()).text
            };
            assert!(filled("") == source || format == Format::Gettext);
            Skeleton::parse(&filled(added), format, freedom).unwrap();
        }
    }
}

/// The first line is a question and the rest a source. Every excerpt is a piece of the source.
fn search(bytes: &[u8]) {
    use delegate_search::excerpts::{Order, best};

    let text = String::from_utf8_lossy(bytes);
    let Some((question, source)) = text.split_once('\n') else { return };
    let query = delegate_search::Query::new(question, &[""; 0]);
    let sources = ["a.md", "a.rs", "a.log", question].map(|name| delegate_search::Text::new(name, source));
    assert!(best(&query, &sources, Order::Any, 4_000).into_iter().all(|excerpt| source.get(excerpt.range).is_some()));
}

#[cfg(test)]
mod tests {
    use std::fs;

    #[test]
    fn every_seed_keeps_its_promises() {
        for (name, target) in super::TARGETS {
            let seeds = fs::read_dir(format!("{}/seeds/{name}", env!("CARGO_MANIFEST_DIR"))).unwrap();
            assert!(seeds.map(|seed| target(&fs::read(seed.unwrap().path()).unwrap())).count() > 0, "{name}");
        }
    }
}
