//! The read guard's time as a whole process, from its start to its exit.

use delegate_benches::{delegate_binary, shown, time};
use delegate_tests::Home;
use serde_json::json;

const RUNS: usize = 500;

fn main() {
    let home = Home::new(delegate_binary());
    home.write("big.txt", "word ".repeat(40_000));
    home.write("small.txt", "word");
    println!("| Call | Median | 95th percentile |\n|---|---|---|");
    for (name, command, is_stopped) in [
        ("A search, which passes", "rg word big.txt", false),
        ("A small file, which passes", "cat small.txt", false),
        ("A 200 KB file, which is stopped", "cd . && cat big.txt", true),
    ] {
        let once = |run: usize| {
            let input = json!({ "command": command });
            let event = json!({ "session_id": run.to_string(), "tool_name": "Bash", "tool_input": input }).to_string();
            time(|| {
                let ran = home.run_with_input(&["hook", "pre-tool-use"], event.as_bytes());
                assert_eq!(ran.stdout.contains("deny"), is_stopped);
            })
        };
        let mut times: Vec<_> = (0..RUNS).map(once).collect();
        times.sort();
        println!("| {name} | {} | {} |", shown(times[RUNS / 2]), shown(times[RUNS * 95 / 100]));
    }
}
