//! Safe graphics: drawing the window without the GPU, for drivers that leave it blank.

use std::env;

const FLAG: &str = "--safe-graphics";
const VARIABLE: &str = "REPRISE_SAFE_GRAPHICS";

/// What turns the GPU off in each system's web view. That of macOS has no such switch.
const SETTINGS: &[(&str, &str)] = if cfg!(target_os = "linux") {
    &[
        ("WEBKIT_DISABLE_DMABUF_RENDERER", "1"),
        ("WEBKIT_DISABLE_COMPOSITING_MODE", "1"),
        ("__NV_DISABLE_EXPLICIT_SYNC", "1"),
    ]
} else if cfg!(windows) {
    &[("WEBVIEW2_ADDITIONAL_BROWSER_ARGUMENTS", "--disable-gpu")]
} else {
    &[]
};

/// Follows the flag or the variable. A setting that the user has made stands.
///
/// # Safety
/// No other thread has started.
pub unsafe fn choose() {
    let has_flag = env::args_os().any(|argument| argument == FLAG);
    if !has_flag && !env::var(VARIABLE).is_ok_and(|value| means_yes(&value)) {
        return;
    }
    if SETTINGS.is_empty() {
        eprintln!("Safe graphics changes nothing on this system.");
    }
    for (name, value) in SETTINGS.iter().filter(|(name, _)| env::var_os(name).is_none()) {
        // SAFETY: the caller vouches that no other thread can be reading the environment.
        unsafe { env::set_var(name, value) };
    }
}

fn means_yes(value: &str) -> bool {
    !["", "0", "false", "no", "off"].contains(&value.trim().to_lowercase().as_str())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_variable_can_be_set_and_still_say_no() {
        assert!(["1", "true", "Yes"].into_iter().all(means_yes));
        assert!(!["", "0", "False", " off "].into_iter().any(means_yes));
    }
}
