//! `delegate bench init`, `import` and `freeze`.

use std::path::{Path, PathBuf};

use clap::builder::RangedU64ValueParser;
use delegate_core::Result;
use delegate_core::display::counted;
use delegate_experiment::{Experiment, Language, SIZES, Suite};
use serde_json::json;

use super::{Folder, runner, too_few_pairs};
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
    suite: SuiteChoice,
    /// Write no packs, for a suite of your own or an imported one
    #[arg(long, conflicts_with_all = ["sizes", "language"])]
    empty: bool,
}

#[derive(clap::Args)]
pub struct SuiteChoice {
    /// Characters in a pack, from 10k to 300k. Several are taken in turn [default: 10k,30k,100k,200k]
    #[arg(long = "size", visible_alias = "sizes", value_name = "CHARS", value_delimiter = ',', value_parser = size)]
    sizes: Vec<usize>,
    /// Write every pack in one language [default: half in each]
    #[arg(long, value_parser = ["en", "zh"])]
    language: Option<String>,
}

#[derive(clap::Args)]
pub struct Import {
    #[command(flatten)]
    experiment: Folder,
    /// A SQuAD-format JSON file, or a QMSum-format JSON or JSON Lines file
    file: PathBuf,
    /// The most packs to make
    #[arg(long, default_value_t = 12, value_parser = RangedU64ValueParser::<usize>::new().range(1..=1_000))]
    packs: usize,
    /// The most questions for one pack
    #[arg(long, default_value_t = 5, value_parser = RangedU64ValueParser::<usize>::new().range(1..=50))]
    questions: usize,
    /// Characters in a pack of SQuAD paragraphs. A QMSum pack is one meeting
    #[arg(long, value_name = "CHARS", default_value = "50k", value_parser = size)]
    size: usize,
    /// What the packs' names start with [default: the file's name]
    #[arg(long)]
    name: Option<String>,
}

impl SuiteChoice {
    pub fn suite(self) -> Suite {
        let default = Suite::default();
        let one = |code: String| vec![if code == "zh" { Language::Chinese } else { Language::English }];
        Suite {
            sizes: if self.sizes.is_empty() { default.sizes } else { self.sizes },
            languages: self.language.map_or(default.languages, one),
        }
    }
}

fn size(typed: &str) -> Result<usize, String> {
    let digits = typed.trim().replace('_', "");
    let digits = digits.strip_suffix(['k', 'K']).map_or(digits.clone(), |thousands| format!("{thousands}000"));
    let size = digits.parse().ok().filter(|size| SIZES.contains(size));
    size.ok_or_else(|| format!("a size is from {} to {}, written like 100000 or 100k", SIZES.start(), SIZES.end()))
}

pub fn init(args: Init, context: &Context) -> Result<Exit> {
    let experiment = Experiment::create(&args.folder, args.seed, &context.settings()?)?;
    let packs = if args.empty { 0 } else { experiment.generate(&args.suite.suite())? };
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
    let Import { experiment, file, packs, questions, size, name } = args;
    let import = delegate_experiment::Import { name, packs, questions, size };
    let imported = Experiment::open(&experiment.folder)?.import(&file, &import)?;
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
        "pairs": frozen.pairs(), "min_pairs": frozen.plan().min_pairs(),
    });
    context.printer.show(&summary, || {
        let mut text = format!("Froze {} as {}.\n", counted(frozen.order().len(), "run"), frozen.digest());
        text.extend(frozen.versions().iter().map(|(name, version)| format!("  {name}: {version}\n")));
        text += &too_few_pairs(&frozen);
        if !frozen.plan().has_prices() {
            text += "The plan lacks prices, so the report will give no cost. Until the first run, you can add them and \
                     freeze again.\n";
        }
        text + &format!("Next: {}\n", experiment.command("run"))
    })
}
