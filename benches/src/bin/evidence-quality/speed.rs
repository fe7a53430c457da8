//! Few quotes in a small source, many in a large one, and inputs that once took quadratic time.

use delegate_benches::inputs::Shape;
use delegate_benches::{median, quotes_from, shown, time};
use delegate_core::{Assignment, Citation, Kind, verify};

use crate::Result;

pub fn measure() -> Result<()> {
    for shape in [Shape::Prose, Shape::Chinese, Shape::Log] {
        let text = shape.text(100_000, 1);
        timed(&format!("20 quotes in 100 KB of {shape:?}"), "a.md", &text, &quotes_from(&text, 20), 101)?;
    }
    let text = Shape::Prose.text(90_000, 1);
    let mark =
        |(number, word): (usize, &str)| match word.bytes().all(|byte| byte.is_ascii_alphabetic()) && number % 6 == 0 {
            true if !word.is_empty() => format!("**{word}**"),
            _ => word.to_owned(),
        };
    let marked_up = text.split(' ').enumerate().map(mark).collect::<Vec<_>>().join(" ");
    let name = format!("20 quotes without their markup in {} KB", marked_up.len() / 1_000);
    timed(&name, "a.md", &marked_up, &quotes_from(&text, 20), 101)?;

    for (bytes, quotes) in [(2_000_000, 18_519), (20_000_000, 185_190)] {
        let log = Shape::Log.text(bytes, 1);
        let lines: Vec<_> = log.lines().cycle().take(quotes).map(|line| Citation::new("a.log", line)).collect();
        timed(&format!("{quotes} quotes in a log of {} MB", bytes / 1_000_000), "a.log", &log, &lines, 1)?;
    }
    for brackets in [47_000, 470_000] {
        let text = format!("a.{}", ")".repeat(brackets));
        timed(&format!("a quote of `a.` and {brackets} `)`"), "a.md", &text, &[Citation::new("a.md", &text)], 3)?;
    }
    Ok(())
}

/// Each run has a new source, so that folding it is counted.
fn timed(what: &str, name: &str, text: &str, quotes: &[Citation], runs: usize) -> Result<()> {
    let mut rejected = 0;
    let took = median((0..runs).map(|_| {
        let passages = Assignment::new(Kind::Extract, "What?", [(name, text)]).passages;
        time(|| rejected += verify(&passages, quotes).1.len())
    }));
    println!("{what}: {}", shown(took));
    if rejected > 0 { Err(format!("{rejected} true quotes were rejected").into()) } else { Ok(()) }
}
