//! A job's way from authorization to acceptance.

use std::panic::{AssertUnwindSafe, catch_unwind};

use serde_json::{Value, json};
use successor_operator::authority::{Code, Constitution, Error};
use successor_operator::jobs::*;
use successor_protocol::Name;

use crate::graphs::chain;
use crate::support::*;

const FIRST: &str = "constitution";

fn sealed() -> World {
    let world = World::new();
    world.control(Seal { graph: chain() }).unwrap();
    world
}

impl World {
    fn authorization(&self, job: &str) -> Authorization {
        let terms =
            chain().jobs.iter().find(|it| it.job_id == name(job)).unwrap().digest().unwrap();
        let (environment, expires_at) = (digest("environment"), self.now().after(HOUR));
        Authorization { job_id: name(job), terms, release: None, environment, expires_at }
    }

    fn authorize(&self, job: &str) -> Result<Name, Error> {
        self.control(self.authorization(job))
    }

    fn call(
        &self,
        job: &str,
        attempt: &Name,
        tool: impl Fn() -> Result<Value, Halt>,
    ) -> Result<Value, Error> {
        let mut dispatcher =
            Dispatcher::new(self.authority(), self.id.clone(), digest("environment"));
        dispatcher.install(name("tool"), |_| tool());
        dispatcher.execute(&name(job), attempt)
    }

    fn work(&self, job: &str, attempt: &Name) -> Result<Value, Error> {
        self.call(job, attempt, || Ok(json!("done")))
    }

    /// Leaves the journal as a process would that was killed inside the tool.
    fn crash(&self, job: &str, attempt: &Name) {
        let killed = || std::panic::resume_unwind(Box::new(()));
        assert!(catch_unwind(AssertUnwindSafe(|| self.call(job, attempt, killed))).is_err());
    }

    fn complete(&self, job: &str) {
        let attempt = self.authorize(job).unwrap();
        self.work(job, &attempt).unwrap();
        self.control(acceptance(job, &attempt)).unwrap();
    }

    fn revoke_job(&self, job: &str) {
        self.control(JobRevocation { job_id: name(job), reason: "Tainted".into() }).unwrap();
    }

    fn state(&self, job: &str) -> JobState {
        Dispatcher::new(self.authority(), self.id.clone(), digest("any")).state(&name(job)).unwrap()
    }
}

fn acceptance(job: &str, attempt: &Name) -> Acceptance {
    let output = Acceptance::digest_of(&json!("done")).unwrap();
    Acceptance { job_id: name(job), authorization_id: attempt.clone(), output, accepted: true }
}

#[test]
fn a_job_waits_until_the_one_before_is_accepted() {
    let world = sealed();
    refused(world.control(Seal { graph: chain() }), Code::JobExists);
    let attempt = world.authorize(FIRST).unwrap();
    refused(world.authorize(FIRST), Code::JobTaken);
    world.work(FIRST, &attempt).unwrap();
    refused(world.authorize("evidence"), Code::DependencyOpen);
    world.control(acceptance(FIRST, &attempt)).unwrap();
    world.complete("evidence");
    assert_eq!((world.state("evidence"), world.runs_left()), (JobState::Accepted, 98));
}

#[test]
fn acceptance_needs_the_tools_own_output_and_the_jobs_acceptor() {
    let world = sealed();
    world.trust("bystander", &CONTROLS);
    let attempt = world.authorize(FIRST).unwrap();
    refused(world.control(acceptance(FIRST, &attempt)), Code::ToolNeverRan);
    world.work(FIRST, &attempt).unwrap();
    refused(
        world.control(Acceptance { output: digest("wish"), ..acceptance(FIRST, &attempt) }),
        Code::WrongOutput,
    );
    refused(world.control(acceptance(FIRST, &name("other"))), Code::NotAuthorized);
    refused(world.decide("bystander", acceptance(FIRST, &attempt)), Code::WrongAcceptor);
    world.control(Acceptance { accepted: false, ..acceptance(FIRST, &attempt) }).unwrap();
    assert_eq!(world.state(FIRST), JobState::Waiting);
}

#[test]
fn a_stored_output_is_given_again_without_calling_the_tool() {
    let world = sealed();
    let attempt = world.authorize(FIRST).unwrap();
    world.work(FIRST, &attempt).unwrap();
    assert_eq!(world.call(FIRST, &attempt, || Ok(json!("again"))).unwrap(), "done");
}

#[test]
fn an_authorization_binds_terms_release_environment_time_and_budget() {
    let world = sealed();
    let usual = || world.authorization(FIRST);
    refused(world.control(Authorization { terms: digest("easier"), ..usual() }), Code::WrongTerms);
    refused(
        world.control(Authorization { release: Some(digest("nothing")), ..usual() }),
        Code::UnknownRelease,
    );
    refused(world.work(FIRST, &name("none")), Code::NotAuthorized);
    let attempt =
        world.control(Authorization { environment: digest("elsewhere"), ..usual() }).unwrap();
    refused(world.work(FIRST, &attempt), Code::WrongEnvironment);

    let world = World::under(Constitution { budget: runs(1), ..constitution() });
    world.control(Seal { graph: chain() }).unwrap();
    world.complete(FIRST);
    refused(world.authorize("evidence"), Code::BudgetExhausted);
}

#[test]
fn expiry_and_revocation_are_checked_before_and_after_the_tool() {
    let expire: fn(&World) = |world| world.wait(HOUR);
    for (spoil, code) in
        [(expire, Code::AuthorizationExpired), (|world| world.revoke_job(FIRST), Code::JobRevoked)]
    {
        for is_during in [false, true] {
            let world = sealed();
            world.complete(FIRST);
            world.complete("evidence");
            let attempt = world.authorize("formation").unwrap();
            if !is_during {
                spoil(&world);
            }
            let tool = || {
                assert!(is_during);
                spoil(&world);
                Ok(json!("done"))
            };
            refused(world.call("formation", &attempt, tool), code);
            assert_ne!(world.state("formation"), JobState::Done);
        }
    }
}

#[test]
fn a_failure_uses_an_attempt_and_a_pause_does_not() {
    let world = sealed();
    let attempt = world.authorize(FIRST).unwrap();
    world.authority().set_paused(true).unwrap();
    refused(world.work(FIRST, &attempt), Code::Paused);
    world.authority().set_paused(false).unwrap();
    for _ in 0..3 {
        assert!(matches!(
            world.call(FIRST, &attempt, || Err(Halt::Yield("signal".into()))),
            Err(Error::Handler(_))
        ));
    }
    let fail =
        |attempt| world.call(FIRST, &attempt, || Err(Halt::Fail("broken".into()))).unwrap_err();
    fail(attempt);
    fail(world.authorize(FIRST).unwrap());
    refused(world.authorize(FIRST), Code::AttemptsExhausted);
    assert_eq!(world.runs_left(), 98);
}

#[test]
fn a_crashed_tool_waits_for_a_recovery_that_cannot_be_replayed() {
    let world = sealed();
    let first = world.authorize(FIRST).unwrap();
    world.crash(FIRST, &first);
    refused(world.work(FIRST, &first), Code::JobUncertain);
    let recovery =
        JobRecovery { job_id: name(FIRST), authorization_id: first, reason: "Looked".into() };
    let signed = world.sign("controller", "recovery", recovery.clone());
    world.authority().apply(signed.clone()).unwrap();

    let second = world.authorize(FIRST).unwrap();
    world.crash(FIRST, &second);
    refused(world.authority().apply(signed), Code::ReplayedRecovery);
    refused(world.control(recovery), Code::ReplayedRecovery);
    assert_eq!(
        (world.state(FIRST), world.institution().budget.spent),
        (JobState::Running, runs(1))
    );
}

#[test]
fn a_revoked_job_frees_its_reservation() {
    let world = sealed();
    let attempt = world.authorize(FIRST).unwrap();
    world.revoke_job(FIRST);
    refused(world.work(FIRST, &attempt), Code::JobRevoked);
    refused(world.authorize(FIRST), Code::JobRevoked);
    assert_eq!(world.runs_left(), 100);
}
