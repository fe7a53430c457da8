//! The conversation with one CodeBuddy process.

use std::path::PathBuf;
use std::time::Duration;

use delegate_backend_codebuddy::{Ending, Event, Process};
use delegate_core::{Code, Error, Result, Schema};
use serde_json::{Value, json};

use super::meter::Meter;
use super::words::{self, Transcript};
use crate::guard::Guard;
use crate::result::Activity;
use crate::scratch::ScratchFolder;

/// How long an interrupted process has to end its running tool and report its tokens.
const GRACE: Duration = Duration::from_secs(3);

pub(super) struct Session {
    /// It comes first, so that it is ended before its folder is deleted.
    pub process: Process,
    /// A task with full access has none.
    pub guard: Option<Guard>,
    /// It has an empty folder instead, which stands for what CodeBuddy keeps of the session.
    pub _marker: Option<ScratchFolder>,
    /// Where the process works.
    pub folder: PathBuf,
    pub meter: Meter,
    pub transcript: Transcript,
    pub tool_calls: usize,
    pub denied: Vec<String>,
    pub is_in_turn: bool,
}

/// The agent's last word and, for a task with a schema, the value in it.
pub(super) struct Answer {
    pub text: String,
    pub value: Option<Value>,
}

impl Session {
    /// Runs the task. An answer that does not fit the schema gets one request to mend it.
    pub async fn converse(
        &mut self,
        prompt: &str,
        schema: Option<&Schema>,
        observer: &mut impl FnMut(&Activity),
    ) -> Result<Answer> {
        self.process.ready().await?;
        let mut text = self.turn(prompt, observer).await?;
        let Some(schema) = schema else { return Ok(Answer { text, value: None }) };
        let mut value = words::value_in(&text, schema);
        if let Err(problem) = &value
            && self.meter.has_room()
        {
            text = self.turn(&words::repair_request(problem), observer).await?;
            value = words::value_in(&text, schema);
        }
        let value = value.map_err(|problem| {
            let message = format!("The answer does not fit the schema: {problem}.");
            Error::failed(Code::MalformedReply, message, "Try a simpler schema or a stronger model.")
        })?;
        Ok(Answer { text: value.to_string(), value: Some(value) })
    }

    async fn turn(&mut self, prompt: &str, observer: &mut impl FnMut(&Activity)) -> Result<String> {
        self.meter.proceeding()?;
        self.is_in_turn = true;
        self.process.send_prompt(prompt).await?;
        loop {
            match self.process.next_event().await? {
                Event::Asked { request_id, request } => {
                    let response = self.decide(&request);
                    self.process.respond(&request_id, response).await?;
                }
                Event::Assistant(message) => {
                    self.meter.heard(message.tool_calls.len());
                    self.transcript.hear(&message);
                    for call in &message.tool_calls {
                        self.tool_calls += 1;
                        let what = words::describe(&call.name, &call.input, &self.folder);
                        observer(&Activity { tool_calls: self.tool_calls, what });
                    }
                }
                Event::Attempt => {
                    self.transcript.forget_notice();
                    self.meter.proceeding()?;
                }
                Event::Other(line) if is_tool_result(&line) => {
                    self.transcript.tool_ended();
                    self.meter.tool_ended()?;
                }
                Event::Other(line) if is_answered_request(&line) => self.meter.answered()?,
                Event::Finished(ending) => return self.end_turn(*ending),
                _ => {}
            }
        }
    }

    fn decide(&mut self, request: &Value) -> Value {
        let (tool, input) = (request["tool_name"].as_str().unwrap_or_default(), &request["input"]);
        let verdict = match &mut self.guard {
            _ if request["subtype"] != "can_use_tool" => Err("Nobody can answer that.".to_owned()),
            Some(guard) => guard.approve(tool, input),
            None => Ok(()),
        };
        let Err(reason) = verdict else { return json!({ "allowed": true }) };
        self.denied.push(words::describe(tool, input, &self.folder));
        json!({ "allowed": false, "reason": reason })
    }

    fn end_turn(&mut self, ending: Ending) -> Result<String> {
        self.is_in_turn = false;
        self.meter.turn_ended(ending.usage);
        if ending.fields["errors"][0].as_str().is_some_and(|error| error.starts_with("Max turns")) {
            return Err(self.meter.at_cap());
        }
        let text = words::presentable(&self.transcript.answer(ending.text?), &self.folder);
        if text.is_empty() {
            return Err(Error::failed(Code::EmptyReply, "The agent ended without a word.", "Do the work yourself."));
        }
        Ok(text)
    }

    /// Ends a turn that is under way, so that no write is left half done and no command runs on.
    pub async fn interrupt(&mut self) {
        let wind_down = async {
            self.process.interrupt().await?;
            while self.is_in_turn {
                match self.process.next_event().await? {
                    Event::Asked { request_id, .. } => {
                        self.process.respond(&request_id, json!({ "allowed": false, "interrupt": true })).await?;
                    }
                    // The task is ending already, so reaching the cap changes nothing.
                    Event::Other(line) if is_answered_request(&line) => drop(self.meter.answered()),
                    Event::Finished(ending) => drop(self.end_turn(*ending)),
                    _ => {}
                }
            }
            Ok::<(), Error>(())
        };
        // A process that does not answer is killed when it is dropped.
        let _ = tokio::time::timeout(GRACE, wind_down).await;
    }
}

fn is_tool_result(line: &Value) -> bool {
    line["type"] == "user" && line["message"]["content"][0]["type"] == "tool_result"
}

fn is_answered_request(line: &Value) -> bool {
    line["subtype"] == "usage_update" && line["_meta"]["codebuddy.ai/turnUsage"]["kind"] == "stage"
}
