//! Finds the answers to generated questions in whatever text it is given.

use delegate_core::chat::marked_texts;
use serde_json::{Value, json};

use crate::generate::PHRASEBOOKS;
use crate::generate::phrasebook::{Genre, Phrasebook, fill};
use crate::task::Pack;

/// What the text says about one question.
struct Finding<'a> {
    id: &'a str,
    values: Vec<&'a str>,
    evidence: Vec<Value>,
}

/// What a question asks about, in its own words.
struct Topic {
    genre: &'static Genre,
    subject: String,
    /// A ticket has one attribute, which has no name.
    attributes: Vec<&'static str>,
}

impl Topic {
    fn of(book: &'static Phrasebook, question: &str) -> Option<Self> {
        let numbers = question.split(|c: char| !c.is_ascii_digit());
        let tickets = numbers.map(|number| fill(book.ticket, &[("number", number)]));
        if let Some(subject) = tickets.filter(|name| question.contains(name)).max_by_key(String::len) {
            return Some(Self { genre: &book.tickets, subject, attributes: vec![""] });
        }
        let project = book.projects.iter().find(|name| question.contains(*name))?;
        let attributes = book.attributes.iter().map(|(name, _)| *name).filter(|name| question.contains(name));
        Some(Self { genre: &book.meetings, subject: (*project).to_owned(), attributes: attributes.collect() })
    }

    fn is_named_in(&self, sentence: &str) -> bool {
        sentence.contains(&self.subject) && self.attributes.iter().any(|attribute| sentence.contains(attribute))
    }
}

/// What a search for the questions' own words prints: each sentence that has them, after its file's name.
pub(super) fn search(prompt: &str, pack: &Pack) -> String {
    let mut topics = Vec::new();
    for (_, question) in questions(prompt) {
        topics.extend(PHRASEBOOKS.iter().filter_map(|book| Topic::of(book, question)));
    }
    let mut matches = String::new();
    for (name, text) in &pack.files {
        for sentence in text.split_inclusive(['.', '。', '\n']) {
            if topics.iter().any(|topic| topic.is_named_in(sentence)) {
                matches += &format!("{name}: {}\n", sentence.trim());
            }
        }
    }
    matches
}

/// A lead's final message for the questions in `prompt`, from the `text` that it has seen.
pub fn answer(prompt: &str, text: &str) -> String {
    let answers = findings(prompt, text).map(|Finding { id, values, evidence }| {
        json!({"id": id, "answer": (!values.is_empty()).then(|| values.join("; ")), "evidence": evidence})
    });
    json!({"answers": answers.collect::<Vec<_>>(), "uncertainties": []}).to_string()
}

/// A worker's reply to a prompt of `delegate`.
pub fn worker_reply(prompt: &str) -> String {
    let (texts, instruction) = marked_texts(prompt);
    let sources = texts.iter().filter(|marked| marked.role == "source");
    let text: String = sources.map(|source| format!("{}\n{}\n", source.name, source.text)).collect();
    let found: Vec<_> = findings(instruction, &text).filter(|finding| !finding.values.is_empty()).collect();
    let lines: Vec<_> = found.iter().map(|finding| format!("{}: {}", finding.id, finding.values.join("; "))).collect();
    let evidence: Vec<_> = found.iter().flat_map(|finding| &finding.evidence).collect();
    json!({"answer": (!lines.is_empty()).then(|| lines.join("\n")), "evidence": evidence}).to_string()
}

/// The lines of a prompt that are questions, each with its id.
pub(super) fn questions(prompt: &str) -> impl Iterator<Item = (&str, &str)> {
    let lines = prompt.lines().filter_map(|line| line.trim_start_matches("Instruction: ").split_once(": "));
    lines.filter(|(id, _)| id.strip_prefix('q').is_some_and(|number| number.parse::<u32>().is_ok()))
}

fn findings<'a>(prompt: &'a str, text: &'a str) -> impl Iterator<Item = Finding<'a>> {
    questions(prompt).map(move |(id, question)| {
        let statements = PHRASEBOOKS.iter().flat_map(|book| statements(book, question, text));
        let (values, evidence) = statements.unzip();
        Finding { id, values, evidence }
    })
}

/// For each topic of a question, the value that holds and the citation for it.
fn statements<'a>(book: &'static Phrasebook, question: &str, text: &'a str) -> Vec<(&'a str, Value)> {
    let Some(Topic { genre, subject, attributes }) = Topic::of(book, question) else { return Vec::new() };
    let found = attributes.into_iter().filter_map(|attribute| {
        let topic = [("subject", subject.as_str()), ("attribute", attribute)];
        let (value, citation) =
            [genre.changed, genre.stated].iter().find_map(|form| find(&fill(form, &topic), text))?;
        let category = book.categories.iter().find(|(_, complaints)| complaints.contains(&value));
        Some((category.map_or(value, |(label, _)| label), citation))
    });
    found.collect()
}

/// The value in the first sentence of this form. Its source is the file name that was last seen before it.
fn find<'a>(form: &str, text: &'a str) -> Option<(&'a str, Value)> {
    let (opening, closing) = form.split_once("{value}")?;
    let (before, rest) = text.split_once(opening)?;
    let (value, _) = rest.split_once(closing)?;
    let stem = before.rsplit_once(".md").and_then(|(head, _)| head.rsplit(char::is_whitespace).next());
    let source = stem.map(|stem| format!("{stem}.md")).unwrap_or_default();
    Some((value, json!({"source": source, "quote": format!("{opening}{value}{closing}")})))
}
