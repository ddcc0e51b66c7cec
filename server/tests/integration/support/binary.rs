//! Runs the built binary in a scratch home folder and workspace.

use std::fs::{self, File};
use std::io::Read;
use std::path::PathBuf;
use std::process::{Child, ChildStdin, Command, Stdio};
use std::sync::{Arc, Mutex};

use rustix::fs::{Mode, OFlags};
use rustix::process::{Pid, Signal, kill_process};
use rustix::pty::{OpenptFlags, grantpt, openpt, ptsname, unlockpt};
use serde_json::Value;
use tempfile::TempDir;

use super::api::Api;
use super::{AGENT, PERSON, form, poll, until};

pub const BINARY: &str = env!("CARGO_BIN_EXE_ask-user");

/// A scratch home folder, workspace and environment. Dropping it stops its background servers.
pub struct Machine {
    pub home: TempDir,
    pub workspace: PathBuf,
    pub env: Vec<(&'static str, String)>,
}

impl Machine {
    /// The workspace holds `q.json`, a valid question.
    pub fn new() -> Self {
        let home = TempDir::new().unwrap();
        let workspace = dunce::canonicalize(home.path()).unwrap().join("project");
        fs::create_dir_all(workspace.join(".git")).unwrap();
        fs::write(workspace.join("q.json"), form("Where?").to_string()).unwrap();
        let env = vec![
            ("ASK_USER_AGENT_TOKEN", AGENT.into()),
            ("ASK_USER_PERSON_TOKEN", PERSON.into()),
        ];
        Self {
            home,
            workspace,
            env,
        }
    }

    pub fn data(&self) -> PathBuf {
        self.workspace.join(".boring/ask-user")
    }

    pub fn command(&self, args: &[&str]) -> Command {
        self.program(BINARY, args)
    }

    pub fn program(&self, path: &str, args: &[&str]) -> Command {
        let mut command = Command::new(path);
        command
            .args(args)
            .current_dir(&self.workspace)
            .env_clear()
            .env("HOME", self.home.path());
        command
            .envs(self.env.clone())
            .stdin(Stdio::null())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped());
        command
    }

    pub fn spawn(&self, args: &[&str]) -> Process {
        Process::start(self.command(args))
    }

    /// Starts a command with a pseudo-terminal as its stderr.
    pub fn spawn_on_terminal(&self, args: &[&str]) -> Process {
        Process::start_on_terminal(self.command(args))
    }

    /// Puts the built binary on `PATH`, as `ask-user`.
    pub fn put_program_on_path(&mut self) {
        let folder = self.home.path().join("bin");
        fs::create_dir(&folder).unwrap();
        std::os::unix::fs::symlink(BINARY, folder.join("ask-user")).unwrap();
        self.env.push(("PATH", folder.to_str().unwrap().into()));
    }

    #[track_caller]
    pub fn git(&self, args: &[&str]) {
        let mut git = self.program(
            "git",
            &["-c", "user.name=Ada", "-c", "user.email=ada@example.com"],
        );
        let output = git
            .args(args)
            .env("PATH", std::env::var_os("PATH").unwrap())
            .output()
            .unwrap();
        assert!(output.status.success(), "{output:?}");
    }

    /// Commits all that is in the workspace.
    pub fn commit(&self) {
        self.git(&["add", "--all"]);
        self.git(&["commit", "--message=Work"]);
    }

    pub async fn run(&self, args: &[&str]) -> Finished {
        self.spawn(args).finish().await
    }

    /// Runs `token add` with these words, and returns the token.
    pub async fn add_token(&self, words: &str) -> String {
        let mut args = vec!["token", "add"];
        args.extend(words.split(' '));
        let run = self.run(&args).await;
        assert_eq!(run.code, 0, "{run:?}");
        run.stdout.trim().into()
    }

    /// Adds a person, given as for `token add person`. Returns `api` with their token.
    pub async fn add_person(&self, api: &Api, words: &str) -> Api {
        let mut person = api.clone();
        person.person = self.add_token(&format!("person {words}")).await;
        person
    }

    pub async fn serve(&self, args: &[&str]) -> (Process, Api) {
        let server = self.spawn(&[&["serve"], args].concat());
        let api = server.listening().await;
        (server, api)
    }

    /// Waits until a server runs, and returns what `status` says of it.
    pub async fn status(&self) -> Value {
        let running =
            async || Some(self.run(&["status", "--json"]).await).filter(|run| run.code == 0);
        until("a server runs", running).await.json()
    }

    pub async fn api(&self) -> Api {
        Api::new(self.status().await["url"].as_str().unwrap().into())
    }

    /// Waits until that many questions are pending.
    pub async fn questions(&self, count: usize) -> (Api, Vec<Value>) {
        let api = self.api().await;
        let questions = until("they are asked", async || {
            Some(api.pending().await).filter(|all| all.len() == count)
        });
        (api.clone(), questions.await)
    }
}

impl Drop for Machine {
    fn drop(&mut self) {
        self.command(&["stop"]).output().unwrap();
        // A test may have left a broken configuration, which would keep `stop` from running.
        let mut stop_all = self.command(&["stop", "--all"]);
        stop_all.env("XDG_CONFIG_HOME", self.home.path().join("no-configuration"));
        stop_all.output().unwrap();
    }
}

pub struct Process {
    child: Child,
    pub stdout: Output,
    pub stderr: Output,
}

#[derive(Debug)]
pub struct Finished {
    /// -1 for a process that a signal ended.
    pub code: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Finished {
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|_| panic!("no JSON in {self:?}"))
    }

    #[track_caller]
    pub fn failed(&self, code: i32, cause: &str) {
        assert!(
            self.code == code && self.stdout.is_empty() && self.stderr.contains(cause),
            "{self:?}"
        );
    }
}

impl Process {
    pub fn start(mut command: Command) -> Self {
        let mut child = command.spawn().unwrap();
        let stdout = child.stdout.take().unwrap();
        let stderr = child.stderr.take().unwrap();
        Self {
            stdout: Output::of(stdout),
            stderr: Output::of(stderr),
            child,
        }
    }

    /// Starts `command` with a pseudo-terminal as its stderr.
    pub fn start_on_terminal(command: Command) -> Self {
        let (screen, terminal) = open_terminal();
        Self::start_on(command, screen, terminal)
    }

    /// Starts `command` with a pseudo-terminal as its stdin and stderr. Also returns its keyboard.
    pub fn start_with_keyboard(mut command: Command) -> (Self, File) {
        let (screen, terminal) = open_terminal();
        command.stdin(terminal.try_clone().unwrap());
        let keyboard = screen.try_clone().unwrap();
        (Self::start_on(command, screen, terminal), keyboard)
    }

    fn start_on(mut command: Command, screen: File, terminal: File) -> Self {
        command.env("TERM", "xterm").stderr(terminal);
        let mut child = command.spawn().unwrap();
        Self {
            stdout: Output::of(child.stdout.take().unwrap()),
            stderr: Output::of(screen),
            child,
        }
    }

    /// Whether this is the parent of the process `pid`, or its parent's parent, and so on.
    #[cfg(target_os = "linux")]
    pub fn is_ancestor_of(&self, pid: i64) -> bool {
        let Ok(status) = fs::read_to_string(format!("/proc/{pid}/status")) else {
            return false;
        };
        let parent = status
            .lines()
            .find_map(|line| line.strip_prefix("PPid:"))
            .unwrap();
        let parent: i64 = parent.trim().parse().unwrap();
        parent == i64::from(self.child.id()) || self.is_ancestor_of(parent)
    }

    /// Waits until this server prints its address, and returns a client for it. Fails with the
    /// server's log if it ends or hangs before that.
    pub async fn listening(&self) -> Api {
        let Some(line) = self.stdout.wait_for("\n").await else {
            if self.stdout.has_ended() {
                panic!("the server ended: {}", self.stderr.all().await);
            }
            panic!("the server hangs as it starts: {}", self.stderr.so_far());
        };
        let url = line.strip_prefix("listening on ").unwrap().trim();
        Api::new(url.into())
    }

    pub fn take_stdin(&mut self) -> ChildStdin {
        self.child.stdin.take().unwrap()
    }

    pub fn pid(&self) -> Pid {
        Pid::from_child(&self.child)
    }

    pub fn signal(&self, signal: Signal) {
        kill_process(self.pid(), signal).unwrap();
    }

    pub async fn finish(mut self) -> Finished {
        let status = until("it exits", async || self.child.try_wait().unwrap()).await;
        Finished {
            code: status.code().unwrap_or(-1),
            stdout: self.stdout.all().await,
            stderr: self.stderr.all().await,
        }
    }
}

/// A pseudo-terminal's two ends: the test's, and the program's.
fn open_terminal() -> (File, File) {
    let screen = openpt(OpenptFlags::RDWR | OpenptFlags::NOCTTY).unwrap();
    grantpt(&screen).and_then(|()| unlockpt(&screen)).unwrap();
    let path = ptsname(&screen, Vec::new()).unwrap();
    let flags = OFlags::RDWR | OFlags::NOCTTY | OFlags::CLOEXEC;
    let terminal = rustix::fs::open(&*path, flags, Mode::empty()).unwrap();
    (screen.into(), terminal.into())
}

impl Drop for Process {
    fn drop(&mut self) {
        self.child.kill().unwrap();
        self.child.wait().unwrap();
    }
}

/// What a process has written so far.
pub struct Output(Arc<Mutex<Vec<u8>>>);

impl Output {
    fn of(mut source: impl Read + Send + 'static) -> Self {
        let bytes = Arc::new(Mutex::new(Vec::new()));
        let sink = bytes.clone();
        std::thread::spawn(move || {
            let mut chunk = [0; 4096];
            while let Ok(length @ 1..) = source.read(&mut chunk) {
                sink.lock().unwrap().extend(&chunk[..length]);
            }
        });
        Self(bytes)
    }

    pub fn so_far(&self) -> String {
        String::from_utf8_lossy(&self.0.lock().unwrap()).into()
    }

    /// Waits until the output holds `text`, and returns all of it so far.
    pub async fn until_has(&self, text: &str) -> String {
        let found = self.wait_for(text).await;
        found.unwrap_or_else(|| panic!("it never printed {text:?}, only {:?}", self.so_far()))
    }

    /// Like [`Self::until_has`], but returns `None` if the output ends first or time runs out.
    async fn wait_for(&self, text: &str) -> Option<String> {
        let is_over = async || (self.has_ended() || self.so_far().contains(text)).then_some(());
        poll(is_over).await?;
        Some(self.so_far()).filter(|all| all.contains(text))
    }

    /// The reading thread holds the only other reference, and drops it at the end of the output.
    fn has_ended(&self) -> bool {
        Arc::strong_count(&self.0) == 1
    }

    /// Waits for the end of the output. Times out if a background server has inherited the pipe.
    async fn all(&self) -> String {
        until("its output ends", async || {
            self.has_ended().then(|| self.so_far())
        })
        .await
    }
}
