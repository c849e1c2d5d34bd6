//! The secrets that this process has seen, in any client's environment or any piece's included files.

use std::sync::{PoisonError, RwLock, RwLockReadGuard};

use reprise_core::Environment;
use reprise_core::secrets::Secrets;

static KNOWN: RwLock<Secrets> = RwLock::new(Secrets::new());

pub fn known() -> RwLockReadGuard<'static, Secrets> {
    KNOWN.read().unwrap_or_else(PoisonError::into_inner)
}

pub(crate) fn learn(secrets: &Secrets) {
    KNOWN.write().unwrap_or_else(PoisonError::into_inner).extend(secrets);
}

pub fn learn_from(environment: &Environment) {
    let variables = environment.0.iter().map(|(name, value)| (&**name, &**value));
    KNOWN.write().unwrap_or_else(PoisonError::into_inner).learn(variables);
}
