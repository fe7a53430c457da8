//! Gathers glyphs into spans: words that were drawn one after another along one line.
//!
//! Distances here and in the later steps are in ems, which are multiples of the size of the type.

use hayro_font::kurbo::{Point, Vec2};

use super::fonts::UNKNOWN;
use super::words::{accented, is_cjk};

/// A wider gap is a space.
pub(super) const SPACE_EMS: f32 = 0.12;
/// A wider gap may part two cells or two columns.
pub(super) const BREAK_EMS: f32 = 0.8;

/// The stroke that turns = into ≠.
const NOT: char = '\u{338}';

/// Text on one line. The page is turned so that it runs from `left` to `right`, and `y` grows downwards.
#[derive(Clone, Debug)]
pub(super) struct Span {
    pub text: String,
    pub left: f32,
    pub right: f32,
    /// The baseline.
    pub y: f32,
    pub size: f32,
    pub is_bold: bool,
    /// Drawn with no ink, as recognised text over a scan is.
    pub is_invisible: bool,
    /// Its direction on the page, in steps of 15 degrees.
    pub angle: i8,
    /// Its place in the order of drawing.
    pub order: usize,
}

/// Where a string starts and how it is set.
pub(super) struct Pen {
    start: Span,
    /// The length on the page of one unit of the text's space.
    unit: f64,
}

impl Pen {
    pub fn new(origin: Point, forward: Vec2, size: f64, is_bold: bool, is_invisible: bool) -> Self {
        // A scan's recognised lines are each a little askew, but belong together.
        let angle = (forward.atan2().to_degrees() / 15.0).round().rem_euclid(24.0);
        let along = Vec2::from_angle((angle * 15.0).to_radians());
        let (left, y) = (origin.to_vec2().dot(along) as f32, origin.to_vec2().cross(along) as f32);
        let size = (size as f32).max(0.1);
        let angle = angle as i8;
        let start = Span { text: String::new(), left, right: left, y, size, is_bold, is_invisible, angle, order: 0 };
        Self { start, unit: forward.hypot() }
    }
}

#[derive(Default)]
pub(super) struct Spans {
    pub all: Vec<Span>,
    pub glyphs: usize,
    pub unknown_glyphs: usize,
    /// The left edge, baseline and size of the last glyph.
    last: (f32, f32, f32),
    /// Where a space starts that was drawn since then.
    space: Option<f32>,
}

impl Spans {
    /// Adds a glyph that lies `travelled` beyond the pen.
    pub fn add(&mut self, pen: &Pen, travelled: f64, width: f64, text: &str) {
        let Span { y, size, is_bold, .. } = pen.start;
        let left = pen.start.left + (travelled * pen.unit) as f32;
        let right = left + (width * pen.unit).max(0.0) as f32;
        if !(right + y + size).is_finite() {
            return;
        }
        if text == " " {
            self.space.get_or_insert(left);
            return;
        }
        let (last_left, last_y, last_size) = std::mem::replace(&mut self.last, (left, y, size));
        let space = self.space.take();
        self.glyphs += 1;
        self.unknown_glyphs += usize::from(text == UNKNOWN);

        let Some(span) = self.all.last_mut().filter(|span| continues(span, &pen.start, left)) else {
            let order = self.all.len();
            return self.all.push(Span { text: text.to_owned(), left, right, order, ..pen.start.clone() });
        };
        // Bold is sometimes faked by drawing each glyph again, a hair's breadth away.
        if (left - last_left).abs() < 0.3 * (right - left) && span.text.ends_with(text) {
            return;
        }
        let (before, after) = (span.text.chars().next_back().unwrap_or(' '), text.chars().next().unwrap_or(' '));
        // TeX draws an accent as a glyph of its own, and then the letter under it.
        if let Some(letter) =
            (left < span.right - 0.2 * size || before == NOT).then(|| accented(after, before)).flatten()
        {
            span.text.pop();
            span.text.push_str(&letter);
            span.right = right;
            return;
        }
        let gap = (left - span.right) / size.max(last_size);
        let has_space = space.is_some_and(|at| at < left + 0.1 * size) && gap > 0.02;
        // An index or a power stands closer than a word does.
        let is_apart = gap > SPACE_EMS || (gap > 0.035 && (y - last_y).abs() > 0.1 * size && size != last_size);
        if has_space || (is_apart && !(is_cjk(before) && is_cjk(after))) {
            span.text.push(' ');
        } else if before.is_ascii_digit() && after.is_ascii_digit() && is_raised((last_y, last_size), (y, size)) {
            // A power or a footnote's mark must not become one more digit.
            span.text.push('^');
        }
        if size > span.size && span.text.len() <= 3 {
            (span.y, span.size) = (y, size);
        }
        span.text.push_str(text);
        span.right = span.right.max(right);
        span.is_bold &= is_bold || !after.is_alphabetic();
    }
}

fn continues(span: &Span, next: &Span, left: f32) -> bool {
    let gap = (left - span.right) / span.size.max(next.size);
    let is_alike = span.angle == next.angle && span.is_invisible == next.is_invisible;
    is_alike && is_level(span, next) && (-1.05..BREAK_EMS).contains(&gap) && left > span.left - 0.2 * next.size
}

/// Whether two spans stand on one line, if perhaps raised or lowered.
pub(super) fn is_level(a: &Span, b: &Span) -> bool {
    (a.y - b.y).abs() < (0.5 * a.size.max(b.size)).min(0.9 * a.size.min(b.size))
}

/// Whether type at the second baseline and size is a superscript of the first.
pub(super) fn is_raised((y, size): (f32, f32), (next_y, next_size): (f32, f32)) -> bool {
    next_size < 0.9 * size && y - next_y > 0.15 * size
}

impl Span {
    pub fn width(&self) -> f32 {
        self.right - self.left
    }

    /// Whether the two share a stretch from left to right.
    pub fn overlaps(&self, other: &Self) -> bool {
        self.left < other.right && other.left < self.right
    }
}

/// Sorts spans into rows from top to bottom, each from left to right.
pub(super) fn rows(mut spans: Vec<Span>) -> Vec<Vec<Span>> {
    spans.sort_by(|a, b| a.y.total_cmp(&b.y));
    let mut rows: Vec<Vec<Span>> = Vec::new();
    // The row's widest span stands for it, so that a raised mark does not.
    let mut widest = 0;
    for span in spans {
        match rows.last_mut().filter(|row| is_level(&row[widest], &span)) {
            Some(row) => {
                widest = if span.width() > row[widest].width() { row.len() } else { widest };
                row.push(span);
            }
            None => {
                widest = 0;
                rows.push(vec![span]);
            }
        }
    }
    for row in &mut rows {
        row.sort_by(|a, b| a.left.total_cmp(&b.left));
        // A shadow, or faked bold, draws the same words twice.
        row.dedup_by(|a, b| a.text == b.text && a.left - b.left < 0.3 * a.size);
    }
    rows
}
