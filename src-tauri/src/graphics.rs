//! Turns off GPU rendering where there is no GPU, or where its driver leaves the window blank.

use std::env;
use std::path::Path;

const FLAG: &str = "--safe-graphics";
const VARIABLE: &str = "REPRISE_SAFE_GRAPHICS";

/// Without a GPU, WebKit emulates one, which doubles the processor time and memory of its page.
const NO_COMPOSITING: (&str, &str) = ("WEBKIT_DISABLE_COMPOSITING_MODE", "1");
/// The device files of Mesa's drivers, NVIDIA's drivers and WSL.
const GPU_DEVICES: [&str; 3] = ["/dev/dri", "/dev/nvidiactl", "/dev/dxg"];

/// The variables that turn the GPU off in each system's web view. The one on macOS has no such
/// switch.
const SETTINGS: &[(&str, &str)] = if cfg!(target_os = "linux") {
    &[("WEBKIT_DISABLE_DMABUF_RENDERER", "1"), NO_COMPOSITING, ("__NV_DISABLE_EXPLICIT_SYNC", "1")]
} else if cfg!(windows) {
    &[("WEBVIEW2_ADDITIONAL_BROWSER_ARGUMENTS", "--disable-gpu")]
} else {
    &[]
};

/// Turns safe graphics on if the flag or the variable asks for it. A web view variable that the
/// user has set is left as it is.
///
/// # Safety
/// No other thread has started.
pub unsafe fn choose() {
    let has_flag = env::args_os().any(|argument| argument == FLAG);
    let is_asked = has_flag || env::var(VARIABLE).is_ok_and(|value| means_yes(&value));
    if is_asked && SETTINGS.is_empty() {
        eprintln!("Safe graphics changes nothing on this system.");
    }
    let settings = match is_asked {
        true => SETTINGS,
        false if lacks_gpu() => &[NO_COMPOSITING],
        false => &[],
    };
    for (name, value) in settings.iter().filter(|(name, _)| env::var_os(name).is_none()) {
        // SAFETY: the caller vouches that no other thread can be reading the environment.
        unsafe { env::set_var(name, value) };
    }
}

fn lacks_gpu() -> bool {
    cfg!(target_os = "linux") && !GPU_DEVICES.iter().any(|device| Path::new(device).exists())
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
