//! The request that installs, removes or describes the service that starts the engine at login.

use reprise_api::{ServiceView, SetUpService};
use reprise_core::{Environment, Refusal};
use reprise_host::service::Service;

use crate::handle::Handle;

const NOT_LINGERING: &str = "Lingering is off, so systemd ends the engine and its agents when you log out, and \
    starts nothing after a reboot until you log in. `loginctl enable-linger` turns it on.";
const NO_SYSTEMD: &str =
    "There is no `loginctl`, so this machine may not run systemd, and lingering may be off.";

pub fn set_up(
    handle: &Handle,
    call: SetUpService,
    environment: &Environment,
) -> Result<ServiceView, Refusal> {
    let service = Service::of(&handle.folder, environment)?;
    match call.install {
        Some(true) => service.install()?,
        Some(false) => service.remove()?,
        None => {}
    }
    let installed = service.is_installed();
    let warning = match (installed && cfg!(target_os = "linux")).then(|| service.lingers()) {
        Some(Some(false)) => Some(NOT_LINGERING),
        Some(None) => Some(NO_SYSTEMD),
        _ => None,
    };
    Ok(ServiceView {
        installed,
        file: service.file.display().to_string(),
        warning: warning.map(Into::into),
    })
}
