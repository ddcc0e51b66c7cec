//! Compiles the pane to WASM and joins its stylesheets, for `http::assets` to embed.

use std::error::Error;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};
use std::{env, fs};

use brotli::enc::BrotliEncoderParams;

type Result<T> = std::result::Result<T, Box<dyn Error>>;

const TARGET: &str = "wasm32-unknown-unknown";

const ICONS: [&str; 3] = ["icon.svg", "icon-192.png", "icon-512.png"];

/// An unoptimised pane's files are left uncompressed from this size on, since compressing its WASM
/// would slow every edit down.
const MAX_DEBUG_COMPRESSION_BYTES: usize = 1 << 20;

/// Settings of the host build that would break, or wrongly lint, the WASM build.
const HOST_ONLY_VARIABLES: [&str; 4] = [
    "RUSTFLAGS",
    "CARGO_ENCODED_RUSTFLAGS",
    "RUSTC_WORKSPACE_WRAPPER",
    "CLIPPY_ARGS",
];

fn main() -> ExitCode {
    match build_assets() {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("cannot build the Questions pane: {error}");
            ExitCode::FAILURE
        }
    }
}

fn build_assets() -> Result<()> {
    let root = PathBuf::from(required_env("CARGO_MANIFEST_DIR")?).join("..");
    let out = PathBuf::from(required_env("OUT_DIR")?);
    for input in [
        "front/src",
        "front/Cargo.toml",
        "front/macros",
        "shared/src",
        "shared/Cargo.toml",
        "style",
        "Cargo.lock",
    ] {
        println!("cargo::rerun-if-changed={}", root.join(input).display());
    }

    ensure_wasm_target()?;
    wasm_bindgen_cli_support::Bindgen::new()
        .input_path(compile_pane(&root, &out)?)
        .out_name("pane")
        .web(true)?
        .typescript(false)
        .remove_name_section(is_pane_optimised())
        .remove_producers_section(true)
        .generate(&out)?;
    let styles = join_stylesheets(&root.join("style"))?;
    let scoped = styles
        .replace(":root", ":scope")
        .replace("\nbody {", "\n:scope {");
    fs::write(
        out.join("embedded.css"),
        format!("@scope (.ask-user) {{\n{scoped}}}\n"),
    )?;
    fs::write(out.join("pane.css"), styles)?;
    for icon in ICONS {
        fs::copy(root.join("style").join(icon), out.join(icon))?;
    }

    let mut hash = crc32fast::Hasher::new();
    let built = ["pane.js", "pane_bg.wasm", "pane.css", "embedded.css"];
    for asset in built.into_iter().chain(ICONS) {
        let bytes = fs::read(out.join(asset))?;
        hash.update(&bytes);
        fs::write(out.join(format!("{asset}.br")), compress(&bytes)?)?;
    }
    println!("cargo::rustc-env=PANE_ASSET_HASH={:08x}", hash.finalize());
    Ok(())
}

/// The file in brotli, or nothing if it is to be served uncompressed.
fn compress(mut bytes: &[u8]) -> Result<Vec<u8>> {
    let mut compressed = Vec::new();
    if is_pane_optimised() || bytes.len() < MAX_DEBUG_COMPRESSION_BYTES {
        let params = BrotliEncoderParams {
            quality: if is_release() { 11 } else { 2 },
            ..Default::default()
        };
        brotli::BrotliCompress(&mut bytes, &mut compressed, &params)?;
    }
    Ok(compressed)
}

fn required_env(name: &str) -> Result<OsString> {
    env::var_os(name).ok_or_else(|| format!("cargo did not set {name}").into())
}

fn is_release() -> bool {
    env::var("PROFILE").is_ok_and(|profile| profile == "release")
}

fn is_pane_optimised() -> bool {
    is_release() || env::var_os("CARGO_FEATURE_RELEASE_PANE").is_some()
}

fn ensure_wasm_target() -> Result<()> {
    let output = Command::new(required_env("RUSTC")?)
        .args(["--print", "target-libdir", "--target", TARGET])
        .output()?;
    if Path::new(String::from_utf8(output.stdout)?.trim()).is_dir() {
        return Ok(());
    }
    println!(
        "cargo::warning=the {TARGET} target was missing, so this build ran \
         `rustup target add {TARGET}`"
    );
    match Command::new("rustup")
        .args(["target", "add", TARGET])
        .status()
    {
        Ok(status) if status.success() => Ok(()),
        _ => Err(format!(
            "the {TARGET} target is missing and could not be added. Run \
             `rustup target add {TARGET}` (without rustup, install your Rust distribution's \
             rust-std-{TARGET}), then build again."
        )
        .into()),
    }
}

fn compile_pane(root: &Path, out: &Path) -> Result<PathBuf> {
    // The cargo that runs this script has locked its target folder, so the pane needs another.
    // It is beside `build/`, where check, clippy and build can all share it.
    let target_dir = out.ancestors().nth(3).unwrap_or(out).join("pane");
    let profile = if is_pane_optimised() {
        "wasm-release"
    } else {
        "wasm-dev"
    };
    let mut cargo = Command::new(required_env("CARGO")?);
    cargo
        .current_dir(root)
        .args([
            "rustc",
            "--locked",
            "--package",
            "ask-user-front",
            "--lib",
            "--crate-type",
            "cdylib",
        ])
        .args([
            "--features",
            "standalone",
            "--target",
            TARGET,
            "--profile",
            profile,
        ])
        .env("CARGO_TARGET_DIR", &target_dir)
        .env("CARGO_BUILD_BUILD_DIR", &target_dir);
    for name in HOST_ONLY_VARIABLES {
        cargo.env_remove(name);
    }
    if !cargo.status()?.success() {
        return Err("its WASM build failed with the errors above".into());
    }
    Ok(target_dir
        .join(TARGET)
        .join(profile)
        .join("ask_user_front.wasm"))
}

/// Tokens and base rules first, so that a component's rule wins a tie.
fn join_stylesheets(style: &Path) -> Result<String> {
    let mut components = fs::read_dir(style.join("components"))?
        .map(|entry| Ok(entry?.path()))
        .collect::<Result<Vec<_>>>()?;
    components.retain(|path| path.extension().is_some_and(|extension| extension == "css"));
    components.sort();
    let stylesheets = [style.join("tokens.css"), style.join("base.css")]
        .into_iter()
        .chain(components);
    stylesheets
        .map(|path| Ok(fs::read_to_string(path)?))
        .collect()
}
