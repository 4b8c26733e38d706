//! The operator's executable.

fn main() -> std::process::ExitCode {
    successor_operator::main([successor_evaluator::command, successor_custodian::command])
}
