//! Finds the figures of a text, and reads each in the light of its neighbours.

use std::ops::Range;

use super::brackets::{Brackets, Called};
use super::text::{Text, is_letter};
use super::units::{CURRENCY_SIGNS, Unit};
use super::value::{Decimal, Mention, Value};
use super::{calendar, chinese, digits, names, units, words};

const RANGE_WORDS: &[&str] = &["-", "—", "~", "～", "to", "and", "or", "through", "到", "至", "和", "或", "、"];
const MINUS_WORDS: &[&str] = &["minus ", "negative ", "负", "負", "零下"];

/// "Fell by 12%" and "-12%" say the same.
const FALL_WORDS: &[&str] = &[
    "fell",
    "fall",
    "falls",
    "drop",
    "drops",
    "dropped",
    "down",
    "decline",
    "declined",
    "decrease",
    "decreased",
    "loss",
    "lost",
    "deficit",
    "outflow",
    "shrank",
    "reduced",
    "reduction",
    "lower",
    "below",
    "下降",
    "减少",
    "下跌",
    "下滑",
    "降低",
    "亏损",
];

/// Nothing but its words tells "Profit (546)" from "Purchases (546)".
const PROFIT_WORDS: &[&str] = &["profit", "profits", "net income", "operating income", "surplus", "利润", "盈利"];

/// How many characters before a number a word for a fall may end.
const FALL_REACH: usize = 16;

/// Calls `each` with every figure of `original`, and where it stands in bytes.
pub(super) fn each_figure(original: &str, mut each: impl FnMut(Mention, Range<usize>)) {
    let text = Text::new(original);
    let mut previous: Option<Mention> = None;
    let mut spaced: Option<Mention> = None;
    let (mut at, mut called) = (0, Called::Nothing);
    while at < text.len() {
        let Some(mut mention) = figure_at(&text, at) else {
            called = called_at(&text, at).unwrap_or(called);
            at = if is_letter(text.at(at)) { text.run(at, is_letter) } else { at + 1 };
            continue;
        };
        // "1 234 567" may be one number or three.
        spaced = spaced.filter(|spaced| at < spaced.range.end).or_else(|| digits::spaced_number(&text, at));
        mention.readings.extend(spaced.iter().flat_map(|spaced| spaced.readings.iter().cloned()));
        at = mention.range.end;

        mention.has_digits = mention.range.clone().any(|at| text.at(at).is_ascii_digit());
        let with_unit = units::read(&text, &mut mention);
        mention.bytes_with_unit = text.bytes(&with_unit);
        let is_before_fall = text.take_any(text.past_space(with_unit.end), FALL_WORDS).is_some();
        mention.called = if is_before_fall { Called::Loss } else { called };
        mention.part_of = names::part_of(&text, &mention);
        if let Some(previous) = previous.as_mut().filter(|previous| is_repeated(&text, previous, &mention)) {
            previous.unit = mention.unit;
        }
        mention.is_claim &= !is_list_marker(&text, &mention.range);
        match previous.as_mut().filter(|previous| is_range(&text, previous, &mention)) {
            Some(previous) => share_across_range(previous, &mut mention),
            None => read_sign(&text, &mut mention),
        }
        if let Some(done) = previous.replace(mention) {
            let bytes = text.bytes(&done.range);
            each(done, bytes);
        }
    }
    if let Some(done) = previous {
        let bytes = text.bytes(&done.range);
        each(done, bytes);
    }
}

fn figure_at(text: &Text, at: usize) -> Option<Mention> {
    let c = text.at(at);
    if let Some(address) = digits::mail_address(text, at) {
        Some(address)
    } else if c.is_ascii_digit() {
        let date_or_time = || calendar::date(text, at).or_else(|| calendar::time(text, at));
        digits::identifier(text, at).or_else(date_or_time).or_else(|| digits::number(text, at))
    } else if is_letter(c) {
        digits::identifier(text, at).or_else(|| calendar::date(text, at)).or_else(|| words::spelled(text, at))
    } else if chinese::is_chinese_numeral(c) {
        calendar::date(text, at).or_else(|| calendar::time(text, at)).or_else(|| chinese::number(text, at))
    } else if c == '.' && text.at(at + 1).is_ascii_digit() && matches!(text.before(at), ' ' | '\0' | '$' | '(') {
        digits::number(text, at)
    } else {
        words::half(text, at)
    }
}

/// What amounts are called from `at` on, if that changes there.
fn called_at(text: &Text, at: usize) -> Option<Called> {
    if !text.at(at).is_alphabetic() {
        ".;。；\n".contains(text.at(at)).then_some(Called::Nothing)
    } else if text.take_any(at, FALL_WORDS).is_some() {
        Some(Called::Loss)
    } else {
        text.take_any(at, PROFIT_WORDS).map(|_| Called::Profit)
    }
}

/// Whether a number is given twice, as in "thirty (30) days".
fn is_repeated(text: &Text, first: &Mention, second: &Mention) -> bool {
    text.take(text.past_space(first.range.end), "(") == Some(second.range.start)
        && first.readings.first() == second.readings.first()
}

fn is_list_marker(text: &Text, range: &Range<usize>) -> bool {
    let is_marker = range.len() <= 2 && text.take_any(range.end, &[". ", ") ", "、"]).is_some();
    is_marker && (0..range.start).rev().map(|at| text.at(at)).find(|c| !" \t(#*".contains(*c)).is_none_or(|c| c == '\n')
}

/// Whether two figures are the ends of a range, as in "5-10", "5% to 10%" or "3月到5月".
fn is_range(text: &Text, first: &Mention, second: &Mention) -> bool {
    let unit_end = first.range.end + usize::from("%°年月日号元岁天".contains(text.at(first.range.end)));
    let joint = text.past_space(unit_end);
    let Some(end) = text.take_any(joint, RANGE_WORDS) else { return false };
    // In "10 -20" the dash is a sign.
    let is_sign = text.at(joint) == '-' && joint > unit_end && text.past_space(end) == end;
    let start = text.past_space(end);
    !is_sign && second.range.start == start + usize::from(CURRENCY_SIGNS.contains(text.at(start)))
}

/// In "5 to 10 million", "5-10 mg" and "3-5 March", one end says what both are.
fn share_across_range(first: &mut Mention, second: &mut Mention) {
    if first.scale == 0 && second.scale != 0 {
        let scaled = first.numbers().into_iter().map(|number| Value::Number(number.scaled(second.scale)));
        first.readings.extend(scaled);
    }
    if first.unit == Unit::Unsaid && first.letter.is_none() && matches!(second.unit, Unit::OneOf(_)) {
        first.unit = second.unit;
    }
    share_month(first, second);
    share_month(second, first);
}

fn share_month(date: &Mention, other: &mut Mention) {
    let day = other.numbers().first().and_then(|number| number.as_u32()).filter(|day| (1..=31).contains(day));
    if let (Some(Value::Date(year, month, 1..)), Some(day)) = (date.readings.first(), day) {
        other.readings.push(Value::Date(*year, *month, day));
        other.implies.extend([Value::Date(0, *month, day), Value::Yearless(*month, day)]);
    }
}

fn read_sign(text: &Text, mention: &mut Mention) {
    if mention.numbers().is_empty() {
        return;
    }
    let start = mention.range.start - usize::from(CURRENCY_SIGNS.contains(text.before(mention.range.start)));
    let is_hyphen = |dash: usize| {
        let before = text.before(dash);
        is_letter(before) || before.is_ascii_digit() || "-_/)%".contains(before)
    };
    let dash = text.take_back(start, &["-"]).filter(|dash| !is_hyphen(*dash));
    if let Some(sign) = dash.or_else(|| text.take_back(start, MINUS_WORDS)) {
        mention.range.start = sign;
        let pieces = mention.in_pieces.iter_mut().filter_map(|pieces| pieces.first_mut());
        for value in mention.readings.iter_mut().chain(&mut mention.in_any_language).chain(pieces) {
            if let Value::Number(number) = value {
                *number = number.negated();
            }
        }
        for value in &mut mention.implies {
            if let (Value::Number(number) | Value::Loose(number), true) = (value, mention.in_pieces.is_empty()) {
                *number = number.negated();
            }
        }
        return;
    }
    // Accounts put a negative amount in brackets.
    let is_bracketed = text.before(start) == '(' && text.take_any(mention.range.end, &[")", "%)"]).is_some();
    if is_bracketed {
        mention.brackets = Brackets::around(text, &mention.range);
    }
    if is_bracketed || follows_fall(text, start) {
        mention.readings.extend(mention.numbers().into_iter().map(Decimal::negated).map(Value::Number));
    }
}

fn follows_fall(text: &Text, start: usize) -> bool {
    let ends = (start.saturating_sub(FALL_REACH)..=start).rev();
    ends.take_while(|end| *end == start || !(text.at(*end).is_ascii_digit() || ",.;，。；\n".contains(text.at(*end))))
        .filter(|end| !is_letter(text.at(*end)) && text.before(*end).is_alphabetic())
        .any(|end| text.take_back(end, FALL_WORDS).is_some())
}
