//! A server's memory and descriptors over 20,000 calls. It fails if either keeps growing.

use delegate_benches::{delegate_binary, megabytes, memory};
use delegate_tests::{Home, soak};

fn main() {
    println!("| Calls | Resident memory | Descriptors |\n|---|---|---|");
    let mut samples = Vec::new();
    soak(&Home::new(delegate_binary()), 20_000, |process, descriptors| {
        samples.push((memory(process, "VmRSS"), descriptors));
        println!("| {} | {} | {descriptors} |", samples.len() * 2_000, megabytes(memory(process, "VmRSS")));
    });
    // By then SQLite's page cache is full. The pool may hold up to four connections more or fewer.
    let (warm, last) = (samples[3], samples[9]);
    assert!(last.0 < warm.0 + warm.0 / 10 && last.1 <= warm.1 + 4, "grew from {warm:?} to {last:?}");
}
