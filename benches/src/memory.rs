//! A user with notes, and a host that runs the prompt hook.

use delegate_backend_excerpt::Excerpt;
use delegate_core::{Delegate, Store};
use delegate_memory::Memory;
use delegate_tests::Home;

/// A home whose project has these notes, and their ids.
pub fn home_with_notes<'a>(notes: impl IntoIterator<Item = &'a str>) -> (Home, Vec<String>) {
    let home = Home::new(crate::delegate_binary());
    let store = Store::open(home.store().parent().unwrap()).unwrap();
    // One transaction holds all the notes, and should not spill to disk on the way.
    store.read(|connection| Ok(connection.pragma_update(None, "cache_size", -500_000)?)).unwrap();
    let delegate = Delegate::builder(Excerpt::default()).store(store).build().unwrap();
    let saved = Memory::open(&delegate, &home.project()).unwrap().remember_all(notes).unwrap();
    (home, saved.into_iter().map(|saved| saved.id).collect())
}

/// The ids that the hook cites for the first prompt of a conversation.
pub fn cited(home: &Home, conversation: &str, prompt: &str) -> Vec<String> {
    let context = home.context_for(conversation, prompt);
    let headings = context.lines().filter_map(|line| line.strip_prefix('[')?.split_once("] "));
    headings.map(|(id, _)| id.to_owned()).collect()
}
