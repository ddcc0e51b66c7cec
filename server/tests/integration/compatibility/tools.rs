//! Checks that each release's tools are still offered, and take the input that they took.

use serde_json::{Value, json};

use super::schema::{Comparison, Direction};
use super::{Breaks, assert_unbroken, items, read_json, releases};
use crate::support::agent::Agent;
use crate::support::api::send;
use crate::support::binary::Machine;
use crate::support::host::Host;

#[tokio::test]
async fn every_released_tool_is_kept_over_http() {
    let host = Host::start().await;
    let request = host.request(reqwest::Method::GET, "/api/v1/tools");
    let today = send(request.bearer_auth(&host.agent)).await.ok();
    assert_tools_kept("http-tools.json", &today["tools"]);
}

#[tokio::test]
async fn every_released_tool_is_kept_over_mcp() {
    let machine = Machine::new();
    let (mut agent, _) = Agent::start(&machine, "test", &[]).await;
    let today = agent.request("tools/list", json!({})).await;
    assert_tools_kept("mcp-tools.json", &today["result"]["tools"]);
}

fn assert_tools_kept(fixture_name: &str, today: &Value) {
    for release in releases() {
        let fixture = release.join(fixture_name);
        assert_unbroken(&fixture, &tool_breaks(&read_json(&fixture), today));
    }
}

fn tool_breaks(old_tools: &Value, new_tools: &Value) -> Breaks {
    let mut breaks = Breaks::new();
    for old in items(old_tools) {
        let name = old["name"].as_str().unwrap();
        let Some(new) = items(new_tools).iter().find(|new| new["name"] == name) else {
            breaks.push(format!("{name}: is gone"));
            continue;
        };
        for (key, direction) in [
            ("inputSchema", Direction::Request),
            ("outputSchema", Direction::Reply),
        ] {
            let comparison = Comparison {
                old_document: &old[key],
                new_document: &new[key],
                direction,
            };
            breaks.extend(comparison.breaks(name, &old[key], &new[key]));
        }
    }
    breaks
}

mod tests {
    use super::*;

    #[test]
    fn an_added_tool_is_harmless() {
        let new = json!([{"name": "notify"}, {"name": "ask", "description": "Reworded"}]);
        assert_eq!(tool_breaks(&json!([{"name": "ask"}]), &new), Breaks::new());
    }

    #[test]
    fn a_renamed_tool_is_reported() {
        let breaks = tool_breaks(&json!([{"name": "ask"}]), &json!([{"name": "query"}]));
        assert_eq!(breaks, ["ask: is gone"]);
    }

    #[test]
    fn a_newly_required_input_is_reported() {
        let new = json!([{"name": "ask", "inputSchema": {"required": ["title"]}}]);
        let breaks = tool_breaks(&json!([{"name": "ask"}]), &new);
        assert_eq!(breaks, ["ask.title: is now required"]);
    }
}
