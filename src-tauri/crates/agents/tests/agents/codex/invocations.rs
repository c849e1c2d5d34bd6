use reprise_agents::Assignment;
use reprise_core::flow::{Flow, Permissions};
use reprise_core::{Duty, SprintPhase};
use serde_json::{Value, json};

use super::Site;
use crate::invocations::assignment;

fn line(site: &mut Site, assignment: Assignment) -> String {
    let args = site.invoke(assignment).unwrap().args.join(" ");
    args.replace(site.home.path().to_str().unwrap(), "~").replace('\\', "/")
}

#[test]
fn each_permission_becomes_a_sandbox_that_reaches_git_and_the_reports() {
    let mut site = Site::new();
    site.append("worktree/.git", "gitdir: ../repo/.git/worktrees/a\n");
    site.append("repo/.git/worktrees/a/commondir", "../..\n");
    site.append("cache/file", "");
    let allow = ["~/cache", "~/cache/file", "npm test"].map(str::to_owned).to_vec();
    let end = "--add-dir ~/launch --add-dir ~/repo/.git --add-dir ~/repo/.git/worktrees/a \
               --add-dir ~/cache resume t1 -";
    for (permissions, ending) in [
        (Permissions::Edits, format!("network_access=false {end}")),
        (Permissions::Shell, format!("network_access=true {end}")),
        (Permissions::Auto, format!("--approve-for-me {end}")),
        (Permissions::Bypass, "-and-sandbox resume t1 -".to_owned()),
    ] {
        let flow = Flow { permissions, allow: allow.clone(), ..Flow::default() };
        let line = line(&mut site, Assignment { resume: Some("t1"), ..assignment(&flow) });
        assert!(line.ends_with(&ending), "{line}");
    }
}

#[test]
fn a_reviewer_only_reads_whatever_the_permissions_and_gets_a_strict_schema() {
    let mut site = Site::new();
    site.append(".codex/config.toml", "[mcp_servers.files]\ncommand = 'files'");
    let flow = Flow { permissions: Permissions::Bypass, ..Flow::default() };
    let duty = Duty::Review { phase: SprintPhase::Build };
    let line = line(&mut site, Assignment { duty, ..assignment(&flow) });
    for words in ["--sandbox read-only", "mcp_servers.files.enabled=false", "~/launch/schema.json"]
    {
        assert!(line.contains(words), "{line}");
    }
    assert!(!line.contains("bypass") && !line.contains("--add-dir"), "{line}");

    let schema = std::fs::read(site.path("launch/schema.json")).unwrap();
    let schema: Value = serde_json::from_slice(&schema).unwrap();
    let finding = &schema["properties"]["findings"]["items"];
    for object in [&schema, finding] {
        let keys: Vec<_> = object["properties"].as_object().unwrap().keys().collect();
        assert_eq!(
            (&object["required"], &object["additionalProperties"]),
            (&json!(keys), &json!(false))
        );
    }
    assert_eq!(finding["properties"]["text"], json!({"type": "string"}));
    assert_eq!(
        finding["properties"]["line"],
        json!({"anyOf": [{"type": "integer"}, {"type": "null"}]})
    );
}
