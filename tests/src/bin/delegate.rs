//! The `delegate` command, as the tests run it.

fn main() -> std::process::ExitCode {
    delegate_cli::main()
}
