//! What compiling a graph of jobs refuses.

use successor_operator::authority::{Code, Error};
use successor_operator::jobs::*;
use successor_protocol::trust::{Anchor, Role};

use crate::support::*;

const FAMILIES: [Family; 7] = [
    Family::Constitution,
    Family::Evidence,
    Family::Formation,
    Family::Challenge,
    Family::Verification,
    Family::Admission,
    Family::Renewal,
];

fn edge(from: &str, to: &str, kind: EdgeKind) -> Edge {
    Edge { from: name(from), to: name(to), kind }
}

/// Seven jobs in a row, each named for its family and fed by the one before.
pub(crate) fn chain() -> Graph {
    let ids = FAMILIES.map(|family| family.to_string());
    let job = |place: usize| Job {
        job_id: name(&ids[place]),
        family: FAMILIES[place],
        worker: name(if FAMILIES[place] == Family::Formation { "producer" } else { "verifier" }),
        acceptor: name("controller"),
        tool: name("tool"),
        resumable: false,
        inputs: [name(place.checked_sub(1).map_or("request", |before| &ids[before]))].into(),
        outputs: [name(&ids[place])].into(),
        cost: runs(1),
        attempts: 2,
    };
    Graph {
        sources: [(name("request"), digest("request"))].into(),
        jobs: (0..7).map(job).collect(),
        edges: ids.windows(2).map(|pair| edge(&pair[0], &pair[1], EdgeKind::Evidence)).collect(),
    }
}

fn compile(change: impl FnOnce(&mut Graph)) -> Result<Compiled, Error> {
    let mut graph = chain();
    change(&mut graph);
    let principals = [
        ("controller", "controller", Role::Acceptance),
        ("controller-again", "controller", Role::Producer),
        ("producer", "producer", Role::Producer),
        ("producer-again", "producer", Role::Acceptance),
        ("verifier", "verifier", Role::Verifier),
    ];
    let anchors = principals
        .map(|(principal, of, role)| (name(principal), Anchor::local(key(of).public(), [role])));
    graph.compile(&anchors.into_iter().collect())
}

#[test]
fn a_graph_is_ordered_by_its_edges_and_known_by_its_digest() {
    let reversed = compile(|graph| graph.jobs.reverse()).unwrap();
    assert_eq!(reversed.order, FAMILIES.map(|family| name(&family.to_string())));
    assert_ne!(
        compile(|graph| graph.jobs[3].attempts = 3).unwrap().digest,
        compile(|_| {}).unwrap().digest
    );
}

#[test]
fn a_cycle_of_any_kind_is_refused() {
    for kind in [EdgeKind::Evidence, EdgeKind::Control, EdgeKind::Challenge, EdgeKind::Rollback] {
        refused(
            compile(|graph| graph.edges.push(edge("renewal", "formation", kind))),
            Code::GraphCycle,
        );
    }
    refused(
        compile(|graph| graph.edges.push(edge("renewal", "renewal", EdgeKind::Control))),
        Code::GraphCycle,
    );
}

#[test]
fn a_graph_must_be_complete() {
    refused(compile(|graph| graph.jobs[3].family = Family::Evidence), Code::MissingFamily);
    refused(compile(|graph| graph.sources.clear()), Code::InputWithoutSource);
    refused(compile(|graph| graph.edges[1].kind = EdgeKind::Control), Code::InputWithoutSource);
    refused(compile(|graph| graph.edges[0].from = name("nothing")), Code::UnknownJob);
    refused(compile(|graph| graph.jobs.push(graph.jobs[0].clone())), Code::JobExists);
}

#[test]
fn nobody_judges_their_own_work_under_any_name() {
    refused(compile(|graph| graph.jobs[0].worker = name("controller-again")), Code::SelfAcceptance);
    refused(
        compile(|graph| graph.edges.push(edge("evidence", "renewal", EdgeKind::Challenge))),
        Code::SelfAcceptance,
    );
    for judging in [3, 4, 5] {
        refused(
            compile(|graph| graph.jobs[judging].worker = name("producer-again")),
            Code::FormationConflict,
        );
        refused(
            compile(|graph| graph.jobs[judging].acceptor = name("producer-again")),
            Code::FormationConflict,
        );
    }
}

#[test]
fn admission_must_follow_verification() {
    let swap = |graph: &mut Graph| {
        (graph.jobs[4].family, graph.jobs[5].family) = (Family::Admission, Family::Verification)
    };
    refused(compile(swap), Code::AdmissionBeforeVerification);
}

#[test]
fn a_graph_has_at_most_256_jobs() {
    let sized = |count| {
        compile(|graph| {
            let first = graph.jobs[0].clone();
            graph.jobs.extend(
                (7..count)
                    .map(|number| Job { job_id: name(&format!("j{number}")), ..first.clone() }),
            );
        })
    };
    assert_eq!(sized(256).unwrap().order.len(), 256);
    refused(sized(257), Code::TooLarge);
}
