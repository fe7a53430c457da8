//! Keeps a stack trace, a compiler's diagnostic or a failed test's output together.

use super::digest::Line;
use super::header::Header;
use super::severity::Severity;
use super::{chain, hash_of};

/// How many different blocks are kept of each severity.
const MOST_BLOCKS: usize = 100;
/// Frames say little, so an excerpt has only one for each this many bytes of its room.
const BYTES_FOR_A_FRAME: usize = 250;
const LINES_KEPT: usize = 48;
/// A block that has not ended by now was misjudged, and must not swallow the rest of the log.
const LONGEST_BLOCK: usize = 5_000;

/// Lines that belong together and speak of one failure or warning.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Block {
    /// The worst of its lines.
    pub severity: Severity,
    /// How many blocks of the log differ from it only in their digits. For a failed test, how many have its cause.
    pub count: usize,
    /// Whether it is the output of a failed test.
    pub is_test: bool,
    /// The number of its last line.
    pub end: usize,
    /// Its most telling lines, in order, each with how telling it is.
    lines: Vec<(u8, Line)>,
    key: u64,
}

impl Block {
    pub(super) fn lines_mut(&mut self) -> impl Iterator<Item = &mut Line> {
        self.lines.iter_mut().map(|(_, line)| line)
    }

    /// The line that opens it.
    pub fn first(&self) -> Option<&Line> {
        self.lines.first().map(|(_, line)| line)
    }

    /// The line that most likely says why, if one stands out.
    pub fn cause(&self) -> Option<&Line> {
        let telling = || self.lines.iter().filter(|(weight, _)| *weight == TELLING).map(|(_, line)| line);
        let starting = |start: &'static str| move |line: &&Line| line.text.trim_start().starts_with(start);
        // Rust and TAP give the message on a line of its own.
        let announces = |text: &str| (text.contains("panicked") && text.ends_with(':')) || text.ends_with("error: |-");
        let announced = self.lines.iter().position(|(_, line)| announces(&line.text));
        let message = announced.and_then(|at| self.lines.get(at + 1)).map(|(_, line)| line);
        message
            .or_else(|| telling().find(|line| starting("error: '")(line) || starting("error: \"")(line)))
            .or_else(|| telling().rfind(starting("Caused by")))
            .or_else(|| telling().find(starting("E ")))
            .or_else(|| telling().rfind(|line| line.text.contains("Error: ") || line.text.contains("Exception: ")))
            .or_else(|| telling().find(|line| !is_quoted_code(&line.text)))
    }

    /// Whether `line` lies within it.
    pub fn holds(&self, line: &Line) -> bool {
        self.first().is_some_and(|first| (first.number..=self.end).contains(&line.number))
    }

    /// Its most telling lines within about `chars` bytes, in order.
    pub fn excerpt(&self, chars: usize) -> Vec<&Line> {
        let mut best_first: Vec<_> = self.lines.iter().collect();
        best_first.sort_by_key(|(weight, _)| std::cmp::Reverse(*weight));
        let (mut chosen, mut used, mut frames) = (Vec::new(), 0, 0);
        for (weight, line) in best_first {
            frames += usize::from(*weight == FRAME);
            if *weight == FRAME && frames > chars / BYTES_FOR_A_FRAME {
                continue;
            }
            used += line.text.len().min(chars / 3) + 1;
            if used > chars && chosen.len() >= 2 {
                break;
            }
            chosen.push(line);
        }
        chosen.sort_by_key(|line| line.number);
        chosen
    }

    /// A hash of the cause and of what is compared under it, without the test's name or its code.
    fn key_of_cause(&self) -> Option<u64> {
        let cause = self.cause()?;
        let under = self.lines.iter().skip_while(|(_, line)| line.number <= cause.number).take(2);
        let under = under.filter(|(_, line)| starts_a_cause(line.text.trim_start()) && !is_quoted_code(&line.text));
        Some(under.map(|(_, line)| key_of(&line.text)).fold(key_of(&cause.text), chain))
    }

    fn keep(&mut self, weight: u8, number: usize, text: &str) {
        if self.lines.len() == LINES_KEPT {
            let weakest = (0..LINES_KEPT).rev().min_by_key(|&at| self.lines[at].0).unwrap_or_default();
            // A cause comes last, so among telling lines a newer one takes the place of the one before.
            if self.lines[weakest].0 >= weight && weight < TELLING {
                return;
            }
            self.lines.remove(weakest);
        }
        self.lines.push((weight, Line { number, text: text.to_owned() }));
    }
}

const OPENING: u8 = 5;
const TELLING: u8 = 4;
const AFTER_TELLING: u8 = 3;
const ORDINARY: u8 = 2;
const FRAME: u8 = 1;

/// What ends a block.
#[derive(Clone, Copy, Default, PartialEq)]
enum Extent {
    /// A test's output, which runs to the next heading.
    Section,
    /// A test's output that is indented under its heading, with empty lines.
    Bullet,
    /// A logger's record, which runs to the next line with a time.
    Record,
    /// Indented lines, up to an empty one.
    #[default]
    Indented,
}

#[derive(Default)]
pub(super) struct Blocks {
    kept: Vec<Block>,
    is_open: bool,
    /// Most severe lines stand alone, so the opening one waits here until a second line comes.
    opening: Line,
    block: Block,
    extent: Extent,
    indent: usize,
    is_in_traceback: bool,
    lines_since_telling: usize,
}

impl Blocks {
    pub fn push_empty(&mut self) {
        if self.extent == Extent::Indented {
            self.close();
        }
    }

    /// Says whether the line continues a block.
    pub fn push(&mut self, number: usize, line: &str, header: &Header, severity: Severity) -> bool {
        // A CI service puts a time before each line of a tool's output.
        let body = match header.time_end {
            Some(end) if header.level.is_none() => line[end..].strip_prefix(' ').unwrap_or(&line[end..]),
            _ => line,
        };
        let text = body.trim_ascii_start();
        if text.is_empty() {
            self.push_empty();
            return false;
        }
        let (indent, heading) = (body.len() - text.len(), heading(text));
        let is_passed_test = severity == Severity::Routine && self.extent == Extent::Indented;
        if self.is_open && heading.is_none() && !is_passed_test && self.continues(number, text, indent, header) {
            self.add(number, line, text, severity);
            return true;
        }
        self.close();
        if heading.is_some() || severity >= Severity::Warning {
            let is_record = header.time_end.is_some() && header.level.is_some();
            self.extent = heading.unwrap_or(if is_record { Extent::Record } else { Extent::Indented });
            self.block.severity = if heading.is_some() { Severity::Error } else { severity };
            (self.is_open, self.indent, self.lines_since_telling) = (true, indent, 0);
            self.is_in_traceback = text.starts_with("Traceback");
            self.opening.set(number, line);
        }
        false
    }

    fn continues(&mut self, number: usize, text: &str, indent: usize, header: &Header) -> bool {
        let length = number - self.opening.number;
        match self.extent {
            _ if length > LONGEST_BLOCK => false,
            Extent::Section => !text.starts_with("====") && text != "failures:" && !text.starts_with("test result:"),
            Extent::Bullet => indent > self.indent,
            Extent::Record => header.message == 0,
            Extent::Indented if indent > self.indent => true,
            // Python names the exception after the frames, and Rust gives a panic's message after its place.
            Extent::Indented => {
                std::mem::take(&mut self.is_in_traceback)
                    || (length == 1 && self.opening.text.ends_with(':') && self.opening.text.contains("panicked"))
                    || ["Caused by", "note:", "help:", "stack backtrace", "..."]
                        .iter()
                        .any(|start| text.starts_with(start))
                    || is_code(text)
            }
        }
    }

    fn add(&mut self, number: usize, line: &str, text: &str, severity: Severity) {
        if self.block.lines.is_empty() {
            self.block.key = key_of(&self.opening.text);
            self.block.lines.push((OPENING, self.opening.clone()));
        }
        self.lines_since_telling += 1;
        let weight = if !text.contains(char::is_alphanumeric) {
            0
        } else if is_frame(text) {
            // The first frame says where it happened.
            if self.lines_since_telling == 1 { AFTER_TELLING } else { FRAME }
        } else if (severity >= Severity::Error && !is_code(text)) || starts_a_cause(text) || self.is_difference(text) {
            self.lines_since_telling = 0;
            self.block.key = chain(self.block.key, key_of(text));
            TELLING
        } else if self.lines_since_telling <= 3 {
            AFTER_TELLING
        } else {
            ORDINARY
        };
        if weight == TELLING && self.block.severity == Severity::Warning && self.extent == Extent::Record {
            self.block.severity = severity.clamp(Severity::Warning, Severity::Error);
        }
        self.block.keep(weight, number, line);
        self.block.end = number;
    }

    /// A line of the comparison under a failed test.
    fn is_difference(&self, text: &str) -> bool {
        self.extent == Extent::Bullet
            && ["+ ", "- ", "expected:", "actual:"].iter().any(|start| text.starts_with(start))
    }

    pub fn close(&mut self) {
        if !std::mem::take(&mut self.is_open) || self.block.lines.is_empty() {
            return;
        }
        let is_test = matches!(self.extent, Extent::Section | Extent::Bullet);
        let mut block = Block { count: 1, is_test, ..std::mem::take(&mut self.block) };
        if is_test {
            block.key = block.key_of_cause().unwrap_or(block.key);
        }
        if let Some(known) = self.kept.iter_mut().find(|known| known.key == block.key) {
            known.count += 1;
            return;
        }
        let is_alike = |known: &Block| (known.severity, known.is_test) == (block.severity, block.is_test);
        if self.kept.iter().filter(|known| is_alike(known)).count() < MOST_BLOCKS {
            self.kept.push(block);
        }
    }

    pub fn has_failed_test(&self) -> bool {
        self.kept.iter().any(|block| block.is_test)
    }

    pub fn finish(mut self) -> Vec<Block> {
        self.close();
        self.kept
    }
}

/// How the output under `text` ends, if that is the heading of a failed test in Cargo, pytest, Jest or TAP.
fn heading(text: &str) -> Option<Extent> {
    let is_cargo = text.starts_with("---- ") && text.ends_with(" stdout ----");
    let is_pytest = text.starts_with("__") && text.ends_with("__") && {
        let name = text.trim_matches('_');
        name.starts_with(' ') && name.ends_with(' ') && name.contains(char::is_alphanumeric)
    };
    if is_cargo || is_pytest {
        return Some(Extent::Section);
    }
    ((text.starts_with("● ") && text != "● Console") || text.starts_with("not ok ")).then_some(Extent::Bullet)
}

/// A line of source code under its number.
fn is_code(text: &str) -> bool {
    text.trim_start_matches(|c: char| c.is_ascii_digit()).starts_with(" |")
}

/// The line of code that a tool points at, or its place.
fn is_quoted_code(text: &str) -> bool {
    text.trim_start().starts_with('>') || text.trim_start().starts_with("-->")
}

fn is_frame(text: &str) -> bool {
    let numbered = text.trim_start_matches(|c: char| c.is_ascii_digit());
    text.starts_with("at ")
        || text.starts_with("File \"")
        || text.contains("RUST_BACKTRACE")
        || text == "stack backtrace:"
        || (numbered.len() < text.len() && numbered.starts_with(": "))
}

fn starts_a_cause(text: &str) -> bool {
    ["Caused by", "> ", "--> ", "Expected", "Received", "expect(", "left:", "right:", "location:"]
        .iter()
        .any(|start| text.starts_with(start))
}

/// A hash that ignores digits, so that times and ids do not tell blocks apart.
fn key_of(text: &str) -> u64 {
    text.as_bytes().split(u8::is_ascii_digit).filter(|piece| !piece.is_empty()).map(hash_of).fold(0, chain)
}
