//! A child process that can be signalled and restarted, and that ends when its owner drops it.

use std::fs::{self, File};
use std::net::{TcpListener, TcpStream};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::LazyLock;
use std::sync::atomic::{AtomicU32, Ordering};

use anyhow::{Context, Result, bail, ensure};

use crate::{PATIENCE, wait_up_to};

pub struct Process {
    command: Command,
    log: PathBuf,
    child: Child,
    outlives_owner: bool,
}

impl Process {
    /// Both output streams are appended to `log`.
    pub fn spawn(mut command: Command, log: &Path) -> Result<Process> {
        let file = File::options().create(true).append(true).open(log)?;
        command.stdin(Stdio::null()).stdout(file.try_clone()?).stderr(file);
        let child = command.spawn().with_context(|| format!("cannot start {}", command.get_program().display()))?;
        Ok(Process { command, log: log.to_owned(), child, outlives_owner: false })
    }

    /// Like [`Process::spawn`], out of reach of the Ctrl-C that ends its starter.
    pub(crate) fn spawn_apart(mut command: Command, log: &Path, apart: bool) -> Result<Process> {
        if apart {
            command.process_group(0);
        }
        Process::spawn(command, log)
    }

    /// Leaves the process running when this value is dropped, and returns its id.
    pub(crate) fn release(&mut self) -> u32 {
        self.outlives_owner = true;
        self.child.id()
    }

    pub fn id(&self) -> u32 {
        self.child.id()
    }

    /// All that it has printed, in every run.
    pub fn output(&self) -> String {
        String::from_utf8_lossy(&fs::read(&self.log).expect("the log was created at the start")).into_owned()
    }

    pub fn exit_status(&mut self) -> Option<ExitStatus> {
        self.child.try_wait().expect("the process is our child")
    }

    /// Sends a signal by its name, such as `STOP`, `CONT` or `TERM`.
    pub fn signal(&mut self, name: &str) -> Result<()> {
        self.ensure_running()?;
        signal(self.id(), name)
    }

    /// SIGKILL. Returns once the process is gone.
    pub fn kill(&mut self) {
        self.child.kill().and_then(|()| self.child.wait()).expect("the process is our child");
    }

    /// Kills the process if it still runs, and runs the same command again.
    pub fn restart(&mut self) -> Result<()> {
        self.kill();
        self.child = self.command.spawn()?;
        Ok(())
    }

    pub fn wait_for_exit(&mut self) -> Result<ExitStatus> {
        wait_up_to(PATIENCE, "a process to exit", || Ok(self.exit_status())).with_context(|| self.last_words())
    }

    /// Waits for the probe's answer, and fails at once if the process exits.
    pub fn wait_until<T>(&mut self, what: &str, mut probe: impl FnMut(&Process) -> Option<T>) -> Result<T> {
        let answer = wait_up_to(PATIENCE, what, || self.ensure_running().map(|()| probe(self)));
        answer.with_context(|| self.last_words())
    }

    pub fn wait_for_port(&mut self, port: u16) -> Result<()> {
        self.wait_until(&format!("port {port} to open"), |_| is_listening(port).then_some(()))
    }

    fn ensure_running(&mut self) -> Result<()> {
        match self.exit_status() {
            Some(status) => bail!("{} ended with {status}", self.command.get_program().display()),
            None => Ok(()),
        }
    }

    fn last_words(&self) -> String {
        let output = self.output();
        let lines: Vec<&str> = output.lines().collect();
        format!("{} ends:\n{}", self.log.display(), lines[lines.len().saturating_sub(40)..].join("\n"))
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        if self.outlives_owner {
            return;
        }
        self.kill();
        if std::thread::panicking() {
            eprintln!("{}", self.last_words());
        }
    }
}

pub(crate) fn signal(process_id: u32, name: &str) -> Result<()> {
    run(Command::new("sh").args(["-c", r#"kill -s "$0" "$1""#, name, &process_id.to_string()])).map(drop)
}

pub(crate) fn is_listening(port: u16) -> bool {
    TcpStream::connect(("127.0.0.1", port)).is_ok()
}

/// A port below the range of outgoing connections, so that it stays free while its server restarts.
pub fn free_port() -> u16 {
    static NEXT: LazyLock<AtomicU32> = LazyLock::new(|| AtomicU32::new(fastrand::u32(..1 << 24)));
    loop {
        let port = (12_000 + NEXT.fetch_add(1, Ordering::Relaxed) % 14_000) as u16;
        if TcpListener::bind(("127.0.0.1", port)).is_ok() {
            return port;
        }
    }
}

/// Runs a command to its end and returns its stdout. A failure carries all that it printed.
pub fn run(command: &mut Command) -> Result<String> {
    let output = command.output().with_context(|| format!("cannot start {}", command.get_program().display()))?;
    let stdout = String::from_utf8_lossy(&output.stdout).into_owned();
    let stderr = String::from_utf8_lossy(&output.stderr);
    ensure!(output.status.success(), "{command:?} ended with {}:\n{stdout}{stderr}", output.status);
    Ok(stdout)
}
