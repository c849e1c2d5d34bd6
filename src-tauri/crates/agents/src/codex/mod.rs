//! Codex, run headless with `exec --json`.
//!
//! Its stdout shows the calls and how the turn ended. Tokens, usage windows, compactions and the
//! calls that its sandbox refused are only in the file in which it saves the conversation. Codex
//! calls that file the rollout.

mod activity;
mod billing;
mod denials;
mod ending;
mod errors;
mod flags;
mod home;
mod items;
mod needs;
mod progress;
mod rollout;
mod schema;
mod settings;

use reprise_core::Environment;
use reprise_core::flow::AgentKind;

use self::home::Home;
use self::progress::Progress;
use self::settings::LaunchSettings;
use crate::account::Accounts;
use crate::adapter::Adapter;
use crate::diagnosis::DIAGNOSIS_TURNS;
use crate::install::Install;
use crate::profile::{ConfigFolder, Profile};
use crate::{Assignment, DiagnosisRequest, Invocation, prompt};

pub(crate) const PROFILE: Profile = Profile {
    kind: AgentKind::Codex,
    install: Install::Npm { package: "@openai/codex", program: "codex" },
    config_folder: Some(ConfigFolder {
        variable: "CODEX_HOME",
        overridden_by: &[billing::LOGIN_TOKEN],
    }),
    accounts: Some(Accounts {
        status: billing::account,
        payer: billing::payer,
        how_to_log_in: "Log in again with `codex login`. Or export a valid CODEX_API_KEY, and set \
                        `billing` to `api-key` so that it is used in place of a login. A \
                        `model_provider` takes its own key.",
        how_to_pay: "Add credit or raise the spend limit of the OpenAI account or the ChatGPT \
                     workspace, or change `billing`.",
    }),
    adapter: Adapter {
        invocation,
        diagnosis_invocation: Some(diagnosis_invocation),
        prompt_in: None,
        note_line: None,
        reopen_with: Some("resume"),
        needs: needs::of,
        after_launch: needs::after_launch,
        classify: ending::classify,
        event_reader: |stdout| Box::new(Progress::new(stdout)),
    },
    dialect: &items::DIALECT,
};

fn invocation(assignment: &Assignment, env: &mut Environment) -> Result<Invocation, String> {
    let Assignment { agent, flow, launch_folder, resume, .. } = *assignment;
    let home = Home::of(env);
    billing::apply(flow.billing_of(agent), &home, env)?;
    let own = assignment.own_folder.map(|own| own.join("sessions"));
    if let (Some(id), Some(users), Some(own)) = (resume, home.sessions(), &own) {
        needs::copy_into_sandbox(id, &users, own)
            .map_err(|error| format!("Codex's conversation cannot be copied: {error}."))?;
    }
    let (users_sessions, sessions) =
        (home.sessions().filter(|_| own.is_some()), own.or(home.sessions()));
    let earlier =
        resume.zip(sessions.as_ref()).and_then(|(id, sessions)| rollout::find(sessions, id));
    let settings = LaunchSettings {
        sessions,
        users_sessions,
        earlier_bytes: earlier.and_then(|path| Some(path.metadata().ok()?.len())).unwrap_or(0),
        resumes: resume.is_some(),
        only_reads: assignment.duty.only_reads(),
        max_turns: Some(flow.max_turns),
        wraps_up: assignment.wraps_up(),
    };
    let schema = settings.write(launch_folder, assignment.duty.schema())?;
    let args = flags::of(assignment, schema.as_deref(), &home, env);
    // Codex reads its stdin to the end before it begins, so no note can follow the prompt.
    Ok(Invocation::of(agent, flow, args, prompt::write(assignment)))
}

fn diagnosis_invocation(
    request: &DiagnosisRequest,
    env: &mut Environment,
) -> Result<Invocation, String> {
    let home = Home::of(env);
    billing::apply(request.flow.billing_of(request.agent), &home, env)?;
    let settings = LaunchSettings {
        only_reads: true,
        max_turns: Some(DIAGNOSIS_TURNS),
        ..LaunchSettings::default()
    };
    let schema = settings.write(request.launch_folder, Some(request.schema()))?;
    Ok(Invocation::of(
        request.agent,
        request.flow,
        flags::of_diagnosis(request, schema.as_deref(), &home),
        request.prompt(),
    ))
}
