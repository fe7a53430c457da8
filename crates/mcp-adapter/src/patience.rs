//! How long a host waits for a call.

use std::env;
use std::time::Duration;

use delegate_core::Settings;

/// Cursor's CLI and Claude's desktop app give up after a minute, and have no setting for it.
const WITHIN_A_MINUTE: Duration = Duration::from_secs(55);

/// How those hosts begin their names, in lower case.
const IMPATIENT: [&str; 4] = ["cursor", "claude-ai", "claude-desktop", "local-agent-mode"];

/// The time for one call from the host with this name. A deadline that the user has changed holds for every host.
pub(crate) fn patience_of(client: &str, deadline_seconds: u64) -> Duration {
    let client = client.to_lowercase();
    // Inside the desktop app, Claude Code goes by its usual name.
    let is_in_the_app = || env::var("CLAUDE_CODE_ENTRYPOINT").is_ok_and(|entry| entry.starts_with("claude-desktop"));
    let is_impatient =
        IMPATIENT.iter().any(|name| client.starts_with(name)) || (client == "claude-code" && is_in_the_app());
    if is_impatient && deadline_seconds == Settings::default().deadline_seconds {
        return WITHIN_A_MINUTE;
    }
    Duration::from_secs(deadline_seconds)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_host_that_gives_up_after_a_minute_is_answered_before_that() {
        let seconds = |client, deadline| patience_of(client, deadline).as_secs();
        assert_eq!(
            ["Cursor", "claude-ai", "codex-mcp-client", ""].map(|client| seconds(client, 270)),
            [55, 55, 270, 270]
        );
        assert_eq!(seconds("cursor-vscode", 600), 600);
    }
}
