//! The operator's executable.

fn main() -> std::process::ExitCode {
    successor_operator::main()
}
