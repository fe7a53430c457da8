//! The calls in which a worker counts and reads in the logs, after it has seen the digest.

use std::fmt::Write;

use serde_json::Value;

use super::fold::Folded;
use super::looks::{self, Count};
use super::sheets::Sheet;
use crate::display::{counted, shortened};
use crate::ways::answer::{Asking, Transcript};
use crate::{Answered, Context, Look, Looked, Passage, Result, Round, Sight};

const GUIDE: &str = "The sources are logs. A program read every line and wrote the lines that start with \"# \". \
    There, \"12×\" or \"×12\" means 12 lines of the whole log, and <*> stands for a value that varies. \
    Never count lines yourself. For any other count, such as one within some time, use \"grep\", which runs over every line. \
    Only \"grep\" and \"read\" work here. For each count in your answer, quote the \"# \" line that has it.";

/// The most that the looks of one reply add to a call.
const MOST_LOOK_BYTES: usize = 12_000;
/// Of a look's values, the reply states this many.
const VALUES_STATED: usize = 5;

pub(super) struct Looking {
    transcript: Transcript,
    calls_left: usize,
    /// The bytes that the looks of one reply may take.
    room: usize,
    /// What the looks found, by the name under which each was sent.
    pub sheets: Vec<(String, Sheet)>,
    pub looks: Vec<Looked>,
    /// What the reply says of each count, and the figures in that.
    pub stated: Vec<String>,
    pub figures: Vec<String>,
}

impl Looking {
    /// Turns `first` into a call after which the worker may look.
    pub fn start(cx: &Context, first: &mut Asking) -> Self {
        let sight = Sight::new("the logs", "What we read and counted.", std::mem::take(&mut first.0.passages));
        let part = cx.part_chars();
        let mut looking = Self {
            transcript: Transcript::new(Passage::composed("(guide)", GUIDE.to_owned()), part),
            calls_left: cx.delegate().settings().search_calls,
            room: part.saturating_sub(sight.chars()).max(part / 10).min(MOST_LOOK_BYTES),
            sheets: Vec::new(),
            looks: Vec::new(),
            stated: Vec::new(),
            figures: Vec::new(),
        };
        *first = looking.next_call(cx, vec![sight]);
        looking
    }

    /// While the first of `answers` asks for looks, carries them out and puts the next answer in its place.
    pub async fn run(&mut self, cx: &mut Context, folded: &Folded, answers: &mut Vec<Answered<Asking>>) -> Result<()> {
        while let Some(Answered { exchange, result: Ok(judged) }) = answers.first()
            && exchange.0.may_look()
            && !judged.draft.look.is_empty()
        {
            let asked = &judged.draft.look[..judged.draft.look.len().min(Look::MAX_AT_ONCE)];
            let mut sights = Vec::new();
            for (look, found) in asked.iter().zip(looks::carry_out(cx, folded, asked)) {
                let sight = self.take_in(folded, look, found, self.room / asked.len());
                cx.screen(&sight.passages)?;
                sights.push(sight);
            }
            let call = self.next_call(cx, sights);
            answers.splice(..1, cx.ask(call).await?);
        }
        Ok(())
    }

    fn next_call(&mut self, cx: &Context, sights: Vec<Sight>) -> Asking {
        self.calls_left -= 1;
        let mut round = Round::default();
        (round.calls_left, round.calls_to_read_all) = (self.calls_left, None);
        self.transcript.add(cx, round, sights, &[]);
        let mut assignment = self.transcript.assignment(cx);
        assignment.has_counts = true;
        Asking(assignment)
    }

    fn take_in(&mut self, folded: &Folded, look: &Value, found: Result<Count, String>, room: usize) -> Sight {
        let title = Look::title_of(look);
        let (mut note, mut passages) = (String::new(), Vec::new());
        match found {
            Err(why) => note = why,
            Ok(count) => {
                let _ =
                    write!(note, "{}.", counted(count.total, if count.is_grep() { "matching line" } else { "line" }));
                if count.is_grep() {
                    self.state(&title, &count);
                }
                let (name, sheet) = (format!("(look {})", self.looks.len() + 1), sheet_of(folded, &note, &count, room));
                passages.push(Passage::composed(&name, sheet.text.clone()));
                self.sheets.push((name, sheet));
            }
        }
        let mut looked = Looked::default();
        (looked.look, looked.found) = (title.clone(), note.clone());
        self.looks.push(looked);
        Sight::new(title, note, passages)
    }

    fn state(&mut self, title: &str, count: &Count) {
        let mut found = counted(count.total, "line");
        let values = count.values();
        for (position, (value, count)) in values.iter().take(VALUES_STATED).enumerate() {
            let _ = write!(found, "{} {} ×{count}", if position == 0 { ";" } else { "," }, shortened(value, 60));
        }
        if values.len() > VALUES_STATED {
            let _ = write!(found, " ({})", values_in_all(count, values.len()));
        }
        if values.iter().map(|(_, matches)| matches).sum::<usize>() > count.total {
            found += " (values are counted by match, and some lines have several)";
        }
        self.stated.push(format!("{title}: {found}."));
        self.figures.push(found);
    }
}

/// The count, the commonest values and the first lines, in about `room` bytes.
fn sheet_of(folded: &Folded, total: &str, count: &Count, room: usize) -> Sheet {
    let mut sheet = Sheet::default();
    sheet.say(total, count.lines.first());
    let values = count.values();
    if !values.is_empty() {
        sheet.say(&format!("The group has {}, commonest first:", values_in_all(count, values.len())), None);
    }
    for (position, (value, lines)) in values.iter().enumerate() {
        if sheet.text.len() > room * 2 / 3 {
            sheet.say("The rarer values are not shown.", None);
            break;
        }
        let said = format!("The value {value} ×{lines}.");
        if position < VALUES_STATED { sheet.say(&said, None) } else { sheet.say_count(&said, None) }
    }
    let (mut last_number, mut shown) = (0, 0);
    for (position, line) in count.lines.iter().enumerate() {
        if sheet.text.len() + line.text.len() > room && position + 1 < count.lines.len() {
            continue;
        }
        if line.number != last_number + 1 || last_number == 0 {
            sheet.say(&format!("At {}:", folded.place_of(line)), Some(line));
        }
        sheet.push(&line.text, Some(line));
        (last_number, shown) = (line.number, shown + 1);
    }
    if shown < count.total {
        sheet.say("The other lines are not shown.", None);
    }
    sheet
}

fn values_in_all(count: &Count, kept: usize) -> String {
    format!("{}{}", if count.of_further_values > 0 { "over " } else { "" }, counted(kept, "value"))
}
