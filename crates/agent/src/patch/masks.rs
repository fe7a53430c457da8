//! Keeps masks from being written back, and secrets from spreading.

use std::collections::HashMap;

use delegate_core::masks_in;

fn tally(text: &str) -> HashMap<&str, usize> {
    let mut tally = HashMap::new();
    masks_in(text).for_each(|mask| *tally.entry(&text[mask]).or_default() += 1);
    tally
}

/// Refuses text for a file that holds a mask more often than the file did `before`.
pub(crate) fn check_own(before: &str, text: &str) -> Result<(), String> {
    let (own, used) = (tally(before), tally(text));
    let spread = used.into_iter().filter(|(mask, count)| own.get(mask).is_none_or(|own| count > own)).min();
    spread.map_or(Ok(()), |(mask, _)| {
        Err(format!("{mask} stands for a secret, which cannot be copied or moved to another file."))
    })
}

/// Checks the whole new text of a file, and returns how many masks it has lost.
pub(super) fn check_whole(before: &str, after: &str) -> Result<usize, String> {
    check_own(before, after)?;
    let lost = masks_in(before).count() - masks_in(after).count();
    // Such as `[REDACTED]` or `redacted_1`, which would be written in place of the secret.
    let look_alikes =
        |text: &str| text.to_lowercase().matches("redacted").count().saturating_sub(masks_in(text).count());
    if masks_in(before).next().is_some() && look_alikes(after) > look_alikes(before) {
        return Err("A mask was altered, so its secret could not be put back.".to_owned());
    }
    Ok(lost)
}
