//! Compares the figures of a segment with those of its new text.

use std::collections::HashMap;

use super::measure::words;
use crate::display::prefix;
use crate::evidence::{Figure, Figures};

/// How many figures one message names.
const NAMED: usize = 5;

/// What became of the source's figures, if one is lost or changed.
pub(super) fn difference(source: &str, written: &str) -> Option<String> {
    let missing = lost(source, written);
    let named: Vec<_> = missing.iter().take(NAMED).map(String::as_str).collect();
    let more = if missing.len() > NAMED { " and more" } else { "" };
    (!missing.is_empty())
        .then(|| format!("{}{more} {} missing", named.join(", "), if missing.len() == 1 { "is" } else { "are" }))
}

/// The source's figures, as it writes them, that the new text lacks.
pub(super) fn lost(source: &str, written: &str) -> Vec<String> {
    if !source.contains(char::is_numeric) {
        return Vec::new();
    }
    let (source, written) = (words(source), words(written));
    let mut missing = Figures::of([&*written]).missing_across_languages(&source);
    missing.retain(|figure| !numbers_an_item(&source, figure) && !is_respelled(&source, figure, &written));
    let mut missing: Vec<_> = missing.into_iter().map(|figure| figure.written).collect();
    // A figure that stands twice may be lost once. A single digit often becomes a word, so that takes a new figure too.
    if missing.is_empty()
        && let Some(fewer) = less_often(&source, &written)
        && (fewer.len() > 1 || !Figures::of([&*source]).missing_across_languages(&written).is_empty())
    {
        missing.push(fewer.to_owned());
    }
    missing.dedup();
    missing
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
    as_word || as_decade || as_full_decade || as_century || as_range || as_suffix || has_roman_numeral(written, number)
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
            ("自上世纪70年代以来", "since the 1970s"),
        ] {
            assert_eq!(difference(source, written), None, "{source}");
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
