//! Bounds on the tokens in a text, whichever tokeniser the model has.

#[derive(Clone, Copy, PartialEq)]
enum Class {
    Space,
    Letter,
    Digit,
    /// Of a script such as Chinese, where a word is a sign or two.
    Ideograph,
    /// Of an alphabet such as Thai, which has no spaces between words.
    Unspaced,
    Mark,
}

/// Every prompt is counted, and most of its characters are these.
const ASCII_CLASSES: [Class; 128] = {
    let mut classes = [Class::Space; 128];
    let mut byte = 0;
    while byte < 128 {
        classes[byte] = Class::by_rule(byte as u8 as char);
        byte += 1;
    }
    classes
};

impl Class {
    #[inline]
    fn of(c: char) -> Self {
        ASCII_CLASSES.get(c as usize).copied().unwrap_or_else(|| Self::by_rule(c))
    }

    /// The most characters of this class that one token holds.
    fn longest_token(self) -> u32 {
        match self {
            Self::Space => u32::MAX,
            Self::Letter => 16,
            Self::Digit => 3,
            Self::Ideograph => 2,
            Self::Unspaced => 4,
            Self::Mark => 64,
        }
    }

    const fn by_rule(c: char) -> Self {
        match c {
            _ if c.is_whitespace() => Self::Space,
            '0'..='9' => Self::Digit,
            '\u{3040}'..='\u{D7A3}' => Self::Ideograph,
            '\u{0E00}'..='\u{109F}' | '\u{1780}'..='\u{17FF}' => Self::Unspaced,
            _ if c.is_ascii_punctuation() || matches!(c, '\u{2000}'..='\u{303F}' | '\u{FF00}'..) => Self::Mark,
            _ => Self::Letter,
        }
    }
}

/// About the fewest tokens that any tokeniser makes of `text`.
pub(crate) fn fewest(text: &str) -> f64 {
    let (mut tokens, mut last, mut run) = (0u64, Class::Space, 0);
    for class in text.chars().map(Class::of) {
        // One mark and the word after it can be a single token, as in `.len` or `_id`.
        // `&` in place of `&&` keeps out branches, which would be mispredicted at every word.
        let joins_mark = (class == Class::Letter) & (last == Class::Mark) & (run == 0);
        let goes_on = (class == last) & (run + 1 < class.longest_token());
        run = u32::from(goes_on) * (run + 1);
        tokens += u64::from(!goes_on & !joins_mark & (class != Class::Space));
        last = class;
    }
    tokens as f64
}

/// About as many as a tokeniser makes that spells out every digit and knows little but English.
pub(crate) fn most(text: &str) -> f64 {
    let tokens_for = |c: char| match Class::of(c) {
        Class::Space if c == ' ' => 0.25,
        Class::Letter if c.is_ascii() => 0.25,
        Class::Space | Class::Letter | Class::Digit | Class::Mark => 1.0,
        Class::Ideograph | Class::Unspaced => 1.5,
    };
    text.chars().map(tokens_for).sum()
}
