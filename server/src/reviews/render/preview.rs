//! Builds the page that previews a component or an HTML file in a review's frame.
//!
//! The page runs an agent's code. Its content security policy keeps that harmless.

/// Gives the page no origin and no network, even if its address is opened outside the frame. A form
/// fires its `submit` event, but `form-action` keeps it from being sent. The pane's frame has the
/// same sandbox flags.
pub(crate) const POLICY: &str = "sandbox allow-scripts allow-forms allow-modals; \
    default-src 'none'; script-src 'unsafe-inline'; style-src 'unsafe-inline'; \
    img-src data: blob:; media-src data: blob:; font-src data:; form-action 'none'; \
    base-uri 'none'";

const SCRIPT: &str = include_str!("preview.js");

/// `bundle` is JSON, with the component's script and style.
pub(crate) fn component_page(bundle: &str) -> String {
    // The font is in the first layer, so that any rule of the component's overrides it.
    format!(
        "<!DOCTYPE html><html lang=\"en\"><meta name=\"viewport\" content=\"width=device-width\">\
         <title>Preview</title>\
         <style>@layer preview {{ html {{ font-family: system-ui, sans-serif }} }}</style>\
         <body><div id=\"root\"></div>\
         <script id=\"bundle\" type=\"application/json\">{}</script>\
         <script>{SCRIPT}</script>",
        bundle.replace('<', "\\u003c"),
    )
}

/// A reviewed HTML file, with our script before any of its own.
pub(crate) fn html_page(content: &str) -> String {
    // A browser ignores a doctype that comes after a script, and lays the page out differently.
    let rest = after_doctype(content).unwrap_or(content);
    let doctype = content.strip_suffix(rest).unwrap_or_default();
    format!("{doctype}<script>{SCRIPT}</script>{rest}")
}

/// What follows the doctype, if only space, comments and an XML declaration come before it.
fn after_doctype(content: &str) -> Option<&str> {
    let mut rest = content.trim_start_matches('\u{feff}');
    loop {
        rest = rest.trim_ascii_start();
        if rest.starts_with("<!--") {
            rest = rest.split_once("-->")?.1;
        } else if rest.starts_with("<?") {
            rest = rest.split_once('>')?.1;
        } else if rest.get(..9)?.eq_ignore_ascii_case("<!doctype") {
            return Some(rest.split_once('>')?.1);
        } else {
            return None;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_script_goes_after_the_doctype_and_before_all_else() {
        let cases = [
            ("<!DOCTYPE html>", "<p>a"),
            ("\u{feff}\n<!-- a > b --> <!doctype html>", "\n<html>"),
            ("<?xml version=\"1.0\"?><!DOCTYPE html>", ""),
            ("", "<p>a</p><!DOCTYPE html>"),
            ("", "<!-- never closed"),
            ("", "ééééé"),
            ("", ""),
        ];
        for (before, after) in cases {
            let expected = format!("{before}<script>{SCRIPT}</script>{after}");
            assert_eq!(html_page(&format!("{before}{after}")), expected);
        }
    }
}
