//! Compiles the page to WASM. A host that uses cargo-leptos or trunk needs none of this.

use std::env;
use std::path::PathBuf;
use std::process::Command;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    for input in [
        "page",
        "../../front/src",
        "../../front/macros",
        "../../shared/src",
    ] {
        println!("cargo::rerun-if-changed={input}");
    }
    let out = PathBuf::from(env::var("OUT_DIR")?);
    // The outer cargo has locked its own target folder, so use the one that the plugin builds its
    // pane in.
    let target_dir = out.ancestors().nth(3).unwrap_or(&out).join("pane");
    let status = Command::new(env::var("CARGO")?)
        .args([
            "rustc",
            "--locked",
            "--package",
            "chat-host-page",
            "--crate-type",
            "cdylib",
        ])
        .args([
            "--target",
            "wasm32-unknown-unknown",
            "--profile",
            "wasm-dev",
        ])
        .envs(["CARGO_TARGET_DIR", "CARGO_BUILD_BUILD_DIR"].map(|name| (name, &target_dir)))
        .env_remove("CARGO_ENCODED_RUSTFLAGS")
        .env_remove("RUSTC_WORKSPACE_WRAPPER")
        .status()?;
    if !status.success() {
        return Err("the page's WASM build failed with the errors above".into());
    }
    let wasm = target_dir.join("wasm32-unknown-unknown/wasm-dev/chat_host_page.wasm");
    Ok(wasm_bindgen_cli_support::Bindgen::new()
        .input_path(wasm)
        .out_name("page")
        .web(true)?
        .generate(&out)?)
}
