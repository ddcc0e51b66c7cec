//! The floor on an agent's token, and the rules for groups.

use ask_user::{Authenticator, Identity, Member};
use axum::http::request::Parts;
use serde_json::{Value, json};

use super::{Team, assert_says};
use crate::support::api::{Api, command, prepared_changes, send};
use crate::support::host::Host;

async fn under_floor(person: &Api) -> Api {
    let token = json!({"name": "ci", "approvers": "ops", "approvals": 2});
    person.with_agent(token).await
}

/// What `ask --confirm` sends, in this release and in the first.
fn confirmation() -> Value {
    json!({"title": "Deploy?", "schema": {"wireVersion": 1, "fields": [{
        "type": "radio", "name": "answer", "label": "Your answer", "required": true,
        "options": [{"value": "yes", "label": "Yes"}, {"value": "no", "label": "No"}],
    }]}})
}

#[tokio::test]
async fn every_kind_of_verdict_has_the_floor() {
    let host = Host::start().await;
    let team = Team::on(&host).await;
    let ci = under_floor(&team.ada).await;
    let changes = prepared_changes("a.txt", "a");
    let plan = json!({"subject": "s", "kind": "plan", "text": "Plan"});
    let asked = [
        ci.try_approval("a", json!({"approvals": 1})).await.ok(),
        ci.request_review("b", "text", json!({})).await,
        ci.as_agent("reviews/changes?session=c&wait=0", &changes)
            .await
            .ok(),
        ci.tool("ask_user?session=d&wait=0", confirmation())
            .await
            .ok(),
        ci.as_agent("prompts?session=e", &plan).await.ok(),
    ];
    for asked in asked {
        let question = ci.reread(&asked).await;
        assert_eq!(question["approvals"], 2, "{question}");
        assert!(!team.eve.can_read(&question).await);
        assert!(!team.operator.can_read(&question).await);
    }
}

#[tokio::test]
async fn a_confirmation_is_answered_only_by_the_second_yes() {
    let host = Host::start().await;
    let team = Team::on(&host).await;
    let ci = under_floor(&team.ada).await;
    let question = ci
        .reread(&ci.tool("ask_user?wait=0", confirmation()).await.ok())
        .await;
    let yes = || json!({"values": {"answer": "yes"}});
    team.ada.command("submit", &question, yes()).await.ok();
    assert_eq!(ci.result_now(&question).await["status"], "pending");
    team.bob.command("submit", &question, yes()).await.ok();
    let answer = ci.result(&question).await["answer"].take();
    assert_eq!(answer["values"], json!({"answer": "yes"}));
    assert_eq!(answer["approvedBy"], json!(["ada", "bob"]));
}

#[tokio::test]
async fn input_can_raise_the_floor_and_narrow_its_group_but_not_widen_it() {
    let host = Host::start().await;
    let team = Team::on(&host).await;
    let ci = under_floor(&team.ada).await;
    assert_eq!(
        ci.request_approval("a", json!({"approvals": 3})).await["approvals"],
        3
    );

    let narrowed = ci
        .request_approval("b", json!({"to": ["ada", "bob", "eve"]}))
        .await;
    assert!(team.bob.can_read(&narrowed).await);
    assert!(!team.cy.can_read(&narrowed).await);
    assert!(!team.eve.can_read(&narrowed).await);

    let error = ci.try_approval("c", json!({"to": ["ada", "eve"]})).await;
    assert_says(
        &error.refused(400, "ASK_USER_SCHEMA_INVALID"),
        "only the group",
    );
}

#[tokio::test]
async fn a_plain_question_has_no_floor() {
    let host = Host::start().await;
    let team = Team::on(&host).await;
    let ci = under_floor(&team.eve).await;
    let question = ci.ask("s", "Where?").await;
    assert_eq!(
        ci.answer(&question, "staging").await.ok()["status"],
        "answered"
    );
}

#[tokio::test]
async fn a_key_that_was_approved_before_the_floor_does_not_pass_under_it() {
    let host = Host::start().await;
    let team = Team::on(&host).await;
    let before = team.eve.with_agent(json!({"name": "ci"})).await;
    let question = before.request_approval("s", json!({"key": "deploy"})).await;
    team.eve.approve(&question).await.ok();
    host.revoke("ci").await;
    let after = under_floor(&team.ada).await;
    let again = after.try_approval("s", json!({"key": "deploy"})).await;
    again.refused(409, "ASK_USER_KEY_REUSED");
}

#[tokio::test]
async fn a_token_that_makes_no_sense_is_refused_with_the_reason() {
    let host = Host::start().await;
    Team::on(&host).await;
    let person =
        |name: &str, group: &str| json!({"role": "person", "name": name, "groups": [group]});
    let agent = |extra| super::merged(json!({"role": "agent", "name": "ci"}), extra);
    for (token, words) in [
        (person("ops", "dev"), "name of a group"),
        (person("dee", "Ada"), "name of a person"),
        (person("dee", "dee"), "name of a person"),
        (person("dee", "Ops"), "differ only in capitals"),
        (person("dee", "a b"), "cannot name a group"),
        (person("dee", "operator"), "cannot name a group"),
        (
            json!({"role": "person", "name": "dee", "approvals": 2}),
            "Only an agent",
        ),
        (agent(json!({"groups": ["ops"]})), "Only a person"),
        (agent(json!({"approvers": "opps"})), "There is no group"),
        (agent(json!({"approvals": 0})), "from 1 to 20"),
        (
            agent(json!({"approvals": 2, "owner": "ada"})),
            "owner alone",
        ),
    ] {
        let error = host
            .try_add_token(&token)
            .await
            .refused(400, "validation_error");
        assert_says(&error, words);
    }
}

struct Directory;

#[ask_user::store::async_trait]
impl Authenticator for Directory {
    async fn identify(&self, request: &Parts) -> Option<Identity> {
        let name = request.headers.get("x-user")?.to_str().ok()?;
        Some(Identity::Person(name.into()))
    }

    async fn people(&self) -> Vec<Member> {
        let in_ops = |name| Member::new(name, vec!["ops".into()]);
        vec![in_ops("kim"), in_ops("lee")]
    }
}

#[tokio::test]
async fn a_hosts_own_people_and_groups_count() {
    let host = Host::with(|builder| builder.authenticator(Directory)).await;
    let ci = under_floor(&host).await;
    let asked = ci.try_approval("s", json!({})).await.ok();
    let path = format!(
        "/api/v1/questions/{}",
        asked["questionId"].as_str().unwrap()
    );
    let read = host
        .request(reqwest::Method::GET, &path)
        .header("x-user", "kim");
    let question = send(read).await.ok();
    let approval = command(
        "submit",
        &question,
        json!({"values": {"verdict": "approve"}}),
    );
    for (name, status) in [("stranger", 403), ("kim", 200), ("lee", 200)] {
        let request = host.post("questions/commands").header("x-user", name);
        assert_eq!(send(request.json(&approval)).await.status, status, "{name}");
    }
    assert_eq!(
        ci.result(&question).await["approvedBy"],
        json!(["kim", "lee"])
    );
}
