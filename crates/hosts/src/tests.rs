//! Installs into generated settings files, and takes it all back.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use delegate_core::{Paths, Settings};
use proptest::prelude::*;
use proptest::sample::{select, subsequence};
use proptest::test_runner::RngSeed;

use crate::{HOSTS, Host, Machine, Plan, Setup, inspect, install, uninstall};

fn setup(home: &Path, program: &str) -> Setup {
    let own = home.join(".delegate");
    Setup {
        program: home.join("it's \"my\" 工具").join(program),
        paths: Paths { config: own.join("config.toml"), state_dir: own.join("state") },
        settings: Settings::default(),
        variables: vec!["A_KEY".to_owned(), "HTTPS_PROXY".to_owned()],
        keys: vec!["A_KEY".to_owned()],
        worker_paths: ["command", "node"]
            .map(|key| (["workers", "codebuddy", key].map(str::to_owned), home.join(program)))
            .into(),
        hooks: true,
    }
}

fn apply(plan: delegate_core::Result<Plan>) {
    plan.unwrap().apply(tempfile::tempdir().unwrap().path()).unwrap();
}

/// Every file's text, and `None` for every folder.
fn snapshot(folder: &Path) -> BTreeMap<PathBuf, Option<String>> {
    let mut found = BTreeMap::new();
    for path in fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
        if path.is_dir() {
            found.extend(snapshot(&path));
        }
        found.insert(path.clone(), fs::read_to_string(path).ok());
    }
    found
}

fn write(path: &Path, text: &str) {
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path, text).unwrap();
}

/// What may stand between two tokens.
fn gap() -> impl Strategy<Value = &'static str> {
    select(
        &["", "", " ", "\n", "\n  ", "\n\t", "\n\n    ", " // 注释, \"a\": {  \n", "/* ] */", "\n  /* a\n b */\n"][..],
    )
}

fn container(brackets: [char; 2], members: impl Strategy<Value = Vec<String>>) -> impl Strategy<Value = String> {
    (members, prop::collection::vec((gap(), gap()), 6), any::<bool>(), gap()).prop_map(
        move |(members, gaps, trailing_comma, last)| {
            let spaced: Vec<_> = members.iter().zip(gaps).map(|(member, (a, b))| format!("{a}{member}{b}")).collect();
            let comma = if trailing_comma && !members.is_empty() { "," } else { "" };
            format!("{}{}{comma}{last}{}", brackets[0], spaced.join(","), brackets[1])
        },
    )
}

fn some_of(members: Vec<String>) -> impl Strategy<Value = Vec<String>> {
    let count = members.len();
    subsequence(members, 0..=count).prop_shuffle()
}

fn json_file() -> impl Strategy<Value = String> {
    let owned = |members: &[&str]| some_of(members.iter().map(|member| (*member).to_owned()).collect());
    let servers = || {
        let others =
            [r#""a": {"command": "x", "args": ["//", "}"]}"#, r#""delegate2":{}"#, r#""文\u6863": {"n": 1.50}"#];
        container(['{', '}'], owned(&others))
    };
    let groups = container(['[', ']'], owned(&[r#"{"hooks": [{"command": "lint"}]}"#, r#"{"matcher": "Edit"}"#]));
    let events = groups.prop_flat_map(|groups| {
        container(['{', '}'], some_of(vec![format!(r#""PreToolUse": {groups}"#), r#""Stop": []"#.to_owned()]))
    });
    let root = (servers(), servers(), events).prop_flat_map(|(servers, mcp, events)| {
        let members =
            [("mcpServers", &*servers), ("mcp", &mcp), ("hooks", &events), ("big", "12345678901234567890123")];
        container(['{', '}'], some_of(members.map(|(name, value)| format!("\"{name}\": {value}")).into()))
    });
    (gap(), prop::option::weighted(0.9, root), gap())
        .prop_map(|(a, root, b)| format!("{a}{}{b}", root.unwrap_or_default()))
}

/// Keys for the top of a file, and tables for the rest, in each of the ways that TOML can spell `table.other`.
fn toml_file(table: &'static str, other: &'static str) -> impl Strategy<Value = String> {
    let forms = vec![
        (String::new(), String::new()),
        (format!("{table} = {{}}"), String::new()),
        (format!("{table} = {{ {other} = {{ model = 'x' }} }} # inline"), String::new()),
        (format!("{table}.{other}.model = 'x'\nz = 1\n{table}.b.model = 'y'"), String::new()),
        (String::new(), format!("[{table}]")),
        (String::new(), format!("[{table}.{other}] # empty")),
        (String::new(), format!("  [ {table} . \"{other}\" ]\n  model = \"x\"  # why\n\n# about b\n[{table}.b]")),
    ];
    let keys =
        ["# 注释", "", "when = 1979-05-27", "text = '''\n[mcp_servers.delegate]\n'''", "list = [\n  1, # one\n]"];
    let tables = ["[projects.'C:\\a b']\ntrust = 1", "[[rules]]\nn = 0x10", "# the end", ""];
    let lines = |lines: &[&str]| some_of(lines.iter().map(|line| (*line).to_owned()).collect());
    (select(forms), lines(&keys), lines(&tables), select(&["", "\n", "\n\n", "  "][..])).prop_map(
        |((key, table), keys, tables, end)| {
            let ours = [key, table].into_iter().filter(|lines| !lines.is_empty());
            keys.into_iter().chain(ours).chain(tables).collect::<Vec<_>>().join("\n") + end
        },
    )
}

/// A file as some editor saved it, or none.
fn saved(text: impl Strategy<Value = String>) -> impl Strategy<Value = Option<String>> {
    let saved = (select(&["", "", "\u{FEFF}"][..]), text, select(&[0, 0, 2, usize::MAX][..]));
    prop::option::weighted(
        0.9,
        saved.prop_map(|(mark, text, crlf)| format!("{mark}{}", text.replacen('\n', "\r\n", crlf))),
    )
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 96, rng_seed: RngSeed::Fixed(6), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn install_then_uninstall_restores_every_byte(
        host in select(HOSTS.iter().collect::<Vec<_>>()),
        servers in saved(json_file()),
        hooks in saved(json_file()),
        codex in saved(toml_file("mcp_servers", "a")),
        own in saved(toml_file("workers", "codebuddy")),
    ) {
        let folder = tempfile::tempdir().unwrap();
        let (home, machine) = (folder.path(), Machine::with_home(folder.path()));
        let (first, moved) = (setup(home, "delegate"), setup(home, "moved"));
        let hosts = if host.name == "codex" { vec![host] } else { vec![host, &HOSTS[0]] };
        let files = [
            (Some(host.server_file(&machine)).filter(|_| host.name != "codex"), servers),
            (host.hook_file(&machine), hooks),
            (Some(HOSTS[0].server_file(&machine)), codex),
            (Some(first.paths.config.clone()), own),
        ];
        for (path, text) in files.into_iter().filter_map(|(path, text)| path.zip(text)) {
            write(&path, &text);
        }
        let original = snapshot(home);

        for setup in [&first, &moved] {
            apply(install(&machine, &hosts, setup));
            let connection = inspect(&machine, host, setup).unwrap().unwrap();
            prop_assert_eq!((&connection.launch.program, &connection.paths), (&setup.program, &setup.paths));
            prop_assert_eq!(connection.hooks.is_empty(), host.hooks.is_none());
            prop_assert!(install(&machine, &hosts, setup).unwrap().changes().is_empty());
        }
        for host in hosts {
            apply(uninstall(&machine, &[host]));
        }
        prop_assert_eq!(snapshot(home), original);
    }
}

/// Installs for one host, lets the user edit a file, and gives that file after `then`.
fn after_edit(
    host: &str,
    file: &str,
    edit: impl Fn(String) -> String,
    then: impl Fn(&Machine, &'static Host),
) -> String {
    let home = tempfile::tempdir().unwrap();
    let (machine, host, file) = (Machine::with_home(home.path()), Host::named(host).unwrap(), home.path().join(file));
    apply(install(&machine, &[host], &setup(home.path(), "delegate")));
    write(&file, &edit(fs::read_to_string(&file).unwrap()));
    then(&machine, host);
    fs::read_to_string(file).unwrap()
}

fn take_back(machine: &Machine, host: &'static Host) {
    apply(uninstall(machine, &[host]));
}

#[test]
fn no_receipt_outlasts_the_last_host() {
    let adopt = |text: String| text.replacen('{', "{\"theme\": 1,", 1);
    after_edit("claude", ".claude.json", adopt, |machine, host| {
        take_back(machine, host);
        assert!(!machine.home().join(".delegate").exists());
    });
}

#[test]
fn what_the_user_added_later_survives_uninstall() {
    let toml = |text| format!("model = 'x'\n\n{text}\n[mine]\na = 1\n\n[mcp_servers.delegate.env]\nB = '2'\n");
    assert_eq!(after_edit("codex", ".codex/config.toml", toml, take_back), "model = 'x'\n\n[mine]\na = 1\n");

    let json = |_| {
        "{\"mcpServers\": { // ours\n\"delegate\": {\"command\": \"delegate\", \"args\": [\"mcp\"]}, \"b\": {}}}".into()
    };
    assert_eq!(after_edit("cursor", ".cursor/mcp.json", json, take_back), "{\"mcpServers\": { // ours\n \"b\": {}}}");

    let shared = |text: String| text.replace("\"hooks\": [", "\"hooks\": [{\"command\": \"mine\"},");
    let left = after_edit("claude", ".claude/settings.json", shared, take_back);
    assert!(left.contains("mine") && !left.contains("pre-tool-use"), "{left}");

    let skill = after_edit("gemini", ".gemini/skills/delegate/SKILL.md", |text| text + "My rule.\n", take_back);
    assert!(skill.ends_with("My rule.\n"));
}

#[test]
fn a_comment_in_a_file_that_install_made_survives_uninstall() {
    let toml = |text: String| text.replace("delegate]", "delegate] # one").replace("\"A_KEY\",", "\"A_KEY\", # two\n");
    assert_eq!(after_edit("codex", ".codex/config.toml", toml, take_back).trim(), "# one\n# two");
    for (brace, expected) in [(0, "{ // mine\n}\n"), (1, "{}\n// mine\n"), (2, "{}\n// mine\n")] {
        let json = |mut text: String| {
            text.insert_str(text.match_indices('{').nth(brace).unwrap().0 + 1, " // mine");
            text
        };
        let left = after_edit("cursor", ".cursor/mcp.json", json, take_back);
        assert!(left.split_whitespace().eq(expected.split_whitespace()), "{left}");
    }
}

fn install_again(machine: &Machine, host: &'static Host) {
    apply(install(machine, &[host], &setup(machine.home(), "moved")));
}

#[test]
fn a_second_install_keeps_the_users_keys_in_our_entry() {
    for own in ["required = false # mine", "required = true"] {
        let edit = |text: String| {
            let text = text.replace("[\"A_KEY\"", "[\"MINE\"").replace("_sec = ", "_sec = 99");
            text.replace("env_vars", &format!("{own}\nenv_vars"))
        };
        let text = after_edit("codex", ".codex/config.toml", edit, install_again);
        for kept in [own, r#"["MINE", "HTTPS_PROXY", "A_KEY"]"#, "_sec = 99", "moved"] {
            assert!(text.contains(kept), "{kept} in {text}");
        }
    }
}

#[test]
fn install_stops_codex_from_requiring_the_server_of_release_0_1() {
    for (required, is_kept) in [("required = true", false), ("required = false", true)] {
        let home = tempfile::tempdir().unwrap();
        let file = home.path().join(".codex/config.toml");
        write(&file, &format!("[mcp_servers.delegate]\ncommand = 'delegate'\nargs = ['mcp']\n{required}\n"));
        install_again(&Machine::with_home(home.path()), Host::named("codex").unwrap());
        assert_eq!(fs::read_to_string(file).unwrap().contains("required"), is_kept);
    }
}

#[test]
fn a_failed_write_puts_everything_back() {
    let home = tempfile::tempdir().unwrap();
    let machine = Machine::with_home(home.path());
    write(&home.path().join(".claude.json"), "{}");
    let plan = install(&machine, &HOSTS.iter().collect::<Vec<_>>(), &setup(home.path(), "delegate")).unwrap();
    // The last file to be written changes under the plan.
    write(&home.path().join(".workbuddy").join("skills").join("delegate").join("SKILL.md"), "theirs");
    let before = snapshot(home.path());
    let error = plan.apply(tempfile::tempdir().unwrap().path()).unwrap_err();
    assert!(error.message.contains("another program has just changed it"), "{error}");
    assert_eq!(snapshot(home.path()), before);
}
