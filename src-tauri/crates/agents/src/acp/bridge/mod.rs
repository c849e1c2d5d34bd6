//! The hidden command `reprise acp-bridge`, which holds one conversation with an ACP agent.
//!
//! It reads an order from stdin and writes events to stdout. It needs no engine, so the agent goes on
//! while none runs.

mod calls;
mod connection;
mod recorder;

use std::io;
use std::path::PathBuf;
use std::process::{Command, ExitCode};
use std::time::{Duration, Instant};

use agent_client_protocol_schema::ProtocolVersion;
use agent_client_protocol_schema::v1::{
    AGENT_METHOD_NAMES as AGENT, CLIENT_METHOD_NAMES as CLIENT, CancelNotification, Error,
    InitializeRequest, InitializeResponse, LoadSessionRequest, LoadSessionResponse,
    NewSessionRequest, NewSessionResponse, PermissionOptionKind, PromptRequest, PromptResponse,
    RequestPermissionOutcome, RequestPermissionRequest, RequestPermissionResponse,
    SelectedPermissionOutcome, SessionConfigOption, SessionConfigOptionCategory, SessionId,
    SessionNotification, StopReason,
};
use reprise_core::ExitStatus;
use reprise_core::flow::Permissions;
use reprise_core::transcript::Level;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use self::connection::{Connection, Incoming};
pub use self::connection::{Inbox, Stopper};
use self::recorder::{Recorder, emit};
use super::Order;
use super::event::{Ending, Event, Step};

/// Its arguments are the agent's program and that program's arguments.
pub const COMMAND: &str = "acp-bridge";
/// Some agents unpack themselves when they first start.
const INITIALIZE_PATIENCE: Duration = Duration::from_secs(120);
/// The wait for a cancelled turn to end. With the wait for the exit, it is within a keeper's grace.
const CANCEL_PATIENCE: Duration = Duration::from_secs(3);
const MOST_PROMPTS_AFTER_DENIALS: usize = 3;

/// Runs the agent that `command` starts. The events say how that ended, so the exit code is 0 unless
/// the bridge itself failed.
pub fn run(command: io::Result<Command>, inbox: Inbox) -> io::Result<ExitCode> {
    let (order, folder): (Order, _) =
        (serde_json::from_reader(io::stdin().lock())?, std::env::current_dir()?);
    let connection = match command.and_then(|command| Connection::open(command, inbox)) {
        Ok(connection) => connection,
        Err(error) => {
            emit(&Event::Ended {
                ending: Ending::Exited(ExitStatus::NotSpawned(error.to_string())),
            });
            return Ok(ExitCode::SUCCESS);
        }
    };
    let recorder = Recorder::new(order.policy.clone(), folder.clone(), order.resume.is_some());
    let mut bridge = Bridge { connection, recorder, folder, session: None, cancelled_at: None };
    let ending = bridge.converse(&order).unwrap_or_else(|ending| ending);
    bridge.recorder.finish();
    let has_succeeded = matches!(ending, Ending::Turn(StopReason::EndTurn) | Ending::Cancelled);
    emit(&Event::Ended { ending });
    let (_, stderr) = bridge.connection.close();
    // Agents write much to stderr when all is well, which would only clutter the transcript.
    if !has_succeeded {
        eprint!("{stderr}");
    }
    Ok(ExitCode::SUCCESS)
}

struct Bridge {
    connection: Connection,
    recorder: Recorder,
    folder: PathBuf,
    /// It is set once a prompt is sent. Updates before that replay an earlier launch.
    session: Option<SessionId>,
    cancelled_at: Option<Instant>,
}

impl Bridge {
    fn converse(&mut self, order: &Order) -> Result<Ending, Ending> {
        let agent = self.initialize(order)?;
        let (session, options) = self.open_session(order, agent.agent_capabilities.load_session)?;
        if let Some(model) = &order.model {
            self.select_model(&session, model, options.unwrap_or_default())?;
        }
        emit(&Event::Session { id: session.to_string() });
        if order.policy.permissions == Some(Permissions::Auto) {
            let text = "has no mode like `auto`, so it ran with `shell`.".into();
            emit(&Event::OtherPermissions { text });
        }
        self.session = Some(session.clone());
        let mut reason = self.prompt(&session, &order.prompt)?;
        for _ in 0..MOST_PROMPTS_AFTER_DENIALS {
            if reason == StopReason::EndTurn && self.recorder.ended_at_denial() {
                emit(&Event::Prompt { text: order.after_denial.clone() });
                reason = self.prompt(&session, &order.after_denial)?;
            }
        }
        let gave_up = reason == StopReason::EndTurn && self.recorder.ended_at_denial();
        Ok(if gave_up { Ending::GaveUp } else { Ending::Turn(reason) })
    }

    fn initialize(&mut self, order: &Order) -> Result<InitializeResponse, Ending> {
        let request = InitializeRequest::new(ProtocolVersion::V1);
        let agent: InitializeResponse = self.ask(Step::Initialize, AGENT.initialize, request)?;
        if agent.protocol_version != ProtocolVersion::V1 {
            let message = format!(
                "It speaks version {} of the protocol, and Reprise speaks 1",
                json!(agent.protocol_version)
            );
            return Err(failure(Step::Initialize, message));
        }
        self.recorder.speaks_for_itself =
            agent.agent_info.as_ref().is_some_and(|it| it.name == "Copilot");
        emit(&Event::Started {
            folder: self.folder.display().to_string(),
            max_turns: order.max_turns,
            wraps_up: order.wraps_up,
            only_reads: order.policy.only_reads(),
            resumes: order.resume.is_some(),
        });
        Ok(agent)
    }

    fn open_session(
        &mut self,
        order: &Order,
        can_load: bool,
    ) -> Result<(SessionId, Option<Vec<SessionConfigOption>>), Ending> {
        let Some(id) = order.resume.clone().map(SessionId::new) else {
            let request = NewSessionRequest::new(self.folder.clone());
            let new: NewSessionResponse = self.ask(Step::NewSession, AGENT.session_new, request)?;
            return Ok((new.session_id, new.config_options));
        };
        if !can_load {
            return Err(failure(Step::LoadSession, "It cannot load a conversation"));
        }
        let request = LoadSessionRequest::new(id.clone(), self.folder.clone());
        let loaded: Option<LoadSessionResponse> =
            self.ask(Step::LoadSession, AGENT.session_load, request)?;
        Ok((id, loaded.and_then(|loaded| loaded.config_options)))
    }

    /// An agent that cannot take the model fails, since another model must not run in its place.
    fn select_model(
        &mut self,
        session: &SessionId,
        model: &str,
        options: Vec<SessionConfigOption>,
    ) -> Result<Value, Ending> {
        let (method, params) =
            match options.iter().find(|it| it.category == Some(SessionConfigOptionCategory::Model))
            {
                Some(option) => (
                    AGENT.session_set_config_option,
                    json!({"sessionId": session, "configId": option.id, "value": model}),
                ),
                // Many agents still have only this method, which the protocol never made stable.
                None => ("session/set_model", json!({"sessionId": session, "modelId": model})),
            };
        self.ask(Step::SelectModel, method, params)
    }

    fn prompt(&mut self, session: &SessionId, text: &str) -> Result<StopReason, Ending> {
        let request = PromptRequest::new(session.clone(), vec![text.to_owned().into()]);
        self.recorder.begin_turn();
        let response: PromptResponse = self.ask(Step::Prompt, AGENT.session_prompt, request)?;
        match self.recorder.end_turn(response.usage) {
            Some(message) => Err(failure(Step::Prompt, message)),
            None => Ok(response.stop_reason),
        }
    }

    /// Sends a request, and serves the agent until it answers.
    fn ask<T: DeserializeOwned>(
        &mut self,
        step: Step,
        method: &str,
        params: impl Serialize,
    ) -> Result<T, Ending> {
        let asked = self.connection.request(method, params);
        let limit = (step == Step::Initialize).then(|| Instant::now() + INITIALIZE_PATIENCE);
        loop {
            match self
                .connection
                .receive(self.cancelled_at.map(|at| at + CANCEL_PATIENCE).or(limit))
            {
                // An agent may call a cancelled turn ended, so its word does not count.
                None | Some(Incoming::Response { .. } | Incoming::Closed)
                    if self.cancelled_at.is_some() =>
                {
                    return Err(Ending::Cancelled);
                }
                None => return Err(Ending::Silent),
                Some(Incoming::Response { id, result }) if id == asked => {
                    let value = result.map_err(|error| Ending::Error { step, error })?;
                    let unreadable = |error| {
                        failure(step, format!("Its answer to `{method}` is not valid: {error}"))
                    };
                    return serde_json::from_value(value).map_err(unreadable);
                }
                Some(Incoming::Response { .. }) => {}
                Some(Incoming::Request { id, method, params }) => self.serve(id, &method, params),
                Some(Incoming::Other(line)) => self.recorder.stray(&line),
                Some(Incoming::Closed) => return Err(Ending::Exited(self.connection.close().0)),
                Some(Incoming::Stop) => {
                    let session = self.session.clone().ok_or(Ending::Cancelled)?;
                    self.connection.notify(AGENT.session_cancel, CancelNotification::new(session));
                    self.cancelled_at = Some(Instant::now());
                }
            }
        }
    }

    /// A message without an id is a notification, and gets no answer.
    fn serve(&mut self, id: Option<Value>, method: &str, params: Value) {
        let Some(id) = id else {
            let update = serde_json::from_value::<SessionNotification>(params).ok();
            if let Some(update) =
                update.filter(|_| method == CLIENT.session_update && self.session.is_some())
            {
                self.recorder.take(update.update);
            }
            return;
        };
        let answer = if method == CLIENT.session_request_permission {
            let request = serde_json::from_value(params).map_err(|_| Error::invalid_params());
            request.map(|request| json!(RequestPermissionResponse::new(self.decide(request))))
        } else {
            // OpenCode offers each file that it has written to an editor, whether or not there is one.
            if !method.starts_with("fs/") {
                let text = format!("The agent called `{method}`, which Reprise does not offer.");
                self.recorder.notice(Level::Warning, text);
            }
            Err(Error::method_not_found())
        };
        self.connection.respond(id, answer);
    }

    /// It never picks "always", which some agents store in the user's settings.
    fn decide(&mut self, request: RequestPermissionRequest) -> RequestPermissionOutcome {
        let wanted = match self.recorder.permits(request.tool_call) {
            true => PermissionOptionKind::AllowOnce,
            false => PermissionOptionKind::RejectOnce,
        };
        let option =
            request.options.into_iter().find(|it| it.kind == wanted && self.cancelled_at.is_none());
        option.map_or(RequestPermissionOutcome::Cancelled, |option| {
            RequestPermissionOutcome::Selected(SelectedPermissionOutcome::new(option.option_id))
        })
    }
}

fn failure(step: Step, message: impl Into<String>) -> Ending {
    let mut error = Error::internal_error();
    error.message = message.into();
    Ending::Error { step, error }
}
