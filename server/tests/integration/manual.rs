//! Checks the manual: its examples run, its links resolve, and it names every command and option.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use comrak::nodes::NodeValue;
use comrak::{Arena, Options};
use serde_json::{Value, json};

use crate::support::api::{Api, command};
use crate::support::binary::{BINARY, Machine, Process};
use crate::support::postgres::Postgres;
use crate::support::until;

/// Runs before each shell example. It points `ask-user` and `cargo run` at the built binary, and
/// stops a `serve` as soon as it listens. `cargo install` is left to `scripts/test-install`.
const PRELUDE: &str = r#"set -eo pipefail
ask-user() {
  [ "$1" = serve ] || { "$BINARY" "$@"; return; }
  coproc { exec "$BINARY" "$@" --data elsewhere; }
  read -r line <&"${COPROC[0]}" && kill "$COPROC_PID" && [[ $line = listening* ]]
}
cargo() {
  [ "$*" != "install --locked --path server" ] || return 0
  [ "$1 $2 $3" = "run --release --" ] && ask-user "${@:4}"
}
"#;

fn root() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("..")
}

fn pages() -> impl Iterator<Item = (PathBuf, String)> {
    let docs = fs::read_dir(root().join("docs"))
        .unwrap()
        .map(|entry| entry.unwrap().path());
    let all = docs.chain(["README.md", "CONTRIBUTING.md"].map(|name| root().join(name)));
    all.filter(|path| path.extension().unwrap() == "md")
        .map(|path| (path.clone(), fs::read_to_string(path).unwrap()))
}

/// Everything on a page, in order.
fn nodes(page: &str) -> Vec<NodeValue> {
    let arena = Arena::new();
    let mut options = Options::default();
    options.extension.table = true;
    let root = comrak::parse_document(&arena, page, &options);
    let values = root.descendants().map(|node| node.data().value.clone());
    values.collect()
}

fn examples(language: &str) -> Vec<String> {
    let mut found = Vec::new();
    for (_, page) in pages() {
        for node in nodes(&page) {
            if let NodeValue::CodeBlock(block) = node
                && block.info == language
            {
                found.push(block.literal);
            }
        }
    }
    assert!(!found.is_empty());
    found
}

/// Answers the oldest pending question as a person who agrees to everything. Returns `None` if
/// there is no question or no server.
async fn agree(api: &Api) -> Option<()> {
    let list = api
        .request(reqwest::Method::GET, "/api/v1/questions?status=ready")
        .bearer_auth(&api.person);
    let page: Value = list.send().await.ok()?.json().await.ok()?;
    let question = page["questions"].get(0)?;
    let values = match question["schema"]["fields"][0]["name"].as_str()? {
        "verdict" if question["approval"].is_object() => json!({"verdict": "approve"}),
        "verdict" => json!({"verdict": "accept"}),
        "answer" => json!({"answer": "yes"}),
        _ => json!({"env": "staging"}),
    };
    let submit = api
        .post("questions/commands")
        .bearer_auth(&api.person)
        .json(&command("submit", question, json!({"values": values})));
    submit.send().await.ok().map(drop)
}

#[tokio::test(flavor = "multi_thread")]
async fn every_shell_example_runs() {
    let postgres = Postgres::new().await;
    for example in examples("sh") {
        let mut machine = Machine::new();
        fs::create_dir(machine.workspace.join("examples")).unwrap();
        fs::copy(
            root().join("examples/deploy.json"),
            machine.workspace.join("examples/deploy.json"),
        )
        .unwrap();
        fs::write(machine.workspace.join("draft.md"), "# Plan\n").unwrap();
        fs::write(machine.workspace.join("deploy"), "#!/bin/sh\n").unwrap();
        fs::set_permissions(
            machine.workspace.join("deploy"),
            fs::Permissions::from_mode(0o755),
        )
        .unwrap();
        // The examples use the token that the server makes.
        machine
            .env
            .retain(|(name, _)| *name != "ASK_USER_AGENT_TOKEN");
        machine
            .run(&["feedback", "add", "--session", "ID", "Earlier"])
            .await;
        let api = machine.api().await;
        machine.env.extend([
            ("BINARY", BINARY.into()),
            ("URL", api.url.clone()),
            ("PATH", std::env::var("PATH").unwrap()),
        ]);

        // The scripts build the project, so they cannot run inside its tests.
        let (scripts, lines): (Vec<&str>, Vec<&str>) = example
            .lines()
            .partition(|line| line.starts_with("scripts/"));
        assert!(
            scripts
                .iter()
                .all(|line| root().join(line.split(' ').next().unwrap()).exists()),
            "{example}"
        );
        let mut script = lines
            .join("\n")
            .replace(":8080", ":0")
            .replace("https://ntfy.sh", "http://127.0.0.1:9");
        if script.contains("postgres://") {
            script = script.replace(
                "postgres://ask:secret@db.example.com/ask",
                &postgres.database(),
            );
        }
        let shell = Process::start(machine.program("bash", &["-c", &format!("{PRELUDE}{script}")]));
        let run = tokio::select! {
            run = shell.finish() => run,
            () = until("the example ends", async || agree(&api).await.and(None)) => unreachable!(),
        };
        assert!(
            run.code == 0 && !run.stdout.contains("\"error\""),
            "{example}{run:?}"
        );
    }
}

#[test]
fn every_json_example_parses() {
    for example in examples("json") {
        // An example is one value, or several in a row.
        for value in serde_json::Deserializer::from_str(&example).into_iter::<Value>() {
            value.expect(&example);
        }
    }
}

#[test]
fn every_link_resolves() {
    for (path, page) in pages() {
        for node in nodes(&page) {
            let (NodeValue::Link(link) | NodeValue::Image(link)) = node else {
                continue;
            };
            let dest_url = link.url;
            let (file, anchor) = dest_url.split_once('#').unwrap_or((&dest_url, ""));
            let target = if file.is_empty() {
                path.clone()
            } else {
                path.with_file_name("").join(file)
            };
            let slug = |heading: &str| {
                heading
                    .trim_start_matches(['#', ' '])
                    .to_lowercase()
                    .replace(' ', "-")
                    .replace(['\'', '/'], "")
            };
            let has_anchor = || {
                fs::read_to_string(&target)
                    .unwrap()
                    .lines()
                    .any(|line| line.starts_with('#') && slug(line) == anchor)
            };
            let is_good = file.starts_with("https://")
                || (target.exists() && (anchor.is_empty() || has_anchor()));
            assert!(is_good, "{} links to {dest_url}", path.display());
        }
    }
}

#[tokio::test]
async fn every_command_and_option_is_in_the_manual() {
    let help = Machine::new().run(&["-h"]).await.stdout;
    let page = fs::read_to_string(root().join("docs/command-line.md")).unwrap();
    let names = help.lines().filter_map(|line| {
        line.strip_prefix("      --")
            .or(line.strip_prefix("  "))?
            .split(' ')
            .next()
    });
    let names: Vec<&str> = names
        .filter(|name| name.starts_with(char::is_lowercase) && !["help", "ask-user"].contains(name))
        .collect();
    assert!(names.contains(&"serve") && names.contains(&"listen"));
    for name in names {
        assert!(
            page.contains(&format!("`{name}")) || page.contains(&format!("`--{name}")),
            "{name}"
        );
    }
}
