//! Numbers, versions, addresses and identifiers.

use super::text::{Text, is_letter};
use super::value::{Decimal, Mention, Value};
use super::words;

/// No address or hash that we read as a whole is longer.
const LONGEST_IDENTIFIER: usize = 128;

const PRE_RELEASES: &[&str] = &["rc", "alpha", "beta", "dev", "pre", "preview", "snapshot", "nightly", "canary"];

/// The email address that starts at `at`.
pub(super) fn mail_address(text: &Text, at: usize) -> Option<Mention> {
    let end_of = |from: usize, marks: &str| {
        (from..from + LONGEST_IDENTIFIER)
            .find(|at| !text.at(*at).is_ascii_alphanumeric() && !marks.contains(text.at(*at)))
    };
    if !text.at(at).is_ascii_alphanumeric() || text.before(at).is_ascii_alphanumeric() {
        return None;
    }
    let sign = end_of(at, "._+-").filter(|sign| text.at(*sign) == '@')?;
    let written = text.string(at..end_of(sign + 1, ".-")?);
    let written = written.trim_end_matches(['.', '-']);
    // `serde@1.0.2` and `root@10.0.0.7` hold figures of their own.
    let (_, top_level) = written[sign - at..].rsplit_once('.')?;
    top_level
        .bytes()
        .all(|byte| byte.is_ascii_alphabetic())
        .then(|| Mention::new(at..at + written.len(), vec![whole(written)]))
}

/// A hash, a UUID, or a MAC or IPv6 address.
pub(super) fn identifier(text: &Text, at: usize) -> Option<Mention> {
    if text.before(at).is_ascii_alphanumeric() {
        return None;
    }
    let is_part = |at: &usize| text.at(*at).is_ascii_hexdigit() || matches!(text.at(*at), ':' | '-');
    let mut end = (at..at + LONGEST_IDENTIFIER).find(|at| !is_part(at))?;
    while end > at && !text.before(end).is_ascii_hexdigit() {
        end -= 1;
    }
    if end - at < 7 || text.at(end).is_ascii_alphanumeric() {
        return None;
    }
    let written = text.string(at..end);
    let count = |mark: char| written.matches(mark).count();
    let digit_runs = written.split(|c: char| !c.is_ascii_digit()).filter(|run| !run.is_empty()).count();
    let is_hash = count(':') + count('-') == 0 && digit_runs > 1;
    let is_address = count('-') == 0 && digit_runs > 0 && (count(':') >= 5 || written.contains("::"));
    let is_uuid = written.len() == 36 && count('-') == 4;
    if !(is_hash || is_address || is_uuid) {
        return None;
    }
    // A commit is often named by the start of its hash.
    let starts = (7..written.len().min(13)).filter(|_| is_hash).map(|end| Value::Whole(written[..end].to_owned()));
    Some(Mention { implies: starts.collect(), ..Mention::new(at..end, vec![Value::Whole(written)]) })
}

/// The number, version or IPv4 address at `at`.
pub(super) fn number(text: &Text, at: usize) -> Option<Mention> {
    let mut end = text.run(at, |c| c.is_ascii_digit());
    loop {
        let is_group = "'_\u{A0}".contains(text.at(end)) && text.digits(end + 1, 3..=3).is_some();
        let goes_on = is_group || (matches!(text.at(end), '.' | ',') && text.at(end + 1).is_ascii_digit());
        if !goes_on {
            break;
        }
        end = text.run(end + 1, |c| c.is_ascii_digit());
    }
    let written = text.string(at..end).replace(['\'', '_', '\u{A0}'], "");
    let mut mention = Mention::new(at..end, Vec::new());
    read_separators(&written, is_among_cells(text, at, end), &mut mention);

    let pre_release = written.contains('.').then(|| pre_release(text, end, &written)).flatten();
    if let Some(pre_release) = pre_release.as_ref().filter(|_| text.at(end) != ' ') {
        let Mention { range, readings, implies, .. } = pre_release;
        return Some(Mention { implies: implies.clone(), ..Mention::new(at..range.end, readings.clone()) });
    }
    if written.contains('.') && text.take_back(at, &["v", "version ", "版本", "版本 "]).is_some() {
        // Version 1.10 is not version 1.1.
        mention.implies.append(&mut mention.readings);
        mention.readings.push(Value::Whole(written));
    } else {
        read_suffix(text, &mut mention);
    }
    // After a space, "beta" may or may not be part of the version.
    mention.readings.extend(pre_release.into_iter().flat_map(|pre_release| pre_release.readings));
    Some(mention)
}

/// The "-rc1" or ".beta.2" at `at`, read together with its `version`.
fn pre_release(text: &Text, at: usize, version: &str) -> Option<Mention> {
    let start = at + usize::from(matches!(text.at(at), '-' | '.' | ' '));
    let stage_end = text.take_any(start, PRE_RELEASES)?;
    let stage = format!("{version}-{}", text.string(start..stage_end));
    let digits = stage_end + usize::from(matches!(text.at(stage_end), '-' | '.'));
    let Some((number, end)) = text.digits(digits, 1..=8) else {
        return Some(Mention::new(at..stage_end, vec![Value::Whole(stage)]));
    };
    let readings = vec![Value::Whole(format!("{stage}{number}"))];
    Some(Mention { implies: vec![Value::Whole(stage), Value::of(number)], ..Mention::new(at..end, readings) })
}

/// The number at `at`, if plain spaces may part its thousands.
pub(super) fn spaced_number(text: &Text, at: usize) -> Option<Mention> {
    let (_, first_end) = text.digits(at, 1..=3)?;
    let mut end = first_end;
    while end - at < 24 && text.at(end) == ' ' && text.digits(end + 1, 3..=3).is_some() {
        end += 4;
    }
    if end == first_end {
        return None;
    }
    let whole = text.string(at..end).replace(' ', "");
    let mut fraction = String::new();
    if let Some((_, fraction_end)) = text.digits(end + 1, 1..=6).filter(|_| matches!(text.at(end), '.' | ',')) {
        (fraction, end) = (text.string(end + 1..fraction_end), fraction_end);
    }
    let mut mention = Mention::new(at..end, vec![Value::Number(Decimal::parse(&whole, &fraction)?)]);
    words::read_scale(text, &mut mention);
    Some(mention)
}

/// Whether a comma with no space after it stands beside the digits, as in a row of a CSV file.
fn is_among_cells(text: &Text, start: usize, end: usize) -> bool {
    text.before(start) == ',' || (text.at(end) == ',' && (text.at(end + 1).is_alphabetic() || text.at(end + 1) == ','))
}

fn read_separators(written: &str, is_among_cells: bool, mention: &mut Mention) {
    let english = grouped(written, ',', '.');
    let continental = grouped(written, '.', ',');
    mention.readings.extend(english.or(continental).map(Value::Number));
    if let (Some(_), Some(other)) = (english, continental.filter(|other| Some(*other) != english)) {
        // 1.234 is a thousand in much of the world, but 1,234 is seldom a fraction.
        mention.implies.push(if written.contains('.') { Value::Number(other) } else { Value::Loose(other) });
        mention.in_any_language.push(Value::Number(other));
    }
    if written.contains(',') {
        if is_among_cells || english.is_none() && !(continental.is_some() && written.contains('.')) {
            let cells: Vec<_> = written.split(',').map(plain_value).collect();
            mention.implies.extend(cells.iter().cloned());
            mention.in_pieces.push(cells);
        }
    } else if english.is_none() {
        mention.readings.push(Value::Whole(written.to_owned()));
        mention
            .implies
            .extend(written.strip_suffix(".0").map(|short| [plain_value(short), whole(short)]).into_iter().flatten());
    } else if written.contains('.') {
        mention.implies.push(whole(written));
    }
}

fn whole(written: &str) -> Value {
    Value::Whole(written.to_owned())
}

fn plain_value(written: &str) -> Value {
    grouped(written, ',', '.').map_or_else(|| whole(written), Value::Number)
}

/// The value of `written`, if its marks stand where these would.
fn grouped(written: &str, thousands: char, point: char) -> Option<Decimal> {
    let (whole, fraction) = written.split_once(point).unwrap_or((written, ""));
    let groups: Vec<_> = whole.split(thousands).collect();
    if let [first, middle @ .., last] = &groups[..] {
        // India groups by two above the first thousand.
        let middle_is = |digits: usize| middle.iter().all(|group| group.len() == digits);
        let middle_fits = middle_is(3) || (thousands == ',' && middle_is(2));
        if first.is_empty() || first.len() > 3 || first.starts_with('0') || last.len() != 3 || !middle_fits {
            return None;
        }
    }
    Decimal::parse(&groups.concat(), fraction)
}

fn read_suffix(text: &Text, mention: &mut Mention) {
    let (start, end) = (mention.range.start, mention.range.end);
    let small = mention.numbers().first().and_then(|number| number.as_u32());
    if let (Some(day @ 1..=31), Some(_)) = (small, text.take_any(end, &["st", "nd", "rd", "th", "日", "号"])) {
        mention.readings.push(Value::Date(0, 0, day));
    } else if let (Some(year @ 0..100), Some(_)) = (small, text.take_back(start, &["fy", "fy ", "'"])) {
        mention.readings.push(Value::of(2000 + year));
    } else if let Some((power, power_end)) = exponent(text, end) {
        mention.readings = mention.numbers().into_iter().map(|number| Value::Number(number.scaled(power))).collect();
        mention.range.end = power_end;
    } else {
        words::read_hour(text, mention);
        words::read_scale(text, mention);
    }
}

fn exponent(text: &Text, at: usize) -> Option<(i32, usize)> {
    let digits = text.take_any(at, &["e-", "e+", "e"])?;
    let (power, end) = text.digits(digits, 1..=3).filter(|(_, end)| !is_letter(text.at(*end)))?;
    Some((if text.before(digits) == '-' { -(power as i32) } else { power as i32 }, end))
}
