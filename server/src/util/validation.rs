//! Turns `validator`'s errors into the project's own.

use ask_user_shared::Issue;
use validator::ValidationErrors;

/// `validator`'s name for a rule about the struct as a whole.
const WHOLE_STRUCT: &str = "__all__";

/// One issue for each failed rule, with the Rust field's name as its path.
pub(crate) fn issues(errors: &ValidationErrors) -> Vec<Issue> {
    let mut issues = Vec::new();
    for (field, errors) in errors.field_errors() {
        let path = if field == WHOLE_STRUCT { "" } else { &field };
        for error in errors {
            issues.push(Issue::new(path, error.to_string()));
        }
    }
    issues.sort_by(|left, right| left.path.cmp(&right.path));
    issues
}
