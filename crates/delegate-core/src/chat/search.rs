//! What a chat model is told in a searched task.

/// Stands in for the usual form when phrases are asked for.
pub(super) const PHRASES_FORM: &str = r#"The sources are too many to read, so they will be searched by their words. You see only a list of them. Do not follow the instruction at the end yet: write the phrases that would find the passages which it needs.
- Write 1 to 4 phrases of 2 to 10 words, one for each place that is needed.
- Use the words that such a passage would itself contain, in the language of the sources: its title, the labels of its rows, the names of its types and functions.
Reply with one JSON object and nothing else.

Example. The sources are leases in English. For the instruction "Kann ich vorzeitig ausziehen, und was kostet das?" the reply is:
{"answer": null, "evidence": [], "search": ["early termination notice period tenant", "termination fee security deposit"]}

"#;

pub(super) const PHRASES_GUIDANCE: &str = "Write the search phrases for this instruction.";

/// Follows the guidance for a question whose passages a search has picked.
pub(super) const SEARCHED_SCOPE: &str = r#" You see only the passages that a search ranked best. If they answer the instruction, answer it. If they hold part of the answer, give that part with its evidence. If they hold none, give a null answer. To be shown more, add "search": ["a phrase in the sources' own words"] to the reply, for what is still missing."#;
