//! Seeded text of several shapes.

const WORDS: &str = "the of and to in that was for on with team launch budget review moved agreed vendor contract March \
    backup invoice support customer release delayed approved server migration it's “urgent” 400 12.5 Tomas Mei quarterly \
    because however estimate risk owner decided postponed harbour warehouse shipment audit policy draft meeting";

/// A function that gives a number below its argument. The same seed gives the same numbers.
pub fn seeded(seed: u64) -> impl FnMut(usize) -> usize {
    let mut state = seed.wrapping_mul(0x9E37_79B9_7F4A_7C15) | 1;
    move |bound| {
        state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (state >> 33) as usize % bound
    }
}

/// A shape of input.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shape {
    /// English paragraphs.
    Prose,
    /// Chinese paragraphs.
    Chinese,
    /// Log lines, dense with punctuation and digits.
    Log,
    /// English with no line end.
    OneLine,
    /// Chinese with no line end and no punctuation.
    OneChineseLine,
    /// English paragraphs in files of 400 bytes.
    TinyFiles,
}

impl Shape {
    /// Every shape.
    pub const ALL: [Self; 6] =
        [Self::Prose, Self::Chinese, Self::Log, Self::OneLine, Self::OneChineseLine, Self::TinyFiles];

    /// About `bytes` bytes of text. The same seed gives the same text.
    pub fn text(self, bytes: usize, seed: u64) -> String {
        let words: Vec<_> = WORDS.split(' ').collect();
        let mut below = seeded(seed);
        let mut text = String::with_capacity(bytes + 200);
        while text.len() < bytes {
            let length = 6 + below(14);
            match self {
                Self::Chinese | Self::OneChineseLine => {
                    text.extend((0..length).filter_map(|_| char::from_u32(0x4E00 + (below(50) * below(50)) as u32)));
                    if self == Self::Chinese {
                        text += ["，", "，", "。", "。", "。\n\n"][below(5)];
                    }
                }
                Self::Log => {
                    let (second, level) = (below(3_600), ["INFO", "INFO", "WARN", "ERROR"][below(4)]);
                    let (name, id, took) = (words[below(words.len())], below(1 << 30), below(900));
                    let time = format!("2026-03-01T08:{:02}:{:02}Z", second / 60, second % 60);
                    text +=
                        &format!("{time} {level} {{\"path\":\"/api/v1/{name}\",\"id\":\"{id:x}\",\"ms\":{took}}}\n");
                }
                Self::Prose | Self::OneLine | Self::TinyFiles => {
                    text += ["We", "They", "Ines", "Nobody"][below(4)];
                    (0..length).for_each(|_| text.extend([" ", words[below(words.len())]]));
                    text += if self != Self::OneLine && below(4) == 0 { ".\n\n" } else { ". " };
                }
            }
        }
        text
    }

    /// About `bytes` bytes in all, as named files.
    pub fn files(self, bytes: usize) -> Vec<(String, String)> {
        match self {
            Self::TinyFiles => (0..bytes / 450)
                .map(|file| (format!("{:03}/{file}.md", file / 100), self.text(400, file as u64)))
                .collect(),
            Self::Log => vec![("app.log".to_owned(), self.text(bytes, 1))],
            _ => vec![("notes.md".to_owned(), self.text(bytes, 1))],
        }
    }
}
