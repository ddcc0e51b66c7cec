//! Turns `validator`'s errors into the project's own.

use ask_user_shared::Issue;
use validator::ValidationErrors;

/// One issue for each failed rule, with the Rust field's name as its path.
pub(crate) fn issues(errors: &ValidationErrors) -> Vec<Issue> {
    let mut issues: Vec<Issue> = (errors.field_errors().into_iter())
        .flat_map(|(field, errors)| {
            // This is `validator`'s name for a rule about the struct as a whole.
            let path = if field == "__all__" {
                String::new()
            } else {
                field.into_owned()
            };
            errors
                .iter()
                .map(move |error| Issue::new(&path, error.to_string()))
        })
        .collect();
    issues.sort_by(|left, right| left.path.cmp(&right.path));
    issues
}
