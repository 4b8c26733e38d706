//! An order, in words.

use successor_authority::agreements::{Action, Role, Silence, Stage, Work};

use super::{Line, Page, Tone};
use crate::agreements::View;

fn finding(view: &View) -> (Tone, &'static str, String) {
    let (amount, deadline) = (view.terms.amount, view.terms.deadline.to_utc());
    let is_bounty = matches!(view.terms.work, Work::Program { .. });
    match (view.state, &view.receipt, view.decision.as_ref().zip(view.appeal_until)) {
        (None, ..) => (
            Tone::Doubtful,
            "Not observed",
            "its signatures hold, but it names another authority, so nothing here shows any funds."
                .into(),
        ),
        (_, Some(receipt), _) => (
            Tone::Good,
            "Settled",
            format!(
                "the seller got {} and the buyer {} back.",
                receipt.payout.paid, receipt.payout.refunded
            ),
        ),
        (Some(Stage::Decided), _, Some((decision, until))) => (
            Tone::Doubtful,
            "Decided",
            format!(
                "the seller is to get {} of {amount}. Unless it is appealed, `agreement settle` does that after {}.",
                decision.paid,
                until.to_utc()
            ),
        ),
        (Some(Stage::Held), ..) => (
            Tone::Doubtful,
            "Held",
            format!(
                "the decision found nothing, so the amount of {amount} stays reserved until whoever made it decides again."
            ),
        ),
        (Some(Stage::Disputed), ..) => (
            Tone::Doubtful,
            "Disputed",
            format!("the amount of {amount} stays reserved, and the resolver is to decide."),
        ),
        (Some(Stage::Delivered), ..) if is_bounty => (
            Tone::Strong,
            "Delivered",
            format!("the resolver is to decide from the verifier's result, by {deadline}."),
        ),
        (Some(Stage::Delivered), ..) => (
            Tone::Strong,
            "Delivered",
            format!("the buyer can pay until {deadline}, and either party can dispute it."),
        ),
        (Some(Stage::Accepted), ..) => (
            Tone::Strong,
            "Accepted",
            format!(
                "the amount of {amount} is reserved, and the seller is to deliver by {deadline}."
            ),
        ),
        (Some(_), ..) => (
            Tone::Strong,
            "Offered",
            format!("nothing is reserved until the seller accepts, by {deadline}."),
        ),
    }
}

pub(crate) fn page(view: &View, role: Role) -> Page {
    let ((tone, word, rest), terms) = (finding(view), &view.terms);
    let mut page = Page::from(Line::new(tone, format!("{word}: ")).then(Tone::Plain, rest));
    page.fact("Order", view.order_id);
    match &terms.work {
        Work::Described(text) => page.fact("Work", text),
        Work::Program { mission, incumbent, verifier } => {
            page.fact(
                "Work",
                format!(
                    "a release that beats {} under the mission {}",
                    incumbent.short(),
                    mission.short()
                ),
            );
            page.fact("Verifier", verifier);
        }
    }
    let silence = if terms.silence == Silence::Refund {
        "the buyer can take it back"
    } else {
        "it stays held"
    };
    let is_open = view.decision.is_none() && view.receipt.is_none();
    let rule = is_open.then(|| format!("; with no decision by the deadline, {silence}"));
    page.fact("Amount", format!("{}{}", terms.amount, rule.unwrap_or_default()));
    view.delivery.inspect(|digest| page.fact("Delivery", digest));
    for step in view.envelope.steps.iter().filter(|_| view.funds_observed) {
        match &step.action {
            Action::Dispute(reason) => page.fact("Dispute", format!("the {}: {reason}", step.role)),
            Action::Decide(decision) => {
                page.fact("Decision", format!("{}: {}", decision.finding, decision.reason))
            }
            Action::Appeal(decision) => {
                page.fact("On appeal", format!("{}: {}", decision.finding, decision.reason))
            }
            _ => {}
        }
    }
    if matches!(role, Role::Buyer | Role::Seller) {
        page.fact(
            "Balance",
            format!("the {role} has {} free, in units that are no real money", view.balance),
        );
    }
    page
}
