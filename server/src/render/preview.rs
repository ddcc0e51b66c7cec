//! The document in a review's frame. It runs an agent's code, so its policy is what keeps that harmless.

/// No origin, no network, and no forms, even if the address is opened by itself.
pub(crate) const POLICY: &str = "sandbox allow-scripts; default-src 'none'; script-src 'unsafe-inline'; \
    style-src 'unsafe-inline'; img-src data: blob:; media-src data: blob:; font-src data:; form-action 'none'; \
    base-uri 'none'";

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
