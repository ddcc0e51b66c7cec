//! A PostgreSQL server of the test's own, on loopback. If none is installed the test fails.

use std::fs::{self, File};
use std::net::TcpListener;
use std::os::unix::fs::chown;
use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::{Child, Command};

use rustix::process::{Pid, Signal, geteuid, kill_process};
use tempfile::TempDir;

use super::until;

pub const PASSWORD: &str = "the-database-password";

/// PostgreSQL refuses to run as root.
const NOBODY: u32 = 65534;

pub struct Postgres {
    pub folder: TempDir,
    port: u16,
    server: Option<Child>,
}

fn program(name: &str) -> PathBuf {
    let debian = fs::read_dir("/usr/lib/postgresql")
        .into_iter()
        .flatten()
        .map(|version| version.unwrap().path().join("bin"));
    let path = std::env::var_os("PATH").unwrap();
    let mut candidates = std::env::split_paths(&path).chain(debian).map(|folder| folder.join(name));
    candidates
        .find(|program| program.exists())
        .expect("PostgreSQL is not installed. scripts/test installs it")
}

fn succeed(command: &mut Command) -> String {
    let output = command.output().unwrap();
    assert!(output.status.success(), "{command:?}: {}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

impl Postgres {
    /// It takes only TLS with a password. Its certificate is `server.crt` in its folder.
    pub async fn new() -> Self {
        let folder = TempDir::new().unwrap();
        if geteuid().is_root() {
            chown(&folder, Some(NOBODY), Some(NOBODY)).unwrap();
        }
        // Below the ports that the system hands out, so that nothing takes it during a restart.
        let start = 20_000 + (uuid::Uuid::new_v4().as_u128() % 10_000) as u16;
        let port = (start..).find(|port| TcpListener::bind(("127.0.0.1", *port)).is_ok()).unwrap();
        let mut postgres = Self { folder, port, server: None };
        fs::write(postgres.folder.path().join("password"), PASSWORD).unwrap();
        let options = "-D data -U ask -E UTF8 --no-locale --no-sync --pwfile password -A scram-sha-256";
        succeed(postgres.command(program("initdb")).args(options.split(' ')));
        fs::write(
            postgres.folder.path().join("data/pg_hba.conf"),
            "hostssl all all 127.0.0.1/32 scram-sha-256\n",
        )
        .unwrap();
        postgres.make_certificate("server");
        postgres.start().await;
        postgres
    }

    pub fn make_certificate(&self, name: &str) -> PathBuf {
        let options = format!(
            "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN={name} -keyout {name}.key -out {name}.crt \
             -addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=critical,CA:FALSE"
        );
        succeed(self.command("openssl".into()).args(options.split(' ')));
        self.folder.path().join(format!("{name}.crt"))
    }

    fn command(&self, program: PathBuf) -> Command {
        let mut command = Command::new(program);
        command.current_dir(&self.folder).env("HOME", self.folder.path());
        if geteuid().is_root() {
            command.uid(NOBODY).gid(NOBODY);
        }
        command
    }

    pub async fn start(&mut self) {
        let options = format!(
            "-D data -h 127.0.0.1 -p {} -l -c ssl_cert_file=../server.crt -c ssl_key_file=../server.key -k",
            self.port
        );
        let log = File::create(self.folder.path().join("log")).unwrap();
        self.server = Some(
            self.command(program("postgres")).args(options.split(' ')).arg("").stderr(log).spawn().unwrap(),
        );
        let mut probe = Command::new(program("pg_isready"));
        probe.args(["-q", "-d", &self.url("postgres")]);
        until("PostgreSQL is ready", async || probe.status().unwrap().success().then_some(())).await;
    }

    /// As in a crash: nothing is flushed, and the next start recovers.
    pub fn crash(&mut self) {
        if let Some(mut server) = self.server.take() {
            kill_process(Pid::from_child(&server), Signal::QUIT).unwrap();
            server.wait().unwrap();
        }
    }

    fn url(&self, database: &str) -> String {
        format!("postgres://ask:{PASSWORD}@127.0.0.1:{}/{database}", self.port)
    }

    /// The URL of a new, empty database.
    pub fn database(&self) -> String {
        let name = format!("d{}", uuid::Uuid::new_v4().simple());
        sql(&self.url("postgres"), &format!("CREATE DATABASE {name}"));
        self.url(&name)
    }
}

pub fn sql(url: &str, statements: &str) -> String {
    succeed(Command::new(program("psql")).args(["-XqAt", "-d", url, "-c", statements])).trim().into()
}

impl Drop for Postgres {
    fn drop(&mut self) {
        self.crash();
    }
}
