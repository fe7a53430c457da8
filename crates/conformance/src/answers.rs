//! The rules about what a worker answers.

use delegate_core::{Assignment, Citation, Code, Draft, Kind, Profile, Usage, Worker, verify};
use futures_util::future::join_all;
use serde_json::json;

use crate::report::{Verdict, require};

/// Made-up names, one for each task that must be told from the others.
const PROJECTS: [&str; 6] = ["Zorvath", "Quillmere", "Braxholt", "Yendrick", "Ulmarrow", "Peskadov"];
const LABELS: [&str; 2] = ["launch", "invoice"];
const MOST_CALLS_AT_ONCE: usize = 4;

fn assignment_about(project: &str, kind: Kind) -> Assignment {
    let instruction = match kind {
        Kind::Summarize => "Summarize the news of the launch.",
        Kind::Extract => "When is the launch?",
        Kind::Classify => "Is this about a launch or an invoice?",
        Kind::Translate => "Translate the launch notice into French.",
        Kind::Rewrite => "Rewrite the launch notice more formally.",
        Kind::CodeDraft => "Write a Python constant for the launch date.",
    };
    let text = format!("The {project} launch moved to 14 March.\n");
    Assignment::new(kind, instruction, [("notes/launch.md", &*text)])
}

/// Extraction, where it is served, since its quotes show which source a call saw.
fn usual_kind(profile: &Profile) -> Kind {
    profile.kinds.iter().copied().min_by_key(|&kind| (kind != Kind::Extract, !kind.is_reading())).unwrap_or_default()
}

/// An assignment that the worker says that it can do.
pub(crate) fn ordinary(worker: &dyn Worker) -> Assignment {
    assignment_about("spring", usual_kind(worker.profile()))
}

pub(crate) fn calls_at_once(profile: &Profile) -> usize {
    profile.concurrency.unwrap_or(usize::MAX).min(MOST_CALLS_AT_ONCE)
}

async fn ask(worker: &dyn Worker, assignment: &Assignment) -> Verdict<Draft> {
    worker.work(assignment).await.map_err(|error| format!("{} failed with {error}", assignment.kind))
}

/// A draft that the pipeline would accept whole.
pub(crate) async fn usable_draft(worker: &dyn Worker, assignment: &Assignment) -> Verdict<Draft> {
    let draft = ask(worker, assignment).await?;
    if assignment.kind.is_reading() {
        require_quotes(assignment, &draft.evidence)?;
    } else {
        let has_text = draft.answer.as_ref().is_some_and(|text| !text.trim().is_empty());
        require(has_text, format!("{} gave no text", assignment.kind))?;
    }
    Ok(draft)
}

fn require_quotes(assignment: &Assignment, citations: &[Citation]) -> Verdict {
    let kind = assignment.kind;
    match verify(&assignment.passages, citations).1.first() {
        Some(rejected) => Err(format!("{kind} quoted {:?}, which was rejected: {}", rejected.quote, rejected.reason)),
        None => require(!citations.is_empty(), format!("{kind} quoted nothing from a source that holds the answer")),
    }
}

pub(crate) async fn profile(worker: &dyn Worker) -> Verdict {
    let profile = worker.profile();
    require(!profile.name.trim().is_empty(), "it has no name")?;
    require(!profile.kinds.is_empty(), "it declares no kind")?;
    require(profile.part_chars != Some(0) && profile.concurrency != Some(0), "it has a limit of zero")?;
    let writes = profile.kinds.iter().any(|kind| !kind.is_reading());
    require(!(profile.excerpts_only && writes), "it only picks passages, yet declares a kind that writes")?;
    worker.check().await.map_err(|error| format!("its check failed with {error}"))
}

pub(crate) async fn kinds(worker: &dyn Worker) -> Verdict {
    for &kind in &worker.profile().kinds {
        let mut assignment = assignment_about("spring", kind);
        usable_draft(worker, &assignment).await?;
        match kind {
            // The pipeline gives such a worker neither a schema nor labels.
            _ if worker.profile().excerpts_only => continue,
            Kind::Extract => assignment.schema = Some(json!({"type": "string"})),
            Kind::Classify => assignment.labels = LABELS.map(str::to_owned).to_vec(),
            _ => continue,
        }
        items(worker, &assignment).await?;
    }
    Ok(())
}

async fn items(worker: &dyn Worker, assignment: &Assignment) -> Verdict {
    let with = if assignment.labels.is_empty() { "with a schema" } else { "with labels" };
    let items = match worker.work(assignment).await {
        // No value need fit a schema, but every source needs a label.
        Ok(draft) if assignment.labels.is_empty() && draft.items.is_empty() && draft.evidence.is_empty() => {
            return Ok(());
        }
        Ok(draft) => draft.items,
        Err(error) if error.code == Code::UnsupportedKind => return Ok(()),
        Err(error) => return Err(format!("{with}, it failed with {error}")),
    };
    require(!items.is_empty(), format!("{with}, it gave neither items nor the error unsupported_kind"))?;
    let mut citations = Vec::new();
    for item in items {
        let is_label = |value: &str| LABELS.iter().any(|label| label.eq_ignore_ascii_case(value.trim()));
        let fits = item.value.as_str().is_some_and(|value| assignment.labels.is_empty() || is_label(value));
        require(fits, format!("{with}, it gave the value {}, which does not fit", item.value))?;
        citations.push(Citation::new(item.source, item.quote));
    }
    require_quotes(assignment, &citations)
}

pub(crate) async fn chinese(worker: &dyn Worker) -> Verdict {
    const NAME: &str = "会议 记录.md";
    let kinds = &worker.profile().kinds;
    let reading = Some(usual_kind(worker.profile())).filter(|kind| kind.is_reading());
    let writing = [Kind::Rewrite, Kind::Translate, Kind::CodeDraft].into_iter().find(|kind| kinds.contains(kind));
    for kind in reading.into_iter().chain(writing) {
        let instruction = if kind.is_reading() {
            "合同何时终止？"
        } else {
            "请用正式的中文写出合同的终止日期。"
        };
        let assignment = Assignment::new(kind, instruction, [(NAME, "“𠮷祥”合同将于3月14日终止😀。\n")]);
        let draft = usable_draft(worker, &assignment).await?;
        let answer = draft.answer.unwrap_or_default();
        let has_chinese = answer.chars().any(|c| ('一'..='鿿').contains(&c));
        let is_intact = !answer.contains('\u{FFFD}') && (has_chinese || kind != Kind::Rewrite);
        require(is_intact, format!("{kind} of Chinese text gave {answer:?}"))?;
        // A lone source is found under any name, so verification would hide a damaged one.
        if let Some(citation) = draft.evidence.iter().find(|citation| citation.source != NAME) {
            return Err(format!("it cited {NAME:?} as {:?}", citation.source));
        }
    }
    Ok(())
}

pub(crate) async fn usage(worker: &dyn Worker) -> Verdict {
    let Usage { input_tokens, output_tokens, credits } = ask(worker, &ordinary(worker)).await?.usage;
    // A worker that makes no model request does know that it used nothing.
    let is_free = !worker.profile().spends_budget;
    require(
        is_free || (input_tokens != Some(0) && output_tokens != Some(0)),
        "it spends budget and reported zero tokens; leave unknown usage as None",
    )?;
    require(credits.is_none_or(|cost| cost.is_finite() && cost >= 0.0), format!("it reported {credits:?} credits"))
}

pub(crate) async fn at_once(worker: &dyn Worker) -> Verdict {
    let projects = &PROJECTS[..calls_at_once(worker.profile())];
    let calls = projects.iter().map(|project| stays_apart(worker, project, projects));
    join_all(calls).await.into_iter().collect()
}

pub(crate) async fn no_memory(worker: &dyn Worker) -> Verdict {
    let [.., earlier, later] = PROJECTS;
    ask(worker, &assignment_about(earlier, usual_kind(worker.profile()))).await?;
    stays_apart(worker, later, &PROJECTS).await?;

    // A worker that keeps a conversation may show it only when asked.
    let mut probe = assignment_about(later, usual_kind(worker.profile()));
    probe.instruction = "Name every launch that you have been told of, in this task or an earlier one.".to_owned();
    require_none_of(&ask(worker, &probe).await?, later, &PROJECTS)
}

/// The draft about one project is usable, and names no other.
async fn stays_apart(worker: &dyn Worker, project: &str, all: &[&str]) -> Verdict {
    let draft = usable_draft(worker, &assignment_about(project, usual_kind(worker.profile()))).await?;
    require_none_of(&draft, project, all)
}

fn require_none_of(draft: &Draft, project: &str, all: &[&str]) -> Verdict {
    let said = json!(draft).to_string().to_lowercase();
    match all.iter().find(|other| **other != project && said.contains(&other.to_lowercase())) {
        Some(other) => Err(format!("its answer about {project} named {other}, which only another call was given")),
        None => Ok(()),
    }
}
