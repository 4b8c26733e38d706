//! The gateway.

use std::thread;

use successor_operator::authority::*;

use crate::support::*;

#[test]
fn an_action_runs_once_and_is_charged_once() {
    let world = World::new();
    let (release, grant) = world.serving();
    assert_eq!(world.dispatch(&action("one", release)).unwrap(), grant);
    assert_eq!(world.dispatch(&action("one", release)).unwrap(), grant);
    assert_eq!(world.execute("one").unwrap().output, b"3");
    refused(world.execute("one"), Code::ActionFinished);
    refused(world.dispatch(&Action { cost: runs(2), ..action("one", release) }), Code::IdConflict);
    assert_eq!((world.call_count(), world.runs_left()), (1, 99));
}

#[test]
fn a_revoked_grant_cancels_what_was_queued_and_frees_its_reservation() {
    let world = World::new();
    let (release, grant) = world.serving();
    world.dispatch(&action("queued", release)).unwrap();
    assert_eq!(world.runs_left(), 99);
    world.revoke(&grant).unwrap();
    assert_eq!(world.runs_left(), 100);
    refused(world.execute("queued"), Code::GrantRevoked);
    refused(world.dispatch(&action("later", release)), Code::GrantRevoked);
    assert_eq!(world.call_count(), 0);
    let is_denial =
        |it: &&Happening| matches!(it.fact, Fact::Denied { reason: Code::GrantRevoked, .. });
    assert_eq!(world.history().iter().filter(is_denial).count(), 2);
}

#[test]
fn a_grant_that_expires_after_dispatch_stops_the_action() {
    let world = World::new();
    let (release, _) = world.serving();
    world.dispatch(&action("queued", release)).unwrap();
    world.wait(2 * HOUR);
    refused(world.execute("queued"), Code::GrantExpired);
    refused(world.dispatch(&action("later", release)), Code::GrantExpired);
    assert_eq!((world.call_count(), world.runs_left()), (0, 100));
}

#[test]
fn an_exhausted_grant_is_refused() {
    let world = World::new();
    let (release, _) = world.serving_with(|grant| grant.ceilings = runs(2));
    world.act(&action("spent", release)).unwrap();
    world.dispatch(&action("reserved", release)).unwrap();
    refused(world.dispatch(&action("third", release)), Code::GrantExhausted);
    refused(world.dispatch(&Action { cost: runs(0), ..action("free", release) }), Code::Incomplete);
}

#[test]
fn each_wrong_part_has_its_own_refusal() {
    let world = World::new();
    let (release, _) = world.serving();
    let right = || action("wrong", release);
    for (wrong, code) in [
        (Action { subject: world.admitted("second"), ..right() }, Code::WrongSubject),
        (Action { action: name("shear"), ..right() }, Code::WrongAction),
        (Action { tool: name("shears"), ..right() }, Code::WrongTool),
        (Action { target: "goats".into(), ..right() }, Code::WrongTarget),
        (Action { context: name("day"), ..right() }, Code::WrongContext),
        (Action { environment: digest("elsewhere"), ..right() }, Code::WrongEnvironment),
    ] {
        refused(world.dispatch(&wrong), code);
    }
    world.act(&right()).unwrap();
}

#[test]
fn an_action_cannot_be_pieced_together_from_two_grants() {
    let world = World::new();
    let (release, _) = world.serving();
    let (targets, context) = (["goats".to_owned()].into(), name("day"));
    world.control(Grant { targets, context, ..world.grant(release) }).unwrap();
    refused(
        world.dispatch(&Action { target: "goats".into(), ..action("mixed", release) }),
        Code::SplitGrant,
    );
    world.control(world.grant(release)).unwrap();
    refused(
        world.dispatch(&Action { cost: runs(11), ..action("large", release) }),
        Code::GrantExhausted,
    );
}

#[test]
fn twelve_concurrent_dispatches_share_a_budget_of_three() {
    let world = World::under(Constitution { budget: runs(3), ..constitution() });
    let (release, _) = world.serving_with(|grant| grant.ceilings = runs(12));
    let codes: Vec<_> = thread::scope(|scope| {
        let world = &world;
        let start =
            |number| scope.spawn(move || world.act(&action(&format!("a{number}"), release)));
        let threads: Vec<_> = (0..12).map(start).collect();
        threads.into_iter().filter_map(|it| it.join().unwrap().err()).map(|it| it.code()).collect()
    });
    assert_eq!(codes, [Some(Code::BudgetExhausted); 9]);
    assert_eq!((world.call_count(), world.institution().budget.spent), (3, runs(3)));
}

#[test]
fn queued_actions_do_not_pass_to_a_smaller_replacement_grant() {
    let world = World::new();
    let (release, grant) = world.serving();
    let ids = ["one", "two", "three"];
    ids.iter().for_each(|id| drop(world.dispatch(&action(id, release)).unwrap()));
    world
        .control(Grant { ceilings: runs(1), replaces: Some(grant), ..world.grant(release) })
        .unwrap();
    ids.iter().for_each(|id| refused(world.execute(id), Code::GrantReplaced));
    world.act(&action("four", release)).unwrap();
    refused(world.dispatch(&action("five", release)), Code::GrantExhausted);
    assert_eq!(world.call_count(), 1);
}

#[test]
fn an_approval_covers_one_action() {
    let world = World::new();
    let (release, _) = world.serving_with(|grant| grant.needs_approval = true);
    let (approved, gateway) = (action("approved", release), world.gateway());
    refused(gateway.dispatch(&approved, None), Code::NeedsApproval);
    let approve = |by| world.sign(by, "approval", Approval { action: approved.digest().unwrap() });
    refused(gateway.dispatch(&approved, Some(&approve("producer"))), Code::WrongRole);
    gateway.dispatch(&approved, Some(&approve("controller"))).unwrap();
    world.execute("approved").unwrap();
    refused(
        gateway.dispatch(&action("another", release), Some(&approve("controller"))),
        Code::ReplayedApproval,
    );
}

#[test]
fn only_an_installed_handler_is_called() {
    let world = World::new();
    let (release, _) = world.serving();
    let bare = Gateway::new(world.authority(), world.id.clone());
    refused(bare.dispatch(&action("one", release), None), Code::NoHandler);
    world.dispatch(&action("one", release)).unwrap();
    refused(bare.execute(&name("one")), Code::NoHandler);
    world.execute("one").unwrap();
}

#[test]
fn the_handler_runs_outside_any_lock_and_after_its_intent_is_journalled() {
    let world = World::new();
    let (release, grant) = world.serving();
    let mut gateway = world.gateway();
    gateway.install(name("counter"), |action| {
        assert_eq!(world.authority().progress(&world.id, &action.action_id)?, Progress::Started);
        world.revoke(&grant)?;
        Ok(Effect { output: vec![], spent: runs(1) })
    });
    gateway.dispatch(&action("one", release), None).unwrap();
    gateway.execute(&name("one")).unwrap();
    assert_eq!(world.runs_left(), 99);
}

#[test]
fn an_uncertain_effect_is_never_replayed_and_is_charged_once() {
    let world = World::new();
    let (release, _) = world.serving();
    assert!(matches!(world.act(&told_to("fail", action("lost", release))), Err(Error::Handler(_))));
    refused(world.execute("lost"), Code::ActionInFlight);
    let recover = || world.control(Recovery { action_id: name("lost"), reason: "Looked".into() });
    recover().unwrap();
    refused(recover(), Code::NothingToRecover);
    refused(world.execute("lost"), Code::ActionUncertain);
    assert_eq!((world.call_count(), world.institution().budget.spent), (1, runs(1)));

    refused(world.dispatch(&action("next", release)), Code::Stopped);
    world.control(world.cutover(release)).unwrap();
    world.act(&action("next", release)).unwrap();
}

#[test]
fn an_overrun_is_charged_and_stops_the_institution() {
    let world = World::new();
    let (release, _) = world.serving();
    world.dispatch(&action("queued", release)).unwrap();
    world.act(&told_to("overrun", action("greedy", release))).unwrap();
    assert_eq!(world.institution().stopped, Some(Stop::Overrun));
    refused(world.execute("queued"), Code::Stopped);
    assert_eq!(world.runs_left(), 50);
}

#[test]
fn a_pause_holds_actions_back_but_not_a_revocation() {
    let world = World::new();
    let (release, grant) = world.serving();
    world.dispatch(&action("one", release)).unwrap();
    world.authority().set_paused(true).unwrap();
    refused(world.execute("one"), Code::Paused);
    refused(world.dispatch(&action("two", release)), Code::Paused);
    world.authority().set_paused(false).unwrap();
    world.execute("one").unwrap();
    world.authority().set_paused(true).unwrap();
    world.revoke(&grant).unwrap();
}
