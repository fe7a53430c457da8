//! Words by which a worker talks about its task, and by which an instruction lifts a check.
//!
//! These lists only sharpen the checks. In a language that they lack, length and figures still count.

use std::sync::LazyLock;

use aho_corasick::AhoCorasick;

use super::{figures, measure};
use crate::Figures;
use crate::Kind;

/// Chatter stands within this many bytes of a text's start or end.
const EDGE_BYTES: usize = 160;

/// Phrases in lower case, with `|` between them.
struct Phrases(Option<AhoCorasick>);

impl Phrases {
    fn are_in(&self, lower_case: &str) -> bool {
        self.0.as_ref().is_some_and(|phrases| phrases.is_match(lower_case))
    }

    /// Like `are_in`, but "API cannot" does not have "I cannot".
    fn start_a_word_in(&self, lower_case: &str) -> bool {
        let mut found = self.0.iter().flat_map(|phrases| phrases.find_iter(lower_case));
        found.any(|found| !lower_case[..found.start()].ends_with(|c: char| c.is_ascii_alphabetic()))
    }
}

macro_rules! phrases {
    ($($name:ident = $list:literal;)*) => {$(
        static $name: LazyLock<Phrases> = LazyLock::new(|| Phrases(AhoCorasick::new($list.split('|')).ok()));
    )*};
}

phrases! {
    SORRY = "sorry|apolog|unfortunately|抱歉|对不起|對不起|遗憾|申し訳|죄송|désolé|lo siento|tut mir leid|leider|desculp|dispiace|извин|сожале";
    OWN_REFUSAL = "i cannot|i can't|i can not|i'm unable|i am unable|i'm not able|i am not able|i won't|as an ai|我无法|我不能|我無法|\
        ne peux pas|no puedo|ich kann|kann ich|não posso|non posso|не могу";
    REFUSAL = "language model|无法处理|无法翻译|无法完成|无法协助|无法提供|人工智能助手|语言模型|できません|수 없습니다";
    OWN_INABILITY = "i could|i was unable|i wasn't|i don't|i do not|i will not|i'm afraid|我没|我不|我帮不|我做不|je n|できな|ません|수 없";
    VARIETY = "british|american english|american spelling|australian|us english|uk english|en-gb|en-us|plain english|\
        brazilian|european portuguese|英式|美式";
    INABILITY = "cannot|can't|can not|unable|not able|could not|couldn't|won't|fail|无法|不能|無法|できません|없습니다|peux|peut|pued|kann|poss|мог|мож";
    REQUEST = "request|assist|help|content|this text|请求|协助|帮助|帮你|帮您|内容|文本";
    TASK = "translat|rewrit|reworded|revised version|翻译|翻譯|译文|譯文|译为|译成|改写|重写|翻訳|번역|traduc|traduç|traduz|tradui|übersetz|перевод|çevir|\
        μετάφρασ|μεταφρασ|ترجم|अनुवाद|คำแปล|การแปล|bản dịch";
    OFFER = "let me know|hope this helps|hope that helps|anything else|feel free to ask|would you like me to|希望对你有|希望对您有|希望这对|请告诉我|请随时告|随时告诉我";
    PRESENTING = "here is|here's|here are|below is|以下是|下面是|如下|voici|aquí|hier ist|вот ";
    ASSENT = "sure|certainly|of course|okay|absolutely|好的|当然|没问题|bien sûr|claro|natürlich|gerne|конечно";
    KEEPING = "not |n't|never|without|keep|preserv|leave|retain|unchanged|不要|别|勿|不得|不用|无需|不换|不转|保留|保持|不变";
    CONVERTING = "convert|change|turn|use |express|switch|locali|adapt|换|改|转|用";
    UNITS = " unit|metric|imperial|celsius|fahrenheit|kilomet|mile|metre|meter|inch|feet|kilogram|pound|currenc|dollar|euros|yuan|\
        time zone|timezone|utc|单位|公制|英制|摄氏|华氏|公里|英里|千克|货币|美元|人民币|欧元|时区";
    REFIGURING = "round the|round all|round off|round to|spell out|in words|as words|anonymi|redact|换算|折算|四舍五入|取整|脱敏";
    SHORTER = "shorten|shorter|condens|summariz|summaris|as a summary|to a summary|abridg|in one sentence|to one sentence|tl;dr|\
        缩短|缩写成|缩写为|精简|成摘要|为摘要|概括|总结成|总结为|总结一下|并总结|压缩|成一句话|为一句话|用一句话";
    LONGER = "expand|elaborat|bilingual|side by side|扩写|双语|对照";
    REMOVING = "remov|drop|delet|strip|omit|删|去掉|去除";
    MARKUP = "link|url|code|image|picture|链接|代码|图片";
}

fn lower_case(text: &str) -> String {
    text.to_lowercase().replace('’', "'")
}

fn start_of(text: &str) -> String {
    lower_case(&text[..text.floor_char_boundary(EDGE_BYTES)])
}

/// Says so if the worker declined, where the source says nothing of the kind.
pub(super) fn apology(source: &str, written: &str) -> Option<String> {
    let start = start_of(written);
    let is_own = OWN_REFUSAL.start_a_word_in(&start);
    if !(is_own || REFUSAL.are_in(&start)) || !(SORRY.are_in(&start) || TASK.are_in(&start) || REQUEST.are_in(&start)) {
        return None;
    }
    let said = start_of(source);
    let (regrets, is_unable) = (SORRY.are_in(&said), INABILITY.are_in(&said) || REFUSAL.are_in(&said));
    let speaks_of_itself = OWN_REFUSAL.start_a_word_in(&said) || OWN_INABILITY.start_a_word_in(&said);
    // That something fails in the source does not account for an "I" that cannot, or for talk of translating.
    let says_the_same = speaks_of_itself || if is_own { regrets && is_unable } else { regrets || is_unable };
    let is_about_the_task = TASK.are_in(&start) && !TASK.are_in(&lower_case(source));
    let is_the_sources = says_the_same && !is_about_the_task && source.len() < 4 * written.len();
    (!is_the_sources).then(|| "it is a refusal or an apology".to_owned())
}

/// Whether a draft is a few words of refusal, which its instruction did not ask for.
pub(super) fn only_declines(instruction: &str, draft: &str) -> bool {
    let is_code = draft.contains(['(', '{', '=', '"', '<']);
    let is_asked_for =
        || [&*SORRY, &*OWN_REFUSAL, &*REFUSAL].iter().any(|phrases| phrases.are_in(&lower_case(instruction)));
    draft.len() < 4 * EDGE_BYTES && !is_code && apology("", draft).is_some() && !is_asked_for()
}

/// Whether a text only marks the place of one, as "..." and "[translation]" do.
fn is_a_stand_in(source: &str, written: &str) -> bool {
    const OPENINGS: [char; 5] = ['[', '【', '<', '(', '（'];
    if !written.contains(char::is_alphanumeric) {
        // "And" may become "&".
        return written.contains(['.', '…', '。', '?']) || measure::is_a_sentence(source);
    }
    let is_bracketed = written.starts_with(OPENINGS) && written.ends_with([']', '】', '>', ')', '）']);
    let names_the_text = || [&*TASK, &*REQUEST].iter().any(|phrases| phrases.are_in(&start_of(written)));
    is_bracketed && !source.contains(OPENINGS) && names_the_text()
}

/// Says so if the worker put words of its own before the text, after it or in its place.
pub(super) fn chatter(source: &str, written: &str, kind: Kind) -> Option<String> {
    if is_a_stand_in(source, written) {
        return Some("it only marks where the text should be".to_owned());
    }
    let (start, end) = (
        start_of(written),
        lower_case(&written[written.ceil_char_boundary(written.len().saturating_sub(EDGE_BYTES))..]),
    );
    let is_new = |phrases: &Phrases, edge: &str| phrases.are_in(edge) && !phrases.are_in(&lower_case(source));
    let lead_in = start.split_once([':', '：']).map_or("", |(lead_in, _)| lead_in);
    let assents = ASSENT.are_in(&lead_in[..lead_in.floor_char_boundary(14)]) && PRESENTING.are_in(lead_in);
    let colons = |text: &str| text.matches([':', '：']).count();
    let is_added = || colons(written) > colons(source) || PRESENTING.are_in(lead_in);
    let has_preface = (is_new(&TASK, lead_in) && is_added()) || (assents && !source.contains([':', '：']));
    let remark = end.rsplit_once(['(', '（', '\n']).map_or("", |(_, remark)| remark);
    let has_afterword = is_new(&OFFER, &end) && (written.contains('\n') || source.len() > 100)
        || is_new(&TASK, remark) && !source.contains(['(', '（', '\n']);
    let has_more_paragraphs = kind == Kind::Translate && written.contains("\n\n") && !source.contains('\n');
    (has_preface || has_afterword || has_more_paragraphs)
        .then(|| "it has a preface or a remark that is not in the source".to_owned())
}

/// What an instruction asks for that a check would otherwise forbid.
#[derive(Debug, Default)]
pub(super) struct Asked {
    other_figures: bool,
    pub other_length: bool,
    pub fewer_placeholders: bool,
    /// Another variety of a language, which leaves most words as they are.
    pub same_language: bool,
    /// The figures of clauses such as "change 30 days to 60".
    named_figures: Option<Figures>,
}

impl Asked {
    pub fn in_instruction(instruction: &str) -> Self {
        let mut asked = Self::default();
        let instruction = lower_case(instruction).replace(". ", "\n").replace(", ", "\n").replace(" and ", "\n");
        for clause in instruction.split(['\n', ';', '。', '，', '；']).filter(|clause| !KEEPING.are_in(clause)) {
            asked.other_figures |= REFIGURING.are_in(clause)
                || SHORTER.are_in(clause)
                || (CONVERTING.are_in(clause) && UNITS.are_in(clause));
            asked.other_length |= SHORTER.are_in(clause) || LONGER.are_in(clause);
            asked.same_language |= VARIETY.start_a_word_in(clause);
            asked.fewer_placeholders |= REMOVING.are_in(clause) && MARKUP.are_in(clause);
            if clause.contains(char::is_numeric) {
                asked.named_figures.get_or_insert_default().add(clause);
            }
        }
        asked
    }

    /// Whether the instruction accounts for the figures that a new text lacks.
    pub fn changes_figures(&self, source: &str, written: &str) -> bool {
        let names_all = |named: &Figures| {
            let mut changed = figures::lost(source, written).into_iter().chain(figures::invented(source, written));
            changed.all(|figure| named.missing(&figure).is_empty())
        };
        self.other_figures || self.named_figures.as_ref().is_some_and(names_all)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_an_instruction_that_asks_for_other_figures_lifts_their_check() {
        let lifts =
            |instruction| Asked::in_instruction(instruction).changes_figures("Walk 30 miles.", "Marchez 48 km.");
        for instruction in
            ["Into French, and convert miles to km", "Use metric units", "译成中文，单位换算为公制", "Change 30 to 48"]
        {
            assert!(lifts(instruction), "{instruction}");
        }
        for instruction in [
            "Convert to French",
            "Into French. Do not convert units.",
            "译成中文，不要换算单位",
            "For a 12-year-old",
            "Translate the executive summary",
            "翻译这份摘要",
        ] {
            assert!(!lifts(instruction), "{instruction}");
        }
    }

    #[test]
    fn a_source_may_itself_apologise_or_speak_of_translation() {
        assert_eq!(apology("Sorry, we can't process your request.", "抱歉，我们无法处理您的请求。"), None);
        assert_eq!(chatter("Translation: the second step", "翻译：第二步", Kind::Translate), None);
        assert!(apology("Ship it on Friday.", "I’m sorry, but I can’t help with that.").is_some());
        assert!(chatter("Ship it on Friday.", "Voici la traduction : Livrez vendredi.", Kind::Translate).is_some());
    }
}
