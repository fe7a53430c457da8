//! A reader for a format of your own: flash cards, with a `%` line between them.
//!
//! Run it with `cargo run --example custom_reader`.

use delegate_backend_excerpt::Excerpt;
use delegate_core::{Code, Delegate, Document, Error, Kind, Place, Reader, Result, Task};

struct Cards;

impl Reader for Cards {
    fn reads(&self, name: &str) -> bool {
        name.ends_with(".cards")
    }

    fn read(&self, name: &str, bytes: Vec<u8>) -> Result<Document> {
        let damaged = |_| Error::refused(Code::Damaged, format!("{name} is not a card file."), "Leave it out.");
        let mut document = Document::default();
        let mut line = 1;
        for (card, number) in String::from_utf8(bytes).map_err(damaged)?.split("\n%\n").zip(1..) {
            document.places.push((line, Place::Named(format!("card {number}"))));
            document.text += &format!("{}\n\n", card.trim());
            line += card.trim().lines().count().max(1) + 1;
        }
        Ok(document)
    }
}

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<(), Box<dyn std::error::Error>> {
    let folder = tempfile::tempdir()?;
    std::fs::write(folder.path().join("port.cards"), "Buoys are red.\n%\nThe harbour closes at dusk.\n")?;

    let delegate = Delegate::builder(Excerpt::default()).reader(Cards).allow(folder.path()).build()?;
    let task = Task::new(Kind::Extract, "When does the harbour close?").workspace(folder.path()).file(".");
    let outcome = delegate.run(&task).await?;

    let best = outcome.evidence.first().ok_or("nothing was found")?;
    println!("{} {:?}: {}", best.source, best.place, best.quote);
    assert!(best.quote.contains("closes at dusk"));
    assert_eq!(best.place, Some(Place::Named("card 2".into())));
    Ok(())
}
