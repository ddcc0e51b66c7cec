//! What a review needs to know about a text: its lines, its words and its pictures.

use regex_lite::Regex;

use super::{document, short};
use crate::markdown::{picture_paths, text_runs};

const TEXT: &str = "---
a: b
---

# Title

One `two
three` four[^n]

[^n]: Note

- five

- six
  seven

| h |
|---|
| c |

> quote

```js
code
```

<p>raw
text</p>
";

fn spellings() -> [String; 2] {
    let windows = format!("\u{feff}{}", TEXT.replace('\n', "\r\n"));
    [TEXT.into(), windows]
}

#[test]
fn each_block_of_a_document_has_its_lines() {
    let block = Regex::new("<(\\w+)[^>]* data-lines=\"([^\"]*)\"").unwrap();
    for text in spellings() {
        let html = document(&text);
        let found = block.captures_iter(&html);
        let found: Vec<_> = found.map(|at| format!("{} {}", &at[1], &at[2])).collect();
        let wanted = "pre 1-3, h2 5-5, p 7-8, ul 12-15, li 12-12, p 12-12, li 14-15, p 14-15, \
            table 17-19, tr 17-17, tr 19-19, blockquote 21-21, p 21-21, pre 23-25, p 27-28, \
            li 10-10, p 10-10";
        assert_eq!(found.join(", "), wanted);
    }
    assert!(!short(TEXT).contains("data-lines"));
}

#[test]
fn a_lone_carriage_return_does_not_count_as_a_line() {
    assert!(document("a\r\rb\n\nc").contains("data-lines=\"3-3\">c"));
}

#[test]
fn each_run_of_text_has_its_line() {
    for text in spellings() {
        let runs = text_runs(&text);
        let runs: Vec<_> = runs.iter().map(|(at, run)| format!("{at}:{run}")).collect();
        let wanted = "2:a: b|5:Title|7:One |7:two |8:three|8: four|8:[1]|10:Note|12:five|14:six|\
            15:seven|17:h|19:c|21:quote|24:code|27:raw|28:text";
        assert_eq!(runs.join("|"), wanted);
    }
}

#[test]
fn local_pictures_are_listed_once_each() {
    let text = "![](a%20b.png?raw=1#x) ![][r] <IMG src='c&amp;d.png'> ![](<a b.png>) \
        ![](https://example.com/e.png) ![](//example.com/e.png) `![](f.png)` \
        ![](file:///tmp/g.png) ![](data:image/png;base64,AAAA)\n\n[r]: ./r.png";
    let paths = ["a b.png", "./r.png", "c&d.png", "/tmp/g.png"];
    assert_eq!(picture_paths(text), paths);
}
