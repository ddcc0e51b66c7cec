//! No input makes a repair panic, or give a form that is not valid.

use ask_user_shared::FormInput;
use proptest::prelude::*;
use serde_json::{Value, json};

fn arbitrary_input() -> impl Strategy<Value = Value> {
    const WORDS: &str = "title schema fields questions question options choices label value name \
        type items enum message header default multiple required properties input radio yesno \
        [\"a\"] {\"label\":1} ['a true";
    let word = || {
        prop::sample::select(
            WORDS
                .split(' ')
                .chain([""])
                .map(String::from)
                .collect::<Vec<_>>(),
        )
    };
    let leaf = prop_oneof![
        Just(Value::Null),
        any::<bool>().prop_map(Value::from),
        (0..3).prop_map(Value::from),
        word().prop_map(Value::from)
    ];
    leaf.prop_recursive(6, 80, 5, move |inner| {
        prop_oneof![
            prop::collection::vec(inner.clone(), 0..4).prop_map(Value::from),
            prop::collection::vec((word(), inner), 0..6).prop_map(Value::from_iter),
        ]
    })
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 3000,
        rng_seed: prop::test_runner::RngSeed::Fixed(3),
        failure_persistence: None,
        ..Default::default()
    })]

    #[test]
    fn any_input_becomes_a_valid_form_or_a_refusal_with_reasons(input in arbitrary_input()) {
        for read in [FormInput::read_loose, FormInput::read_loose_questions] {
            match read(input.clone()) {
                // A form that was made from a JSON Schema is only ever input as that schema.
                Ok(read) if read.input.form.schema.source.is_some() => {}
                Ok(read) => prop_assert_eq!(
                    FormInput::read(&json!(read.input.form)).map(|again| again.form),
                    Ok(read.input.form)
                ),
                Err(issues) => prop_assert!(!issues.is_empty()),
            }
        }
    }
}
