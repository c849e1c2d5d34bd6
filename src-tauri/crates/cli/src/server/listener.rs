//! Accepts connections, with or without TLS, and bounds what one that says nothing can hold.

use std::convert::Infallible;
use std::io;
use std::net::{SocketAddr, TcpListener};
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use axum::{Extension, Router};
use hyper::server::conn::http1;
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::service::TowerToHyperService;
use reprise_core::{Code, Refusal};
use reprise_host::DataFolder;
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::sync::Semaphore;
use tokio::time::{sleep, timeout};
use tokio_rustls::TlsAcceptor;
use tokio_rustls::rustls::ServerConfig;
use tokio_rustls::rustls::crypto::aws_lc_rs;
use tokio_rustls::rustls::pki_types::pem::PemObject;
use tokio_rustls::rustls::pki_types::{CertificateDer, PrivateKeyDer};

use super::origin::Origin;
use crate::args::ServeArgs;

/// This stays below macOS's default limit on open files, with a connection to the engine for each.
const MOST_CONNECTIONS: usize = 100;
const MOST_HEADER_BYTES: usize = 64 << 10;
/// How long a handshake or a request's headers may take, and so how long an idle connection stays.
const HEADER_TIMEOUT: Duration = Duration::from_secs(30);

/// The address at which a request arrived.
#[derive(Clone, Copy)]
pub struct LocalAddress(pub SocketAddr);

pub struct Listener {
    socket: TcpListener,
    tls: Option<TlsAcceptor>,
    pub(super) origin: Origin,
}

impl Listener {
    pub fn open(args: &ServeArgs, folder: &DataFolder) -> Result<Self, Refusal> {
        if let Some(address) = folder.browsers().address() {
            return Err(Refusal::new(Code::BadUsage, format!("Reprise is already served at {address}."))
                .hint("`reprise serve --pair` prints a link to it. To serve in another way, end that command first."));
        }
        let tls = args.cert.as_deref().zip(args.key.as_deref()).map(tls).transpose()?;
        let origin_of = |socket| Origin::choose(args.url.as_deref(), socket, tls.is_some());
        let wanted = SocketAddr::new(args.listen, args.port);
        // An address that is refused is not listened on even for a moment.
        origin_of(wanted)?;
        let cannot_listen = |error: io::Error| {
            let fix = match error.kind() {
                io::ErrorKind::AddrNotAvailable => {
                    "Give --listen an address that this machine has."
                }
                _ => "Choose another port with --port.",
            };
            Refusal::new(Code::BadUsage, format!("Reprise cannot listen on {wanted}: {error}."))
                .hint(fix)
        };
        let socket = TcpListener::bind(wanted).map_err(cannot_listen)?;
        let origin = origin_of(socket.local_addr().map_err(cannot_listen)?)?;
        folder.browsers().announce(&origin.to_string()).map_err(|error| {
            Refusal::new(Code::Storage, format!("The server's address cannot be stored: {error}."))
                .hint("Check that the data folder's disk has room.")
        })?;
        Ok(Self { socket, tls, origin })
    }

    pub(super) async fn serve(self, routes: Router) -> io::Result<Infallible> {
        self.socket.set_nonblocking(true)?;
        let socket = tokio::net::TcpListener::from_std(self.socket)?;
        let slots = Arc::new(Semaphore::new(MOST_CONNECTIONS));
        loop {
            let slot = slots.clone().acquire_owned().await;
            let Ok((stream, _)) = socket.accept().await else {
                sleep(Duration::from_millis(100)).await;
                continue;
            };
            let Ok(address) = stream.local_addr() else { continue };
            let _ = stream.set_nodelay(true);
            let routes = routes.clone().layer(Extension(LocalAddress(address)));
            let tls = self.tls.clone();
            tokio::spawn(async move {
                let _slot = slot;
                let Some(tls) = tls else { return answer(stream, routes).await };
                if let Ok(Ok(stream)) = timeout(HEADER_TIMEOUT, tls.accept(stream)).await {
                    answer(stream, routes).await;
                }
            });
        }
    }
}

/// An error only means that the browser has gone, and it connects again by itself.
async fn answer(stream: impl AsyncRead + AsyncWrite + Unpin + Send + 'static, routes: Router) {
    let mut http = http1::Builder::new();
    http.timer(TokioTimer::new())
        .header_read_timeout(HEADER_TIMEOUT)
        .max_buf_size(MOST_HEADER_BYTES);
    let _ = http.serve_connection(TokioIo::new(stream), TowerToHyperService::new(routes)).await;
}

fn tls((cert, key): (&Path, &Path)) -> Result<TlsAcceptor, Refusal> {
    let unusable = |file: &Path, cause: String| {
        Refusal::new(Code::BadUsage, format!("`{}` cannot be used for TLS: {cause}.", file.display()))
            .hint("Give --cert the PEM certificate chain, and --key its PEM private key, with no passphrase.")
    };
    let chain = CertificateDer::pem_file_iter(cert).and_then(Iterator::collect);
    let chain: Vec<_> = chain.map_err(|error| unusable(cert, error.to_string()))?;
    if chain.is_empty() {
        return Err(unusable(cert, "it holds no certificate".to_owned()));
    }
    let secret =
        PrivateKeyDer::from_pem_file(key).map_err(|error| unusable(key, error.to_string()))?;
    let config = ServerConfig::builder_with_provider(aws_lc_rs::default_provider().into())
        .with_safe_default_protocol_versions()
        .and_then(|builder| builder.with_no_client_auth().with_single_cert(chain, secret));
    Ok(Arc::new(config.map_err(|error| unusable(key, error.to_string()))?).into())
}
