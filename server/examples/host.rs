//! A host that mounts the plugin at /ask and asks one question in process.

use ask_user::{AskUser, CallOptions};
use serde_json::json;

#[tokio::main]
async fn main() -> Result<(), Box<dyn std::error::Error>> {
    let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await?;
    let plugin = AskUser::builder()
        .workspace_root(".")
        .session_id("main".parse()?)
        .base_path("/ask")
        .public_url(format!("http://{}", listener.local_addr()?))
        .build()
        .await?;
    let app = axum::Router::new().nest("/ask", plugin.router());
    tokio::spawn(axum::serve(listener, app).into_future());
    println!("Sign in at {}", plugin.sign_in_link(None).await?);

    // A real host gives its model `plugin.tools().definitions()` and `plugin.system_prompt()`, and
    // passes on the calls that the model makes.
    let input = json!({"title": "Ship it?", "schema": {"wireVersion": 1, "fields": [
        {"type": "checkbox", "name": "ship", "label": "Ship today"},
    ]}});
    let result = plugin
        .tools()
        .call("ask_user", input, CallOptions::default())
        .await?;
    println!("{}", result.text);
    Ok(())
}
