//! Compares two texts line by line, whatever their line ends.

use std::time::{Duration, Instant};

use similar::{Algorithm, DiffOp, DiffTag, capture_diff_slices_deadline, group_diff_ops};

const CONTEXT_LINES: usize = 3;

/// After this the diff is still right, but no longer the shortest.
const PATIENCE: Duration = Duration::from_secs(2);

/// A file's new text, with its old line ends, and how it differs from the old text.
pub(super) struct Comparison {
    pub text: String,
    /// The hunks of a unified diff.
    pub hunks: String,
    pub added: usize,
    pub removed: usize,
}

/// Unchanged lines keep their own line end, and the others take that of the line they replace or precede.
pub(super) fn compare(before: &str, after: &str) -> Comparison {
    let old: Vec<_> = before.split_inclusive('\n').collect();
    let written: Vec<_> = after.split_inclusive('\n').collect();
    let deadline = Some(Instant::now() + PATIENCE);
    let steps =
        capture_diff_slices_deadline(Algorithm::Patience, &without_ends(&old), &without_ends(&written), deadline);

    let last_ended = old.iter().rposition(|line| line.ends_with('\n'));
    let mut text = String::with_capacity(after.len());
    for step in &steps {
        for (offset, line) in written[step.new_range()].iter().enumerate() {
            let (content, own_end) = split_end(line);
            let model = last_ended.filter(|_| !own_end.is_empty()).map(|last| {
                let within_step = offset.min(step.old_range().len().saturating_sub(1));
                old[(step.old_range().start + within_step).min(last)]
            });
            text.extend([content, model.map_or(own_end, |line| split_end(line).1)]);
        }
    }

    let changed = || steps.iter().filter(|step| step.tag() != DiffTag::Equal);
    let added = changed().map(|step| step.new_range().len()).sum();
    let removed = changed().map(|step| step.old_range().len()).sum();
    let new: Vec<_> = text.split_inclusive('\n').collect();
    let hunks = group_diff_ops(steps, CONTEXT_LINES).iter().map(|steps| hunk(steps, &old, &new)).collect();
    Comparison { text, hunks, added, removed }
}

fn split_end(line: &str) -> (&str, &str) {
    // A file that was converted twice has `\r\r\n`, which the agent's tools do not keep.
    let content = line.strip_suffix('\n').map_or(line, |content| content.trim_end_matches('\r'));
    line.split_at(content.len())
}

/// Each line's content, and whether it has an end.
fn without_ends<'a>(lines: &[&'a str]) -> Vec<(&'a str, bool)> {
    lines.iter().map(|line| (split_end(line).0, line.ends_with('\n'))).collect()
}

fn hunk(steps: &[DiffOp], old: &[&str], new: &[&str]) -> String {
    let span = |range_of: fn(&DiffOp) -> std::ops::Range<usize>| {
        let start = steps.first().map_or(0, |step| range_of(step).start);
        let length: usize = steps.iter().map(|step| range_of(step).len()).sum();
        format!("{},{length}", start + usize::from(length > 0))
    };
    let mut hunk = format!("@@ -{} +{} @@\n", span(DiffOp::old_range), span(DiffOp::new_range));
    let mut push = |sign: &str, lines: &[&str]| {
        for line in lines {
            hunk.extend([sign, line, if line.ends_with('\n') { "" } else { "\n\\ No newline at end of file\n" }]);
        }
    };
    for step in steps {
        if step.tag() == DiffTag::Equal {
            push(" ", &old[step.old_range()]);
        } else {
            push("-", &old[step.old_range()]);
            push("+", &new[step.new_range()]);
        }
    }
    hunk
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    #[test]
    fn line_ends_are_the_files_own() {
        assert_eq!(compare("a\r\nb\r\n", "a\nnew\nb\nend\n").text, "a\r\nnew\r\nb\r\nend\r\n");
        assert_eq!(compare("a\nb\r\nc\nd", "a\nB\nc\nd\ne").text, "a\nB\r\nc\nd\ne");
        assert_eq!(compare("a\n", "a\r\nb\r\n").text, "a\nb\n");
        assert_eq!(compare("a\r\r\nb\r\r\n", "a\r\nB\n").text, "a\r\r\nB\r\r\n");
        assert_eq!(compare("", "a\r\n").text, "a\r\n");
        assert_eq!(compare("a\r\nb\n", "a\nb\n").hunks, "");
    }

    #[test]
    fn hunks_are_a_unified_diff() {
        let expected = "@@ -1,2 +1,2 @@\n a\n-b\n+c\n\\ No newline at end of file\n";
        assert_eq!(compare("a\nb\n", "a\nc").hunks, expected);
        assert_eq!(compare("", "a\n").hunks, "@@ -0,0 +1,1 @@\n+a\n");
    }

    /// Follows the hunks as `patch` would.
    fn patched(before: &str, hunks: &str) -> String {
        let old: Vec<_> = before.split_inclusive('\n').collect();
        let (mut text, mut at) = (String::new(), 0);
        for line in hunks.split_inclusive('\n') {
            match line.split_at(1) {
                ("@", header) => {
                    let start: usize = header[3..].split(',').next().unwrap().parse().unwrap();
                    text += &old[at..start.saturating_sub(1)].concat();
                    at = start.saturating_sub(1);
                }
                ("+", added) => text += added,
                (sign, kept) => {
                    assert_eq!(kept, old[at]);
                    text += if sign == " " { kept } else { "" };
                    at += 1;
                }
            }
        }
        text + &old[at..].concat()
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(8), failure_persistence: None, ..Default::default() })]

        #[test]
        fn the_diff_shows_exactly_what_is_written(before in "([a-d]\r?\n){0,30}", after in "([a-d]\r?\n){0,30}") {
            let compared = compare(&before, &after);
            prop_assert_eq!(compared.text.replace('\r', ""), after.replace('\r', ""));
            prop_assert_eq!(patched(&before, &compared.hunks), compared.text);
        }
    }
}
