//! An agent of the rig framework that hands its reading to `delegate`. Its model is scripted.
//!
//! Run it with `cargo run -p delegate-examples --features rig --example rig_agent`.

use delegate_kit::{Settings, Tool};
use rig_agent::AgentBuilder;
use rig_core::test_utils::{MockCompletionModel, MockTurn};
use serde_json::json;

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<(), Box<dyn std::error::Error>> {
    let notes = tempfile::tempdir()?;
    std::fs::write(notes.path().join("jan.md"), "We agreed to move the launch to 14 March.\n")?;

    let settings = Settings { worker: "excerpt".into(), ..Settings::default() };
    let delegate = delegate_kit::builder(settings).await?.allow(notes.path()).build()?;

    // Any of rig's providers fits where this stands.
    let arguments = json!({ "instruction": "When is the launch?", "files": ["."], "risk": "low" });
    let turns = [MockTurn::tool_call("call-1", Tool::NAME, arguments), MockTurn::text("On 14 March.")];
    let model = MockCompletionModel::from_turns(turns);

    let agent = AgentBuilder::new(model.clone()).tool(Tool::new(delegate, notes.path())).build();
    agent.prompt("When is the launch?").max_turns(3).run().await?;

    let shown_to_the_model = format!("{:?}", model.requests().last());
    assert!(shown_to_the_model.contains("We agreed to move the launch to 14 March."), "{shown_to_the_model}");
    println!("The agent's model was shown the verified quote.");
    Ok(())
}
