//! Follows a page's drawing instructions, as far as they put text and pictures on it.

use hayro_font::kurbo::{Affine, Point, Rect, Vec2};
use hayro_syntax::content::{Instruction, UntypedIter};
use hayro_syntax::object::{Array, Dict, Name, ObjRef, Object, Stream};
use hayro_syntax::page::Resources;

use super::fonts::{Fonts, plain};
use super::objects::text_string;
use super::spans::{Pen, Spans};

const MAX_FORM_DEPTH: usize = 16;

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
    is_invisible: bool,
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
#[derive(Default)]
pub(super) struct Drawn {
    pub spans: Spans,
    /// The area that pictures cover, counting overlaps twice.
    pub picture_area: f64,
    pub curves: usize,
    pub is_damaged: bool,
}

pub(super) struct Interpreter<'a, 'd> {
    fonts: &'d mut Fonts<'a>,
    hidden_layers: &'d [ObjRef],
    /// How many more bytes of content the document may unpack to.
    budget: &'d mut usize,
    visible: Rect,
    state: State,
    text_matrix: Affine,
    line_matrix: Affine,
    marks: Vec<Mark>,
    pub drawn: Drawn,
}

impl State {
    const START: Self = Self {
        transform: Affine::IDENTITY,
        font: None,
        size: 0.0,
        char_space: 0.0,
        word_space: 0.0,
        stretch: 1.0,
        leading: 0.0,
        rise: 0.0,
        is_invisible: false,
    };
}

impl<'a, 'd> Interpreter<'a, 'd> {
    pub fn new(fonts: &'d mut Fonts<'a>, hidden_layers: &'d [ObjRef], budget: &'d mut usize, visible: Rect) -> Self {
        let (state, marks, drawn) = (State::START, Vec::new(), Drawn::default());
        let (text_matrix, line_matrix) = (Affine::IDENTITY, Affine::IDENTITY);
        Self { fonts, hidden_layers, budget, visible, state, text_matrix, line_matrix, marks, drawn }
    }

    /// Runs streams that together hold one list of instructions.
    pub fn run(&mut self, streams: &[Stream<'a>], resources: &Resources<'a>, depth: usize) {
        let mut content = Vec::new();
        for stream in streams {
            if *self.budget == 0 {
                return;
            }
            let Ok(data) = stream.decoded_data() else {
                self.drawn.is_damaged = true;
                continue;
            };
            // Even an empty stream takes time, and forms can call each other many times over.
            *self.budget = self.budget.saturating_sub(data.len().max(256));
            // An empty stream packs into a few bytes. More that give nothing are broken.
            self.drawn.is_damaged |= data.is_empty() && stream.raw_data().len() > 32;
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

    /// Draws an annotation's appearance, such as a filled form field, with its corner at `corner`.
    pub fn draw_at(&mut self, form: &Stream<'a>, corner: Point, resources: &Resources<'a>) {
        let [left, bottom, ..] = form.dict().get::<[f64; 4]>("BBox").unwrap_or_default();
        self.state = State { transform: Affine::translate(corner - Point::new(left, bottom)), ..State::START };
        self.marks.clear();
        self.draw_form(form, resources, 0);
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
            b"Tr" => self.state.is_invisible = number(0) == 3.0,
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
            b"BDC" => self.marks.push(self.mark(operand(1), resources)),
            b"EMC" => drop(self.marks.pop()),
            b"c" | b"v" | b"y" => self.drawn.curves += 1,
            b"BI" => self.draw_picture(),
            b"Do" => match name(0).and_then(|name| resources.get_x_object(&name)) {
                Some(form) if form.dict().get::<Name<'_>>("Subtype").is_some_and(|kind| &*kind == b"Form") => {
                    self.draw_form(&form, resources, depth);
                }
                Some(_) => self.draw_picture(),
                None => {}
            },
            _ => {}
        }
    }

    fn mark(&self, properties: Option<&Object<'_>>, resources: &Resources<'a>) -> Mark {
        match properties {
            Some(Object::Name(name)) if self.is_hidden(resources.properties.get_ref(&**name)) => Mark::Hides,
            Some(Object::Dict(dict)) => {
                text_string(dict, "ActualText").map_or(Mark::Nothing, |words| Mark::Replaces(plain(&words)))
            }
            _ => Mark::Nothing,
        }
    }

    fn is_hidden(&self, layer: Option<ObjRef>) -> bool {
        layer.is_some_and(|layer| self.hidden_layers.contains(&layer))
    }

    fn draw_picture(&mut self) {
        self.drawn.picture_area += self.state.transform.determinant().abs();
    }

    fn draw_form(&mut self, form: &Stream<'a>, outer: &Resources<'a>, depth: usize) {
        if depth >= MAX_FORM_DEPTH || self.is_hidden(form.dict().get_ref("OC")) {
            return;
        }
        let before = (self.state, self.text_matrix, self.line_matrix);
        self.state.transform *= form.dict().get::<[f64; 6]>("Matrix").map_or(Affine::IDENTITY, Affine::new);
        let own = form.dict().get::<Dict<'_>>("Resources").map(Resources::new);
        self.run(std::slice::from_ref(form), own.as_ref().unwrap_or(outer), depth + 1);
        (self.state, self.text_matrix, self.line_matrix) = before;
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
        let State { size, stretch, char_space, word_space, rise, is_invisible, .. } = self.state;
        let Some(font) = self.state.font.map(|index| self.fonts.get(index)) else { return };
        let is_horizontal = font.is_horizontal();
        // The way that the pen goes, in the text's own space and on the page.
        let forward = if is_horizontal { Vec2::new(stretch, 0.0) } else { Vec2::new(0.0, -1.0) };
        let to_page = self.state.transform * self.text_matrix;
        let origin = to_page * Point::new(0.0, rise);
        let page_forward = to_page * (Point::new(0.0, rise) + forward) - origin;
        let height = (size * font.scale).abs() * (to_page * Point::new(0.0, rise + 1.0) - origin).hypot();
        let pen = Pen::new(origin, page_forward, height, font.is_bold, is_invisible);
        let is_shown = !self.marks.iter().any(|mark| matches!(mark, Mark::Hides));
        let mut replacement = self.marks.iter_mut().find_map(|mark| match mark {
            Mark::Replaces(words) => Some(words),
            _ => None,
        });

        let (mut offset, mut travelled) = (0, 0.0);
        while offset < bytes.len() {
            let (code, glyph) = font.read(bytes, offset);
            offset += usize::from(code.len.max(1));
            let width = size * if is_horizontal { glyph.advance.0 } else { -glyph.advance.1 };
            if is_shown && self.visible.contains(origin + page_forward * travelled) {
                let replaced = replacement.as_deref_mut().map(std::mem::take);
                self.drawn.spans.add(&pen, travelled, width, replaced.as_deref().unwrap_or(&glyph.text));
            }
            travelled += width + char_space + if code.len == 1 && code.value == 32 { word_space } else { 0.0 };
        }
        self.text_matrix *= Affine::translate(forward * travelled);
    }
}
