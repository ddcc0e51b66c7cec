//! Files that a person attaches to an answer: uploads, downloads, limits and clean-up.

use std::fs;

use ask_user::shared::MAX_FILE_BYTES;
use ask_user::{AskUser, FileAskUserStore};
use reqwest::Method;
use serde_json::{Value, json};

use crate::support::api::{Api, Reply, issue_paths, send};
use crate::support::host::Host;
use crate::support::{AGENT, PERSON, until};

const PNG: &[u8] = b"\x89PNG\r\n\x1a\n the rest";

async fn ask(api: &Api) -> Value {
    let input = json!({
        "title": "What do you see?",
        "fields": [{"type": "file", "name": "shots", "label": "Screenshots"}],
    });
    api.reread(&api.tool("ask_user?wait=0", input).await.ok())
        .await
}

async fn upload(api: &Api, question: &Value, name: &str, bytes: &[u8]) -> Reply {
    let request = api.post(&format!(
        "questions/{}/files",
        question["questionId"].as_str().unwrap()
    ));
    send(
        request
            .bearer_auth(PERSON)
            .query(&[("name", name)])
            .body(bytes.to_vec()),
    )
    .await
}

async fn download(api: &Api, file: &Value, token: &str) -> Reply {
    send(
        api.request(
            Method::GET,
            &format!("/api/v1/files/{}", file["fileId"].as_str().unwrap()),
        )
        .bearer_auth(token),
    )
    .await
}

async fn submit(api: &Api, question: &Value, file: &Value) -> Reply {
    api.command(
        "submit",
        question,
        json!({"values": {"shots": [file["fileId"]]}}),
    )
    .await
}

#[tokio::test]
async fn an_agent_gets_a_file_only_once_it_is_sent() {
    let host = Host::start().await;
    let question = ask(&host).await;
    let sent = upload(&host, &question, "../a \"b\".png", PNG).await.ok();
    let unsent = upload(&host, &question, "page.png", b"<html><script>x()</script>")
        .await
        .ok();
    download(&host, &sent, AGENT)
        .await
        .refused(404, "not_found");
    for _ in 0..2 {
        submit(&host, &question, &sent).await.ok();
    }
    download(&host, &unsent, AGENT)
        .await
        .refused(404, "not_found");
    assert_eq!(
        download(&host, &unsent, PERSON).await.headers["content-type"],
        "application/octet-stream"
    );
    let headers = download(&host, &sent, AGENT).await.headers;
    assert_eq!(headers["content-type"], "image/png");
    assert_eq!(
        headers["content-disposition"],
        "attachment; filename*=UTF-8''%2E%2E%2Fa%20%22b%22%2Epng"
    );

    let result = host.result(&question).await;
    assert_eq!(result["answer"]["files"], json!([sent]));
    let folder = dunce::canonicalize(host.folder.path())
        .unwrap()
        .join(".boring/attachments");
    let path = folder
        .join(sent["fileId"].as_str().unwrap())
        .join("_a__b_.png");
    assert_eq!(
        (&result["files"][0]["path"], fs::read(&path).unwrap()),
        (&json!(path), PNG.to_vec())
    );
    assert!(
        result["text"]
            .as_str()
            .unwrap()
            .contains(path.to_str().unwrap())
    );
    assert_eq!(
        fs::read_to_string(folder.join(".gitignore")).unwrap(),
        "*\n"
    );
}

#[tokio::test]
async fn a_file_that_is_too_large_or_not_for_this_question_is_refused() {
    let host = Host::start().await;
    let question = ask(&host).await;
    let another = ask(&host).await;
    let error = upload(&host, &question, "big", &vec![0; MAX_FILE_BYTES + 1])
        .await
        .refused(413, "ASK_USER_TOO_LARGE");
    assert!(error["message"].as_str().unwrap().contains("10 MB"));
    let foreign = upload(&host, &another, "largest", &vec![0; MAX_FILE_BYTES])
        .await
        .ok();
    for file in [foreign, json!({"fileId": "../../journal.jsonl"})] {
        let error = submit(&host, &question, &file)
            .await
            .refused(400, "ASK_USER_ANSWER_INVALID");
        assert_eq!(issue_paths(&error), ["values.shots"]);
    }
    upload(&host, &host.ask("one", "No files").await, "a", PNG)
        .await
        .refused(400, "validation_error");
    host.command("cancel", &question, json!({})).await.ok();
    upload(&host, &question, "a", PNG)
        .await
        .refused(409, "ASK_USER_ALREADY_CANCELLED");
}

#[tokio::test]
async fn a_question_accepts_at_most_25_uploads() {
    let host = Host::start().await;
    let question = ask(&host).await;
    let uploads = (0..30).map(|_| upload(&host, &question, "a.png", PNG));
    let replies = futures_util::future::join_all(uploads).await;
    let (taken, refused): (Vec<Reply>, Vec<Reply>) =
        replies.into_iter().partition(|reply| reply.status == 200);
    assert_eq!(taken.len(), 25);
    for reply in refused {
        let error = reply.refused(413, "ASK_USER_TOO_LARGE");
        assert!(error["message"].as_str().unwrap().contains("25 uploads"));
    }
    upload(&host, &ask(&host).await, "a.png", PNG).await.ok();
    submit(&host, &question, &taken[0].body).await.ok();
}

#[cfg(unix)]
#[tokio::test]
async fn a_symlinked_attachments_folder_gets_no_copy_but_the_answer_arrives() {
    let host = Host::start().await;
    let elsewhere = tempfile::TempDir::new().unwrap();
    std::os::unix::fs::symlink(&elsewhere, host.folder.path().join(".boring/attachments")).unwrap();
    let question = ask(&host).await;
    submit(
        &host,
        &question,
        &upload(&host, &question, "a.png", PNG).await.ok(),
    )
    .await
    .ok();
    let result = host.result(&question).await;
    assert_eq!(
        (&result["status"], result["files"][0].get("path")),
        (&json!("answered"), None)
    );
    assert!(result["text"].as_str().unwrap().contains("is a link"));
    assert_eq!(fs::read_dir(&elsewhere).unwrap().count(), 0);
}

#[tokio::test]
async fn unsent_files_are_removed_once_their_question_has_ended() {
    let host = Host::start().await;
    let ended = ask(&host).await;
    let pending = ask(&host).await;
    let mut files = Vec::new();
    for question in [&ended, &ended, &pending] {
        files.push(upload(&host, question, "a.png", PNG).await.ok());
    }
    submit(&host, &ended, &files[0]).await.ok();

    let folder = host.stop();
    let data = folder.path().join(".boring/ask-user");
    let store = until("the store closes", async || {
        FileAskUserStore::open(&data).ok()
    })
    .await;
    let plugin = AskUser::builder()
        .store(store)
        .person_token(PERSON)
        .build()
        .await
        .unwrap();
    let api = crate::support::host::serve(plugin.router()).await;
    let unswept = || {
        fs::read_dir(data.join("records/file-unswept"))
            .unwrap()
            .count()
    };
    until("it sweeps", async || (unswept() == 1).then_some(())).await;
    for (file, status) in files.iter().zip([200, 404, 200]) {
        assert_eq!(download(&api, file, PERSON).await.status, status);
    }
}
