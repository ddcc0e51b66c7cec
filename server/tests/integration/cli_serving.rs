//! Starting and stopping the server: `serve`, `open`, `status`, `stop`, signals and going idle.

use std::fs;
use std::io::{Read, Write};
use std::net::{TcpListener, TcpStream};
use std::os::unix::fs::PermissionsExt;

use rustix::process::Signal;
use serde_json::json;

use crate::support::api::send;
use crate::support::binary::{BINARY, Machine, Process};
use crate::support::{AGENT, PERSON, form, until};

#[tokio::test]
async fn sigterm_ends_waiting_calls_with_pending_and_a_restart_keeps_the_address() {
    let machine = Machine::new();
    let (server, api) = machine.serve(&[]).await;
    let mut events = api.events().await;
    let stopper = async {
        while events.next().await.unwrap().0 != "change" {}
        server.signal(Signal::TERM);
    };
    assert_eq!(
        tokio::join!(api.tool("ask_user", form("Where?")), stopper)
            .0
            .ok()["status"],
        "pending"
    );
    let run = server.finish().await;
    assert_eq!(
        (run.code, run.stdout),
        (0, format!("listening on {}\n", api.url))
    );
    assert!(
        ![AGENT, PERSON, "sign-in#", "did not finish"]
            .iter()
            .any(|text| run.stderr.contains(text)),
        "{}",
        run.stderr
    );

    let (_server, again) = machine.serve(&[]).await;
    assert_eq!((&again.url, again.pending().await.len()), (&api.url, 1));
}

#[tokio::test]
async fn open_starts_the_server_and_stop_ends_it() {
    let machine = Machine::new();
    let before = machine.run(&["status"]).await;
    assert!(
        before.code == 3
            && before.stdout.starts_with("No server is running")
            && !machine.data().exists()
    );
    let link = machine.run(&["open", "--print"]).await.stdout;
    let api = machine.api().await;
    assert!(link.starts_with(&format!("{}/sign-in#", api.url)), "{link}");
    api.ask("one", "Where?").await;
    let report = machine.run(&["status"]).await.stdout;
    assert!(
        report
            .ends_with("Pending questions  1\n                   \"Where?\" in session \"one\"\n"),
        "{report}"
    );
    for path in ["server/stop", "server/launch"] {
        send(api.post(path).bearer_auth(AGENT))
            .await
            .refused(403, "ASK_USER_UNAUTHORIZED");
    }

    assert_eq!(machine.run(&["stop"]).await.code, 0);
    assert_eq!(
        machine.run(&["status", "--json"]).await.json(),
        json!({"running": false})
    );
    assert_eq!(
        machine.run(&["stop"]).await.stdout,
        "No server is running.\n"
    );
}

#[tokio::test]
async fn generated_tokens_are_private_and_the_persons_is_outside_the_workspace() {
    let mut machine = Machine::new();
    machine.env.clear();
    let _ask = machine.spawn(&["ask", "q.json"]);
    until("it is asked", async || {
        (machine.status().await["pending"] == 1).then_some(())
    })
    .await;
    let state = machine
        .home
        .path()
        .join(".local/state/ask-user/person-tokens");
    for path in [
        machine.data().join("agent-token"),
        fs::read_dir(state).unwrap().next().unwrap().unwrap().path(),
    ] {
        assert_eq!(
            fs::metadata(&path).unwrap().permissions().mode() & 0o777,
            0o600
        );
        assert!(
            machine
                .run(&["status"])
                .await
                .stdout
                .contains(path.file_name().unwrap().to_str().unwrap())
        );
    }
}

#[tokio::test]
async fn a_foreground_or_background_server_that_cannot_start_names_the_cause() {
    let machine = Machine::new();
    let taken = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = taken.local_addr().unwrap().to_string();
    // Even root cannot make a folder inside a file.
    let cases = [
        (["--data", "q.json/data"], 3, "q.json/data: Not a directory"),
        (["--listen", &address], 3, "the port is already in use"),
        (
            ["--public-url", "ask.example"],
            2,
            "--public-url: Must look like https://",
        ),
    ];
    for (option, code, cause) in cases {
        for command in [&["serve"][..], &["ask", "q.json"]] {
            machine
                .run(&[command, &option].concat())
                .await
                .failed(code, cause);
        }
    }
}

#[tokio::test]
async fn a_second_server_on_one_data_folder_is_refused() {
    let machine = Machine::new();
    let (_server, api) = machine.serve(&[]).await;
    let second = machine.run(&["serve"]).await;
    second.failed(
        3,
        "another ask-user server is already using the data folder",
    );
    second.failed(3, &api.url);
}

#[tokio::test]
async fn a_remembered_port_that_is_taken_is_replaced() {
    let machine = Machine::new();
    let taken = TcpListener::bind("127.0.0.1:0").unwrap();
    fs::create_dir_all(machine.data().join("local-server")).unwrap();
    fs::write(
        machine.data().join("local-server/port"),
        taken.local_addr().unwrap().port().to_string(),
    )
    .unwrap();
    let (server, _) = machine.serve(&[]).await;
    server
        .stderr
        .until_has("is not free, so the address changes")
        .await;
}

#[tokio::test]
async fn a_background_server_exits_when_idle_but_not_while_a_question_is_pending() {
    let busy = Machine::new();
    let idle = Machine::new();
    let has_exited =
        async |machine: &Machine| (machine.run(&["status"]).await.code == 3).then_some(());
    let ask = busy.spawn(&["ask", "q.json", "--idle-seconds", "1"]);
    ask.stderr.until_has("Question:").await;
    drop(ask);
    // Once the idle server has exited, the busy one has also been up for longer than its own,
    // shorter idle limit.
    assert_eq!(
        idle.run(&["open", "--print", "--idle-seconds", "3"])
            .await
            .code,
        0
    );
    until("the idle server leaves", async || has_exited(&idle).await).await;

    let (api, questions) = busy.questions(1).await;
    api.answer(&questions[0], "staging").await.ok();
    until("the other server leaves", async || has_exited(&busy).await).await;
}

#[tokio::test]
async fn a_data_folder_that_goes_outside_the_workspace_brings_no_advice_about_git() {
    let mut machine = Machine::new();
    let outside = tempfile::tempdir().unwrap();
    let data = outside.path().join("data");
    machine
        .env
        .push(("ASK_USER_DATA", data.display().to_string()));
    let _server = machine.serve(&[]).await;
    let ask = machine.spawn(&["ask", "q.json"]);
    ask.stderr.until_has("To sign in").await;
    fs::remove_dir_all(data).unwrap();
    ask.finish()
        .await
        .failed(3, "no decision is known. If it is put back");
}

#[tokio::test]
async fn deleting_the_data_folder_stops_the_server_and_fails_waiting_calls() {
    let machine = Machine::new();
    let (server, _) = machine.serve(&[]).await;
    let ask = machine.spawn(&["ask", "q.json"]);
    ask.stderr.until_has("To sign in").await;
    fs::remove_dir_all(machine.data()).unwrap();
    ask.finish()
        .await
        .failed(3, "was deleted or moved, so no decision is known");
    assert!(
        server
            .finish()
            .await
            .stderr
            .contains("the data folder was deleted")
    );
}

#[tokio::test]
async fn a_client_that_finds_a_stopping_server_starts_a_new_one() {
    let machine = Machine::new();
    let (server, api) = machine.serve(&[]).await;
    // A request that never ends makes the shutdown take its full time.
    let mut stalled = TcpStream::connect(api.url.trim_start_matches("http://")).unwrap();
    stalled
        .write_all(
            b"POST /api/v1/sign-in HTTP/1.1\r\nHost: localhost\r\nContent-Length: 9\r\n\r\n{",
        )
        .unwrap();
    api.pending().await;
    server.signal(Signal::TERM);
    server.stderr.until_has("stopping").await;
    machine
        .spawn(&["ask", "q.json"])
        .stderr
        .until_has("Question:")
        .await;
    assert_eq!(server.finish().await.code, 0);
}

#[tokio::test]
async fn a_background_server_inherits_no_open_file() {
    let machine = Machine::new();
    let shell = machine.program("/bin/sh", &["-c", r#""$0" open --print 7>&1"#, BINARY]);
    // `finish` waits for the end of the output, which never comes if the server holds descriptor 7.
    assert_eq!(Process::start(shell).finish().await.code, 0);
}

#[tokio::test]
async fn headers_are_limited_to_64_kb() {
    let machine = Machine::new();
    let (_server, api) = machine.serve(&[]).await;
    for (length, status) in [(65_000, "200"), (65_536, "431"), (70_000, "431")] {
        let mut connection = TcpStream::connect(api.url.trim_start_matches("http://")).unwrap();
        let request = format!(
            "GET /healthz HTTP/1.1\r\nHost: localhost\r\nX: {}\r\n\r\n",
            "a".repeat(length)
        );
        // The server may refuse it, and hang up, before all of it is written.
        let _ = connection.write_all(request.as_bytes());
        let mut reply = [0; 12];
        connection.read_exact(&mut reply).unwrap();
        assert_eq!(
            String::from_utf8_lossy(&reply),
            format!("HTTP/1.1 {status}"),
            "{length}"
        );
    }
}
