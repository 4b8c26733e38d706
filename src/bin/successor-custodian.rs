//! The custodian's executable.

fn main() -> std::process::ExitCode {
    successor_custodian::main()
}
