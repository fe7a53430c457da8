//! Compares the figures of a segment with those of its new text.

use std::collections::HashMap;

use super::amounts;
use super::measure::words;
use crate::display::prefix;
use crate::{Figure, Figures};

/// How many figures one message names.
const NAMED: usize = 5;

/// What became of the source's figures, if one is lost, changed or made up.
pub(super) fn difference(source: &str, written: &str) -> Option<String> {
    if source == written {
        return None;
    }
    let missing = lost(source, written);
    if missing.is_empty() {
        return invented(source, written).map(|figure| format!("{figure} is not in the source"));
    }
    let named: Vec<_> = missing.iter().take(NAMED).map(String::as_str).collect();
    let more = if missing.len() > NAMED { " and more" } else { "" };
    Some(format!("{}{more} {} missing", named.join(", "), if missing.len() == 1 { "is" } else { "are" }))
}

/// A figure of the new text whose source has no digits. Short and round ones may stand for words, such as "century".
pub(super) fn invented(source: &str, written: &str) -> Option<String> {
    let has_digits = |text: &str| text.bytes().any(|byte| byte.is_ascii_digit());
    if !has_digits(written) {
        return None;
    }
    let (source, written) = (words(source), words(written));
    if !has_digits(&written) || source.contains(char::is_numeric) || !amounts::can_be_read(&source) {
        return None;
    }
    let is_exact = |figure: &String| {
        let digits: String = runs(figure).collect();
        digits.len() > 2
            && digits.trim_matches('0').len() > 1
            && !figure.contains(':')
            && !matches!(&*digits, "360" | "365")
    };
    let added = Figures::of([&*source]).missing_across_languages(&written);
    added.into_iter().map(|figure| figure.written).find(is_exact)
}

/// The source's figures, as it writes them, that the new text lacks.
pub(super) fn lost(source: &str, written: &str) -> Vec<String> {
    let (source, written) = (words(source), words(written));
    if !source.contains(char::is_numeric) {
        return Vec::from_iter(amounts::changed_in_words(&source, &written));
    }
    let known = Figures::of([&*written]);
    let has_new_figure = || !Figures::of([&*source]).missing_across_languages(&written).is_empty();
    let mut missing = known.missing_across_languages(&source);
    missing.retain(|figure| {
        let is_put_in_words = is_in_a_term(&source, figure) && !has_new_figure();
        !(is_put_in_words || numbers_an_item(&source, figure) || is_respelled(&source, figure, &written))
    });
    let mut missing: Vec<_> = missing.into_iter().map(|figure| figure.written).collect();
    if missing.is_empty() {
        missing.extend(amounts::without_its_scale(&source, &written, &known));
        missing.extend(amounts::changed_in_words(&source, &written));
        missing.extend(shortened_version(&source, &written).map(str::to_owned));
    }
    // A figure that stands twice may be lost once. A single digit often becomes a word, so that takes a new figure too.
    if missing.is_empty()
        && let Some(fewer) = less_often(&source, &written)
        && (fewer.len() > 1 || has_new_figure())
    {
        missing.push(fewer.to_owned());
    }
    missing.dedup();
    missing
}

/// Whether it is part of a term that other languages have a word for, such as i18n or 24/7.
fn is_in_a_term(text: &str, figure: &Figure) -> bool {
    let belongs = |c: char| c.is_ascii_alphanumeric() || matches!(c, '/' | '×');
    let start = text[..figure.range.start].trim_end_matches(belongs).len();
    let end = text.len() - text[figure.range.end..].trim_start_matches(belongs).len();
    let is_letter = |c: char| c.is_ascii_alphabetic();
    let is_within_a_word =
        text[..figure.range.start].ends_with(is_letter) && text[figure.range.end..].starts_with(is_letter);
    is_within_a_word || ["2FA", "2D", "3D", "24/7", "24x7", "7x24", "7×24"].contains(&&text[start..end])
}

/// A version after a name, such as Python 3.10, that has lost its last zero as if it were a fraction.
fn shortened_version<'a>(source: &'a str, written: &str) -> Option<&'a str> {
    let numbers = |text: &'a str| text.split(|c: char| !c.is_ascii_digit() && c != '.').map(|it| it.trim_matches('.'));
    numbers(source).filter(|number| number.contains('.') && number.ends_with('0') && !number.ends_with(".0")).find(
        |number| {
            let before = &source[..number.as_ptr().addr() - source.as_ptr().addr()];
            let name =
                before.trim_end_matches(' ').rsplit(|c: char| !c.is_ascii_alphabetic()).next().unwrap_or_default();
            let is_name =
                name.contains(char::is_uppercase) && !["USD", "EUR", "GBP", "RMB", "CNY", "CHF"].contains(&name);
            is_name
                && !written.contains(number)
                && written.contains(&format!("{name} {}", number.trim_end_matches('0')))
        },
    )
}

/// Whether 20% off has become 八折, the tenths that are left to pay, or the other way round.
fn is_same_discount(number: usize, after: &str, written: &str) -> bool {
    const NUMERALS: [&str; 10] = ["", "一", "二", "三", "四", "五", "六", "七", "八", "九"];
    if !(1..100).contains(&number) {
        return false;
    }
    if after.trim_start().starts_with('折') {
        return written.contains(&format!("{}%", 100 - if number < 10 { number * 10 } else { number }));
    }
    let (tenths, rest) = ((100 - number) / 10, (100 - number) % 10);
    let in_digits =
        if rest == 0 { vec![tenths.to_string()] } else { vec![format!("{tenths}{rest}"), format!("{tenths}.{rest}")] };
    let mut spellings = in_digits.into_iter().chain([[NUMERALS[tenths], NUMERALS[rest]].concat()]);
    after.starts_with('%') && spellings.any(|spelling| written.replace(' ', "").contains(&(spelling + "折")))
}

/// Whether it is the number of a list's item, which a rewrite may turn into prose.
fn numbers_an_item(text: &str, figure: &Figure) -> bool {
    let starts_line = text[..figure.range.start].trim_end_matches(' ').chars().next_back().is_none_or(|c| c == '\n');
    starts_line && figure.range.len() <= 2 && [". ", ") "].iter().any(|end| text[figure.range.end..].starts_with(end))
}

/// How the words for the twenties to the nineties start, in Spanish, Portuguese, Italian, French, German, Russian and Arabic.
const DECADES: [&str; 8] = [
    "veinte vinte venti vingt zwanzig двадцат عشرين",
    "treinta trinta trent dreißig тридцат ثلاثين",
    "cuarenta quarenta quarant vierzig сороков ربعين",
    "cincuenta cinquenta cinquant fünfzig пятидесят خمسين",
    "sesenta sessenta sessanta soixante sechzig шестидесят ستين",
    "setenta settanta soixante-dix siebzig семидесят سبعين",
    "ochenta oitenta ottanta quatre-vingt achtzig восьмидесят ثمانين",
    "noventa novanta quatre-vingt-dix neunzig девяност تسعين",
];

fn runs(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_ascii_digit()).filter(|run| !run.is_empty())
}

/// Whether the new text has a figure in a form that translators prefer: 70年代 for 1970s, XX for 20th, 1040 for 1038–40.
fn is_respelled(source: &str, figure: &Figure, written: &str) -> bool {
    let has_run = |wanted: &str| runs(written).any(|run| run.trim_start_matches('0') == wanted.trim_start_matches('0'));
    if figure.written.contains(':') {
        return runs(&figure.written).all(has_run);
    }
    // After a Chinese character or a year, a dash only looks like a minus sign.
    if let Some(digits) = figure.written.strip_prefix('-') {
        return has_run(digits) && ['-', '–'].iter().any(|dash| written.contains(&format!("{dash}{digits}")));
    }
    // Arabic may part its thousands with its own comma.
    if figure.written.contains(',') && written.contains(&figure.written.replace(',', "،")) {
        return true;
    }
    let digits = figure.written.trim_end_matches(|c: char| c.is_ascii_lowercase());
    let Ok(number) = digits.parse::<usize>() else { return false };
    let (before, after) = (&source[..figure.range.start], &source[figure.range.start + digits.len()..]);

    let is_decade = digits.len() == 4
        && number.is_multiple_of(10)
        && ["s", "'s", "er", "年代"].iter().any(|end| after.starts_with(end));
    let decade_words = (number / 10 % 10).checked_sub(2).into_iter().flat_map(|index| DECADES[index].split(' '));
    let as_decade = is_decade
        && (has_run(&digits[2..]) || decade_words.into_iter().any(|word| written.to_lowercase().contains(word)));

    let ends_a_range =
        before.strip_suffix(['-', '–']).is_some_and(|first| first.ends_with(|c: char| c.is_ascii_digit()));
    let is_other_end = |run: &str| run.len() + digits.len() == 6 && (run.ends_with(digits) || digits.ends_with(run));
    let as_range = ends_a_range && runs(written).any(|run| run == digits || is_other_end(run));

    // The hyphen of oxygen-18 is no minus sign.
    let as_suffix = before.ends_with('-') && written.contains(&format!("-{digits}")) && has_run(digits);
    let as_full_decade = after.trim_start().starts_with("年代") && written.contains(&format!("{digits}s"));
    // Arabic and Hindi spell out their centuries.
    let as_century =
        prefix(after, 24).contains(" centur") && ["قرن", "शताब्द", "सदी"].iter().any(|word| written.contains(word));
    // The 2 of km2 or CO2 becomes part of a word.
    let symbol = before.rsplit(|c: char| !c.is_ascii_alphabetic()).next().unwrap_or_default();
    let as_word = matches!(number, 2 | 3) && matches!(symbol, "km" | "m" | "cm" | "mm" | "mi" | "ft" | "CO");
    is_same_discount(number, after, written)
        || as_word
        || as_decade
        || as_full_decade
        || as_century
        || as_range
        || as_suffix
        || has_roman_numeral(written, number)
}

fn has_roman_numeral(text: &str, number: usize) -> bool {
    const UNITS: [&str; 10] = ["", "I", "II", "III", "IV", "V", "VI", "VII", "VIII", "IX"];
    let is_it = |word: &str| word.trim_end_matches(['e', 'º']) == "X".repeat(number / 10) + UNITS[number % 10];
    (2..40).contains(&number) && text.split(|c: char| !c.is_alphabetic()).any(is_it)
}

/// The longest run of digits that both texts have, and the new one less often. Groups of thousands and decades do not count.
fn less_often<'a>(source: &'a str, written: &str) -> Option<&'a str> {
    let stands_alone = |run: &&str| {
        let start = run.as_ptr().addr() - source.as_ptr().addr();
        let (before, after) = (&source[..start], &source[start + run.len()..]);
        !(run.len() == 3 && before.ends_with([',', '.']) || *run == "000" || after.starts_with('s'))
    };
    let mut counts: HashMap<&str, (usize, usize)> = HashMap::new();
    runs(source).filter(stands_alone).for_each(|run| counts.entry(run).or_default().0 += 1);
    runs(written).for_each(|run| counts.entry(run).or_default().1 += 1);
    let is_fewer = |run: &&str| counts.get(run).is_some_and(|(before, after)| (1..*before).contains(after));
    runs(source).filter(is_fewer).max_by_key(|run| run.len())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_translators_spelling_is_no_loss() {
        for (source, written) in [
            ("since the 1970s", "自上世纪70年代以来"),
            ("since the 1970s", "desde los años setenta"),
            ("in the 18th century", "en el siglo XVIII"),
            ("in 1038–40", "在 1038 年至 1040 年"),
            ("with 4:51 left", "con 4 min 51 s"),
            ("oxygen-18", "氧-18"),
            ("22,392 km2 of CO2", "22.392 Quadratkilometer Kohlendioxid"),
            ("11,600 in the 1980s", "11،600 في الثمانينيات"),
            ("氧-18", "oxygen-18"),
            ("Enable 2FA and i18n.", "启用双重身份验证和国际化。"),
            ("Open 24/7.", "全天候开放。"),
            ("Get 20% off, or 15% off.", "打八折或 8.5 折。"),
            ("打8折", "20% off"),
            ("You have thirty days.", "你有30天。"),
            ("It takes two weeks.", "需要14天。"),
            ("It is $4.2 billion.", "为42亿美元。"),
            ("It is $4.2 billion.", "Se on 4,2 miljardia."),
            ("It is two hundred and fifty metres.", "有250米。"),
            ("自上世纪70年代以来", "since the 1970s"),
        ] {
            assert_eq!(difference(source, written), None, "{source}");
        }
    }

    #[test]
    fn a_figure_in_words_a_scale_and_a_version_must_stay_and_none_may_be_made_up() {
        for (source, written, message) in [
            ("违约金为人民币伍万元整。", "The penalty is RMB 5,000.", "伍万 is missing"),
            ("您有三十天的时间付款。", "You have three days to pay.", "三十 is missing"),
            ("You have thirty days to pay.", "你有三天时间付款。", "thirty is missing"),
            ("Revenue was $4.2 billion.", "收入为4.2美元。", "4.2 billion is missing"),
            ("Needs Python 3.10 or later.", "需要 Python 3.1 或更高版本。", "3.10 is missing"),
            ("The fee is due today.", "费用4750欧元今天到期。", "4750 is not in the source"),
        ] {
            assert_eq!(difference(source, written).as_deref(), Some(message));
        }
    }

    #[test]
    fn a_lost_sign_scale_or_repeat_is_named() {
        assert_eq!(difference("It is -12 outside.", "外面是 12 度。").unwrap(), "-12 is missing");
        assert_eq!(difference("We sold 3.5 million.", "我们卖了 3.5 亿。").unwrap(), "3.5 million is missing");
        assert_eq!(
            difference("From May 1756 to June 1756", "从1756年5月到1765年6月").unwrap().matches("1756").count(),
            1
        );
    }
}
