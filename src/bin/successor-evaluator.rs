//! The evaluator's executable.

#[global_allocator]
static ALLOCATOR: successor_evaluator::CountingAllocator = successor_evaluator::CountingAllocator;

fn main() -> std::process::ExitCode {
    successor_evaluator::main()
}
