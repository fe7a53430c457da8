//! `delegate config`.

use delegate_core::settings::{Keys, SettingsFile};
use delegate_core::{Code, Error, Result, Settings};
use serde_json::json;
use toml_edit::{Item, Key, Table};

use crate::context::Context;
use crate::output::Exit;
use crate::settings::{KNOWN, TEMPLATE};

#[derive(clap::Subcommand)]
pub enum Args {
    /// Write a settings file with the defaults, unless there is one
    Init,
    /// Print the settings in force
    Show,
    /// Print the path of the settings file
    Path,
    /// Change one setting, keeping the rest of the file as it is
    Set {
        /// Such as daily_call_limit or workers.codebuddy.model
        key: String,
        /// A number, text, a list with commas, or TOML
        #[arg(allow_negative_numbers = true)]
        value: String,
    },
}

pub fn run(args: Args, context: &Context) -> Result<Exit> {
    let (path, printer) = (&context.paths.config, context.printer);
    let shown = path.display().to_string();
    match args {
        Args::Init => {
            let created = !path.exists();
            if created {
                SettingsFile::from_text(path, TEMPLATE)?.save()?;
            }
            let text =
                if created { format!("Wrote {shown}.\n") } else { format!("{shown} exists, and was left as it is.\n") };
            printer.show(&json!({ "config": shown, "created": created }), || text)
        }
        Args::Show => {
            let mut settings = context.settings()?;
            for (key, default) in KNOWN.features.iter().flat_map(Keys::defaults).filter(|(_, value)| !value.is_object())
            {
                settings.features.entry(key).or_insert(default);
            }
            printer.show(&settings, || as_toml(&settings))
        }
        Args::Path => printer.show(&context.paths, || format!("{shown}\n")),
        Args::Set { key, value } => {
            // Only `roots add` asks a person before it grants full access.
            if Key::parse(&key)
                .is_ok_and(|keys| keys.first().is_some_and(|table| table.get() == delegate_agent::GRANTS))
            {
                let message = format!("{key} cannot be set: use `delegate roots add DIR --agent LEVEL`.");
                return Err(Error::refused(Code::InvalidSettings, message, "Nothing was changed."));
            }
            let mut file = context.settings_file()?;
            let roots =
                |file: &SettingsFile| file.settings().map(|settings| settings.allowed_roots).unwrap_or_default();
            let before = roots(&file);
            file.set(&key, &value)?;
            if !before.iter().all(|root| roots(&file).contains(root)) {
                delegate_core::load::forget_documents(&context.paths.state_dir)?;
            }
            file.save()?;
            printer.show(&json!({ "config": shown, "key": key }), || format!("Set {key} in {shown}.\n"))
        }
    }
}

fn as_toml(settings: &Settings) -> String {
    let mut document = toml_edit::ser::to_document(settings).unwrap_or_default();
    // The serializer writes tables inline, which reads badly.
    if let Some(Ok(workers)) = document.remove("workers").map(Item::into_table) {
        let mut tables: Table = workers
            .into_iter()
            .filter_map(|(name, table)| Some((name, Item::Table(table.into_table().ok()?))))
            .collect();
        tables.set_implicit(true);
        document.insert("workers", Item::Table(tables));
    }
    document.to_string()
}
