//! A role's steps on the command line, with each envelope in a file.

use std::fs::File;
use std::path::{Path, PathBuf};
use std::time::Duration;

use successor_authority::agreements::{Envelope, Finding, Silence, Work};
use successor_ipc::Interrupt;
use successor_protocol::{Digest, limits};
use successor_runner::building::Builder;
use successor_runner::missions::{Discard, MissionReview};
use successor_store::private;

use crate::agreements::Host;
use crate::agreements::requests::{About, Complaint, Delivery, Judgement, Offer, Request};
use crate::cli::{Context, Error, values};
use crate::examination::documents::{self, Document};
use crate::examination::{mission, results};
use crate::reports::agreements as reports;

#[derive(clap::Subcommand)]
pub(in crate::cli) enum Command {
    /// As the buyer: offer an amount for some work, or a bounty for a better program
    Make(Box<Make>),
    /// As the seller: accept an offer. The authority reserves its amount, or refuses
    Accept(Order),
    /// As the seller: name what you delivered, by the deadline
    Deliver {
        #[command(flatten)]
        order: Order,
        #[command(flatten)]
        content: Content,
    },
    /// As the buyer or the seller: ask the resolver to decide
    Dispute {
        #[command(flatten)]
        order: Order,
        /// Why
        #[arg(long, value_name = "TEXT")]
        reason: String,
    },
    /// As the resolver: decide a dispute, or a bounty by its verifier's result
    Decide(Decide),
    /// As the appeal resolver: replace the decision, once and for good, within its window
    Appeal(Decide),
    /// Carry out a decision that can no longer be appealed. With none, the buyer pays in full
    Settle {
        #[command(flatten)]
        order: Order,
        /// As the buyer: take the amount back instead, since the deadline passed with no decision
        #[arg(long)]
        silence: bool,
    },
    /// Check an envelope, and show what your own authority has recorded of its order
    Verify(Order),
}

#[derive(clap::Args)]
pub(in crate::cli) struct Order {
    /// The order's envelope, from any of its steps
    #[arg(value_name = "ENVELOPE.json")]
    envelope: PathBuf,
    /// Your role's file
    #[arg(long, value_name = "ROLE.json")]
    config: PathBuf,
    /// Write the envelope, with every recorded step, to this new file
    #[arg(long, value_name = "FILE")]
    output: Option<PathBuf>,
}

#[derive(clap::Args)]
pub(in crate::cli) struct Make {
    /// The buyer's file
    #[arg(long, value_name = "ROLE.json")]
    config: PathBuf,
    /// The work, in words
    #[arg(
        long,
        value_name = "TEXT",
        required_unless_present = "mission",
        conflicts_with = "mission"
    )]
    work: Option<String>,
    /// The work is a program that wins under this mission
    #[arg(long, value_name = "MISSION.toml", requires = "verifier_key")]
    mission: Option<PathBuf>,
    /// The verifier whose verdict counts: 64 hex digits, or a file that holds them
    #[arg(long, value_name = "KEY", requires = "mission")]
    verifier_key: Option<String>,
    /// The release to beat [default: the mission's own Current]
    #[arg(long, value_name = "DIGEST", requires = "mission")]
    incumbent: Option<Digest>,
    /// What you offer
    #[arg(long, value_name = "N")]
    amount: u64,
    /// How long the seller has to deliver, and you to pay
    #[arg(long, value_name = "TIME", default_value = "7d", value_parser = values::time_within::<{ limits::VALIDITY_MS }>)]
    deadline: u64,
    /// How long a decision can be appealed
    #[arg(long, value_name = "TIME", default_value = "1d", value_parser = values::time_within::<{ limits::VALIDITY_MS }>)]
    challenge_window: u64,
    /// After a deadline with no decision: refund, or hold
    #[arg(long, value_name = "RULE", default_value = "refund", value_parser = values::word::<Silence>)]
    silence: Silence,
    /// The new file for the envelope, which goes to the seller
    #[arg(long, value_name = "FILE")]
    output: PathBuf,
}

#[derive(clap::Args)]
#[group(required = true, multiple = false)]
pub(in crate::cli) struct Content {
    /// The file that you hand over
    #[arg(long, value_name = "FILE")]
    file: Option<PathBuf>,
    /// For a bounty: a result whose candidate you hand over
    #[arg(long, value_name = "RESULT.json")]
    result: Option<PathBuf>,
    /// The SHA-256 of the content, or the digest of the release
    #[arg(long, value_parser = values::word::<Digest>)]
    digest: Option<Digest>,
}

#[derive(clap::Args)]
pub(in crate::cli) struct Decide {
    #[command(flatten)]
    order: Order,
    /// For a bounty: the result that its verifier signed. A win pays in full, and anything else nothing
    #[arg(long, value_name = "RESULT.json", required_unless_present = "finding", conflicts_with_all = ["finding", "paid", "reason"])]
    result: Option<PathBuf>,
    /// supported, refuted, or indeterminate, which keeps the amount held
    #[arg(long, requires = "reason", value_parser = |text: &str| serde_json::from_value::<Finding>(text.trim().to_uppercase().into()))]
    finding: Option<Finding>,
    /// What `supported` pays [default: the whole amount]
    #[arg(long, value_name = "N")]
    paid: Option<u64>,
    /// Why
    #[arg(long, value_name = "TEXT")]
    reason: Option<String>,
}

impl Make {
    fn offer(&self, host: &Host) -> Result<Offer, Error> {
        let work = match self.mission.as_ref().zip(self.verifier_key.as_ref()) {
            None => Work::Described(self.work.clone().unwrap_or_default()),
            Some((path, key)) => {
                let (verifier, source, interrupt) =
                    (values::public_key(key)?, mission::read(path)?, Interrupt::on_signals()?);
                let freezer = mission::freezer(&source, None, Builder::plain(&interrupt))?;
                let approval = MissionReview::new(source.file, &freezer, &Discard)?.approval()?;
                Work::Program {
                    mission: approval.terms,
                    incumbent: self.incumbent.unwrap_or(approval.incumbent),
                    verifier,
                }
            }
        };
        let deadline = host.now()?.after(Duration::from_millis(self.deadline));
        Ok(Offer {
            work,
            amount: self.amount,
            deadline,
            challenge_window_ms: self.challenge_window,
            silence: self.silence,
            nonce: None,
        })
    }
}

impl Content {
    fn digest(self) -> Result<Digest, Error> {
        let of_file = |path: PathBuf| {
            File::open(&path)
                .and_then(Digest::of_stream)
                .map_err(successor_store::Error::io("read", &path))
        };
        let examined = self
            .result
            .map(|path| results::check_file(&path))
            .transpose()?
            .and_then(|checked| checked.finding);
        let digest = self
            .digest
            .or(self.file.map(of_file).transpose()?)
            .or(examined.map(|result| result.examination.releases().candidate));
        digest.ok_or_else(|| Error::Usage("another program wrote that result".into()))
    }
}

impl Decide {
    fn take(self, context: &Context, request: fn(Judgement) -> Request) -> Result<(), Error> {
        let Self { order, result, finding, paid, reason } = self;
        let result = result.map(|path| documents::read(&path, Document::Result)).transpose()?;
        order.take(context, |envelope| {
            request(Judgement { envelope, finding, paid, reason, result })
        })
    }
}

impl Order {
    fn take(
        self,
        context: &Context,
        request: impl FnOnce(Envelope) -> Request,
    ) -> Result<(), Error> {
        let (host, envelope) = (Host::open(&self.config)?, private::read_json(&self.envelope)?);
        answer(context, &host, request(envelope), self.output.as_deref())
    }
}

fn answer(
    context: &Context,
    host: &Host,
    request: Request,
    output: Option<&Path>,
) -> Result<(), Error> {
    output.map(|file| values::prepare_file(file, None)).transpose()?;
    let view = host.handle(request)?;
    output.map(|file| private::write_json(file, &view.envelope)).transpose()?;
    context.output.print(&view, &reports::page(&view, host.role))
}

impl Command {
    pub(super) fn run(self, context: &Context) -> Result<(), Error> {
        match self {
            Self::Make(arguments) => {
                let host = Host::open(&arguments.config)?;
                answer(
                    context,
                    &host,
                    Request::Make(arguments.offer(&host)?),
                    Some(&arguments.output),
                )
            }
            Self::Accept(order) => {
                order.take(context, |envelope| Request::Accept(About { envelope }))
            }
            Self::Deliver { order, content } => {
                let envelope: Envelope = private::read_json(&order.envelope)?;
                let is_bounty = envelope
                    .authentic()
                    .is_ok_and(|(_, terms)| matches!(terms.work, Work::Program { .. }));
                if is_bounty && content.file.is_some() {
                    return Err(Error::Usage(
                        "a bounty takes a release, and no file; give the verifier's --result"
                            .into(),
                    ));
                }
                let digest = content.digest()?;
                let request = Request::Deliver(Delivery { envelope, digest });
                answer(context, &Host::open(&order.config)?, request, order.output.as_deref())
            }
            Self::Dispute { order, reason } => {
                order.take(context, |envelope| Request::Dispute(Complaint { envelope, reason }))
            }
            Self::Decide(arguments) => arguments.take(context, Request::Decide),
            Self::Appeal(arguments) => arguments.take(context, Request::Appeal),
            Self::Settle { order, silence } => {
                let request = if silence { Request::Silence } else { Request::Settle };
                order.take(context, |envelope| request(About { envelope }))
            }
            Self::Verify(order) => {
                order.take(context, |envelope| Request::Verify(About { envelope }))
            }
        }
    }
}
