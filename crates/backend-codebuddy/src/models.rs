//! The model to ask when the user has set none. CodeBuddy's own default can cost sixty times as much.

use delegate_core::WorkerError;

use crate::service::Service;
use crate::{CLI, Installation};

/// Best first. The international and the Chinese edition both list the first, at 0.03 credits or less.
const CHEAP: [&str; 7] =
    ["deepseek-v4.1-flash", "hy3", "glm-5.3-flash", "deepseek-v4-flash", "glm-4.7", "fast-model", "codewise-chat"];

/// What is tried before a process has said which models it has.
pub(crate) const USUAL_MODEL: &str = CHEAP[0];

/// Whether this is a release that we have not seen, or an edition that a company hosts for itself.
pub(crate) fn may_lack_the_usual_model(installation: &Installation) -> bool {
    installation.version.as_deref().is_some_and(|version| version != CLI.tested_version)
        || Service::current(Some(installation)).edition().is_some_and(|edition| edition.ends_with("hosted"))
}

/// A cheap one of the models that a process has `listed`. A release that lists none gets the usual one.
pub(crate) fn cheap_model(listed: &[String]) -> Result<&str, WorkerError> {
    if listed.is_empty() {
        return Ok(USUAL_MODEL);
    }
    let known = CHEAP.into_iter().find(|cheap| listed.iter().any(|id| id == cheap));
    let is_small = |id: &&str| id.split('-').any(|word| matches!(word, "flash" | "lite" | "mini" | "luna" | "haiku"));
    let cheap = known.or_else(|| listed.iter().map(String::as_str).find(is_small));
    cheap.ok_or_else(|| CLI.no_model("No model is set, and this CodeBuddy lists none that is known to be cheap."))
}

#[cfg(test)]
mod tests {
    use delegate_core::Code;

    use super::*;

    #[test]
    fn an_expensive_model_is_never_chosen() {
        let choice = |ids: &[&str]| {
            let listed: Vec<_> = ids.iter().map(|&id| id.to_owned()).collect();
            cheap_model(&listed).map(str::to_owned).map_err(|error| error.code)
        };
        assert_eq!(choice(&["default-model", "fast-model", "hy3"]).unwrap(), "hy3");
        assert_eq!(choice(&["minimax-m9", "glm-9-flash"]).unwrap(), "glm-9-flash");
        assert_eq!(choice(&["default-model", "deep-model"]), Err(Code::ModelNotFound));
    }
}
