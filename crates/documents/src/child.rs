//! Reads a file in a second process of the same program, so that a crash, a hang or a flood of
//! memory costs that file alone.
//!
//! The child gets the bytes on standard input and answers in JSON. It opens no file, and watches its
//! own time and memory, which works the same on every system and even if its parent is killed.

use std::io::{self, BufWriter, Read, Write};
use std::path::PathBuf;
use std::process::{self, Command, Stdio};
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};
use std::{env, thread};

use delegate_core::Document;

use crate::fault::Fault;
use crate::format;

/// The first argument of a child. The second is the ending of the file's name.
const ARGUMENT: &str = "--read-document-from-stdin";

const OUT_OF_TIME: i32 = 71;
const OUT_OF_MEMORY: i32 = 72;

const WATCH_INTERVAL: Duration = Duration::from_millis(10);

/// Pages and notebooks are not packed, and their cost is linear in their size. Up to this, a process costs more.
const SMALL_TEXT_BYTES: usize = 256 << 10;

static IS_WANTED: AtomicBool = AtomicBool::new(false);

/// Has each document read in a process of its own, with caps on time and memory. Only pages and
/// notebooks of up to 256 KiB are not.
///
/// Call it first in `main`. The children are started from your program's file, and in them this
/// call does the reading and then exits. A file gets 30 seconds and 512 MiB, and for each MiB of its
/// size another second and 16 MiB, up to 4 GiB.
pub fn contain() {
    let mut arguments = env::args_os().skip(1);
    if arguments.next().is_some_and(|first| first == ARGUMENT) {
        let name = arguments.next().unwrap_or_default();
        process::exit(i32::from(serve(&name.to_string_lossy()).is_err()));
    }
    IS_WANTED.store(true, Ordering::Relaxed);
}

pub(crate) fn is_wanted(name: &str, bytes: usize) -> bool {
    IS_WANTED.load(Ordering::Relaxed) && (format::is_binary(name) || bytes > SMALL_TEXT_BYTES)
}

pub(crate) fn read(name: &str, bytes: Vec<u8>) -> Result<Document, Fault> {
    let output = run(name, bytes).map_err(|error| Fault::NoProcess(error.to_string()))?;
    match output.status.code() {
        Some(0) => serde_json::from_slice(&output.stdout).unwrap_or(Err(Fault::Damaged)),
        Some(OUT_OF_TIME) => Err(Fault::TooSlow),
        Some(OUT_OF_MEMORY) => Err(Fault::TooLarge),
        _ => Err(Fault::Damaged),
    }
}

fn run(name: &str, bytes: Vec<u8>) -> io::Result<process::Output> {
    let mut command = Command::new(own_program()?);
    command.args([ARGUMENT, &name[name.rfind('.').unwrap_or(0)..]]);
    // A parser has no use for the user's keys. These are what a system needs to load a program.
    let needed = ["SystemRoot", "PATH", "LD_LIBRARY_PATH", "DYLD_LIBRARY_PATH"];
    command.env_clear().envs(needed.iter().filter_map(|name| Some((name, env::var_os(name)?))));
    #[cfg(windows)]
    {
        const CREATE_NO_WINDOW: u32 = 0x0800_0000;
        std::os::windows::process::CommandExt::creation_flags(&mut command, CREATE_NO_WINDOW);
    }
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn()?;
    if let Some(mut input) = child.stdin.take() {
        // If the child has ended already, its status says why.
        let _ = input.write_all(&bytes);
    }
    drop(bytes);
    child.wait_with_output()
}

/// On Linux this still runs after an upgrade has replaced the program's file.
fn own_program() -> io::Result<PathBuf> {
    let running = PathBuf::from("/proc/self/exe");
    if cfg!(target_os = "linux") && running.exists() { Ok(running) } else { env::current_exe() }
}

fn serve(name: &str) -> io::Result<()> {
    let mut bytes = Vec::new();
    io::stdin().read_to_end(&mut bytes)?;
    let mebibytes = bytes.len() as u64 >> 20;
    let (time, memory) = (Duration::from_secs(30 + mebibytes), (512 + 16 * mebibytes).min(4_096) << 20);
    thread::Builder::new().spawn(move || watch(time, memory))?;
    // The first thread's stack is only 1 MiB on Windows.
    let name = name.to_owned();
    let reading = thread::Builder::new().stack_size(16 << 20).spawn(move || format::read(&name, bytes))?;
    let read = reading.join().unwrap_or(Err(Fault::Damaged));
    let mut output = BufWriter::with_capacity(1 << 16, io::stdout().lock());
    serde_json::to_writer(&mut output, &read)?;
    output.flush()
}

fn watch(time: Duration, memory: u64) {
    let start = Instant::now();
    while start.elapsed() < time {
        thread::sleep(WATCH_INTERVAL);
        if memory_stats::memory_stats().is_some_and(|used| used.physical_mem as u64 > memory) {
            process::exit(OUT_OF_MEMORY);
        }
    }
    process::exit(OUT_OF_TIME);
}
