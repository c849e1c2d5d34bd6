//! The one table of settings. The piece file, `reprise config` and the sheet all read it.

use super::{Agent, Choice, Policy, Shape, Value};
use crate::{Code, Refusal};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Section {
    OnFailure,
    Recovery,
    Agent,
    SetupAndGate,
    Budgets,
    Checkpoints,
}

impl Section {
    pub fn label(self) -> &'static str {
        match self {
            Self::OnFailure => "On Agent Failure",
            Self::Recovery => "Recovery",
            Self::Agent => "Agent",
            Self::SetupAndGate => "Setup and Gate",
            Self::Budgets => "Budgets",
            Self::Checkpoints => "Checkpoints",
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Setting {
    pub key: &'static str,
    pub section: Section,
    pub label: &'static str,
    pub help: &'static str,
    pub shape: Shape,
    default: Option<&'static str>,
    /// May change while the piece runs.
    pub live: bool,
    pub app_only: bool,
    /// False for a setting that is checked and stored, but that the engine does not act on.
    pub in_effect: bool,
}

impl Setting {
    pub fn named(key: &str) -> Result<&'static Self, Refusal> {
        SETTINGS.iter().find(|setting| setting.key == key).ok_or_else(|| {
            Refusal::new(Code::BadSetting, format!("Unknown setting `{key}`.")).suggest(
                key,
                SETTINGS.iter().map(|setting| setting.key),
                "`reprise config --app` lists them all.",
            )
        })
    }

    pub fn accept(&self, value: &Value) -> Result<Value, Refusal> {
        self.shape.accept(value).map_err(|expected| {
            let shown: String = value.to_string().chars().take(80).collect();
            Refusal::new(
                Code::BadSetting,
                format!("`{}` must be {expected}, not `{shown}`.", self.key),
            )
            .hint(format!("Correct `{}`, or leave it unset.", self.key))
        })
    }

    pub fn default_value(&self) -> Option<Value> {
        self.shape.accept(&Value::Text(self.default?.to_owned())).ok()
    }

    const fn new(section: Section, key: &'static str, label: &'static str, shape: Shape) -> Self {
        Self {
            key,
            section,
            label,
            help: "",
            shape,
            default: None,
            live: false,
            app_only: false,
            in_effect: true,
        }
    }

    const fn default(self, default: &'static str) -> Self {
        Self { default: Some(default), ..self }
    }

    const fn help(self, help: &'static str) -> Self {
        Self { help, ..self }
    }

    const fn live(self) -> Self {
        Self { live: true, ..self }
    }

    const fn app_only(self) -> Self {
        Self { app_only: true, live: true, ..self }
    }

    const fn stored_only(self) -> Self {
        Self { in_effect: false, ..self }
    }
}

const fn choice(value: &'static str, label: &'static str, help: &'static str) -> Choice {
    Choice { value, label, help, offered: true }
}

const fn agent(agent: Agent, help: &'static str, offered: bool) -> Choice {
    Choice { offered, ..choice(agent.name(), agent.label(), help) }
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
const AGENTS: &[Choice] = &[
    agent(Agent::Claude, "The `claude` command on this machine.", true),
    agent(Agent::Codex, "This version cannot run it.", false),
    agent(Agent::Scripted, "Plays the sample piece. No model is involved.", false),
];
const PERMISSIONS: &[Choice] = &[
    choice("edits", "Edits", "Files, git, the gate and the allow list."),
    choice("shell", "Shell", "Any command."),
    choice("auto", "Auto", "The CLI judges each call by itself."),
    choice("bypass", "Bypass", "No checks at all."),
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
     .pre-commit-config.yaml, .claude/**, .codex/**, .mcp.json";
const TIMEOUT: Shape = Shape::Duration { zero: false };

pub const SETTINGS: &[Setting] = {
    use Section::{Agent, Budgets, Checkpoints, OnFailure, Recovery, SetupAndGate};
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
            .help("How often the agent may mend a failed gate, and how often a conflict."),
        Setting::new(Recovery, "stall_after", "Stall after", TIMEOUT)
            .default("15m")
            .help("How long an agent may be silent before it is flagged, and resumed if it is idle too."),
        Setting::new(Agent, "agent", "Agent", Shape::OneOf(AGENTS))
            .default("claude")
            .help("Who does the work."),
        Setting::new(Agent, "model", "Model", Shape::Text)
            .help("Leave it empty for the CLI's own choice."),
        Setting::new(Agent, "parallel", "Agents at once", whole(1, 1000))
            .default("4")
            .help("In this piece. It can change while the piece runs.")
            .live(),
        Setting::new(Agent, "permissions", "Permissions", Shape::OneOf(PERMISSIONS))
            .default("shell")
            .help("A worktree is not a sandbox: a command can reach whatever you can."),
        Setting::new(Agent, "allow", "Also allow", Shape::List)
            .default("")
            .help("More commands or tool rules, such as `npm test` or `WebFetch`."),
        Setting::new(Agent, "billing", "Billing", Shape::OneOf(BILLING))
            .default("auto")
            .help("Who pays."),
        Setting::new(Agent, "max_turns", "Turn ceiling", whole(1, i32::MAX))
            .default("150")
            .help("After this many turns a new conversation takes over."),
        Setting::new(Agent, "max_agents", "Agents at once, in all", whole(1, 1000))
            .default("8")
            .help("Over all pieces together.")
            .app_only(),
        Setting::new(Agent, "claude_path", "Claude Code's path", Shape::Text)
            .help("Leave it empty to find `claude` on PATH.")
            .app_only(),
        Setting::new(SetupAndGate, "setup", "Setup", Shape::Command)
            .help("Prepares each new worktree. What it leaves behind is never committed."),
        Setting::new(SetupAndGate, "setup_timeout", "Setup timeout", TIMEOUT)
            .default("30m")
            .help("How long setup may take."),
        Setting::new(SetupAndGate, "gate", "Gate", Shape::Command)
            .help("Checks the work. It lands only if this passes."),
        Setting::new(SetupAndGate, "gate_timeout", "Gate timeout", TIMEOUT)
            .default("30m")
            .help("How long one run of the gate may take."),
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
            .live()
            .stored_only(),
        Setting::new(Checkpoints, "phases", "Phases", Shape::Sequence(PHASES))
            .default("build")
            .help("The sprints that the piece moves through.")
            .stored_only(),
        Setting::new(Checkpoints, "review", "Review each task", Shape::Flag)
            .help("A second agent reads each diff before it lands.")
            .stored_only(),
        Setting::new(Checkpoints, "verdict", "Verdict", Shape::Flag)
            .help("An agent judges the result against the goal.")
            .stored_only(),
        Setting::new(Checkpoints, "auto_resume", "Pass checkpoints", Shape::Flag)
            .default("false")
            .help("Go on without a person.")
            .live()
            .stored_only(),
        Setting::new(Checkpoints, "breaker", "Circuit breaker", Shape::Flag)
            .default("true")
            .help("Stop a piece that keeps meeting one root cause.")
            .stored_only(),
        Setting::new(Checkpoints, "deadline", "Deadline", Shape::Deadline)
            .help("Nothing starts after this time or duration.")
            .stored_only(),
    ]
};
