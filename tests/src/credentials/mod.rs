//! Made-up credentials in the forms that people write them. Each value is generated, so none stands in the source.

use fastrand::Rng;

const LOWER: &str = "abcdefghijklmnopqrstuvwxyz";
const UPPER: &str = "ABCDEFGHIJKLMNOPQRSTUVWXYZ";
const DIGITS: &str = "0123456789";
const WORDS: [&str; 8] = ["Summer", "dragon", "Shanghai", "admin", "Welcome", "tiger", "Qwerty", "zhangwei"];

/// A piece of text that holds credentials.
#[derive(Debug)]
pub struct Planted {
    /// The text.
    pub text: String,
    /// The generated values in it.
    pub secrets: Vec<String>,
}

impl Planted {
    /// Fills a form. `‹a12›` stands for 12 characters of the alphabet `a`, `⏎` for a line end and `␛` for an escape.
    pub fn new(form: &str, rng: &mut Rng) -> Self {
        let form = form.replace('⏎', "\n").replace('␛', "\u{1b}");
        let mut pieces = form.split(['‹', '›']);
        let mut planted = Self { text: pieces.next().unwrap().to_owned(), secrets: Vec::new() };
        while let Some(slot) = pieces.next() {
            let secret = match slot.split_at(1) {
                ("=", secret) => secret.to_owned(),
                (alphabet, length) => generate(alphabet, length.parse().unwrap_or(0), rng),
            };
            planted.text += &secret;
            planted.text += pieces.next().unwrap();
            planted.secrets.push(secret);
        }
        planted
    }

    /// Whether `text` holds six bytes in a row of any of the secrets.
    pub fn shows_in(&self, text: &str) -> bool {
        let shows = |secret: &String| {
            (6..=secret.len()).any(|end| secret.get(end - 6..end).is_some_and(|six| text.contains(six)))
        };
        self.secrets.iter().any(shows)
    }
}

/// The 150 forms that were written before the masking rules.
pub fn forms() -> Vec<&'static str> {
    lines_of(include_str!("forms.txt"))
}

/// Rarer forms, which were written after the rules and then used to improve them.
pub fn later_forms() -> Vec<&'static str> {
    lines_of(include_str!("later-forms.txt"))
}

/// Passwords that people chose, and the ways in which they state them.
pub fn stated_forms() -> Vec<&'static str> {
    lines_of(include_str!("stated-forms.txt"))
}

/// Texts that speak of secrets and hold none.
pub fn ordinary_texts() -> Vec<String> {
    lines_of(include_str!("ordinary.txt")).iter().map(|line| line.replace('⏎', "\n")).collect()
}

fn lines_of(file: &str) -> Vec<&str> {
    file.lines().filter(|line| !line.starts_with("## ")).collect()
}

fn generate(alphabet: &str, length: usize, rng: &mut Rng) -> String {
    let mut pick = |sets: &[&str], length: usize| -> String {
        let letters = sets.concat().into_bytes();
        (0..length).map(|_| char::from(letters[rng.usize(..letters.len())])).collect()
    };
    match alphabet {
        "a" => pick(&[LOWER, UPPER, DIGITS], length),
        "b" => pick(&[LOWER, UPPER, DIGITS, "+/"], length),
        "w" => pick(&[LOWER, UPPER, DIGITS, "-_"], length),
        "p" => pick(&[LOWER, UPPER, DIGITS, "!#$%&*+-=?@^_"], length),
        "l" => pick(&[LOWER, DIGITS], length),
        "u" => pick(&[UPPER, DIGITS], length),
        "h" => pick(&[DIGITS, "abcdef"], length),
        "d" => pick(&[DIGITS], length),
        "z" => pick(&[LOWER], length),
        // A GUID.
        "g" => [8, 4, 4, 4, 12].map(|length| pick(&[DIGITS, "abcdef"], length)).join("-"),
        // What a person chooses: a word and a number.
        "s" => {
            let number = pick(&[DIGITS], length);
            let word = WORDS[rng.usize(..WORDS.len())];
            format!("{word}{}", &number[word.len()..])
        }
        _ => panic!("{alphabet} is not an alphabet"),
    }
}
