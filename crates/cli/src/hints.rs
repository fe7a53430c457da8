//! Words an error's hint as the flag or the command that mends it, for the person who typed the command.

use delegate_core::display::shell_word;
use delegate_core::{Error, Hint, Paths};

pub fn worded(mut error: Error, paths: &Paths) -> Error {
    let or = |other: &str| format!("{}, or {other}.", error.action.trim_end_matches('.'));
    error.action = match error.hint.take().as_deref() {
        Some(Hint::AllowFolder { folder, .. }) => {
            let command = paths.settings_command(&format!("roots add {}", shell_word(folder)));
            format!("To allow it, run: {command}")
        }
        Some(Hint::ChooseModel) => {
            format!("This needs a model. To use Codex's cheapest, run: {}", paths.command("config set worker codex"))
        }
        Some(Hint::OtherStateFolder) => or("pass another --state-dir"),
        Some(Hint::OtherSettingsFile) => or("pass --config"),
        Some(Hint::ListSettings) => format!("{} `delegate config show` lists the settings.", error.action),
        Some(Hint::NameEncoding) => "Name its encoding with --encoding, such as gbk, big5 or windows-1252.".to_owned(),
        Some(Hint::KeepMasks) => "Leave --unmask out.".to_owned(),
        _ => error.action.replace("Do the work yourself, or ask the user to ", "You can "),
    };
    error
}
