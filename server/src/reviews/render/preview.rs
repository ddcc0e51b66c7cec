//! Builds the page that previews a component in a review's frame.
//!
//! The page runs an agent's code. Its content security policy keeps that harmless.

/// Gives the page no origin and no network, even if its address is opened outside the frame. A form
/// fires its `submit` event, but `form-action` keeps it from being sent. The pane's frame has the
/// same sandbox flags.
pub(crate) const POLICY: &str = "sandbox allow-scripts allow-forms allow-modals; \
    default-src 'none'; script-src 'unsafe-inline'; style-src 'unsafe-inline'; \
    img-src data: blob:; media-src data: blob:; font-src data:; form-action 'none'; \
    base-uri 'none'";

/// `bundle` is JSON, with the component's script and style.
pub(crate) fn component_page(bundle: &str) -> String {
    format!(
        "<!DOCTYPE html><html lang=\"en\"><meta name=\"viewport\" content=\"width=device-width\">\
         <title>Preview</title><style>body {{ font-family: system-ui, sans-serif }}</style>\
         <body><div id=\"root\"></div>\
         <script id=\"bundle\" type=\"application/json\">{}</script>\
         <script type=\"module\">{}</script>",
        bundle.replace('<', "\\u003c"),
        include_str!("preview.js"),
    )
}
