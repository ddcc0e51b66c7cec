//! The short run: each target gets its seeds, and seeded changes to them. With `CORPUS` set, the seeds are saved there.

use std::path::Path;
use std::{env, fs};

use serde_json::Value;

const PATTERNS: [&str; 4] = [
    "^[\\w-.]+@(?:[a-z]{2,}\\.)+\\D*?$\na@bc.d",
    "(?<n>\\ud83e\\udd8a|\\x41\\cJ\\0)\\b[^\\s\\b]{1,3}\n🦊ab",
    "^a{,3}[]|[^]\\B.\\/$\né /",
    "^(a+)+$\naaaa!",
];

fn inputs(cases: &str) -> Vec<Vec<u8>> {
    cases
        .lines()
        .map(|line| {
            serde_json::from_str::<Value>(line).unwrap()["input"]
                .to_string()
                .into()
        })
        .collect()
}

fn shake(name: &str, check: fn(&[u8]), seeds: Vec<Vec<u8>>, runs: usize) {
    if let Some(folder) = env::var_os("CORPUS").map(|corpus| Path::new(&corpus).join(name)) {
        fs::create_dir_all(&folder).unwrap();
        seeds.iter().enumerate().for_each(|(number, seed)| {
            fs::write(folder.join(format!("seed-{number}")), seed).unwrap()
        });
    }
    seeds.iter().for_each(|seed| check(seed));
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..runs {
        let mut input = random.choice(&seeds).unwrap().clone();
        let donor = random.choice(&seeds).unwrap();
        let [cut, graft] = [&input, donor].map(|bytes| {
            let start = random.usize(..bytes.len());
            start..bytes.len().min(start + random.usize(..6))
        });
        input.splice(cut, donor[graft].iter().copied());
        assert!(
            std::panic::catch_unwind(|| check(&input)).is_ok(),
            "{}",
            String::from_utf8_lossy(&input)
        );
    }
}

#[test]
fn journal() {
    let sealed = include_str!("../../server/tests/integration/fixtures/journal-v1.jsonl");
    let unseal = |line: &'static str| {
        if line.starts_with("{\"crc") {
            &line[18..]
        } else {
            line
        }
    };
    let open: String = sealed.split_inclusive('\n').map(unseal).collect();
    let event = |seq, body| {
        format!(
            r#""sessionId":"new","events":[{{"seq":{seq},"at":"2030-01-01T00:00:00Z",{body}}}]}}"#
        )
    };
    let talk = [
        sealed.lines().next().unwrap().into(),
        event(
            1,
            r#""type":"session/opened","party":{"agent":"a","owner":"o"}"#,
        ),
        event(2, r#""type":"message/user","text":"m""#),
        event(3, r#""type":"message/read","seqs":[2]"#),
        event(4, r#""type":"feedback/record","text":"f""#),
    ];
    shake(
        "journal",
        super::journal,
        vec![sealed.into(), open.into(), talk.join("\n").into()],
        300,
    );
}

#[test]
fn repair() {
    let cases = [
        include_str!("../../shared/tests/cases/loose-inputs.jsonl"),
        include_str!("../../shared/tests/cases/forms.jsonl"),
    ];
    shake(
        "repair",
        super::repair,
        cases.into_iter().flat_map(inputs).collect(),
        3_000,
    );
}

#[test]
fn form() {
    shake(
        "form",
        super::form,
        inputs(include_str!("../../shared/tests/cases/forms.jsonl")),
        3_000,
    );
}

#[test]
fn answer() {
    shake(
        "answer",
        super::answer,
        include_str!("../../shared/tests/cases/answers.jsonl")
            .lines()
            .map(Vec::from)
            .collect(),
        3_000,
    );
}

#[test]
fn pattern() {
    shake(
        "pattern",
        super::pattern,
        PATTERNS.map(Vec::from).into(),
        3_000,
    );
}
