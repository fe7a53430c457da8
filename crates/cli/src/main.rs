//! The `delegate` command.

fn main() -> std::process::ExitCode {
    delegate_cli::main()
}
