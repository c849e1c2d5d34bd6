//! A blocking client. Each call opens its own connection, so the engine may restart between calls.

use std::io::{self, BufRead, BufReader, Read, Write};

use reprise_core::{Code, Environment, Refusal};
use serde::de::DeserializeOwned;

use crate::{Call, Change, Envelope, Request, Watch};

trait Stream: Read + Write + Send {}

impl<T: Read + Write + Send> Stream for T {}

type Reader = BufReader<Box<dyn Stream>>;

/// The client never starts an engine: a call fails with [`Code::EngineUnavailable`] if none answers.
pub struct Client {
    connect: Box<dyn Fn() -> io::Result<Box<dyn Stream>> + Send + Sync>,
    environment: Environment,
}

impl Client {
    /// `connect` opens a new connection to the engine. `environment` is sent only with the
    /// requests that need it.
    pub fn new<S: Read + Write + Send + 'static>(
        connect: impl Fn() -> io::Result<S> + Send + Sync + 'static,
        environment: Environment,
    ) -> Self {
        Self { connect: Box::new(move || Ok(Box::new(connect()?))), environment }
    }

    pub fn call<C: Call>(&self, call: C) -> Result<C::Reply, Refusal> {
        self.relay(call.into())
    }

    /// Sends a request whose type is known only at run time, as those of the UI are.
    pub fn relay<Reply: DeserializeOwned>(&self, request: Request) -> Result<Reply, Refusal> {
        Ok(self.exchange(request)?.0)
    }

    /// Subscribes to every change from now on. The engine does not exit as idle while a feed is open.
    pub fn watch(&self) -> Result<Feed, Refusal> {
        Ok(Feed(self.exchange::<()>(Watch.into())?.1))
    }

    fn exchange<T: DeserializeOwned>(&self, request: Request) -> Result<(T, Reader), Refusal> {
        let mut stream = (self.connect)().map_err(unavailable)?;
        let envelope = Envelope::new(request, &self.environment);
        let mut line = serde_json::to_vec(&envelope).map_err(garbled)?;
        line.push(b'\n');
        stream.write_all(&line).map_err(unavailable)?;
        let mut reader = BufReader::new(stream);
        let reply = read::<Result<T, Refusal>>(&mut reader)??;
        Ok((reply, reader))
    }
}

/// The engine's changes, in order. The iterator ends when the engine does.
pub struct Feed(Reader);

impl Iterator for Feed {
    type Item = Change;

    fn next(&mut self) -> Option<Change> {
        read(&mut self.0).ok()
    }
}

fn read<T: DeserializeOwned>(reader: &mut impl BufRead) -> Result<T, Refusal> {
    let mut line = String::new();
    reader.read_line(&mut line).map_err(unavailable)?;
    if !line.ends_with('\n') {
        return Err(unavailable(io::Error::other("it closed the connection")));
    }
    serde_json::from_str(&line).map_err(garbled)
}

fn unavailable(error: io::Error) -> Refusal {
    Refusal::new(Code::EngineUnavailable, format!("The engine does not answer: {error}."))
        .hint("Try again. `reprise engine start` starts one.")
}

fn garbled(error: serde_json::Error) -> Refusal {
    Refusal::new(
        Code::Internal,
        format!("The engine and this client do not understand each other: {error}."),
    )
    .hint("Run `reprise engine stop`, then try again. Agents go on meanwhile.")
}
