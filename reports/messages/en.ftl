### The English text of the reports. `docs/internals/wording.md` says how to change a message.

## Words that several reports share

language-tag = en
system-label =
    { $system ->
        [current] Current
        [beta] Beta
       *[candidate] Candidate
    }
comparator-name =
    { $system ->
        [beta] Beta
       *[current] Current
    }
custody-separate = separate custody
custody-same-operator = same-operator custody
distance-other-host = another host
distance-other-account = another account
distance-same-account = the same account

## Counts: `$count` chooses the form, and `$number` has the exact digits

count-hidden-workloads =
    { $count ->
        [one] { $number } hidden workload
       *[other] { $number } hidden workloads
    }
count-runs =
    { $count ->
        [one] { $number } run
       *[other] { $number } runs
    }
count-inputs =
    { $count ->
        [one] { $number } input
       *[other] { $number } inputs
    }
count-distinct-files =
    { $count ->
        [one] { $number } distinct file
       *[other] { $number } distinct files
    }
count-rounds =
    { $count ->
        [one] { $number } round
       *[other] { $number } rounds
    }
count-requests =
    { $count ->
        [one] { $number } request
       *[other] { $number } requests
    }
count-public-cases =
    { $count ->
        [one] { $number } public case
       *[other] { $number } public cases
    }
count-earlier-failures =
    { $count ->
        [one] It first met { $number } workload on which an earlier candidate failed.
       *[other] It first met { $number } workloads on which earlier candidates failed.
    }
count-workloads =
    { $count ->
        [one] { $number } workload
       *[other] { $number } workloads
    }
count-rows =
    { $count ->
        [one] { $number } row
       *[other] { $number } rows
    }
count-programs =
    { $count ->
        [one] { $number } program
       *[other] { $number } programs
    }

## The verdict, and what it rests on

list-separator = ;{ " " }
failure-place = on { $case },{ " " }
failure-place-trial = in the trial run,{ " " }
failure-place-earlier = on the workload of an earlier failure,{ " " }
failure-nothing-compared = , so nothing could be compared
candidate-answered = the candidate answered
candidate-ran = the candidate ran
candidate-passed = the candidate passed
estimate-clears = , and its estimated gain clears the { $margin } margin
better =
    { $metric ->
        [score] scores better
        [cpu] takes less CPU time
        [memory] needs less memory
        [size] gives smaller answers
        [start] starts sooner
        [p99] has a lower p99
       *[time] is faster
    }
reason-win = it { $better } than Current
reason-tie =
    { $metric ->
        [score] the candidate's score is within { $margin } of { $best }'s
        [cpu] the candidate's CPU time is within { $margin } of { $best }'s
        [memory] the candidate's memory is within { $margin } of { $best }'s
        [size] the size of the candidate's answers is within { $margin } of { $best }'s
        [start] the candidate's start-up is within { $margin } of { $best }'s
        [p99] the candidate's p99 is within { $margin } of { $best }'s
       *[time] the candidate's speed is within { $margin } of { $best }'s
    }
reason-lost-again = the candidate lost badly where earlier candidates did
reason-guard-broken = it broke a guard, which is a limit on another measure
reason-guard-undecided = a guard was not shown to hold
reason-out-of-time = the time budget ran out before the next look
reason-undecided =
    { $metric ->
        [score] the scores show neither a win, a tie nor a loss
        [cpu] the CPU times show neither a win, a tie nor a loss
        [memory] the memory peaks show neither a win, a tie nor a loss
        [size] the sizes show neither a win, a tie nor a loss
       *[time] the times show neither a win, a tie nor a loss
    }
reason-no-regression = the candidate is not { $worse } than Current by { $margin } or more
reason-regression = the candidate is { $worse } than Current
reason-regression-possible = a regression of { $margin } or more was not ruled out
guard =
    Guard { $metric }={ $limit } { $state ->
        [held] held
        [broken] was broken
       *[undecided] is undecided
    }: the candidate has { $ratio } Current's { $measure } ({ $interval }).
survey =
    It fails on { $differing } of { $workloads }{ $extent ->
        [short] , after which the time budget ran out.
       *[whole] { "." }
    }
worse-score = worse
worse-time = slower
sample-runs = { $runs } on { $inputs }
attempt-shared = , shared by { $all } candidates
attempt-risk = Attempt { $attempt }{ $shared }: a false win has at most 1 chance in { $odds }.
attempt-failed = Attempt { $attempt }.
no-attempt-risk = No attempt spent; each bound is wrong at most 1 time in { $odds }.
no-attempt-failed = No attempt spent.
isolation-built-in = Run in the evaluator itself
isolation = Isolation `{ $level }`
blind-spot = Kinds of input rarer than { $share } may have been missed.
repayment-formation = Formation and proof took
repayment-proof = The proof took
repayment = { $work } { $spent }, which { $runs } would repay. Costs in money or people's time are unknown.
separation = Seen from the operator, the evaluator had { $evaluator } and the custodian { $custodian }.
failure-invalid-score = got a score that is not a finite number
failure-accepted-malformed = exited with status 0, although the input is malformed
failure-barred = gave a wrong output in an earlier examination, and is barred
failure-barred-by = the candidate gave a wrong output in examination { $examination }, and is barred until it is changed
failure-unsteady = gave two different outputs for one workload
failure-exit-status = exited with a status other than 0
failure-other-status = exited with another status than Current
failure-exit-or-prepare = exited with a status other than 0, or its `prepare` did
failure-signal = was killed by a signal
failure-time = ran past the time limit of { $longest }
failure-memory = went past the memory limit of { $room }
failure-output = wrote past the output limit
failure-scratch = filled its scratch folder of { $room }
failure-processes = had more than { $most } processes and threads
failure-buffered = answered only once its input had ended, so it buffers its output, or reads all of its input first
failure-unasked = answered twice, or before it had read the request
failure-quit = ended before it had answered every request
failure-midway = { $phrase } before it had answered every request
failure-unanswered = left a request unanswered for the time limit of { $longest }
failure-not-listening = never listened on its port, { $port }, within the time limit of { $longest }
failure-bad-response = closed the connection without a whole HTTP response
failure-other = broke the { $gate } gate
failure-by-candidate = the candidate { $phrase }
failure-rejected = gave an output that the checker rejected
failure-not-json = gave an output that is not JSON
other-bytes = bytes
other-lines = lines
other-tokens = tokens
other-json = JSON
reference-label = expected
failure-wrong-output = gave other { $unit } than { $reference }

## Notes on a doubtful result

note-outputs-unchecked = Outputs not checked: a program that does nothing would have passed too. This says nothing about correctness, and no release can be admitted on it.
note-outputs-constant = Outputs barely checked: Current gave the same one on every workload, so a program that only prints that would have passed too.
note-current-scores-nothing = Current scores nothing, so any candidate is at least as good. Check the labels, and how answers are compared.
note-kept-executable = Not built here: for { $systems }, the command runs a binary that came with the source, and the build did not write it. It may be stale.
note-same-source = Nothing differs: both sides have the same source and the same command.
note-build-network = The builds could reach the network, so the source alone may not give the same files again.
note-refused =
    { $kind ->
        [network] The sandbox refused { $systems } the network. To allow it, add { $network }.
        [socket] The sandbox refused { $systems } a socket, since isolation `landlock` has no loopback of its own. Use `namespaces` (see `successor doctor`), or add { $network }.
        [writing] The sandbox seems to have refused { $systems } a write. A program can write only in its working folder, in $TMPDIR, and at { "{work}" } and { "{output}" }.
       *[system-call] The sandbox refused { $systems } a system call that reaches beyond the run, such as for tracing, mounting or System V memory. If it needs that, and you trust it, add --trusted-code.
    }
note-worse-measure = The candidate is much worse than Current on another measure: { $each }.
measure-worse = { $times } the { $measure } ({ $own } against { $theirs })
measure-output = output size
measure-memory = memory
measure-time = time
measure-cpu = CPU time
measure-start = start-up
measure-p99 = p99
note-host-busy = The host was too busy: other work wanted { $load }% of its processors, which slows and blurs the times. Try again when it is idle.
note-no-bytecode = The Python environment of { $systems } has packages without bytecode, which are compiled in every run. Run `python -m compileall` on it.
note-lost-again = On workloads kept from earlier examinations, the candidate lost enough to undo its gain.
note-losses-kept = It lost badly on { $workloads }, which every later candidate will meet first.
note-failures-skipped = Of the earlier failures, { $workloads } could not be used, since a comparator fails there too.
note-failures-elsewhere = Earlier candidates failed on { $workloads } that only another custodian has, so this one was not tried there.
note-mean-disagrees = Most workloads score better, but the mean is not shown to: its interval includes zero.
note-unconfined = The programs ran unconfined, so they could have read the workloads in advance.
note-not-independent = This proof is not independent, so it supports no production grant: { $reasons }.
note-openings = The mission opened the sandbox: { $each }.
benchmark-empty = Without --generate or --corpus, every input is empty
benchmark-seed-ignored = The generator ignores its seed; pass it { "{seed}" }, and draw from that
benchmark-few-generated = The generator gave only { $distinct } distinct workloads
benchmark-few-files = The corpus has only { $files }
note-benchmark = { $cause }. This is a benchmark of known inputs: it says nothing about others, and no release can be admitted on it.
note-rule-1 = This was judged by rule 1, because a party to it ran successor 0.1.0.
note-generator-unsteady = The generator ignores its seed, or draws on more: one seed gave two workloads. An auditor cannot rebuild this draw.
note-workloads-ran-out = The distinct workloads ran out after { $units }.
note-start-up = Start-up time dominates: an empty input takes { $slow }. To time the work alone, have each program answer many requests, with { $serve }, or use larger workloads.
note-slower-start = Start-up is not in the verdict, and the candidate's is longer: { $own } against { $theirs }.{ $repaid } To hold it to a limit, add { $guard }.
start-repaid = { " " }It makes that up after about { $requests } requests.
note-requests-refused = Mostly errors were timed: Current answered { $percent }% of the requests with a status of 400 or more. Check their paths.
note-requests-repeat = { $percent }% of the timed requests repeat an earlier one of their workload, so a program that keeps its answers gains by that.
note-delayed-ack = The median request to { $systems } takes about 40 ms, as when a server writes a response in pieces without TCP_NODELAY. That wait can hide the server's own work.
family-loss = { $comparator } on { $families }
family-loss-separator = , and than{ " " }
note-family-worse = The candidate is { $worse } than { $losses }.
note-total-disagrees = The typical workload gains, but the total is only { $total }: a few long runs gain less, or lose.
dependent-unattested = the verifier was added with no --attestation
dependent-same-account = it or its custodian runs under the operator's account
dependent-undisclosed = it has not run `successor-evaluator disclose`
opening = { $program } had { $access }
opening-network = the network

## The workloads and the check

workloads-folder = the files in { $path }
workloads-folders = the folders in { $path }
workloads-corpus = the private corpus { $name }
workloads-empty = the empty input
check-bytes = the same bytes
check-lines = the same lines, in any order
check-json = the same JSON values
check-none = none
check-with-status = { $check }, and the same exit status
check-tokens = the same words, and numbers within { $tolerance }
terms-workloads = Workloads
terms-goal = Goal
terms-check = Check
terms-commit = { $name } commit
terms-build = { $name } build
terms-prepare = { $name } prepared by
commit-changed = { $commit }, with changes
twin-commit = commit { $commit }
twin-release = release { $release }
source-working-tree = { $run } (in the working tree)
source-revision = { $run } (at { $revision })
source-root = { $run } (in { $root })
source-supplier = formed by { $supplier }
lower-is-better = lower is better
higher-is-better = higher is better

## The candidate against a comparator

families-caption = By family, with no interval:
families-header = Family|Workloads
families-against = |Against { $comparator }
bounds-total = ; { $total } in total
bounds-tally = ; better on { $better_units }, worse on { $worse_units }
interval-separator = { " " }to{ " " }
no-interval = no interval
slowdown = : it takes { $factor } as long
speed-before-estimate = Candidate is
speed-after-estimate = { " " }as fast as { $comparator }{ $bounds }{ $aside }.
ratio-before-estimate =
    { $metric ->
        [cpu] { $comparator }'s CPU time is
        [memory] { $comparator }'s peak memory is
        [start] { $comparator }'s start-up is
        [p99] { $comparator }'s p99 is
       *[size] The size of { $comparator }'s answers is
    }
ratio-after-estimate = { " " }the candidate's{ $bounds }.
score-before-estimate = Candidate scores
score-after-estimate = { " " }against { $comparator }, on average{ $bounds }.

## Labels in a terminal

colon = :{ " " }
note-label = Note:{ " " }
time-label = Time
memory-label = Memory
metric-label =
    { $metric ->
        [cpu] CPU
        [memory] Memory
        [size] Size
       *[time] Time
    }
mean-usage = about { $wall }, with about { $peak }
document-verify = Check the signatures and the verdict, with a key that you got from the operator:
document-method = Times are the median, least and greatest wall time. CPU is the median time of all of a run's processes. Memory is what those and their scratch files held at the peak.
document-method-rule-1 = Times are the median, least and greatest wall time. CPU is the median time of the processes that were waited for. Memory is the peak resident size of the largest one.
document-qualification = Qualification is HOLD: one result gives no production authority.
fact-issued = Issued
fact-evidence = Evidence
fact-operator-key = Operator key
fact-verifier-key = Verifier key
fact-custodian-key = Custodian key

## Formation

round-improved = improved
round-no-better = no better
round-broken = broken
round-unchanged = unchanged
round-unusable = unusable
round-timed-out = timed out
round-supplier-failed = failed
round-cut-short = cut short
rounds-memory = , with memory { $memory }
rounds-caption = Formed in { $rounds } and { $spent }{ $memory }, on development workloads. These rounds are memory { $learnt }.
rounds-abridged = { " " }Only the latest that improved are listed.
round-best = the best
rounds-header = Round|Outcome|Against Current|Took
round-title = Round { $number }: { $outcome }
rounds-elsewhere = The patches are not in the signed result. In the home that formed the candidate, `successor report ID` shows them.
model-tokens = { $sent } tokens sent and { $got } received
model-tokens-unknown = tokens unknown
model-use = Model `{ $name }`: { $requests }, { $tokens }. Its name does not fix its weights.
trial-no-best = none
trials-header = Trial|Memory|Rounds|Best|Against Current|Verdict
trials-caption = Renewal, each arm on fresh final workloads. This is descriptive, and proves nothing about memory.
arm-memory = with
arm-control = without

## The HTML page: headings, gates and costs

section-programs = Programs
section-failure = What went wrong
section-next = What to do next
section-pairs = Paired results
section-memory = Memory
section-gates = Gates
section-costs = Costs
section-custody = Chain of custody
section-signatures = Who signed what
section-doubts = What this evidence does not show
subject-rehearsal = Rehearsal
subject-comparison = Comparison
headline-no-regression = No regression
headline-regression = A regression
headline-win = The candidate wins
headline-tie = It is a tie
headline-loss = The candidate loses
headline-undecided = Nothing is decided
headline-fail = The candidate failed
typical-score = mean score
typical-median = median
typical-mean = mean
limit-per-run = { $limit } a run
checked-by-score = answers are scored, so a wrong one breaks no gate
checked-nothing = an empty output would have passed
checked-outputs = every output
checked-outputs-and-cases = every output, and { $edge_cases }
malformed-built-in = built-in cases
malformed-none = no malformed input was given
limit-output-default = 256 MiB and twice the input
gate-correctness = Correctness
gate-rejection = Rejection
gate-time = Time
gate-memory = Memory
gate-output = Output size
gate-processes = Processes
gate-broken = broken
gate-not-tried = not tried
gate-held = held
gate-cut-short = cut short
cost-unknown = unknown
cost-break-even = runs to break even
cost-proof = proof
cost-switching = switching
cost-money = money and review
cost-no-saving = No saving in time was shown, so there is no break-even volume. An unknown cost is never taken as zero.
cost-formation = formation
section-formation = Formation

## The HTML page: charts

forest-score = in score, against { $comparator } ({ $direction })
forest-ratio =
    { $metric ->
        [cpu] as good as { $comparator }, in CPU time
        [memory] as good as { $comparator }, in memory
        [size] as good as { $comparator }, in size
        [start] as good as { $comparator }, in start-up
        [p99] as good as { $comparator }, in p99
       *[time] as fast as { $comparator }
    }
side-left = left
side-right = right
forest-legend = The dot is the estimate, and the bar its interval. The band is the { $margin } margin around equal. Better is to the { $side }.
pairs-withheld = The corpus is private and will be used again, so the receipt gives no figure for any one case.
pairs-scores = Each line is one workload, with every system's score on it.
pairs-times = Each line is one workload, with every system's time on it. The scale is logarithmic, and faster is to the left.
pairs-amounts = Each line is one workload, with every system's { $measure } on it. The scale is logarithmic, and less is to the left.
pairs-no-family = All workloads
section-requests = Requests
requests-label = Request
requests-figures = p99 { $p99 }, after a start-up of { $start }
requests-caption = The start-up, the median request and p99, within which 99 in 100 requests were answered. Each is that of the typical workload.
requests-header = System|Start-up|Median|p99
requests-chart = How many requests took each time. The scale is logarithmic, and faster is to the left.
terms-requests = Requests
serve-lines = each line of a workload, on stdin
serve-http = each line of a workload, over HTTP, { $connections } at a time
section-rows = Rows
accuracy-label = Accuracy
accuracy-figures = { $right } of { $rows }
rows-alone = Only the candidate got { $gained } right, and only { $comparator } { $lost }.
rows-regressions = The regressions are in { $count ->
        [one] row
       *[other] rows
    } { $numbers }{ $more }.
rows-more = , and { $more } more; --json lists the first 10000
rows-caption = Accuracy by family:
rows-header = Family|Rows|{ $names }
rows-no-family = (none)
failure-place-row = on row { $row },{ " " }
workloads-dataset = a dataset of { $rows }
workloads-files = the files of the mission's folder of workloads
note-rows-sampled = These figures are over a random sample of { $scored }, of the { $all } that there are.
note-rows-repeat = Rows that repeat an earlier input count in the accuracy, but not in the verdict. There are { $repeats }.
note-one-start = Each program started once for all rows, so this speaks for that one start. A program can differ from start to start.
note-readable = The operator can read these workloads, so no release can be admitted on them. To make them private, run `{ $command }`, and name that `corpus` in the mission.
pairs-tally = the candidate beat Current on { $wins } of { $all }
units-caption = Every workload, in the order in which it ran
units-header = No.|Family|{ $names }
memory-built-in = Peak allocation, counted in an untimed pass.
memory-mean = What all processes and scratch files held at their peak, as a mean over the cases.
memory-largest-mean = Peak resident size of the largest process, as a mean over the cases.
memory-largest = Peak resident size of the largest process, on any workload. It is never below the few MiB of the process that starts it.
memory-peak = What all processes and scratch files held at their peak, on any workload. It is never below the few MiB of the process that starts them.

## The HTML page: custody, signatures and doubts

step-freeze = The operator froze the programs
step-freeze-detail = With the rule and the limits, before any workload was drawn.
step-commitment = The custodian committed to a secret draw
step-commitment-counted = It counted this as attempt { $attempt }.
step-commitment-uncounted = It counted no attempt.
step-nonce = The operator answered with a nonce
step-nonce-detail = Every seed depends on both, so neither chose the draw.
step-closing = The custodian closed the draw
step-closing-detail = It logged the verdict, and { $served } served, any warm-up included.
step-receipt = The evaluator signed its receipt
step-receipt-detail = The verdict can be computed again from it.
disclosure =
    The verifier says: { $organisation }. Control: { $control }. Custody: { $custody }. Funding: { $funding }. Terms: { $protocol_control }. Replicated: { $replicated ->
        [true] yes
       *[false] no
    }.
disclosure-withheld = The verifier has not disclosed who controls or pays it.
key-pinned = pinned
key-not-pinned = not pinned
signed = Signed { $records }. `{ $key }`
fact-request = Request
fact-examination = Examination
fact-host = Host
page-unsigned = This page is not signed. Check the result itself, with a key that you got from the operator:
verify-command = successor verify result.json --public-key KEY
doubt-inputs = That the candidate is right on every input. { $blind_spot }
doubt-elsewhere = How the programs behave on other workloads than the mission's, or on another machine.
doubt-verifier = That the verifier measured honestly, and is as independent as it says.
doubt-operator = That the operator did not cheat. Its own account ran the evaluator or the custodian.
doubt-attempts = That no attempt was made in another home, or under another mission's name.
doubt-revoked = That it still stands. The home's journal says whether it was revoked since.
doubt-safety = That the candidate is safe, or may serve. That takes a review, an admission, a grant and a cutover.
doubt-lack = To qualify, it still lacks { $lack }.
party-operator = Operator
signed-by-operator = the nonce, and the result around the freeze
party-custodian = Custodian
signed-by-custodian = the commitment and the closing
party-evaluator = Evaluator
signed-by-evaluator = the receipt and its proofs

## A rehearsal

fact-public-key = Public key
rehearsal-title = Rehearsal of streaming-metrics-v1, with seed { $seed } and up to { $events } events
fact-result = Result
rehearsal-verify = Check the signatures and the verdicts, with a key that you got from the operator:
brief-job = This was a rehearsal on a built-in job: adding up a stream of events.
brief-formed = A search tried { $tried }. Its best, the candidate, had to beat Current (in use) and Beta (a rival).
brief-examined = All three were frozen, then timed and checked on { $workloads }: inputs that none had seen.
brief-signed = The verdict was signed into the journal, as request { $request }.
brief-granted = Current was allowed to run once. After that was revoked, its next run was refused.
brief-hold = A rehearsal puts nothing into service (qualification { $qualification }).
brief-files = Open { $page } for the whole story. To try it on two programs of your own:
brief-command = compare 'OLD COMMAND' 'NEW COMMAND' --corpus INPUTS

## A rehearsal's phases

underwriting-outcome = `{ $course }`. No frontier comparator was available.
challenge-outcome = { $passed } of { $cases } public adversarial and malformed cases passed.
phase-underwriting = Underwriting
phase-challenge = Challenge
phase-renewal = Renewal
phase-restore = Restore
formation-outcome = { $tried } of { $all } programs tried, under isolation `{ $isolation }`. Predictions falsified: { $wrong }.
renewal-outcome = { $with } measured with memory, { $without } without. The descendant has no proof and no grant.
permissions-exercised = Current acted once. Its queued action was then refused: GRANT_REVOKED.
permissions-not-exercised = Not exercised, since the examination did not prove Current correct.
copy-no-authority = The copy has no authority
copy-has-authority = THE COPY HAS AUTHORITY
copy-agrees = its program agrees with Beta
copy-differs = ITS PROGRAM DIFFERS FROM BETA
restore-outcome = { $authority }, and { $agreement }.
phase-formation = Formation
phase-permissions = Permissions

## What a candidate lacks to qualify

qualification-no-authority = , and no production authority.
lacks-heading = The candidate still lacks:
lack-policy = a signed designation policy
lack-proof = a proof of the claim `{ $claim }`
lack-verifiers = { $need } independent verifiers; it has { $have }
lack-replication = external replication of their proofs
lack-overrun = a record with no overrun
lack-comparators = such proofs against these comparators: { $comparators }
lack-costs = a figure for these unknown costs: { $costs }
comparator-incumbent = incumbent
comparator-simple = simple
comparator-specialist = specialist
comparator-general = general
comparator-human = human
comparator-hybrid = hybrid
unknown-money = money
unknown-review-time = review-time

## A rehearsal's tables

rehearsal-units-caption = Final workloads, with the time of one pass. Memory above is peak allocation, counted in an untimed pass.
rehearsal-units-header = Family|Current|Beta|Candidate
predictions-caption = Formation, on development workloads, against Current. The predictions were committed first.
prediction-not-tried = not tried
prediction-wrong-output = wrong output
prediction-falsified = falsified
prediction-held = held
predictions-header = Program|Predicted|Measured|Prediction
rehearsal-trials-header = Trial|Memory|Tried|Program|Against Current|Verdict

## `successor help`

guide-summary = successor settles whether one program should replace another, on workloads that neither has seen.
guide-home = --home DIR names the private folder with the keys and the journal. Never publish it.
guide-keys = Keep public keys and checkpoints apart from what they vouch for. No command overwrites a file.
guide-json = --json prints one JSON object. `successor COMMAND --help` gives every option, and `successor help all` every command.
guide-compare = Examine your own candidate against the current program, on hidden workloads.
guide-history = Find the commits that made a program worse.
guide-examples = Write four example missions. `new DIR` starts one of your own.
guide-examine = Examine a candidate under a mission. `check` and `try` come first, and spend no attempt.
guide-form = Have an agent or a model improve the incumbent, and examine its best work once.
guide-report = Write a result as a page that stands on its own.
guide-serve = Open the operator's console on this machine.
guide-status = Show what serves, and whether `admit`, `grant` or `cutover` comes next.
guide-demo = Rehearse the whole lifecycle on the built-in mission, and write seven files.
guide-run = Run a request. With --resume, finish one that was cut short.
guide-list = List this home's requests.
guide-show = Show a request's result, or how far it came.
guide-export = Write another copy of a signed result. Nothing is measured again.
guide-verify = Check a result, or with no file this home's journal.
guide-record = Write the public custody record, for an auditor.
guide-audit = Check such a record, with no home, and print its timeline.
guide-pause = Stop all work at its next unit, until `resume`.
guide-resume = Lift the pause. It continues no request, and restores no permission.
guide-portable = Export an institution's public history, with the matching checkpoint.
guide-checkpoint = Write the journal's present head, to be kept elsewhere.
guide-import = Bring a package into a new home, stopped and with no proof or grant.
guide-backup = Write a private copy of the whole home, with its keys.
guide-restore = Make a new, paused home from a backup.
guide-doctor = Try the journal, the sandbox and the verifiers, and name each fix.
guide-schemas = Write the JSON Schemas of the formats, with test vectors.
guide-init = Create the home, and show its keys and what this host can confine.

## Next steps

verify-advice = Check the signed result like this. Others should get your key from you, not from here:
wrote-file = Wrote { $file }.
reveal-folder = failure-{ $id }
admit-reason = reviewed
next-reveal = Show the failing input, and write it out with each system's output and stderr:
next-reveal-private = The custodian can write out the failing case, which retires it:
next-reveal-barred = Fix the candidate, or the check. To write out the input it failed on:
next-reveal-losses = Mend the candidate where it loses, since a retry meets those workloads again. To write out the draw:
next-reveal-remote = The verifier's custodian can write out what went wrong, if it agrees:
next-flush = Read one line at a time, and flush after each answer: print(answer, flush=True) or `python3 -u` in Python, fflush(stdout) in C, fflush() in awk. For a tool that you cannot change, look for a flag such as --unbuffered, or try `stdbuf -oL`.
next-one-line = Read a whole line, and then write exactly one. Banners and logs go to stderr.
next-keep-answering = Have it answer one line after another, until its input ends.
next-listen = Have it listen on 127.0.0.1, at { "{port}" } in its command or at $PORT, and keep running. If it is slow to start, raise the time limit.
next-raise =
    If it needs { $need ->
        [loading] longer to load, or to answer
        [time] longer
        [room] more room
        [output] to write more
       *[processes] more
    }, raise { $setting }.
next-labels = In a timing, every answer must match its label. Compare by accuracy and guard the time, or leave out { $setting }.
next-checker = Look at the checker first: it rejects what Current gives.
next-equal = If outputs may differ, say how with --equal lines|tokens|json or --check CMD.
next-exit-same = If a status other than 0 is an answer, as for grep, diff and linters, add { $setting }.
next-check = To check the work, have the programs print their result, or write it to { "{output}" }, which must stand outside quotes. Where right results can differ, judge them with { $setting }.
next-admit = It serves only after an admission, a grant and a cutover. Review it, then:
next-idle-host = Stop the host's other work, or wait for it to end, and run this again.
next-tie = Keep Current, or choose on other grounds.
next-regression = Mend the change, or accept the loss with a wider { $margin }. In a range of commits, `successor history` finds the one at fault.
next-keep = Keep Current.
next-beta = Examine Beta as the candidate.
next-time-budget = Raise { $setting }, or use smaller workloads.
next-rows = Bring more rows, or ask for another { $margin }.
next-workloads = Bring more distinct workloads.
next-other-terms = Try larger workloads, a quieter machine, another { $margin } or { $units }.
next-other-margin = Try larger workloads, a quieter machine or another { $margin }.
next-stricter = { " " }Each new attempt is held to a stricter error rate.
next-where = Run commands on the machine that held the examination, with the same home.

## What was taken back after the examination

withdrawn-evidence = Revoked since: this examination no longer counts as a proof.
withdrawn-evaluator = Revoked since: the evaluator that ran this examination is no longer trusted, and its proofs are void.
withdrawn-verifier = Revoked since: the verifier's key is no longer trusted, and its proofs are void.
withdrawn-memory = Revoked since: the memory that the candidate was formed from, so the candidate may not serve.
withdrawn-proofs = Voided since: a claim that this examination proved was revoked by `impair`, or failed a later examination.
withdrawn-grant = The candidate's grant `{ $grant }` has been revoked.

## What programs printed and changed

excerpt-diff = From Current's output (-) to its own (+):
excerpt-stderr = Its stderr:
excerpt-checker = The checker said:
excerpt-supplier = The supplier printed:
excerpt-supplier-stderr = The supplier's stderr:
excerpt-patch = Its patch:
excerpt-round-diff = From Current's output (-) to the candidate's (+):
excerpt-round-stderr = The candidate's stderr:

## Markdown

systems-header-time = System|Command|Median|Min … max|Memory|Speed-up
systems-header-ratio = System|Command|Median { $measure }|Min … max|Memory|Improvement
systems-header-score = System|Command|Mean score ({ $direction })|Time|Memory|Difference
withheld = withheld
against = { $estimate } against { $comparator } ({ $bounds })

## The words of a page

section-words = What the words mean
word-systems = Current is the program in use, and the candidate is to replace it. Beta, if there is one, is a rival that it must beat too.
word-workload = A workload is one input. A hidden one was drawn only after the programs were frozen, so none could be tuned to it.
word-interval = A figure such as 1.20× is for the typical workload, and above 1 is better. The two after it bound the true figure.
word-margin = The margin is the smallest difference that matters.
word-gate = A gate is a condition on every run, such as a right output or a time limit. Breaking one fails the candidate, however fast it is.
word-attempt = An attempt is one try at a win. Each is judged more strictly than the last, so that retrying until one wins does not pay.
word-parties = The operator asked for the verdict, the custodian drew the workloads, and the evaluator ran the programs in a sandbox, whose kind is the isolation. In same-operator custody, all three had one account.
