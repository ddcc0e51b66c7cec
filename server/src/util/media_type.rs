//! Tells pictures from other files, by their bytes.

/// What every current browser shows, and what cannot hold a script.
const RASTER_TYPES: [&str; 5] = [
    "image/png",
    "image/jpeg",
    "image/gif",
    "image/webp",
    "image/avif",
];

/// An SVG's root element comes within this many bytes, after any declarations and comments.
const SVG_START_BYTES: usize = 4_096;

pub(crate) fn of_raster_picture(bytes: &[u8]) -> Option<&'static str> {
    let found = infer::get(bytes)?.mime_type();
    RASTER_TYPES.contains(&found).then_some(found)
}

/// An SVG can hold scripts, so serve it only under a policy that forbids them.
pub(crate) fn of_picture(bytes: &[u8]) -> Option<&'static str> {
    let start = String::from_utf8_lossy(&bytes[..bytes.len().min(SVG_START_BYTES)]);
    let start = start.trim_start_matches('\u{feff}').trim_start();
    let openings = ["<svg", "<?xml", "<!--", "<!DOCTYPE svg"];
    let is_svg = start.contains("<svg") && openings.iter().any(|text| start.starts_with(text));
    of_raster_picture(bytes).or(is_svg.then_some("image/svg+xml"))
}
