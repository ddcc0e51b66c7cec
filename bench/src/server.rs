//! Starts a server process, and reads its use of memory, CPU and files.

use std::ffi::OsStr;
use std::io::{BufRead, BufReader};
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};
use std::{env, fs};

use anyhow::{Context, Result};
use tempfile::TempDir;

use crate::client::{AGENT, Client, PERSON};

/// A server's command line, and a working folder that is kept from one start to the next.
pub struct Program {
    path: PathBuf,
    args: Vec<String>,
    pub folder: TempDir,
}

pub struct Server {
    child: Child,
    pub client: Client,
    /// The time from the spawn to its first reply.
    pub ready_after: Duration,
}

impl Program {
    pub fn ask_user(binary: &str) -> Result<Self> {
        Self::new(
            fs::canonicalize(binary)?,
            "serve --no-open --listen 0 --workspace . --max-asks-per-minute 0",
        )
    }

    /// The server that `init` turns on.
    pub fn user_inbox(binary: &str) -> Result<Self> {
        let program = Self::new(
            fs::canonicalize(binary)?,
            "serve --no-open --listen 0 --max-asks-per-minute 0",
        )?;
        let settings = program.folder.path().join(".config/ask-user");
        fs::create_dir_all(&settings)?;
        fs::write(settings.join("config.toml"), "inbox = \"user\"\n")?;
        Ok(program)
    }

    pub fn floor() -> Result<Self> {
        Self::new(env::current_exe()?, "floor")
    }

    /// The same program, with an empty folder.
    pub fn with_new_folder(&self) -> Result<Self> {
        Self::new(self.path.clone(), &self.args.join(" "))
    }

    pub fn with_store(mut self, url: &str) -> Self {
        self.args.extend(["--store".into(), url.into()]);
        self
    }

    /// The folder is created beside this executable, since the system's temporary folder may be in
    /// memory, where a sync is free.
    fn new(path: PathBuf, args: &str) -> Result<Self> {
        let folder = TempDir::new_in(env::current_exe()?.with_file_name(""))?;
        Ok(Self {
            path,
            args: args.split(' ').map(String::from).collect(),
            folder,
        })
    }

    /// The program with these arguments, in its folder.
    pub fn command(&self, args: &[impl AsRef<OsStr>]) -> Command {
        let mut command = Command::new(&self.path);
        command
            .args(args)
            .current_dir(&self.folder)
            .env_clear()
            .env("HOME", self.folder.path());
        command.envs([
            ("ASK_USER_AGENT_TOKEN", AGENT),
            ("ASK_USER_PERSON_TOKEN", PERSON),
        ]);
        command
    }

    pub async fn start(&self) -> Result<Server> {
        let mut command = self.command(&self.args);
        let mut line = String::new();
        let log = self.folder.path().join("log");
        let started_at = Instant::now();
        let mut child = command
            .stdout(Stdio::piped())
            .stderr(fs::File::create(&log)?)
            .spawn()?;
        BufReader::new(child.stdout.take().context("no output")?).read_line(&mut line)?;
        let url = line
            .trim()
            .strip_prefix("listening on ")
            .with_context(|| fs::read_to_string(log).unwrap_or_default())?;
        let mut server = Server {
            child,
            client: Client::new(url)?,
            ready_after: Duration::ZERO,
        };
        server.client.get("/readyz").await?;
        server.ready_after = started_at.elapsed();
        Ok(server)
    }
}

impl Server {
    /// Resident memory, in bytes.
    pub fn memory(&self) -> Result<f64> {
        let status = fs::read_to_string(format!("/proc/{}/status", self.child.id()))?;
        let resident = status
            .lines()
            .find_map(|line| line.strip_prefix("VmRSS:")?.trim().strip_suffix(" kB"));
        Ok(resident.context("no VmRSS")?.parse::<f64>()? * 1024.0)
    }

    /// CPU time in seconds, over all its threads.
    pub fn processor_time(&self) -> Result<f64> {
        let stat = fs::read_to_string(format!("/proc/{}/stat", self.child.id()))?;
        let user_and_system = stat
            .rsplit(')')
            .next()
            .unwrap_or_default()
            .split_whitespace()
            .skip(11)
            .take(2);
        Ok(user_and_system
            .map(str::parse::<f64>)
            .sum::<Result<f64, _>>()?
            / 100.0)
    }

    /// Stops the process where it is. It then takes connections, and never replies.
    pub fn freeze(&self) -> Result<()> {
        let script = format!("kill -STOP {}", self.child.id());
        anyhow::ensure!(Command::new("sh").args(["-c", &script]).status()?.success());
        Ok(())
    }

    pub fn open_files(&self) -> Result<usize> {
        Ok(fs::read_dir(format!("/proc/{}/fd", self.child.id()))?.count())
    }
}

impl Drop for Server {
    /// Kills the server, so that every later start is a start after a crash.
    fn drop(&mut self) {
        let _ = self.child.kill().and_then(|()| self.child.wait());
    }
}
