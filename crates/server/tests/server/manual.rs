//! The manual's table of tools is written from their declarations.

use std::fmt::Write;

use trust::Tool;

const PAGE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../docs/tools.md");
const START: &str = "<!-- generated: start -->\n";
const END: &str = "<!-- generated: end -->\n";

fn tables() -> String {
    let mut tools = String::from("| Tool | Tier | Switch | Does |\n|---|---|---|---|\n");
    let mut arguments = String::from("| Tool | Argument | Type | Meaning |\n|---|---|---|---|\n");
    for tool in Tool::ALL {
        let (name, declared) = (tool.name(), tool.declaration());
        let switch = declared.switch.map_or("", |switch| switch.label());
        writeln!(tools, "| `{name}` | {:?} | {switch} | {} |", declared.tier, declared.description).unwrap();
        for each in declared.arguments {
            let kind = format!("{}{}", each.json_type, if each.required { ", required" } else { "" });
            writeln!(arguments, "| `{name}` | `{}` | {kind} | {} |", each.name, each.description).unwrap();
        }
    }
    format!("\n## Tools\n\n{tools}\n## Arguments\n\n{arguments}\n")
}

#[test]
fn the_page_of_tools_is_up_to_date() {
    let page = std::fs::read_to_string(PAGE).unwrap();
    let (before, after) = (page.split_once(START).unwrap().0, page.split_once(END).unwrap().1);
    let current = format!("{before}{START}{}{END}{after}", tables());
    if std::env::var_os("UPDATE_DOCS").is_some() {
        std::fs::write(PAGE, &current).unwrap();
    }
    let is_current = std::fs::read_to_string(PAGE).unwrap() == current;
    assert!(is_current, "rewrite docs/tools.md with: UPDATE_DOCS=1 cargo test -p nightwarden-server manual");
}
