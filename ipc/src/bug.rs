//! Turns a panic into an error that blames successor, and not the user's data.

use std::any::Any;
use std::panic::{self, AssertUnwindSafe};
use std::sync::{Mutex, MutexGuard, Once, PoisonError};

/// A panic in our own code.
#[doc(hidden)]
#[derive(Debug, thiserror::Error)]
#[error(
    "internal error: {message} (at {location}). This is a bug in successor, and nothing is wrong \
     with your data"
)]
#[non_exhaustive]
pub struct Bug {
    /// The panic's text. It could hold a workload, so a peer must never get it.
    pub message: String,
    /// The source file, line and column.
    pub location: String,
}

impl Bug {
    /// The code for scripts.
    pub const CODE: &'static str = "INTERNAL_ERROR";
    /// The exit status, which is that of any Rust program that panics.
    pub const EXIT_STATUS: u8 = 101;
}

struct Catching {
    /// How many calls of [`catch_bug`] are running, on all threads.
    calls: usize,
    /// Only the panic hook learns a panic's location, so the hook keeps it here.
    panics: Vec<Bug>,
}

fn catching() -> MutexGuard<'static, Catching> {
    static CATCHING: Mutex<Catching> = Mutex::new(Catching { calls: 0, panics: Vec::new() });
    CATCHING.lock().unwrap_or_else(PoisonError::into_inner)
}

fn message(payload: &(dyn Any + Send)) -> String {
    let text = payload.downcast_ref::<String>().map(String::as_str);
    text.or(payload.downcast_ref::<&str>().copied()).unwrap_or("a panic").to_owned()
}

/// Runs `work`, and returns its panic as an error. That includes a panic of another thread, if
/// `work` resumes it.
///
/// No panic is printed meanwhile, on any thread. So a thread that is never joined needs its own
/// call.
#[doc(hidden)]
pub fn catch_bug<T>(work: impl FnOnce() -> T) -> Result<T, Bug> {
    static QUIET_HOOK: Once = Once::new();
    QUIET_HOOK.call_once(|| {
        let print = panic::take_hook();
        panic::set_hook(Box::new(move |panic| {
            let mut catching = catching();
            match panic.location().filter(|_| catching.calls > 0) {
                Some(location) => (catching.panics).push(Bug {
                    message: message(panic.payload()),
                    location: location.to_string(),
                }),
                None => print(panic),
            }
        }));
    });
    catching().calls += 1;
    let outcome = panic::catch_unwind(AssertUnwindSafe(work));
    let mut catching = catching();
    catching.calls -= 1;
    outcome.map_err(|payload| {
        let message = message(&*payload);
        match catching.panics.iter().rposition(|bug| bug.message == message) {
            Some(index) => catching.panics.remove(index),
            None => Bug { message, location: "an unknown place".to_owned() },
        }
    })
}

#[cfg(test)]
mod tests {
    use std::thread;

    use super::*;

    #[test]
    fn a_panic_comes_back_with_its_text_and_its_place() {
        assert_eq!(catch_bug(|| 7).unwrap(), 7);
        let (line, bug) = (line!(), catch_bug(|| unreachable!("unit {}", 3)).unwrap_err());
        assert!(bug.message.ends_with("unit 3"), "{bug}");
        assert!(bug.location.starts_with(&format!("{}:{line}:", file!())), "{bug}");
    }

    #[test]
    fn a_resumed_panic_keeps_the_place_where_it_began() {
        let (line, failing) = (line!(), || unreachable!("on another thread"));
        let resume = || thread::spawn(failing).join().map_err(panic::resume_unwind);
        let bug = catch_bug(resume).unwrap_err();
        assert!(bug.location.starts_with(&format!("{}:{line}:", file!())), "{bug}");
    }
}
