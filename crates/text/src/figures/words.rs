//! Numbers and scales that are written in words.

use super::text::{Text, is_letter};
use super::units::letter_scale;
use super::value::{Decimal, Mention, Value};

const ONES: &str = "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen \
                    sixteen seventeen eighteen nineteen";
const TENS: &str = "twenty thirty forty fifty sixty seventy eighty ninety";
const ORDINAL_ONES: &str = "zeroth first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth \
                            thirteenth fourteenth fifteenth sixteenth seventeenth eighteenth nineteenth";
const ORDINAL_TENS: &str = "twentieth thirtieth fortieth fiftieth sixtieth seventieth eightieth ninetieth";

/// One to ten in German, French, Spanish, Portuguese, Italian and Russian, where style guides spell them out.
const FOREIGN_ONES: [&str; 10] = [
    "ein eine einen einem einer eins un une uno una um uma один одна одного",
    "zwei deux dos dois duas due два две двух",
    "drei trois tres três tre три трёх трех",
    "vier quatre cuatro quatro quattro четыре",
    "fünf cinq cinco cinque пять пяти",
    "sechs seis sei шесть",
    "sieben sept siete sete sette семь",
    "acht huit ocho oito otto восемь",
    "neun neuf nueve nove девять",
    "zehn dix diez dez dieci десять",
];

/// "One" is a figure before these, and "a" supports it.
const UNITS: &[&str] = &["minute", "hour", "day", "week", "month", "year", "percent", "dollar", "euro", "pound"];

/// "First" and "second" are figures after the first of these, and before the second.
const RANKING_WORDS: &[&str] = &["ranked ", "ranks ", "rank ", "ranking ", "placed ", "finished ", "came ", "came in "];
const RANKED_WORDS: &[&str] = &[
    "place", "largest", "biggest", "highest", "lowest", "best", "most", "quarter", "floor", "round", "century",
    "edition",
];

/// Words that multiply the number before them, with their power of ten.
const SCALES: [(i32, &[&str]); 11] = [
    (12, &["万亿", "萬億", "trillion", "trillions", "billionen", "billones", "трлн", "조"]),
    (11, &["千亿", "千億"]),
    (10, &["百亿", "百億"]),
    (
        9,
        &[
            "十亿",
            "十億",
            "billion",
            "billions",
            "bn",
            "mrd",
            "milliarde",
            "milliarden",
            "milliard",
            "milliards",
            "mil millones",
            "miliardi",
            "bilhões",
            "млрд",
        ],
    ),
    (8, &["亿", "億", "억"]),
    (7, &["千万", "千萬", "crore"]),
    (
        6,
        &[
            "百万",
            "百萬",
            "million",
            "millions",
            "mn",
            "mio",
            "millionen",
            "millón",
            "millones",
            "milioni",
            "milhões",
            "млн",
            "миллиона",
            "миллионов",
        ],
    ),
    (5, &["十万", "lakh"]),
    (4, &["万", "萬", "만"]),
    (3, &["千", "thousand", "tausend", "тыс", "천"]),
    (2, &["hundred", "百"]),
];

fn position(words: &str, word: &str) -> Option<u32> {
    words.split(' ').position(|known| known == word).map(|position| position as u32)
}

fn below_hundred(word: &str, ones: &str, tens: &str) -> Option<u32> {
    position(ones, word).or_else(|| Some(20 + 10 * position(tens, word)?))
}

/// The number that English words spell from `at` on.
pub(super) fn spelled(text: &Text, at: usize) -> Option<Mention> {
    let (mut total, mut group, mut end) = (0u64, 0u64, at);
    let (mut next, mut is_ordinal, mut scale) = (at, false, 0);
    while !is_ordinal && next - at < 200 {
        let (word, word_end) = text.word(next);
        let cardinal = below_hundred(&word, ONES, TENS);
        // "Twenty-second" is an ordinal, and "a thirty second delay" is not.
        let may_be_ordinal = end == at || word != "second" || text.before(next) == '-';
        let ordinal = below_hundred(&word, ORDINAL_ONES, ORDINAL_TENS).filter(|_| may_be_ordinal);
        let power = position("thousand million billion trillion", &word).map(|step| 3 * (step + 1));
        let follows_article = || end == at && text.take_back(at, &["a ", "per "]).is_some();
        if let Some(small) = cardinal.or(ordinal).map(u64::from) {
            let has_room =
                group % 100 == 0 && total + group > 0 || (group % 10 == 0 && group % 100 >= 20 && small < 10);
            if end > at && !has_room {
                break;
            }
            (group, is_ordinal, scale) = (group + small, cardinal.is_none(), 0);
        } else if word == "hundred" && ((1..100).contains(&group) || follows_article()) {
            group = group.max(1) * 100;
        } else if word == "dozen" && group < 100 {
            group = group.max(1) * 12;
        } else if let Some(power) = power.filter(|_| group > 0 || follows_article()) {
            (total, group, scale) = (total.saturating_add(group.max(1) * 10u64.pow(power)), 0, power as i32);
        } else {
            break;
        }
        end = word_end;
        let joints: &[&str] = if group % 100 == 0 { &[" and ", " ", "\n", "-"] } else { &[" ", "\n", "-"] };
        let Some(after_joint) = text.take_any(end, joints) else { break };
        next = after_joint;
    }
    if end == at {
        return hinted(text, at);
    }
    let value = total.saturating_add(group);
    let mut mention = Mention { scale, ..Mention::new(at..end, vec![Value::Number(Decimal::whole(value))]) };
    mention.is_claim = if is_ordinal {
        (value > 2 || is_rank(text, at, end)) && text.take_any(end, &[",", " party", "-party", " parties"]).is_none()
    } else {
        value != 1 || text.take_any(end + 1, UNITS).is_some() || (at == 0 && end + 1 >= text.len())
    };
    if is_ordinal && value <= 31 {
        mention.readings.push(Value::Date(0, 0, value as u32));
    }
    read_hour(text, &mut mention);
    Some(mention)
}

fn is_rank(text: &Text, start: usize, end: usize) -> bool {
    let is_idiom = text.take_back(end, &["in the first"]).is_some() && text.take(end, " place").is_some();
    let is_before_rank = matches!(text.at(end), ' ' | '-') && text.take_any(end + 1, RANKED_WORDS).is_some();
    text.take_back(start, RANKING_WORDS).is_some() || (is_before_rank && !is_idiom)
}

/// A word that supports a figure without being one.
fn hinted(text: &Text, at: usize) -> Option<Mention> {
    let (word, end) = text.word(at);
    let implies = match &*word {
        "a" | "an" | "per" | "each" | "every" if text.take_any(end + 1, UNITS).is_some() => vec![Value::of(1)],
        "once" | "single" | "annual" | "annually" | "monthly" | "weekly" | "daily" => vec![Value::of(1)],
        "twice" | "both" | "double" | "doubled" | "pair" | "couple" => vec![Value::of(2)],
        "thrice" | "triple" | "tripled" | "thirds" => vec![Value::of(3)],
        "quarter" | "quarters" => vec![Value::of(4), Value::of(25)],
        "decade" => vec![Value::of(10)],
        "fortnight" => vec![Value::of(2), Value::of(14)],
        "half" => halves(),
        "noon" | "midday" => vec![Value::Time(12, 0, None)],
        "midnight" => vec![Value::Time(0, 0, None)],
        _ => vec![Value::loose(FOREIGN_ONES.iter().position(|words| position(words, &word).is_some())? as u32 + 1)],
    };
    Some(Mention::hint(at..end, implies))
}

pub(super) fn half(text: &Text, at: usize) -> Option<Mention> {
    matches!(text.at(at), '半' | '½').then(|| Mention::hint(at..at + 1, halves()))
}

fn halves() -> Vec<Value> {
    vec![Value::Number(Decimal::new(5, -1)), Value::of(50)]
}

/// "At nine" supports 9:00 and 9 pm.
pub(super) fn read_hour(text: &Text, mention: &mut Mention) {
    let Some(hour @ 1..=12) = mention.numbers().first().and_then(|number| number.as_u32()) else { return };
    let is_hour = text.take_back(mention.range.start, &["at ", "by ", "until "]).is_some()
        || text.take_any(text.past_space(mention.range.end), &["o'clock", "am", "pm", "a.m", "p.m", "uhr"]).is_some();
    if is_hour {
        mention.implies.extend([Value::Time(hour, 0, None), Value::Time((hour + 12) % 24, 0, None)]);
    }
}

pub(super) fn scale_at(text: &Text, at: usize) -> Option<(i32, usize)> {
    // 千米, 千克 and 千瓦 are units, and 百分点 is a percentage point.
    if text.take_any(at, &["千米", "千克", "千瓦", "百分"]).is_some() {
        return None;
    }
    SCALES.iter().find_map(|(power, words)| Some((*power, text.take_any(at, words)?)))
}

/// Multiplies a number in digits by the word after it, as in "1.5 million", "$30m" and "1亿2000万".
pub(super) fn read_scale(text: &Text, mention: &mut Mention) {
    let (numbers, end) = (mention.numbers(), mention.range.end);
    let Some(&first) = numbers.first() else { return };
    let word = text.past_space(end) + usize::from(matches!(text.at(end), '-' | '多' | '余'));
    let Some((power, mut end)) = scale_at(text, word) else {
        // "30m" may be metres.
        mention.readings.extend(letter_scale(text, end).map(|power| Value::Number(first.scaled(power))));
        return;
    };
    let (mut sum, mut last_power) = (first.scaled(power), power);
    while let Some((more, more_end)) = text.digits(end, 1..=4).filter(|_| !is_letter(text.before(end))) {
        let (power, more_end) = scale_at(text, more_end).unwrap_or((0, more_end));
        // 3万5 is 35,000.
        let power = if power == 0 && more_end == end + 1 { last_power - 1 } else { power };
        let Some(more) = sum.plus(Decimal::whole(more.into()).scaled(power)).filter(|_| power < last_power) else {
            break;
        };
        (sum, last_power, end) = (more, power, more_end);
    }
    let other = mention.in_any_language.iter().filter_map(Value::number).map(|other| Value::Loose(other.scaled(power)));
    mention.implies = other.chain([Value::Loose(first)]).collect();
    mention.readings = vec![Value::Number(sum)];
    mention.in_any_language = vec![Value::Number(first)];
    mention.in_pieces.clear();
    (mention.scale, mention.range.end) = (power, end);
}

/// Whether a line heads columns with years, and has no amounts.
pub(super) fn names_years(line: &str) -> bool {
    let numbers = || line.split(|c: char| !c.is_ascii_digit()).filter(|digits| digits.len() > 2);
    let is_year = |digits: &str| digits.len() == 4 && (digits.starts_with("19") || digits.starts_with("20"));
    numbers().count() >= 2 && numbers().all(is_year)
}
