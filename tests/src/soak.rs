//! A long run of calls through one server. Linux only.

use std::fs;

use serde_json::json;

use crate::{Home, McpClient, ModelReply, ScriptedModel, wait_until};

const AT_ONCE: usize = 50;

/// Makes `calls` calls, 50 at a time, through the `openai` worker, and cancels one in ten. After each
/// tenth of them, when the server is idle, `look` gets its process id and its count of open descriptors.
pub fn soak(home: &Home, calls: usize, mut look: impl FnMut(u32, usize)) {
    let model = ScriptedModel::start(|request| ModelReply::obliging(&request.prompt()));
    let worker = format!("[workers.openai]\nbase_url = '{}'\nmodel = 'scripted'", model.base_url());
    home.configure("openai", &format!("daily_call_limit = 1000000\n{worker}"));
    home.write("a.md", "The launch moved to 14 March.\n".repeat(100));
    let mut client = home.mcp();
    for first in (0..calls).step_by(AT_ONCE) {
        batch(&mut client, first);
        model.take_requests();
        if (first + AT_ONCE).is_multiple_of(calls / 10) {
            wait_until("no call is reserved", || home.json(0, &["status"])["budget"]["reserved"] == 0);
            let process = client.child.id();
            look(process, fs::read_dir(format!("/proc/{process}/fd")).unwrap().count());
        }
    }
}

fn batch(client: &mut McpClient, first: usize) {
    let question = |number| json!({ "instruction": format!("When {number}?"), "kind": "extract", "risk": "low", "files": ["a.md"] });
    let ids: Vec<_> = (first..first + AT_ONCE).map(|number| client.begin_call("delegate", question(number))).collect();
    // Each is cancelled while earlier ones are being answered, so at whatever stage it has reached.
    for ten in ids.chunks(10) {
        client.cancel(ten[4]);
        for &id in ten.iter().filter(|&&id| id != ten[4]) {
            let reply = client.reply(id);
            assert!(reply.text.contains("a.md:1"), "{reply:?}");
        }
    }
    client.inbox.clear();
}
