//! A short, repeatable fuzz run: each target gets its seed inputs, and random mutations of them. If
//! `CORPUS` names a folder, the seeds are saved there. Each test has its target's name, which
//! `scripts/test-faults` relies on.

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

fn fuzz_briefly(name: &str, check: fn(&[u8]), seeds: Vec<Vec<u8>>, runs: usize) {
    if let Some(folder) = env::var_os("CORPUS").map(|corpus| Path::new(&corpus).join(name)) {
        fs::create_dir_all(&folder).unwrap();
        for (number, seed) in seeds.iter().enumerate() {
            fs::write(folder.join(format!("seed-{number}")), seed).unwrap();
        }
    }
    for seed in &seeds {
        check(seed);
    }
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..runs {
        let mut input = random.choice(&seeds).unwrap().clone();
        let donor = random.choice(&seeds).unwrap();
        let [cut, replacement] = [&input, donor].map(|bytes| {
            let start = random.usize(..bytes.len());
            start..bytes.len().min(start + random.usize(..6))
        });
        input.splice(cut, donor[replacement].iter().copied());
        assert!(
            std::panic::catch_unwind(|| check(&input)).is_ok(),
            "{}",
            String::from_utf8_lossy(&input)
        );
    }
}

#[test]
fn journal() {
    let with_checksums = include_str!("../../server/tests/integration/fixtures/journal-v1.jsonl");
    let strip_checksum = |line: &'static str| {
        if line.starts_with("{\"crc") {
            &line[18..]
        } else {
            line
        }
    };
    let without_checksums: String = with_checksums
        .split_inclusive('\n')
        .map(strip_checksum)
        .collect();
    let event = |seq, body| {
        format!(
            r#""sessionId":"new","events":[{{"seq":{seq},"at":"2030-01-01T00:00:00Z",{body}}}]}}"#
        )
    };
    let conversation = [
        with_checksums.lines().next().unwrap().into(),
        event(
            1,
            r#""type":"session/opened","party":{"agent":"a","owner":"o"}"#,
        ),
        event(2, r#""type":"message/user","text":"m""#),
        event(3, r#""type":"message/read","seqs":[2]"#),
        event(4, r#""type":"feedback/record","text":"f""#),
    ];
    fuzz_briefly(
        "journal",
        super::journal,
        vec![
            with_checksums.into(),
            without_checksums.into(),
            conversation.join("\n").into(),
        ],
        300,
    );
}

#[test]
fn repair() {
    let cases = [
        include_str!("../../shared/tests/cases/loose-inputs.jsonl"),
        include_str!("../../shared/tests/cases/forms.jsonl"),
    ];
    fuzz_briefly(
        "repair",
        super::repair,
        cases.into_iter().flat_map(inputs).collect(),
        3_000,
    );
}

#[test]
fn form() {
    fuzz_briefly(
        "form",
        super::form,
        inputs(include_str!("../../shared/tests/cases/forms.jsonl")),
        3_000,
    );
}

#[test]
fn answer() {
    fuzz_briefly(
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
    fuzz_briefly(
        "pattern",
        super::pattern,
        PATTERNS.map(Vec::from).into(),
        3_000,
    );
}
