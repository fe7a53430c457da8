//! Starts a process so that neither it nor anything it starts outlives us.
//!
//! [`Tree::spawn`] takes a command whose three streams are piped, and returns its [`Tree`] and its [`Pipes`].

use std::io;
use std::time::Duration;

use tokio::process::{ChildStderr, ChildStdin, ChildStdout};

#[cfg(unix)]
pub use unix::Tree;
#[cfg(windows)]
pub use windows::Tree;

/// How long a process that was asked to stop has, before it is killed.
const GRACE: Duration = Duration::from_secs(3);

/// The streams of a tree's first process.
pub struct Pipes {
    /// Its standard input.
    pub input: ChildStdin,
    /// Its standard output.
    pub output: ChildStdout,
    /// Its standard error.
    pub errors: ChildStderr,
}

impl Pipes {
    fn of(input: Option<ChildStdin>, output: Option<ChildStdout>, errors: Option<ChildStderr>) -> io::Result<Self> {
        let ((input, output), errors) = input.zip(output).zip(errors).ok_or(io::ErrorKind::BrokenPipe)?;
        Ok(Self { input, output, errors })
    }
}

/// A process group outlives its parent, so a shell leads the group and waits on a pipe from us.
/// The system closes that pipe however we end, even by `kill -9`.
#[cfg(unix)]
mod unix {
    use std::hash::{BuildHasher, RandomState};
    use std::io;
    use std::io::{PipeWriter, Write};
    use std::process::{ExitStatus, Stdio};
    use std::sync::{Mutex, PoisonError};

    use rustix::process::{Pid, Signal, kill_process_group};
    use tokio::process::{Child, Command};

    use super::{GRACE, Pipes};
    use crate::Folder;

    /// `$1` is the grace in tenths of a second, and `$2` a folder to remove. `kill 0` signals the group.
    /// `$3` is the mark of strays, which are sought in several rounds because they may be forking.
    const WATCHDOG: &str = r#"trap '' HUP INT TERM
read -r worker
read -r never
kill -s TERM 0
left=$1
while [ "$left" -gt 0 ] && kill -s 0 "$worker"; do sleep 0.1; left=$((left - 1)); done
strays() {
  if [ -r /proc/self/environ ]; then grep -lsF "DELEGATE_TREE=$1" /proc/[0-9]*/environ | cut -d / -f 3
  else ps -xEww -o pid= -o command= | awk -v mark="$1" 'index($0, "DELEGATE_TREE=" mark) { print $1 }'
  fi
}
[ -z "$3" ] || for round in 1 2 3 4 5; do found=$(strays "$3"); [ -n "$found" ] || break; kill -s KILL $found; done
[ -z "$2" ] || rm -rf -- "$2"
kill -s KILL 0"#;

    /// A process and all that it starts. Dropping it ends them.
    pub struct Tree {
        worker: Child,
        /// It is never waited for, so the group's id cannot pass to another process.
        watchdog: Child,
        _lifeline: PipeWriter,
        folder: Option<Folder>,
    }

    impl Tree {
        /// Unless `folder` is a kept one, it is removed when the tree has ended or we die.
        ///
        /// With `seeks_strays`, processes that have left the group are ended too, such as a shell's children.
        /// They are known by a variable that they inherit.
        pub fn spawn(mut command: Command, folder: Option<Folder>, seeks_strays: bool) -> io::Result<(Self, Pipes)> {
            let folder = folder.filter(|folder| !matches!(folder, Folder::Kept(_)));
            let mark = seeks_strays.then(|| format!("{:016x}", RandomState::new().hash_one(std::process::id())));
            command.envs(mark.iter().map(|mark| ("DELEGATE_TREE", mark)));

            // macOS marks a pipe close-on-exec in a second step. Two watchdogs must not hold each other's.
            static ONE_AT_A_TIME: Mutex<()> = Mutex::new(());
            let _turn = ONE_AT_A_TIME.lock().unwrap_or_else(PoisonError::into_inner);

            let (watched, mut lifeline) = io::pipe()?;
            let watchdog = Command::new("/bin/sh")
                .args(["-c", WATCHDOG, "delegate-watchdog", &(GRACE.as_millis() / 100).to_string()])
                .arg(folder.as_ref().map_or("".as_ref(), Folder::path))
                .arg(mark.unwrap_or_default())
                .env_clear()
                .env("PATH", "/usr/bin:/bin:/run/current-system/sw/bin")
                .current_dir("/")
                .process_group(0)
                .stdin(watched)
                .stdout(Stdio::null())
                .stderr(Stdio::null())
                .spawn()?;
            let group = group_of(&watchdog).ok_or(io::ErrorKind::NotFound)?;
            let mut worker = command.process_group(group.as_raw_nonzero().get()).spawn()?;
            writeln!(lifeline, "{}", worker.id().unwrap_or_default())?;
            let pipes = Pipes::of(worker.stdin.take(), worker.stdout.take(), worker.stderr.take())?;
            Ok((Self { worker, watchdog, _lifeline: lifeline, folder }, pipes))
        }

        /// Waits for the worker itself, not for what it started.
        pub async fn exit(&mut self) -> io::Result<ExitStatus> {
            self.worker.wait().await
        }

        /// Kills the whole tree at once.
        pub fn kill(&mut self) {
            if let Some(group) = group_of(&self.watchdog) {
                let _ = kill_process_group(group, Signal::KILL);
            }
        }

        /// Leaves it to the watchdog to send SIGTERM, and SIGKILL after the grace. That goes on if we exit.
        pub fn release(self) {
            if let Some(Folder::Private(folder)) = self.folder {
                // The watchdog removes it, once the process has stopped using it.
                let _ = folder.keep();
            }
        }

        /// Releases the tree. There is nothing to wait for.
        pub async fn wind_down(self) {
            self.release();
        }
    }

    fn group_of(watchdog: &Child) -> Option<Pid> {
        Pid::from_raw(watchdog.id()?.try_into().ok()?)
    }
}

/// The process is put in a Job Object before it runs. The system kills the job when our handle to it closes.
#[cfg(windows)]
mod windows {
    use std::io;
    use std::process::ExitStatus;

    use process_wrap::tokio::{ChildWrapper, CommandWrap, CreationFlags, JobObject, KillOnDrop};
    use tokio::process::Command;

    use super::{GRACE, Pipes};
    use crate::Folder;

    const CREATE_NO_WINDOW: u32 = 0x0800_0000;

    /// A process and all that it starts. Dropping it ends them.
    pub struct Tree {
        job: Box<dyn ChildWrapper>,
        _folder: Option<Folder>,
    }

    impl Tree {
        /// Only a private `folder` is removed when the tree has ended. No process can leave a job, so none strays.
        pub fn spawn(command: Command, folder: Option<Folder>, _seeks_strays: bool) -> io::Result<(Self, Pipes)> {
            let mut command = CommandWrap::from(command);
            let mut job = command.wrap(CreationFlags(CREATE_NO_WINDOW)).wrap(KillOnDrop).wrap(JobObject).spawn()?;
            let pipes = Pipes::of(job.stdin().take(), job.stdout().take(), job.stderr().take())?;
            Ok((Self { job, _folder: folder }, pipes))
        }

        /// Waits for the worker itself, not for what it started.
        pub async fn exit(&mut self) -> io::Result<ExitStatus> {
            self.job.inner_mut().wait().await
        }

        /// Kills the whole tree at once.
        pub fn kill(&mut self) {
            let _ = self.job.start_kill();
        }

        /// Kills the job. Nothing can leave it, so nothing needs time to stop what it started.
        pub fn release(mut self) {
            self.kill();
        }

        /// Gives the worker, whose input has been closed, the grace to exit by itself.
        pub async fn wind_down(mut self) {
            let _ = tokio::time::timeout(GRACE, self.exit()).await;
            self.release();
        }
    }
}
