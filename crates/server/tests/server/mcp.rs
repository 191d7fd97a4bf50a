//! What MCP clients see, in each revision.

use std::time::Duration;

use serde_json::{Value, json};
use trust::Tool;

use crate::harness::{Agent, NEWEST_REVISION, REVISIONS, Served, assert_has};

async fn tools(served: &Served, agent: &Agent, revision: &str) -> Vec<Value> {
    served.rpc(agent, revision, "tools/list", json!({})).await.ok()["result"]["tools"]
        .as_array()
        .unwrap()
        .clone()
}

#[tokio::test(start_paused = true)]
async fn each_revision_opens_with_the_key_lines_of_the_rules() {
    let served = Served::claimed().await;
    let agent = served.agent("Scout", "watch").await;
    let rules = served.tool(&agent, "explain_rig", json!({})).await["rules"].take();
    for revision in REVISIONS {
        let hello = json!({"protocolVersion": revision, "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}});
        let (method, params, version) = match revision {
            NEWEST_REVISION => ("server/discover", json!({}), "supportedVersions"),
            _ => ("initialize", hello, "protocolVersion"),
        };
        let opening = served.rpc(&agent, revision, method, params).await.ok()["result"].take();
        assert!(opening[version].to_string().contains(revision), "{opening}");
        let instructions = opening["instructions"].as_str().unwrap();
        assert!(instructions.len() < 2000);
        let key_lines: Vec<_> = instructions.split("\n- ").skip(1).collect();
        assert!(key_lines[0].contains("explain_rig") && key_lines.len() == rules.as_array().unwrap().len());
        for (index, key_line) in key_lines.iter().enumerate() {
            assert!(rules[index].as_str().unwrap().starts_with(key_line), "{key_line}");
        }
    }
}

#[tokio::test(start_paused = true)]
async fn every_agent_gets_the_same_tools_in_every_revision() {
    let served = Served::claimed().await;
    let expected = tools(&served, &served.agent("First", "watch").await, NEWEST_REVISION).await;
    assert_eq!(expected.len(), Tool::ALL.len());
    for trust in ["watch", "ask", "autopilot"] {
        let agent = served.agent(trust, trust).await;
        served.owner("PATCH", &agent.path).json(json!({"switches": {"filters": false}})).await.ok();
        for revision in REVISIONS {
            assert_eq!(tools(&served, &agent, revision).await, expected);
        }
    }
}

#[tokio::test(start_paused = true)]
async fn schemas_are_flat_with_one_scalar_type_a_field() {
    let served = Served::claimed().await;
    let has_only = |object: &Value, names: &[&str]| {
        object.as_object().unwrap().keys().all(|key| names.contains(&&**key))
    };
    for tool in tools(&served, &served.agent("Scout", "watch").await, NEWEST_REVISION).await {
        let schema = &tool["inputSchema"];
        assert!(
            schema["type"] == "object" && has_only(schema, &["type", "properties", "required"]),
            "{tool}"
        );
        assert!(tool.get("outputSchema").is_none(), "{tool}");
        for field in schema["properties"].as_object().unwrap().values() {
            assert!(
                ["string", "number", "integer", "boolean"].iter().any(|scalar| field["type"] == *scalar),
                "{tool}"
            );
            assert!(has_only(field, &["type", "description"]), "{tool}");
        }
        assert_eq!(
            tool["annotations"]["readOnlyHint"],
            schema["properties"].get("reason").is_none(),
            "{tool}"
        );
    }
}

#[tokio::test(start_paused = true)]
async fn each_result_comes_as_an_object_and_as_its_text_and_refusals_are_errors() {
    let served = Served::claimed().await;
    let agent = served.agent("Scout", "watch").await;
    for (revision, tool) in
        REVISIONS.iter().flat_map(|revision| Tool::ALL.iter().map(move |tool| (revision, tool)))
    {
        let result =
            served.rpc(&agent, revision, "tools/call", json!({"name": tool.name()})).await.ok()["result"]
                .take();
        let (object, text) = (&result["structuredContent"], result["content"][0]["text"].as_str().unwrap());
        assert!(object.is_object() && *object == serde_json::from_str::<Value>(text).unwrap(), "{result}");
        assert_eq!(result["isError"], object["status"] == "refused", "{result}");
        assert_eq!(
            object["code"] == "watch_only",
            tool.declaration().tier != trust::Tier::Observe,
            "{result}"
        );
    }
}

#[tokio::test(start_paused = true)]
async fn readings_have_the_promised_fields() {
    let served = Served::claimed().await;
    let agent = served.agent("Scout", "ask").await;
    assert_eq!(served.tool(&agent, "explain_rig", json!({})).await["trust"], "ask");
    let mount = served.tool(&agent, "get_mount_state", json!({})).await;
    assert_has(&mount, &["pier_side", "parked", "tracking", "slewing", "busy"]);
    let target = served.tool(&agent, "check_target_visibility", json!({"target": "M81"})).await;
    assert_has(&target, &["transit_utc", "hours_above_30_in_darkness", "moon_distance_degrees"]);
    assert_eq!(served.owner("GET", "/api/visibility?target=M81").await.ok(), target);
    for reading in [mount, target] {
        assert_has(&reading, &["ra_hours", "dec_degrees", "altitude_degrees", "azimuth_degrees"]);
    }
}

#[tokio::test(start_paused = true)]
async fn numbers_and_booleans_may_come_as_strings() {
    let served = Served::unparked().await;
    let agent = served.agent("Scout", "ask").await;
    let typed = json!({"ra_hours": 9.5, "dec_degrees": 69, "skip_centering": true});
    let quoted = json!({"target": "", "ra_hours": "9.5", "dec_degrees": "69", "skip_centering": "true"});
    let first = served.tool(&agent, "slew_to_target", typed).await;
    assert_eq!(first["status"], "waiting");
    assert_eq!(served.tool(&agent, "slew_to_target", quoted).await, first);
    let page = served.tool(&agent, "read_session_journal", json!({"limit": "2", "cursor": ""})).await;
    assert_eq!(page["entries"].as_array().unwrap().len(), 2);
}

#[tokio::test(start_paused = true)]
async fn no_call_waits_more_than_25_seconds() {
    let served = Served::unparked().await;
    let agent = served.agent("Scout", "ask").await;
    served.ask_to_slew(&agent).await;
    let poll = served.tool(&agent, "get_approval_status", json!({"wait_seconds": "3600"}));
    assert_eq!(tokio::time::timeout(Duration::from_secs(25), poll).await.unwrap()["status"], "waiting");
}

#[tokio::test(start_paused = true)]
async fn only_an_agents_key_in_the_authorization_header_is_accepted() {
    let served = Served::claimed().await;
    let key = served.agent("Scout", "watch").await.key;
    let list = json!({"jsonrpc": "2.0", "id": 1, "method": "tools/list"});
    for call in [
        served.mcp("/mcp"),
        served.mcp(&format!("/mcp?key={key}&access_token={key}")),
        served.mcp("/mcp").bearer(&served.token),
        served.mcp("/mcp").header("cookie", &format!("nightwarden_session={}", served.token)),
    ] {
        let answer = call.json(list.clone()).await;
        answer.assert_problem(401, "Authorization: Bearer KEY");
        assert!(answer.headers["www-authenticate"].to_str().unwrap().starts_with("Bearer "));
    }
    served.mcp("/mcp").header("authorization", &format!("bearer  {key}")).json(list).await.ok();
}

#[tokio::test(start_paused = true)]
async fn the_guide_is_also_a_resource_and_a_prompt() {
    let served = Served::claimed().await;
    let agent = served.agent("Scout", "watch").await;
    let ask = async |method, params| served.rpc(&agent, "2025-11-25", method, params).await.json();
    let uri = &ask("resources/list", json!({})).await["result"]["resources"][0]["uri"];
    let name = &ask("prompts/list", json!({})).await["result"]["prompts"][0]["name"];
    let guide = &ask("resources/read", json!({"uri": uri})).await["result"]["contents"][0]["text"];
    assert!(trust::guide::rules().iter().all(|rule| guide.as_str().unwrap().contains(rule)));
    assert_eq!(
        &ask("prompts/get", json!({"name": name})).await["result"]["messages"][0]["content"]["text"],
        guide
    );
    assert_eq!(ask("resources/read", json!({"uri": "nightwarden://other"})).await["error"]["code"], -32002);
    assert_eq!(ask("prompts/get", json!({"name": "other"})).await["error"]["code"], -32602);
}
