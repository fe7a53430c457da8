//! Follows a page's drawing instructions, as far as they put text on it or decide whether that is seen.

use hayro_font::kurbo::{Affine, PathEl, Point, Rect, Vec2};
use hayro_syntax::content::{Instruction, UntypedIter};
use hayro_syntax::object::{Array, Dict, Name, Object, Stream};
use hayro_syntax::page::Resources;

use super::brush::{Brush, Coat};
use super::canvas::Canvas;
use super::fonts::{Fonts, plain};
use super::layers::Layers;
use super::lettering::{Lettering, Run};
use super::objects::{rectangle, text_string};
use super::path::Path;
use super::spans::{Pen, Spans};

const MAX_FORM_DEPTH: usize = 16;

/// A picture with fewer dots along its longer side is a coloured area.
const DETAIL_DOTS: u32 = 64;

/// The part of the graphics state that moves or hides text.
#[derive(Clone, Copy)]
struct State {
    transform: Affine,
    font: Option<usize>,
    size: f64,
    char_space: f64,
    word_space: f64,
    stretch: f64,
    leading: f64,
    rise: f64,
    /// Whether glyphs are filled, outlined or clipped to.
    text_mode: u8,
    brush: Brush,
}

/// What a marked part of the content does to its text.
enum Mark {
    Nothing,
    /// It is on a layer that is switched off.
    Hides,
    /// The file says what it reads as. The first glyph takes the words.
    Replaces(String),
}

/// What was drawn on one page.
pub(super) struct Drawn {
    /// The text that can be seen.
    pub spans: Spans,
    pub hidden_chars: usize,
    pub canvas: Canvas,
    pub curves: usize,
    pub is_damaged: bool,
}

pub(super) struct Interpreter<'a, 'd> {
    fonts: &'d mut Fonts<'a>,
    layers: &'d Layers,
    /// How many more bytes of content the document may unpack to.
    budget: &'d mut usize,
    visible: Rect,
    state: State,
    text_matrix: Affine,
    line_matrix: Affine,
    marks: Vec<Mark>,
    path: Path,
    lettering: Lettering,
    canvas: Canvas,
    curves: usize,
    is_damaged: bool,
}

impl State {
    fn new(transform: Affine, brush: Brush) -> Self {
        let (font, size, text_mode) = (None, 0.0, 0);
        Self {
            transform,
            font,
            size,
            char_space: 0.0,
            word_space: 0.0,
            stretch: 1.0,
            leading: 0.0,
            rise: 0.0,
            text_mode,
            brush,
        }
    }
}

impl<'a, 'd> Interpreter<'a, 'd> {
    pub fn new(fonts: &'d mut Fonts<'a>, layers: &'d Layers, budget: &'d mut usize, page: Rect) -> Self {
        let visible = page.inflate(2.0, 2.0);
        Self {
            fonts,
            layers,
            budget,
            visible,
            state: State::new(Affine::IDENTITY, Brush::new(visible)),
            text_matrix: Affine::IDENTITY,
            line_matrix: Affine::IDENTITY,
            marks: Vec::new(),
            path: Path::default(),
            lettering: Lettering::default(),
            canvas: Canvas::new(page),
            curves: 0,
            is_damaged: false,
        }
    }

    pub fn finish(self) -> Drawn {
        let Self { lettering, mut canvas, curves, is_damaged, .. } = self;
        let (spans, hidden_chars) = lettering.into_spans(&mut canvas);
        Drawn { spans, hidden_chars, canvas, curves, is_damaged }
    }

    /// Runs streams that together hold one list of instructions.
    pub fn run(&mut self, streams: &[Stream<'a>], resources: &Resources<'a>, depth: usize) {
        let mut content = Vec::new();
        for stream in streams {
            if *self.budget == 0 {
                return;
            }
            let Ok(data) = stream.decoded_data() else {
                self.is_damaged = true;
                continue;
            };
            // Even an empty stream takes time, and forms can call each other many times over.
            *self.budget = self.budget.saturating_sub(data.len().max(256));
            // An empty stream packs into a few bytes. More that give nothing are broken.
            self.is_damaged |= data.is_empty() && stream.raw_data().len() > 32;
            content.extend_from_slice(&data);
            content.push(b'\n');
        }
        let mut saved = Vec::new();
        let mut instructions = UntypedIter::new(&content);
        while let Some(instruction) = instructions.next() {
            match &**instruction.operator {
                b"q" => saved.push(self.state),
                b"Q" => self.state = saved.pop().unwrap_or(self.state),
                _ => self.follow(&instruction, resources, depth),
            }
        }
    }

    /// Draws an annotation's appearance, such as a filled form field, so that it fills `area`.
    pub fn draw_annotation(&mut self, annotation: &Dict<'a>, form: &Stream<'a>, area: Rect, resources: &Resources<'a>) {
        let own = form_matrix(form).transform_rect_bbox(form_box(form).unwrap_or(area.with_origin(Point::ZERO)));
        let ratio = |wanted: f64, given: f64| if wanted > 0.0 && given > 0.0 { wanted / given } else { 1.0 };
        let placed = Affine::translate(-own.origin().to_vec2())
            .then_scale_non_uniform(ratio(area.width(), own.width()), ratio(area.height(), own.height()))
            .then_translate(area.origin().to_vec2());
        self.state = State::new(placed, Brush::for_annotation(self.visible, annotation));
        self.marks.clear();
        self.draw_form(form, resources, 0);
    }

    /// Hides what has been drawn in `area`.
    pub fn cover(&mut self, area: Rect) {
        self.canvas.cover(area, Coat::SOLID);
    }

    fn follow(&mut self, instruction: &Instruction<'_, '_>, resources: &Resources<'a>, depth: usize) {
        let operand = |index: usize| instruction.operands().nth(index);
        let number = |index: usize| match operand(index) {
            Some(Object::Number(number)) => number.as_f64(),
            _ => 0.0,
        };
        let name = |index: usize| operand(index).cloned().and_then(Object::into_name);
        let matrix = || Affine::new(std::array::from_fn(number));
        match &**instruction.operator {
            b"cm" => self.state.transform *= matrix(),
            b"BT" => self.start_line(Affine::IDENTITY),
            b"Tm" => self.start_line(matrix()),
            b"Td" => self.move_line(number(0), number(1)),
            b"TD" => {
                self.state.leading = -number(1);
                self.move_line(number(0), number(1));
            }
            b"T*" => self.move_line(0.0, -self.state.leading),
            b"Tc" => self.state.char_space = number(0),
            b"Tw" => self.state.word_space = number(0),
            b"Tz" => self.state.stretch = number(0) / 100.0,
            b"TL" => self.state.leading = number(0),
            b"Ts" => self.state.rise = number(0),
            b"Tr" => self.state.text_mode = number(0) as u8,
            b"Tf" => {
                let dict = name(0).and_then(|name| resources.get_font(&name)).unwrap_or_default();
                (self.state.font, self.state.size) = (self.fonts.load(&dict), number(1));
            }
            b"Tj" | b"TJ" => self.show(operand(0)),
            b"'" => {
                self.move_line(0.0, -self.state.leading);
                self.show(operand(0));
            }
            b"\"" => {
                (self.state.word_space, self.state.char_space) = (number(0), number(1));
                self.move_line(0.0, -self.state.leading);
                self.show(operand(2));
            }
            b"BMC" => self.marks.push(Mark::Nothing),
            b"BDC" => self.marks.push(self.mark(name(0), operand(1), resources)),
            b"EMC" => drop(self.marks.pop()),
            b"gs" => {
                self.state.brush.set(&name(0).and_then(|name| resources.get_ext_g_state(&name)).unwrap_or_default())
            }
            b"BI" => self.draw_picture(operand(0).cloned().and_then(Object::into_stream).as_ref()),
            b"Do" => match name(0).and_then(|name| resources.get_x_object(&name)) {
                Some(form) if form.dict().get::<Name<'_>>("Subtype").is_some_and(|kind| &*kind == b"Form") => {
                    self.draw_form(&form, resources, depth);
                }
                Some(picture) if !self.layers.hide(picture.dict()) => self.draw_picture(Some(&picture)),
                _ => {}
            },
            _ => self.paint(instruction, resources),
        }
    }

    /// Follows an instruction about colours or paths.
    fn paint(&mut self, instruction: &Instruction<'_, '_>, resources: &Resources<'a>) {
        let (mut numbers, mut count) = ([0.0; 6], 0);
        for (slot, operand) in numbers.iter_mut().zip(instruction.operands()) {
            let Object::Number(number) = operand else { break };
            (*slot, count) = (number.as_f64(), count + 1);
        }
        let (operator, is_shown) = (&**instruction.operator, self.is_layer_shown());
        let State { transform, brush, .. } = &mut self.state;
        let point = |index: usize| *transform * Point::new(numbers[index], numbers[index + 1]);
        // An operator in capitals sets the colour of lines.
        let ink =
            if operator.first().is_some_and(u8::is_ascii_uppercase) { &mut brush.stroke } else { &mut brush.fill };
        match operator {
            b"g" | b"G" | b"rg" | b"RG" | b"k" | b"K" => ink.set_plain(&numbers[..count]),
            b"sc" | b"SC" | b"scn" | b"SCN" => ink.set_colour(&numbers[..count]),
            b"cs" | b"CS" => {
                let Some(Object::Name(name)) = instruction.operands().next() else { return };
                ink.set_space(resources.get_color_space(name).unwrap_or_else(|| Object::Name(name.clone())));
            }
            b"w" => brush.line_width = numbers[0],
            b"m" => self.path.move_to(point(0)),
            b"l" => self.path.push(PathEl::LineTo(point(0))),
            // The lines through a curve's control points are near enough to it.
            b"c" | b"v" | b"y" => {
                self.curves += 1;
                (0..count / 2).for_each(|pair| self.path.push(PathEl::LineTo(point(2 * pair))));
            }
            b"re" => {
                let [x, y, width, height, ..] = numbers;
                self.path.rectangle(Rect::new(x, y, x + width, y + height), *transform);
            }
            b"W" | b"W*" => self.path.clips = true,
            b"sh" if is_shown => self.canvas.mark(brush.clip, Coat::VARIED),
            b"n" | b"f" | b"F" | b"f*" | b"S" | b"s" | b"B" | b"B*" | b"b" | b"b*" => {
                if is_shown && matches!(operator[0], b'f' | b'F' | b'B' | b'b') {
                    self.path.fill(operator.ends_with(b"*"), brush, &mut self.canvas);
                }
                if is_shown && matches!(operator[0], b'S' | b's' | b'B' | b'b') {
                    self.path.stroke(transform.determinant().abs().sqrt(), brush, &mut self.canvas);
                }
                self.path.end(brush);
            }
            _ => {}
        }
    }

    fn mark(&self, tag: Option<Name<'_>>, properties: Option<&Object<'_>>, resources: &Resources<'a>) -> Mark {
        let is_off = |name: &Name<'_>| {
            resources.properties.get::<Dict<'_>>(&**name).is_some_and(|layer| !self.layers.shows(&layer))
        };
        match properties {
            Some(Object::Name(name)) if tag.as_deref() == Some(b"OC") && is_off(name) => Mark::Hides,
            Some(Object::Dict(dict)) => {
                text_string(dict, "ActualText").map_or(Mark::Nothing, |words| Mark::Replaces(plain(&words)))
            }
            _ => Mark::Nothing,
        }
    }

    fn is_layer_shown(&self) -> bool {
        !self.marks.iter().any(|mark| matches!(mark, Mark::Hides))
    }

    fn draw_picture(&mut self, picture: Option<&Stream<'_>>) {
        let Some(picture) = picture.filter(|_| self.is_layer_shown()) else { return };
        let State { transform, brush, .. } = self.state;
        let dict = picture.dict();
        let dots = ["Width", "W", "Height", "H"].iter().filter_map(|side| dict.get::<u32>(side)).max().unwrap_or(0);
        let has_holes = ["SMask", "Mask", "SMaskInData"].iter().any(|key| dict.contains_key(key))
            || ["ImageMask", "IM"].iter().any(|key| dict.get(key) == Some(true));
        let coat = brush.coat(brush.fill);
        let is_opaque = coat.is_opaque && !has_holes && brush.is_clip_exact && is_upright(transform);
        let bounds = transform.transform_rect_bbox(Rect::new(0.0, 0.0, 1.0, 1.0)).intersect(brush.clip);
        self.canvas.picture(bounds, Coat { colour: None, is_opaque, ..coat }, dict.obj_id(), dots >= DETAIL_DOTS);
    }

    fn draw_form(&mut self, form: &Stream<'a>, outer: &Resources<'a>, depth: usize) {
        if depth >= MAX_FORM_DEPTH {
            return;
        }
        let (before, marks) = ((self.state, self.text_matrix, self.line_matrix), self.marks.len());
        self.marks.extend(self.layers.hide(form.dict()).then_some(Mark::Hides));
        let State { transform, brush, .. } = &mut self.state;
        *transform *= form_matrix(form);
        if let Some(bounds) = form_box(form) {
            brush.clip_to(transform.transform_rect_bbox(bounds), is_upright(*transform));
        }
        if form.dict().contains_key("Group") {
            brush.start_group();
        }
        let own = form.dict().get::<Dict<'_>>("Resources").map(Resources::new);
        self.run(std::slice::from_ref(form), own.as_ref().unwrap_or(outer), depth + 1);
        (self.state, self.text_matrix, self.line_matrix) = before;
        self.marks.truncate(marks);
    }

    fn start_line(&mut self, matrix: Affine) {
        (self.text_matrix, self.line_matrix) = (matrix, matrix);
    }

    fn move_line(&mut self, x: f64, y: f64) {
        self.start_line(self.line_matrix * Affine::translate((x, y)));
    }

    fn show(&mut self, operand: Option<&Object<'_>>) {
        match operand {
            Some(Object::String(string)) => self.show_string(string.as_bytes()),
            Some(Object::Array(parts)) => self.show_parts(parts),
            _ => {}
        }
    }

    /// Shows strings, between which numbers move the pen back.
    fn show_parts(&mut self, parts: &Array<'_>) {
        let is_horizontal = self.state.font.is_none_or(|font| self.fonts.get(font).is_horizontal());
        for part in parts.iter::<Object<'_>>() {
            match part {
                Object::String(string) => self.show_string(string.as_bytes()),
                Object::Number(thousandths) => {
                    let step = -thousandths.as_f64() / 1000.0 * self.state.size;
                    let step = if is_horizontal { (step * self.state.stretch, 0.0) } else { (0.0, step) };
                    self.text_matrix *= Affine::translate(step);
                }
                _ => {}
            }
        }
    }

    fn show_string(&mut self, bytes: &[u8]) {
        let State { size, stretch, char_space, word_space, rise, text_mode, brush, .. } = self.state;
        let clip = self.is_layer_shown().then_some(brush.clip);
        // What is painted through letters does not cover the page.
        self.state.brush.is_clip_exact &= text_mode < 4;
        let Some(font) = self.state.font.map(|index| self.fonts.get(index)) else { return };
        let is_horizontal = font.is_horizontal();
        // The way that the pen goes, in the text's own space and on the page.
        let forward = if is_horizontal { Vec2::new(stretch, 0.0) } else { Vec2::new(0.0, -1.0) };
        let to_page = self.state.transform * self.text_matrix;
        let origin = to_page * Point::new(0.0, rise);
        let page_forward = to_page * (Point::new(0.0, rise) + forward) - origin;
        let up = (to_page * Point::new(0.0, rise + 1.0) - origin) * (size * font.scale);
        let coat = brush.text_coat(text_mode);
        let pen = Pen::new(origin, page_forward, up.hypot(), font.is_bold, text_mode == 3);
        // Upright letters in a column are centred on the pen's way.
        let up = if is_horizontal { up } else { up * 0.1 };
        let run = Run { pen, origin, forward: page_forward, up, coat, clip, order: self.canvas.count() };
        let mut replacement = self.marks.iter_mut().find_map(|mark| match mark {
            Mark::Replaces(words) => Some(words),
            _ => None,
        });

        let (mut offset, mut travelled) = (0, 0.0);
        while offset < bytes.len() {
            let (code, glyph) = font.read(bytes, offset);
            offset += usize::from(code.len.max(1));
            let width = size * if is_horizontal { glyph.advance.0 } else { -glyph.advance.1 };
            let replaced = replacement.as_deref_mut().map(std::mem::take);
            self.lettering.add_glyph(travelled, width, replaced.as_deref().unwrap_or(&glyph.text));
            // A white number may stand on a black disc that is a glyph too.
            if clip.is_some() && glyph.text.starts_with(is_shape) {
                let reach = up.hypot() / 4.0;
                self.canvas.mark(run.core(travelled, width).inflate(reach, reach), coat);
            }
            travelled += width + char_space + if code.len == 1 && code.value == 32 { word_space } else { 0.0 };
        }
        self.lettering.end_run(run);
        self.text_matrix *= Affine::translate(forward * travelled);
    }
}

fn form_matrix(form: &Stream<'_>) -> Affine {
    form.dict().get::<[f64; 6]>("Matrix").map_or(Affine::IDENTITY, Affine::new)
}

fn form_box(form: &Stream<'_>) -> Option<Rect> {
    rectangle(form.dict(), "BBox").filter(|bounds| !bounds.is_zero_area())
}

/// Whether rectangles keep their sides along those of the page.
fn is_upright(transform: Affine) -> bool {
    let [a, b, c, d, ..] = transform.as_coeffs();
    (b == 0.0 && c == 0.0) || (a == 0.0 && d == 0.0)
}

/// Blocks, geometric shapes, dingbats, and what a symbol font has for its own.
fn is_shape(c: char) -> bool {
    matches!(c, '\u{2580}'..='\u{2BFF}' | '\u{E000}'..='\u{F8FF}' | '\u{FFFD}')
}
