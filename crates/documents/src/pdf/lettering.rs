//! Holds a page's glyphs until all of it is painted, because what is painted last may cover them.

use hayro_font::kurbo::{Point, Rect, Vec2};

use super::brush::Coat;
use super::canvas::Canvas;
use super::spans::{Pen, Spans};

/// No screen or printer shows type of less than this many points.
const MIN_SIZE: f64 = 0.5;

/// Glyphs that one string draws.
pub(super) struct Run {
    pub pen: Pen,
    pub origin: Point,
    /// On the page: one unit along the line, and the height of the type.
    pub forward: Vec2,
    pub up: Vec2,
    pub coat: Coat,
    /// Nothing of it shows outside this. It is `None` on a layer that is switched off.
    pub clip: Option<Rect>,
    /// How many things were painted before it.
    pub order: usize,
}

struct Glyph {
    travelled: f64,
    width: f64,
    /// Where its text ends in that of all glyphs.
    text_end: usize,
}

#[derive(Default)]
pub(super) struct Lettering {
    /// Each with the position after its last glyph.
    runs: Vec<(Run, usize)>,
    glyphs: Vec<Glyph>,
    text: String,
}

impl Run {
    /// The middle part of the glyphs that lie `travelled` beyond the origin. Who cannot see it cannot read them.
    pub fn core(&self, travelled: f64, width: f64) -> Rect {
        let at = |along: f64, height: f64| self.origin + self.forward * (travelled + along * width) + self.up * height;
        Rect::from_points(at(0.25, 0.1), at(0.75, 0.45))
    }
}

impl Lettering {
    pub fn add_glyph(&mut self, travelled: f64, width: f64, text: &str) {
        self.text.push_str(text);
        self.glyphs.push(Glyph { travelled, width, text_end: self.text.len() });
    }

    /// Says how the glyphs since the last run were drawn.
    pub fn end_run(&mut self, run: Run) {
        self.runs.push((run, self.glyphs.len()));
    }

    /// The glyphs that can be seen, and how many characters cannot.
    pub fn into_spans(self, canvas: &mut Canvas) -> (Spans, usize) {
        let seen = self.seen(canvas);
        let (mut spans, mut hidden, mut first, mut text_start) = (Spans::default(), 0, 0, 0);
        for (run, end) in &self.runs {
            for (glyph, is_seen) in self.glyphs[first..*end].iter().zip(&seen[first..]) {
                let text = &self.text[text_start..glyph.text_end];
                if *is_seen {
                    spans.add(&run.pen, glyph.travelled, glyph.width, text);
                } else {
                    hidden += text.chars().filter(|c| !c.is_whitespace()).count();
                }
                text_start = glyph.text_end;
            }
            first = *end;
        }
        (spans, hidden)
    }

    /// Whether each glyph is seen. Pictures learn how many of those lie on them.
    fn seen(&self, canvas: &mut Canvas) -> Vec<bool> {
        let mut seen = Vec::with_capacity(self.glyphs.len());
        for (run, end) in &self.runs {
            let glyphs = &self.glyphs[seen.len()..*end];
            let core = |glyph: &Glyph| run.core(glyph.travelled, glyph.width);
            let Some((first, last)) = glyphs.first().zip(glyphs.last()) else { continue };
            let bounds = core(first).union(core(last));
            let is_tiny = run.up.hypot() < MIN_SIZE && (run.forward * first.width).hypot() < MIN_SIZE;
            let Some(clip) = run.clip.filter(|clip| !is_tiny && !clip.is_zero_area()) else {
                seen.resize(*end, false);
                continue;
            };
            let near = canvas.near(bounds);
            let shows = |core| near.as_ref().is_none_or(|near| canvas.shows(core, run.coat, run.order, near));
            // Most text is alone on the paper.
            if near.as_ref().is_some_and(Vec::is_empty) && clip.contains_rect(bounds) {
                seen.resize(*end, shows(bounds));
                continue;
            }
            seen.extend(glyphs.iter().map(core).map(|core| clip.overlaps(core) && shows(core)));
            let below: Vec<_> = near.iter().flatten().filter_map(|paint| paint.picture_at(bounds.center())).collect();
            below.into_iter().for_each(|picture| canvas.pictures[picture].glyphs += glyphs.len());
        }
        // Where the file says what several glyphs read as, the first has the words of all.
        for position in (1..seen.len()).rev() {
            let has_no_text = self.glyphs[position].text_end == self.glyphs[position - 1].text_end;
            seen[position - 1] &= seen[position] || !has_no_text;
        }
        seen
    }
}
