//! Approvers who race each other through two servers on one database.

use futures_util::future::join_all;
use reqwest::Method;
use serde_json::{Value, json};

use super::Team;
use crate::support::PERSON;
use crate::support::api::{Api, each, send};
use crate::support::binary::{Machine, Process};
use crate::support::postgres::Postgres;

/// Each race is run this often, so that it goes several ways.
const ROUNDS: usize = 12;

/// Ada and Cy use one node, and Bob the other.
async fn start() -> (impl Sized, Team) {
    let postgres = Postgres::new().await;
    let url = postgres.database();
    let machines = [Machine::new(), Machine::new()];
    let serve =
        async |machine: &Machine| -> (Process, Api) { machine.serve(&["--store", &url]).await };
    let ((first, one), (second, other)) = tokio::join!(serve(&machines[0]), serve(&machines[1]));
    let mut team = Team::on(&one).await;
    team.bob = team.bob.at(&other);
    ((first, second, machines, postgres), team)
}

fn statuses<const COUNT: usize>(replies: [crate::support::api::Reply; COUNT]) -> [u16; COUNT] {
    replies.map(|reply| reply.status)
}

fn voters(question: &Value) -> Vec<&Value> {
    each(question["votes"].as_array().into_iter().flatten(), "by")
}

#[tokio::test(flavor = "multi_thread")]
async fn racing_approvals_count_each_person_once_and_end_it_once() {
    let (_running, team) = start().await;
    let ada_elsewhere = team.ada.at(&team.bob);
    for round in 0..ROUNDS {
        let session = format!("s{round}");
        let question = team.ask_two(&session).await;
        let same_person = [&team.ada, &ada_elsewhere, &team.ada, &ada_elsewhere];
        for reply in join_all(same_person.map(|ada| ada.approve(&question))).await {
            assert_eq!(reply.ok()["status"], "ready");
        }
        let replies = tokio::join!(team.bob.approve(&question), team.cy.approve(&question));
        let second = match statuses(replies.into()) {
            [200, 409] => "bob",
            [409, 200] => "cy",
            other => panic!("{other:?}"),
        };
        assert_eq!(
            team.bob.result(&question).await["approvedBy"],
            json!(["ada", second])
        );
        assert_eq!(voters(&team.ada.reread(&question).await), ["ada", second]);
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn two_first_approvals_at_once_both_count() {
    let (_running, team) = start().await;
    for round in 0..ROUNDS {
        let question = team.ask_two(&format!("s{round}")).await;
        let replies = tokio::join!(team.ada.approve(&question), team.bob.approve(&question));
        assert_eq!(statuses(replies.into()), [200, 200]);
        assert_eq!(team.ada.result_now(&question).await["status"], "approved");
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn the_last_approval_a_denial_and_an_edit_give_one_outcome_that_each_was_told() {
    let (_running, team) = start().await;
    let dee = team.bob.with_person("dee", &["ops"]).await.at(&team.bob);
    for round in 0..ROUNDS {
        let question = team.ask_two(&format!("s{round}")).await;
        team.ada.approve(&question).await.ok();
        let edit = json!({"arguments": {"replicas": 9}});
        let replies = tokio::join!(
            team.cy.approve(&question),
            dee.give(&question, "deny", json!({})),
            team.bob.give(&question, "approve", edit),
        );
        let result = team.ada.result_now(&question).await;
        match statuses(replies.into()) {
            [200, 409, 409] => {
                assert_eq!(result["approvedBy"], json!(["ada", "cy"]));
                assert_eq!(result["arguments"], json!({"replicas": 1}));
            }
            [409, 200, 200 | 409] => assert_eq!(result["status"], "denied"),
            other => panic!("{other:?}: {result}"),
        }
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn an_approval_that_races_an_edit_never_counts_for_the_edit() {
    let (_running, team) = start().await;
    for round in 0..ROUNDS {
        let question = team.ask_two(&format!("s{round}")).await;
        let edit = json!({"arguments": {"replicas": 9}});
        let (_, edited) = tokio::join!(
            team.ada.approve(&question),
            team.bob.give(&question, "approve", edit)
        );
        assert_eq!(edited.ok()["status"], "ready");
        let summary = team
            .ada
            .get("questions?view=summary&order=newest&limit=1")
            .await
            .ok();
        assert_eq!(summary["questions"][0]["approvedBy"], json!(["bob"]));
        assert_eq!(summary["questions"][0]["status"], "ready");
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn a_person_either_approves_or_hands_their_place_over() {
    let (_running, team) = start().await;
    let ada_elsewhere = team.ada.at(&team.bob);
    for round in 0..ROUNDS {
        let question = team.ask_two(&format!("s{round}")).await;
        let replies = tokio::join!(
            team.ada.approve(&question),
            ada_elsewhere.hand_over(&question, "eve")
        );
        let statuses = statuses(replies.into());
        assert!(matches!(statuses, [200, 400] | [403, 200]), "{statuses:?}");
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn a_question_is_either_answered_or_handed_away() {
    let (_running, team) = start().await;
    for round in 0..ROUNDS {
        let question = team
            .ada
            .request_approval(&format!("s{round}"), json!({"to": ["ops"]}))
            .await;
        let replies = tokio::join!(
            team.ada.hand_over(&question, "eve"),
            team.cy.hand_over(&question, "operator"),
            team.bob.approve(&question),
        );
        let statuses = statuses(replies.into());
        assert_eq!(
            statuses.iter().filter(|status| **status == 200).count(),
            1,
            "{statuses:?}"
        );
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn a_change_to_the_team_shows_at_once_on_the_other_node() {
    let (_running, team) = start().await;
    let people = async || team.bob.get("team").await.ok()["people"].take();
    let before = people().await;
    assert_eq!(before[0], json!({"name": "ada", "groups": ["ops"]}));

    let change = team.operator.request(Method::PATCH, "/api/v1/tokens/ada");
    let change = change.bearer_auth(PERSON).json(&json!({"groups": ["dev"]}));
    send(change).await.ok();
    assert_eq!(people().await[0], json!({"name": "ada", "groups": ["dev"]}));

    team.operator.revoke("cy").await;
    team.operator.with_person("dee", &[]).await;
    let after = people().await;
    let names = each(after.as_array().unwrap(), "name");
    assert_eq!(names, ["ada", "bob", "dee", "eve"]);
}
