//! Real files, and the real Codex.

use std::fs;
use std::path::{Path, PathBuf};

use super::{capitals, home_with_endpoint};

fn files_under(folder: &Path, extensions: &[&str]) -> Vec<PathBuf> {
    let mut files = Vec::new();
    for path in fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
        if path.is_dir() {
            files.extend(files_under(&path, extensions));
        } else if extensions.iter().any(|extension| path.extension().is_some_and(|found| found == *extension)) {
            files.push(path);
        }
    }
    files.sort();
    files
}

#[test]
fn our_own_docs_go_to_disk_and_one_edit_costs_one_small_call() {
    let (home, endpoint) = home_with_endpoint(capitals);
    let pages = files_under(&Path::new(env!("CARGO_MANIFEST_DIR")).join("../docs"), &["md"]);
    for page in &pages {
        home.write(&format!("docs/{}", page.file_name().unwrap().display()), fs::read(page).unwrap());
    }
    let command = ["run", "--kind", "translate", "Into capitals", "docs", "--out", "zh", "--force"];
    let ran = home.run(&command);
    assert_eq!((ran.code, files_under(&home.project().join("zh"), &["md"]).len()), (0, pages.len()), "{ran:?}");

    endpoint.take_requests();
    let page = fs::read_to_string(home.project().join("docs/translating.md")).unwrap();
    home.write("docs/translating.md", page.replacen(". ", ", as it happens. ", 1));
    assert_eq!(home.run(&command).code, 0);
    let [request] = &endpoint.requests()[..] else { panic!("not one call") };
    assert!(request.prompt().len() < 2_000, "{}", request.prompt());
    assert!(fs::read_to_string(home.project().join("zh/translating.md")).unwrap().contains("AS IT HAPPENS"));
}

#[test]
#[ignore = "reads the sources of every dependency"]
fn a_worker_that_echoes_gives_back_the_files_of_our_dependencies_byte_for_byte() {
    let cargo_home =
        std::env::var_os("CARGO_HOME").map_or_else(|| std::env::home_dir().unwrap().join(".cargo"), PathBuf::from);
    let files = files_under(&cargo_home.join("registry/src"), &["md", "json", "yaml", "yml"]);
    let (home, _endpoint) = home_with_endpoint(str::to_owned);
    let limits = "max_input_chars = 100000000\nmax_files = 100000\ndaily_call_limit = 100000\n";
    fs::write(home.config(), limits.to_owned() + &fs::read_to_string(home.config()).unwrap()).unwrap();
    for (number, file) in files.iter().enumerate() {
        home.write(&format!("in/{number}.{}", file.extension().unwrap().display()), fs::read(file).unwrap());
    }
    let saved = home.json(4, &["run", "--kind", "translate", "Into French", "in", "--out", "out"]);
    let written = saved["written"].as_array().unwrap();
    assert!(files.len() > 100 && written.len() + saved["skipped"].as_array().unwrap().len() == files.len());
    for copy in written.iter().map(|path| Path::new(path.as_str().unwrap())) {
        let source = home.project().join("in").join(copy.file_name().unwrap());
        assert!(fs::read(copy).unwrap() == fs::read(source).unwrap(), "{}", copy.display());
    }
}

#[cfg(unix)]
#[test]
#[ignore = "needs the pinned clients, in a network namespace"]
fn codex_translates_100_kb_to_disk_for_under_2_kb_of_tool_output() {
    use delegate_tests::{ModelReply, Ran, ScriptedModel, real};
    use serde_json::json;

    use crate::library::filler;

    real::require_loopback_only();
    let (home, _endpoint) = home_with_endpoint(capitals);
    let text = filler(0..1_400).replace('\n', "\n\n");
    home.write("a.md", &text);
    let task = json!({"instruction": "Into capitals", "kind": "translate", "risk": "low", "files": [home.project().join("a.md")]});
    let program = home.binary().display().to_string();
    let lead = ScriptedModel::start(move |request| match &request.tool_results()[..] {
        [] => ModelReply::mcp_call("delegate", "delegate", task.clone()),
        [reply] => {
            let command = reply[reply.rfind("delegate result").unwrap()..].split(['\n', '\\', '"']).next().unwrap();
            let command = command.replace("PATH", "b.md").replacen("delegate", &program, 1);
            ModelReply::exec(format!("text((await tools.exec_command({})).output)", json!({"cmd": command})))
        }
        _ => ModelReply::text("Done."),
    });
    let server = format!(
        "[mcp_servers.delegate]\ncommand = '{}'\nargs = ['mcp']\nrequired = true\n\
         omit_tools_from = ['deferred', 'code_mode']",
        home.binary().display()
    );
    real::install_codex(&home, &lead, &server);
    let ran =
        Ran::from(real::codex_exec(&home, "Translate a.md.").args(["--sandbox", "workspace-write"]).output().unwrap());
    let results = lead.requests().last().unwrap().tool_results();
    println!("{} bytes of tool output for {} of source: {results:#?}", results.concat().len(), text.len());
    assert!(text.len() > 100_000 && results.concat().len() < 2_000, "{ran:?}");
    assert!(fs::read_to_string(home.project().join("b.md")).unwrap() == capitals(&text));
}
