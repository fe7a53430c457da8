//! Each stage of the pipeline on its own.

use criterion::{BatchSize, Criterion, Throughput};
use delegate_backend_mock::Mock;
use delegate_benches::inputs::Shape;
use delegate_benches::{quotes_from, runtime};
use delegate_core::{Assignment, Delegate, Kind, Task, chat, mask, report, verify};
use serde_json::json;

const BYTES: usize = 100_000;

fn main() {
    let mut criterion = Criterion::default().configure_from_args();
    for shape in [Shape::Prose, Shape::Chinese, Shape::Log] {
        stages(&mut criterion, shape);
    }
    criterion.final_summary();
}

fn stages(criterion: &mut Criterion, shape: Shape) {
    let text = shape.text(BYTES, 1);
    let quotes = quotes_from(&text, 20);
    let assignment = || Assignment::new(Kind::Extract, "What was decided?", [("a.md", &*text)]);
    let (runtime, delegate) = (runtime(), Delegate::builder(Mock::default()).build().unwrap());
    let task = Task::new(Kind::Extract, "What was decided?").text(&text);
    let outcome = runtime.block_on(delegate.run(&task)).unwrap();
    let (prepared, reply) = (assignment(), json!({ "answer": "Several things.", "evidence": quotes }).to_string());

    let mut group = criterion.benchmark_group(format!("{shape:?}"));
    group.bench_function("gate", |bench| bench.iter(|| runtime.block_on(delegate.plan(&task)).unwrap()));
    group.bench_function("read reply", |bench| bench.iter(|| chat::read_reply(&prepared, &reply).unwrap()));
    group.bench_function("write report", |bench| bench.iter(|| report::outcome(&outcome, 4_000, None)));
    group.throughput(Throughput::Bytes(BYTES as u64));
    group.bench_function("mask", |bench| bench.iter_batched(|| text.clone(), mask, BatchSize::SmallInput));
    group.bench_function("write prompt", |bench| bench.iter(|| chat::write_prompt(&prepared)));
    group
        .bench_function("split and look up", |bench| bench.iter(|| runtime.block_on(delegate.dry_run(&task)).unwrap()));
    // A new assignment each time, so that folding the source is counted.
    group.bench_function("verify 20 quotes", |bench| {
        bench.iter_batched(assignment, |fresh| verify(&fresh.passages, &quotes), BatchSize::SmallInput);
    });
    group.finish();
}
