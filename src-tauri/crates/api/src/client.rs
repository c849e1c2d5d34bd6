//! A blocking client. Each call has a connection of its own, so an engine may come and go.

use std::io::{BufRead, BufReader, Write};

use interprocess::local_socket::Stream;
use reprise_core::{Code, Environment, Refusal};
use reprise_host::DataFolder;
use serde::de::DeserializeOwned;

use crate::{Call, Change, Envelope, Watch};

/// Never starts an engine: a call fails with [`Code::EngineUnavailable`] if none answers.
#[derive(Clone, Debug)]
pub struct Client {
    folder: DataFolder,
    environment: Environment,
}

impl Client {
    pub fn new(folder: DataFolder, environment: Environment) -> Self {
        Self { folder, environment }
    }

    pub fn call<C: Call>(&self, call: C) -> Result<C::Reply, Refusal> {
        Ok(self.exchange(call)?.0)
    }

    /// Every change from now on. An open feed keeps the engine from exiting as idle.
    pub fn watch(&self) -> Result<Feed, Refusal> {
        Ok(Feed(self.exchange(Watch)?.1))
    }

    fn exchange<C: Call>(&self, call: C) -> Result<(C::Reply, BufReader<Stream>), Refusal> {
        let mut stream = self.folder.connect().map_err(unavailable)?;
        let envelope = Envelope { request: call.into(), environment: self.environment.clone() };
        let mut line = serde_json::to_vec(&envelope).map_err(garbled)?;
        line.push(b'\n');
        stream.write_all(&line).map_err(unavailable)?;
        let mut reader = BufReader::new(stream);
        let reply = read::<Result<C::Reply, Refusal>>(&mut reader)??;
        Ok((reply, reader))
    }
}

/// Ends when the engine does.
pub struct Feed(BufReader<Stream>);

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
        return Err(unavailable(std::io::Error::other("it closed the connection")));
    }
    serde_json::from_str(&line).map_err(garbled)
}

fn unavailable(error: std::io::Error) -> Refusal {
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
