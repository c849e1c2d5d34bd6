use std::sync::LazyLock;

use reprise_agents::{Assignment, Invocation, Templates, invocation, missing_cli, take_over};
use reprise_core::flow::{Agent, Flow, Permissions};
use reprise_core::spec::TaskSpec;
use reprise_core::{Cue, Environment, JobId};

static TASK: LazyLock<TaskSpec> = LazyLock::new(|| TaskSpec {
    id: "writer".into(),
    title: Some("CSV writer".into()),
    brief: Some("Add a streaming CSV writer. Keep {braces} as they are.".into()),
    ..TaskSpec::default()
});

static BUILT_IN: LazyLock<Templates> = LazyLock::new(Templates::default);

pub fn assignment(flow: &Flow) -> Assignment<'_> {
    Assignment {
        agent: Agent::CLAUDE,
        duty: reprise_core::Duty::BUILD,
        background: Box::leak(Box::default()),
        folder: "worktree".as_ref(),
        launch_folder: "launch".as_ref(),
        own_folder: None,
        job: JobId(1),
        gate_output: None,
        has_earlier_work: true,
        notes: &[],
        allowance_usd: None,
        templates: &BUILT_IN,
        goal: None,
        task: &TASK,
        needs: &[],
        piece_branch: "reprise/csv-export",
        gate: flow.gate.as_deref(),
        cue: &Cue::Begin,
        resume: None,
        model: None,
        flow,
    }
}

pub fn invoke(assignment: &Assignment) -> Invocation {
    invocation(assignment, &mut Environment::default()).unwrap()
}

pub fn prompt_of(assignment: &Assignment) -> String {
    let message: serde_json::Value = serde_json::from_str(&invoke(assignment).stdin).unwrap();
    message["message"]["content"].as_str().unwrap().to_owned()
}

pub fn invoke_in(flow: &Flow, env: &mut Environment) -> Result<Invocation, String> {
    invocation(&assignment(flow), env)
}

fn value_of(flag: &str, flow: &Flow) -> Option<String> {
    invoke(&assignment(flow)).args.into_iter().skip_while(|arg| arg != flag).nth(1)
}

#[test]
fn a_resume_repeats_every_flag() {
    let flow = Flow::default();
    let first =
        Assignment { model: Some("sonnet"), allowance_usd: Some(0.25), ..assignment(&flow) };
    let flags = "-p --verbose --replay-user-messages --output-format stream-json --max-turns 150 \
                 --permission-mode acceptEdits --disallowedTools EnterWorktree,ExitWorktree \
                 --allowedTools Bash --input-format stream-json \
                 --max-budget-usd 0.250000 --model sonnet";
    assert_eq!(invoke(&first).args.join(" "), flags);
    let resumed = invoke(&Assignment { resume: Some("c1"), ..first });
    assert_eq!(resumed.args.join(" "), format!("{flags} --resume c1"));
}

#[test]
fn a_value_is_never_read_as_a_flag() {
    let flow = Flow { allow: vec!["--bare".into()], ..Flow::default() };
    let odd = Assignment { model: Some("--bare"), resume: Some("--bare"), ..assignment(&flow) };
    let args = invoke(&odd).args;
    assert_eq!(
        args[args.len() - 5..],
        [
            "Bash,Bash(--bare *)",
            "--input-format",
            "stream-json",
            "--model=--bare",
            "--resume=--bare"
        ]
    );
}

#[test]
fn each_level_of_permission_has_its_mode() {
    for (permissions, mode, tools) in [
        (Permissions::Edits, "acceptEdits", Some("Bash(git *),Bash(reprise report *)")),
        (Permissions::Shell, "acceptEdits", Some("Bash")),
        (Permissions::Auto, "auto", Some("Bash(reprise report *)")),
        (Permissions::Bypass, "bypassPermissions", None),
    ] {
        let flow = Flow { permissions, ..Flow::default() };
        assert_eq!(value_of("--permission-mode", &flow).unwrap(), mode);
        assert_eq!(value_of("--allowedTools", &flow).as_deref(), tools);
    }
}

#[test]
fn edits_allows_each_command_of_the_gate_and_the_allow_list() {
    let flow = Flow {
        permissions: Permissions::Edits,
        gate: Some("make 2>&1 && grep 'a;b' x".into()),
        allow: ["npm test", "WebFetch", "mcp__board", "Bash(ls *)", "echo (x) Bash"]
            .map(String::from)
            .into(),
        ..Flow::default()
    };
    assert_eq!(
        value_of("--allowedTools", &flow).unwrap(),
        "Bash(git *),Bash(make 2>&1 && grep 'a;b' x),Bash(make 2>&1 *),Bash(grep 'a;b' x *),\
         Bash(reprise report *),Bash(npm test *),WebFetch,mcp__board,Bash(ls *)"
    );
    assert_eq!(
        value_of("--settings", &flow).unwrap(),
        r#"{"permissions":{"allow":["Bash(echo \\(x\\) Bash *)"]}}"#
    );
}

#[test]
fn the_cli_is_found_on_path_unless_a_setting_names_it() {
    let named =
        Flow { programs: [(Agent::CLAUDE.kind(), "/opt/claude".into())].into(), ..Flow::default() };
    assert_eq!(invoke(&assignment(&Flow::default())).program, "claude");
    assert_eq!(invoke(&assignment(&named)).program, "/opt/claude");
    assert!(missing_cli(Agent::CLAUDE, "claude").contains("npm install -g"));
    assert!(missing_cli(Agent::CLAUDE, "/opt/claude").contains("`/opt/claude`"));
}

#[test]
fn a_folder_in_allow_is_opened_to_the_agent_and_is_no_command() {
    let folder = env!("CARGO_MANIFEST_DIR");
    let args = invoke(&assignment(&Flow { allow: vec![folder.into()], ..Flow::default() })).args;
    assert!(args.join(" ").contains(&format!("--add-dir {folder} ")), "{args:?}");
    assert_eq!(args.iter().filter(|arg| arg.contains(folder)).count(), 1);
}

#[test]
fn the_command_that_takes_over_is_quoted_for_a_shell() {
    let flow = Flow {
        programs: [(Agent::CLAUDE.kind(), "/my tools/claude".into())].into(),
        ..Flow::default()
    };
    let command = |conversation| take_over("/it's $(here)".as_ref(), conversation, &flow);
    let words = |conversation| shlex::split(&command(conversation)).unwrap().join("|");
    assert_eq!(
        words(Some((Agent::CLAUDE, "c1"))),
        "cd|/it's $(here)|&&|/my tools/claude|--resume|c1"
    );
    assert_eq!(words(None), "cd|/it's $(here)");
    assert_eq!(command(Some((Agent::SCRIPTED, "c1"))), command(None));
}
