//! Finds the rows that sum up others. The label alone does not tell, since a company may be called Total.

use super::Data;

const LABELS: [&str; 10] = ["total", "totals", "subtotal", "sum", "合计", "总计", "小计", "合計", "總計", "小計"];

/// Totals are often summed before their parts are rounded.
const TOLERANCE: f64 = 0.002;

fn is_label(word: &str) -> bool {
    LABELS.iter().any(|label| word.eq_ignore_ascii_case(label) || (!label.is_ascii() && word.ends_with(label)))
}

/// Whether one of a row's first cells starts or ends with a word such as "total".
pub(super) fn is_labelled(cells: &[&str]) -> bool {
    let has_label = |cell: &&str| {
        let mut words = cell.split([' ', '-', ':', '：']).filter(|word| !word.is_empty());
        words.next().is_some_and(is_label) || words.next_back().is_some_and(is_label)
    };
    cells.iter().filter(|cell| !cell.is_empty()).take(2).any(has_label)
}

/// Whether a row's first cell is such a word and no more, or "grand total".
pub(super) fn is_only_labelled(cells: &[&str]) -> bool {
    let first = cells.iter().map(|cell| cell.trim()).find(|cell| !cell.is_empty()).unwrap_or_default();
    let label = first.trim_end_matches([':', '：']).to_lowercase();
    LABELS.contains(&label.strip_prefix("grand ").unwrap_or(&label))
}

/// Of the `labelled` lines, those that are totals, and those that only say so.
pub(super) fn among(data: &Data, labelled: &[usize]) -> (Vec<usize>, Vec<usize>) {
    let (mut totals, mut others) = (Vec::new(), Vec::new());
    if labelled.is_empty() {
        return (totals, Vec::new());
    }
    let zeros = vec![0.0; data.columns.len()];
    let (mut of_all, mut of_group, mut last_line) = (zeros.clone(), zeros.clone(), 0);
    data.each_row(|line, cells| {
        let numbers = data.numbers_in(cells);
        last_line = line;
        let is_labelled = labelled.binary_search(&line).is_ok();
        if is_labelled && (is_sum(&numbers, &of_group) || is_sum(&numbers, &of_all)) {
            totals.push(line);
            of_group.clone_from(&zeros);
            return;
        }
        add(&mut of_all, &numbers);
        add(&mut of_group, &numbers);
        if is_labelled {
            others.push((line, numbers, is_only_labelled(cells)));
        }
    });
    let mut doubtful = Vec::new();
    for (line, numbers, is_only_labelled) in others {
        // The total of all may stand first. A last one may be of rows that were left out.
        let of_others = Vec::from_iter(of_all.iter().zip(&numbers).map(|(sum, own)| sum - own));
        if is_sum(&numbers, &of_others) || (is_only_labelled && line == last_line) {
            totals.push(line);
        } else if is_only_labelled {
            doubtful.push(line);
        }
    }
    (totals, doubtful)
}

fn add(sums: &mut [f64], numbers: &[f64]) {
    sums.iter_mut().zip(numbers).for_each(|(sum, number)| *sum += number);
}

/// Whether at least half of a row's numbers are these sums. The others may be averages.
fn is_sum(numbers: &[f64], sums: &[f64]) -> bool {
    let filled = || numbers.iter().zip(sums).filter(|(number, _)| **number != 0.0);
    let equal = filled().filter(|(number, sum)| (*number - *sum).abs() <= TOLERANCE * sum.abs()).count();
    equal > 0 && equal * 2 >= filled().count()
}
