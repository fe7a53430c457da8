//! Tells from a schema which fields hold the worker's own words, and which hold text that it copied.

const OWN_WORDS: &str = "summary summaries label category categories class classes classification type kind tag topic \
    theme sentiment priority severity status reason reasoning why description describe explanation explain note \
    comment gist action task decision issue impact risk translation translated language currency unit";

/// Chinese has no spaces to tell a whole word by.
const OWN_WORDS_IN_CHINESE: &str = "摘要 总结 分类 类别 类型 种类 标签 主题 原因 说明 描述 状态 备注";

/// A `task_owner` is a person, and no task.
const PEOPLE: &str = "owner assignee author reporter maker";

/// A description says what its field is before the first of these: "The buyer in the task".
const LINKS: &str = "of in on at to for from by with that who whose which as";

pub(super) fn are_own_words(name: &str, description: &str) -> bool {
    let mut subject = words(description);
    subject.truncate(subject.iter().position(|word| is_among(LINKS, word)).unwrap_or(subject.len()));
    let says_so = |words: &[String]| {
        words.iter().any(|word| is_among(OWN_WORDS, word)) && !words.last().is_some_and(|word| is_among(PEOPLE, word))
    };
    says_so(&words(name))
        || says_so(&subject)
        || description.contains("own words")
        || OWN_WORDS_IN_CHINESE.split(' ').any(|word| name.contains(word) || description.contains(word))
}

fn is_among(list: &str, word: &str) -> bool {
    list.split(' ').any(|known| known == word || Some(known) == word.strip_suffix('s'))
}

/// The words of a phrase, a `snake_case` name or a `camelCase` one, in lower case.
fn words(text: &str) -> Vec<String> {
    let (mut spaced, mut previous) = (String::new(), ' ');
    for c in text.chars() {
        if c.is_ascii_uppercase() && previous.is_ascii_lowercase() {
            spaced.push(' ');
        }
        spaced.push(if c.is_ascii_alphabetic() { c.to_ascii_lowercase() } else { ' ' });
        previous = c;
    }
    spaced.split_whitespace().map(str::to_owned).collect()
}

#[cfg(test)]
mod tests {
    use super::are_own_words;

    #[test]
    fn a_description_counts_by_its_subject() {
        assert!(are_own_words("text", "A one-line summary of the order"));
        assert!(!are_own_words("buyer", "The buyer in the transaction"));
        assert!(!are_own_words("who", "The person who took the action"));
    }
}
