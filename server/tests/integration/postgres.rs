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

#[tokio::test]
async fn a_workspace_stays_on_its_database_and_no_file_of_its_own_has_the_password() {
    let (postgres, mut machine) = (Postgres::new().await, Machine::new());
    let url = postgres.database();
    machine.run(&["serve", "--store", &format!("{url}x")]).await.failed(3, "does not exist. Create it first");
    let (server, api) = machine.serve(&["--store", &url]).await;
    let question = api.ask("s", "Moved?").await;
    drop(server);
    assert!(machine.run(&["export"]).await.stdout.contains("Moved?"));
    machine.run(&["open", "--print"]).await;
    assert_eq!(machine.api().await.pending().await, [question]);
    machine.run(&["stop"]).await;

    machine.run(&["setup", "claude-code", "--write", "--store", &url]).await;
    let search =
        machine.program("/bin/grep", &["-r", crate::support::postgres::PASSWORD, "."]).output().unwrap();
    assert_eq!(search.status.code(), Some(1));

    machine.env.push(("XDG_STATE_HOME", machine.home.path().join("elsewhere").to_str().unwrap().into()));
    machine.run(&["open", "--print"]).await.failed(3, "last server used postgres://127.0.0.1");
    let (_server, api) = machine.serve(&[]).await;
    assert_eq!(api.pending().await.len(), 0);
    assert!(machine.run(&["status", "--store", &url]).await.stdout.contains("uses the file store"));
}
