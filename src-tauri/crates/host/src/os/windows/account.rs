//! The user's account: the owner of a process, private access lists, and the user's variables.

use std::os::windows::io::{AsRawHandle, OwnedHandle};
use std::{io, ptr};

use interprocess::local_socket::{ListenerOptions, PeerCreds};
use interprocess::os::windows::local_socket::ListenerOptionsExt;
use interprocess::os::windows::security_descriptor::SecurityDescriptor;
use reprise_core::Environment;
use widestring::{U16CStr, U16CString};
use windows_sys::Win32::Foundation::LocalFree;
use windows_sys::Win32::Security::Authorization::ConvertSidToStringSidW;
use windows_sys::Win32::Security::{
    GetTokenInformation, TOKEN_DUPLICATE, TOKEN_QUERY, TOKEN_USER, TokenUser,
};
use windows_sys::Win32::System::Environment::{CreateEnvironmentBlock, DestroyEnvironmentBlock};
use windows_sys::Win32::System::Threading::OpenProcessToken;

use super::processes::Process;
use super::{check, own};

/// An access list that admits only this user and the system. What is made inside a folder inherits
/// it.
pub(super) fn private_access() -> io::Result<SecurityDescriptor> {
    let user = user_of(std::process::id())?;
    let rules = format!("D:P(A;OICI;FA;;;{user})(A;OICI;FA;;;SY)");
    SecurityDescriptor::deserialize(&U16CString::from_str_truncate(rules))
}

/// Options for a pipe that only this user can open. By default everyone may read a pipe, and one
/// that is made as administrator shuts its own user out.
pub fn private_listener() -> io::Result<ListenerOptions<'static>> {
    Ok(ListenerOptions::new().security_descriptor(private_access()?))
}

pub fn is_this_user(peer: &PeerCreds) -> io::Result<bool> {
    let Some(pid) = peer.pid() else { return Ok(false) };
    Ok(user_of(pid)? == user_of(std::process::id())?)
}

/// The variables that a new login would get. A program's own copy lacks what was installed since it
/// started.
pub fn account_environment() -> Option<io::Result<Environment>> {
    Some(token(std::process::id(), TOKEN_DUPLICATE).and_then(|token| variables(&token)))
}

fn variables(token: &OwnedHandle) -> io::Result<Environment> {
    let (mut block, mut environment) = (ptr::null_mut(), Environment::default());
    // SAFETY: the block is a run of strings that ends with an empty one, and is freed last.
    unsafe {
        check(CreateEnvironmentBlock(&mut block, token.as_raw_handle(), false.into()))?;
        let mut next = block.cast::<u16>();
        while *next != 0 {
            let entry = U16CStr::from_ptr_str(next);
            next = next.add(entry.len() + 1);
            match entry.to_string().ok().as_deref().and_then(|entry| entry.split_once('=')) {
                Some((name, path)) if name.eq_ignore_ascii_case("PATH") => {
                    environment.set("PATH", path);
                }
                Some((name, value)) if !name.is_empty() => environment.set(name, value),
                _ => {}
            }
        }
        DestroyEnvironmentBlock(block);
    }
    Ok(environment)
}

/// The user's security identifier, as text.
fn user_of(pid: u32) -> io::Result<String> {
    let token = token(pid, 0)?;
    // The identifier follows the structure, and has at most 68 bytes.
    let mut buffer = [TOKEN_USER::default(); 8];
    let (mut size, mut text) = (size_of_val(&buffer) as u32, ptr::null_mut());
    // SAFETY: the size is the buffer's, and the text is read before it is freed.
    unsafe {
        let place = buffer.as_mut_ptr().cast();
        check(GetTokenInformation(token.as_raw_handle(), TokenUser, place, size, &mut size))?;
        check(ConvertSidToStringSidW(buffer[0].User.Sid, &mut text))?;
        let user = U16CStr::from_ptr_str(text).to_string_lossy();
        LocalFree(text.cast());
        Ok(user)
    }
}

fn token(pid: u32, more_rights: u32) -> io::Result<OwnedHandle> {
    let (process, mut token) = (Process::open(pid, 0)?, ptr::null_mut());
    // SAFETY: the process is open, and the call gives a new handle.
    unsafe {
        check(OpenProcessToken(process.as_raw_handle(), TOKEN_QUERY | more_rights, &mut token))?;
        own(token)
    }
}
