//! The evaluator's executable.

fn main() -> std::process::ExitCode {
    successor_evaluator::main()
}
