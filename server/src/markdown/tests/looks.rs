//! What each kind of markup becomes.

use regex_lite::Regex;
use serde::Deserialize;

use super::{assert_each_has, document, short};
use crate::markdown::to_html;

#[derive(Deserialize)]
struct Case {
    id: String,
    markdown: String,
    has: Vec<String>,
    lacks: Vec<String>,
}

#[test]
fn every_listed_case_agrees() {
    for line in include_str!("cases.jsonl").lines() {
        let case: Case = serde_json::from_str(line).unwrap();
        for html in [document(&case.markdown), short(&case.markdown)] {
            let is_found = |pattern: &String| Regex::new(pattern).unwrap().is_match(&html);
            assert!(case.has.iter().all(is_found), "{}: {html}", case.id);
            assert!(!case.lacks.iter().any(is_found), "{}: {html}", case.id);
        }
    }
}

#[test]
fn text_that_a_page_would_hide_is_shown() {
    let scotland = "\u{1f3f4}\u{e0067}\u{e0062}\u{e0073}\u{e0063}\u{e0074}\u{e007f}";
    assert_each_has(&[
        (
            "```sh and then drop it\nls\n```",
            ">sh and then drop it</p>",
        ),
        ("[](https://example.com/a)", ">https://example.com/a</a>"),
        (
            "a\u{e0068}\u{e0069}b",
            "a<mark>2 invisible characters</mark>b",
        ),
        ("\u{202e}evil", "<mark>1 invisible character</mark>evil"),
        (scotland, scotland),
    ]);
}

#[test]
fn githubs_extensions_are_rendered() {
    assert_each_has(&[
        ("a\nb", "a<br>\nb"),
        ("- [x] a", "aria-label=\"Done\"></span>a"),
        ("|a|\n|-:|\n|1|", "<td align=\"right\">1</td>"),
        ("3. a", "<ol start=\"3\">"),
        ("~~a~~ ~b *c*~", "<del>a</del> ~b <em>c</em>~"),
        ("> [!TIP] Soon\n> a", "Tip: Soon</p><p>a</p>"),
        ("---\nDone\n\n---", "<hr>\n<p>Done</p>"),
        ("+++\na = 1\n+++", "markdown-front-matter"),
        ("```rust,ignore\nfn a() {}\n```", "code-keyword\">fn"),
        ("```diff\n-a\n+b\n```", "markdown-added\">+b"),
        (
            "```\n│\u{a0} a\u{202e}\n```",
            "│&nbsp; a<mark>U+202E</mark>",
        ),
    ]);
}

#[test]
fn harmless_tags_take_effect() {
    assert_each_has(&[
        ("<kbd>K</kbd> H<sub>2</sub>", "<kbd>K</kbd> H<sub>2</sub>"),
        ("<p align=center>a &amp; b", "<p align=\"center\">a &amp; b"),
        ("<H1>a</H1>", "<h2>a</h2>"),
        ("<ul><li>a<li>b</ul>", "<ul><li>a</li><li>b</li></ul>"),
        ("<details open>\n\na</details>\n\nb", "</details>\n<p>b</p>"),
        ("|a|\n|-|\n|<ul><li>b</li></ul>|", "<td><ul><li>b</li>"),
    ]);
}

#[test]
fn nothing_vanishes() {
    assert_each_has(&[
        ("Vec<String>, Box<S>", "Vec&lt;String&gt;, Box&lt;S&gt;"),
        ("Use a <div> or <img>", "a &lt;div&gt; or &lt;img&gt;"),
        ("a </div> <td>", "a &lt;/div&gt; &lt;td&gt;"),
        ("a <!-- b --> c", "&lt;!-- b --&gt;"),
        ("<!-- a\nb -->", "&lt;!-- a\nb --&gt;"),
        (
            "<div><script>a()</script>",
            "&lt;script&gt;a()&lt;/script&gt;",
        ),
        ("a <b onclick=\"c()\">d</b>", "&lt;b onclick=\"c()\"&gt;d"),
        ("[//]: # (Check this)", "Check this"),
        ("a\n\n[^b]: Unmarked", "Unmarked"),
        ("a[^b]\n\n[^b]: One\n\n[^b]: Two", "Two"),
        ("a[^b]", "a[^b]"),
        ("> |a|\n> |-|\n> |`b|c` d|", "<td>`b|c` d</td>"),
        ("|a|\n|-|\n|b\\|c|", "<td>b|c</td>"),
        (
            "[a](src/b.rs)",
            "a <span class=\"markdown-target\">(src/b.rs)",
        ),
    ]);
}

#[test]
fn a_used_link_definition_is_not_shown() {
    let html = short("[a][B  c]\n\n[b C]: https://example.com");
    assert_eq!(html.matches("example.com").count(), 1, "{html}");
}

#[test]
fn a_mock_up_in_html_is_shown_as_code() {
    let html = short("<div style=\"color: red\">\n\n    <button>Go</button>\n</div>");
    assert!(html.starts_with("<pre") && html.contains("color"), "{html}");
    assert_eq!(html.matches("<pre").count(), 1);
}

#[test]
fn formulas_are_typeset_or_left_as_written() {
    assert_each_has(&[
        ("$x^2$", "<math><msup><mi>x</mi><mn>2</mn></msup></math>"),
        ("\\(x^2\\)", "<math><msup>"),
        ("$$\nx^2\n$$", "<math display=\"block\">"),
        ("\\[\nx^2\n\\]", "<math display=\"block\">"),
        ("```math\nx^2\n```", "<math display=\"block\">"),
        ("$\\nope{a*b*c}$", "<code>$\\nope{a*b*c}$</code>"),
        ("$5% + x$", "$5% + x$"),
        ("$HOME/$USER and ${a}:${b}", "$HOME/$USER and ${a}:${b}"),
        ("$5 for `$HOME`", "$5 for <code>$HOME</code>"),
        (
            "\\[**a**\\] \\(optional\\)",
            "[<strong>a</strong>] (optional)",
        ),
    ]);
}

#[test]
fn each_usual_type_of_diagram_is_drawn_with_its_source() {
    let sources = [
        "flowchart LR\n A[One<br>two] -->|yes| B{Three}",
        "sequenceDiagram\n A->>B: Hello",
        "classDiagram\n A <|-- B",
        "stateDiagram-v2\n [*] --> A",
        "erDiagram\n A ||--o{ B : has",
        "gantt\n dateFormat YYYY-MM-DD\n A :2026-01-01, 3d",
        "pie\n \"A\": 1\n \"B\": 2",
    ];
    for source in sources {
        let html = short(&format!("```mermaid\n{source}\n```"));
        assert!(html.contains("src=\"data:image/svg+xml;base64,"), "{html}");
        assert!(html.contains("<summary>Diagram source</summary><pre"));
    }
}

#[test]
fn a_diagram_that_is_not_drawn_says_why() {
    assert_each_has(&[
        ("```mermaid\ngraph TD\n A -->\n```", "shown as its source"),
        ("```mermaid\ngraph TD\n A -->\n```", "A --&gt;"),
        ("```mermaid\nmindmap\n a\n```", "Only flowcharts"),
        ("```mermaid\nnonsense\n```", "Only flowcharts"),
    ]);
}

#[test]
fn a_picture_is_shown_only_from_our_own_url() {
    let render = |markdown| to_html(markdown, &|path| Some(format!("/pictures/{path}")));
    let image = "<img alt=\"A\" src=\"/pictures/a.png\" loading=\"lazy\">";
    let button = "<button type=\"button\" class=\"picture\" aria-label=\"Enlarge A\">";
    assert!(render("![A](a.png)").contains(&format!("{button}{image}</button>")));
    assert!(render("[![A](a.png)](https://example.com)").contains(&format!("\">{image}</a>")));
    assert!(!render("[![A](a.png)](https://example.com)").contains("<button"));
    assert!(render("![](data:image/png;base64,AAAA)").contains("<img"));
    for absent in [
        "![A](https://example.com/a.png)",
        "![A](//example.com/a.png)",
        "<img alt=A src='HTTP://example.com/a.png'>",
        "![A](data:image/svg+xml;base64,AAAA)",
    ] {
        let html = render(absent);
        assert!(!html.contains("<img") && html.contains(">A <"), "{html}");
    }
}

#[test]
fn only_links_that_lead_outside_can_be_followed() {
    for markdown in [
        "[a](JaVaScRiPt:x())",
        "[a](/api/v1/questions)",
        "[a](data:text/html,b)",
        "<a href=\"java&#9;script:x()\">a</a>",
        "$\\href{https://example.com}{a}$",
    ] {
        assert!(!short(markdown).contains("<a"), "{markdown}");
    }
}

#[test]
fn raw_html_forges_no_attribute() {
    let tag =
        "<div id=main class=picture data-lines=9-9 data-line=9 style=top:0 role=alert>a</div>";
    let html = document(tag);
    let only = Regex::new("^<div data-lines=\"1-1\" id=\"md-\\w+-main\">a</div>\\s*$").unwrap();
    assert!(only.is_match(&html), "{html}");
}

#[test]
fn links_within_a_text_lead_to_ids_of_that_text_alone() {
    let text = "[a](#größe-1) b[^c] [d](#e)\n# Größe\n# Größe\n<a name=e></a>\n\n[^c]: f";
    let html = short(text);
    let other = short(&format!("{text}g"));
    let link = Regex::new("href=\"#([^\"]*)\"").unwrap();
    assert_eq!(link.find_iter(&html).count(), 4);
    for found in link.captures_iter(&html) {
        let id = format!("id=\"{}\"", &found[1]);
        assert!(html.contains(&id) && !other.contains(&id), "{id}: {html}");
    }
}
