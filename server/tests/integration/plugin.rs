//! The Rust API for a host application: the builder, the router and in-process tool calls.

use std::sync::atomic::{AtomicU32, Ordering};
use std::time::Duration;

use ask_user::store::FileAskUserStore;
use ask_user::{AskUser, CallOptions, ToolOutcome};
use axum::Router;
use axum::routing::get;
use reqwest::Method;
use serde_json::json;
use tempfile::TempDir;

use crate::support::api::{Api, send};
use crate::support::host::{Host, serve};
use crate::support::{AGENT, PERSON, form, until};

fn at_once() -> CallOptions {
    CallOptions::default().wait(Duration::ZERO)
}

#[tokio::test]
async fn a_host_nests_the_router_and_calls_the_tools_in_process() {
    let folder = TempDir::new().unwrap();
    let builder = AskUser::builder()
        .workspace_root(folder.path())
        .base_path("/ask/")
        .person_token(PERSON);
    let plugin = builder
        .session_id("main".parse().unwrap())
        .build()
        .await
        .unwrap();
    let own = Router::new()
        .route("/", get(async || "home"))
        .fallback(async || "the host's fallback");
    let site = serve(own.nest("/ask", plugin.router())).await;
    let nested = Api::new(format!("{}/ask", site.url));

    let person = async {
        let question = until("it is asked", async || nested.pending().await.pop()).await;
        assert_eq!(
            (&question["sessionId"], &question["agent"]),
            (&json!("main"), &json!("Planner"))
        );
        nested.answer(&question, "staging").await.ok();
    };
    let call = plugin.tools().call(
        "ask_user",
        form("Where?"),
        CallOptions::default().agent("Planner"),
    );
    let ToolOutcome::Answered { answer, .. } = tokio::join!(call, person).0.unwrap().outcome else {
        panic!()
    };
    assert_eq!(answer.reply.values["env"], "staging");

    let page = send(site.request(Method::GET, "/ask")).await.ok();
    let stylesheet = page
        .as_str()
        .unwrap()
        .split('"')
        .find(|part| part.ends_with("pane.css"))
        .unwrap();
    assert!(
        send(site.request(Method::GET, stylesheet))
            .await
            .ok()
            .as_str()
            .unwrap()
            .contains("--accent")
    );
    // The plugin's guards are for its own routes only.
    for (path, text) in [("/", "home"), ("/other", "the host's fallback")] {
        assert_eq!(
            send(
                site.request(Method::GET, path)
                    .header("host", "host.example")
            )
            .await
            .ok(),
            text
        );
    }
    nested
        .tool("ask_user", form("No agent token was set"))
        .await
        .refused(401, "ASK_USER_UNAUTHORIZED");
}

#[tokio::test]
async fn the_session_comes_from_the_input_then_the_call_then_the_builder() {
    let counter = AtomicU32::new(1);
    let computed = move || {
        format!("computed-{}", counter.fetch_add(1, Ordering::Relaxed))
            .parse()
            .unwrap()
    };
    let host = Host::with(|builder| builder.session_id_with(computed)).await;
    let mut named = form("Where?");
    named["session"] = "input".into();
    let of_call = || at_once().session_id("call".parse().unwrap());
    let calls = [
        (named, of_call(), "input"),
        (form("Where?"), of_call(), "call"),
        (form("Where?"), at_once(), "computed-1"),
        (form("Where?"), at_once(), "computed-2"),
    ];
    for (input, options, session) in calls {
        assert_eq!(
            host.plugin
                .tools()
                .call("ask_user", input, options)
                .await
                .unwrap()
                .session_id
                .as_str(),
            session
        );
    }
}

#[tokio::test]
async fn http_offers_the_same_tools_and_prompt() {
    let host = Host::start().await;
    let listed = send(
        host.request(Method::GET, "/api/v1/tools")
            .bearer_auth(AGENT),
    )
    .await
    .ok();
    let definitions = host.plugin.tools().definitions();
    assert_eq!(
        listed,
        json!({"tools": definitions, "systemPrompt": host.plugin.system_prompt()})
    );
    let names: Vec<&str> = definitions.iter().map(|tool| &*tool.name).collect();
    assert_eq!(
        names,
        [
            "ask_user",
            "ask_questions",
            "request_approval",
            "feedback_getFileFeedback",
            "feedback_react-feedback",
            "review_changes",
            "wait_for_answer",
            "cancel_question",
            "read_messages",
            "notify_user"
        ]
    );
    assert!(
        names
            .iter()
            .all(|name| host.plugin.system_prompt().contains(name))
    );
}

#[tokio::test]
async fn shutdown_releases_waiters_and_streams_and_keeps_the_question() {
    let host = Host::start().await;
    let mut events = host.events().await;
    let stopper = async {
        while events.next().await.unwrap().0 != "change" {}
        host.plugin.shutdown();
    };
    let (result, ()) = tokio::join!(host.tool("ask_user", form("Where?")), stopper);
    assert_eq!(result.ok()["status"], "pending");
    assert_eq!(events.next().await, None);
    assert_eq!(host.pending().await.len(), 1);
}

#[tokio::test]
async fn dropping_the_plugin_closes_its_store() {
    let folder = TempDir::new().unwrap();
    drop(
        AskUser::builder()
            .store(FileAskUserStore::open(folder.path()).unwrap())
            .build()
            .await
            .unwrap(),
    );
    until("the store closes", async || {
        FileAskUserStore::open(folder.path()).ok()
    })
    .await;
}

#[tokio::test]
async fn bad_settings_are_refused_before_anything_is_created() {
    let folder = TempDir::new().unwrap();
    let builder = || AskUser::builder().workspace_root(folder.path());
    let cases = [
        (AskUser::builder(), "workspace_root or a store"),
        (
            builder().base_path("ask"),
            "base_path: The path must look like /ask",
        ),
        (builder().base_path("/a'b"), "base_path:"),
        (builder().base_path("//evil.example"), "base_path:"),
        (
            builder().public_url("ask.example"),
            "public_url: Must look like https://",
        ),
        (
            builder()
                .public_url("https://ask.example/a")
                .base_path("/b"),
            "must be the base path",
        ),
        (
            builder().agent_token("short"),
            "agent_token: Must be at least 16",
        ),
        (
            builder().agent_token(AGENT).person_token(AGENT),
            "must differ",
        ),
    ];
    for (builder, cause) in cases {
        assert!(!format!("{builder:?}").contains(AGENT));
        let message = builder.build().await.unwrap_err().to_string();
        assert!(message.contains(cause), "{message}");
    }
    assert!(!folder.path().join(".boring").exists());
}

#[tokio::test]
async fn pages_and_assets_come_in_gzip_to_a_browser_without_brotli() {
    let host = Host::start().await;
    let stylesheet = host.plugin.manifest().stylesheet;
    for (path, text) in [("/sign-in", "</html>"), (&stylesheet, "@scope")] {
        let request = host.request(Method::GET, path);
        let response = request.header("accept-encoding", "gzip").send().await;
        let response = response.unwrap();
        assert_eq!(response.headers()["content-encoding"], "gzip");
        let body = response.bytes().await.unwrap();
        let plain = std::io::read_to_string(flate2::read::GzDecoder::new(&body[..]));
        assert!(plain.unwrap().contains(text));
    }
}

#[tokio::test]
async fn a_page_that_another_site_requests_is_compressed_only_after_a_click() {
    let host = Host::start().await;
    for site in ["same-site", "cross-site"] {
        for is_click in [false, true] {
            let mut request = host
                .request(Method::GET, "/sign-in")
                .header("accept-encoding", "gzip")
                .header("sec-fetch-site", site);
            if is_click {
                request = request.header("sec-fetch-user", "?1");
            }
            let response = request.send().await.unwrap();
            let is_compressed = response.headers().contains_key("content-encoding");
            assert_eq!(is_compressed, is_click, "{site}");
        }
    }
}

#[tokio::test]
async fn assets_are_cached_by_hash_and_compressed_if_the_client_accepts_it() {
    let host = Host::start().await;
    let fetch = async |accepted| {
        let request = host.request(reqwest::Method::GET, &host.plugin.manifest().stylesheet);
        request
            .header("accept-encoding", accepted)
            .send()
            .await
            .unwrap()
    };
    let plain = fetch("identity, br;q=0").await;
    let compressed = fetch("gzip, br").await;
    assert_eq!(
        (
            plain.headers().get("content-encoding"),
            compressed.headers()["content-encoding"].as_bytes()
        ),
        (None, &b"br"[..])
    );
    assert!(
        compressed.headers()["cache-control"]
            .to_str()
            .unwrap()
            .contains("immutable")
    );
    assert!(compressed.content_length().unwrap() < plain.content_length().unwrap() / 2);
}
