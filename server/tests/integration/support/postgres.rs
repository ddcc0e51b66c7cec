//! A PostgreSQL server of the test's own, on loopback. If none is installed the test fails.

use std::fs::{self, File};
use std::net::TcpListener;
use std::os::unix::fs::chown;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command};
use std::sync::LazyLock;
use std::sync::atomic::{AtomicU16, Ordering};

use rustix::process::{Pid, Signal, geteuid, kill_process};
use tempfile::TempDir;

use super::until;

pub const PASSWORD: &str = "the-database-password";

/// PostgreSQL and PgBouncer refuse to run as root.
const NOBODY: u32 = 65534;

const ACCESS_RULES: &str = "hostssl all all 127.0.0.1/32 scram-sha-256
hostssl replication all 127.0.0.1/32 scram-sha-256
";

pub struct Postgres {
    pub folder: TempDir,
    pub port: u16,
    server: Option<Child>,
}

/// Looks on PATH, and then where Debian puts servers.
pub fn program(name: &str) -> PathBuf {
    let mut folders: Vec<PathBuf> =
        std::env::split_paths(&std::env::var_os("PATH").unwrap()).collect();
    for version in fs::read_dir("/usr/lib/postgresql").into_iter().flatten() {
        folders.push(version.unwrap().path().join("bin"));
    }
    folders.push("/usr/sbin".into());
    let found = folders
        .iter()
        .map(|folder| folder.join(name))
        .find(|program| program.exists());
    found.unwrap_or_else(|| panic!("{name} is not installed. scripts/test installs it"))
}

/// A folder that a [`server_command`] can write to.
pub fn server_folder() -> TempDir {
    let folder = TempDir::new().unwrap();
    if geteuid().is_root() {
        chown(&folder, Some(NOBODY), Some(NOBODY)).unwrap();
    }
    folder
}

/// Runs in `folder`, and never as root.
pub fn server_command(name: &str, folder: &Path) -> Command {
    let mut command = Command::new(program(name));
    command.current_dir(folder).env("HOME", folder);
    if geteuid().is_root() {
        command.uid(NOBODY).gid(NOBODY);
    }
    command
}

/// Makes `NAME.crt` and `NAME.key` in `folder`: a self-signed certificate for 127.0.0.1. Returns
/// the certificate's path.
pub fn make_certificate(folder: &Path, name: &str) -> PathBuf {
    make_certificate_with(folder, name, "CA:FALSE")
}

pub fn make_certificate_with(folder: &Path, name: &str, constraints: &str) -> PathBuf {
    let options = format!(
        "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN={name} -keyout \
         {name}.key -out {name}.crt -addext subjectAltName=IP:127.0.0.1 -addext \
         basicConstraints=critical,{constraints}"
    );
    run_checked(server_command("openssl", folder).args(options.split(' ')));
    folder.join(format!("{name}.crt"))
}

/// A free port that no other test of this process gets. PostgreSQL cannot listen on port 0.
///
/// It is below the ports that the system hands out, so that nothing takes it during a restart.
fn unused_port() -> u16 {
    // A random start keeps two test runs on one machine apart.
    static NEXT: LazyLock<AtomicU16> =
        LazyLock::new(|| AtomicU16::new(20_000 + (uuid::Uuid::new_v4().as_u128() % 10_000) as u16));
    loop {
        let port = NEXT.fetch_add(1, Ordering::Relaxed);
        if TcpListener::bind(("127.0.0.1", port)).is_ok() {
            return port;
        }
    }
}

/// Reads the server's own report, as `pg_ctl` does. A probe of its port could reach another server.
fn is_ready(pid_file: &Path, pid: u32) -> bool {
    let report = fs::read_to_string(pid_file).unwrap_or_default();
    let lines: Vec<&str> = report.lines().map(str::trim).collect();
    lines.first() == Some(&pid.to_string().as_str()) && lines.last() == Some(&"ready")
}

fn run_checked(command: &mut Command) -> String {
    let output = command.output().unwrap();
    assert!(
        output.status.success(),
        "{command:?}: {}",
        String::from_utf8_lossy(&output.stderr)
    );
    String::from_utf8(output.stdout).unwrap()
}

impl Postgres {
    /// Starts a new server, which accepts only TLS connections with a password.
    pub async fn new() -> Self {
        let mut postgres = Self::without_data();
        fs::write(postgres.folder.path().join("password"), PASSWORD).unwrap();
        let options =
            "-D data -U ask -E UTF8 --no-locale --no-sync --pwfile password -A scram-sha-256";
        run_checked(postgres.command("initdb").args(options.split(' ')));
        fs::write(
            postgres.folder.path().join("data/pg_hba.conf"),
            ACCESS_RULES,
        )
        .unwrap();
        postgres.start().await;
        postgres
    }

    /// A copy that follows this server by streaming replication.
    pub async fn standby(&self) -> Self {
        let mut standby = Self::without_data();
        let options = "-D data --write-recovery-conf --checkpoint=fast --no-sync -d";
        run_checked(
            standby
                .command("pg_basebackup")
                .args(options.split(' '))
                .arg(self.url("postgres")),
        );
        standby.start().await;
        standby
    }

    fn without_data() -> Self {
        let folder = server_folder();
        make_certificate(folder.path(), "server");
        Self {
            folder,
            port: unused_port(),
            server: None,
        }
    }

    /// Waits until this standby has all that `primary` has written.
    pub async fn catch_up_with(&self, primary: &Self) {
        let position = sql(
            &primary.url("postgres"),
            "SELECT pg_current_wal_flush_lsn()",
        );
        let has_all = format!("SELECT pg_last_wal_replay_lsn() >= '{position}'");
        until("the standby catches up", async || {
            (sql(&self.url("postgres"), &has_all) == "t").then_some(())
        })
        .await;
    }

    /// Makes this standby a primary.
    pub fn promote(&self) {
        assert_eq!(sql(&self.url("postgres"), "SELECT pg_promote()"), "t");
    }

    pub fn certificate(&self) -> PathBuf {
        self.folder.path().join("server.crt")
    }

    pub fn address(&self) -> String {
        format!("127.0.0.1:{}", self.port)
    }

    fn command(&self, name: &str) -> Command {
        server_command(name, self.folder.path())
    }

    pub async fn start(&mut self) {
        let options = format!(
            "-D data -h 127.0.0.1 -p {} -l -c ssl_cert_file=../server.crt -c \
             ssl_key_file=../server.key -k",
            self.port
        );
        let log = self.folder.path().join("log");
        let pid_file = self.folder.path().join("data/postmaster.pid");
        let mut command = self.command("postgres");
        command.args(options.split(' ')).arg("");
        command.stderr(File::create(&log).unwrap());
        let server = self.server.insert(command.spawn().unwrap());
        until("PostgreSQL is ready", async || {
            if server.try_wait().unwrap().is_some() {
                panic!("PostgreSQL ended: {}", fs::read_to_string(&log).unwrap());
            }
            is_ready(&pid_file, server.id()).then_some(())
        })
        .await;
    }

    /// As in a crash: nothing is flushed, and the next start recovers.
    pub fn crash(&mut self) {
        if let Some(mut server) = self.server.take()
            && server.try_wait().unwrap().is_none()
        {
            kill_process(Pid::from_child(&server), Signal::QUIT).unwrap();
            server.wait().unwrap();
        }
    }

    pub fn url(&self, database: &str) -> String {
        format!(
            "postgres://ask:{PASSWORD}@127.0.0.1:{}/{database}",
            self.port
        )
    }

    /// The URL of a new, empty database.
    pub fn database(&self) -> String {
        let name = format!("d{}", uuid::Uuid::new_v4().simple());
        sql(&self.url("postgres"), &format!("CREATE DATABASE {name}"));
        self.url(&name)
    }
}

pub fn sql(url: &str, statements: &str) -> String {
    run_checked(Command::new(program("psql")).args(["-XqAt", "-d", url, "-c", statements]))
        .trim()
        .into()
}

impl Drop for Postgres {
    fn drop(&mut self) {
        self.crash();
    }
}
