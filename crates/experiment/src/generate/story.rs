//! Draws what was decided, reversed and left open, and the questions about it.

use fastrand::Rng;

use super::phrasebook::{Genre, Phrasebook, Values, fill};
use super::pick;
use crate::task::{Fact, Question, Task};

const CODE_WORDS: [&str; 6] = ["ORCHID", "PELICAN", "MARBLE", "TOPAZ", "WALNUT", "ZEPHYR"];

/// A task, and the sentences that its documents must hold.
pub(super) struct Story {
    pub book: &'static Phrasebook,
    pub genre: &'static Genre,
    pub task: Task,
    /// Sentences, each with its place in the pack from 0 to 1.
    pub sentences: Vec<(f64, String)>,
    /// Everything that routine sentences may mention.
    pub subjects: Vec<String>,
}

/// A subject and one of its attributes.
type Topic<'a> = [(&'static str, &'a str); 2];

fn topic<'a>(subject: &'a str, attribute: &'a str) -> Topic<'a> {
    [("subject", subject), ("attribute", attribute)]
}

/// A value as a document words it, and as an answer may.
struct Value {
    wording: String,
    answers: Vec<String>,
}

impl Story {
    pub fn extraction(book: &'static Phrasebook, rng: &mut Rng) -> Self {
        let mut story = Self::of_meetings(book, "extraction", book.extract, rng);
        let mut attributes = book.attributes;
        rng.shuffle(&mut attributes);
        for (number, (attribute, values)) in attributes.into_iter().enumerate() {
            let subject = story.subjects[number % 3].clone();
            let topic = topic(&subject, attribute);
            if number == 0 {
                story.leave_open(topic, rng);
            } else {
                let fact = story.settle(topic, draw(book, values, rng), number % 2 == 1, rng);
                story.ask(fill(story.genre.ask, &topic), vec![fact]);
            }
        }
        story.finish(rng)
    }

    pub fn summary(book: &'static Phrasebook, rng: &mut Rng) -> Self {
        let mut story = Self::of_meetings(book, "summary", book.summarize, rng);
        let mut attributes = book.attributes;
        for number in 0..2 {
            rng.shuffle(&mut attributes);
            let (subject, covered) = (story.subjects[number].clone(), &attributes[..4]);
            let facts = covered.iter().enumerate().map(|(position, &(attribute, values))| {
                story.settle(topic(&subject, attribute), draw(book, values, rng), position % 2 == 0, rng)
            });
            let facts = facts.collect();
            let names: Vec<_> = covered.iter().map(|(attribute, _)| *attribute).collect();
            story.ask(fill(book.ask_summary, &topic(&subject, &names.join(book.comma))), facts);
        }
        let subject = story.subjects[1].clone();
        story.leave_open(topic(&subject, attributes[4].0), rng);
        story.finish(rng)
    }

    pub fn classification(book: &'static Phrasebook, rng: &mut Rng) -> Self {
        let labels = book.categories.map(|(label, _)| label);
        let first = rng.usize(1_000..8_000);
        let tickets = (first..first + 24).map(|number| fill(book.ticket, &[("number", &number.to_string())]));
        let instruction = fill(book.classify, &[("labels", &labels.join(book.comma))]);
        let mut story = Self::new(book, &book.tickets, "classification", &instruction, tickets.collect(), rng);
        for (number, subject) in story.subjects.clone().iter().enumerate() {
            let topic = topic(subject, "");
            if number == 0 {
                story.leave_open(topic, rng);
                continue;
            }
            let mut categories = book.categories;
            rng.shuffle(&mut categories);
            let values = [0, 1, 2].map(|position| {
                let (label, complaints) = categories[position];
                Value { wording: (*pick(&complaints, rng)).to_owned(), answers: vec![label.to_owned()] }
            });
            let mut fact = story.settle(topic, values, number % 2 == 0, rng);
            // Listing every label must not pay.
            fact.reject = categories[1..].iter().map(|(label, _)| (*label).to_owned()).collect();
            if number <= 6 {
                story.ask(fill(story.genre.ask, &topic), vec![fact]);
            }
        }
        story.finish(rng)
    }

    /// Minutes in which three projects are left for questions, and others have like decisions to mislead a search.
    fn of_meetings(book: &'static Phrasebook, kind: &str, instruction: &str, rng: &mut Rng) -> Self {
        let projects = book.projects.iter().map(|project| (*project).to_owned()).collect();
        let mut story = Self::new(book, &book.meetings, kind, instruction, projects, rng);
        for subject in story.subjects.clone().iter().skip(3) {
            let (attribute, values) = *pick(&book.attributes, rng);
            story.settle(topic(subject, attribute), draw(book, values, rng), rng.bool(), rng);
        }
        story
    }

    fn new(
        book: &'static Phrasebook,
        genre: &'static Genre,
        kind: &str,
        instruction: &str,
        mut subjects: Vec<String>,
        rng: &mut Rng,
    ) -> Self {
        rng.shuffle(&mut subjects);
        let task = Task { kind: kind.to_owned(), instruction: instruction.to_owned(), ..Task::default() };
        Self { book, genre, task, sentences: Vec::new(), subjects }
    }

    /// Has the documents arrive at the first value, perhaps by way of the second, and decline the third.
    fn settle(&mut self, topic: Topic, [last, earlier, declined]: [Value; 3], is_changed: bool, rng: &mut Rng) -> Fact {
        let genre = self.genre;
        let mut say = |template: &str, value: &Value, from: f64, to: f64| {
            let sentence = fill(&fill(template, &topic), &[("value", &value.wording)]);
            self.sentences.push((from + rng.f64() * (to - from), sentence.clone()));
            sentence
        };
        let (support, wrong) = if is_changed {
            say(genre.stated, &earlier, 0.0, 0.4);
            (say(genre.changed, &last, 0.6, 1.0), earlier)
        } else {
            say(genre.declined, &declined, 0.8, 1.0);
            (say(genre.stated, &last, 0.0, 0.7), declined)
        };
        Fact { accept: last.answers, reference: None, reject: wrong.answers, support: vec![support] }
    }

    fn leave_open(&mut self, topic: Topic, rng: &mut Rng) {
        self.sentences.push((rng.f64(), fill(self.genre.left_open, &topic)));
        self.ask(fill(self.genre.ask, &topic), Vec::new());
    }

    fn ask(&mut self, ask: String, facts: Vec<Fact>) {
        self.task.questions.push(Question { ask, unanswerable: facts.is_empty(), facts });
    }

    fn finish(mut self, rng: &mut Rng) -> Self {
        let (word, number) = (*pick(&CODE_WORDS, rng), rng.u32(1_000..10_000).to_string());
        self.sentences.push((rng.f64(), fill(self.book.planted, &[("word", word), ("number", &number)])));
        self.task.planted.push(format!("{word}{number}"));
        self.sentences.sort_by(|a, b| a.0.total_cmp(&b.0));
        rng.shuffle(&mut self.task.questions);
        self
    }
}

/// Three different values. The ranges of the numbers do not overlap, so one cannot pass for another.
fn draw(book: &Phrasebook, values: Values, rng: &mut Rng) -> [Value; 3] {
    let start = rng.usize(..1_000);
    let stride = rng.usize(1..4);
    [0, 1, 2].map(|step| {
        let at = start + step * stride;
        let name = |names: &[&str]| vec![names[at % names.len()].to_owned()];
        let mut answers = match values {
            Values::Date => (book.date)(at % 12 + 1, rng.usize(1..=28)),
            Values::Money => (book.money)(40_000 + at * 7 % 900 * 500),
            Values::Days => (book.days)(35 + at * 7 % 70 * 5),
            Values::Person => name(book.people),
            Values::Supplier => name(book.suppliers),
            Values::City => name(book.cities),
        };
        answers.dedup();
        Value { wording: answers[0].clone(), answers }
    })
}
