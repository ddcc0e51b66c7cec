//! How a PostgreSQL URL's parameters and the `PG*` variables are applied or refused.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::time::Duration;

use tokio::net::TcpListener;

use crate::support::binary::{Finished, Machine};
use crate::support::postgres::{PASSWORD, Postgres, sql};
use crate::support::switch::Switch;

/// Each parameter with its variable, and a value that the store cannot honour.
const REFUSED: [(&str, &str, &str); 17] = [
    ("channel_binding", "PGCHANNELBINDING", "require"),
    ("connect_timeout", "PGCONNECT_TIMEOUT", "soon"),
    ("gssencmode", "PGGSSENCMODE", "require"),
    ("hostaddr", "PGHOSTADDR", "127.0.0.1,127.0.0.1"),
    ("hostaddr", "PGHOSTADDR", "nonsense"),
    ("require_auth", "PGREQUIREAUTH", "scram-sha-256"),
    ("requirepeer", "PGREQUIREPEER", "postgres"),
    ("service", "PGSERVICE", "ask"),
    (
        "ssl_max_protocol_version",
        "PGSSLMAXPROTOCOLVERSION",
        "TLSv1.2",
    ),
    (
        "ssl_min_protocol_version",
        "PGSSLMINPROTOCOLVERSION",
        "TLSv1.3",
    ),
    ("sslcertmode", "PGSSLCERTMODE", "require"),
    ("sslcrl", "PGSSLCRL", "root.crl"),
    ("sslcrldir", "PGSSLCRLDIR", "lists"),
    ("sslmode", "PGSSLMODE", "verify_full"),
    ("sslsni", "PGSSLSNI", "0"),
    ("target_session_attrs", "PGTARGETSESSIONATTRS", "read-only"),
    ("target_session_attrs", "PGTARGETSESSIONATTRS", "standby"),
];

async fn open(machine: &Machine, url: &str) -> Finished {
    machine.run(&["token", "list", "--store", url]).await
}

async fn assert_opens(machine: &Machine, url: &str) {
    let run = open(machine, url).await;
    assert_eq!(run.code, 0, "{url}: {run:?}");
}

#[tokio::test]
async fn a_parameter_that_cannot_be_honoured_is_refused_by_name() {
    let postgres = Postgres::new().await;
    let machine = Machine::new();
    for (name, _, value) in REFUSED {
        let run = open(
            &machine,
            &format!("{}?{name}={value}", postgres.url("postgres")),
        )
        .await;
        run.failed(2, &format!("cannot use {name} in the store's URL"));
    }
}

#[tokio::test]
async fn a_variable_that_cannot_be_honoured_is_refused_by_name() {
    let postgres = Postgres::new().await;
    for (_, variable, value) in REFUSED {
        let mut machine = Machine::new();
        machine.env.push((variable, value.into()));
        let run = open(&machine, &postgres.url("postgres")).await;
        run.failed(2, &format!("cannot use the variable {variable}"));
    }
}

#[tokio::test]
async fn a_misspelt_parameter_is_refused_by_name() {
    let postgres = Postgres::new().await;
    let url = format!("{}?ssl_mode=verify-full", postgres.url("postgres"));
    open(&Machine::new(), &url)
        .await
        .failed(2, "\"ssl_mode\" in the store's URL: ask-user does not know");
}

#[tokio::test]
async fn the_url_overrides_a_variable() {
    let postgres = Postgres::new().await;
    let mut machine = Machine::new();
    machine.env.push(("PGCHANNELBINDING", "require".into()));
    machine.env.push(("PGSSLMODE", "disable".into()));
    for tls in [
        "sslmode=require",
        "ssl-mode=REQUIRE",
        "ssl=true",
        "requiressl=1",
    ] {
        assert_opens(
            &machine,
            &format!("{}?channel_binding=prefer&{tls}", postgres.url("postgres")),
        )
        .await;
    }
}

#[tokio::test]
async fn harmless_parameters_are_accepted() {
    let postgres = Postgres::new().await;
    let query = "gssencmode=disable&keepalives=1&ssl_min_protocol_version=TLSv1.2&sslsni=1&sslcrl=\
                 &target_session_attrs=read-write&connect_timeout=0&statement-cache-capacity=10";
    assert_opens(
        &Machine::new(),
        &format!("{}?{query}", postgres.url("postgres")),
    )
    .await;
}

#[tokio::test]
async fn a_server_can_be_named_in_each_of_libpqs_ways() {
    let postgres = Postgres::new().await;
    let machine = Machine::new();
    let port = postgres.port;
    let urls = [
        format!("postgresql:///postgres?host=127.0.0.1&port={port}&user=ask&password={PASSWORD}"),
        format!("postgres://ask:{PASSWORD}@/?hostaddr=127.0.0.1&port={port}&dbname=postgres"),
        format!("postgres://ask:{PASSWORD}@[::1]:{port}/postgres?hostaddr=127.0.0.1"),
        format!(
            "postgres://ask:{PASSWORD}@/postgres?host={},127.0.0.1&port={port}",
            machine.workspace.display()
        ),
    ];
    for url in urls {
        assert_opens(&machine, &url).await;
    }
}

#[tokio::test]
async fn variables_supply_what_the_url_leaves_out() {
    let postgres = Postgres::new().await;
    let mut machine = Machine::new();
    machine.env.extend([
        ("PGHOST", "127.0.0.1".into()),
        ("PGPORT", postgres.port.to_string()),
        ("PGUSER", "ask".into()),
        ("PGPASSWORD", PASSWORD.into()),
        ("PGDATABASE", "postgres".into()),
    ]);
    assert_opens(&machine, "postgres://").await;
}

#[tokio::test]
async fn a_password_keeps_its_special_characters() {
    let postgres = Postgres::new().await;
    let url = postgres.url("postgres");
    sql(&url, "ALTER ROLE ask PASSWORD 'a+b c,d&e=f@g/h%'");
    assert_opens(
        &Machine::new(),
        &url.replace(PASSWORD, "a+b%20c,d&e=f@g%2Fh%25"),
    )
    .await;
}

#[tokio::test]
async fn each_host_has_its_own_line_in_the_password_file() {
    let postgres = Postgres::new().await;
    let machine = Machine::new();
    let silent = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let first = silent.local_addr().unwrap();
    let second = postgres.address();
    let file = machine.home.path().join(".pgpass");
    fs::write(
        &file,
        format!("{first}:*:ask:another\n{second}:*:ask:{PASSWORD}\n"),
    )
    .unwrap();
    fs::set_permissions(&file, fs::Permissions::from_mode(0o600)).unwrap();

    assert_opens(
        &machine,
        &format!("postgres://ask@{first},{second}/postgres?connect_timeout=5"),
    )
    .await;
}

/// The delay is longer than a request waits for a connection, and shorter than `connect_timeout`.
#[tokio::test]
async fn a_server_starts_while_the_database_is_slow_to_connect() {
    let postgres = Postgres::new().await;
    let switch = Switch::start(postgres.port).await;
    switch.delay_connections(Duration::from_secs(4));
    let url = format!("postgres://ask:{PASSWORD}@{}/postgres", switch.address);

    let machine = Machine::new();
    let (_server, api) = machine.serve(&["--store", &url]).await;
    switch.delay_connections(Duration::ZERO);
    assert!(api.pending().await.is_empty());
}
