//! The bundler's scripts and lockfile, which the binary carries and writes into the cache.
//!
//! `bundle.mjs` is the entry. The `.mjs` files run in Node.js, and those in `frame` are bundled
//! with the component and run in the browser.

macro_rules! embed {
    ($($path:literal,)*) => {
        &[$(($path, include_str!($path))),*]
    };
}

/// Each file's path and text.
pub(super) const FILES: &[(&str, &str)] = embed![
    "assets.mjs",
    "build.mjs",
    "bundle.mjs",
    "classes.mjs",
    "component.mjs",
    "errors.mjs",
    "exports.mjs",
    "files.mjs",
    "frame/config-modules.js",
    "frame/mount.js",
    "frame/page.js",
    "frame/public-files.js",
    "frame/report.js",
    "frame/stand-ins/next-dynamic.js",
    "frame/stand-ins/next-font.js",
    "frame/stand-ins/next-image.js",
    "frame/stand-ins/next-link.js",
    "frame/stand-ins/next-navigation.js",
    "frame/stand-ins/node-paths.js",
    "frame/stand-ins/nothing.js",
    "frame/stand-ins/svg.js",
    "frame/stand-ins/t3-env.js",
    "frame/stand-ins/unavailable.js",
    "frame/tailwind3.js",
    "frame/tailwind4.js",
    "imports.mjs",
    "job.mjs",
    "package-lock.json",
    "package.json",
    "preview-code.mjs",
    "project.mjs",
    "stand-ins.mjs",
    "stylesheets.mjs",
    "tailwind.mjs",
    "tsconfig.mjs",
];
