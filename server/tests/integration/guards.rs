//! The checks on every request: role, `Host`, `Origin`, CSRF token and sign-in.

use std::fs;
use std::path::Path;

use ask_user::AskUser;
use reqwest::Method;
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::support::api::{Api, command, send};
use crate::support::host::{Host, serve};
use crate::support::{AGENT, PERSON};

struct SignedIn {
    set_cookie: String,
    cookie: String,
    csrf: String,
}

async fn sign_in(api: &Api, host: &str) -> SignedIn {
    let reply = send(
        api.post("sign-in")
            .header("host", host)
            .json(&json!({"token": PERSON})),
    )
    .await;
    let set_cookie = reply.headers["set-cookie"].to_str().unwrap().to_owned();
    let cookie = set_cookie.split(';').next().unwrap().into();
    SignedIn {
        set_cookie,
        cookie,
        csrf: reply.ok()["csrfToken"].as_str().unwrap().into(),
    }
}

fn authority(api: &Api) -> &str {
    api.url.trim_start_matches("http://")
}

/// The path and the contents of every file below `path`.
fn folder_contents(path: &Path) -> String {
    match fs::read_dir(path) {
        Ok(entries) => entries
            .map(|entry| folder_contents(&entry.unwrap().path()))
            .collect(),
        Err(_) => format!("{} {}", path.display(), fs::read_to_string(path).unwrap()),
    }
}

#[tokio::test]
async fn each_route_admits_only_its_role() {
    let host = Host::start().await;
    // The status for nobody, for an agent and for a person. A 400 or 404 means that the caller
    // passed the role check.
    let routes = [
        (Method::GET, "/healthz", [200, 200, 200]),
        (Method::GET, "/api/v1/tools", [401, 200, 403]),
        (Method::POST, "/api/v1/tools/ask_user", [401, 400, 403]),
        (Method::GET, "/api/v1/questions", [401, 403, 200]),
        (Method::GET, "/api/v1/questions/some-id", [401, 403, 404]),
        (Method::GET, "/api/v1/questions/events", [401, 403, 200]),
        (Method::POST, "/api/v1/questions/commands", [401, 403, 400]),
        (Method::POST, "/api/v1/sign-in/links", [401, 403, 200]),
        (Method::POST, "/api/v1/sign-out", [401, 403, 200]),
        (Method::GET, "/api/v1/nothing", [404, 404, 404]),
        (Method::DELETE, "/api/v1/questions", [405, 405, 405]),
    ];
    for (method, path, [nobody, agent, person]) in routes {
        for (token, status) in [
            (None, nobody),
            (Some("wrong"), nobody),
            (Some(AGENT), agent),
            (Some(PERSON), person),
        ] {
            let mut request = host.request(method.clone(), path);
            if let Some(token) = token {
                request = request.bearer_auth(token);
            }
            assert_eq!(
                request.send().await.unwrap().status(),
                status,
                "{method} {path} as {token:?}"
            );
        }
    }
}

#[tokio::test]
async fn only_loopback_and_the_public_url_are_served() {
    let host = Host::with(|builder| builder.public_url("https://ask.example")).await;
    let cases = [
        ("localhost:9", Some("http://localhost:9"), 200),
        ("[::1]:9", None, 200),
        ("ASK.example", Some("https://ask.example"), 200),
        ("127.0.0.1:9", Some("https://ask.example"), 200),
        ("localhost:9", Some("http://localhost:10"), 403),
        ("localhost:9", Some("null"), 403),
        ("ask.example", Some("http://ask.example"), 403),
        ("localhost.evil.example", None, 403),
        ("127.0.0.1.evil.example", None, 403),
        ("evil.example@localhost", None, 403),
    ];
    for (name, origin, status) in cases {
        let mut request = host
            .request(Method::GET, "/api/v1/questions")
            .bearer_auth(PERSON)
            .header("host", name);
        if let Some(origin) = origin {
            request = request.header("origin", origin);
        }
        let reply = send(request).await;
        assert_eq!(reply.status, status, "{name} from {origin:?}");
    }
}

#[tokio::test]
async fn the_cookie_is_secure_at_an_https_public_url() {
    let host = Host::with(|builder| builder.public_url("https://ask.example")).await;
    assert!(
        sign_in(&host, "ask.example")
            .await
            .set_cookie
            .contains("; Secure")
    );
}

#[tokio::test]
async fn a_cookie_alone_can_read_but_not_write() {
    let host = Host::start().await;
    let question = host.ask("one", "Secret plan").await;
    let browser = sign_in(&host, authority(&host)).await;
    let port = host.url.rsplit(':').next().unwrap();
    assert!(browser.cookie.starts_with(&format!("ask_user_{port}=")));
    assert!(
        browser.set_cookie.contains("HttpOnly; SameSite=Lax")
            && !browser.set_cookie.contains("Secure")
    );

    let page = send(
        host.request(Method::GET, "/")
            .header("cookie", &browser.cookie),
    )
    .await;
    assert!(
        page.headers["content-security-policy"]
            .to_str()
            .unwrap()
            .contains("script-src 'self' 'nonce-")
    );
    let page = page.ok().to_string();
    assert!(page.contains("Secret plan") && !page.contains(&browser.csrf));
    assert!(
        !send(host.request(Method::GET, "/"))
            .await
            .ok()
            .to_string()
            .contains("Secret plan")
    );

    let other_csrf = sign_in(&host, authority(&host)).await.csrf;
    let write = async |path: &str, headers: &[(&str, &String)]| {
        let mut request = host
            .post(path)
            .header("cookie", &browser.cookie)
            .json(&command("cancel", &question, json!({})));
        for (name, value) in headers {
            request = request.header(*name, *value);
        }
        send(request).await
    };
    let origin = ("origin", &host.url);
    let csrf = ("x-csrf-token", &browser.csrf);
    for path in ["questions/commands", "sign-in/links"] {
        for headers in [
            &[][..],
            &[origin],
            &[csrf],
            &[origin, ("x-csrf-token", &other_csrf)],
        ] {
            write(path, headers).await.refused(403, "forbidden");
        }
    }
    write("questions/commands", &[origin, csrf]).await.ok();
    write("sign-out", &[origin, csrf]).await.ok();
    write("questions/commands", &[origin, csrf])
        .await
        .refused(401, "ASK_USER_UNAUTHORIZED");
}

#[tokio::test]
async fn the_store_holds_no_token_link_code_or_cookie() {
    let host = Host::start().await;
    let link = host.plugin.sign_in_link(None).await.unwrap();
    let code = link.strip_prefix("/sign-in#").unwrap();
    let browser = sign_in(&host, authority(&host)).await;
    let stored = folder_contents(host.folder.path());
    assert!(stored.contains("records/sign-in/") && stored.contains("records/sign-in-link/"));
    for secret in [
        AGENT,
        PERSON,
        code,
        &browser.csrf,
        browser.cookie.split_once('=').unwrap().1,
    ] {
        assert!(!stored.contains(secret), "{secret} is in the store");
    }
}

#[tokio::test]
async fn a_sign_in_link_works_once() {
    let host = Host::start().await;
    let link = host.plugin.sign_in_link(None).await.unwrap();
    let code = link.strip_prefix("/sign-in#").unwrap();
    let redeem = async |body| send(host.post("sign-in").json(&body)).await;
    let (first, second) =
        tokio::join!(redeem(json!({"code": code})), redeem(json!({"code": code})));
    assert_eq!(
        [
            first.status.min(second.status),
            first.status.max(second.status)
        ],
        [200, 401]
    );
}

#[tokio::test]
async fn signing_in_with_the_agents_token_or_with_nothing_is_refused() {
    let host = Host::start().await;
    let redeem = async |body| send(host.post("sign-in").json(&body)).await;
    redeem(json!({"token": AGENT}))
        .await
        .refused(401, "ASK_USER_UNAUTHORIZED");
    redeem(json!({})).await.refused(400, "validation_error");
}

#[tokio::test]
async fn an_expired_link_is_refused_and_removed() {
    let host = Host::start().await;
    let link = host.plugin.sign_in_link(None).await.unwrap();
    let links = host
        .folder
        .path()
        .join(".boring/ask-user/records/sign-in-link");
    let path = fs::read_dir(&links)
        .unwrap()
        .next()
        .unwrap()
        .unwrap()
        .path();
    let mut record: serde_json::Value = serde_json::from_slice(&fs::read(&path).unwrap()).unwrap();
    record["expiresAt"] = "2020-01-01T00:00:00Z".into();
    fs::write(&path, record.to_string()).unwrap();

    let reply = send(
        host.post("sign-in")
            .json(&json!({"code": link.split_once('#').unwrap().1})),
    )
    .await;
    reply.refused(401, "ASK_USER_UNAUTHORIZED");
    host.plugin.sign_in_link(None).await.unwrap();
    assert!(!path.exists());
}

#[tokio::test]
async fn a_sign_in_lasts_as_long_as_the_persons_token() {
    let first = Host::start().await;
    let browser = sign_in(&first, "localhost:9").await;
    let records = first.folder.path().join(".boring/ask-user/records/sign-in");
    for (token, status) in [(PERSON, 200), ("a-replacement-for-the-token", 401)] {
        // The first server still has its own folder locked, so the next gets a copy.
        let folder = TempDir::new().unwrap();
        let copy = folder.path().join(".boring/ask-user/records/sign-in");
        fs::create_dir_all(&copy).unwrap();
        for record in fs::read_dir(&records).unwrap().map(Result::unwrap) {
            fs::copy(record.path(), copy.join(record.file_name())).unwrap();
        }
        let plugin = AskUser::builder()
            .workspace_root(folder.path())
            .person_token(token)
            .build()
            .await
            .unwrap();
        let request = serve(plugin.router())
            .await
            .request(Method::GET, "/api/v1/questions");
        assert_eq!(
            send(
                request
                    .header("host", "localhost:9")
                    .header("cookie", &browser.cookie)
            )
            .await
            .status,
            status
        );
    }
}

#[tokio::test]
async fn failed_sign_ins_are_limited_by_address() {
    let host = Host::with(|builder| builder.public_url("https://ask.example")).await;
    let sign_in = async |from: String, token: Value| {
        send(
            host.post("sign-in")
                .header("x-forwarded-for", from)
                .json(&json!({"token": token})),
        )
        .await
    };
    for claimed in 0..10 {
        assert_eq!(sign_in("192.0.2.1".into(), PERSON.into()).await.status, 200);
        assert_eq!(
            sign_in(format!("10.0.0.{claimed}, 192.0.2.1"), "guess".into())
                .await
                .status,
            401
        );
    }
    let refusal = sign_in("192.0.2.1".into(), PERSON.into()).await;
    assert!(refusal.headers.contains_key("retry-after"));
    refusal.refused(429, "ASK_USER_RATE_LIMITED");
    sign_in("192.0.2.2".into(), PERSON.into()).await.ok();
}

#[tokio::test]
async fn a_nodes_ip_address_serves_the_readiness_check_but_not_the_api() {
    let host = Host::with(|builder| builder.public_url("https://ask.example")).await;
    for (path, status) in [("/readyz", 200), ("/api/v1/openapi.json", 403)] {
        assert_eq!(
            send(
                host.request(Method::GET, path)
                    .header("host", "10.0.0.5:8080")
            )
            .await
            .status,
            status
        );
    }
}
