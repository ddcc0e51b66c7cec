//! Hostile texts stay within bounds on size, depth and stack.

use std::time::Duration;

use super::{document, short};
use crate::markdown::budget::Budget;
use crate::markdown::writer::{Kind, MAX_GROWTH};
use crate::markdown::{TOO_COMPLEX, is_short_prose, with_one_budget, write};

#[test]
fn markdown_that_would_swell_is_shown_as_its_source() {
    let table = |prefix: &str, ending: &str| {
        let lines = ["|a".repeat(512) + "|", "|-".repeat(512) + "|"]
            .into_iter()
            .chain(vec!["<a".into(); 512]);
        lines
            .map(|line| format!("{prefix}{line}{ending}"))
            .collect::<String>()
            + ending
    };
    let cases = [
        table("", "\n").repeat(80),
        table("> ", "\r\n").repeat(80),
        table("", "\r").repeat(80),
        "[a]: https://example.com\n\n".to_owned() + &"[a]".repeat(10_000),
        "- a\n".repeat(500_000),
        ">".repeat(2_000_000),
        "[^a]: b\n\n".to_owned() + &"[^a]".repeat(120_000),
        "<div>".to_owned() + &"<b>a</b>".repeat(50_000),
    ];
    for markdown in cases {
        let html = document(&markdown);
        assert!(html.starts_with(TOO_COMPLEX), "{html:.200}");
        assert!(html.len() < MAX_GROWTH * markdown.len());
        assert!(html.contains("data-lines=\"1-") && !html.contains("<a"));
    }
}

#[test]
fn long_and_short_tables_are_rendered() {
    let long = "| a | b | c |\n|---|:-:|--:|\n".to_owned() + &"| 1 | 2 |\n".repeat(5_000);
    for markdown in [long.as_str(), "a|b\n-|-\n1|2", "|a|\r\n|-|\r\n"] {
        assert!(short(markdown).starts_with("<table"), "{markdown:.20}");
    }
}

#[test]
fn deep_or_drawn_out_markup_keeps_its_text() {
    let chain: String = (0..3_000)
        .map(|n| format!("[^{n}]: and the next one is[^{}]\n", n + 1))
        .collect();
    let cases = [
        ">".repeat(30_000) + " kept",
        "*a ".repeat(10_000) + "kept" + &" b*".repeat(10_000),
        "<div>".repeat(10_000) + "kept",
        "<div>".to_owned() + &"<a b=\"".repeat(10_000) + "kept",
        format!("<div{} b=c>kept", " a".repeat(200_000)),
        format!("<pre>kept{}{}", "<br>".repeat(5_000), "\n".repeat(200_000)),
        format!("kept[^0]\n\n{chain}"),
    ];
    for markdown in cases {
        let html = short(&markdown);
        assert!(html.contains("kept") && !html.starts_with(TOO_COMPLEX));
        assert!(html.matches("<blockquote").count() + html.matches("<div").count() <= 64);
    }
}

#[test]
fn a_deep_or_long_formula_is_left_as_written() {
    let cases = [
        "{".repeat(1_999),
        "\\sqrt".repeat(390) + " x",
        "x^{".repeat(490) + &"}".repeat(490),
        "x+".repeat(50_000) + "x",
    ];
    for latex in cases {
        assert!(short(&format!("${latex}$")).contains(&latex), "{latex:.20}");
    }
}

#[test]
fn a_huge_diagram_is_shown_as_its_source() {
    let edges = |count: usize| -> String {
        let edge = |n| format!("N{} --> N{}\n", n % 97, n * n % 89);
        (0..count).map(edge).collect()
    };
    let cases = [
        format!("graph TD\n{}", edges(5_000)),
        format!("graph TD\n{}", "subgraph a\n".repeat(1_700)),
        format!("stateDiagram-v2\n{}", "state a {\n".repeat(1_900)),
        format!("---\nconfig: {}\n---\ngraph TD\nA", "[".repeat(19_000)),
    ];
    for source in cases {
        let html = short(&format!("```mermaid\n{source}\n```"));
        assert!(html.contains("shown as its source"), "{source:.40}");
    }
}

#[test]
fn a_tangled_diagram_is_given_up_when_the_time_is_spent() {
    let edge = |n| format!("N{} --> N{}\n", n % 97, n * n % 89);
    let edges: String = (0..1_400).map(edge).collect();
    let text = format!("```mermaid\ngraph TD\n{edges}```");
    let budget = Budget::new(Duration::from_millis(1), 1 << 22);
    let written = write(&text, Kind::Short, &|_| None, budget).unwrap();
    assert!(written.html.contains("shown as its source"));
}

#[test]
fn without_a_budget_everything_is_plain_source() {
    let text = "$x^2$\n```rust\nfn a() {}\n```\n```mermaid\ngraph TD\nNever-->Drawn\n```";
    let written = write(text, Kind::Short, &|_| None, Budget::none()).unwrap();
    for part in ["$x^2$", "fn a() {}", "too much to draw", "Never--&gt;Drawn"] {
        assert!(written.html.contains(part), "{}", written.html);
    }
}

#[test]
fn code_whose_markup_is_too_large_is_shown_whole_and_plain() {
    let code = "+a\n".repeat(200_000);
    assert!(short(&format!("```diff\n{code}```")).contains(&code));
}

#[test]
fn texts_can_share_one_budget() {
    let has_colour = || short("```diff\n+a\n```").contains("markdown-added");
    with_one_budget(|| {
        assert!(has_colour());
        Budget::for_text().take(usize::MAX);
        assert!(!has_colour());
    });
    assert!(has_colour());
}

#[test]
fn only_short_prose_is_rendered_on_the_request_thread() {
    assert!(is_short_prose(
        "# Plan\n\n- Run `make`, **then** [deploy](https://example.com)."
    ));
    let slow = [
        "```mermaid\ngraph TD\n```",
        "~~~rust\nfn main() {}\n~~~",
        "---\nkey: value\n---",
        "+++\nkey = 1\n+++",
        "$x^2$",
        "\\(x^2\\)",
        "<form></form>",
        "|a|\n|-|",
        &"word ".repeat(1_000),
    ];
    for markdown in slow {
        assert!(!is_short_prose(markdown), "{markdown}");
    }
}
