//! The prompt hook as a whole process, from start to exit, over large memories.
//!
//! Notes have 10 to 50 words, drawn from a made-up vocabulary by Zipf's law, as real words are. Every
//! run is the first prompt of a conversation, so it also writes to the store.

use std::time::Duration;

use delegate_benches::inputs::seeded;
use delegate_benches::memory::{cited, home_with_notes};
use delegate_benches::{median, megabytes, shown, time};
use delegate_core::store::{Origin, OriginFile, put_result};
use delegate_core::{Evidence, Outcome, Store};

const RUNS: usize = 100;
const VOCABULARY: f64 = 30_000.0;

/// The commonest words of a language are stop words, which are never indexed. The draw starts after them.
const STOP_WORDS: f64 = 20.0;

fn main() {
    println!("Each cell is the median and the 95th percentile of {RUNS} runs.\n");
    println!("| Notes | Question | Common words | 20 KB pasted | Right note given | Store | `forget` |");
    println!("|---|---|---|---|---|---|---|");
    for count in [10_000, 100_000] {
        for (language, spell) in [("English", english as fn(usize) -> String), ("Chinese", chinese)] {
            println!("| {count} {language} | {} |", measure(count, spell));
        }
    }
    let [plain, noted] = [0, 1].map(storing_a_result);
    println!("\nStoring a result takes {}, or {} with its row for memory.", shown(plain), shown(noted));
}

fn measure(count: usize, spell: fn(usize) -> String) -> String {
    let mut below = seeded(count as u64);
    let mut words = |count: usize| -> Vec<String> {
        let rank = |draw: usize| STOP_WORDS * (VOCABULARY / STOP_WORDS).powf(draw as f64 / 1e6) - STOP_WORDS;
        (0..count).map(|_| spell(rank(below(1_000_000)) as usize)).collect()
    };
    let notes: Vec<_> = (0..count).map(|number| words(10 + number % 41)).collect();
    let texts: Vec<_> = notes.iter().map(|note| note.concat()).collect();
    let (home, ids) = home_with_notes(texts.iter().map(String::as_str));

    let (mut times, mut right) = ([const { Vec::new() }; 3], 0);
    for run in 0..RUNS {
        let note = run * (count / RUNS);
        let question = notes[note][2..8].concat() + &words(4).concat();
        let common: String = (run % 10..).take(12).map(spell).collect();
        let pasted: String = (0..250).map(|_| words(12).concat() + "\n").chain([question.clone()]).collect();
        for (shape, prompt) in [question, common, pasted].iter().enumerate() {
            times[shape].push(time(|| {
                let cited = cited(&home, &format!("{run} {shape}"), prompt);
                right += usize::from(shape == 0 && cited.contains(&ids[note]));
            }));
        }
    }
    let cells = times.map(|mut times| {
        times.sort();
        format!("{}, {}", shown(times[RUNS / 2]), shown(times[RUNS * 95 / 100 - 1]))
    });
    let size = megabytes(home.store().metadata().unwrap().len());
    let forget = shown(time(|| home.json(0, &["forget", &ids[0]])));
    format!("{} | {right} of {RUNS} | {size} | {forget}", cells.join(" | "))
}

/// Three syllables, which scatter neighbouring ranks over the alphabet.
fn english(rank: usize) -> String {
    let syllable = |n: usize| [b"bcdfghklmnprtvz"[n % 15], b"aiou"[n / 15 % 4]].map(char::from);
    let number = rank * 7_919 % 216_000;
    [number, number / 60, number / 3_600].into_iter().flat_map(syllable).chain([' ']).collect()
}

/// Two of 3,000 characters.
fn chinese(rank: usize) -> String {
    let number = (rank + 1) * 1_000_003 % 9_000_000;
    [number % 3_000, number / 3_000].into_iter().filter_map(|offset| char::from_u32(0x6000 + offset as u32)).collect()
}

/// All that memory adds to a delegated task is one row, which a result without files does not get.
fn storing_a_result(files: usize) -> Duration {
    let folder = tempfile::tempdir().unwrap();
    let store = Store::open(folder.path()).unwrap();
    let origin = Origin { files: vec![OriginFile::default(); files], ..Origin::default() };
    let mut outcome = Outcome::default();
    outcome.evidence = vec![Evidence::default()];
    median((0..2_000).map(|number| {
        outcome.id = Some(format!("r-{number:016x}"));
        time(|| store.write(|transaction| put_result(transaction, &origin, &outcome)).unwrap())
    }))
}
