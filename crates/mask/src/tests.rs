use super::*;

fn key(line_end: &str, last_line: bool) -> String {
    let mut lines = vec![format!("-----BEGIN RSA {} KEY-----", "PRIVATE"), "MIIEow".repeat(9), "AQAB".repeat(6)];
    lines.extend(last_line.then(|| format!("-----END RSA {} KEY-----", "PRIVATE")));
    lines.join(line_end)
}

#[test]
fn masks_tokens_beside_any_text() {
    let body = "aB3".repeat(12);
    for prefix in ["sk-", "sk-ant-api03-", "ghp_", "github_pat_", "glpat-", "xoxb-", "npm_", "hf_", "sk_live_"] {
        let masked = mask(format!("密钥是{prefix}{body}。"));
        assert_eq!((masked.text.as_str(), masked.count()), ("密钥是[REDACTED-1]。", 1), "{prefix}");
    }
    assert_eq!(mask(format!("id=AKIA{}", "A1".repeat(8))).text, "id=[REDACTED-1]");
    assert_eq!(mask("postgres://app:P@ssw0rd@db/x".into()).text, "postgres://app:[REDACTED-1]@db/x");
}

#[test]
fn leaves_text_that_only_resembles_a_secret() {
    for text in [
        "the task-management-for-small-teams-2024 page",
        "sk-learn-compatible-estimators-guide",
        "https://example.com:8080/a@b",
        "Keys start with -----BEGIN PRIVATE KEY----- and are long.",
    ] {
        assert_eq!(mask(text.into()).text, text);
    }
}

#[test]
fn a_key_keeps_its_lines_and_comes_back_whole() {
    for (line_end, whole) in [
        ("\n", true),
        ("\r\n", true),
        ("\\n", true),
        ("\n", false),
        ("\n> ", true),
        ("\n10:00 信息 ", true),
        ("\nComment: 张三\n", true),
    ] {
        let text = format!("before\n{}\nafter it.\n", key(line_end, whole));
        let masked = mask(text.clone());
        assert!(!masked.text.contains("MIIE") && !masked.text.contains("AQAB"), "{}", masked.text);
        assert_eq!(masked.text.lines().count(), text.lines().count());
        assert!(masked.text.ends_with("\nafter it.\n"));
        assert_eq!(masked.restore(&masked.text), text);
    }
}

#[test]
fn a_key_keeps_its_own_line_end_when_the_blank_lines_were_tidied_away() {
    let text = format!("{}\nafter\n", key("\n", true));
    assert_eq!(mask(text.clone()).restore("[REDACTED-1]\nafter\n"), text);
}

#[test]
fn a_new_secret_does_not_renumber_the_others_in_a_source() {
    let text: String = (0..50).map(|host| format!("Host {host} is at redis://u:p@h.\n")).collect();
    let (before, after) = (mask_source("a", text.clone()), mask_source("a", format!("New: redis://u:q@n\n{text}")));
    assert!(after.text.ends_with(before.text.split_once('\n').unwrap().1));
    assert_eq!(before.restore(&before.text), text);
}

#[test]
fn a_mask_that_the_source_already_held_is_left_alone() {
    let text = format!("[REDACTED-1] and ghp_{}", "x1".repeat(18));
    let masked = mask(text.clone());
    assert_eq!(masked.text, "[REDACTED-1] and [REDACTED-2]");
    assert_eq!(masked.restore(&masked.text), text);
}

#[test]
fn masks_differ_between_sources_and_say_nothing_of_the_secret() {
    let masked = |name: &str, password: &str| mask_source(name, format!("password: {password}\n")).text;
    assert_ne!(masked("a.yml", "tiger1234"), masked("b.yml", "dragon567"));
    assert_eq!(masked("a.yml", "tiger1234"), masked("a.yml", "dragon567"));
}

#[test]
fn code_between_the_markers_of_a_key_and_a_certificate_is_kept() {
    let code = format!(
        "const START = \"-----BEGIN {} KEY-----\";\n{}const END = \"-----END CERTIFICATE-----\";\n",
        "PRIVATE",
        "let parsed = parseSubjectPublicKeyInfo(input);\n".repeat(200)
    );
    assert_eq!(mask(code.clone()).text, code);
}

#[test]
fn a_secret_is_masked_again_where_nothing_names_it() {
    let secret = "aB3".repeat(5);
    let masked = mask(format!("ann tried {secret}\npassword={secret}\n"));
    assert_eq!(masked.text, "ann tried [REDACTED-1]\npassword=[REDACTED-2]\n");
}

#[test]
fn colour_codes_do_not_hide_a_token() {
    let text = format!("\u{1b}[1;31mghp_\u{1b}[m\u{1b}[K{}\u{1b}[0m ok", "aB3".repeat(12));
    let masked = mask(text.clone());
    assert_eq!(masked.text, "\u{1b}[1;31m[REDACTED-1]\u{1b}[0m ok");
    assert_eq!(masked.restore(&masked.text), text);
}

/// The `masking` benchmark times such texts.
#[test]
fn text_of_nothing_but_starts_comes_back_whole() {
    let token = format!("eyJ_npm_{}", "a".repeat(36));
    for piece in [
        &token,
        "sk-",
        "key=",
        "://a:",
        "password,pwd\n",
        "cookie=a; ",
        "kind: Secret\n",
        "mysql ",
        ":*:",
        "keys:\n keys: {",
    ] {
        let text = piece.repeat(if piece == token { 9_000 } else { 1_000 });
        let masked = mask(text.clone());
        assert!(masked.restore(&masked.text) == text, "{piece}");
    }
}

#[test]
fn the_frozen_rules_give_what_release_0_1_gave() {
    let text = format!("Use ghp_{}.\npassword: tiger1234\n", "a1".repeat(18));
    let is_same = |masked: &Masked| masked.text == "Use [REDACTED-86294427].\npassword: tiger1234\n";
    let masked = Secrets::default().mask_source_again("a", &text, is_same).unwrap();
    assert_eq!(masked.restore(&masked.text), text);
}

/// Asserts that just the parts between `«` and `»` are masked in the file `name`.
#[track_caller]
fn assert_masks(name: &str, marked: &str) {
    let text = marked.replace(['«', '»'], "");
    let mut found = text.clone();
    for secret in Secrets::find(name, &text).ranges().collect::<Vec<_>>().into_iter().rev() {
        found.insert(secret.end, '»');
        found.insert(secret.start, '«');
    }
    assert_eq!(found, marked);
}

#[test]
fn masks_a_literal_in_parentheses_or_in_pieces() {
    for marked in [
        "API_KEY = (\n    \"«q7ZtR2mXv9LbK4wNc8HdY3sJf6GpA1eU»\"\n)",
        "DB_PASSWORD: str = (  # noqa\n    \"«Kestrel42x!»\"\n)",
        "{\"client_secret\": (\n    \"«q7ZtR2mXv9LbK4wN»\"\n    \"«c8Hd»\"\n), \"user\": \"ann\"}",
        "TOKEN = (\"«q7ZtR2»\"\n         \"«mXv9Lb»\")",
        "apiKey = \"«q7ZtR2mXv9LbK4wN»\" +\n   \"«c8HdY3sJf6GpA1eU»\";",
        "password = \"«Kestrel42x»\"\n\"\"\"Documentation.\"\"\"",
        "password = (\n    \"Your password is too \"\n    \"short\"\n)",
        "password = (\"first\", \"second\")",
    ] {
        assert_masks("a.py", marked);
    }
}

#[test]
fn masks_the_default_of_a_variable() {
    for marked in [
        "DB_PASSWORD=\"${DB_PASSWORD:-«marigold»}\"",
        "  DB_PASSWORD: ${DB_PASSWORD:-«marigold»}",
        "PASSWORD=${1:-«marigold»}",
        "PASSWORD=${PASSWORD:-$OTHER} ${PASSWORD:?missing} ${PASSWORD:-${OTHER}} ${PASSWORD:-changeme}",
    ] {
        assert_masks("a.sh", marked);
    }
}

#[test]
fn follows_a_plain_password_into_a_default_a_flag_and_a_here_document() {
    for later in [
        "./login ann \"${1:-«marigold»}\"",
        "7z a -p«marigold» a.7z",
        "passwd <<EOF\n«marigold»\nEOF\nmarigold",
        "ls my-marigold",
    ] {
        assert_masks("a.sh", &format!("DB_PASSWORD=«marigold»\n{later}\n"));
    }
}

#[test]
fn a_token_does_not_go_on_in_a_new_comment_heading_or_bullet() {
    let token = format!("«ghp_{}»", "aB3".repeat(12));
    for (margin, next) in [("", "# S3 bucket"), ("", "\n## OAuth2 setup"), ("* ", "* IPv6 is off")] {
        assert_masks("a.md", &format!("{margin}token: {token}\n{next}"));
    }
}

#[test]
fn an_arrow_points_at_a_value_unless_it_is_code_or_a_step() {
    for marked in [
        "Router password => «hollyhock»",
        "Password->«Tr0ub4dor9»",
        "PIN → «482913»",
        "Password → «Marigold»",
        "Password --> «Tr0ub4dor9»",
        "Password --> Dashboard",
        "Settings → Password → Advanced\n\nWrong password → Unauthorized",
        "Password => Prompt2,",
        "Password->Length = 0;",
    ] {
        assert_masks("a.md", marked);
    }
}

#[test]
fn masks_a_token_that_is_wrapped_soon_after_its_scheme() {
    assert_masks("a.txt", "> -H \"Authorization: Bearer «q7ZtR2m\n> Xv9LbK4wNc8HdY3sJf6GpA1eU»\"");
    assert_masks("a.sh", "-H \"Authorization: Basic «q7ZtR2mXv\\\n9LbK4wNc8HdY3sJf6GpA1eU»\" x");
}

#[test]
fn a_markdown_table_goes_on_in_the_next_unless_that_has_a_header() {
    let first = "| Name | Password |\n|---|---|\n| Ann | «Marigold» |\n\n";
    for next in [
        "| Bob | «Sunflower» |\n|---|---|\n| Dee | «Bluebird» |\n",
        "Table 1 (continued)\n\n| Bob | «Sunflower» |\n|---|---|\n| Dee | «foxglove» |\n",
        "| Item | Price |\n|---|---|\n| Rope | 12 |\n",
        "## Rooms\n\n| Room | Status |\n|---|---|\n| Lobby | Closed |\n",
    ] {
        assert_masks("a.md", &format!("{first}{next}"));
    }
}
