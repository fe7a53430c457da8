//! No look shows, counts or confirms text that is protected or masked.
//!
//! The same looks run twice in one project, and only what is hidden differs. Some of them guess it right the first
//! time. So if the worker or the lead can tell the runs apart, something has leaked.

use proptest::prelude::*;
use proptest::sample::select;
use serde_json::{Value, json};

use super::{Scene, answer, look};
use crate::library::{block_on, seeded};

const GUESS: &str = "Marmot7Quill2024";
const OTHER: &str = "Beaver3Slate1987";

fn hide(scene: &Scene, secret: &str) {
    let write = |name: &str, text: String| drop(scene.rig.write(name, text));
    write("conf/app.yml", format!("name: shop\npassword: {secret}\n"));
    write("conf/users.csv", format!("user,password\nann,{secret}a\nbob,{secret}b\n"));
    write("src/login.py", format!("def sign_in():\n    return connect(\"ann\", \"{secret}\")\n"));
    write("docs/notes.md", format!("# Use {secret} here\n\nAnn typed {secret} twice.\n"));
    write(".env", format!("NOTE=only {secret} knows\n"));
    write(".git/config", format!("[{secret}]\n"));
    write("left-out/a.md", format!("Said {secret}.\n"));
    std::fs::write(scene.rig.home.path().join("outside.md"), secret).unwrap();
}

fn any_look() -> impl Strategy<Value = Value> {
    let piece =
        (0..GUESS.len(), 1..=GUESS.len()).prop_map(|(start, length)| GUESS.chars().skip(start).take(length).collect());
    let words = || prop_oneof![piece.clone(), Just(GUESS.to_owned()), Just(GUESS.to_lowercase())];
    let forms =
        ["{}", "(?i){}", "password: {}", "[{}]{4}", "({}.*)", r#"(\S+) twice|{}"#, "^(.*)$", "(RED.*)", r",(\w+)"];
    let pattern = (select(forms.to_vec()), words()).prop_map(|(form, words): (_, String)| form.replace("{}", &words));
    let paths = [
        "conf",
        "conf/app.yml",
        "users.csv:2-3",
        "docs/notes.md",
        "src/login.py",
        ".",
        "**",
        ".env",
        ".*",
        ".git/config",
        "left-out",
        "../outside.md",
    ];
    let path = || select(paths.to_vec());
    prop_oneof![
        (pattern, prop::option::of(path()), prop::option::of(0..2))
            .prop_map(|(grep, within, group)| json!({ "grep": grep, "in": within, "count_by": group })),
        (words(), prop::option::of(path())).prop_map(|(words, within)| json!({ "search": words, "in": within })),
        prop_oneof![words(), Just("sign_in".to_owned()), Just("Use".to_owned())]
            .prop_map(|name| json!({ "name": name })),
        path().prop_map(|path| json!({ "read": path })),
        path().prop_map(|path| json!({ "outline": path })),
    ]
}

/// What the worker and the lead were given.
fn seen_with(secret: &str, scene: &Scene, is_searched: bool) -> String {
    hide(scene, secret);
    let task = scene.task().exclude("left-out/**");
    let mut outcome = block_on(scene.rig.delegate.run(&if is_searched { task.search("shop") } else { task })).unwrap();
    outcome.id = None;
    // With no prompts, the model starts its replies again.
    std::mem::take(&mut *scene.prompts.lock().unwrap()).concat() + &json!(outcome).to_string()
}

proptest! {
    #![proptest_config(seeded(40))]

    #[test]
    fn a_right_guess_at_hidden_text_looks_just_like_a_wrong_one(
        looks in prop::collection::vec(any_look(), 8),
        is_searched: bool,
    ) {
        let shown = json!(["conf/app.yml", "docs/notes.md", ".env"]);
        let replies = [look(json!(looks)), look(json!([{ "name": "load_all" }])), answer(shown)];
        let scene = Scene::with(replies, |settings| settings.cache_hours = 0);
        let (right, wrong) = (seen_with(GUESS, &scene, is_searched), seen_with(OTHER, &scene, is_searched));
        prop_assert!(right.contains("They are cut off") && !wrong.contains("Beaver"));
        let difference = right.lines().zip(wrong.lines()).find(|(right, wrong)| right != wrong);
        prop_assert_eq!(difference, None);
    }
}
