//! The user's inbox: one server, and a credential for each project.

use std::fs;

use serde_json::{Value, json};

use crate::support::api::{Api, id, send};
use crate::support::binary::Machine;
use crate::support::inbox::snapshot;
use crate::support::{form, until};

/// Answers each pending question with the path of the workspace that asked it.
async fn answer_with_workspaces(api: &Api, questions: &[Value]) {
    for question in questions {
        api.answer(question, question["workspace"].as_str().unwrap())
            .await
            .ok();
    }
}

#[tokio::test]
async fn projects_of_one_name_and_one_session_each_get_their_own_answer() {
    let machine = Machine::with_user_inbox();
    let projects = ["a/app", "b/app"].map(|path| machine.add_project(path));
    let before = projects.each_ref().map(|project| snapshot(project));
    let ask = ["ask", "q.json", "--session", "release"];
    let askers = projects
        .each_ref()
        .map(|project| machine.spawn_in(project, &ask));
    let (api, questions) = machine.questions(2).await;
    assert_ne!(
        questions[0]["agentPrincipalId"],
        questions[1]["agentPrincipalId"]
    );
    answer_with_workspaces(&api, &questions).await;
    for (asker, project) in askers.into_iter().zip(&projects) {
        let result = asker.finish().await.json();
        assert_eq!(result["answer"]["values"]["env"], json!(project));
    }
    assert_eq!(projects.each_ref().map(|project| snapshot(project)), before);
}

#[tokio::test]
async fn one_projects_agent_cannot_see_collect_or_withdraw_anothers_question() {
    // This machine has ASK_USER_AGENT_TOKEN set, which both projects would otherwise share.
    let machine = Machine::with_user_inbox();
    let other = machine.add_project("other");
    let _asker = machine.spawn(&["ask", "q.json", "--session", "mine"]);
    let (api, questions) = machine.questions(1).await;
    let question = json!({"questionId": id(&questions[0])});

    for tool in ["wait_for_answer", "cancel_question"] {
        let run = machine.call_in(&other, tool, question.clone()).await;
        run.failed(3, "somebody else's");
    }
    let by_session = machine
        .call_in(&other, "cancel_question", json!({"session": "mine"}))
        .await;
    assert!(
        !by_session.stdout.contains("\"cancelled\""),
        "{by_session:?}"
    );

    // Not even by claiming to be in the first project's folder.
    let token = fs::read_to_string(machine.project_token_file(&other).await).unwrap();
    for token in [token.trim(), &api.agent] {
        let request = api.post("tools/wait_for_answer?wait=0").bearer_auth(token);
        let request = request.query(&[("workspace", &machine.workspace)]);
        let listed = send(request.json(&json!({}))).await.ok();
        assert_eq!(listed["questions"], json!([]));
    }
    assert_eq!(api.pending().await, questions);
}

#[tokio::test]
async fn only_the_token_in_a_projects_folder_becomes_its_credential() {
    let machine = Machine::with_user_inbox();
    let other = machine.add_project("other");
    let _askers = [&machine.workspace, &other].map(|at| machine.spawn_in(at, &["ask", "q.json"]));
    let (api, questions) = machine.questions(2).await;
    let own = questions
        .iter()
        .find(|question| question["workspace"] != json!(other));
    let name = own.unwrap()["agentPrincipalId"].as_str().unwrap();
    let foreign = fs::read_to_string(machine.project_token_file(&other).await).unwrap();
    for route in [name, &format!("{name}/history"), "unknown", "..%2Finbox"] {
        for token in [foreign.trim(), &api.agent, &api.person] {
            let request = api
                .post(&format!("server/projects/{route}"))
                .bearer_auth(token);
            assert_eq!(request.json(&json!({})).send().await.unwrap().status(), 401);
        }
    }
}

#[tokio::test]
async fn first_calls_at_once_from_a_repository_and_its_worktree_share_one_credential() {
    let machine = Machine::with_user_inbox();
    machine.git(&["init"]);
    machine.commit();
    machine.git(&["worktree", "add", "../fix"]);
    let worktree = machine.path("fix");
    let folders = [&machine.workspace, &worktree, &machine.workspace, &worktree];
    let _askers = folders.map(|folder| machine.spawn_in(folder, &["ask", "q.json"]));
    machine.questions(4).await;
    let tokens = machine.succeed(&["token", "list", "--json"]).await.json();
    assert_eq!(tokens["tokens"].as_array().unwrap().len(), 1, "{tokens}");
}

#[tokio::test]
async fn a_project_that_lost_its_token_still_gets_its_answer() {
    let machine = Machine::with_user_inbox();
    drop_after_asking(&machine).await;
    let (api, questions) = machine.questions(1).await;
    let file = machine.project_token_file(&machine.workspace).await;
    let lost = fs::read_to_string(&file).unwrap();
    fs::remove_file(file).unwrap();
    api.answer(&questions[0], "eu").await.ok();

    let again = machine.succeed(&["ask", "q.json", "--session", "s"]).await;
    assert_eq!(again.json()["questionId"], questions[0]["questionId"]);
    let with_lost = api.post("tools/wait_for_answer").bearer_auth(lost.trim());
    assert_eq!(
        with_lost.json(&json!({})).send().await.unwrap().status(),
        401
    );
}

/// Leaves a question pending in session `s`, with nobody waiting for it.
async fn drop_after_asking(machine: &Machine) {
    let asker = machine.spawn(&["ask", "q.json", "--session", "s"]);
    asker.stderr.until_has("Session:").await;
}

#[tokio::test]
async fn a_revoked_project_is_refused_until_its_token_file_is_deleted() {
    let machine = Machine::with_user_inbox();
    drop_after_asking(&machine).await;
    let (_, questions) = machine.questions(1).await;
    let file = machine.project_token_file(&machine.workspace).await;
    let name = questions[0]["agentPrincipalId"].as_str().unwrap();
    machine.succeed(&["token", "revoke", name]).await;

    let refused = machine.run(&["ask", "q.json"]).await;
    refused.failed(3, "was revoked");
    refused.failed(3, file.to_str().unwrap());
    fs::remove_file(file).unwrap();
    let _asker = machine.spawn(&["ask", "q.json"]);
    machine.questions(2).await;
}

#[tokio::test]
async fn a_project_that_has_moved_keeps_its_credential() {
    let machine = Machine::with_user_inbox();
    let project = machine.add_project("before");
    let asker = machine.spawn_in(&project, &["ask", "q.json"]);
    let (api, questions) = machine.questions(1).await;
    drop(asker);
    let moved = machine.path("after");
    fs::rename(project, &moved).unwrap();
    api.answer(&questions[0], "eu").await.ok();
    let input = json!({"questionId": id(&questions[0])});
    let result = machine.call_in(&moved, "wait_for_answer", input).await;
    assert_eq!(result.json()["status"], "answered");
}

#[tokio::test]
async fn an_agent_needs_no_person_token_to_get_its_credential() {
    let mut machine = Machine::with_user_inbox();
    machine.succeed(&["open", "--print"]).await;
    let api = machine.api().await;
    machine.env.clear();
    let _asker = machine.spawn(&["ask", "q.json"]);
    until("it asks", async || api.pending().await.pop()).await;
}

#[tokio::test]
async fn the_server_outlives_the_project_that_started_it_and_has_no_workspace() {
    let machine = Machine::with_user_inbox();
    let first = machine.add_project("first");
    machine.run_in(&first, &["open", "--print"]).await;
    let pid = machine.status().await["pid"].clone();
    fs::remove_dir_all(first).unwrap();

    let api = machine.api().await;
    let asked = api.tool("ask_user?wait=0", form("Over HTTP")).await.ok();
    assert_eq!(api.reread(&asked).await["workspace"], Value::Null);
    assert_eq!(machine.status().await["pid"], pid);
}

#[tokio::test]
async fn an_accepted_review_is_written_in_the_project_that_asked() {
    let machine = Machine::with_user_inbox();
    machine.succeed(&["open", "--print"]).await;
    let other = machine.add_project("other");
    let asker = machine.spawn_in(&other, &["review", "q.json", "--save-as", "plan.md"]);
    let (api, questions) = machine.questions(1).await;
    let accept = json!({"values": {"verdict": "accept"}});
    api.command("submit", &questions[0], accept).await.ok();
    assert_eq!(asker.finish().await.code, 0);
    assert_eq!(machine.read("other/plan.md"), machine.read("other/q.json"));
    assert!(!machine.workspace.join("plan.md").exists());
}

#[tokio::test]
async fn an_answers_file_is_saved_outside_the_project() {
    let machine = Machine::with_user_inbox();
    let field = json!({"type": "file", "name": "log", "label": "Log"});
    let input = json!({"title": "Log?", "schema": {"fields": [field]}});
    fs::write(machine.workspace.join("q.json"), input.to_string()).unwrap();
    let before = snapshot(&machine.workspace);
    let asker = machine.spawn(&["ask", "q.json"]);
    let (api, questions) = machine.questions(1).await;
    let upload = api.post(&format!("questions/{}/files?name=a.txt", id(&questions[0])));
    let file = send(upload.bearer_auth(&api.person).body("lines"))
        .await
        .ok();
    let answer = json!({"values": {"log": [file["fileId"]]}});
    api.command("submit", &questions[0], answer).await.ok();

    let result = asker.finish().await.json();
    let path = result["files"][0]["path"].as_str().unwrap();
    assert!(path.contains("/.cache/ask-user/attachments/"), "{result}");
    assert_eq!(fs::read_to_string(path).unwrap(), "lines");
    assert_eq!(snapshot(&machine.workspace), before);
}

#[tokio::test]
async fn a_data_folder_wins_over_the_users_inbox() {
    let machine = Machine::with_user_inbox();
    machine
        .succeed(&["open", "--print", "--data", "elsewhere"])
        .await;
    assert!(machine.workspace.join("elsewhere/journal.jsonl").exists());
    assert!(!machine.path(".local/state/ask-user/inbox").exists());
}

#[tokio::test]
async fn a_retention_time_deletes_only_what_has_reached_its_agent() {
    let machine = Machine::new();
    machine.write_config("inbox = \"user\"\nretention = \"1s\"\n");
    machine.succeed(&["open", "--print"]).await;
    let api = machine.api().await;
    api.ask("pending", "Pending").await;
    api.answer(&api.ask("undelivered", "Undelivered").await, "eu")
        .await
        .ok();
    let delivered = api.ask("delivered", "Delivered").await;
    api.answer(&delivered, "eu").await.ok();
    api.result(&delivered).await;

    let titles = until("a session is deleted", async || {
        let page = api.get("questions").await.ok();
        let questions = page["questions"].as_array().unwrap();
        let mut titles: Vec<String> = questions.iter().map(|q| q["title"].to_string()).collect();
        titles.sort();
        (titles.len() < 3).then_some(titles)
    });
    assert_eq!(titles.await, ["\"Pending\"", "\"Undelivered\""]);
}

#[tokio::test]
async fn status_says_what_the_running_server_keeps() {
    let machine = Machine::with_user_inbox();
    machine.succeed(&["open", "--print"]).await;
    machine
        .succeed(&["config", "set", "retention", "90d"])
        .await;
    let before_restart = machine.succeed(&["status"]).await.stdout;
    assert!(
        before_restart.contains("Keeps              everything"),
        "{before_restart}"
    );

    machine.succeed(&["stop"]).await;
    machine.succeed(&["open", "--print"]).await;
    let after_restart = machine.succeed(&["status"]).await.stdout;
    assert!(
        after_restart.contains("until it has been idle for 90d"),
        "{after_restart}"
    );
}
