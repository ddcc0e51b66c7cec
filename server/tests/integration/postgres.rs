//! The PostgreSQL store by itself.

use ask_user::PostgresAskUserStore;
use ask_user::store::conformance;

use crate::support::binary::Machine;
use crate::support::postgres::{PASSWORD, Postgres, sql};

#[tokio::test(flavor = "multi_thread")]
async fn passes_the_conformance_suite() {
    let postgres = Postgres::new().await;
    conformance::run(async || {
        let url = postgres.database();
        async move || PostgresAskUserStore::connect(&url).await.unwrap()
    })
    .await;
}

#[tokio::test]
async fn the_certificate_is_checked_and_no_failure_shows_the_password() {
    let (postgres, machine) = (Postgres::new().await, Machine::new());
    let url = postgres.database();
    let verified =
        |file: std::path::PathBuf| format!("{url}?sslmode=verify-full&sslrootcert={}", file.display());
    let listed = machine
        .run(&["token", "list", "--store", &verified(postgres.folder.path().join("server.crt"))])
        .await;
    assert_eq!(listed.code, 0, "{listed:?}");

    let cases = [
        (verified(postgres.make_certificate("other")), 3, "certificate"),
        (url.replace(PASSWORD, &format!("{PASSWORD}-not")), 3, "password authentication failed"),
        (format!("{url}?sslmode=disable&sslpassword={PASSWORD}"), 3, "no encryption"),
        (url.replace(PASSWORD, &format!("1/{PASSWORD}")), 2, "percent-encoded"),
        (url.replace("postgres:", "mysql:"), 2, "must look like postgres://"),
    ];
    for (url, code, cause) in cases {
        let run = machine.run(&["serve", "--store", &url]).await;
        run.failed(code, cause);
        assert!(!run.stderr.contains(PASSWORD), "{run:?}");
    }
}

#[tokio::test]
async fn version_1_opens_and_a_newer_one_is_refused() {
    let (postgres, machine) = (Postgres::new().await, Machine::new());
    let url = postgres.database();
    sql(&url, include_str!("fixtures/postgres-v1.sql"));
    assert_eq!(
        machine.run(&["export", "--store", &url]).await.stdout,
        include_str!("fixtures/export-v1.jsonl")
    );

    let rows = || sql(&url, "SELECT string_agg(json, '' ORDER BY id) FROM ask_user_questions");
    let before = (sql(&url, "INSERT INTO ask_user_versions VALUES (2)"), rows()).1;
    machine.run(&["prune", "--older-than", "0s", "--store", &url]).await.failed(3, "format version 2");
    assert_eq!(rows(), before);
}
