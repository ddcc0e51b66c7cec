//! Runs `git` so that it writes nothing and starts no program that a configuration names.
//!
//! Only plumbing commands may be run through this. `git diff` and `git status` rewrite the index,
//! and run git in each submodule, where other filters are configured.

use std::ffi::{OsStr, OsString};
use std::fs;
use std::io;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::{Duration, Instant};

use tempfile::TempDir;

use super::ChangesError;
use super::git_path::os_string;
use super::process::{Output, Process};
use super::settings::{PROBE_KEY, Settings};

/// For a whole snapshot, with all of its commands.
const TIMEOUT: Duration = Duration::from_secs(30);

/// Git's variables that say where it and the user's settings are. The others are dropped, since
/// they can name another repository, another index or a program.
const KEPT_VARIABLES: [&str; 6] = [
    "GIT_CEILING_DIRECTORIES",
    "GIT_CONFIG_GLOBAL",
    "GIT_CONFIG_NOSYSTEM",
    "GIT_CONFIG_SYSTEM",
    "GIT_DISCOVERY_ACROSS_FILESYSTEM",
    "GIT_EXEC_PATH",
];

const FIXED_VARIABLES: [(&str, &str); 8] = [
    // A partial clone must not fetch. Where git is too old for the first, the second stops it.
    ("GIT_NO_LAZY_FETCH", "1"),
    ("GIT_ALLOW_PROTOCOL", "none"),
    ("GIT_OPTIONAL_LOCKS", "0"),
    ("GIT_TERMINAL_PROMPT", "0"),
    ("GIT_TRACE2", "0"),
    ("GIT_TRACE2_EVENT", "0"),
    ("GIT_TRACE2_PERF", "0"),
    // Some errors are recognised by their English text.
    ("LC_ALL", "C"),
];

const FIXED_OVERRIDES: [(&str, &str); 3] = [
    (PROBE_KEY, "true"),
    ("core.fsmonitor", ""),
    ("core.hooksPath", "/dev/null"),
];

/// What git is started with.
pub(super) struct Environment {
    pub variables: Vec<(OsString, OsString)>,
    pub timeout: Duration,
}

impl Environment {
    pub fn current() -> Self {
        Self {
            variables: std::env::vars_os().collect(),
            timeout: TIMEOUT,
        }
    }
}

pub(super) struct Git {
    root: PathBuf,
    environment: Environment,
    deadline: Instant,
    overrides: Vec<(OsString, &'static str)>,
    /// Where git puts the objects that it writes, in place of the repository.
    scratch_objects: Option<TempDir>,
    pub settings: Settings,
}

impl Git {
    /// Fails unless `root` is in a working tree.
    pub fn open(root: &Path, environment: Environment) -> Result<Self, ChangesError> {
        let overrides = FIXED_OVERRIDES.map(|(key, value)| (key.into(), value));
        let mut git = Self {
            root: root.into(),
            deadline: Instant::now() + environment.timeout,
            environment,
            overrides: overrides.into(),
            scratch_objects: None,
            settings: Settings::default(),
        };
        git.check_working_tree()?;
        git.read_settings()?;
        if git.settings.is_sparse {
            git.scratch_objects = Some(git.create_scratch_objects()?);
        }
        Ok(git)
    }

    fn check_working_tree(&self) -> Result<(), ChangesError> {
        let output = self.output(&["rev-parse", "--is-inside-work-tree"], Vec::new())?;
        let root = self.root.display();
        let message = if output.stdout.starts_with(b"true") {
            return Ok(());
        } else if !self.root.is_dir() {
            format!("The workspace {root} has been moved or deleted. Start again in its new place.")
        } else if output.stderr.contains("safe.directory") {
            format!(
                "Git refuses the repository at {root}, because another user owns it (\"dubious \
                 ownership\"). If the person trusts it, they can add it to git's safe.directory \
                 setting."
            )
        } else if output.is_success || output.stderr.contains("not a git repository") {
            format!(
                "The workspace {root} is not in the working tree of a git repository, so it has \
                 no changes to show. Work in a repository, or review the files one by one."
            )
        } else {
            return Err(failure("rev-parse", &output.stderr));
        };
        Err(ChangesError::Repository(message))
    }

    /// Also turns off every filter. Even plumbing runs one, on a file as new as the index.
    fn read_settings(&mut self) -> Result<(), ChangesError> {
        let list = self.run(&["config", "--list", "-z"], Vec::new())?;
        self.settings = Settings::parse(&list);
        if !self.settings.obeys_overrides {
            return Err(ChangesError::Tooling(
                "The installed git is too old to read changes safely. Install git 2.31 or later."
                    .into(),
            ));
        }
        for name in &self.settings.filters {
            for part in [".clean", ".smudge", ".process", ".required"] {
                let key = [b"filter.", &name[..], part.as_bytes()].concat();
                self.overrides.push((os_string(&key), ""));
            }
        }
        Ok(())
    }

    /// Git writes tree objects when it expands a sparse index, even just to read it. This gives it
    /// an empty object folder, through which it still reads the real one.
    fn create_scratch_objects(&self) -> Result<TempDir, ChangesError> {
        let arguments = [
            "rev-parse",
            "--path-format=absolute",
            "--git-path",
            "objects",
        ];
        let real_objects = self.run(&arguments, Vec::new())?;
        let create = || -> io::Result<TempDir> {
            let folder = TempDir::new()?;
            fs::create_dir(folder.path().join("info"))?;
            fs::write(folder.path().join("info/alternates"), &real_objects)?;
            Ok(folder)
        };
        create().map_err(|error| {
            ChangesError::Tooling(format!(
                "Reading a sparse checkout needs a temporary folder, which could not be created: \
                 {error}. Set TMPDIR to a folder that can be written."
            ))
        })
    }

    fn command(&self, arguments: &[impl AsRef<OsStr>]) -> Command {
        let mut command = Command::new("git");
        command.env_clear();
        for (name, value) in &self.environment.variables {
            let upper = name.to_string_lossy().to_uppercase();
            if !upper.starts_with("GIT_") || KEPT_VARIABLES.contains(&upper.as_str()) {
                command.env(name, value);
            }
        }
        command.envs(FIXED_VARIABLES);
        if let Some(folder) = &self.scratch_objects {
            command.env("GIT_OBJECT_DIRECTORY", folder.path());
        }
        // Unlike `-c`, these take a key that holds an equals sign, as a filter's name may.
        command.env("GIT_CONFIG_COUNT", self.overrides.len().to_string());
        for (index, (key, value)) in self.overrides.iter().enumerate() {
            command.env(format!("GIT_CONFIG_KEY_{index}"), key);
            command.env(format!("GIT_CONFIG_VALUE_{index}"), value);
        }
        command.arg("--no-pager").arg("-C").arg(&self.root);
        command.args(arguments);
        command
    }

    pub fn start(&self, arguments: &[impl AsRef<OsStr>]) -> Result<Process, ChangesError> {
        Process::start(self.command(arguments), self.deadline).map_err(|error| self.explain(&error))
    }

    /// Leaves it to the caller to judge a command that fails.
    pub fn output(
        &self,
        arguments: &[impl AsRef<OsStr>],
        input: Vec<u8>,
    ) -> Result<Output, ChangesError> {
        let output = self.start(arguments)?.finish(input);
        output.map_err(|error| self.explain(&error))
    }

    /// What a command prints. It must succeed.
    pub fn run(&self, arguments: &[&str], input: Vec<u8>) -> Result<Vec<u8>, ChangesError> {
        let output = self.output(arguments, input)?;
        if !output.is_success {
            return Err(failure(arguments[0], &output.stderr));
        }
        Ok(output.stdout)
    }

    /// The hash that a command prints, or `None` if it fails or prints something else.
    pub fn object_id(
        &self,
        arguments: &[impl AsRef<OsStr>],
    ) -> Result<Option<String>, ChangesError> {
        let output = self.output(arguments, Vec::new())?;
        let id = String::from_utf8_lossy(&output.stdout).trim().to_owned();
        Ok((output.is_success && is_object_id(&id)).then_some(id))
    }

    /// For the work between commands, which has the same deadline.
    pub fn check_deadline(&self) -> Result<(), ChangesError> {
        if Instant::now() > self.deadline {
            return Err(self.explain(&io::ErrorKind::TimedOut.into()));
        }
        Ok(())
    }

    pub fn explain(&self, error: &io::Error) -> ChangesError {
        ChangesError::Tooling(match error.kind() {
            io::ErrorKind::NotFound => {
                "The git program was not found. Install git 2.31 or later, and put it on the PATH."
                    .into()
            }
            io::ErrorKind::TimedOut => format!(
                "Reading the changes took over {} seconds, so git was stopped. Check that `git \
                 status` finishes, add generated folders to .gitignore, and try again.",
                self.environment.timeout.as_secs()
            ),
            io::ErrorKind::FileTooLarge => {
                "Git listed too many files to read. Add generated folders to .gitignore.".into()
            }
            _ => format!("Running git failed: {error}. Check that `git status` works."),
        })
    }
}

fn failure(command: &str, stderr: &str) -> ChangesError {
    ChangesError::Tooling(format!(
        "`git {command}` failed, saying {stderr:?}. Check that `git status` works, and try again."
    ))
}

/// Whether it is a full SHA-1 or SHA-256 hash.
pub(super) fn is_object_id(text: &str) -> bool {
    matches!(text.len(), 40 | 64) && text.bytes().all(|byte| byte.is_ascii_hexdigit())
}

/// The parts of what a command prints with `-z`, where each ends in a NUL.
pub(super) fn fields(output: &[u8]) -> impl Iterator<Item = &[u8]> {
    output
        .split_inclusive(|byte| *byte == 0)
        .map(|field| field.strip_suffix(b"\0").unwrap_or(field))
}
