//! Takes lines one at a time, and keeps its memory bounded.

use std::collections::HashMap;
use std::collections::hash_map::Entry;

use super::blocks::Blocks;
use super::digest::{Digest, Levels, Line};
use super::ending::{self, LastLine};
use super::header::Header;
use super::rules::Rules;
use super::severity::Severity;
use super::shape::{Shape, Slot};
use super::stated;
use super::stencil::Stencils;
use super::tally::Tally;
use super::tokens::{self, Token, VALUE};
use super::{Hasher, chain};

/// A longer line is folded and quoted by its start.
const LONGEST_LINE: usize = 2_000;
/// With this much in shapes, only a worse line may start another: each severity from a warning up has a quarter more.
const SHAPE_BYTES: usize = 20 << 20;
/// With this much in counted values, the rarest of the largest fields are dropped.
const VALUE_BYTES: usize = 32 << 20;
/// Memory is weighed, and shapes are merged, each time this much text has come.
const TIDY_EVERY_BYTES: usize = 2 << 20;
/// Shapes are merged only once this many are new, or a quarter of all, which keeps the work linear.
const NEW_SHAPES_TO_MERGE: usize = 500;
const ADDRESSES_SHOWN: usize = 5;

/// Folds the lines of one log.
#[derive(Default)]
pub struct Folder {
    /// In the order of their first lines.
    shapes: Vec<Shape>,
    by_key: HashMap<u64, usize, Hasher>,
    rules: Rules,
    stencils: Stencils,
    blocks: Blocks,
    addresses: Tally,
    lines: usize,
    census: Census,
    /// Set by the line that names the columns of a W3C log.
    status_column: Option<usize>,
    unfolded: usize,
    /// The severity of the last line that found no room, and whether it stated that.
    left_out: (Severity, bool),
    shape_bytes: usize,
    shapes_when_merged: usize,
    bytes_since_tidying: usize,
    /// The current line's tokens, and its words with each run of values as one.
    tokens: Vec<Token>,
    words: Vec<u64>,
    digits_matter: bool,
    slots: Vec<Slot>,
}

/// What sort of lines a log has. A line that continues a block, such as a stack frame, is in neither `own` nor its parts.
#[derive(Default)]
struct Census {
    own: usize,
    timed: usize,
    records: usize,
    stating: usize,
    levels: Levels,
    /// Lines that state a failure or read like one.
    suspects: usize,
}

impl Census {
    fn count(&mut self, header: &Header, severity: Severity, is_stated: bool, is_in_block: bool) {
        self.suspects += usize::from(severity >= Severity::Error);
        self.levels.failures += usize::from(is_stated && severity >= Severity::Error);
        self.levels.warnings += usize::from(is_stated && severity == Severity::Warning);
        if !is_in_block {
            self.own += 1;
            self.timed += usize::from(header.message > 0);
            self.records += usize::from(header.is_record());
            self.stating += usize::from(is_stated);
        }
    }

    fn is_most(&self, lines: usize) -> bool {
        lines * 2 > self.own
    }
}

impl Folder {
    /// Takes the next line, without its line end. Empty lines count too, to keep the numbering.
    pub fn push(&mut self, whole: &str) {
        self.lines += 1;
        let line = start_of(whole);
        if line.is_empty() {
            return self.blocks.push_empty();
        }
        let late_level = late_level(whole);
        let (index, header) = match self.stencils.find(line, late_level, &mut self.slots) {
            Some((index, header)) => (Some(index), header),
            None => self.study(line, late_level),
        };
        let (severity, is_stated) = match index {
            Some(index) => (self.shapes[index].severity, self.shapes[index].is_stated),
            None => self.left_out,
        };
        let is_in_block = self.blocks.push(self.lines, line, &header, severity);
        self.census.count(&header, severity, is_stated, is_in_block);
        match index.map(|index| &mut self.shapes[index]) {
            Some(shape) => {
                shape.count_line(self.lines, line, &header, &self.slots);
                shape.in_blocks += usize::from(is_in_block);
            }
            None => self.unfolded += 1,
        }
        if is_stated && severity >= Severity::Warning {
            self.count_addresses(line, &header);
        }
        self.bytes_since_tidying += line.len() + 16 * self.slots.len();
        if self.bytes_since_tidying > TIDY_EVERY_BYTES {
            self.tidy();
        }
    }

    /// Says that the next line is the first of another file, and so continues no block.
    pub fn start_file(&mut self) {
        self.blocks.close();
        self.name_columns(None);
    }

    /// How many lines it has taken.
    pub fn lines(&self) -> usize {
        self.lines
    }

    /// How many of those state trouble.
    pub fn levels(&self) -> Levels {
        self.census.levels
    }

    /// How many state a failure or read like one. This is a guess, and no total to report.
    pub fn suspects(&self) -> usize {
        self.census.suspects
    }

    /// The lines of `end` that most likely say why a run failed, likeliest first. `end` holds the last lines of a log,
    /// from the number `first_line` on. It gives none for a run that went well, or for a service's log.
    pub fn ending(&mut self, end: &str, first_line: usize) -> Vec<LastLine> {
        self.blocks.close();
        let census = &self.census;
        let has_failed = || {
            (census.suspects > 0 && !census.is_most(census.timed))
                || self.blocks.has_failed_test()
                || end.lines().any(ending::is_failed_exit)
        };
        if census.is_most(census.records) || !has_failed() {
            return Vec::new();
        }
        let (mut lines, mut follows) = (Vec::new(), 0);
        for ((text, pattern), number) in end.lines().zip(self.patterns_of(end.lines())).zip(first_line..) {
            // A progress bar draws over what it wrote before.
            let shown = start_of(text.rsplit('\r').next().unwrap_or(text));
            if !shown.is_empty() {
                let severity = pattern.map_or(Severity::Plain, |index| self.shapes[index].severity);
                lines.push(LastLine { line: Line::new(number, shown), follows, pattern, severity });
                follows = number;
            }
        }
        ending::best_first(lines)
    }

    /// The digest of all lines so far.
    pub fn finish(mut self) -> Digest {
        self.merge();
        // Versions and hardware addresses look alike, and were counted too.
        let addresses = self.addresses.commonest(50).into_iter().filter(|counted| tokens::is_address(&counted.value));
        Digest {
            lines: self.lines,
            unfolded: self.unfolded,
            patterns: self.shapes.into_iter().map(Shape::into_pattern).collect(),
            blocks: self.blocks.finish(),
            levels: self.census.is_most(self.census.stating).then_some(self.census.levels),
            addresses: addresses.take(ADDRESSES_SHOWN).collect(),
        }
    }

    /// For lines that were pushed, the position of each one's pattern in the digest.
    pub fn patterns_of<'a>(&mut self, lines: impl IntoIterator<Item = &'a str>) -> Vec<Option<usize>> {
        self.merge();
        let pattern_of = |whole| {
            let header = self.header_of(start_of(whole), late_level(whole));
            self.find(start_of(whole), &header).ok()
        };
        lines.into_iter().map(pattern_of).collect()
    }

    fn header_of(&self, line: &str, late_level: Option<Severity>) -> Header {
        let mut header = Header::of(line);
        if let Some(column) = self.status_column {
            header.stated.status_at = stated::number_in_column(line, column);
            header.level = header.stated.severity(line);
        }
        header.level = late_level.or(header.level);
        header
    }

    fn name_columns(&mut self, status_column: Option<usize>) {
        if std::mem::replace(&mut self.status_column, status_column) != status_column {
            self.stencils.forget();
        }
    }

    /// Finds or starts the shape of a line that is like none that is remembered, and finds its values.
    fn study(&mut self, line: &str, late_level: Option<Severity>) -> (Option<usize>, Header) {
        if let Some(column) = stated::status_column(line) {
            self.name_columns(column);
        }
        let header = self.header_of(line, late_level);
        let index = self.find(line, &header).map_or_else(|key| self.add_shape(key, line, &header), Some);
        Slot::find_all(line, &self.tokens, &mut self.slots);
        if let Some(index) = index.filter(|_| !self.digits_matter) {
            self.stencils.remember(index, &header, &self.slots);
        }
        (index, header)
    }

    /// Cuts `line` into tokens, and gives the position of its shape, or else the key of a new one.
    fn find(&mut self, line: &str, header: &Header) -> Result<usize, u64> {
        self.digits_matter = tokens::cut(line, header.message, &mut self.tokens);
        let seed = seed_of(header);
        loop {
            self.words.clear();
            self.words.extend(self.tokens.iter().map(|token| token.word));
            self.words.dedup_by(|a, b| *a == VALUE && *b == VALUE);
            let key = self.words.iter().copied().fold(seed, chain);
            if let Some(&index) = self.by_key.get(&key) {
                return Ok(index);
            }
            let token_at = |position: usize| {
                let runs = self.tokens.chunk_by(|a, b| a.word == VALUE && b.word == VALUE);
                runs.take(position).map(<[Token]>::len).sum::<usize>()
            };
            let text_of = |position| &line[self.tokens[token_at(position)].span.clone()];
            let token = token_at(self.rules.next_value(seed, &self.words, text_of).ok_or(key)?);
            self.tokens[token].word = VALUE;
        }
    }

    fn add_shape(&mut self, key: u64, line: &str, header: &Header) -> Option<usize> {
        if self.shape_bytes > SHAPE_BYTES && self.unfolded == 0 && self.shapes.len() > self.shapes_when_merged * 21 / 20
        {
            // The last chance to make room. It changes the rules, so the line is looked for again.
            self.merge();
            return self.find(line, header).map_or_else(|key| self.add_shape(key, line, header), Some);
        }
        let shape = Shape::new(seed_of(header), self.lines, line, header, &self.tokens);
        let quarters = (shape.severity as usize).saturating_sub(Severity::Plain as usize);
        if self.shape_bytes > SHAPE_BYTES + quarters * SHAPE_BYTES / 4 {
            self.left_out = (shape.severity, shape.is_stated);
            return None;
        }
        self.shape_bytes += shape.bytes();
        self.by_key.insert(key, self.shapes.len());
        self.shapes.push(shape);
        Some(self.shapes.len() - 1)
    }

    /// Counts each address once for the line.
    fn count_addresses(&mut self, line: &str, header: &Header) {
        let values = self.slots.iter().filter_map(|slot| slot.address(line));
        let values = header
            .origin
            .clone()
            .map(|span| &line[span])
            .filter(|origin| tokens::may_be_address(origin))
            .into_iter()
            .chain(values);
        let mut seen = [""; 8];
        for (position, address) in values.take(seen.len()).enumerate() {
            if !seen.contains(&address) {
                self.addresses.add(address, 1);
            }
            seen[position] = address;
        }
    }

    fn tidy(&mut self) {
        self.bytes_since_tidying = 0;
        if self.shapes.len() > self.shapes_when_merged + NEW_SHAPES_TO_MERGE.max(self.shapes_when_merged / 4) {
            self.merge();
        }
        let mut tallies: Vec<_> =
            self.shapes.iter_mut().flat_map(Shape::tallies).chain([&mut self.addresses]).collect();
        let mut bytes: usize = tallies.iter().map(|tally| tally.bytes()).sum();
        if bytes <= VALUE_BYTES {
            return;
        }
        tallies.sort_by_key(|tally| std::cmp::Reverse(tally.bytes()));
        for tally in tallies {
            if bytes <= VALUE_BYTES / 2 {
                break;
            }
            bytes -= tally.bytes();
            tally.shrink((tally.len() / 8).max(3));
            bytes += tally.bytes();
        }
    }

    /// Merges shapes until no rule is left to learn. Once a line has been left out, shapes stay as
    /// they are: a wider pattern might have matched that line, and its count would be short.
    fn merge(&mut self) {
        while self.unfolded == 0 && self.shapes.len() != self.shapes_when_merged && self.rules.learn(&self.shapes) {
            self.by_key.clear();
            self.stencils.forget();
            let room = Vec::with_capacity(self.shapes.len());
            for shape in std::mem::replace(&mut self.shapes, room) {
                self.put_back(shape);
            }
            self.shapes_when_merged = 0;
        }
        self.shapes_when_merged = self.shapes.len();
        self.shape_bytes = self.shapes.iter().map(Shape::bytes).sum();
    }

    fn put_back(&mut self, mut shape: Shape) {
        loop {
            self.words.clear();
            self.words.extend(shape.parts.iter().map(|part| part.word));
            let Some(position) = self.rules.next_value(shape.seed, &self.words, |at| shape.text_of(at)) else { break };
            shape.make_value(position);
        }
        match self.by_key.entry(self.words.iter().copied().fold(shape.seed, chain)) {
            Entry::Occupied(known) => self.shapes[*known.get()].absorb(shape),
            Entry::Vacant(free) => {
                free.insert(self.shapes.len());
                self.shapes.push(shape);
            }
        }
    }
}

fn start_of(line: &str) -> &str {
    line[..line.floor_char_boundary(LONGEST_LINE)].trim_ascii_end()
}

/// The level of a line that is folded only by its start. In JSON it may come after a long message.
fn late_level(whole: &str) -> Option<Severity> {
    (whole.len() > LONGEST_LINE).then(|| Header::of(whole).level)?
}

/// One message at two levels of trouble is two patterns.
fn seed_of(header: &Header) -> u64 {
    header.level.map_or(7, |level| level as u64 + 2)
}
