//! The path that a page's instructions build, in the page's own space, until it is painted or clipped to.

use hayro_font::kurbo::{Affine, Line, PathEl, Point, Rect, Shape};

use super::brush::Brush;
use super::canvas::{Canvas, is_box};

/// A thinner line neither hides a glyph nor sets it off.
const BROAD_LINE: f64 = 3.0;

#[derive(Default)]
pub(super) struct Path {
    elements: Vec<PathEl>,
    /// Whether what follows is clipped to it.
    pub clips: bool,
}

impl Path {
    pub fn move_to(&mut self, point: Point) {
        self.close();
        self.elements.push(PathEl::MoveTo(point));
    }

    pub fn push(&mut self, element: PathEl) {
        // A path cannot start with a line.
        self.elements.extend((!self.elements.is_empty()).then_some(element));
    }

    pub fn rectangle(&mut self, Rect { x0, y0, x1, y1 }: Rect, transform: Affine) {
        self.move_to(transform * Point::new(x0, y0));
        self.elements
            .extend([(x1, y0), (x1, y1), (x0, y1)].map(|corner| PathEl::LineTo(transform * Point::from(corner))));
    }

    fn close(&mut self) {
        self.push(PathEl::ClosePath);
    }

    pub fn fill(&mut self, is_even_odd: bool, brush: &Brush, canvas: &mut Canvas) {
        self.close();
        canvas.fill(&self.elements, is_even_odd, brush);
    }

    /// `scale` turns the brush's width into one on the page.
    pub fn stroke(&self, scale: f64, brush: &Brush, canvas: &mut Canvas) {
        let (width, coat) = (brush.line_width * scale, brush.coat(brush.stroke));
        if width < BROAD_LINE {
            return;
        }
        match self.elements[..] {
            // A marker pen, drawn along a ruler.
            [PathEl::MoveTo(from), PathEl::LineTo(to)] if (from.y - to.y).abs() < 0.01 && brush.is_clip_exact => {
                canvas.cover(Line::new(from, to).bounding_box().inflate(0.0, width / 2.0).intersect(brush.clip), coat);
            }
            _ => canvas.mark(self.bounds().inflate(width / 2.0, width / 2.0).intersect(brush.clip), coat),
        }
    }

    /// Ends the path, which may clip what follows.
    pub fn end(&mut self, brush: &mut Brush) {
        if std::mem::take(&mut self.clips) && !self.elements.is_empty() {
            self.close();
            brush.clip_to(self.bounds(), is_box(&self.elements));
        }
        self.elements.clear();
    }

    fn bounds(&self) -> Rect {
        self.elements.as_slice().bounding_box()
    }
}
