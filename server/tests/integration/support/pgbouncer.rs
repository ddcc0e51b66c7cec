//! A PgBouncer of the test's own, on a Unix socket. If none is installed the test fails.

use std::fs;
use std::os::unix::net::UnixStream;
use std::process::Child;

use tempfile::TempDir;

use super::postgres::{PASSWORD, Postgres, server_command, server_folder};
use super::until;

pub struct PgBouncer {
    /// Connects through the pooler to the server's database `postgres`.
    pub url: String,
    process: Child,
    _folder: TempDir,
}

impl PgBouncer {
    /// Apart from `pool_mode`, it has only the settings that it needs to reach `postgres`.
    pub async fn start(postgres: &Postgres, pool_mode: &str) -> Self {
        let folder = server_folder();
        let path = folder.path().display().to_string();
        let settings = [
            "[databases]",
            &format!("* = host=127.0.0.1 port={}", postgres.port),
            "[pgbouncer]",
            &format!("pool_mode = {pool_mode}"),
            &format!("unix_socket_dir = {path}"),
            "auth_file = users.txt",
            "server_tls_sslmode = require\n",
        ]
        .join("\n");
        fs::write(folder.path().join("pgbouncer.ini"), settings).unwrap();
        fs::write(
            folder.path().join("users.txt"),
            format!("\"ask\" \"{PASSWORD}\"\n"),
        )
        .unwrap();
        let process = server_command("pgbouncer", folder.path())
            .args(["--quiet", "pgbouncer.ini"])
            .spawn()
            .unwrap();
        let url = format!(
            "postgres://ask:{PASSWORD}@{}:6432/postgres",
            path.replace('/', "%2F")
        );
        let pooler = Self {
            url,
            process,
            _folder: folder,
        };
        until("PgBouncer listens", async || {
            UnixStream::connect(format!("{path}/.s.PGSQL.6432")).ok()
        })
        .await;
        pooler
    }
}

impl Drop for PgBouncer {
    fn drop(&mut self) {
        self.process.kill().unwrap();
        self.process.wait().unwrap();
    }
}
