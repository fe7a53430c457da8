//! The built-in ways use only what is public: this compiles them outside the crate, as a program's own.

use delegate_backend_excerpt::Excerpt;
use delegate_core::*;

#[path = "../src/ways/mod.rs"]
mod ways;

struct Outside;

#[async_trait]
impl Way for Outside {
    fn takes(&self, task: &Task) -> bool {
        ways::check(task).is_ok()
    }

    async fn run(&self, cx: &mut Context) -> Result<Outcome> {
        ways::built_in(cx.task()).run(cx).await
    }
}

#[tokio::test]
async fn a_way_from_outside_answers_as_the_built_in_one_does() {
    let task = Task::new(Kind::Extract, "When is the launch?").text("We met. The launch is on 14 March.");
    let inside = Delegate::builder(Excerpt::default()).build().unwrap().run(&task).await.unwrap();
    let outside = Delegate::builder(Excerpt::default()).way(Outside).build().unwrap().run(&task).await.unwrap();
    assert_eq!(outside.evidence[0].quote, "The launch is on 14 March.");
    assert_eq!((outside.answer, outside.evidence), (inside.answer, inside.evidence));
}
