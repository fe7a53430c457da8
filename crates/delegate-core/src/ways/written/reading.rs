//! Decides how a file is read where its name does not settle that, and tells the user.

use delegate_formats::{Format, catalogue_language};
use delegate_text::FileType;

use crate::display::source_name;
use crate::report::UNPARSED_NOTE;
use crate::{Context, Kind};

/// A language's code, and then its names.
const LANGUAGES: [&str; 24] = [
    "ar arabic 阿拉伯",
    "cs czech 捷克",
    "da danish 丹麦",
    "de german deutsch 德语 德文",
    "el greek 希腊",
    "es spanish español 西班牙",
    "fi finnish 芬兰",
    "fr french français 法语 法文",
    "he hebrew 希伯来",
    "hi hindi 印地",
    "id indonesian 印尼",
    "it italian 意大利",
    "ja japanese 日语 日文 日本語",
    "ko korean 韩语 韩文",
    "nl dutch 荷兰",
    "pl polish 波兰",
    "pt portuguese 葡萄牙",
    "ro romanian 罗马尼亚",
    "ru russian 俄语 俄文",
    "sv swedish 瑞典",
    "tr turkish 土耳其",
    "uk ukrainian 乌克兰",
    "vi vietnamese 越南",
    "zh chinese 中文 汉语",
];

/// How many files a note names.
const NAMED: usize = 3;

pub(super) fn format(cx: &Context, name: &str, text: &str) -> Format {
    let is_asked_for = |language| cx.task().kind == Kind::Translate && asks_for(cx.instruction(), language);
    match Format::of(name) {
        Format::Plain if unparsed_type(name).is_some_and(|kind| !is_chosen(cx, &kind)) => Format::Verbatim,
        Format::Gettext if catalogue_language(text).is_some_and(is_asked_for) => Format::GettextGaps,
        format => format,
    }
}

/// The extension of a file that holds code, data or markup.
fn unparsed_type(name: &str) -> Option<String> {
    let kind = name.rsplit(['.', '/', '\\']).next()?.to_ascii_lowercase();
    let file_type = FileType::of(name);
    let is_prose = matches!(file_type, FileType::Prose | FileType::Workbook | FileType::Log);
    (!is_prose).then_some(kind)
}

/// Whether the task names this type of file, as `a.py` and `*.{py,rs}` do and a folder does not.
fn is_chosen(cx: &Context, kind: &str) -> bool {
    cx.task().files.iter().any(|named| {
        let ending = named.rsplit(['.', '/', '\\']).next().unwrap_or_default();
        let mut kinds = ending.split(|c: char| !c.is_ascii_alphanumeric());
        kinds.any(|named| named.eq_ignore_ascii_case(kind)) && !cx.workspace().join(named).is_dir()
    })
}

/// Whether an instruction asks for the language with this code, such as `zh_CN`.
fn asks_for(instruction: &str, code: &str) -> bool {
    let (instruction, code) = (instruction.to_lowercase(), code.to_lowercase());
    let language = code.split(['_', '-', '@']).next();
    let is_traditional = |text: &str, marks: &[&str]| marks.iter().any(|mark| text.contains(mark));
    if is_traditional(&instruction, &["traditional chinese", "繁"]) != is_traditional(&code, &["tw", "hk", "hant"]) {
        return false;
    }
    // Of several languages, the target is the first that follows a word such as "into".
    let turn = ["into ", " to ", "成", "为"].iter().filter_map(|word| instruction.find(word)).min().unwrap_or(0);
    let named = LANGUAGES.iter().filter_map(|names| {
        let (code, names) = names.split_once(' ')?;
        Some((names.split(' ').filter_map(|name| instruction[turn..].find(name)).min()?, code))
    });
    named.min().is_some_and(|(_, target)| Some(target) == language)
}

/// What the user must know about the files, given by name and format, that no parser read.
pub(super) fn notes<'a>(files: impl Iterator<Item = (&'a str, Format)>) -> Vec<String> {
    let (mut copied, mut unchecked) = (Vec::new(), Vec::new());
    for (name, format) in files {
        match format {
            Format::Verbatim => copied.push(name),
            Format::Plain if unparsed_type(name).is_some() => unchecked.push(name),
            _ => {}
        }
    }
    let copied = listed(&copied)
        .map(|names| format!("Copied unchanged, as code or data: {names}. Name a file to send it as prose."));
    copied.into_iter().chain(listed(&unchecked).map(|names| format!("{UNPARSED_NOTE}{names}."))).collect()
}

fn listed(names: &[&str]) -> Option<String> {
    let first: Vec<_> = names.iter().take(NAMED).map(|name| source_name(name)).collect();
    let more = if names.len() > NAMED { format!(" and {} more", names.len() - NAMED) } else { String::new() };
    (!names.is_empty()).then(|| first.join(", ") + &more)
}
