//! Turns a font's character codes into text and widths, and remembers each answer.

use std::collections::HashMap;
use std::sync::Arc;

use hayro_cmap::BfString;
use hayro_font::{CMapResolverFn, CharCode, FontCache, FontGlyph, FontQuery, FontResolverFn, StandardFont};
use hayro_syntax::object::{Dict, Name};
use unicode_normalization::UnicodeNormalization;

/// Stands for a glyph whose meaning the file does not give, so that a lost digit shows.
pub(super) const UNKNOWN: &str = "\u{FFFD}";

pub(super) struct Glyph {
    pub text: String,
    /// How far it moves the pen, in units of the font's size.
    pub advance: (f64, f64),
}

pub(super) struct Font<'a> {
    font: hayro_font::Font<'a>,
    /// By code. Codes of over two bytes share the last slot, which is never trusted.
    glyphs: Vec<Option<Glyph>>,
    is_wingdings: bool,
    pub is_bold: bool,
    /// The height of its letters, in units of its size. Only a Type 3 font chooses its own.
    pub scale: f64,
}

pub(super) struct Fonts<'a> {
    loaded: Vec<Font<'a>>,
    /// By the address of the font's dictionary in the file.
    indexes: HashMap<*const u8, Option<usize>>,
    cache: FontCache<'a>,
    substitute: FontResolverFn,
    cmaps: CMapResolverFn,
}

impl<'a> Fonts<'a> {
    pub fn new() -> Self {
        let substitute = |query: &FontQuery| match query {
            FontQuery::Standard(font) => Some(font.get_font_data()),
            FontQuery::Fallback(wanted) => Some(wanted.pick_standard_font().get_font_data()),
        };
        Self {
            loaded: Vec::new(),
            indexes: HashMap::new(),
            cache: FontCache::new(),
            substitute: Arc::new(substitute),
            cmaps: Arc::new(hayro_cmap::load_embedded),
        }
    }

    /// The index of the font that `dict` describes. Like a viewer, it takes Helvetica for a missing one.
    pub fn load(&mut self, dict: &Dict<'a>) -> Option<usize> {
        if let Some(index) = self.indexes.get(&dict.data().as_ptr()) {
            return *index;
        }
        let font = self.cache.font(dict, &self.substitute, &self.cmaps);
        let font = font.or_else(|| self.cache.standard_font(StandardFont::Helvetica, &self.substitute));
        let index = font.map(|font| {
            let name = dict.get::<Name<'_>>("BaseFont").map(|name| name.as_str().to_lowercase()).unwrap_or_default();
            let is_bold = ["bold", "black", "heavy", "cmbx", "-medi"].iter().any(|weight| name.contains(weight));
            let (is_wingdings, scale) = (name.contains("wingdings"), type3_scale(dict).unwrap_or(1.0));
            self.loaded.push(Font { font, glyphs: Vec::new(), is_wingdings, is_bold, scale });
            self.loaded.len() - 1
        });
        self.indexes.insert(dict.data().as_ptr(), index);
        index
    }

    pub fn get(&mut self, index: usize) -> &mut Font<'a> {
        &mut self.loaded[index]
    }
}

impl Font<'_> {
    pub fn is_horizontal(&self) -> bool {
        self.font.is_horizontal()
    }

    /// The code at `offset` of a string, and its glyph.
    pub fn read(&mut self, bytes: &[u8], offset: usize) -> (CharCode, &Glyph) {
        const LAST_SLOT: usize = 1 << 16;
        let code = self.font.read_code(bytes, offset);
        let slot = (code.value as usize).min(LAST_SLOT);
        if self.glyphs.len() <= slot {
            self.glyphs.resize_with(slot + 1, || None);
        }
        if slot == LAST_SLOT {
            self.glyphs[slot] = None;
        }
        (code, self.glyphs[slot].get_or_insert_with(|| look_up(&self.font, code, self.is_wingdings)))
    }
}

fn look_up(font: &hayro_font::Font<'_>, code: CharCode, is_wingdings: bool) -> Glyph {
    let unicode = match font.glyph(font.map_code(code), code) {
        FontGlyph::Outline(glyph) => glyph.as_unicode(),
        // TeX's bitmap fonts name no characters, but keep the codes of ASCII.
        FontGlyph::Type3(glyph) => glyph.as_unicode().or(char::from_u32(code.value).map(BfString::Char)),
    };
    let text = match unicode {
        Some(BfString::Char(c)) if is_wingdings => plain(&wingding(c).to_string()),
        Some(BfString::Char(c)) => plain(&c.to_string()),
        Some(BfString::String(text)) => plain(&text),
        None if code.len == 1 && code.value <= 32 => " ".to_owned(),
        None => UNKNOWN.to_owned(),
    };
    let advance = font.code_advance(code) / f64::from(hayro_font::UNITS_PER_EM);
    Glyph { text, advance: (advance.x, advance.y) }
}

/// Forms tick their boxes with these fonts, and files give such a sign as its code, often moved to U+F0xx.
fn wingding(c: char) -> char {
    match c as u32 & !0xF000 {
        0x52 | 0xFE => '☑',
        0x53 | 0x54 | 0x78 | 0xFD => '☒',
        0x6F | 0x71 | 0x72 | 0xA3 | 0xA8 => '☐',
        0x50 | 0xFC => '✓',
        0x4F | 0xFB => '✗',
        0x21..=0xFF => '•',
        _ => c,
    }
}

/// `text` in the characters that a person would type for it.
pub(super) fn plain(text: &str) -> String {
    let mut typed = String::new();
    for c in text.chars() {
        match c {
            // Ligatures, and the radicals that some writers give for common Chinese characters.
            '\u{FB00}'..='\u{FB06}' | '\u{2E80}'..='\u{2FDF}' | '\u{F900}'..='\u{FAFF}' => typed.extend(c.nfkc()),
            // The bullets of the Symbol and Wingdings fonts.
            '\u{F0B7}' | '\u{F0A7}' | '\u{F06C}' | '\u{F06E}' | '\u{F075}' | '\u{F0D8}' => typed.push('•'),
            '\u{AD}' => typed.push('-'),
            '\u{200B}' | '\u{FEFF}' => {}
            _ if c.is_whitespace() || c.is_control() => typed.push(' '),
            _ => typed.push(c),
        }
    }
    typed
}

/// A Type 3 font may draw large glyphs at size 1. Its widest glyph is about as wide as the type is high.
fn type3_scale(dict: &Dict<'_>) -> Option<f64> {
    let matrix = dict.get::<[f64; 6]>("FontMatrix")?;
    let widths = dict.get::<hayro_syntax::object::Array<'_>>("Widths")?;
    let widest = widths.iter::<f64>().fold(0.0, f64::max) * matrix[0].abs();
    (widest > 0.0 && !(0.2..2.0).contains(&widest)).then_some(widest)
}
