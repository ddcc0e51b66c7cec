//! What a host application can add: its own authentication, a change callback, and iframes.

use ask_user::store::{Hint, Status, async_trait};
use ask_user::{AskUser, Authenticator, CallOptions, Identity};
use axum::http::request::Parts;
use reqwest::Method;
use serde_json::json;

use crate::support::api::{command, send};
use crate::support::form;
use crate::support::host::Host;

/// Takes the person's name from the `x-user` header.
struct ByHeader;

#[async_trait]
impl Authenticator for ByHeader {
    async fn identify(&self, request: &Parts) -> Option<Identity> {
        Some(Identity::Person(
            request.headers.get("x-user")?.to_str().ok()?.into(),
        ))
    }
}

#[tokio::test]
async fn the_hosts_authenticator_identifies_callers_and_its_bridge_receives_changes() {
    let (publish, mut heard) = tokio::sync::mpsc::unbounded_channel();
    let host = Host::with(|builder| {
        builder
            .authenticator(ByHeader)
            .bridge(move |hint| drop(publish.send(hint)))
    })
    .await;
    let tools = host
        .plugin
        .tools()
        .for_agent("helper", Some("alice".into()));
    let call = tokio::spawn(async move {
        tools
            .call("ask_user", form("Where?"), CallOptions::default())
            .await
    });
    let Some(Hint::Changed(change)) = heard.recv().await else {
        panic!("no change was heard")
    };
    assert_eq!(
        (change.status, change.party.owner.as_deref()),
        (Some(Status::Ready), Some("alice"))
    );

    let path = format!("/api/v1/questions/{}", change.question_id.unwrap());
    send(host.request(Method::GET, &path))
        .await
        .refused(401, "ASK_USER_UNAUTHORIZED");
    send(host.request(Method::GET, &path).header("x-user", "bob"))
        .await
        .refused(403, "ASK_USER_UNAUTHORIZED");
    let question = send(host.request(Method::GET, &path).header("x-user", "alice"))
        .await
        .ok();
    let submit = || {
        host.post("questions/commands")
            .header("x-user", "alice")
            .json(&command(
                "submit",
                &question,
                json!({"values": {"env": "a"}}),
            ))
    };
    send(submit().header("origin", "http://elsewhere.example"))
        .await
        .refused(403, "forbidden");
    send(submit()).await.ok();
    assert_eq!(
        json!(call.await.unwrap().unwrap())["answer"]["answeredBy"],
        "alice"
    );
    assert!(
        matches!(heard.recv().await, Some(Hint::Changed(change)) if change.status == Some(Status::Answered))
    );
    // A sign-in link is refused, since it would outlive the host's own sign-in.
    send(host.post("sign-in/links").header("x-user", "alice"))
        .await
        .refused(403, "ASK_USER_UNAUTHORIZED");
}

#[tokio::test]
async fn the_host_cannot_sign_anybody_in_under_a_reserved_name() {
    let host = Host::with(|builder| builder.authenticator(ByHeader)).await;
    for name in ["operator", "Operator", "anonymous"] {
        let request = host
            .request(Method::GET, "/api/v1/questions")
            .header("x-user", name);
        send(request).await.refused(403, "ASK_USER_UNAUTHORIZED");
    }
}

#[tokio::test]
async fn the_manifest_has_the_typescript_plugins_ids() {
    let host = Host::start().await;
    let manifest = json!(host.plugin.manifest());
    let panel = json!({
        "id": "ask-user.questions",
        "title": "Questions",
        "placement": "center",
        "chromeless": true,
        "framePath": "/embed",
    });
    assert_eq!(
        [
            &manifest["providerId"],
            &manifest["surfaceKind"],
            &manifest["panel"]
        ],
        [&json!("ask-user.provider"), &json!("questions"), &panel]
    );
    send(host.request(Method::GET, manifest["stylesheet"].as_str().unwrap()))
        .await
        .ok();
}

#[tokio::test]
async fn only_the_embed_page_can_be_framed() {
    let host = Host::with(|builder| builder.frame_origin("https://App.example.com/")).await;
    for (path, ancestors) in [
        ("/embed?session=a", "'self' https://app.example.com"),
        ("/", "'none'"),
    ] {
        let headers = send(host.request(Method::GET, path)).await.headers;
        assert!(
            headers["content-security-policy"]
                .to_str()
                .unwrap()
                .ends_with(&format!("frame-ancestors {ancestors}"))
        );
    }
}

#[tokio::test]
async fn a_frame_origin_with_a_path_or_wildcard_is_refused() {
    for origin in [
        "*",
        "https://*.example.com",
        "https://a.example/page",
        "https://a.example;script-src",
    ] {
        let refusal = AskUser::builder()
            .frame_origin(origin)
            .build()
            .await
            .unwrap_err();
        assert!(
            refusal.to_string().contains("no path or wildcard"),
            "{origin}"
        );
    }
}
