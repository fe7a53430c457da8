//! Agent tasks: grants, a task's life against the fake CodeBuddy, and the work of the real one.

mod grants;
mod life;
#[cfg(unix)]
mod real_confined;
#[cfg(unix)]
mod real_running;

use std::fs;

use delegate_tests::Home;

/// Settings with the toolset on, this grant for the project, `more` at the top level, and `worker` for CodeBuddy.
fn grant(home: &Home, level: &str, more: &str, worker: &str) {
    let project = home.project().display().to_string();
    let tables = format!("[agent_grants]\n'{project}' = '{level}'\n[workers.codebuddy]\n{worker}");
    home.configure("codebuddy", &format!("toolsets = ['agent']\n{more}\n{tables}"));
}

fn scratch_copies(home: &Home) -> usize {
    fs::read_dir(home.store().with_file_name("scratch")).map_or(0, Iterator::count)
}

/// The first id in a reply.
fn id_in(text: &str) -> &str {
    let start = text.find("(r-").unwrap_or_else(|| panic!("no id in {text}")) + 1;
    &text[start..start + 18]
}

/// A home with the real CodeBuddy, whose model gives these replies in turn, and then the last one again.
#[cfg(unix)]
fn with_real_codebuddy(
    level: &str,
    more: &str,
    replies: impl Fn(&Home) -> Vec<delegate_tests::ModelReply>,
) -> (Home, delegate_tests::ScriptedModel) {
    use delegate_tests::{ScriptedModel, real};
    let home = crate::home();
    let replies = replies(&home);
    let model = ScriptedModel::start(move |request| replies[request.number.min(replies.len() - 1)].clone());
    real::install_codebuddy(&home, &model);
    grant(&home, level, more, &format!("model = '{}'", real::MODEL));
    (home, model)
}
