//! The files that define the service on each system.

use std::io;
use std::path::Path;

pub const SYSTEMD_UNIT: &str = "reprise.service";
pub const LAUNCHD_LABEL: &str = "dev.reprise.engine";
pub const WINDOWS_TASK: &str = "Reprise";

/// A comment by which a definition is known as that of one data folder.
pub fn marker(folder: &Path) -> String {
    format!("Written by Reprise for the data folder {}.", crate::short_name(folder))
}

/// With `KillMode=process`, stopping or restarting the unit leaves the keepers and their agents alone.
pub fn systemd_unit(program: &Path, folder: &Path) -> io::Result<String> {
    let (marker, path) = (marker(folder), folder.to_string_lossy());
    if path.contains(|c: char| c.is_control() || "\"'\\$".contains(c)) {
        return Err(io::Error::other(
            "systemd runs no program whose path has a quote, a backslash or a `$`, so set REPRISE_HOME to a plainer one",
        ));
    }
    let [program, folder] = [program, folder].map(|path| path.to_string_lossy().replace('%', "%%"));
    Ok(format!(
        r#"# {marker}
[Unit]
Description=Reprise, which supervises coding agents

[Service]
Type=oneshot
RemainAfterExit=yes
KillMode=process
Environment="REPRISE_HOME={folder}"
ExecStart="{program}" service run "{folder}"
ExecStop="{program}" engine stop

[Install]
WantedBy=default.target
"#
    ))
}

/// `AbandonProcessGroup` lets the engine outlive the command that starts it.
pub fn launchd_agent(program: &Path, folder: &Path) -> String {
    let (marker, program, folder) =
        (marker(folder), xml(&program.to_string_lossy()), xml(&folder.to_string_lossy()));
    format!(
        r#"<?xml version="1.0" encoding="UTF-8"?>
<!-- {marker} -->
<plist version="1.0">
<dict>
  <key>Label</key><string>{LAUNCHD_LABEL}</string>
  <key>ProgramArguments</key>
  <array><string>{program}</string><string>service</string><string>run</string><string>{folder}</string></array>
  <key>RunAtLoad</key><true/>
  <key>AbandonProcessGroup</key><true/>
</dict>
</plist>
"#
    )
}

/// A trigger for one user needs no administrator, which `schtasks /SC ONLOGON` would. The file is
/// UTF-16, as `schtasks` expects.
pub fn windows_task(program: &Path, folder: &Path, user: &str) -> Vec<u8> {
    let [program, folder, user] =
        [&*program.to_string_lossy(), &folder.to_string_lossy(), user].map(xml);
    let text = format!(
        r#"<?xml version="1.0" encoding="UTF-16"?>
<Task version="1.2" xmlns="http://schemas.microsoft.com/windows/2004/02/mit/task">
  <Triggers><LogonTrigger><UserId>{user}</UserId></LogonTrigger></Triggers>
  <Principals><Principal><UserId>{user}</UserId><LogonType>InteractiveToken</LogonType></Principal></Principals>
  <Settings>
    <DisallowStartIfOnBatteries>false</DisallowStartIfOnBatteries>
    <StopIfGoingOnBatteries>false</StopIfGoingOnBatteries>
    <ExecutionTimeLimit>PT0S</ExecutionTimeLimit>
  </Settings>
  <Actions><Exec><Command>{program}</Command><Arguments>service run "{folder}"</Arguments></Exec></Actions>
</Task>
"#
    );
    "\u{feff}".encode_utf16().chain(text.encode_utf16()).flat_map(u16::to_le_bytes).collect()
}

fn xml(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;")
}

#[cfg(all(test, unix))]
mod tests {
    use std::io::Write;
    use std::process::{Command, Stdio};

    use super::*;

    fn parsed(expression: &str, file: &[u8]) -> String {
        let script = format!(
            "import sys, plistlib, xml.etree.ElementTree as xml; data = sys.stdin.buffer.read(); print({expression})"
        );
        let mut python = Command::new("python3")
            .args(["-c", &script])
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        python.stdin.take().unwrap().write_all(file).unwrap();
        String::from_utf8(python.wait_with_output().unwrap().stdout).unwrap()
    }

    #[test]
    fn an_awkward_path_survives_in_the_agent_and_the_task() {
        let (program, folder) = (Path::new("/R&D <x>/bin/reprise"), Path::new("/R&D <x>"));
        let agent = launchd_agent(program, folder);
        assert_eq!(
            parsed("plistlib.loads(data)['ProgramArguments']", agent.as_bytes()),
            "['/R&D <x>/bin/reprise', 'service', 'run', '/R&D <x>']\n"
        );
        let task = windows_task(program, folder, r"PC\me");
        assert_eq!(
            parsed("xml.fromstring(data).find('.//{*}Arguments').text", &task),
            "service run \"/R&D <x>\"\n"
        );
    }
}
