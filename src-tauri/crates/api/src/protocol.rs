//! The wire format, and the macro that derives all the plumbing from the table in `request.rs`.
//!
//! A client sends one line of JSON, an [`Envelope`]. The engine answers with one line, a
//! `Result<Reply, Refusal>`.

use reprise_core::{Code, Environment, Refusal};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::Request;

/// Raise this when a client or an engine of the last release would misread a request or a reply.
/// A new request, or a new field that may be left out, needs no new version.
pub const PROTOCOL_VERSION: u32 = 1;

/// A request as it is sent.
#[derive(Debug, Serialize, Deserialize)]
pub struct Envelope {
    #[serde(default = "first_version")]
    pub protocol: u32,
    pub request: Request,
    /// The client's environment if the request needs it, and otherwise empty. The field is always
    /// sent, since engines from before the protocol had a version require it.
    pub environment: Environment,
}

/// Clients from before the protocol had a version send none, and speak version 1.
fn first_version() -> u32 {
    1
}

/// This leaves room for the largest piece file once it is escaped as JSON.
pub const MAX_REQUEST_BYTES: usize = 64 << 20;

/// Says why a request cannot be parsed. It is cut short, because it quotes the request.
pub fn parse_fault(error: &serde_json::Error) -> String {
    error.to_string().chars().take(300).collect()
}

/// Why the engine cannot use a line that a client sent.
#[derive(Debug)]
pub enum EnvelopeError {
    OtherVersion(Refusal),
    Malformed(serde_json::Error),
}

impl Envelope {
    pub fn new(request: Request, environment: &Environment) -> Self {
        let environment = request.needs_environment().then(|| environment.clone());
        Self { protocol: PROTOCOL_VERSION, request, environment: environment.unwrap_or_default() }
    }

    /// Parses a line, and refuses one of another protocol version. `StopEngine` is accepted in any
    /// version, because that is how a newer client replaces this engine.
    pub fn parse(line: &[u8]) -> Result<Self, EnvelopeError> {
        #[derive(Deserialize)]
        struct Version {
            protocol: u32,
        }
        let parsed = serde_json::from_slice::<Self>(line);
        let version = match &parsed {
            Ok(Self { request: Request::StopEngine(_), .. }) => None,
            Ok(envelope) => Some(envelope.protocol),
            // A request of another version may not parse, and then the version is the real cause.
            Err(_) => serde_json::from_slice::<Version>(line).ok().map(|it| it.protocol),
        };
        match version.filter(|version| *version != PROTOCOL_VERSION) {
            Some(version) => Err(EnvelopeError::OtherVersion(version_mismatch(version))),
            None => parsed.map_err(EnvelopeError::Malformed),
        }
    }
}

/// The refusal uses a code that clients of every version can parse.
fn version_mismatch(client: u32) -> Refusal {
    let (age, fix) = if client < PROTOCOL_VERSION {
        ("older", "Reprise has been updated. Quit this window or command, and start the new one.")
    } else {
        ("newer", "Run `reprise engine stop`, then try again. Agents go on meanwhile.")
    };
    let cause = format!(
        "This client is {age} than the running engine: it speaks protocol version {client}, \
         and the engine speaks version {PROTOCOL_VERSION}."
    );
    Refusal::new(Code::BadUsage, cause).hint(fix)
}

/// A request, with the type of its reply.
pub trait Call: Into<Request> {
    type Reply: Serialize + DeserializeOwned;
}

/// Generates a struct for each request, the `Request` enum, `Handlers` and `Signatures`.
macro_rules! requests {
    ($(
        $(#[$doc:meta])*
        $name:ident $({ $($fields:tt)* })? -> $reply:ty
        [$access:ident $(if $condition:expr)? $(, needs $environment:ident)?];
    )*) => {
        $(
            requests!(@struct $(#[$doc])* $name $({ $($fields)* })?);

            impl From<$name> for Request {
                fn from(call: $name) -> Self {
                    Self::$name(call)
                }
            }

            impl Call for $name {
                type Reply = $reply;
            }
        )*

        #[derive(Debug, serde::Serialize, serde::Deserialize)]
        pub enum Request {
            $($name($name),)*
        }

        impl Request {
            pub const NAMES: &[&str] = &[$(stringify!($name)),*];

            /// Whether the request changes something. Only the user may send one that does.
            pub fn writes(&self) -> bool {
                match self {
                    $(Self::$name(call) => {
                        let writes: fn(&$name) -> bool = requests!(@$access $($condition)?);
                        writes(call)
                    })*
                }
            }

            pub fn needs_environment(&self) -> bool {
                match self {
                    $(Self::$name(_) => requests!(@is_given $($environment)?),)*
                }
            }
        }

        /// The engine's function for each request. Each gets a context `C` and the request, and
        /// gets the client's environment only if the request is declared to need it.
        #[expect(non_snake_case, reason = "a search for a request's name finds its handler")]
        pub struct Handlers<C> {
            $(pub $name: fn(&C, $name $(, $environment)?) -> Result<$reply, reprise_core::Refusal>,)*
        }

        impl<C> Handlers<C> {
            /// Runs the request's handler, and returns the JSON of its result.
            pub fn dispatch(&self, context: &C, envelope: Envelope) -> serde_json::Result<Vec<u8>> {
                match envelope.request {
                    $(Request::$name(call) => serde_json::to_vec(&(self.$name)(
                        context,
                        call,
                        $(<$environment>::from(envelope.environment))?
                    )),)*
                }
            }
        }

        /// The types of each request and its reply, by the request's name. It exists to be
        /// exported to TypeScript, where it gives `call` its types.
        #[derive(specta::Type)]
        #[expect(non_snake_case, reason = "the fields are the requests' names on the wire")]
        pub struct Signatures {
            $(pub $name: ($name, $reply),)*
        }
    };

    (@struct $(#[$doc:meta])* $name:ident) => {
        $(#[$doc])*
        #[derive(Clone, Debug, serde::Serialize, serde::Deserialize, specta::Type)]
        pub struct $name;
    };
    (@struct $(#[$doc:meta])* $name:ident $fields:tt) => {
        $(#[$doc])*
        #[derive(Clone, Debug, serde::Serialize, serde::Deserialize, specta::Type)]
        pub struct $name $fields
    };
    (@reads) => { |_| false };
    (@writes) => { |_| true };
    (@writes $condition:expr) => { $condition };
    (@is_given) => { false };
    (@is_given $environment:ident) => { true };
}

pub(crate) use requests;

#[cfg(test)]
mod tests {
    use reprise_core::{PieceId, ProjectId};
    use serde_json::{Value, json};

    use super::*;
    use crate::{GetModelAdvice, GetSpec, StartSample, StopEngine};

    fn sent(call: impl Call) -> Value {
        let environment = Environment([("TOKEN".to_owned(), "made-up".to_owned())].into());
        json!(Envelope::new(call.into(), &environment))
    }

    #[test]
    fn only_a_request_that_needs_the_environment_carries_it() {
        assert_eq!(sent(StartSample)["environment"], json!({ "TOKEN": "made-up" }));
        assert_eq!(sent(GetSpec { piece: PieceId(1) })["environment"], json!({}));
    }

    #[test]
    fn a_stop_has_every_field_that_an_engine_without_versions_requires() {
        let expected = json!({
            "protocol": PROTOCOL_VERSION, "request": { "StopEngine": null }, "environment": {},
        });
        assert_eq!(sent(StopEngine), expected);
    }

    #[test]
    fn whether_a_request_writes_can_depend_on_its_fields() {
        let advice = |apply| Request::from(GetModelAdvice { project: ProjectId(1), apply });
        assert!(advice(true).writes() && !advice(false).writes());
    }
}
