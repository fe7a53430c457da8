//! Numbers in Chinese numerals.

use super::text::{Text, is_ideograph};
use super::value::{Decimal, Mention, Value};
use super::words::scale_at;

/// A single Chinese numeral is a figure before one of these. Before others it is often part of a word.
const MEASURES: &str = "年月日号天周元块人位次倍岁台件个個份名家条项秒米斤吨公小美欧英种所支只张本页行章节层场届座辆部类批笔轮例期季世点分成度届枚颗篇架艘门首套箱大代组根片州国折";

pub(super) fn is_chinese_numeral(c: char) -> bool {
    !c.is_ascii() && (chinese_digit(c).is_some() || chinese_power(c).is_some())
}

fn chinese_digit(c: char) -> Option<u32> {
    let forms = ["〇零", "一壹", "二两兩贰", "三叁", "四肆", "五伍", "六陆", "七柒", "八捌", "九玖"];
    forms.iter().position(|forms| forms.contains(c)).map(|digit| digit as u32)
}

fn chinese_power(c: char) -> Option<i32> {
    Some(match c {
        '十' | '拾' => 1,
        '百' | '佰' => 2,
        '千' | '仟' => 3,
        '万' | '萬' => 4,
        '亿' | '億' => 8,
        _ => return None,
    })
}

/// The value and the end of the Chinese numerals at `at`. Reads 三百二十, 两万三 and 二〇二四.
pub(super) fn chinese_whole(text: &Text, at: usize) -> Option<(u64, usize)> {
    let (mut total, mut section, mut digits, mut end) = (0u64, 0u64, 0u64, at);
    while end - at < 24 && text.take_any(end, &["千米", "千克", "千瓦", "百分"]).filter(|_| end > at).is_none()
    {
        match (chinese_digit(text.at(end)), chinese_power(text.at(end))) {
            (Some(digit), _) => digits = digits.checked_mul(10)?.checked_add(digit.into())?,
            (_, Some(power @ ..4)) => {
                section = section.checked_add(digits.max(1).checked_mul(10u64.pow(power as u32))?)?;
                digits = 0;
            }
            (_, Some(power)) => {
                let (scale, below) = (10u64.pow(power as u32), section.checked_add(digits)?);
                // 亿 multiplies all that is before it, and 万 only what follows the last 亿.
                let (kept, scaled) = if power == 8 { (0, total.checked_add(below)?) } else { (total, below) };
                (total, section, digits) = (kept.checked_add(scaled.max(1).checked_mul(scale)?)?, 0, 0);
            }
            _ => break,
        }
        end += 1;
    }
    let shortened = chinese_power(text.before(end.saturating_sub(1))).filter(|_| end >= at + 2 && digits < 10);
    let last = digits.checked_mul(10u64.pow(shortened.map_or(0, |power| power as u32 - 1)))?;
    (end > at).then_some((total.checked_add(section)?.checked_add(last)?, end))
}

/// The number that Chinese numerals spell from `at` on.
pub(super) fn number(text: &Text, at: usize) -> Option<Mention> {
    // In 百分之五十, "fifty percent", the 百 is no number.
    if let Some(end) = text.take_any(at, &["百分", "零下"]) {
        return Some(Mention::hint(at..end, Vec::new()));
    }
    let (whole, mut end) = chinese_whole(text, at)?;
    let mut value = Decimal::whole(whole);
    let fraction_end = if text.at(end) == '点' { text.run(end + 1, |c| chinese_digit(c).is_some()) } else { end };
    if fraction_end > end + 1 {
        let digits = (end + 1..fraction_end).filter_map(|at| char::from_digit(chinese_digit(text.at(at))?, 10));
        let (power, scale_end) = scale_at(text, fraction_end).unwrap_or((0, fraction_end));
        value = Decimal::parse(&whole.to_string(), &digits.collect::<String>()).unwrap_or(value).scaled(power);
        end = scale_end;
    }
    let mut mention = Mention::new(at..end, vec![Value::Number(value)]);
    mention.scale = chinese_power(text.before(end)).filter(|power| *power >= 4).unwrap_or(0);
    match (text.at(end), chinese_digit(text.at(at)), chinese_digit(text.at(at + 1))) {
        ('成' | '折', ..) => mention.readings.push(Value::Number(value.scaled(1))),
        ('日' | '号', ..) if whole <= 31 => mention.readings.push(Value::Date(0, 0, whole as u32)),
        // 两三天 is two or three days.
        (_, Some(low), Some(high)) if end == at + 2 && high == low + 1 => {
            mention.implies = vec![Value::of(low), Value::of(high)];
            mention.in_pieces.push(mention.implies.clone());
        }
        _ => {}
    }

    let starts_with_scale = chinese_power(text.at(at)).is_some_and(|power| power > 1);
    let is_idiom = starts_with_scale
        || text.take_any(at, &["十分", "一一", "三方", "一点", "零件"]).is_some()
        || text.take_back(at, &["一波"]).is_some();
    let is_measured =
        MEASURES.contains(text.at(end)) || (!is_ideograph(text.at(end)) && !is_ideograph(text.before(at)));
    let is_announced =
        text.take_back(at, &["分之", "第", "是", "为", "有", "共", "约"]).is_some() && !is_ideograph(text.at(end));
    let is_one = whole == 1 && end == at + 1 && !"年天周元折".contains(text.at(end)) && text.len() > 2;
    let is_rank = text.take_back(at, &["排名第", "位列第", "名列第", "位居第"]).is_some()
        || (text.before(at) == '第' && text.take_any(end, &["名", "季度"]).is_some());
    mention.is_claim = is_rank
        || text.take(at, "十分钟").is_some()
        || (!is_idiom && !is_one && (end > at + 1 || is_measured || is_announced));
    Some(mention)
}
