//! Finds the files that a command line prints whole. It reads the plain forms of `sh` and PowerShell,
//! and gives up on anything clever.

use std::mem;
use std::path::{Path, PathBuf};

use delegate_core::settings::expand_home;

const PRINTERS: &[&str] = &["cat", "tac", "nl", "bat", "less", "more", "get-content", "gc"];
const FOLDER_CHANGERS: &[&str] = &["cd", "pushd", "set-location"];
const SHELLS: &[&str] = &["sh", "bash", "zsh", "pwsh", "powershell"];
const RANGE_FLAGS: &[&str] = &["-totalcount", "-head", "-first", "-tail", "-last", "-r", "--line-range"];

/// A longer line is a script, and not worth the time.
const MAX_BYTES: usize = 8_192;

#[derive(Default)]
struct Command {
    words: Vec<String>,
    /// Its output goes to a file or another command, so the lead does not see it whole.
    is_diverted: bool,
}

/// The files, starting from `folder`. `None` if the line cannot be followed.
pub(super) fn files_printed(line: &str, folder: &Path) -> Option<Vec<PathBuf>> {
    let (mut folder, mut files) = (folder.to_owned(), Vec::new());
    for command in commands(line)?.iter().filter(|command| !command.is_diverted) {
        let Some((program, arguments)) = command.words.split_first() else { continue };
        let program = Path::new(program).file_stem().unwrap_or_default().to_string_lossy().to_lowercase();
        let has_flag = |flags: &[&str]| {
            arguments
                .iter()
                .any(|word| flags.contains(&word.to_lowercase().split(['=', ':']).next().unwrap_or_default()))
        };
        let mut operands = arguments.iter().filter(|word| !word.starts_with('-'));
        let program = program.as_str();
        if FOLDER_CHANGERS.contains(&program) {
            folder.push(expand_home(Path::new(operands.next()?)));
        } else if SHELLS.contains(&program) && has_flag(&["-c", "-lc", "-command"]) {
            files.extend(files_printed(operands.next()?, &folder)?);
        } else if (PRINTERS.contains(&program) || (cfg!(windows) && program == "type")) && !has_flag(RANGE_FLAGS) {
            files.extend(operands.map(|word| folder.join(expand_home(Path::new(word)))));
        }
    }
    Some(files)
}

fn commands(line: &str) -> Option<Vec<Command>> {
    // What these do depends on a real shell: here-documents, substitutions, groups.
    if line.len() > MAX_BYTES || line.contains("<<") {
        return None;
    }
    let (mut commands, mut command, mut word) = (Vec::new(), Command::default(), String::new());
    let mut characters = line.chars().chain(['\n']).peekable();
    let mut quote = None;
    while let Some(character) = characters.next() {
        match (quote, character) {
            (Some(open), _) if character == open => quote = None,
            (None | Some('"'), '`') | (None, '(' | ')' | '{' | '}') => return None,
            // On Windows it separates the names of a path.
            (None | Some('"'), '\\') if !cfg!(windows) => word.extend(characters.next().filter(|next| *next != '\n')),
            (Some(_), _) => word.push(character),
            (None, '\'' | '"') => quote = Some(character),
            (None, '#') if word.is_empty() => while characters.next_if(|next| *next != '\n').is_some() {},
            (None, '>') if word == "2" => {
                word.clear();
                while characters.next_if(|next| *next == ' ').is_some() {}
                while characters.next_if(|next| !next.is_whitespace() && !";|".contains(*next)).is_some() {}
            }
            (None, ' ' | '\t' | '\r' | '<' | '>' | '\n' | ';' | '&' | '|') => {
                command.words.extend(Some(mem::take(&mut word)).filter(|word| !word.is_empty()));
                let redirects = character == '>' || (character == '&' && characters.peek() == Some(&'>'));
                let pipes = character == '|' && characters.next_if_eq(&'|').is_none();
                command.is_diverted |= redirects || pipes;
                if "\n;&|".contains(character) && !redirects {
                    commands.push(mem::take(&mut command));
                }
            }
            (None, _) => word.push(character),
        }
    }
    quote.is_none().then_some(commands)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn printed(line: &str) -> Vec<PathBuf> {
        files_printed(line, Path::new("")).unwrap_or_default()
    }

    #[test]
    fn whole_reads_are_found() {
        for (line, file) in [
            ("cat big.txt", "big.txt"),
            ("cd . && cat big.txt", "./big.txt"),
            ("cd a; cd b\n/bin/cat -n '会议 记录.md' 2>/dev/null || true", "a/b/会议 记录.md"),
            ("wc -l x | sort && nl -ba \"a;b.txt\" 2>&1 # cat other", "a;b.txt"),
            ("cat < big.txt", "big.txt"),
            ("bash -lc 'cat big.txt'", "big.txt"),
            ("Get-Content -Raw -LiteralPath big.txt", "big.txt"),
        ] {
            assert_eq!(printed(line), [Path::new(file)], "{line}");
        }
    }

    #[test]
    fn ranges_searches_and_copies_pass() {
        for line in [
            "sed -n 1,80p big.txt",
            "head -50 big.txt",
            "rg 'cat big.txt' .",
            "cat big.txt | grep error",
            "cat big.txt 2>&1|tail",
            "cat big.txt > copy.txt",
            "cat big.txt &> copy.txt",
            "cat > big.txt <<EOF\ncat big.txt\nEOF",
            "x=$(cat big.txt)",
            "(cat big.txt; echo) | wc",
            "echo \"a; cat big.txt\"",
            "Get-Content big.txt -TotalCount 20",
            "cd && cat big.txt",
            "cat 'big.txt",
        ] {
            assert!(printed(line).is_empty(), "{line}");
        }
    }
}
