//! Shows a cell's number as Excel does.

use std::collections::HashMap;
use std::sync::LazyLock;

use ssfmt::{DateSystem, FormatOptions, NumberFormat};

/// The last day that Excel can show, in the year 9999.
const LAST_DAY: f64 = 2_958_465.0;

/// What a cell displays, and its value where that differs.
pub(super) struct Shown {
    pub text: String,
    pub value: Option<String>,
}

impl From<String> for Shown {
    fn from(text: String) -> Self {
        Self { text, value: None }
    }
}

pub(super) struct Numbers {
    /// The workbook's own format codes, by id.
    codes: HashMap<u32, String>,
    parsed: HashMap<u32, Option<NumberFormat>>,
    options: FormatOptions,
}

impl Numbers {
    pub fn new(codes: HashMap<u32, String>, counts_from_1904: bool) -> Self {
        let date_system = if counts_from_1904 { DateSystem::Date1904 } else { DateSystem::Date1900 };
        Self { codes, parsed: HashMap::new(), options: FormatOptions { date_system, ..FormatOptions::default() } }
    }

    pub fn show(&mut self, value: f64, format_id: u32) -> Shown {
        let format = self
            .parsed
            .entry(format_id)
            .or_insert_with(|| parse(self.codes.get(&format_id).map(String::as_str).or_else(|| built_in(format_id))?));
        let fits = |format: &&NumberFormat| !format.is_date_format() || (0.0..=LAST_DAY).contains(&value);
        let shown = format.as_ref().filter(fits).and_then(|format| format.try_format(value, &self.options).ok());
        let is_date = shown.is_some() && format.as_ref().is_some_and(NumberFormat::is_date_format);
        let text = shown.unwrap_or_else(|| general(value));
        let value = if is_date {
            // Such a format counts hours past 24, and no days.
            let code = self.codes.get(&format_id).map(String::as_str).or_else(|| built_in(format_id));
            let is_duration =
                code.is_some_and(|code| ["[h", "[m]", "[mm", "[s"].iter().any(|unit| code.contains(unit)));
            whole_date(value, is_duration, &self.options)
        } else if text.trim().parse() == Ok(value) {
            // `01234` and `1.50` say all of the number, and how it is meant.
            Some(text.trim().to_owned())
        } else {
            Some(if (1e-9..1e30).contains(&value.abs()) || value == 0.0 {
                value.to_string()
            } else {
                format!("{value:E}")
            })
        };
        Shown { value: value.filter(|value| *value != text), text }
    }
}

/// A date or a time with nothing left out, as a format such as `d-mmm` does.
fn whole_date(value: f64, is_duration: bool, options: &FormatOptions) -> Option<String> {
    static FORMATS: LazyLock<[Option<NumberFormat>; 4]> = LazyLock::new(|| {
        ["[h]:mm:ss", "hh:mm:ss", "yyyy-mm-dd", "yyyy-mm-dd hh:mm:ss"].map(|code| NumberFormat::parse(code).ok())
    });
    let [duration, time, day, moment] = &*FORMATS;
    let format = match value {
        _ if is_duration => duration,
        ..1.0 => time,
        _ if value.fract() == 0.0 => day,
        _ => moment,
    };
    format.as_ref()?.try_format(value, options).ok()
}

/// `None` for a format that shows the number as it is.
fn parse(code: &str) -> Option<NumberFormat> {
    if code.eq_ignore_ascii_case("general") || code == "@" {
        return None;
    }
    let is_date = || office_oxide::xlsx::date::is_date_format_string(code);
    // A date in a format that we do not know must still read as a date.
    NumberFormat::parse(code).ok().or_else(|| is_date().then(|| NumberFormat::parse("yyyy-mm-dd hh:mm").ok())?)
}

/// The formats that a file names only by number. Those that follow the viewer's region are written without doubt.
fn built_in(id: u32) -> Option<&'static str> {
    match id {
        5 | 6 | 41 | 42 => Some("#,##0;(#,##0)"),
        7 | 8 | 43 | 44 => Some("#,##0.00;(#,##0.00)"),
        14 | 30 => Some("yyyy-mm-dd"),
        22 => Some("yyyy-mm-dd h:mm"),
        27 | 36 | 50 | 52 | 57 => Some(r#"yyyy"年"m"月""#),
        28 | 29 | 51 | 53 | 54 | 58 => Some(r#"m"月"d"日""#),
        31 => Some(r#"yyyy"年"m"月"d"日""#),
        32 | 34 | 55 => Some(r#"h"时"mm"分""#),
        33 | 35 | 56 => Some(r#"h"时"mm"分"ss"秒""#),
        47 => Some("mm:ss.0"),
        _ => ssfmt::format_code_from_id(id),
    }
}

/// Excel keeps 15 digits, which hides the error in sums such as 0.1 + 0.7.
fn general(value: f64) -> String {
    if value.fract() == 0.0 && value.abs() < 1e15 {
        return (value as i64).to_string();
    }
    let rounded: f64 = format!("{value:.14e}").parse().unwrap_or(value);
    if (1e-9..1e21).contains(&rounded.abs()) { rounded.to_string() } else { format!("{rounded:E}") }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_value_has_what_its_format_leaves_out() {
        for (number, code, value) in [
            (1234.5678, "#,##0", "1234.5678"),
            (0.15, "0%", "0.15"),
            (1234.0, "00000", "01234"),
            (45292.0, "d-mmm", "2024-01-01"),
            (45292.5, "yyyy-mm-dd", "2024-01-01 12:00:00"),
            (1.5, "[h]:mm", "36:00:00"),
        ] {
            let Shown { text, value: own } = Numbers::new([(164, code.to_owned())].into(), false).show(number, 164);
            assert_eq!(own.unwrap_or(text), value, "{code}");
        }
    }

    #[test]
    fn numbers_show_as_in_excel() {
        for (value, code, shown) in [
            (0.1 + 0.7, "General", "0.8"),
            (1.5e300, "General", "1.5E300"),
            (-1234.5, r#"_("$"* #,##0.00_);_("$"* \(#,##0.00\);_("$"* "-"??_);_(@_)"#, "$(1,234.50)"),
            (1234.5, r#"[$€-407] #,##0.00"#, "€ 1,234.50"),
            (45292.0, "yyyy年m月d日", "2024年1月1日"),
            (45292.0, r#"[$-F800]dddd\,\ mmmm\ dd\,\ yyyy"#, "Monday, January 01, 2024"),
            (1e300, "yyyy-mm-dd", "1E300"),
            (2.675, "0.00", "2.68"),
            (13800138000.0, "0_ ", "13800138000"),
        ] {
            assert_eq!(
                Numbers::new([(164, code.to_owned())].into(), false).show(value, 164).text.trim(),
                shown,
                "{code}"
            );
        }
    }
}
