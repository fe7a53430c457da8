//! The ways in which Word writes a list's numbers.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Style {
    Digits,
    TwoDigits,
    Ordinal,
    UpperRoman,
    LowerRoman,
    UpperLetter,
    LowerLetter,
    Circled,
    /// 十二
    Chinese,
    /// 一二
    ChineseDigits,
    /// 壹拾贰
    ChineseLegal,
    /// 甲, 乙, 丙
    Stems,
    Bullet,
    Nothing,
}

/// Each style's code in a doc file, and its name in a docx file. Any other is written in digits.
const STYLES: [(u8, &str, Style); 19] = [
    (1, "upperRoman", Style::UpperRoman),
    (2, "lowerRoman", Style::LowerRoman),
    (3, "upperLetter", Style::UpperLetter),
    (4, "lowerLetter", Style::LowerLetter),
    (5, "ordinal", Style::Ordinal),
    (10, "ideographDigital", Style::ChineseDigits),
    (11, "japaneseCounting", Style::Chinese),
    (18, "decimalEnclosedCircle", Style::Circled),
    (22, "decimalZero", Style::TwoDigits),
    (23, "bullet", Style::Bullet),
    (28, "decimalEnclosedCircleChinese", Style::Circled),
    (30, "ideographTraditional", Style::Stems),
    (33, "taiwaneseCounting", Style::Chinese),
    (34, "ideographLegalTraditional", Style::ChineseLegal),
    (35, "taiwaneseCountingThousand", Style::Chinese),
    (37, "chineseCounting", Style::Chinese),
    (38, "chineseLegalSimplified", Style::ChineseLegal),
    (39, "chineseCountingThousand", Style::Chinese),
    (255, "none", Style::Nothing),
];

const CHINESE_DIGITS: [char; 10] = ['〇', '一', '二', '三', '四', '五', '六', '七', '八', '九'];
const LEGAL_DIGITS: [char; 10] = ['零', '壹', '贰', '叁', '肆', '伍', '陆', '柒', '捌', '玖'];

impl Style {
    pub fn with_code(code: u8) -> Self {
        STYLES.iter().find(|style| style.0 == code).map_or(Self::Digits, |style| style.2)
    }

    pub fn named(name: &str) -> Self {
        STYLES.iter().find(|style| style.1 == name).map_or(Self::Digits, |style| style.2)
    }

    pub fn write(self, number: u32) -> String {
        let nth = |signs: &str| signs.chars().nth(number as usize - 1).map_or(number.to_string(), String::from);
        match self {
            Self::Bullet | Self::Nothing => String::new(),
            Self::TwoDigits => format!("{number:02}"),
            _ if !(1..4_000).contains(&number) => number.to_string(),
            Self::Digits => number.to_string(),
            Self::Ordinal => {
                let last = if number % 100 / 10 == 1 { 0 } else { number as usize % 10 };
                format!("{number}{}", ["th", "st", "nd", "rd"].get(last).unwrap_or(&"th"))
            }
            Self::UpperRoman => roman(number),
            Self::LowerRoman => roman(number).to_lowercase(),
            // After Z come AA and BB.
            Self::UpperLetter => {
                char::from(b'A' + ((number - 1) % 26) as u8).to_string().repeat(number.div_ceil(26) as usize)
            }
            Self::LowerLetter => Self::UpperLetter.write(number).to_lowercase(),
            Self::Circled => nth("①②③④⑤⑥⑦⑧⑨⑩⑪⑫⑬⑭⑮⑯⑰⑱⑲⑳"),
            Self::Stems => nth("甲乙丙丁戊己庚辛壬癸"),
            Self::ChineseDigits => {
                number.to_string().bytes().map(|digit| CHINESE_DIGITS[usize::from(digit - b'0')]).collect()
            }
            Self::Chinese if (10..20).contains(&number) => {
                chinese(number, CHINESE_DIGITS, ["", "", "十", ""]).replacen('一', "", 1)
            }
            Self::Chinese => chinese(number, CHINESE_DIGITS, ["千", "百", "十", ""]),
            Self::ChineseLegal => chinese(number, LEGAL_DIGITS, ["仟", "佰", "拾", ""]),
        }
    }
}

fn roman(mut number: u32) -> String {
    let values = [1000, 900, 500, 400, 100, 90, 50, 40, 10, 9, 5, 4, 1];
    let signs = ["M", "CM", "D", "CD", "C", "XC", "L", "XL", "X", "IX", "V", "IV", "I"];
    let mut text = String::new();
    for (value, sign) in values.into_iter().zip(signs) {
        text.push_str(&sign.repeat((number / value) as usize));
        number %= value;
    }
    text
}

fn chinese(number: u32, digits: [char; 10], units: [&str; 4]) -> String {
    let (mut text, mut has_skipped) = (String::new(), false);
    for (value, unit) in [1000, 100, 10, 1].into_iter().zip(units) {
        let digit = (number / value % 10) as usize;
        if digit > 0 {
            text.extend(has_skipped.then_some('零'));
            text.push(digits[digit]);
            text.push_str(unit);
        }
        has_skipped = digit == 0 && !text.is_empty();
    }
    text
}

#[cfg(test)]
mod tests {
    use super::Style;

    #[test]
    fn numbers_are_written_as_word_shows_them() {
        let written =
            |style: Style, numbers: &[u32]| numbers.iter().map(|n| style.write(*n)).collect::<Vec<_>>().join(" ");
        assert_eq!(written(Style::Chinese, &[3, 10, 11, 20, 105, 110]), "三 十 十一 二十 一百零五 一百一十");
        assert_eq!(written(Style::UpperRoman, &[2, 14, 1999, 0]), "II XIV MCMXCIX 0");
        assert_eq!(written(Style::LowerLetter, &[1, 26, 28]), "a z bb");
        assert_eq!(written(Style::Ordinal, &[1, 11, 23]), "1st 11th 23rd");
        assert_eq!(written(Style::Circled, &[2, 21]), "② 21");
    }
}
