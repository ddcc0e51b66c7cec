//! The document in a review's frame. It runs an agent's code, so its policy is what keeps that harmless.

/// No origin and no network, even if the address is opened by itself. A form fires its `submit` event, and
/// `form-action` stops it there. The pane's frame has the same sandbox flags.
pub(crate) const POLICY: &str = "sandbox allow-scripts allow-forms allow-modals; default-src 'none'; \
    script-src 'unsafe-inline'; style-src 'unsafe-inline'; img-src data: blob:; media-src data: blob:; \
    font-src data:; form-action 'none'; base-uri 'none'";

/// `bundle` is JSON.
pub(crate) fn component_page(bundle: &str) -> String {
    format!(
        "<!DOCTYPE html><html lang=\"en\"><meta name=\"viewport\" content=\"width=device-width\"><title>Preview</title>\
         <style>body {{ font-family: system-ui, sans-serif }}</style><body><div id=\"root\"></div>\
         <script id=\"bundle\" type=\"application/json\">{}</script><script type=\"module\">{}</script>",
        bundle.replace('<', "\\u003c"),
        include_str!("preview.js"),
    )
}
