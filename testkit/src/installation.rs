//! The real `heatlog` binary with storage of its own, on either back end.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::OnceLock;

use mongodb::bson::doc;
use tempfile::TempDir;

use crate::{Process, Server, free_port, kafka, mongo_database, run, run_command, unique};

pub struct Installation {
    binary: PathBuf,
    scratch: TempDir,
    storage: Vec<OsString>,
    token: OnceLock<String>,
    /// The Kafka topic. Empty when embedded.
    pub topic: String,
    /// A database on the shared MongoDB, which is dropped with this value.
    shared_database: Option<String>,
}

impl Installation {
    pub fn embedded(binary: impl AsRef<Path>) -> Installation {
        let mut installation = Installation::without_storage(binary.as_ref());
        installation.storage = vec!["--data".into(), installation.data().into()];
        installation
    }

    /// A new topic and a new database on the shared services.
    pub fn cluster(binary: impl AsRef<Path>) -> Installation {
        let database = mongo_database();
        let mut installation = Installation::on(binary, &kafka(), &database);
        installation.shared_database = Some(database);
        installation
    }

    /// A new topic on these brokers, and the database of this URI.
    pub fn on(binary: impl AsRef<Path>, brokers: &str, database: &str) -> Installation {
        let mut installation = Installation::without_storage(binary.as_ref());
        installation.topic = unique("test");
        let flags = ["--kafka", brokers, "--mongo", database, "--topic", &installation.topic];
        installation.storage = flags.map(OsString::from).into();
        installation
    }

    /// Gives these flags to every command.
    pub fn with_flags(mut self, flags: &[&str]) -> Installation {
        self.storage.extend(flags.iter().map(OsString::from));
        self
    }

    /// A folder for the test's own files.
    pub fn scratch(&self) -> &Path {
        self.scratch.path()
    }

    /// The embedded back end's data folder.
    pub fn data(&self) -> PathBuf {
        self.scratch().join("data")
    }

    /// `heatlog` with these arguments and the storage's flags.
    pub fn command(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new(&self.binary);
        command.args(arguments).args(&self.storage).env("NO_COLOR", "1");
        command
    }

    /// Runs a command that must succeed, and returns its stdout.
    #[track_caller]
    pub fn run(&self, arguments: &[&str]) -> String {
        run(&mut self.command(arguments)).unwrap_or_else(|error| panic!("{error:#}"))
    }

    /// Runs a command that must fail, and returns its stderr.
    #[track_caller]
    pub fn refused(&self, arguments: &[&str]) -> String {
        let output = self.command(arguments).output().expect("the binary starts");
        assert!(!output.status.success(), "heatlog {arguments:?} succeeded");
        String::from_utf8_lossy(&output.stderr).into_owned()
    }

    /// Starts a command and does not wait for it.
    pub fn spawn(&self, command: Command) -> Process {
        Process::spawn(command, &self.scratch().join(unique("output"))).expect("the binary starts")
    }

    /// An admin API token, created on first use.
    pub fn token(&self) -> &str {
        self.token.get_or_init(|| self.run(&["token", "create"]).trim().to_owned())
    }

    /// Starts `heatlog serve`, on a free port unless `--listen` is given, and returns once it is ready.
    pub fn serve(&self, arguments: &[&str]) -> Server {
        let listen: &[&str] = if arguments.contains(&"--listen") { &[] } else { &["--listen", "127.0.0.1:0"] };
        self.serve_with(self.command(&[&["serve"], listen, arguments].concat()))
    }

    /// Like [`Installation::serve`], on a port that a restart keeps.
    pub fn serve_at_fixed_port(&self, arguments: &[&str]) -> Server {
        self.serve(&[&["--listen", &format!("127.0.0.1:{}", free_port())], arguments].concat())
    }

    /// Like [`Installation::serve`], for a server that may never be ready. Returns once it answers at all.
    pub fn serve_unready(&self, arguments: &[&str]) -> Server {
        let (token, command) =
            (self.token().to_owned(), self.command(&[&["serve", "--listen", "127.0.0.1:0"], arguments].concat()));
        Server::once_answering(self.spawn(command), token, "healthz")
    }

    /// Like [`Installation::serve`], for a command that the test has put together.
    pub fn serve_with(&self, command: Command) -> Server {
        let token = self.token().to_owned();
        Server::once_answering(self.spawn(command), token, "readyz")
    }

    fn without_storage(binary: &Path) -> Installation {
        Installation {
            binary: binary.to_owned(),
            scratch: TempDir::with_prefix("heatlog-test-").expect("a temporary folder"),
            storage: Vec::new(),
            token: OnceLock::new(),
            topic: String::new(),
            shared_database: None,
        }
    }
}

impl Drop for Installation {
    fn drop(&mut self) {
        let Some(database) = &self.shared_database else { return };
        if let Err(error) = run_command(database, doc! { "dropDatabase": 1 }) {
            eprintln!("cannot drop the test's database: {error:#}");
        }
    }
}
