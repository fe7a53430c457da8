//! The commands, as a person or a program runs them.

use crate::home;

#[test]
fn self_test_passes_and_spends_nothing() {
    let home = home();
    assert_eq!(home.json(0, &["self-test"])["checks"].as_array().unwrap().len(), 7);
    assert!(!home.store().exists());
}
