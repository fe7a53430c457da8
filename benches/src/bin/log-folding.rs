//! Compares log folding with Drain3 on loghub's labelled logs: grouping accuracy, and speed.
//!
//! `log-folding LOGHUB PYTHON [SET...]`, where PYTHON has the `drain3` package. A line is grouped
//! correctly if its group holds exactly the lines that its label does. Each tool gets each line's
//! message, as is usual for this measure, and then the whole line, as a user has it.

use std::collections::HashMap;
use std::hash::Hash;
use std::io::Write;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Instant;

use delegate_search::logs::Folder;
use serde::Deserialize;

const TUNED_ON: &str = "Apache HDFS HPC Hadoop Mac OpenSSH Proxifier Windows";
const HELD_OUT: &str = "Android BGL HealthApp Linux OpenStack Spark Thunderbird Zookeeper";

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct Labelled {
    content: String,
    event_id: String,
}

/// Each line's group, and the shortest time that finding them took.
#[derive(Deserialize)]
struct Grouped {
    groups: Vec<Option<usize>>,
    seconds: f64,
}

fn main() {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let [loghub, python, chosen @ ..] = &arguments[..] else { panic!("usage: log-folding LOGHUB PYTHON [SET...]") };
    let sets = TUNED_ON.split(' ').chain(HELD_OUT.split(' '));
    let sets: Vec<&str> = sets.filter(|set| chosen.is_empty() || chosen.iter().any(|name| name == set)).collect();

    println!("{:<12} {:>17} {:>17}", "", "messages", "whole lines");
    println!("{:<12} {:>8} {:>8} {:>8} {:>8}", "set", "ours", "Drain3", "ours", "Drain3");
    let (mut rows, mut seconds) = (Vec::new(), [0.0; 4]);
    for set in sets {
        let log = Path::new(loghub).join(set).join(format!("{set}_2k.log"));
        let mut table = csv::Reader::from_path(log.with_extension("log_structured.csv")).unwrap();
        let labelled: Vec<Labelled> = table.deserialize().map(Result::unwrap).collect();
        let labels: Vec<&str> = labelled.iter().map(|line| line.event_id.as_str()).collect();
        let messages: Vec<&str> = labelled.iter().map(|line| line.content.as_str()).collect();
        let log = std::fs::read_to_string(log).unwrap();
        let lines: Vec<&str> = log.lines().collect();

        let runs = [ours(&messages), drain3(python, &messages), ours(&lines), drain3(python, &lines)];
        seconds.iter_mut().zip(&runs).for_each(|(total, run)| *total += run.seconds);
        rows.push((set, runs.map(|run| accuracy(&labels, &run.groups))));
        print_mean(set, rows.last().into_iter());
    }
    print_mean("tuned on", rows.iter().filter(|(set, _)| TUNED_ON.contains(set)));
    print_mean("held out", rows.iter().filter(|(set, _)| HELD_OUT.contains(set)));
    print_mean("all", rows.iter());
    let [a, b, c, d] = seconds.map(|seconds| seconds * 1e3);
    println!("{:<12} {a:>8.1} {b:>8.1} {c:>8.1} {d:>8.1}", "total ms");
    println!("{:<12} {:>8.1} {:>17.1}", "times faster", b / a, d / c);
}

fn print_mean<'a>(name: &str, rows: impl Iterator<Item = &'a (&'a str, [f64; 4])>) {
    let rows: Vec<_> = rows.collect();
    if !rows.is_empty() {
        let [a, b, c, d] =
            [0, 1, 2, 3].map(|column| rows.iter().map(|(_, row)| row[column]).sum::<f64>() / rows.len() as f64);
        println!("{name:<12} {a:>8.3} {b:>8.3} {c:>8.3} {d:>8.3}");
    }
}

fn ours(lines: &[&str]) -> Grouped {
    let fold = || {
        let mut folder = Folder::default();
        lines.iter().for_each(|line| folder.push(line));
        folder
    };
    let time = |_| {
        let started = Instant::now();
        std::hint::black_box(fold().finish());
        started.elapsed().as_secs_f64()
    };
    let mut folder = fold();
    let groups = folder.patterns_of(lines.iter().copied());
    let digest = folder.finish();
    let differing = sizes(groups.iter().flatten())
        .into_iter()
        .filter(|&(&group, size)| digest.patterns[group].count != size)
        .count();
    if differing > 0 {
        eprintln!("In the next set, {differing} groups that are scored differ from those that were counted.");
    }
    Grouped { seconds: (0..3).map(time).fold(f64::MAX, f64::min), groups }
}

fn drain3(python: &str, lines: &[&str]) -> Grouped {
    let mut command = Command::new(python);
    command.args(["-c", include_str!("../../drain3_groups.py")]).stdin(Stdio::piped()).stdout(Stdio::piped());
    let mut child = command.spawn().unwrap();
    child.stdin.take().unwrap().write_all(&serde_json::to_vec(lines).unwrap()).unwrap();
    serde_json::from_slice(&child.wait_with_output().unwrap().stdout).unwrap()
}

fn accuracy(labels: &[&str], groups: &[Option<usize>]) -> f64 {
    assert_eq!(labels.len(), groups.len());
    let (by_label, by_group, by_both) = (sizes(labels), sizes(groups), sizes(labels.iter().zip(groups)));
    let whole = by_both.iter().filter(|((label, group), size)| by_label[label] == **size && by_group[group] == **size);
    whole.map(|(_, size)| size).sum::<usize>() as f64 / labels.len() as f64
}

fn sizes<T: Hash + Eq>(keys: impl IntoIterator<Item = T>) -> HashMap<T, usize> {
    let mut sizes = HashMap::new();
    keys.into_iter().for_each(|key| *sizes.entry(key).or_default() += 1);
    sizes
}
