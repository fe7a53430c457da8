//! The plots, as inline SVG. Arms differ in shape as well as in colour.

use std::fmt::Write;

use delegate_core::display::shortened;

use super::figures::{compact, percent};
use super::html::escape;
use crate::Arm;

const WIDTH: f64 = 940.0;
const TOP: f64 = 56.0;
const ROW: f64 = 26.0;

/// One task of a paired plot.
pub(super) struct Line {
    pub label: String,
    pub values: Vec<(Arm, f64)>,
    /// Shown at the right.
    pub note: String,
    pub failed: bool,
}

/// What a paired plot shows.
#[derive(Clone, Copy)]
pub(super) enum Scale {
    /// Logarithmic, so that equal savings are equal distances.
    Tokens,
    /// From 0 to 100.
    Points,
}

/// Maps values to pixels, between round numbers.
struct Axis {
    /// At least two, rising.
    ticks: Vec<f64>,
    warp: fn(f64) -> f64,
    pixels: [f64; 2],
}

impl Axis {
    /// It always includes 0.
    fn linear(values: impl Iterator<Item = f64>, pixels: [f64; 2]) -> Self {
        let (low, high) = values.fold((0.0, 0.0), |(low, high): (f64, f64), value| (low.min(value), high.max(value)));
        let span = if high > low { high - low } else { 1.0 };
        let step = round_numbers().find(|step| span / step <= 7.0).unwrap_or(span);
        // A value just past a tick is not worth another.
        let (first, last) = ((low / step).floor() as i64, (high / step - 0.02).ceil() as i64);
        Self { ticks: (first..=last.max(first + 1)).map(|tick| tick as f64 * step).collect(), warp: |x| x, pixels }
    }

    fn logarithmic(values: impl Iterator<Item = f64> + Clone, pixels: [f64; 2]) -> Self {
        let low = values.clone().reduce(f64::min).unwrap_or(1.0);
        let high = values.fold(low, f64::max);
        let first = round_numbers().take_while(|&tick| tick <= low).last().unwrap_or(low);
        let mut ticks: Vec<_> = round_numbers().filter(|tick| (first..=high).contains(tick)).collect();
        ticks.extend(round_numbers().find(|&tick| tick > high));
        Self { ticks, warp: f64::ln, pixels }
    }

    fn at(&self, value: f64) -> f64 {
        let ends = [self.ticks.first(), self.ticks.last()].map(|tick| tick.copied().unwrap_or(value));
        let ([low, high], value) = (ends.map(self.warp), (self.warp)(value));
        self.pixels[0] + (value - low) / (high - low) * (self.pixels[1] - self.pixels[0])
    }
}

/// 0.1, 0.2, 0.5, 1, 2, 5 and so on.
fn round_numbers() -> impl Iterator<Item = f64> {
    (-1..21).flat_map(|power| [1.0, 2.0, 5.0].map(|digit| digit * 10_f64.powi(power)))
}

struct Canvas(String);

impl Canvas {
    fn new(title: &str, scripted: bool, height: f64) -> Self {
        let title = format!("{title}{}", if scripted { " (scripted)" } else { "" });
        let opening = format!(r#"<svg viewBox="0 0 {WIDTH} {height}" role="img" aria-label="{}">"#, escape(&title));
        let mut canvas = Self(opening);
        canvas.text("title", "start", [16.0, 26.0], &title);
        canvas
    }

    fn text(&mut self, class: &str, anchor: &str, [x, y]: [f64; 2], text: &str) {
        let attributes = format!(r#"class="{class}" text-anchor="{anchor}" x="{x:.1}" y="{y:.1}" dy=".35em""#);
        let _ = write!(self.0, "<text {attributes}>{}</text>", escape(text));
    }

    fn line(&mut self, class: &str, [x1, y1]: [f64; 2], [x2, y2]: [f64; 2]) {
        let _ = write!(self.0, r#"<line class="{class}" x1="{x1:.1}" y1="{y1:.1}" x2="{x2:.1}" y2="{y2:.1}"/>"#);
    }

    /// A ring for A and a smaller dot for B, so that equal values both stay visible.
    fn mark(&mut self, arm: Arm, [x, y]: [f64; 2], tip: &str) {
        let (tag, shape) = match arm {
            Arm::A => ("circle", format!(r#"cx="{x:.1}" cy="{y:.1}" r="8""#)),
            Arm::B => ("circle", format!(r#"cx="{x:.1}" cy="{y:.1}" r="5""#)),
            Arm::C => ("rect", format!(r#"x="{:.1}" y="{:.1}" width="3" height="18""#, x - 1.5, y - 9.0)),
        };
        let _ = write!(self.0, r#"<{tag} class="{arm}" {shape}><title>{}</title></{tag}>"#, escape(tip));
    }

    fn columns(&mut self, axis: &Axis, bottom: f64) {
        for &tick in &axis.ticks {
            self.line("grid", [axis.at(tick), TOP], [axis.at(tick), bottom]);
            self.text("", "middle", [axis.at(tick), bottom + 14.0], &compact(tick));
        }
    }

    fn finish(self) -> String {
        self.0 + "</svg>"
    }
}

/// A row for each task, with its arms joined.
pub(super) fn paired(title: &str, lines: &[Line], scale: Scale, scripted: bool) -> String {
    let bottom = TOP + ROW * lines.len() as f64;
    let values = || lines.iter().flat_map(|line| &line.values);
    let pixels = [210.0, WIDTH - 110.0];
    let axis = match scale {
        Scale::Tokens => Axis::logarithmic(values().map(|(_, value)| *value), pixels),
        Scale::Points => Axis::linear([100.0].into_iter(), pixels),
    };
    let mut canvas = Canvas::new(title, scripted, bottom + 36.0);
    let legend = [(Arm::C, "C sub-agent"), (Arm::B, "B delegating"), (Arm::A, "A alone")];
    for ((arm, name), slot) in legend.into_iter().filter(|(arm, _)| values().any(|(has, _)| has == arm)).zip(1..) {
        let x = WIDTH - 124.0 * f64::from(slot);
        canvas.mark(arm, [x, 26.0], name);
        canvas.text("", "start", [x + 14.0, 26.0], name);
    }
    canvas.columns(&axis, bottom);
    for (line, row) in lines.iter().zip(0..) {
        let y = TOP + ROW * (f64::from(row) + 0.5);
        canvas.text("label", "start", [16.0, y], &shortened(&line.label, 26));
        if let [(Arm::A, a), (Arm::B, b), ..] = line.values[..] {
            canvas.line("link", [axis.at(a), y], [axis.at(b), y]);
        }
        for &(arm, value) in line.values.iter().rev() {
            canvas.mark(arm, [axis.at(value), y], &format!("{}, arm {arm}: {}", line.label, compact(value)));
        }
        let (class, note) = if line.failed { ("failed", "no answer") } else { ("label", line.note.as_str()) };
        canvas.text(class, "end", [WIDTH - 16.0, y], note);
    }
    canvas.finish()
}

/// Each task's saving over the size of its pack.
pub(super) fn saving_by_size(points: &[(&str, f64, f64)], threshold: f64, scripted: bool) -> String {
    let (left, right, bottom) = (72.0, WIDTH - 40.0, 320.0);
    let sizes = Axis::linear(points.iter().map(|point| point.1), [left, right]);
    let savings = Axis::linear(points.iter().map(|point| point.2).chain([threshold, 0.5]), [bottom, TOP]);
    let mut canvas = Canvas::new("Saving by size of the documents", scripted, bottom + 56.0);
    canvas.columns(&sizes, bottom);
    canvas.text("", "middle", [left.midpoint(right), bottom + 38.0], "characters");
    for &tick in &savings.ticks {
        canvas.line("grid", [left, savings.at(tick)], [right, savings.at(tick)]);
        canvas.text("", "end", [left - 10.0, savings.at(tick)], &percent(tick));
    }
    for (class, level) in [("zero", 0.0), ("threshold", threshold)] {
        canvas.line(class, [left, savings.at(level)], [right, savings.at(level)]);
    }
    canvas.line("threshold", [right - 190.0, 26.0], [right - 160.0, 26.0]);
    canvas.text("", "start", [right - 152.0, 26.0], &format!("median needed: {}", percent(threshold)));
    for &(label, size, saving) in points {
        canvas.mark(Arm::B, [sizes.at(size), savings.at(saving)], &format!("{label}: {}", percent(saving)));
    }
    canvas.finish()
}
