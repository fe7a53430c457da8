//! Dates and times of day.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use std::ops::Range;

use super::chinese::chinese_whole;
use super::text::Text;
use super::value::{Decimal, Mention, Value};

/// English first. Then short forms, German, French, Spanish, Portuguese, Italian, Dutch and Russian.
const MONTHS: [&str; 12] = [
    "january jan januar janvier enero janeiro gennaio januari января январь январе",
    "february feb februar février febrero fevereiro febbraio februari февраля февраль феврале",
    "march mar märz mars marzo março maart марта март марте",
    "april apr avril abril aprile апреля апрель апреле",
    "may mai mayo maio maggio mei мая май мае",
    "june jun juni juin junio junho giugno июня июнь июне",
    "july jul juli juillet julio julho luglio июля июль июле",
    "august aug août agosto augustus августа август августе",
    "september sep sept septembre septiembre setembro settembre сентября сентябрь сентябре",
    "october oct oktober octobre octubre outubro ottobre октября октябрь октябре",
    "november nov novembre noviembre novembro ноября ноябрь ноябре",
    "december dec dezember décembre diciembre dezembro dicembre декабря декабрь декабре",
];

const ORDINAL_ENDINGS: &[&str] = &["st", "nd", "rd", "th", "er", "º"];

pub(super) fn date(text: &Text, at: usize) -> Option<Mention> {
    in_digits(text, at)
        .or_else(|| in_chinese(text, at))
        .or_else(|| decade(text, at))
        .or_else(|| day_first(text, at))
        .or_else(|| month_first(text, at))
}

/// Adds one reading of a date, in which 0 stands for what is not said.
fn read_as(mention: &mut Mention, year: u32, month: u32, day: u32) {
    if !(1..=12).contains(&month) || day > 31 {
        return;
    }
    mention.readings.push(Value::Date(year, month, day));
    let parts = [(year, month, 0), (0, month, day), (0, month, 0), (0, 0, day)];
    mention.implies.extend(parts.map(|(year, month, day)| Value::Date(year, month, day)));
    mention.implies.extend([Value::loose(month), Value::loose(day)]);
    mention.in_any_language = [year, day].into_iter().filter(|part| *part > 0).map(Value::of).collect();
    if year == 0 {
        mention.implies.extend([Value::Yearless(month, day), Value::Yearless(month, 0)]);
    } else {
        mention.implies.push(Value::of(year));
        mention.in_pieces.push(vec![Value::Yearless(month, day), Value::of(year)]);
    }
    if day > 0 {
        // "In March, on the 3rd".
        let year = (year > 0).then(|| Value::of(year));
        mention.in_pieces.push([Value::Date(0, month, 0), Value::of(day)].into_iter().chain(year).collect());
    } else if year == 0 {
        // A month alone may have become a word that we cannot read.
        mention.in_any_language = vec![Value::of(month)];
    }
}

fn dated(range: Range<usize>, readings: &[(u32, u32, u32)]) -> Option<Mention> {
    let mut mention = Mention::new(range, Vec::new());
    for &(year, month, day) in readings {
        read_as(&mut mention, year, month, day);
    }
    (!mention.readings.is_empty()).then_some(mention)
}

/// 2024-03-01, 1/3/2024 and 01.03.2024.
fn in_digits(text: &Text, at: usize) -> Option<Mention> {
    let (first, first_end) = text.digits(at, 1..=4)?;
    let mark = Some(text.at(first_end)).filter(|mark| matches!(mark, '-' | '/' | '.'))?;
    let (second, second_end) = text.digits(first_end + 1, 1..=2)?;
    let Some((third, end)) = text.digits(second_end + 1, 1..=4).filter(|_| text.at(second_end) == mark) else {
        // 2024-03 is a month, and 2011-12 may be a season.
        let is_month = first_end == at + 4 && first >= 1900 && mark != '.' && second_end == first_end + 3;
        let mut mention = dated(at..second_end, &[(first, second, 0)]).filter(|_| is_month)?;
        if second == first % 100 + 1 {
            mention.implies.push(Value::of(first + 1));
            mention.in_pieces.push(vec![Value::of(first), Value::of(first + 1)]);
        }
        return Some(mention);
    };
    if text.at(end) == mark && text.at(end + 1).is_ascii_digit() && mark == '.' {
        return None;
    }
    match (first_end - at, end - second_end - 1) {
        (4, 1..=2) => dated(at..end, &[(first, second, third)]),
        (1..=2, 4) if mark == '.' => dated(at..end, &[(third, second, first)]),
        (1..=2, 4) => dated(at..end, &[(third, second, first), (third, first, second)]),
        (1..=2, 2) if mark == '/' => dated(
            at..end,
            &[(2000 + third, second, first), (2000 + third, first, second), (2000 + first, second, third)],
        ),
        _ => None,
    }
}

/// A number in digits or Chinese numerals, and the end of the one of `units` that follows it.
fn counted(text: &Text, at: usize, units: &[&str]) -> Option<(u32, usize)> {
    let in_numerals = || chinese_whole(text, at).and_then(|(value, end)| Some((u32::try_from(value).ok()?, end)));
    let (value, end) = text.digits(at, 1..=4).or_else(in_numerals)?;
    Some((value, text.take_any(text.past_space(end), units)?))
}

/// 2024年3月1日, 三月一号 and 2024년 3월.
fn in_chinese(text: &Text, at: usize) -> Option<Mention> {
    let year = counted(text, at, &["年", "년"]).filter(|(year, _)| *year >= 100);
    let (year, month_start) = year.map_or((0, at), |(year, end)| (year, text.past_space(end)));
    let (month, month_end) = counted(text, month_start, &["月", "월"])?;
    let (day, end) = counted(text, text.past_space(month_end), &["日", "号", "號", "일"]).unwrap_or((0, month_end));
    dated(at..end, &[(year, month, day)])
}

/// 20世纪90年代 is the 1990s.
fn decade(text: &Text, at: usize) -> Option<Mention> {
    let (century, century_end) = counted(text, at, &["世纪", "世紀"])?;
    let (decade, end) = counted(text, text.past_space(century_end), &["年代"]).filter(|(decade, _)| *decade < 100)?;
    let mut mention =
        Mention::new(at..end, vec![Value::of(century.checked_sub(1)?.checked_mul(100)?.checked_add(decade)?)]);
    mention.implies = vec![Value::of(century), Value::of(decade)];
    Some(mention)
}

/// The month that is named at `at`, whether that is its full English name, and where the name ends.
fn month_named(text: &Text, at: usize) -> Option<(u32, bool, usize)> {
    let (word, end) = text.word(at);
    // "May" and "march" are verbs too.
    if word.len() < 3 || (matches!(&*word, "may" | "march" | "mar") && !text.is_capital(at)) {
        return None;
    }
    static BY_NAME: LazyLock<BTreeMap<&str, usize>> = LazyLock::new(|| {
        (0..12).rev().flat_map(|month| MONTHS[month].split(' ').map(move |name| (name, month))).collect()
    });
    let month = *BY_NAME.get(&*word)?;
    Some((month as u32 + 1, MONTHS[month].split(' ').next() == Some(&word), end))
}

fn day_at(text: &Text, at: usize) -> Option<(u32, usize)> {
    let (day, end) = text.digits(at, 1..=2).filter(|(day, _)| (1..=31).contains(day))?;
    let goes_on = matches!(text.at(end), ':' | '.' | ',') && text.digits(end + 1, 1..=3).is_some();
    (!goes_on && text.at(end) != '%').then(|| (day, text.take_any(end, ORDINAL_ENDINGS).unwrap_or(end)))
}

/// The year that follows `at` and its end, or 0 and `at`.
fn year_after(text: &Text, at: usize) -> (u32, usize) {
    let start = text.take_any(at, &[" de ", " of ", ", ", ",\n", ". ", ",", "-", "/"]).unwrap_or(text.past_space(at));
    text.digits(start, 4..=4).filter(|(year, _)| (1000..2200).contains(year)).unwrap_or((0, at))
}

/// 3 March 2024, 3rd of March, 3. März and 03/Mar/2024.
fn day_first(text: &Text, at: usize) -> Option<Mention> {
    let (day, day_end) = day_at(text, at)?;
    let start = text.take_any(day_end, &[" of ", " de ", ". ", "-", "/"]).unwrap_or(text.past_space(day_end));
    let (month, _, month_end) = month_named(text, start)?;
    let (year, end) = year_after(text, month_end);
    // In "12 March 3, 2024" the month goes with the day after it.
    let has_own_day = text.at(month_end) == ' ' && day_at(text, month_end + 1).is_some();
    dated(at..end, &[(year, month, day)]).filter(|_| !has_own_day)
}

/// March 3, 2024, March 2024 and March.
fn month_first(text: &Text, at: usize) -> Option<Mention> {
    let (month, is_full_name, month_end) = month_named(text, at)?;
    let short_form_end = text.take(month_end, ". ").filter(|_| !is_full_name);
    let day_start =
        short_form_end.or_else(|| text.take_any(month_end, &[" the ", "  "])).unwrap_or(text.past_space(month_end));
    let (day, day_end) = day_at(text, day_start).unwrap_or((0, month_end));
    let (year, end) = year_after(text, day_end);
    let mut mention = dated(at..end, &[(year, month, day)])?;
    // A month alone may be somebody's name.
    let is_surely_a_month = is_full_name && text.take_back(at, &["in ", "by ", "until ", "since ", "of "]).is_some();
    mention.is_claim = end > month_end || is_surely_a_month;
    Some(mention)
}

/// 08:39:59, 3:30 pm, 3pm, 15h30 and 下午三点半.
pub(super) fn time(text: &Text, at: usize) -> Option<Mention> {
    let (hour, minute, second, mut end) = on_a_clock(text, at).or_else(|| in_chinese_hours(text, at))?;
    if hour > 24 || minute > 59 {
        return None;
    }
    let (morning, evening) = (["am", "a.m.", "a.m"], ["pm", "p.m.", "p.m"]);
    let word = text.past_space(end);
    let said_before = |words: &[&str]| text.take_back(at - usize::from(text.before(at) == ' '), words).is_some();
    let is_morning = text.take_any(word, &morning).is_some() || said_before(&["上午", "早上", "凌晨", "午前"]);
    let is_evening = text.take_any(word, &evening).is_some() || said_before(&["下午", "晚上", "傍晚", "晚", "午後"]);
    end = text.take_any(word, &morning).or_else(|| text.take_any(word, &evening)).unwrap_or(end);
    let hours = match hour {
        1..=12 if is_morning => vec![hour % 12],
        1..=12 if is_evening => vec![hour % 12 + 12],
        1..=11 if text.at(at) != '0' => vec![hour, hour + 12],
        _ => vec![hour % 24],
    };

    let mut mention = Mention::new(at..end, Vec::new());
    let second = second.filter(|second| *second != Decimal::whole(0));
    for hour in hours {
        mention.readings.push(Value::Time(hour, minute, second));
        mention.implies.extend([Value::Time(hour, minute, None), Value::loose(hour), Value::loose(minute)]);
        mention.implies.extend(second.map(|second| Value::Time(hour, minute, Some(second.floor()))));
        mention.in_any_language = [hour, minute].into_iter().filter(|part| *part > 0).map(Value::of).collect();
    }
    if minute == 0 && second.is_none() {
        mention.implies.push(Value::of(hour));
    }
    if text.before(end) == '点' && !is_morning && !is_evening {
        // 三点 is also "three points".
        mention.in_pieces.push(vec![Value::of(hour)]);
        mention.is_claim = text.at(at).is_ascii_digit();
    }
    Some(mention)
}

type Clock = (u32, u32, Option<Decimal>, usize);

fn on_a_clock(text: &Text, at: usize) -> Option<Clock> {
    let (hour, hour_end) = text.digits(at, 1..=2)?;
    let has_day_half = |at: usize| text.take_any(text.past_space(at), &["am", "pm", "a.m", "p.m"]).is_some();
    let minutes = text.digits(hour_end + 1, 2..=2);
    let Some((minute, end)) = minutes.filter(|(_, end)| match text.at(hour_end) {
        ':' => true,
        'h' => !text.at(*end).is_ascii_alphabetic(),
        '.' => has_day_half(*end),
        _ => false,
    }) else {
        return has_day_half(hour_end).then_some((hour, 0, None, hour_end));
    };
    let Some((second, second_end)) = text.digits(end + 1, 2..=2).filter(|_| text.at(end) == ':') else {
        return Some((hour, minute, None, end));
    };
    let fraction = text.digits(second_end + 1, 1..=9).filter(|_| text.at(second_end) == '.');
    let fraction = fraction.or_else(|| text.digits(second_end + 1, 3..=3).filter(|_| text.at(second_end) == ','));
    let (fraction, end) =
        fraction.map_or((String::new(), second_end), |(_, end)| (text.string(second_end + 1..end), end));
    Some((hour, minute, Decimal::parse(&second.to_string(), &fraction), end))
}

fn in_chinese_hours(text: &Text, at: usize) -> Option<Clock> {
    let (hour, hour_end) = counted(text, at, &["点", "點", "时", "時"])?;
    if let Some((minute, end)) = counted(text, text.past_space(hour_end), &["分"]) {
        let (second, end) = counted(text, end, &["秒"]).map_or((None, end), |(second, end)| (Some(second), end));
        return Some((hour, minute, second.map(|second| Decimal::whole(second.into())), end));
    }
    if let Some((minute, end)) = text.digits(hour_end, 2..=2).or(text.take(hour_end, "半").map(|end| (30, end))) {
        return Some((hour, minute, None, end));
    }
    // 三点五 is 3.5, and 一时 is "for a while".
    let is_other = chinese_whole(text, hour_end).is_some() || text.take_any(at, &["一时", "一時"]).is_some();
    (!is_other && text.at(hour_end) != '間').then_some((hour, 0, None, hour_end))
}
