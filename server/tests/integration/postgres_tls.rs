//! How PostgreSQL's certificate is checked.

use std::fs;
use std::path::Path;

use rustix::process::Signal;

use crate::support::binary::{Finished, Machine};
use crate::support::postgres::{Postgres, make_certificate, make_certificate_with};

const UNTRUSTED: &str = "not signed by a trusted root";

fn url(postgres: &Postgres, mode: &str, root_file: &Path) -> String {
    format!(
        "{}?sslmode={mode}&sslrootcert={}",
        postgres.url("postgres"),
        root_file.display()
    )
}

async fn open(machine: &Machine, url: &str) -> Finished {
    machine.run(&["token", "list", "--store", url]).await
}

/// What a server logs as it starts.
async fn start_log(machine: &Machine, url: &str) -> String {
    let (server, _) = machine.serve(&["--store", url]).await;
    server.signal(Signal::TERM);
    server.finish().await.stderr
}

#[tokio::test]
async fn the_right_root_file_is_accepted() {
    let postgres = Postgres::new().await;
    for mode in ["require", "verify-ca", "verify-full"] {
        let run = open(
            &Machine::new(),
            &url(&postgres, mode, &postgres.certificate()),
        )
        .await;
        assert_eq!(run.code, 0, "{mode}: {run:?}");
    }
}

#[tokio::test]
async fn a_wrong_root_file_is_refused_with_require_and_stricter_modes() {
    let postgres = Postgres::new().await;
    let other = make_certificate(postgres.folder.path(), "other");
    for mode in ["require", "verify-ca", "verify-full"] {
        open(&Machine::new(), &url(&postgres, mode, &other))
            .await
            .failed(3, UNTRUSTED);
    }
}

#[tokio::test]
async fn the_variable_can_name_the_root_file_or_hold_it() {
    let postgres = Postgres::new().await;
    let other = make_certificate(postgres.folder.path(), "other");
    for value in [
        other.display().to_string(),
        fs::read_to_string(&other).unwrap(),
    ] {
        let mut machine = Machine::new();
        machine
            .env
            .extend([("PGSSLMODE", "require".into()), ("PGSSLROOTCERT", value)]);
        open(&machine, &postgres.url("postgres"))
            .await
            .failed(3, UNTRUSTED);
    }
}

#[tokio::test]
async fn the_root_file_in_the_home_folder_is_the_default() {
    let postgres = Postgres::new().await;
    let machine = Machine::new();
    let folder = machine.home.path().join(".postgresql");
    fs::create_dir(&folder).unwrap();
    fs::copy(
        make_certificate(postgres.folder.path(), "other"),
        folder.join("root.crt"),
    )
    .unwrap();

    open(
        &machine,
        &format!("{}?sslmode=require", postgres.url("postgres")),
    )
    .await
    .failed(3, UNTRUSTED);
}

#[tokio::test]
async fn a_root_file_without_a_certificate_is_refused() {
    let postgres = Postgres::new().await;
    let machine = Machine::new();
    open(
        &machine,
        &url(&postgres, "require", Path::new("missing.crt")),
    )
    .await
    .failed(2, "cannot be read");
    open(&machine, &url(&postgres, "require", Path::new("q.json")))
        .await
        .failed(2, "holds no certificate");
}

#[tokio::test]
async fn only_verify_full_checks_the_name() {
    let postgres = Postgres::new().await;
    let machine = Machine::new();
    let misnamed = |mode| {
        let url = url(&postgres, mode, &postgres.certificate());
        format!("{url}&host=db.invalid&hostaddr=127.0.0.1")
    };
    assert_eq!(open(&machine, &misnamed("require")).await.code, 0);
    open(&machine, &misnamed("verify-full"))
        .await
        .failed(3, "not valid for name");
}

#[tokio::test]
async fn the_systems_roots_mean_verify_full() {
    let postgres = Postgres::new().await;
    let mut machine = Machine::new();
    machine.env.push(("PGSSLROOTCERT", "system".into()));
    let url = postgres.url("postgres");
    open(&machine, &url).await.failed(3, UNTRUSTED);
    open(&machine, &format!("{url}?sslmode=require"))
        .await
        .failed(2, "need sslmode=verify-full");

    machine.env.push((
        "SSL_CERT_FILE",
        postgres.certificate().display().to_string(),
    ));
    assert_eq!(open(&machine, &url).await.code, 0);
}

#[tokio::test]
async fn a_server_with_a_ca_certificate_is_refused_with_the_fix() {
    let mut postgres = Postgres::new().await;
    postgres.crash();
    let certificate = make_certificate_with(postgres.folder.path(), "server", "CA:TRUE");
    postgres.start().await;

    let run = open(
        &Machine::new(),
        &url(&postgres, "verify-full", &certificate),
    )
    .await;
    run.failed(3, "-addext basicConstraints=CA:FALSE");
}

#[tokio::test]
async fn a_check_that_is_weaker_than_libpqs_is_logged() {
    let postgres = Postgres::new().await;
    let machine = Machine::new();
    let cases = [
        ("prefer", "certificate is not checked"),
        ("require", "any public certificate would pass"),
        ("verify-full", "also name it in SSL_CERT_FILE"),
    ];
    for (mode, warning) in cases {
        let log = start_log(&machine, &url(&postgres, mode, &postgres.certificate())).await;
        assert!(log.contains(warning), "{mode}: {log}");
    }
}

#[tokio::test]
async fn a_root_file_that_replaces_the_systems_needs_no_warning() {
    let postgres = Postgres::new().await;
    let mut machine = Machine::new();
    machine.env.push((
        "SSL_CERT_FILE",
        postgres.certificate().display().to_string(),
    ));

    let log = start_log(
        &machine,
        &url(&postgres, "verify-full", &postgres.certificate()),
    )
    .await;
    assert!(!log.contains("system's roots"), "{log}");
}
