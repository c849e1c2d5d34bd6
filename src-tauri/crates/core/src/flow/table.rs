//! The one table of settings. The piece file, `reprise config` and the sheet all read it.

use super::{Choice, Policy, Section, Setting, Shape};

const fn choice(value: &'static str, label: &'static str, help: &'static str) -> Choice {
    Choice { value, label, help }
}

const fn whole(min: i32, max: i32) -> Shape {
    Shape::Whole { min, max }
}

const POLICIES: &[Choice] = &[
    choice("halt", Policy::Halt.label(), "Its dependents wait for you. Unrelated tasks go on."),
    choice(
        "skip-dependents",
        Policy::SkipDependents.label(),
        "Leave out whatever needs it, and finish the rest.",
    ),
    choice(
        "auto-retry",
        Policy::AutoRetry.label(),
        "Start it again on top of the work it left. Halt if it keeps failing.",
    ),
];

const PERMISSIONS: &[Choice] = &[
    choice("edits", "Edits", "Files, git, the gate and the allow list. For Codex, its sandbox."),
    choice("shell", "Shell", "Any command. For Codex, its sandbox with the network."),
    choice("auto", "Auto", "The CLI judges each call by itself."),
    choice("bypass", "Bypass", "No checks at all."),
];
const SANDBOX: &[Choice] = &[
    choice("on", "On", "A task can change only its worktree, and cannot read your keys."),
    choice("off", "Off", "A task can read and change whatever you can."),
];
const RUNNERS: &[Choice] = &[
    choice("local", "This machine", "Tasks run beside the engine."),
    choice("kubernetes", "Kubernetes", "Each task, and the gate, runs in a Pod on your cluster."),
];
const BILLING: &[Choice] = &[
    choice("auto", "Automatic", "Use the CLI's login if it has one, and withhold any API key."),
    choice("subscription", "Subscription", "Always withhold an API key."),
    choice("api-key", "API key", "Use the key in the environment."),
];
const LEFTOVERS: &[Choice] = &[
    choice("commit", "Commit them", "They land with the rest of the work."),
    choice("park", "Park the task", "It waits for you, and nothing lands."),
];
const PHASES: &[&str] = &["spec", "architecture", "plan", "build", "integrate"];
const PROTECTED: &str = ".github/workflows/**, .gitlab-ci.yml, .ci/**, .circleci/**, .githooks/**, .husky/**, \
     .pre-commit-config.yaml, .claude/**, .codex/**, .gemini/**, .opencode/**, opencode.json, opencode.jsonc, .mcp.json";
const TIMEOUT: Shape = Shape::Duration { zero: false };

const fn role_agent(key: &'static str, label: &'static str, help: &'static str) -> Setting {
    Setting::new(Section::Roles, key, label, Shape::Agent).help(help)
}

const fn role_model(key: &'static str, label: &'static str, help: &'static str) -> Setting {
    Setting::new(Section::Roles, key, label, Shape::Text).help(help)
}

const AS_ALL: &str = "Unset, it follows `agent` and `model`.";
const AS_REVIEWERS: &str = "Unset, it follows `reviewer_agent` and `reviewer_model`.";

pub const SETTINGS: &[Setting] = {
    use Section::{
        Agent, Budgets, Checkpoints, Desktop, Notices, OnFailure, Profiles, Recovery, Review,
        Runner, SetupAndGate,
    };
    &[
        Setting::new(OnFailure, "on_failure", "On Agent Failure", Shape::OneOf(POLICIES))
            .default("halt")
            .help("What follows when a task fails."),
        Setting::new(OnFailure, "max_retries", "Max retries", whole(1, 5))
            .default("2")
            .help("Further attempts after the first, under Auto-retry."),
        Setting::new(Recovery, "backoff", "Backoff", Shape::Duration { zero: true })
            .default("15s")
            .help("The first automatic delay. It doubles, with jitter, up to 10 minutes."),
        Setting::new(Recovery, "ride_out", "Ride out passing trouble", Shape::Flag)
            .default("true")
            .help("Wait out overloads and limits, and deal with stalls and loops, before the policy is asked."),
        Setting::new(Recovery, "repair_rounds", "Repair rounds", whole(0, 5))
            .default("2")
            .help("How often the agent may mend each of a failed gate, a conflict, a bounced review, an invalid plan and suspect files."),
        Setting::new(Recovery, "stall_after", "Stall after", TIMEOUT)
            .default("15m")
            .help("How long an agent may be silent before it is flagged, and resumed if it is idle too."),
        Setting::new(Recovery, "task_timeout", "Task timeout", TIMEOUT)
            .default("4h")
            .help("How long one launch of an agent or a command may run. Time asleep does not count."),
        Setting::new(Agent, "agent", "Agent", Shape::Agent)
            .default("claude")
            .help("Who does the work."),
        Setting::new(Agent, "model", "Model", Shape::Text)
            .help("Leave it empty for the CLI's own choice."),
        Setting::new(Agent, "fallback", "Fallback", Shape::Agents)
            .default("")
            .help("Who takes over during a usage limit, an outage or a hold, in order, such as `claude:sonnet` and `codex`.")
            .live(),
        Setting::new(Agent, "fallback_after", "Longest wait", Shape::Duration { zero: true })
            .default("10m")
            .help("A wait up to this long is waited out, and does not go to the fallback.")
            .live(),
        Setting::new(Agent, "parallel", "Agents at once", whole(1, 1000))
            .default("4")
            .help("In this piece. It can change while the piece runs.")
            .live(),
        Setting::new(Agent, "sandbox", "Sandbox", Shape::OneOf(SANDBOX))
            .default("on")
            .help("It confines agents, commands, setup, the gate and git's hooks."),
        Setting::new(Agent, "permissions", "Permissions", Shape::OneOf(PERMISSIONS))
            .default("shell")
            .help("Which of its tools an agent may use without asking."),
        Setting::new(Agent, "allow", "Also allow", Shape::List)
            .default("")
            .help("Folders, sockets and variables (`$NAME`) that the sandbox opens. For Claude Code also commands and tools, such as `npm test` or `WebFetch`."),
        Setting::new(Agent, "billing", "Billing", Shape::OneOf(BILLING))
            .default("auto")
            .help("Who pays."),
        Setting::new(Agent, "overage", "Pay for extra usage", Shape::Flag)
            .default("false")
            .help("Go on at a price once a subscription's window is spent. Otherwise tasks wait for its reset."),
        Setting::new(Agent, "max_turns", "Turn ceiling", whole(1, i32::MAX))
            .default("150")
            .help("After this many turns a new conversation takes over."),
        Setting::new(Agent, "max_agents", "Agents at once, in all", whole(1, 1000))
            .default("8")
            .help("Over all pieces together.")
            .app_only(),
        Setting::new(Profiles, "claude_path", "Claude Code's path", Shape::Text)
            .help("Leave it empty to find `claude` on PATH.")
            .app_only(),
        Setting::new(Profiles, "codex_path", "Codex's path", Shape::Text)
            .help("Leave it empty to find `codex` on PATH.")
            .app_only(),
        Setting::new(SetupAndGate, "setup", "Setup", Shape::Command)
            .help("Prepares each new worktree, and the gate's checkout. What it leaves behind is never committed."),
        Setting::new(SetupAndGate, "setup_timeout", "Setup timeout", TIMEOUT)
            .default("30m")
            .help("How long setup may take."),
        Setting::new(SetupAndGate, "gate", "Gate", Shape::Command)
            .help("Checks the work. It lands only if this passes."),
        Setting::new(SetupAndGate, "gate_timeout", "Gate timeout", TIMEOUT)
            .default("30m")
            .help("How long one run of the gate may take."),
        Setting::new(SetupAndGate, "batch", "Tasks gated together", whole(1, 1000))
            .default("16")
            .help("The most waiting tasks that share one run of the gate. 1 gates each alone."),
        Setting::new(SetupAndGate, "leftovers", "Uncommitted changes", Shape::OneOf(LEFTOVERS))
            .default("commit")
            .help("What happens to them after a good finish."),
        Setting::new(SetupAndGate, "protected", "Protected paths", Shape::Globs)
            .default(PROTECTED)
            .help("Paths whose change needs your approval."),
        Setting::new(Budgets, "task_budget_usd", "Cap for a task", Shape::Dollars)
            .help("Dollars, over all its attempts.")
            .live(),
        Setting::new(Budgets, "piece_budget_usd", "Cap for the piece", Shape::Dollars)
            .help("Dollars, over all its tasks.")
            .live(),
        Setting::new(Budgets, "task_budget_tokens", "Token cap for a task", whole(1, i32::MAX))
            .help("For a CLI that reports no cost.")
            .live(),
        Setting::new(Checkpoints, "phases", "Phases", Shape::Sequence(PHASES))
            .help("Some of spec, architecture, plan, build, integrate. Unset, a goal is planned and then built."),
        Setting::new(Checkpoints, "review", "Review each task", Shape::Flag)
            .help("A second agent reads each diff before it lands. Unset, it is on for a planned piece."),
        Setting::new(Checkpoints, "verdict", "Verdict", Shape::Flag)
            .help("An agent judges the result against the goal. Unset, it is on if any task used an agent."),
        Setting::new(Checkpoints, "review_timeout", "Review timeout", TIMEOUT)
            .default("20m")
            .help("A review or verdict that takes longer is marked degraded, and work goes on."),
        Setting::new(Checkpoints, "auto_resume", "Pass checkpoints", Shape::Flag)
            .default("false")
            .help("Approve plans and open sprints without a person. It passes no pause, deadline, manual checkpoint or tripped breaker.")
            .live(),
        Setting::new(Checkpoints, "breaker", "Circuit breaker", Shape::Flag)
            .default("true")
            .help("Stop a piece that keeps meeting one root cause."),
        Setting::new(Checkpoints, "deadline", "Deadline", Shape::Deadline)
            .help("Nothing starts after this time, such as 07:30, or this long after the start."),
        Setting::new(Review, "try_command", "Command to try it", Shape::Command)
            .help("What Try It starts at the piece's tip, after setup, such as `npm run dev`.")
            .live(),
        Setting::new(Review, "keep_plans", "Keep plans", Shape::Flag)
            .default("false")
            .help("The planner commits its plan as a document. With the phase spec or architecture it always does."),
        Setting::new(Review, "follow_pr", "Look after the pull request", Shape::Flag)
            .default("false")
            .help("Fix red checks, address writers' comments, resolve conflicts and take in pushes, and push the result. It never merges.")
            .live(),
        role_agent("reviewer_agent", "Reviewers: agent", AS_ALL).role("Reviewers"),
        role_model("reviewer_model", "Reviewers: model", AS_ALL).role("Reviewers"),
        role_agent("verdict_agent", "Verdict: agent", AS_REVIEWERS).role("Verdict"),
        role_model("verdict_model", "Verdict: model", AS_REVIEWERS).role("Verdict"),
        role_agent("spec_agent", "Spec: agent", AS_ALL).role("Spec"),
        role_model("spec_model", "Spec: model", AS_ALL).role("Spec"),
        role_agent("spec_reviewer_agent", "Spec reviewer: agent", AS_REVIEWERS).role("Spec reviewer"),
        role_model("spec_reviewer_model", "Spec reviewer: model", AS_REVIEWERS).role("Spec reviewer"),
        role_agent("architecture_agent", "Architecture: agent", AS_ALL).role("Architecture"),
        role_model("architecture_model", "Architecture: model", AS_ALL).role("Architecture"),
        role_agent("architecture_reviewer_agent", "Architecture reviewer: agent", AS_REVIEWERS).role("Architecture reviewer"),
        role_model("architecture_reviewer_model", "Architecture reviewer: model", AS_REVIEWERS).role("Architecture reviewer"),
        role_agent("plan_agent", "Plan: agent", AS_ALL).role("Plan"),
        role_model("plan_model", "Plan: model", AS_ALL).role("Plan"),
        role_agent("plan_reviewer_agent", "Plan reviewer: agent", AS_REVIEWERS).role("Plan reviewer"),
        role_model("plan_reviewer_model", "Plan reviewer: model", AS_REVIEWERS).role("Plan reviewer"),
        role_agent("build_reviewer_agent", "Build reviewer: agent", AS_REVIEWERS).role("Build reviewer"),
        role_model("build_reviewer_model", "Build reviewer: model", AS_REVIEWERS).role("Build reviewer"),
        role_agent("integrate_agent", "Integrate: agent", AS_ALL).role("Integrate"),
        role_model("integrate_model", "Integrate: model", AS_ALL).role("Integrate"),
        role_agent("integrate_reviewer_agent", "Integrate reviewer: agent", AS_REVIEWERS).role("Integrate reviewer"),
        role_model("integrate_reviewer_model", "Integrate reviewer: model", AS_REVIEWERS).role("Integrate reviewer"),
        Setting::new(Runner, "runner", "Runs on", Shape::OneOf(RUNNERS))
            .default("local")
            .help("Where agents, commands, setup and the gate run."),
        Setting::new(Runner, "kubernetes_context", "Context", Shape::Text)
            .help("The cluster's name in your kubeconfig."),
        Setting::new(Runner, "kubernetes_namespace", "Namespace", Shape::Text)
            .default("reprise")
            .help("Where the Jobs are made."),
        Setting::new(Runner, "kubernetes_image", "Image", Shape::Text)
            .help("It has this version of Reprise, git, the agent's CLI and your project's tools.")
            .live(),
        Setting::new(Runner, "kubernetes_secret", "Secret", Shape::Text)
            .help("Its keys become the agent's variables, such as `ANTHROPIC_API_KEY`.")
            .live(),
        Setting::new(Runner, "kubernetes_template", "Pod template", Shape::Text)
            .help("A YAML file with a Pod's `spec`, for resources, nodes and volumes.")
            .live(),
        Setting::new(Notices, "notify_url", "Address for notices", Shape::SecretUrl)
            .help("An ntfy topic, a Slack or Discord webhook, or any address that takes JSON. Once saved, only its host is shown.")
            .app_only(),
        Setting::new(Notices, "notify_command", "Command for notices", Shape::Command)
            .help("It runs in the shell, with the notice as JSON on stdin.")
            .app_only(),
        Setting::new(Desktop, "editor", "Editor", Shape::Command)
            .help("What Open in Editor runs, with the folder after it. Leave it empty to find one.")
            .app_only(),
        Setting::new(Desktop, "terminal", "Terminal", Shape::Command)
            .help("What Open in Terminal runs, in the folder. Leave it empty to find one.")
            .app_only(),
        Setting::new(Desktop, "notifications", "Notifications", Shape::Flag)
            .default("true")
            .help("One when something needs you, or a piece reaches Review.")
            .app_only(),
    ]
};
