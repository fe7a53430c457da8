//! Packs from SQuAD- and QMSum-format files.

use serde_json::json;

use super::{message, read};
use crate::home;

#[test]
fn both_formats_become_tasks_whose_gold_is_outside_their_packs() {
    let home = home();
    let squad = json!({"data": [{"paragraphs": [{"context": "天气很好。会议在成都举行。", "qas": [
        {"question": "会议在哪里举行？", "answers": [{"text": "成都", "answer_start": 8}]},
        {"question": "谁主持？", "answers": [], "is_impossible": true},
        {"question": "何时？", "answers": [{"text": "三月", "answer_start": 0}]},
    ]}]}]});
    let meeting = json!({
        "meeting_transcripts": [{"speaker": "A", "content": "Hello."}, {"speaker": "B", "content": "Use rubber."}],
        "specific_query_list": [{"query": "Which case?", "answer": "Rubber.", "relevant_text_span": [["1", "1"]]}],
    });
    home.write("squad.json", format!("\u{FEFF}{squad}"));
    home.write("meetings.jsonl", format!("{meeting}\r\n\r\n{meeting}\r\n"));
    home.json(0, &["bench", "init", "e", "--empty"]);

    let imported = home.json(0, &["bench", "import", "e", "squad.json"]);
    assert_eq!(imported, json!({"format": "SQuAD", "packs": ["squad-01"], "questions": 2, "unusable_questions": 1}));
    assert!(read(&home, "tasks/squad-01.toml").contains(r#"support = ["会议在成都举行。"]"#));
    assert_eq!(read(&home, "packs/squad-01/articles-1.md").trim(), "天气很好。会议在成都举行。");

    assert_eq!(
        home.json(0, &["bench", "import", "e", "meetings.jsonl"])["packs"],
        json!(["meetings-01", "meetings-02"])
    );
    assert_eq!(read(&home, "packs/meetings-02/meeting.md"), "A: Hello.\nB: Use rubber.\n");
    assert!(read(&home, "tasks/meetings-02.toml").contains("B: Use rubber."));

    assert!(message(&home.json(3, &["bench", "import", "e", "squad.json"])).contains("already exists"));
    home.write("other.json", "{}");
    assert!(message(&home.json(1, &["bench", "import", "e", "other.json"])).contains("no answered question"));
    assert!(message(&home.json(3, &["bench", "init", "e"])).contains("not empty"));
}
