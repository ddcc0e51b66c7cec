//! Bundles a component with esbuild and Tailwind, which are installed once from a lockfile into a
//! cache.

mod scripts;

use std::path::{Path, PathBuf};
use std::process::{Output, Stdio};
use std::time::Duration;
use std::{env, fs, io};

use etcetera::BaseStrategy;
use serde::Deserialize;
use serde_json::json;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::process::Command;
use tokio::time::timeout;

use self::scripts::FILES;
use super::Workspace;
use crate::tools::{Bundle, MAX_BUNDLE_BYTES};
use crate::util::{private_fs, secret};

const INSTALL_TIMEOUT: Duration = Duration::from_secs(180);
const BUNDLE_TIMEOUT: Duration = Duration::from_secs(20);

/// The only variables that the bundler gets. On Windows, Node.js cannot start without the first.
const KEPT_VARIABLES: &[&str] = if cfg!(windows) {
    &["SystemRoot", "TEMP", "TMP"]
} else {
    &[]
};

pub(crate) enum BundleError {
    /// Errors in the component, which the agent can fix.
    Code(Vec<String>),
    /// Errors in the code that wraps it for the preview.
    Preview(Vec<String>),
    /// The machine cannot bundle anything.
    Tooling(String),
}

impl From<io::Error> for BundleError {
    fn from(error: io::Error) -> Self {
        Self::Tooling(format!("Cannot bundle the component: {error}."))
    }
}

#[derive(Deserialize)]
#[serde(untagged)]
enum ScriptReply {
    Bundled(Bundle),
    Refused {
        errors: Vec<String>,
    },
    #[serde(rename_all = "camelCase")]
    RefusedPreview {
        preview_errors: Vec<String>,
    },
}

impl Workspace {
    /// `path` must have been [resolved](Self::resolve).
    pub async fn bundle(
        &self,
        path: &str,
        code: &str,
        preview: Option<&str>,
    ) -> Result<Bundle, BundleError> {
        // Spawned, so that the installation finishes even if this caller gives up.
        let tools = tokio::spawn(install()).await.map_err(io::Error::from)??;
        let private: Vec<_> = self
            .private_folders()
            .iter()
            .map(|folder| folder.to_string_lossy().into_owned())
            .collect();
        let job = json!({
            "root": self.name(),
            "private": private,
            "path": path,
            "code": code,
            "preview": preview,
        });
        let too_slow = || {
            BundleError::Code(vec![format!(
                "Took more than {} s to bundle. Import less.",
                BUNDLE_TIMEOUT.as_secs()
            )])
        };
        let reply = timeout(BUNDLE_TIMEOUT, run_script(&tools, job.to_string()))
            .await
            .map_err(|_| too_slow())??;
        if reply.len() > MAX_BUNDLE_BYTES {
            let megabytes = MAX_BUNDLE_BYTES >> 20;
            let fault = format!("Its bundle is over the limit of {megabytes} MB. Import less.");
            return Err(BundleError::Code(vec![fault]));
        }
        match serde_json::from_slice(&reply) {
            Ok(ScriptReply::Bundled(bundle)) => Ok(bundle),
            Ok(ScriptReply::Refused { errors }) => Err(BundleError::Code(errors)),
            Ok(ScriptReply::RefusedPreview { preview_errors }) => {
                Err(BundleError::Preview(preview_errors))
            }
            Err(_) => Err(BundleError::Tooling(format!(
                "The bundler failed. It needs Node.js 18 or later. If you have that, delete {} \
                 and try again.",
                tools.display()
            ))),
        }
    }
}

async fn run_script(tools: &Path, job: String) -> Result<Vec<u8>, BundleError> {
    // A version manager's `node` is a script that needs the environment, so find the real one.
    let mut find_node = Command::new("node");
    find_node
        .args(["-p", "process.execPath"])
        .current_dir(tools);
    let node = run(&mut find_node).await?.stdout;
    let mut script = Command::new(String::from_utf8_lossy(&node).trim());
    script
        .arg("bundle.mjs")
        .current_dir(tools)
        .env_clear()
        .kill_on_drop(true);
    for name in KEPT_VARIABLES {
        if let Some(value) = env::var_os(name) {
            script.env(name, value);
        }
    }
    let mut child = script
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::null())
        .spawn()?;
    let mut reply = Vec::new();
    if let Some((mut input, output)) = child.stdin.take().zip(child.stdout.take()) {
        // A script that has died is noticed by its empty reply.
        let _ = input.write_all(job.as_bytes()).await;
        drop(input);
        output
            .take(MAX_BUNDLE_BYTES as u64 + 1)
            .read_to_end(&mut reply)
            .await?;
    }
    Ok(reply)
}

/// Installs the bundler if need be, and returns its folder. The folder is filled under another
/// name, so that it is either complete or absent.
async fn install() -> Result<PathBuf, BundleError> {
    let cache = etcetera::choose_base_strategy()
        .map_err(io::Error::other)?
        .cache_dir()
        .join("ask-user");
    let all_text: String = FILES.iter().map(|(_, text)| *text).collect();
    let folder = cache.join(format!("preview-{}", &secret::hash(all_text)[..16]));
    if folder.is_dir() {
        return Ok(folder);
    }
    private_fs::create_dir(&cache)?;
    let staged = tempfile::tempdir_in(&cache)?;
    for (name, text) in FILES {
        let path = staged.path().join(name);
        fs::create_dir_all(path.parent().unwrap_or(staged.path()))?;
        fs::write(path, text)?;
    }
    let mut npm = Command::new(if cfg!(windows) { "npm.cmd" } else { "npm" });
    npm.args([
        "ci",
        "--ignore-scripts",
        "--no-audit",
        "--no-fund",
        "--include=optional",
    ])
    .current_dir(&staged);
    let installed = timeout(INSTALL_TIMEOUT, run(&mut npm))
        .await
        .map_err(io::Error::from)??;
    if !installed.status.success() {
        // npm's output can hold a registry's address, and its password.
        let stderr = String::from_utf8_lossy(&installed.stderr);
        let code = stderr
            .lines()
            .find_map(|line| Some(line.split_once(" code ")?.1))
            .unwrap_or("no code given");
        return Err(BundleError::Tooling(format!(
            "npm could not install esbuild, React and Tailwind ({code}). The first component \
             review needs npm's registry."
        )));
    }
    match fs::rename(&staged, &folder) {
        Err(error) if !folder.is_dir() => Err(error.into()),
        _ => Ok(folder),
    }
}

async fn run(command: &mut Command) -> Result<Output, BundleError> {
    command.stdin(Stdio::null()).kill_on_drop(true);
    match command.output().await {
        Err(error) if error.kind() == io::ErrorKind::NotFound => {
            let message = "Showing a component needs Node.js and npm, and they are not on the \
                PATH. Install them, or have its source reviewed with feedback_getFileFeedback.";
            Err(BundleError::Tooling(message.into()))
        }
        output => Ok(output?),
    }
}
