//! What is painted on a page beside its text, and whether a glyph can be seen among it.
//!
//! Nothing is rendered. A glyph counts as seen unless it surely is not.

use std::ops::{Range, RangeInclusive};

use hayro_font::kurbo::{PathEl, Point, Rect, Shape};
use hayro_syntax::object::ObjectIdentifier;

use super::brush::{Brush, Coat, Colour};
use crate::LARGE_SHARE;

/// Paints are listed by the strips of the page that they touch.
const BANDS: usize = 128;

/// These bound the work for one glyph. Beyond them, it counts as seen.
const MAX_PAINTS_IN_BAND: usize = 2_000;
const MAX_OUTLINE_ELEMENTS: usize = 256;

/// A filled shape, a broad line or a picture.
pub(super) struct Paint {
    bounds: Rect,
    form: Form,
    coat: Coat,
    /// Its place in the order of painting.
    order: usize,
}

enum Form {
    /// It fills its bounds.
    Box,
    /// It fills these of the canvas's outlines, by the even-odd rule or not.
    Outline(Range<usize>, bool),
    /// It is somewhere within its bounds.
    Unknown,
    /// With its position among the canvas's pictures.
    Picture(usize),
}

pub(super) struct Picture {
    /// The same on each page that shows it.
    pub id: Option<ObjectIdentifier>,
    /// Its share of the page.
    pub share: f64,
    /// Whether it has enough dots to show anything but a colour.
    pub has_detail: bool,
    /// How many of the glyphs that are read lie on it.
    pub glyphs: usize,
}

pub(super) struct Canvas {
    page: Rect,
    paints: Vec<Paint>,
    outlines: Vec<PathEl>,
    bands: Vec<Vec<usize>>,
    pub pictures: Vec<Picture>,
    /// The share of the page that pictures cover, counting overlaps twice.
    pub picture_share: f64,
}

impl Canvas {
    pub fn new(page: Rect) -> Self {
        let bands = vec![Vec::new(); BANDS];
        Self { page, paints: Vec::new(), outlines: Vec::new(), bands, pictures: Vec::new(), picture_share: 0.0 }
    }

    /// How many things have been painted.
    pub fn count(&self) -> usize {
        self.paints.len()
    }

    /// Fills a path of straight lines, whose parts are all closed.
    pub fn fill(&mut self, path: &[PathEl], is_even_odd: bool, brush: &Brush) {
        let bounds = path.bounding_box();
        let form = if !brush.is_clip_exact || path.len() > MAX_OUTLINE_ELEMENTS {
            Form::Unknown
        } else if is_box(path) {
            Form::Box
        } else {
            self.outlines.extend_from_slice(path);
            Form::Outline(self.outlines.len() - path.len()..self.outlines.len(), is_even_odd)
        };
        self.add(bounds.intersect(brush.clip), form, brush.coat(brush.fill));
    }

    /// Paints all of `bounds`.
    pub fn cover(&mut self, bounds: Rect, coat: Coat) {
        self.add(bounds, Form::Box, coat);
    }

    /// Paints some of `bounds`.
    pub fn mark(&mut self, bounds: Rect, coat: Coat) {
        self.add(bounds, Form::Unknown, coat);
    }

    pub fn picture(&mut self, bounds: Rect, coat: Coat, id: Option<ObjectIdentifier>, has_detail: bool) {
        let share = bounds.intersect(self.page).area() / self.page.area();
        self.picture_share += share;
        self.add(bounds, Form::Picture(self.pictures.len()), coat);
        self.pictures.push(Picture { id, share, has_detail, glyphs: 0 });
    }

    fn add(&mut self, bounds: Rect, form: Form, coat: Coat) {
        if coat.is_clear || bounds.is_zero_area() {
            return;
        }
        let (order, bands) = (self.paints.len(), self.bands_of(bounds));
        self.bands[bands].iter_mut().filter(|band| band.len() < MAX_PAINTS_IN_BAND).for_each(|band| band.push(order));
        self.paints.push(Paint { bounds, form, coat, order });
    }

    fn bands_of(&self, bounds: Rect) -> RangeInclusive<usize> {
        let band = |y: f64| (((y - self.page.y0) / self.page.height() * BANDS as f64) as usize).min(BANDS - 1);
        band(bounds.y0)..=band(bounds.y1).max(band(bounds.y0))
    }

    /// The paints that touch `bounds`, from the top down. `None` if there are too many to judge.
    pub fn near(&self, bounds: Rect) -> Option<Vec<&Paint>> {
        let mut near = Vec::new();
        for band in &self.bands[self.bands_of(bounds)] {
            if band.len() == MAX_PAINTS_IN_BAND {
                return None;
            }
            near.extend(band.iter().map(|&order| &self.paints[order]).filter(|paint| paint.bounds.overlaps(bounds)));
        }
        near.sort_unstable_by_key(|paint| std::cmp::Reverse(paint.order));
        near.dedup_by_key(|paint| paint.order);
        Some(near)
    }

    /// Whether a glyph is seen whose middle part is `core`. It was drawn in `coat`, after `order` paints.
    pub fn shows(&self, core: Rect, coat: Coat, order: usize, near: &[&Paint]) -> bool {
        // Each point is judged alone, because two boxes side by side may share a glyph.
        let Rect { x0, y0, x1, y1 } = core;
        let points = [core.center(), Point::new(x0, y0), Point::new(x0, y1), Point::new(x1, y0), Point::new(x1, y1)];
        points.into_iter().any(|point| self.shows_at(point, core.size().max_side(), coat, order, near))
    }

    fn shows_at(&self, point: Point, core_size: f64, coat: Coat, order: usize, near: &[&Paint]) -> bool {
        for paint in near.iter().filter(|paint| paint.bounds.contains(point)) {
            let is_above = paint.order >= order;
            let stands_out = match paint.form {
                // Recognised text lies over its scan with no ink, or under it.
                Form::Picture(index) => {
                    let picture = &self.pictures[index];
                    let is_scan = picture.has_detail && (picture.share > LARGE_SHARE || self.picture_share > 0.5);
                    !is_above || is_scan || (coat.is_clear && picture.has_detail)
                }
                // Letters that are drawn as shapes may come with such text too.
                Form::Outline(..) | Form::Unknown if coat.is_clear => {
                    paint.bounds.height() < 8.0 * core_size || !paint.coat.is_opaque
                }
                _ => !is_above && !coat.is_clear && !is_alike(coat, paint.coat.colour),
            };
            if stands_out {
                return true;
            }
            if paint.coat.is_opaque && self.fills(paint, point) {
                return false;
            }
        }
        !coat.is_clear && !is_alike(coat, Some(Colour::WHITE))
    }

    /// Whether `paint` surely fills a point within its bounds.
    fn fills(&self, paint: &Paint, point: Point) -> bool {
        match &paint.form {
            Form::Box | Form::Picture(_) => true,
            Form::Unknown => false,
            Form::Outline(elements, is_even_odd) => {
                let winding = (&self.outlines[elements.clone()]).winding(point);
                if *is_even_odd { winding % 2 != 0 } else { winding != 0 }
            }
        }
    }
}

impl Paint {
    /// Its position among the canvas's pictures, if it is one and holds `point`.
    pub fn picture_at(&self, point: Point) -> Option<usize> {
        match self.form {
            Form::Picture(index) if self.bounds.contains(point) => Some(index),
            _ => None,
        }
    }
}

fn is_alike(coat: Coat, background: Option<Colour>) -> bool {
    coat.colour.zip(background).is_some_and(|(colour, background)| colour.is_like(background))
}

/// Whether a closed path is one upright rectangle.
pub(super) fn is_box(path: &[PathEl]) -> bool {
    path.len() <= 7 && (path.area().abs() / path.bounding_box().area() - 1.0).abs() < 0.001
}
