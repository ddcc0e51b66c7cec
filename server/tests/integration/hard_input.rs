//! Input that a model or its host has garbled: leaked markup, wrappers and almost-JSON.

use ask_user::shared::{ApprovalInput, FormInput, ReviewInput, ReviewKind};
use serde_json::{Value, json};

use crate::support::api::each;
use crate::support::host::Host;

#[tokio::test]
async fn each_case_gives_its_labelled_form_or_names_its_cause() {
    let host = Host::start().await;
    for line in include_str!("fixtures/hard-inputs.jsonl").lines() {
        let case: Value = serde_json::from_str(line).unwrap();
        let id = &case["id"];
        let tool = format!("{}?wait=0", case["tool"].as_str().unwrap());
        let reply = host.tool(&tool, case["input"].clone()).await;
        // These may be refused or repaired, and each has one reading.
        let must_be_repaired = case["fields"].is_array() && id != "extra";
        if !must_be_repaired {
            let error = reply.refused(400, "ASK_USER_SCHEMA_INVALID");
            let cause = regex_lite::Regex::new(case["refusal"].as_str().unwrap()).unwrap();
            assert!(
                cause.is_match(error["issues"][0]["message"].as_str().unwrap()),
                "{id}: {error}"
            );
            continue;
        }
        assert_eq!(reply.status, 200, "{id}: {}", reply.body);
        let question = host.reread(&reply.body).await;
        let describe = |field: &Value| {
            let options = each(field["options"].as_array().into_iter().flatten(), "label");
            json!({"kind": if options.is_empty() { "text" } else { "one" }, "options": options})
        };
        let fields: Value = question["schema"]["fields"]
            .as_array()
            .unwrap()
            .iter()
            .map(describe)
            .collect();
        assert_eq!(fields, case["fields"], "{id}");
        for text in case["lacks"].as_array().into_iter().flatten() {
            assert!(
                !question.to_string().contains(text.as_str().unwrap()),
                "{id}: {question}"
            );
        }
    }
}

fn shown_context(context: &str) -> String {
    let input = json!({"title": "T", "context": context, "fields": [{"label": "A"}]});
    FormInput::read_loose(input)
        .unwrap()
        .input
        .form
        .context
        .unwrap()
}

/// The issues of a refused input, each as `path: message`.
fn refusal(input: Value) -> Vec<String> {
    let issues = FormInput::read_loose(input).unwrap_err();
    issues.iter().map(ToString::to_string).collect()
}

#[test]
fn text_that_is_about_markup_or_escapes_stays_as_it_is() {
    for context in [
        "Add the missing </context>",
        "It ends with `x</context>`",
        "```xml\nx</context>\n</invoke>\n```",
        "<context>a</context>",
        "a</context></beans>",
        "a</context><img src=x>b",
        "a</context><body>b</body>",
        "<invoke>\n<parameter name=\"a\">1</parameter>\n</invoke>",
        "Should I use <parameter name=\"a\"> here?",
        "Add this line:\n<parameter name=\"x\"> and note that it deletes all data.",
        r"Split on /\n\n/ or on /\t/?",
        r"Use the pattern \r\n|\n here",
        "Fails on x</parameter> and then goes on.",
        r"Save it in C:\new\name.txt",
        r"Done.\nSee C:\Users",
        r"Join them with \n\n between",
        r"Split on `a\n\nb`",
        r#"It prints "a\nb""#,
    ] {
        assert_eq!(shown_context(context), context);
    }
}

#[test]
fn doubly_escaped_text_gets_its_lines_and_quotes_back() {
    assert_eq!(
        shown_context(r#"Found:\n- \"a\" in C:\\new\n- b"#),
        "Found:\n- \"a\" in C:\\new\n- b"
    );
}

#[test]
fn reviewed_content_is_never_changed() {
    let read = |content: &str| {
        ReviewInput::read_loose(
            ReviewKind::File,
            json!({"filePath": "a.xml", "content": content}),
        )
    };
    for content in [
        r"a\n\n- b",
        "<entry>\n<content>a</content>",
        "a</content>",
        "\n<parameter name=\"a\">1</parameter>\n",
    ] {
        assert_eq!(read(content).unwrap().repairs, [""; 0], "{content}");
    }
    assert_eq!(
        read("a\n</content>\n</invoke>").unwrap_err()[0].path,
        "content"
    );
}

#[test]
fn json_content_keeps_the_order_of_its_keys() {
    let read = |content: Value| {
        ReviewInput::read_loose(
            ReviewKind::File,
            json!({"filePath": "a.json", "content": content}),
        )
        .unwrap()
        .input
    };
    assert_eq!(
        read(json!({"z": 1, "a": 2})),
        read(json!("{\n  \"z\": 1,\n  \"a\": 2\n}\n"))
    );
}

#[test]
fn an_argument_named_item_is_no_wrapper() {
    let input = json!({"title": "Buy?", "arguments": {"item": ["tea"]}});
    let approval = ApprovalInput::read_loose(input).unwrap().input.approval;
    assert_eq!(json!(approval.arguments), json!({"item": ["tea"]}));
}

#[test]
fn a_parameter_that_is_given_twice_is_refused() {
    let input =
        json!({"question": "Q?</question>\n<parameter name=\"options\">[\"a\"]", "options": ["b"]});
    assert!(refusal(input)[0].contains("Is given twice"));
}

#[test]
fn json_with_something_missing_is_refused_with_its_cause() {
    for (text, cause) in [
        (r#"[{"question": "Q?", "choices": ["a", "b"]"#, "cut off"),
        (r#"[{"question": "Q?", "choices":"#, "cut off"),
        ("[{'question': 'Q?', 'choices': ['a', 'b", "cut off"),
        (
            r#"[{"question": "Q?", "choices": ["a" "b"]}]"#,
            "line 1, column 36",
        ),
        (r#"[{"question": "Use "a"?"}]"#, "line 1, column"),
    ] {
        let issues = refusal(json!({"questions": text}));
        assert!(
            issues.len() == 1 && issues[0].starts_with("questions: ") && issues[0].contains(cause),
            "{text}: {issues:?}"
        );
    }
}

#[test]
fn a_text_that_may_be_one_option_is_not_split() {
    for options in [
        "Yes, but later",
        "cat f | grep x | wc -l",
        "1) a 2) b",
        "Stop; keep the data",
        "a, b; c; d",
    ] {
        let issues = refusal(json!({"question": "Q?", "options": options}));
        assert!(
            issues[0].starts_with("options: Must be a list"),
            "{issues:?}"
        );
    }
}

#[test]
fn an_issue_is_at_a_path_that_the_caller_sent() {
    let long = "x".repeat(5_000);
    for (input, path) in [
        (
            json!({"question": "Q?", "options": ["a", long]}),
            "options[1]",
        ),
        (
            json!({"input": {"title": "T", "fields": [{"label": "A", "help": long}]}}),
            "input.fields[0].help",
        ),
        (
            json!({"title": "T", "form": [null, {"question": long, "name": "a"}]}),
            "form[1].question",
        ),
        (
            json!({"title": "T", "schema": {"fields": {"db": {"choices": ["a", "a"]}}}}),
            "schema.fields.db.choices[1]",
        ),
        (
            json!({"questions": {"item": {"question": "Q?", "secret": true}}}),
            "questions.item",
        ),
        (
            json!({"title": "T", "type": "object", "properties": {"a": {"writeOnly": true}}}),
            "properties.a",
        ),
    ] {
        assert_eq!(FormInput::read_loose(input).unwrap_err()[0].path, path);
    }
}

#[test]
fn each_way_to_garble_two_choices_gives_them() {
    for input in [
        json!({"question": r#"Q?</arg_value><arg_key>choices</arg_key><arg_value>["a","b"]</arg_value></tool_call>"#}),
        json!({"question": "Q?</｜DSML｜parameter>\n<｜DSML｜parameter name=\"choices\" string=\"false\">[\"a\",\"b\"]"}),
        json!({"question": "Q?</question>\n<choices>[\"a\",\"b\"]</choices>"}),
        json!({"question": "Q?", "option1": "a", "option2": "b"}),
        json!({"question": "Q?", "choices": [{"item": "a"}, {"item": "b"}]}),
        json!({"questions": r#"[{\"question\": \"Q?\", \"choices\": [\"a\", \"b\"]}]"#}),
        json!({"questions": "[{'question': 'Q?', 'helpText': None, 'choices': ['a', 'b']}]"}),
    ] {
        let form = FormInput::read_loose(input.clone()).unwrap().input.form;
        let field = &form.schema.fields[0];
        let labels: Vec<&str> = field
            .options()
            .iter()
            .map(|option| option.caption())
            .collect();
        assert_eq!((field.caption(), labels), ("Q?", vec!["a", "b"]), "{input}");
    }
}

#[test]
fn markup_that_cannot_be_read_never_becomes_an_option() {
    for (choices, cause) in [
        (
            json!("<suggest>a</suggest><suggest>b"),
            "choices: Is a list of tags that is cut off",
        ),
        (
            json!(["Yes", "No</parameter>\n</invoke>"]),
            "choices[1]: Ends in the markup of a tool call",
        ),
    ] {
        let issues = refusal(json!({"question": "Q?", "choices": choices}));
        assert!(issues[0].starts_with(cause), "{issues:?}");
    }
}
