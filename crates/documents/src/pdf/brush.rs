//! The part of the graphics state that says how things are painted: colour, opacity and clipping.

use hayro_font::kurbo::Rect;
use hayro_syntax::object::{Array, Dict, Name, Object};

/// Red, green and blue, from 0 to 1.
#[derive(Clone, Copy)]
pub(super) struct Colour([f64; 3]);

impl Colour {
    pub const BLACK: Self = Self([0.0; 3]);
    pub const WHITE: Self = Self([1.0; 3]);

    /// From grey, RGB or CMYK.
    pub fn of(components: &[f64]) -> Option<Self> {
        let rgb = match *components {
            [grey] => [grey; 3],
            [red, green, blue] => [red, green, blue],
            [cyan, magenta, yellow, black] => [cyan, magenta, yellow].map(|ink| 1.0 - ink - black),
            _ => return None,
        };
        Some(Self(rgb.map(|part| part.clamp(0.0, 1.0))))
    }

    /// Whether nobody could read one on the other.
    pub fn is_like(self, other: Self) -> bool {
        self.0.iter().zip(other.0).all(|(one, other)| (one - other).abs() < 0.04)
    }
}

/// What the numbers of a colour mean.
#[derive(Clone, Copy, PartialEq)]
enum Space {
    Plain,
    /// Such as a printer's own ink, or a palette.
    Other,
    /// A pattern may have gaps.
    Pattern,
}

/// How shapes are filled, or how they are outlined.
#[derive(Clone, Copy)]
pub(super) struct Ink {
    space: Space,
    colour: Option<Colour>,
    alpha: f64,
}

impl Ink {
    const START: Self = Self { space: Space::Plain, colour: Some(Colour::BLACK), alpha: 1.0 };

    pub fn set_plain(&mut self, components: &[f64]) {
        self.space = Space::Plain;
        self.set_colour(components);
    }

    pub fn set_colour(&mut self, components: &[f64]) {
        self.colour = Colour::of(components).filter(|_| self.space == Space::Plain);
    }

    /// `space` is a colour space's name or its array.
    pub fn set_space(&mut self, space: Object<'_>) {
        let first = |array: Array<'_>| array.iter::<Name<'_>>().next().map(|name| name.to_vec());
        let family = space.clone().into_name().map(|name| name.to_vec()).or_else(|| first(space.into_array()?));
        self.space = match family.as_deref().unwrap_or_default() {
            b"DeviceGray" | b"DeviceRGB" | b"DeviceCMYK" | b"CalGray" | b"CalRGB" | b"ICCBased" => Space::Plain,
            b"Pattern" => Space::Pattern,
            _ => Space::Other,
        };
        self.set_colour(&[0.0]);
    }
}

/// How new paint mixes with what is there.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Blend {
    Replaces,
    /// As a highlighter does.
    Darkens,
    Other,
}

/// What an ink comes to on the page.
#[derive(Clone, Copy)]
pub(super) struct Coat {
    /// If it has one that is known.
    pub colour: Option<Colour>,
    /// Nothing shows through it.
    pub is_opaque: bool,
    /// It leaves no trace.
    pub is_clear: bool,
}

impl Coat {
    /// Something shows, but not in one known colour.
    pub const VARIED: Self = Self { colour: None, is_opaque: false, is_clear: false };
    pub const CLEAR: Self = Self { is_clear: true, ..Self::VARIED };
    pub const SOLID: Self = Self { is_opaque: true, ..Self::VARIED };
}

#[derive(Clone, Copy)]
pub(super) struct Brush {
    pub fill: Ink,
    pub stroke: Ink,
    pub line_width: f64,
    /// Nothing is painted outside this.
    pub clip: Rect,
    /// Whether all of `clip` is painted. It may only be the bounds of a shape.
    pub is_clip_exact: bool,
    blend: Blend,
    has_soft_mask: bool,
    overprints: bool,
    /// What the forms round this one do to it as a whole.
    group_alpha: f64,
    group_blend: Blend,
}

impl Brush {
    pub fn new(clip: Rect) -> Self {
        Self {
            fill: Ink::START,
            stroke: Ink::START,
            line_width: 1.0,
            clip,
            is_clip_exact: true,
            blend: Blend::Replaces,
            has_soft_mask: false,
            overprints: false,
            group_alpha: 1.0,
            group_blend: Blend::Replaces,
        }
    }

    pub fn clip_to(&mut self, bounds: Rect, is_exact: bool) {
        self.clip = self.clip.intersect(bounds);
        self.is_clip_exact &= is_exact;
    }

    /// Takes over what a graphics state's dictionary sets, or an annotation's.
    pub fn set(&mut self, settings: &Dict<'_>) {
        self.fill.alpha = settings.get("ca").unwrap_or(self.fill.alpha);
        self.stroke.alpha = settings.get("CA").unwrap_or(self.stroke.alpha);
        self.line_width = settings.get("LW").unwrap_or(self.line_width);
        self.overprints = settings.get("op").or_else(|| settings.get("OP")).unwrap_or(self.overprints);
        if settings.contains_key("SMask") {
            self.has_soft_mask = settings.get::<Dict<'_>>("SMask").is_some();
        }
        if settings.contains_key("BM") {
            self.blend = match settings.get::<Name<'_>>("BM").as_deref() {
                Some(b"Normal" | b"Compatible") => Blend::Replaces,
                Some(b"Multiply" | b"Darken") => Blend::Darkens,
                _ => Blend::Other,
            };
        }
    }

    /// The brush with which an annotation's appearance starts.
    pub fn for_annotation(clip: Rect, annotation: &Dict<'_>) -> Self {
        let mut brush = Self::new(clip);
        brush.set(annotation);
        brush.fill.alpha = brush.fill.alpha.min(brush.stroke.alpha);
        brush.start_group();
        brush
    }

    /// A group is painted as a whole with the present opacity, whatever it sets inside.
    pub fn start_group(&mut self) {
        self.group_alpha *= self.fill.alpha;
        self.group_blend = self.blending();
        (self.fill.alpha, self.stroke.alpha) = (1.0, 1.0);
    }

    pub fn coat(&self, ink: Ink) -> Coat {
        let (alpha, blend) = (ink.alpha * self.group_alpha, self.blending());
        let is_black = ink.colour.is_some_and(|colour| colour.is_like(Colour::BLACK));
        let covers = (blend == Blend::Replaces && !self.overprints) || (blend != Blend::Other && is_black);
        Coat {
            colour: ink.colour.filter(|_| blend != Blend::Other),
            is_opaque: covers && alpha > 0.98 && ink.space != Space::Pattern,
            is_clear: alpha < 0.02,
        }
    }

    /// What text comes to in one of the eight rendering modes.
    pub fn text_coat(&self, mode: u8) -> Coat {
        let (fill, stroke) = (self.coat(self.fill), self.coat(self.stroke));
        let is_one_colour = fill.colour.zip(stroke.colour).is_some_and(|(fill, stroke)| fill.is_like(stroke));
        match mode {
            0 => fill,
            1 => stroke,
            2 if stroke.is_clear || (is_one_colour && !fill.is_clear) => fill,
            3 => Coat::CLEAR,
            // An outline in another colour, or a stencil for what is painted next.
            _ => Coat::VARIED,
        }
    }

    fn blending(&self) -> Blend {
        let own = if self.has_soft_mask { Blend::Other } else { self.blend };
        if own > self.group_blend { own } else { self.group_blend }
    }
}
