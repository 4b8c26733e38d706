### The French text of the reports. `docs/internals/wording.md` says how to change a message.

## Words that several reports share

language-tag = fr
system-label =
    { $system ->
        [current] Actuel
        [beta] Bêta
       *[candidate] Candidat
    }
comparator-name =
    { $system ->
        [beta] Bêta
       *[current] l'actuel
    }
custody-separate = sous une garde séparée
custody-same-operator = sous la garde du même opérateur
distance-other-host = une autre machine
distance-other-account = un autre compte
distance-same-account = le même compte

## Counts: `$count` chooses the form, and `$number` has the exact digits

count-hidden-workloads =
    { $count ->
        [one] { $number } charge cachée
       *[other] { $number } charges cachées
    }
count-runs =
    { $count ->
        [one] { $number } exécution
       *[other] { $number } exécutions
    }
count-inputs =
    { $count ->
        [one] { $number } entrée
       *[other] { $number } entrées
    }
count-distinct-files =
    { $count ->
        [one] { $number } fichier distinct
       *[other] { $number } fichiers distincts
    }
count-rounds =
    { $count ->
        [one] { $number } tour
       *[other] { $number } tours
    }
count-requests =
    { $count ->
        [one] { $number } requête
       *[other] { $number } requêtes
    }
count-public-cases =
    { $count ->
        [one] { $number } exemple public
       *[other] { $number } exemples publics
    }
count-earlier-failures =
    { $count ->
        [one] Il a d'abord rencontré { $number } charge sur laquelle un candidat précédent a échoué.
       *[other] Il a d'abord rencontré { $number } charges sur lesquelles des candidats précédents ont échoué.
    }
count-workloads =
    { $count ->
        [one] { $number } charge
       *[other] { $number } charges
    }
count-rows =
    { $count ->
        [one] { $number } ligne
       *[other] { $number } lignes
    }
count-programs =
    { $count ->
        [one] { $number } programme
       *[other] { $number } programmes
    }

## The verdict, and what it rests on

list-separator = { " " };{ " " }
failure-place = sur { $case },{ " " }
failure-place-trial = lors de l'essai préalable,{ " " }
failure-place-earlier = sur la charge d'un échec précédent,{ " " }
failure-nothing-compared = , donc rien n'a pu être comparé
candidate-answered = le candidat a répondu à
candidate-ran = le candidat a tourné sur
candidate-passed = le candidat a traité correctement
estimate-clears = , et son gain estimé atteint la marge de { $margin }
better =
    { $metric ->
        [score] a un meilleur score
        [cpu] prend moins de temps processeur
        [memory] demande moins de mémoire
        [size] donne des réponses plus petites
        [start] démarre plus vite
        [p99] a un p99 plus bas
       *[time] est plus rapide
    }
reason-win = il { $better } que l'actuel
reason-tie =
    { $metric ->
        [score] le score du candidat est à moins de { $margin } de celui de { $best }
        [cpu] le temps processeur du candidat est à moins de { $margin } de celui de { $best }
        [memory] la mémoire du candidat est à moins de { $margin } de celle de { $best }
        [size] la taille des réponses du candidat est à moins de { $margin } de celle de { $best }
        [start] le démarrage du candidat est à moins de { $margin } de celui de { $best }
        [p99] le p99 du candidat est à moins de { $margin } de celui de { $best }
       *[time] la vitesse du candidat est à moins de { $margin } de celle de { $best }
    }
reason-lost-again = le candidat a nettement perdu là où des candidats précédents perdaient
reason-guard-broken = une limite sur une autre mesure est enfreinte
reason-guard-undecided = le respect d'une limite n'est pas démontré
reason-out-of-time = le temps imparti s'est écoulé avant l'analyse suivante
reason-undecided =
    { $metric ->
        [score] les scores ne montrent ni victoire, ni égalité, ni défaite
        [cpu] les temps processeur ne montrent ni victoire, ni égalité, ni défaite
        [memory] les pics de mémoire ne montrent ni victoire, ni égalité, ni défaite
        [size] les tailles ne montrent ni victoire, ni égalité, ni défaite
       *[time] les durées ne montrent ni victoire, ni égalité, ni défaite
    }
reason-no-regression = le candidat n'est pas { $worse } que l'actuel de { $margin } ou plus
reason-regression = le candidat est { $worse } que l'actuel
reason-regression-possible = une régression de { $margin } ou plus n'a pas été exclue
guard =
    La limite { $metric }={ $limit } { $state ->
        [held] est respectée
        [broken] est enfreinte
       *[undecided] reste indécise
    } ({ $measure }) : le candidat est à { $ratio } l'actuel ({ $interval }).
survey =
    Il échoue sur { $differing } de { $workloads }{ $extent ->
        [short] , après quoi le temps imparti s'est écoulé.
       *[whole] { "." }
    }
worse-score = moins bon
worse-time = plus lent
sample-runs = { $runs } sur { $inputs }
attempt-shared = , partagée par { $all } candidats
attempt-risk = Tentative { $attempt }{ $shared } : une fausse victoire a au plus 1 chance sur { $odds }.
attempt-failed = Tentative { $attempt }.
no-attempt-risk = Aucune tentative dépensée ; chaque borne est fausse au plus 1 fois sur { $odds }.
no-attempt-failed = Aucune tentative dépensée.
isolation-built-in = Exécuté dans l'évaluateur même
isolation = Isolation `{ $level }`
blind-spot = Des types d'entrée représentant moins de { $share } ont pu échapper à l'examen.
repayment-formation = La formation et la preuve ont pris
repayment-proof = La preuve a pris
repayment = { $work } { $spent }, soit un amortissement en { $runs }. Les coûts financiers et humains sont inconnus.
separation = Vus de l'opérateur, l'évaluateur avait { $evaluator } et le dépositaire { $custodian }.
failure-invalid-score = a obtenu un score qui n'est pas un nombre fini
failure-accepted-malformed = a accepté une entrée mal formée
failure-barred = a donné une sortie erronée lors d'un examen précédent, et reste exclu
failure-barred-by = le candidat a donné une sortie erronée lors de l'examen { $examination }, et reste exclu tant qu'il n'est pas modifié
failure-unsteady = a donné deux sorties différentes pour une même charge
failure-exit-status = s'est terminé avec un code non nul
failure-other-status = s'est terminé avec un autre code que l'actuel
failure-exit-or-prepare = s'est terminé avec un code autre que 0, lui ou son `prepare`
failure-signal = a été tué par un signal
failure-time = a dépassé la limite de durée de { $longest }
failure-memory = a dépassé la limite de mémoire de { $room }
failure-output = a dépassé la limite de sortie
failure-scratch = a rempli son dossier temporaire de { $room }
failure-processes = a eu plus de { $most } processus et fils d'exécution
failure-buffered = n'a répondu qu'à la fin de son entrée : il garde sa sortie en tampon, ou lit d'abord toute son entrée
failure-unasked = a répondu deux fois, ou avant d'avoir lu la requête
failure-quit = s'est terminé avant d'avoir répondu à chaque requête
failure-midway = { $phrase } avant d'avoir répondu à chaque requête
failure-unanswered = a laissé une requête sans réponse pendant la limite de durée de { $longest }
failure-not-listening = n'a jamais écouté sur son port, { $port }, dans la limite de durée de { $longest }
failure-bad-response = a fermé la connexion sans réponse HTTP complète
failure-other = a enfreint la condition { $gate }
failure-by-candidate = le candidat { $phrase }
failure-rejected = a donné une sortie que le correcteur a rejetée
failure-not-json = n'a pas donné du JSON
other-bytes = d'autres octets
other-lines = d'autres lignes
other-tokens = d'autres mots
other-json = un autre JSON
reference-label = prévu
failure-wrong-output = a donné { $unit } que { $reference }

## Notes on a doubtful result

note-outputs-unchecked = Sorties non contrôlées : un programme qui ne fait rien aurait réussi aussi. Cela ne dit rien de l'exactitude, et ne permet d'admettre aucune version.
note-outputs-constant = Sorties à peine contrôlées : l'actuel a donné la même sur chaque charge, donc un programme qui ne fait que l'afficher aurait réussi aussi.
note-current-scores-nothing = L'actuel ne marque aucun point, donc tout candidat fait au moins aussi bien. Vérifiez les étiquettes, et la façon de comparer les réponses.
note-kept-executable = Non compilé ici : pour { $systems }, la commande lance un binaire venu avec les sources, que la compilation n'a pas écrit. Il peut être périmé.
note-same-source = Rien ne diffère : les deux côtés ont les mêmes sources et la même commande.
note-build-network = Les compilations avaient accès au réseau, donc les sources seules peuvent ne pas redonner les mêmes fichiers.
note-refused =
    { $kind ->
        [network] Le bac à sable a refusé le réseau à { $systems }. Pour l'autoriser, ajoutez { $network }.
        [socket] Le bac à sable a refusé un socket à { $systems }, car l'isolation `landlock` n'a pas de boucle locale propre. Utilisez `namespaces` (voir `successor doctor`), ou ajoutez { $network }.
        [writing] Le bac à sable semble avoir refusé une écriture à { $systems }. Un programme ne peut écrire que dans son dossier de travail, dans $TMPDIR, et à { "{work}" } et { "{output}" }.
       *[system-call] Le bac à sable a refusé à { $systems } un appel système qui dépasse l'exécution, comme le traçage, le montage ou la mémoire System V. S'il en a besoin et que vous lui faites confiance, ajoutez --trusted-code.
    }
note-worse-measure = Le candidat est bien moins bon que l'actuel sur une autre mesure : { $each }.
measure-worse = { $times } { $measure } ({ $own } contre { $theirs })
measure-output = la taille de sortie
measure-memory = la mémoire
measure-time = le temps
measure-cpu = le temps processeur
measure-start = démarrage
measure-p99 = p99
note-host-busy = L'hôte était trop chargé : d'autres tâches demandaient { $load } % de ses processeurs, ce qui ralentit et brouille les temps. Réessayez quand il est au repos.
note-no-bytecode = L'environnement Python de { $systems } a des paquets sans bytecode, compilés à chaque exécution. Lancez-y `python -m compileall`.
note-lost-again = Sur des charges gardées d'examens précédents, le candidat a perdu de quoi annuler son gain.
note-losses-kept = Il a nettement perdu sur { $workloads }, que tout candidat suivant rencontrera d'abord.
note-failures-skipped = Parmi les échecs précédents, il a fallu écarter { $workloads }, car un comparateur y échoue aussi.
note-failures-elsewhere = Des candidats précédents ont échoué sur { $workloads } que seul un autre dépositaire détient ; celui-ci n'y a pas été essayé.
note-mean-disagrees = La plupart des charges ont un meilleur score, mais ce n'est pas démontré pour la moyenne : son intervalle contient zéro.
note-unconfined = Les programmes ont tourné sans isolation, et ont donc pu lire les charges à l'avance.
note-not-independent = Cette preuve n'est pas indépendante, et ne fonde aucune permission de production : { $reasons }.
note-openings = La mission a ouvert l'isolation : { $each }.
benchmark-empty = Sans --generate ni --corpus, chaque entrée est vide
benchmark-seed-ignored = Le générateur ignore sa graine ; passez-lui { "{seed}" }, et tirez à partir d'elle
benchmark-few-generated = Le générateur n'a donné que { $distinct } charges distinctes
benchmark-few-files = Le corpus n'a que { $files }
note-benchmark = { $cause }. C'est une mesure sur des entrées connues : elle ne dit rien des autres, et ne permet d'admettre aucune version.
note-rule-1 = Ce résultat a été jugé selon la règle 1, car l'une des parties utilisait successor 0.1.0.
note-generator-unsteady = Le générateur ne dépend pas que de sa graine : une même graine a donné deux charges. Un auditeur ne peut pas refaire ce tirage.
note-workloads-ran-out = Les charges distinctes ont été épuisées après { $units }.
note-start-up = Le démarrage domine : une entrée vide prend { $slow }. Pour ne mesurer que le travail, faites répondre chaque programme à de nombreuses requêtes, avec { $serve }, ou prenez des charges plus grandes.
note-slower-start = Le démarrage ne compte pas dans le verdict, et celui du candidat est plus long : { $own } contre { $theirs }.{ $repaid } Pour le limiter, ajoutez { $guard }.
start-repaid = { " " }Il le rattrape après environ { $requests } requêtes.
note-requests-refused = Ce sont surtout des erreurs qui ont été mesurées : l'actuel a répondu à { $percent } % des requêtes par un statut de 400 ou plus. Vérifiez leurs chemins.
note-requests-repeat = { $percent } % des requêtes mesurées répètent une requête précédente de leur charge : un programme qui garde ses réponses y gagne.
note-delayed-ack = La requête médiane à { $systems } prend environ 40 ms, comme lorsqu'un serveur écrit sa réponse en morceaux sans TCP_NODELAY. Cette attente peut masquer son travail.
family-loss = { $comparator } sur { $families }
family-loss-separator = , et que{ " " }
note-family-worse = Le candidat est { $worse } que { $losses }.
note-total-disagrees = La charge typique y gagne, mais le total n'est que de { $total } : quelques longues exécutions gagnent moins, ou perdent.
dependent-unattested = le vérificateur a été ajouté sans --attestation
dependent-same-account = lui ou son dépositaire tourne sous le compte de l'opérateur
dependent-undisclosed = il n'a pas lancé `successor-evaluator disclose`
opening =
    { $program ->
        [current] l'actuel
        [beta] Bêta
        [candidate] le candidat
        [generator] le générateur
        [checker] le correcteur
       *[other] { $program }
    } avait { $access }
opening-network = le réseau

## The workloads and the check

workloads-folder = les fichiers de { $path }
workloads-folders = les dossiers de { $path }
workloads-corpus = le corpus privé { $name }
workloads-empty = l'entrée vide
check-bytes = les mêmes octets
check-lines = les mêmes lignes, dans tout ordre
check-json = les mêmes valeurs JSON
check-none = aucun
check-with-status = { $check }, et le même code de sortie
check-tokens = les mêmes mots, et des nombres à { $tolerance } près
terms-workloads = Charges
terms-goal = But
terms-check = Contrôle
terms-commit = Commit ({ $name })
terms-build = Compilation ({ $name })
terms-prepare = Préparation ({ $name })
commit-changed = { $commit }, avec des modifications
twin-commit = commit { $commit }
twin-release = version { $release }
source-working-tree = { $run } (dans la copie de travail)
source-revision = { $run } (à la révision { $revision })
source-root = { $run } (dans { $root })
source-supplier = formé par { $supplier }
lower-is-better = le plus bas est le meilleur
higher-is-better = le plus haut est le meilleur

## The candidate against a comparator

families-caption = Par famille, sans intervalle :
families-header = Famille|Charges
families-against = |Face à { $comparator }
bounds-total = { " " }; { $total } au total
bounds-tally = { " " }; meilleur sur { $better_units }, moins bon sur { $worse_units }
interval-separator = { " " }à{ " " }
no-interval = sans intervalle
slowdown = { " " }: il met { $factor } plus de temps
speed-before-estimate = La vitesse du candidat vaut
speed-after-estimate = { " " }celle de { $comparator }{ $bounds }{ $aside }.
ratio-before-estimate =
    { $metric ->
        [cpu] En temps CPU, { $comparator } est à
        [memory] En pic de mémoire, { $comparator } est à
        [start] En démarrage, { $comparator } est à
        [p99] En p99, { $comparator } est à
       *[size] En taille des réponses, { $comparator } est à
    }
ratio-after-estimate = { " " }le candidat{ $bounds }.
score-before-estimate = Le candidat obtient
score-after-estimate = { " " }face à { $comparator }, en moyenne{ $bounds }.

## Labels in a terminal

colon = { " " }:{ " " }
note-label = Note :{ " " }
time-label = Durée
memory-label = Mémoire
metric-label =
    { $metric ->
        [cpu] CPU
        [memory] Mémoire
        [size] Taille
       *[time] Temps
    }
mean-usage = environ { $wall }, avec environ { $peak }
document-verify = Vérifiez les signatures et le verdict, avec une clé obtenue de l'opérateur :
document-method = Les durées sont la médiane, le minimum et le maximum du temps écoulé. CPU est le temps médian de tous les processus d'une exécution. La mémoire est ce qu'ils occupaient au plus fort, fichiers temporaires compris.
document-method-rule-1 = Les durées sont la médiane, le minimum et le maximum du temps écoulé. CPU est le temps médian des processus attendus. La mémoire est le pic résident du plus gros d'entre eux.
document-qualification = La qualification est en attente (HOLD) : un seul résultat ne donne aucune autorité de production.
fact-issued = Émis le
fact-evidence = Pièce
fact-operator-key = Clé opérateur
fact-verifier-key = Clé vérificateur
fact-custodian-key = Clé dépositaire

## Formation

round-improved = amélioré
round-no-better = pas mieux
round-broken = cassé
round-unchanged = inchangé
round-unusable = inutilisable
round-timed-out = hors délai
round-supplier-failed = en échec
round-cut-short = interrompu
rounds-memory = , avec la mémoire { $memory }
rounds-caption = Formé en { $rounds } et { $spent }{ $memory }, sur les charges de développement. Ces tours forment la mémoire { $learnt }.
rounds-abridged = { " " }Seuls figurent les derniers qui ont progressé.
round-best = le meilleur
rounds-header = Tour|Issue|Face à l'actuel|Durée
round-title = Tour { $number } : { $outcome }
rounds-elsewhere = Les correctifs ne sont pas dans le résultat signé. Dans le dossier privé où le candidat a été formé, `successor report ID` les montre.
model-tokens = { $sent } jetons envoyés et { $got } reçus
model-tokens-unknown = jetons inconnus
model-use = Modèle `{ $name }` : { $requests }, { $tokens }. Son nom ne fixe pas ses poids.
trial-no-best = aucun
trials-header = Paire|Mémoire|Tours|Meilleur|Face à l'actuel|Verdict
trials-caption = Relève, chaque bras sur de nouvelles charges finales. C'est descriptif, et ne prouve rien sur la mémoire.
arm-memory = avec
arm-control = sans

## The HTML page: headings, gates and costs

section-programs = Programmes
section-failure = Ce qui a échoué
section-next = Que faire ensuite
section-pairs = Résultats appariés
section-memory = Mémoire
section-gates = Conditions
section-costs = Coûts
section-custody = Chaîne de garde
section-signatures = Qui a signé quoi
section-doubts = Ce que ces preuves ne montrent pas
subject-rehearsal = Répétition générale
subject-comparison = Comparaison
headline-no-regression = Pas de régression
headline-regression = Une régression
headline-win = Le candidat l'emporte
headline-tie = C'est une égalité
headline-loss = Le candidat perd
headline-undecided = Rien n'est décidé
headline-fail = Le candidat a échoué
typical-score = score moyen
typical-median = médiane
typical-mean = moyenne
limit-per-run = { $limit } par exécution
checked-by-score = les réponses sont notées, donc une réponse fausse n'est pas éliminatoire
checked-nothing = une sortie vide aurait suffi
checked-outputs = chaque sortie
checked-outputs-and-cases = chaque sortie, et { $edge_cases }
malformed-built-in = cas intégrés
malformed-none = aucune entrée mal formée fournie
limit-output-default = 256 Mio et deux fois l'entrée
gate-correctness = Exactitude
gate-rejection = Rejet
gate-time = Durée
gate-memory = Mémoire
gate-output = Taille de sortie
gate-processes = Processus
gate-broken = échec
gate-not-tried = sans épreuve
gate-held = conforme
gate-cut-short = interruption
cost-unknown = inconnu
cost-break-even = exécutions pour amortir
cost-proof = preuve
cost-switching = bascule
cost-money = argent et relecture
cost-no-saving = Aucun gain de temps n'est établi : il n'y a donc pas de seuil d'amortissement. Un coût inconnu ne vaut jamais zéro.
cost-formation = formation
section-formation = Formation

## The HTML page: charts

forest-score = en score, face à { $comparator } ({ $direction })
forest-ratio =
    { $metric ->
        [cpu] aussi bon que { $comparator }, en temps CPU
        [memory] aussi bon que { $comparator }, en mémoire
        [size] aussi bon que { $comparator }, en taille
        [start] aussi bon que { $comparator }, en démarrage
        [p99] aussi bon que { $comparator }, en p99
       *[time] la vitesse de { $comparator }
    }
side-left = gauche
side-right = droite
forest-legend = Le point est l'estimation, et la barre son intervalle. La bande est la marge de { $margin } autour de l'égalité. Le mieux est à { $side }.
pairs-withheld = Le corpus est privé et resservira : le reçu ne donne donc aucun chiffre par cas.
pairs-scores = Chaque ligne est une charge, avec le score de chaque système.
pairs-times = Chaque ligne est une charge, avec la durée de chaque système. L'échelle est logarithmique, et le plus rapide est à gauche.
pairs-amounts = Chaque ligne est une charge, avec la mesure de chaque système ({ $measure }). L'échelle est logarithmique, et moins est à gauche.
pairs-no-family = Toutes les charges
section-requests = Requêtes
requests-label = Requête
requests-figures = p99 { $p99 }, après un démarrage de { $start }
requests-caption = Le démarrage, la requête médiane et le p99, durée sous laquelle 99 requêtes sur 100 ont leur réponse. Chacun est celui de la charge typique.
requests-header = Système|Démarrage|Médiane|p99
requests-chart = Le nombre de requêtes pour chaque durée. L'échelle est logarithmique, et le plus rapide est à gauche.
terms-requests = Requêtes
serve-lines = chaque ligne d'une charge, sur stdin
serve-http = chaque ligne d'une charge, par HTTP, { $connections } à la fois
section-rows = Lignes
accuracy-label = Justesse
accuracy-figures = { $right } sur { $rows }
rows-alone = Seul le candidat a réussi { $gained }, et seul { $comparator } { $lost }.
rows-regressions = Les régressions sont { $count ->
        [one] à la ligne
       *[other] aux lignes
    } { $numbers }{ $more }.
rows-more = , et { $more } autres ; --json donne les 10000 premières
rows-caption = Justesse par famille :
rows-header = Famille|Lignes|{ $names }
rows-no-family = (aucune)
failure-place-row = à la ligne { $row },{ " " }
workloads-dataset = un jeu de données de { $rows }
workloads-files = les fichiers du dossier de charges de la mission
note-rows-sampled = Ces chiffres portent sur un échantillon aléatoire de { $scored }, parmi { $all }.
note-rows-repeat = Les lignes qui répètent une entrée précédente comptent dans la justesse, mais pas dans le verdict. Il y en a { $repeats }.
note-one-start = Chaque programme n'a démarré qu'une fois pour toutes les lignes : le résultat ne vaut que pour ce démarrage. Un programme peut varier d'un démarrage à l'autre.
note-readable = L'opérateur peut lire ces charges : aucune version ne peut donc être admise sur elles. Pour les rendre privées, lancez `{ $command }`, et nommez ce `corpus` dans la mission.
pairs-tally = le candidat bat l'actuel { $wins } fois sur { $all }
units-caption = Chaque charge, dans l'ordre d'exécution
units-header = Nº|Famille|{ $names }
memory-built-in = Pic d'allocation, compté dans une passe non chronométrée.
memory-mean = Ce que tous les processus et les fichiers temporaires occupaient à leur pic, en moyenne sur les cas.
memory-largest-mean = Pic de mémoire résidente du plus gros processus, en moyenne sur les cas.
memory-largest = Pic de mémoire résidente du plus gros processus, toutes charges confondues. Il n'est jamais sous les quelques Mio du processus qui le lance.
memory-peak = Ce que tous les processus et les fichiers temporaires occupaient à leur pic, toutes charges confondues. Ce n'est jamais moins que les quelques Mio du processus qui les lance.

## The HTML page: custody, signatures and doubts

step-freeze = L'opérateur a figé les programmes
step-freeze-detail = Avec la règle et les limites, avant qu'aucune charge ne soit tirée.
step-commitment = Le dépositaire s'est engagé sur un tirage secret
step-commitment-counted = Il l'a compté comme tentative { $attempt }.
step-commitment-uncounted = Il n'a compté aucune tentative.
step-nonce = L'opérateur a répondu par un aléa
step-nonce-detail = Chaque graine dépend des deux : aucun n'a choisi le tirage.
step-closing = Le dépositaire a clos le tirage
step-closing-detail = Il a consigné le verdict, et { $served }, échauffement compris.
step-receipt = L'évaluateur a signé son reçu
step-receipt-detail = Le verdict peut en être recalculé.
disclosure =
    Le vérificateur déclare : { $organisation }. Contrôle : { $control }. Garde : { $custody }. Financement : { $funding }. Conditions : { $protocol_control }. Répliqué : { $replicated ->
        [true] oui
       *[false] non
    }.
disclosure-withheld = Le vérificateur n'a pas déclaré qui le contrôle ni qui le paie.
key-pinned = clé épinglée
key-not-pinned = non épinglée
signed = A signé { $records }. `{ $key }`
fact-request = Requête
fact-examination = Examen
fact-host = Machine
page-unsigned = Cette page n'est pas signée. Vérifiez le résultat lui-même, avec une clé obtenue de l'opérateur :
verify-command = successor verify result.json --public-key CLÉ
doubt-inputs = Que le candidat est correct sur toute entrée. { $blind_spot }
doubt-elsewhere = Le comportement des programmes sur d'autres charges que celles de la mission, ou sur une autre machine.
doubt-verifier = Que le vérificateur a mesuré honnêtement, et qu'il est aussi indépendant qu'il le dit.
doubt-operator = Que l'opérateur n'a pas triché. L'évaluateur ou le dépositaire a tourné sous son propre compte.
doubt-attempts = Qu'aucune tentative n'a été faite ailleurs, ou sous un autre nom de mission.
doubt-revoked = Qu'elles valent encore. Seul le journal dit si elles ont été révoquées depuis.
doubt-safety = Que le candidat est sûr, ou peut servir. Il y faut une relecture, une admission, une permission et une bascule.
doubt-lack = Pour être qualifié, il lui manque { $lack }.
party-operator = Opérateur
signed-by-operator = l'aléa, et le résultat qui contient le gel
party-custodian = Dépositaire
signed-by-custodian = l'engagement et la clôture
party-evaluator = Évaluateur
signed-by-evaluator = le reçu et ses preuves

## A rehearsal

fact-public-key = Clé publique
rehearsal-title = Répétition générale de streaming-metrics-v1, avec la graine { $seed } et jusqu'à { $events } événements
fact-result = Résultat
rehearsal-verify = Vérifiez les signatures et les verdicts, avec une clé obtenue auprès de l'opérateur :
brief-job = C'était une répétition sur une tâche intégrée : totaliser un flux d'événements.
brief-formed = Une recherche a essayé { $tried }. Le meilleur, le candidat, devait battre l'actuel (en service) et Bêta (un rival).
brief-examined = Tous trois ont été gelés, puis chronométrés et contrôlés sur { $workloads } : des entrées qu'aucun n'avait vues.
brief-signed = Le verdict a été signé et inscrit au journal, sous la requête { $request }.
brief-granted = L'actuel a été autorisé à tourner une fois. Après la révocation, son exécution suivante a été refusée.
brief-hold = Une répétition ne met rien en service (qualification { $qualification }).
brief-files = Ouvrez { $page } pour tout le détail. Pour essayer avec deux de vos programmes :
brief-command = compare 'ANCIENNE COMMANDE' 'NOUVELLE COMMANDE' --corpus ENTRÉES

## A rehearsal's phases

underwriting-outcome = `{ $course }`. Aucun comparateur de pointe n'était disponible.
challenge-outcome = { $passed } cas publics réussis sur { $cases }, hostiles ou mal formés.
phase-underwriting = Engagement
phase-challenge = Épreuve
phase-renewal = Relève
phase-restore = Restauration
formation-outcome = { $tried } programmes essayés sur { $all }, sous isolation `{ $isolation }`. Prédictions réfutées : { $wrong }.
renewal-outcome = Essais avec mémoire : { $with }, sans : { $without }. Le descendant n'a ni preuve ni permission.
permissions-exercised = L'actuel a agi une fois. Son action en attente a ensuite été refusée : GRANT_REVOKED.
permissions-not-exercised = Non exercées, car l'examen n'a pas prouvé que l'actuel est correct.
copy-no-authority = La copie n'a aucune autorité
copy-has-authority = LA COPIE A UNE AUTORITÉ
copy-agrees = son programme concorde avec Bêta
copy-differs = SON PROGRAMME DIFFÈRE DE BÊTA
restore-outcome = { $authority }, et { $agreement }.
phase-formation = Formation
phase-permissions = Permissions

## What a candidate lacks to qualify

qualification-no-authority = , et aucune autorité de production.
lacks-heading = Il manque encore au candidat :
lack-policy = une politique de désignation signée
lack-proof = une preuve de l'affirmation `{ $claim }`
lack-verifiers = { $need } vérificateurs indépendants ; il en a { $have }
lack-replication = une réplication externe de leurs preuves
lack-overrun = un historique sans dépassement de budget
lack-comparators = de telles preuves face à ces comparateurs : { $comparators }
lack-costs = un chiffre pour ces coûts inconnus : { $costs }
comparator-incumbent = en place
comparator-simple = simple
comparator-specialist = spécialiste
comparator-general = généraliste
comparator-human = humain
comparator-hybrid = hybride
unknown-money = argent
unknown-review-time = temps de relecture

## A rehearsal's tables

rehearsal-units-caption = Charges finales, avec la durée d'une passe. La mémoire ci-dessus est le pic d'allocation, compté à part.
rehearsal-units-header = Famille|Actuel|Bêta|Candidat
predictions-caption = Formation, sur les charges de développement, face à l'actuel. Les prédictions ont été fixées au préalable.
prediction-not-tried = non essayé
prediction-wrong-output = sortie erronée
prediction-falsified = réfutée
prediction-held = confirmée
predictions-header = Programme|Prédit|Mesuré|Prédiction
rehearsal-trials-header = Paire|Mémoire|Essais|Programme|Face à l'actuel|Verdict

## `successor help`

guide-summary = successor établit si un programme doit en remplacer un autre, sur des charges qu'aucun n'a vues.
guide-home = --home DIR désigne le dossier privé des clés et du journal. Ne le publiez jamais.
guide-keys = Conservez clés publiques et points de contrôle à part. Aucune commande n'écrase un fichier.
guide-json = --json affiche un seul objet JSON. `successor COMMANDE --help` donne toutes les options, et `successor help all` toutes les commandes.
guide-compare = Examiner votre candidat face au programme en place, sur des charges cachées.
guide-history = Trouver les commits qui ont dégradé un programme.
guide-examples = Écrire quatre missions d'exemple. `new DIR` en crée une à votre nom.
guide-examine = Examiner un candidat selon une mission. `check` et `try` précèdent, sans coûter de tentative.
guide-form = Faire améliorer le programme en place par un agent ou un modèle, puis examiner une fois le meilleur essai.
guide-report = Écrire un résultat sous forme de page autonome.
guide-serve = Ouvrir la console de l'opérateur sur cette machine.
guide-status = Afficher ce qui est en service, et l'étape suivante : `admit`, `grant` ou `cutover`.
guide-demo = Faire une répétition générale du cycle de vie sur la mission intégrée, et écrire sept fichiers.
guide-run = Exécuter une requête. Avec --resume, terminer une requête interrompue.
guide-list = Lister les requêtes de ce dossier privé.
guide-show = Afficher le résultat d'une requête, ou son avancement.
guide-export = Écrire une autre copie d'un résultat signé. Rien n'est remesuré.
guide-verify = Vérifier un résultat ou, sans fichier, le journal de ce dossier privé.
guide-record = Écrire le registre public de garde, pour un auditeur.
guide-audit = Vérifier un tel registre, sans dossier privé, et afficher sa chronologie.
guide-pause = Arrêter tout travail à sa prochaine unité, jusqu'à `resume`.
guide-resume = Lever la pause. Cela ne reprend aucune requête et ne rétablit aucune permission.
guide-portable = Exporter l'historique public d'une institution, avec le point de contrôle correspondant.
guide-checkpoint = Écrire l'état actuel du journal, à conserver ailleurs.
guide-import = Importer un paquet dans un nouveau dossier privé, arrêté, sans preuve ni permission.
guide-backup = Écrire une copie privée de tout le dossier, clés comprises.
guide-restore = Recréer un dossier privé, en pause, depuis une sauvegarde.
guide-doctor = Éprouver le journal, l'isolation et les vérificateurs, et indiquer chaque remède.
guide-schemas = Écrire les schémas JSON des formats, avec des vecteurs de test.
guide-init = Créer le dossier privé, et afficher ses clés et les isolations disponibles.

## Next steps

verify-advice = Vérifiez ainsi le résultat signé. Transmettez votre clé par un autre canal que ce dossier :
wrote-file = Fichier écrit : { $file }.
reveal-folder = echec-{ $id }
admit-reason = relu
next-reveal = Affichez l'entrée fautive, et écrivez-la avec la sortie et les erreurs de chaque programme :
next-reveal-private = Le dépositaire peut écrire le cas fautif, ce qui le retire du corpus :
next-reveal-barred = Corrigez le candidat, ou le contrôle. Pour écrire l'entrée sur laquelle il a échoué :
next-reveal-losses = Corrigez le candidat là où il perd, car un nouvel essai retrouvera ces charges. Pour écrire le tirage :
next-reveal-remote = Le dépositaire du vérificateur peut écrire ce qui a échoué, s'il y consent :
next-flush = Lisez une ligne à la fois, et videz le tampon après chaque réponse : `print(x, flush=True)` ou `python3 -u` en Python, `fflush(stdout)` en C, `fflush()` en awk. Pour un outil que vous ne pouvez pas modifier, cherchez une option comme --unbuffered, ou essayez `stdbuf -oL`.
next-one-line = Lisez une ligne entière, puis écrivez-en exactement une. Les bannières et les journaux vont sur stderr.
next-keep-answering = Faites-le répondre ligne après ligne, jusqu'à la fin de son entrée.
next-listen = Faites-le écouter sur 127.0.0.1, au { "{port}" } de sa commande ou sur $PORT, sans s'arrêter. S'il démarre lentement, relevez la limite de durée.
next-raise =
    S'il lui faut { $need ->
        [loading] plus de temps pour se charger ou pour répondre
        [time] plus de temps
        [room] plus de place
        [output] écrire davantage
       *[processes] davantage de processus
    }, relevez { $setting }.
next-labels = Quand on chronomètre, chaque réponse doit égaler son étiquette. Comparez l'exactitude en limitant la durée, ou retirez { $setting }.
next-checker = Examinez d'abord le correcteur : il rejette ce que donne l'actuel.
next-equal = Si les sorties peuvent différer, dites comment avec --equal lines|tokens|json ou --check CMD.
next-exit-same = Si un code autre que 0 est une réponse, comme pour grep ou diff, ajoutez { $setting }.
next-check = Pour contrôler le travail, faites afficher leur résultat aux programmes, ou écrire dans { "{output}" }, hors guillemets. Si des résultats justes peuvent différer, jugez-les avec { $setting }.
next-admit = Il ne sert qu'après une admission, une permission et une bascule. Relisez-le, puis :
next-idle-host = Arrêtez les autres tâches de la machine, ou attendez leur fin, puis relancez.
next-tie = Gardez l'actuel, ou choisissez selon d'autres critères.
next-regression = Corrigez la modification, ou acceptez la perte en élargissant { $margin }. Dans une série de commits, `successor history` trouve le fautif.
next-keep = Gardez l'actuel.
next-beta = Examinez Bêta comme candidat.
next-time-budget = Relevez { $setting }, ou prenez des charges plus petites.
next-rows = Apportez plus de lignes, ou changez { $margin }.
next-workloads = Apportez plus de charges distinctes.
next-other-terms = Essayez des charges plus grandes, une machine plus calme, un autre { $margin } ou { $units }.
next-other-margin = Essayez des charges plus grandes, une machine plus calme ou un autre { $margin }.
next-stricter = { " " }Chaque nouvelle tentative est soumise à un taux d'erreur plus strict.
next-where = Lancez les commandes sur la machine qui a mené l'examen, avec le même dossier privé.

## What was taken back after the examination

withdrawn-evidence = Révoqué depuis : cet examen ne vaut plus comme preuve.
withdrawn-evaluator = Révoqué depuis : l'évaluateur qui a mené cet examen n'est plus digne de confiance, et ses preuves sont nulles.
withdrawn-verifier = Révoqué depuis : la clé du vérificateur n'est plus reconnue, et ses preuves sont nulles.
withdrawn-memory = Révoqué depuis : la mémoire dont le candidat est issu, qui ne peut donc plus servir.
withdrawn-proofs = Annulé depuis : une affirmation prouvée par cet examen a été révoquée par `impair`, ou a échoué à un examen ultérieur.
withdrawn-grant = La permission `{ $grant }` du candidat a été révoquée.

## What programs printed and changed

excerpt-diff = De la sortie de l'actuel (-) à la sienne (+) :
excerpt-stderr = Sa sortie d'erreur :
excerpt-checker = Le correcteur a dit :
excerpt-supplier = Le fournisseur a affiché :
excerpt-supplier-stderr = La sortie d'erreur du fournisseur :
excerpt-patch = Son correctif :
excerpt-round-diff = De la sortie de l'actuel (-) à celle du candidat (+) :
excerpt-round-stderr = La sortie d'erreur du candidat :

## Markdown

systems-header-time = Programme|Commande|Médiane|Min … max|Mémoire|Accélération
systems-header-ratio = Programme|Commande|Médiane ({ $measure })|Min … max|Mémoire|Amélioration
systems-header-score = Programme|Commande|Score moyen ({ $direction })|Durée|Mémoire|Différence
withheld = non divulgué
against = { $estimate } face à { $comparator } ({ $bounds })

## The words of a page

section-words = Le sens des mots
word-systems = L'actuel est le programme en service, et le candidat doit le remplacer. Bêta, s'il existe, est un rival à battre aussi.
word-workload = Une charge est une entrée. Une charge cachée n'a été tirée qu'après le gel des programmes, qui n'ont donc pas pu s'y adapter.
word-interval = Un chiffre comme 1,20× vaut pour la charge typique, et au-dessus de 1 c'est mieux. Les deux suivants encadrent la vraie valeur.
word-margin = La marge est la plus petite différence qui compte.
word-gate = Une condition s'impose à chaque exécution : une sortie juste, une limite de durée. L'enfreindre fait échouer le candidat, si rapide soit-il.
word-attempt = Une tentative est un essai de victoire. Chacune est jugée plus sévèrement que la précédente, pour qu'il ne serve à rien de réessayer jusqu'à gagner.
word-parties = L'opérateur a demandé le verdict, le dépositaire a tiré les charges, et l'évaluateur a exécuté les programmes dans un bac à sable, dont le type est l'isolation. Sous la garde du même opérateur, tous trois avaient un seul compte.
