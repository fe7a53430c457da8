//! `delegate bench init`, `import` and `freeze`.

use std::path::{Path, PathBuf};

use delegate_core::Result;
use delegate_core::display::counted;
use delegate_experiment::{Experiment, ImportOptions, Suite};
use serde_json::json;

use super::{Folder, runner};
use crate::context::Context;
use crate::output::Exit;

#[derive(clap::Args)]
pub struct Init {
    /// A new or empty folder
    #[arg(value_name = "DIR")]
    folder: PathBuf,
    /// Decides the documents, the order of the runs and the bootstrap
    #[arg(long, default_value_t = 1)]
    seed: u32,
    #[command(flatten)]
    suite: Suite,
    /// Write no packs, for a suite of your own or an imported one
    #[arg(long, conflicts_with_all = ["sizes", "language"])]
    empty: bool,
}

#[derive(clap::Args)]
pub struct Import {
    #[command(flatten)]
    experiment: Folder,
    /// A SQuAD-format JSON file, or a QMSum-format JSON or JSON Lines file
    file: PathBuf,
    #[command(flatten)]
    options: ImportOptions,
}

pub fn init(args: Init, context: &Context) -> Result<Exit> {
    let experiment = Experiment::create(&args.folder, args.seed, &context.settings()?)?;
    let packs = if args.empty { 0 } else { experiment.generate(&args.suite)? };
    context.printer.show(&json!({"folder": experiment.folder(), "packs": packs}), || {
        format!(
            "Wrote a plan and {} in {}.\nSet the lead and the prices in plan.toml, and the worker in delegate.toml. \
             Then: {}\n",
            counted(packs, "pack"),
            experiment.folder().display(),
            experiment.command("freeze")
        )
    })
}

pub fn import(args: Import, context: &Context) -> Result<Exit> {
    let imported = Experiment::open(&args.experiment.folder)?.import(&args.file, &args.options)?;
    context.printer.show(&imported, || {
        let (packs, questions) = (counted(imported.packs.len(), "pack"), counted(imported.questions, "question"));
        let passed_over = match imported.unusable_questions {
            0 => String::new(),
            count => format!("Passed over {} whose gold does not match the text.\n", counted(count, "question")),
        };
        format!("Added {packs} with {questions} from {} data.\n{passed_over}", imported.format)
    })
}

pub async fn freeze(folder: &Path, context: &Context) -> Result<Exit> {
    let experiment = Experiment::open(folder)?;
    let frozen = experiment.freeze(&runner()?).await?;
    let summary = json!({
        "digest": frozen.digest(), "versions": frozen.versions(), "order": frozen.order(),
        "pairs": frozen.pairs(), "min_pairs": frozen.plan().rule.min_pairs,
    });
    context.printer.show(&summary, || {
        let mut text = format!("Froze {} as {}.\n", counted(frozen.order().len(), "run"), frozen.digest());
        text.extend(frozen.versions().iter().map(|(name, version)| format!("  {name}: {version}\n")));
        text += &frozen.size_warning();
        if !frozen.plan().has_prices() {
            text += "The plan lacks prices, so the report will give no cost. Until the first run, you can add them and \
                     freeze again.\n";
        }
        text + &format!("Next: {}\n", experiment.command("run"))
    })
}
