//! The `ask-user` binary.

fn main() -> std::process::ExitCode {
    ask_user::cli::main()
}
