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
failure-exit-or-prepare = exited with a status other than 0, or its `prepare` failed
failure-signal = was killed by a signal
failure-time = ran past the time limit of { $longest }
failure-memory = went past the memory limit of { $room }
failure-output = wrote past the output limit
failure-scratch = filled its scratch folder of { $room }
failure-processes = went past the limit of { $most } on processes and threads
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
        [socket] The sandbox refused { $systems } a socket, since isolation `landlock` has no loopback of its own. Use `namespaces` (see `successor doctor`), or for an IP socket add { $network }.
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
start-repaid = { " " }It makes that up after about { $requests }.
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
        [start] Start-up
        [p99] p99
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
cost-break-even = { $count ->
        [one] run
       *[other] runs
    } to break even
cost-proof = proof
cost-switching = switching
cost-money = money and review
cost-no-volume = No break-even volume was computed for this examination. An unknown cost is never taken as zero.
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
note-rows-repeat = Rows that repeat an earlier input count in the accuracy, but not in the verdict. Such rows: { $repeats }.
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
lack-verifiers = independent verifiers: it has { $have } of { $need }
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
guide-examples = Write example missions and tasks. `new DIR` starts one of your own.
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
next-flush = Read one line at a time, and flush after each answer: print(answer, flush=True) or `python3 -u` in Python, fflush(stdout) in C, fflush() in awk, and `-W interactive` for mawk. For a tool that you cannot change, look for a flag such as --unbuffered, or try `stdbuf -oL`.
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

## What `verify` found

verified = Verified:{ " " }
verified-rehearsal = every signature holds, every verdict follows, and the history replays.
verified-private = every signature holds, and the verdict follows from the verifier's figures. The corpus is private, so the measurements behind those are withheld.
verified-measurements = every signature holds, and the verdict follows from the measurements.
verified-unsigned = its hashes hold. It is not signed, and its verdict was not recomputed.
verified-foreign = its hashes and its signature hold. Another program made this rehearsal, so its inner signatures were not checked, and its verdict was not recomputed.
verified-request = It answers the request that you gave.
verified-scope = Nothing was measured again, and it gives no production authority.
untrusted = Untrusted:{ " " }
untrusted-why = the operator's key was not pinned, so the result may be anyone's. Give --public-key a key that you got another way.
party-name =
    { $party ->
        [custodian] custodian
        [evaluator] evaluator
       *[operator] operator
    }

## An audit

count-verdicts =
    { $count ->
        [one] { $number } verdict
       *[other] { $number } verdicts
    }
count-actions =
    { $count ->
        [one] { $number } action
       *[other] { $number } actions
    }
count-tasks =
    { $count ->
        [one] { $number } task
       *[other] { $number } tasks
    }
count-entries =
    { $count ->
        [one] { $number } entry
       *[other] { $number } entries
    }
count-journal-entries =
    { $count ->
        [one] { $number } journal entry
       *[other] { $number } journal entries
    }
count-earlier-moments =
    { $count ->
        [one] { $number } earlier moment
       *[other] { $number } earlier moments
    }
count-units =
    { $count ->
        [one] { $number } unit
       *[other] { $number } units
    }
count-attempts =
    { $count ->
        [one] { $number } attempt
       *[other] { $number } attempts
    }
count-abandoned-attempts =
    { $count ->
        [one] { $number } abandoned attempt
       *[other] { $number } abandoned attempts
    }
count-hidden-attempts =
    { $count ->
        [one] { $number } hidden attempt
       *[other] { $number } hidden attempts
    }
count-decisions =
    { $count ->
        [one] { $number } decision
       *[other] { $number } decisions
    }
audit-checked = Each freeze came before its draw, each verdict follows from its receipt, and each action had a live grant.
audit-clean = Clean:{ " " }
audit-not-clean = Not clean:{ " " }
audit-holds = the record holds
audit-incomplete = the record is not the whole story. Its signatures hold
audit-finding = { $holds } up to entry { $last }, of { $time }, with { $verdicts } and { $actions }.
audit-tasks = It has { $all }: { $approved } approved and { $rejected } rejected. Each review names the result that was checked.
audit-abandoned = Abandoned or still running, and counted:
audit-foreign = Drawn for another operator's key, under the same mission's name:
audit-hidden = Hidden: in a custodian's ledger, and not in the journal:
audit-ledger-missing = The ledger of the custodian { $key } is missing, so attempts there could be hidden.
audit-ledger = The ledger of { $key }… had { $entries } at { $time }.
audit-omitted = Checked, and not listed: { $moments }. See --limit.
audit-attempt = { $attempt } of `{ $mission }`, release { $release }: { $verdict }
audit-attempt-number = attempt { $number }
audit-no-attempt = no attempt
audit-no-verdict = no verdict
audit-revealed = , revealed
audit-doubts = This does not establish:
audit-doubt-truth = That the times and outputs were true. `successor-evaluator replay` rechecks one examination's outputs.
audit-doubt-elsewhere = That no other home, custodian or mission name was used for further attempts.
audit-doubt-acts = That a release ran only through `act`, or that the journal's dates are true.
audit-doubt-verifier = That a verifier is as independent as its attestation and its disclosure say.
audit-doubt-older = That this is no older or rewritten copy. That takes a --checkpoint which you kept.
audit-doubt-tasks = That a task's result is right, or that a person read it. The record has only its digest, and `task verify` checks an export.
audit-doubt-payments = That a wallet signed, or that a payment is on its chain. The record has the signature and the transaction, to look up.
audit-doubt-keys = Whose the keys are that you did not pin with --verifier-key and --custodian-key.
audit-doubt-custody = That the operator did not forge or foresee { $verdicts } under same-operator custody.
audit-doubt-withheld = That the figures of { $verdicts } on a private corpus follow from the withheld units.
audit-headline-clean = The record holds
audit-headline-incomplete = The record leaves something out
audit-headline-damaged = The record is damaged
audit-headline-refused = The record does not hold
audit-first-bad = the first bad entry is { $place }
audit-stopped = The audit stopped here
audit-read = { $entries } of the journal had been read. The latest are below. The operator's seal comes after the last entry, so nothing vouches for them either.
audit-advice = Do not rely on any of it. Ask its operator to explain, and for a new copy from `successor record`.
audit-entry = Entry { $sequence }, signed by { $signer }.
audit-signed =
    { $party ->
        [operator] the journal, with every freeze, nonce and action in it
        [custodian] the commitment and the closing of each of its draws, and its ledger of attempts
       *[evaluator] the receipt of each examination that it ran, with the verdict and its proofs
    }
audit-principal = principal
audit-decided = Signed { $decisions }.
audit-pinned = A key is pinned if you gave it to the audit. A principal is a key that the operator trusts to admit, grant or revoke.
section-where = Where
section-no-verdict = Attempts without a verdict in the journal
section-not-established = What this does not establish

## The entries of a journal. Scripts match the English ones in an audit's JSON, so those must not change

signer-operator = the operator
signer-custodian = the custodian
signer-evaluator = the evaluator
signer-role = the { $role }
entry-no-attempt = with no attempt spent
entry-attempt = as attempt { $number }
entry-frozen = { $id } frozen: { $candidate } against { $current } in `{ $mission }`, for `{ $verifier }`
entry-drawn = { $id } drawn for, { $attempt }
entry-examined = { $id } { $verdict } on { $units }, { $attempt }under { $custody }
entry-abandoned = { $id } abandoned
entry-round = a round of formation { $slot } ended: { $outcome }
entry-trusted = `{ $name }` trusted
entry-independent = `{ $name }` trusted as independent: { $attestation }
entry-withdrawn = trust in `{ $name }` withdrawn
entry-paused = paused
entry-resumed = resumed
entry-build-revoked = the evaluator's build { $build } revoked ({ $reason })
entry-task = task { $id } { $step }
entry-task-submitted = submitted: { $kind } { $request }, "{ $goal }"
entry-task-started = started
entry-task-solved = solved and checked, with the result { $result }
entry-task-failed = failed, { $code }
entry-task-recovered = queued again
entry-task-approved = approved, with the result { $result } ({ $note })
entry-task-rejected = rejected, with the result { $result } ({ $note })
entry-restored = restored from a backup, on { $host ->
        [same] the same
       *[other] another
    } host; the source was { $source ->
        [retired] retired
       *[unknown] not known to be retired
    }
entry-retired = retired ({ $reason })
entry-erased = blob { $digest } erased ({ $reason })
entry-clock = time set back to { $time } ({ $reason })
entry-configured = configured
entry-drill-passed = recovery drill passed
entry-drill-failed = recovery drill failed, { $code }
entry-consent-asked = consent asked of `{ $approver }`, for { $target }
entry-consent-given = consent { $hash } given
entry-consent-refused = consent { $hash } refused
entry-decided = { $decision }, by `{ $principal }`
entry-action-started = action { $action } started, under a live grant
entry-action-cancelled = action { $action } cancelled, { $code }
entry-action-denied = action { $action } denied, { $code }
entry-action-recovered = action { $action } recovered ({ $reason })
entry-imported = imported from { $identity }, with { $attempts }
entry-founded = founded with the ceiling `{ $ceiling }`
entry-amended = terms amended, with the ceiling `{ $ceiling }`
entry-designation = designation policy set
entry-admitted = { $release } admitted ({ $reason })
entry-refused = { $release } refused ({ $reason })
entry-granted = { $release } granted `{ $scope }` until { $until } as { $grant }
entry-cut-over = cut over to { $release } ({ $reason })
entry-rolled-back = rolled back to { $release } ({ $reason })
entry-grant-revoked = grant { $grant } revoked ({ $reason })
entry-evidence-revoked = evidence { $evidence } revoked ({ $reason })
entry-impaired = { $release } impaired ({ $reason })
entry-tier = `{ $mission }`: its tier is { $tier }
entry-until = { " " }until { $time }
entry-share = { $rounds } for `{ $mission }`
entry-shared = `improve` shared its rounds: { $shares }
entry-improved = `improve` finished
entry-challenged = a wallet was challenged
entry-bound = wallet { $address } bound
entry-invoiced = { $work } invoiced to { $payer }: { $amount } on chain { $chain }
entry-paid = { $work } paid by log { $log } of { $transaction } ({ $environment })
entry-delivered = task { $id } delivered for job { $job } of the plan { $plan }, as { $result }
entry-agreements = opened for agreements, with { $balance } synthetic units
entry-order = order { $id }: { $what }
entry-order-accepted = accepted, and { $amount } reserved
entry-order-delivered = { $digest } delivered
entry-order-disputed = disputed ({ $reason })
entry-order-decided = decided { $finding }, paying { $paid } ({ $reason })
entry-order-appealed = on appeal { $finding }, paying { $paid } ({ $reason })
entry-order-refunded = refunded after the deadline
entry-order-settled = settled

## A task

task-kind =
    { $kind ->
        [allocation] Allocation
        [schedule] Schedule
        [forecast] Forecast
        [research] Research
       *[code] Code
    }
task-state =
    { $state ->
        [queued] Queued
        [running] Running
        [review] Ready for review
        [completed] Approved
        [rejected] Rejected
       *[failed] Failed
    }
task-solved = Solved
task-no-result = It has no result yet.
task-remembered = The search started from the approved task { $id }.
task-release = { $release } of { $mission }
task-unpinned = Anyone could have signed this. Give --public-key, with the key that you got from its operator.
task-verified = the key that you gave signed this task.
task-more-rows = and { $more } more, which `report` writes to a .csv file
task-first-rows = { $caption } (the first { $shown } of { $all })
delivery-finding = task { $id } delivers job { $job } of the plan.
delivery-hash = The hash of this file, which a contract is given, is { $hash }.
fact-task = Task
fact-input = Input
fact-release = Release
fact-result-hash = Result hash
fact-signer = Signed by
fact-root = Root
fact-run = Run
section-result = The result
section-method = Method
section-checked = Checked
section-limits = Limits
section-note = Reviewer's note
section-identifiers = Identifiers
count-items =
    { $count ->
        [one] { $number } item
       *[other] { $number } items
    }
count-jobs =
    { $count ->
        [one] { $number } job
       *[other] { $number } jobs
    }
count-values =
    { $count ->
        [one] { $number } value
       *[other] { $number } values
    }
count-sources =
    { $count ->
        [one] { $number } source
       *[other] { $number } sources
    }
count-findings =
    { $count ->
        [one] { $number } finding
       *[other] { $number } findings
    }
count-held-out-cases =
    { $count ->
        [one] { $number } held-out case
       *[other] { $number } held-out cases
    }
allocation-sentence = { $chosen } of { $items }, worth { $value } { $unit }, for { $cost } of a budget of { $budget }.
allocation-best = No choice is worth more.
allocation-unproved = It is not proved to be the best.
allocation-gap = It is not proved to be the best. No choice is worth more than { $upper_bound }, which is { $gap } more.
allocation-value = value, in { $unit }
allocation-cost = cost, of at most { $budget }
allocation-risk = risk, of at most { $most }
allocation-any-risk = risk, with no limit
allocation-baseline = value of taking the best value for money first
allocation-smaller = for a smaller budget
allocation-budget = the budget
allocation-choice = this choice
allocation-chart = The frontier: the value (up) that each cost (across) buys.
allocation-chosen = The chosen items
allocation-left = The items that were left
allocation-header = Item|Cost|Value|Risk
allocation-frontier = The frontier
allocation-frontier-header = Cost|Value|Risk|Items
schedule-sentence = The work on { $jobs } ends after { $makespan } { $unit }. { $bound }
schedule-best = No schedule ends sooner.
schedule-unproved = It is not proved to be the shortest.
schedule-gap = It is not proved to be the shortest, but none ends before { $lower_bound }.
schedule-lateness = { $jobs } would be late, by { $tardiness } { $unit } in all.
schedule-makespan = { $unit } until all is done (the makespan)
schedule-bound = before which no schedule ends
schedule-tardiness = late, over all jobs (the tardiness)
schedule-baseline = with whole jobs in the given order
schedule-operations = Every operation
schedule-header = Job|Operation|Machine|Start|End
schedule-late = The late jobs
schedule-late-header = Job|Due|End|Late by
gantt-name = Gantt chart
gantt-caption = Each row is a machine and each colour a job, over time in { $unit }.
gantt-machine = The operations on
gantt-bar = { $job }, operation { $operation }: { $start } to { $end }
gantt-bound = No schedule ends before the dashed line.
gantt-colours = The colours repeat, so point at a bar for its job.
gantt-machines = Only 100 of the machines are drawn.
forecast-sentence = The next value is about { $value } { $unit }. On the latest { $values }, which were held out, the method was off by { $error } on average, and repeating the last value by { $baseline }.
forecast-worse = On the holdout, repeating the last value did better than this method.
forecast-next = { $unit }, one step ahead
forecast-error = mean error on the holdout
forecast-baseline = the same for repeating the last value
forecast-steps = { $count ->
        [one] step is
       *[other] steps are
    } forecast
forecast-interval = { $level }% interval
forecast-observed = observed
forecast-predicted = the holdout, as predicted
forecast-curve = forecast
forecast-chart = The series in { $unit }, by the number of each observation.
forecast-left-out = Earlier values left out: { $first }.
forecast-table = The forecast
forecast-header = Step|Forecast
forecast-bounds = |Lower { $level }%|Upper { $level }%
forecast-holdout = The holdout, one step at a time
forecast-holdout-header = Observation|Actual|Predicted
forecast-methods = The methods that were tried
forecast-methods-header = Method|Error before the holdout|Share
research-nothing = Nothing in { $sources } matches the goal.
research-sentence = { $findings } from { $sources }. Only a reader can tell whether that answers the goal.
research-unmatched = No source has these words of the goal: { $words }.
research-findings = The findings
research-header = Source|Quote
research-claims-header = Source|Claim|Quote
research-sources = The sources
research-sources-header = Id|Title|Address|SHA-256
code-sentence = The code passed { $cases }.

## The transfer lab

transfer-subject = Transfer lab · { $scenario }
transfer-accepted = Accepted
transfer-held = On hold
transfer-sentence = Training chose `{ $policy }`. Over { $series } later series the treatment's error was { $treatment } and the control's { $control }, a gain of { $gain } at a cost of { $costs }.
transfer-built-to-win = This case is built to win. The later series have the cycle of the first, and six points are too few for the control to be allowed period 5.
transfer-built-to-lose = This case is built to lose. The later series have no cycle.
transfer-not-kept = The policy is not kept in this case, so the treatment is the control.
transfer-barred = The control saw too few values to be allowed `{ $policy }`, which favours the treatment.
transfer-gain = less error than the control
transfer-costs = for calls, coordination and any review
transfer-share = { $wins } of { $series }
transfer-wins = series were better
transfer-largest = largest error, of at most { $limit }
transfer-held-out = held out
transfer-afresh = learning afresh
transfer-kept = the kept policy
transfer-chart = The held-out values of each later series, side by side, and what was predicted.
transfer-arms = The arms
transfer-arms-header = Arm|Total error|Largest error|Calls
transfer-b0 = B0, the last value
transfer-b3 = B3, a straight line
transfer-b5 = B5, the control: learning afresh
transfer-b6 = B6, the treatment: the kept policy
transfer-series = Each series
transfer-series-header = Series|Control's policy|Its error|Treatment's policy|Its error
transfer-review = { $reviewer } said `{ $decision }`, after { $control } s on the control and { $treatment } s on the treatment: "{ $reason }"
transfer-recomputed = Every number was computed again from the spec.
transfer-unsigned = Nothing is signed, so the review and the times are their writer's word.
section-objections = Why it is on hold
section-review = Review

## Sentences that the engines write in English, in results and in refusals. Each is found by its English text, letter for letter

known-allocation-method = Dynamic programming over the closest decisions, starting from the best plan that may take parts of items.
known-allocation-bounds = Bounds rule out the choices that cannot do better.
known-allocation-as-given = Costs, values and risks are taken as given and simply added up, so nothing allows for errors in them or for items that depend on one another.
known-allocation-ties = No choice has more value, but one of equal value may have less cost or less risk.
known-allocation-gap = This choice is not proven best: the search ended while another could still have up to { $number } more in value.
known-allocation-items = Each chosen item is one of the task's, and is chosen once.
known-allocation-limits = The budget and the risk limit are kept.
known-allocation-totals = The totals are the sums of the chosen items.
known-allocation-optimum = Every other choice was tried, and none beats the stated optimum.
known-schedule-method = Schedules from simple priority rules were improved by a tabu search, which reorders the operations that hold up the end.
known-schedule-second = If jobs were late, a second search looked for less tardiness at no longer a makespan.
known-schedule-least = The makespan is proved least, but the tardiness is not.
known-schedule-gap = Neither the makespan nor the tardiness is proved least, but no schedule ends before { $number }.
known-schedule-exact = Durations are taken as exact, with no setup times, breaks or breakdowns.
known-schedule-operations = Each operation is there once, on its machine and for its duration.
known-schedule-order = Each job's operations are in their order.
known-schedule-machines = No machine has two operations at once.
known-schedule-totals = The makespan, the tardiness and the baseline follow from the times.
known-forecast-method = Exponential smoothing, Theta and naive methods each forecast from several points before the holdout, and were weighted by how close they came.
known-forecast-average = The forecast is their weighted average, fitted again to all observations.
known-forecast-intervals = The intervals rest on the errors of similar forecasts made earlier in this series, so they are rough for a short series and allow for no change that it has not shown.
known-forecast-further = The holdout error is for one step ahead, and errors further ahead are usually larger.
known-forecast-later = The holdout error is for one step ahead, and says little of later steps.
known-forecast-claim = Any interval is the solver's own claim.
known-forecast-holdout = The holdout is the end of the observations.
known-forecast-errors = The errors on it follow from the predictions.
known-forecast-scored = The method is among those that were scored before the holdout.
known-research-method = Passages are ranked by the words that they share with the goal, with more weight on rare words (BM25).
known-research-no-model = No model was used.
known-research-nothing = Nothing matches: no passage has a telling word of the goal.
known-research-other-words = The sources may still answer it in other words.
known-research-missed = A passage that shares words with the goal need not answer it, and one in other words is missed.
known-research-truth = Nothing shows that a source is true.
known-research-only-quotes = Only the quotes are checked.
known-research-reviewer = Whether a claim follows from its quote, and whether a source is true, is for the reviewer.
known-research-quotes = Each quote is in the source that it names, exactly.
known-code-cases = The result is about this task's code and all of its held-out cases.
known-code-given = The code came with the task, and ran in the sandbox.
known-code-model = A model wrote the code from the goal and the examples, and it ran in the sandbox.
known-code-other-cases = The code is right on these cases, and may be wrong on any other.
known-code-read = Read it before you run it outside a sandbox.
known-code-twice = Every case gave its answer in the sandbox, in each of two runs.
known-export-code = Nothing was run again.
known-export-cases = That the code passed its cases is the signer's word.
known-export-research = Whether a claim follows from its quote is the reviewer's word.
known-export-forecast = That the method was chosen without the holdout is the signer's word.
known-export-bound = A bound, or a claim to be the best, is the signer's word unless a check names it.
known-delivery-review = Only its signer has reviewed it, and nothing has checked the job's `successMetric`.
known-transfer-not-kept = The policy is not kept.
known-transfer-no-gain = There is no gain beyond the cost.
known-transfer-risk = An error is over the risk limit.
known-transfer-unreviewed = Nobody has reviewed it.
known-transfer-rejected = Its reviewer did not accept it.
known-transfer-scope = It is about the few series in this file, which its maker could see, and about nothing else.
known-advice-distrust = Do not rely on it.
known-advice-distrust-all = Do not rely on any of it.
known-advice-other-key = Do not rely on it, unless you gave the wrong key.
known-advice-new-export = Ask its operator for a new export.
known-advice-explain = Ask its operator to explain.
known-advice-sound = Nothing is wrong with it.
known-advice-upgrade = Upgrade successor, and try again.
known-advice-upgrade-check = Upgrade successor, and check it again.
known-advice-backup = It holds a home's keys, and goes to `successor restore`.

## The static workspace

web-other-language = Français
web-nav-check = Check
web-nav-rehearsal = Rehearsal
web-nav-tasks = Tasks
web-nav-transfer = Transfer
web-scope = Your files stay on this device. This page signs nothing, runs no program under trial, and grants no authority.
web-kept = It now works offline.
web-updated = A new version of this page is ready.
web-reload = Reload
web-clear = Clear
web-working = Working…
web-cancel = Cancel
web-cancelled = Cancelled. Nothing was found.
web-broken = The work broke down, and nothing was found. This device may lack the memory for the file: try the command line.
web-printed = As the command line prints it
web-unused = Not used, because it does not apply here: { $field }.
web-check-title = Check a file
web-check-kinds = This page checks a result, a custody record, a task's export, a delivery, and a run or a docket of the transfer lab.
web-check-limits = A result may have 2 MB, a record 1 GiB, an export 160 MiB, a delivery 164 MiB, and a run 1 MiB.
web-key-hint = Get the operator's public key another way than the file: one that came with the file proves nothing. It is 64 hex digits.
web-check-more = A delivery's plan, and other things to demand
web-check = Check the file
web-field-file = Choose the file, or drop it here
web-field-public_key = The key that you trust
web-field-key_file = Or the file that holds the key
web-field-plan_root = The root of the plan that you agreed on
web-field-request = The request that the result must answer
web-field-checkpoint = A checkpoint that the record must contain
web-field-verifier_key = The verifier's key
web-field-custodian_key = The custodian's key
web-trusted = The key that you gave signed this file
web-untrusted = Anyone could have made this file
web-untrusted-why = You gave no trusted key, so it was only checked against itself. Give the operator's key before you rely on it.
web-claimed = Not authenticated: this is only what the file claims.
web-checkpoint = Keep checkpoint.json. With it, your next audit shows whether the journal has only grown.
web-refused =
    { $code ->
        [WRONG_SIGNER] Your key did not sign this file
        [NOT_AUTHENTIC] This file is not as it was signed
        [WRONG_RESULT] What this file states is wrong
        [WRONG_REQUEST] This result answers another request
        [WRONG_PLAN] This delivery is for another plan
        [CHECKPOINT_MISMATCH] This record does not contain your checkpoint
        [NEWER_VERSION] A newer successor wrote this file
        [TOO_LARGE] This file is too large
        [USAGE] A field needs your attention
       *[other] This file cannot be used
    }
web-in-field = { $field }: { $problem }.
web-missing = this is needed for such a file, and nothing is checked without it
web-key-secret = this is a secret key, which must stay with its owner; give the public one
web-key-malformed = expected an Ed25519 key, as 64 hex digits
web-two-keys = You gave two different keys. Give only the one that you trust.
web-too-large = { $file } is larger than { $most }, so it was not read.
web-unreadable = { $file } cannot be read. It may be a folder, or have changed since you chose it: choose it again.
web-rehearsal-title = Ask for a rehearsal
web-rehearsal-about = A rehearsal goes through all of successor's work on a built-in mission, with synthetic data. This page writes the request, and checks the result. The rehearsal itself runs where successor is installed.
web-request-title = 1. Write the request
web-field-seed = Seed
web-field-max_candidates = Candidates, 2 to 12
web-field-formation_trials = Formation trials, 1 to 6
web-field-max_events = Events, 64 to 20,000
web-request = Write the request
web-request-written = The request { $id } is ready
web-request-next = Download it and keep it, because its result is checked against this very file. Nothing has run yet. Have this run on it:
web-import-title = 2. Import its result
web-field-result = Choose result.json, or drop it here
web-import-hint = Give the original request.json. A later one is another request, even with the same settings.
web-import = Import the result
web-tasks-title = Solve a task
web-tasks-about = Choose among items within a budget, schedule jobs on machines, forecast a series, or find the passages of your sources that bear on a question. A separate checker then checks the answer.
web-field-task = Choose a task as JSON, a CSV table, or text files as sources
web-task-limits = A table has the columns id, cost and value; or job, machine and duration; or one series. A file may have 32 MiB, and sources 20 MiB in 1,000 files.
web-field-goal = The goal, or the question for your sources
web-field-budget = Budget
web-field-column = Series' column
web-field-horizon = Steps ahead
web-field-season = Season's length
web-field-kind = Kind
web-field-max_risk = Most risk
web-field-holdout = Values held out
web-field-unit = Unit
web-field-generations = Effort, 1 to 50
web-task-more = More settings
web-kind-any = By the file
web-kind-allocation = Allocation
web-kind-schedule = Schedule
web-kind-forecast = Forecast
web-kind-research = Research
web-solve = Solve the task
web-samples = Or try a sample:
web-solved = Solved and checked on this device
web-solved-next = Nobody has reviewed or signed this result. For that, give task.json to `successor task run`.
web-needs-sandbox = A code task needs a sandbox, which a browser lacks. Give it to `successor task run`.
web-transfer-title = The transfer lab
web-transfer-about = Does a forecasting policy that was learned on one series help on later ones? The treatment keeps the policy, and the control learns afresh. To replay someone's run, give it to Check.
web-field-scenario = Built-in data
web-scenario-seasonal = The cycle goes on (seasonal)
web-scenario-shift = The cycle ends (shift)
web-scenario-ablation = Nothing is kept (ablation)
web-field-spec = Or your own series
web-spec-hint = The "spec" of a run, saved as a JSON file of at most 1 MiB.
web-transfer = Run the experiment
web-replayed = Every number was computed on this device
web-review-title = Review a run
web-field-run = The run or its docket, of at most 1 MiB
web-field-decision = Your decision
web-decision-accept = Accept
web-decision-reject = Reject
web-field-reviewer = Your name
web-field-reason = Why
web-field-control_ms = Milliseconds that you spent on the control
web-field-treatment_ms = Milliseconds that you spent on the treatment
web-review-hint = Time your own reading. Extra time is charged to the treatment, and your review replaces any earlier one.
web-review = Add the review
