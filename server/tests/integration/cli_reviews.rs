//! Reviews from the command line: the exit status, and which workspace the file is written in.

use std::fs;

use serde_json::json;

use crate::support::binary::{Machine, Process};

#[tokio::test]
async fn review_exits_according_to_the_verdict_and_writes_relative_to_the_current_folder() {
    let machine = Machine::new();
    let folder = machine.workspace.join("docs");
    fs::create_dir(&folder).unwrap();
    fs::write(folder.join("draft.md"), "\u{feff}Café\r\n").unwrap();
    for (verdict, meanwhile, code) in [
        ("reject", None, 1),
        ("accept", Some("theirs"), 3),
        ("accept", None, 0),
    ] {
        let mut command = machine.command(&["review", "draft.md", "--save-as", "plan.md"]);
        command.current_dir(&folder);
        let review = Process::start(command);
        let (api, questions) = machine.questions(1).await;
        if let Some(text) = meanwhile {
            fs::write(folder.join("plan.md"), text).unwrap();
        }
        api.command(
            "submit",
            &questions[0],
            json!({"values": {"verdict": verdict}}),
        )
        .await
        .ok();
        assert_eq!(review.finish().await.code, code);
    }
    assert_eq!(
        fs::read(folder.join("plan.md")).unwrap(),
        fs::read(folder.join("draft.md")).unwrap()
    );
}

#[tokio::test]
async fn review_refuses_a_file_that_is_not_utf8() {
    let machine = Machine::new();
    let folder = machine.workspace.join("docs");
    fs::create_dir(&folder).unwrap();
    fs::write(folder.join("latin.txt"), b"caf\xe9").unwrap();
    machine
        .run(&["review", "docs/latin.txt"])
        .await
        .failed(2, "is not UTF-8 text");
}

#[tokio::test]
async fn review_refuses_to_save_outside_the_workspace() {
    let machine = Machine::new();
    let folder = machine.workspace.join("docs");
    fs::create_dir(&folder).unwrap();
    fs::write(folder.join("draft.md"), "Draft\n").unwrap();
    machine
        .run(&["review", "docs/draft.md", "--save-as=../a"])
        .await
        .failed(2, "Leads outside the workspace");
    machine
        .run(&["review", "docs/draft.md", "--save-as=~/a"])
        .await
        .failed(2, "only a shell expands");
}

#[tokio::test]
async fn only_a_process_in_the_reviews_workspace_writes_the_file() {
    let here = Machine::new();
    let there = Machine::new();
    let (_server, api) = there.serve(&[]).await;
    let url = format!("--url={}", api.url);
    let asking = here.spawn(&["review", "q.json", "--save-as=copy.json", &url]);
    let question = there.questions(1).await.1.remove(0);
    drop(asking);
    api.command(
        "submit",
        &question,
        json!({"values": {"verdict": "accept"}}),
    )
    .await
    .ok();
    let unwritten = api.result(&question).await;
    assert_eq!(
        (&unwritten["status"], &unwritten["written"]),
        (&json!("accepted"), &json!(false))
    );

    for (machine, code) in [(&there, 3), (&here, 0)] {
        fs::write(
            machine.workspace.join("id.json"),
            json!({"questionId": question["questionId"]}).to_string(),
        )
        .unwrap();
        assert_eq!(
            machine
                .run(&["call", "wait_for_answer", "id.json", &url])
                .await
                .code,
            code
        );
        assert_eq!(machine.workspace.join("copy.json").exists(), code == 0);
        let log = api.log(question["sessionId"].as_str().unwrap()).await;
        assert_eq!(
            log.iter()
                .any(|event| event["type"] == "question/delivered"),
            code == 0
        );
    }
    assert_eq!(api.result(&question).await["written"], true);
}

#[tokio::test]
async fn a_component_review_without_npm_says_what_to_install() {
    let mut machine = Machine::new();
    machine
        .env
        .push(("PATH", machine.workspace.display().to_string()));
    fs::write(
        machine.workspace.join("c.json"),
        json!({"code": "export default () => null"}).to_string(),
    )
    .unwrap();
    machine
        .run(&["call", "feedback_react-feedback", "c.json"])
        .await
        .failed(3, "needs Node.js and npm");
}

#[tokio::test]
async fn a_review_is_written_in_its_workspace_after_a_rename_and_not_in_another() {
    let machine = Machine::new();
    let server = Machine::new();
    let (_server, api) = server.serve(&[]).await;
    let url = format!("--url={}", api.url);
    let asking = machine.spawn(&["review", "q.json", "--save-as=plan.json", &url]);
    let question = server.questions(1).await.1.remove(0);
    drop(asking);
    api.command(
        "submit",
        &question,
        json!({"values": {"verdict": "accept"}}),
    )
    .await
    .ok();

    let renamed = machine.workspace.with_file_name("renamed");
    let unrelated = machine.workspace.with_file_name("unrelated");
    fs::create_dir(&unrelated).unwrap();
    fs::rename(&machine.workspace, &renamed).unwrap();
    fs::create_dir(&machine.workspace).unwrap();
    fs::write(
        machine.workspace.join("id.json"),
        json!({"questionId": question["questionId"]}).to_string(),
    )
    .unwrap();
    for (folder, is_written) in [(&unrelated, false), (&renamed, true)] {
        let run = machine
            .run(&[
                "call",
                "wait_for_answer",
                "id.json",
                &url,
                "--workspace",
                folder.to_str().unwrap(),
            ])
            .await;
        assert_eq!(run.json()["written"], is_written);
        assert_eq!(folder.join("plan.json").exists(), is_written);
    }
    assert_eq!(
        api.result(&question).await["fullPath"],
        json!(renamed.join("plan.json"))
    );
}
