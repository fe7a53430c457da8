//! Finds the rows that sum up others. The label alone does not tell, since a company may be called Total.

use super::{Data, is_figure};

const LABELS: [&str; 10] = ["total", "totals", "subtotal", "sum", "合计", "总计", "小计", "合計", "總計", "小計"];

const AVERAGES: [&str; 3] = ["average", "mean", "平均"];

/// Totals are often summed before their parts are rounded.
const TOLERANCE: f64 = 0.005;

fn is_label(word: &str) -> bool {
    if word.is_ascii() {
        LABELS.iter().any(|label| word.eq_ignore_ascii_case(label))
    } else {
        LABELS.iter().any(|label| !label.is_ascii() && word.ends_with(label))
    }
}

/// Whether one of a row's first cells starts or ends with a word such as "total", or the row has no label at all.
pub(super) fn is_labelled(cells: &[&str]) -> bool {
    let has_label = |cell: &&str| {
        let mut words = cell.split([' ', '-', ':', '：']).filter(|word| !word.is_empty());
        words.next().is_some_and(is_label)
            || words.next_back().is_some_and(is_label)
            || (!cell.is_ascii() && is_label(&unspaced(cell)))
    };
    has_no_label(cells) || cells.iter().filter(|cell| !cell.is_empty()).take(2).any(has_label)
}

pub(super) fn has_no_label(cells: &[&str]) -> bool {
    cells.first().is_some_and(|first| first.is_empty()) && cells.iter().all(|cell| cell.is_empty() || is_figure(cell))
}

/// Whether a row's first cell is such a word and no more, or "grand total".
pub(super) fn is_only_labelled(cells: &[&str]) -> bool {
    let first = cells.iter().map(|cell| unspaced(cell)).find(|cell| !cell.is_empty()).unwrap_or_default();
    let label = first.trim_end_matches([':', '：']).to_lowercase();
    LABELS.contains(&label.strip_prefix("grand").unwrap_or(&label))
}

/// Chinese labels are often spread out, as in `合　计`.
fn unspaced(cell: &str) -> String {
    cell.split_whitespace().collect()
}

/// Of the `labelled` lines, those that are totals, and those that only say so.
pub(super) fn among(data: &Data, labelled: &[usize]) -> (Vec<usize>, Vec<usize>) {
    let (mut totals, mut others) = (Vec::new(), Vec::new());
    if labelled.is_empty() {
        return (totals, Vec::new());
    }
    let zeros = vec![0.0; data.columns.len()];
    let (mut of_all, mut of_group, mut last_line) = (zeros.clone(), zeros.clone(), 0);
    let (mut rows, mut rows_in_group) = (0.0, 0);
    let mut unlabelled = Vec::new();
    data.each_row(|line, cells| {
        let (numbers, is_labelled) = (data.numbers_in(cells), labelled.binary_search(&line).is_ok());
        let is_a_sum = is_labelled && (is_sum(&numbers, &of_group) || is_sum(&numbers, &of_all));
        let is_average = || {
            let is_called_so =
                cells.iter().take(2).any(|cell| AVERAGES.iter().any(|label| cell.to_lowercase().contains(label)));
            is_called_so && is_sum(&numbers, &Vec::from_iter(of_all.iter().map(|sum| sum / rows)))
        };
        let follows_totals = totals.last() == Some(&last_line);
        last_line = line;
        if (is_a_sum && !has_no_label(cells)) || (follows_totals && is_average()) {
            totals.push(line);
            (of_group, rows_in_group) = (zeros.clone(), 0);
            return;
        }
        // With no label, a row that equals the one above it is no sum.
        unlabelled.extend((is_a_sum && rows_in_group != 1).then_some(line));
        add(&mut of_all, &numbers);
        add(&mut of_group, &numbers);
        (rows, rows_in_group) = (rows + 1.0, rows_in_group + 1);
        if is_labelled && !has_no_label(cells) {
            others.push((line, numbers, is_only_labelled(cells)));
        }
    });
    // Amid the rows, small numbers add up by chance too.
    totals.extend(unlabelled.pop_if(|line| *line == last_line));
    let mut doubtful = unlabelled;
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
