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
failure-exit-or-prepare = s'est terminé avec un code autre que 0, ou son `prepare` a échoué
failure-signal = a été tué par un signal
failure-time = a dépassé la limite de durée de { $longest }
failure-memory = a dépassé la limite de mémoire de { $room }
failure-output = a dépassé la limite de sortie
failure-scratch = a rempli son dossier temporaire de { $room }
failure-processes = a dépassé la limite de { $most } sur les processus et fils d'exécution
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
        [socket] Le bac à sable a refusé un socket à { $systems }, car l'isolation `landlock` n'a pas de boucle locale propre. Utilisez `namespaces` (voir `successor doctor`), ou, pour un socket IP, ajoutez { $network }.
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
start-repaid = { " " }Il le rattrape après environ { $requests }.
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
        [start] Démarrage
        [p99] p99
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
cost-break-even = { $count ->
        [one] exécution
       *[other] exécutions
    } pour amortir
cost-proof = preuve
cost-switching = bascule
cost-money = argent et relecture
cost-no-volume = Aucun seuil d'amortissement n'a été calculé pour cet examen. Un coût inconnu ne vaut jamais zéro.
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
lack-verifiers = des vérificateurs indépendants : il en a { $have } sur { $need }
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
guide-examples = Écrire des missions et des tâches d'exemple. `new DIR` en crée une à votre nom.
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
next-flush = Lisez une ligne à la fois, et videz le tampon après chaque réponse : `print(x, flush=True)` ou `python3 -u` en Python, `fflush(stdout)` en C, `fflush()` en awk, et `-W interactive` pour mawk. Pour un outil que vous ne pouvez pas modifier, cherchez une option comme --unbuffered, ou essayez `stdbuf -oL`.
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

## What `verify` found

verified = Vérifié :{ " " }
verified-rehearsal = chaque signature est valide, chaque verdict est fondé, et l'historique se rejoue.
verified-private = chaque signature est valide, et le verdict découle des chiffres du vérificateur. Le corpus est privé, donc les mesures qui les fondent ne sont pas divulguées.
verified-measurements = chaque signature est valide, et le verdict découle des mesures.
verified-unsigned = ses empreintes sont valides. Il n'est pas signé, et son verdict n'a pas été recalculé.
verified-foreign = ses empreintes et sa signature sont valides. Un autre programme a fait cette répétition, donc ses signatures internes n'ont pas été contrôlées, et son verdict n'a pas été recalculé.
verified-request = Il répond à la requête que vous avez fournie.
verified-scope = Rien n'a été mesuré de nouveau, et il ne donne aucune autorité en production.
untrusted = Non authentifié :{ " " }
untrusted-why = la clé de l'opérateur n'a pas été épinglée, donc le résultat peut venir de n'importe qui. Donnez à --public-key une clé obtenue par une autre voie.
party-name =
    { $party ->
        [custodian] dépositaire
        [evaluator] évaluateur
       *[operator] opérateur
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
        [one] { $number } tâche
       *[other] { $number } tâches
    }
count-entries =
    { $count ->
        [one] { $number } entrée
       *[other] { $number } entrées
    }
count-journal-entries =
    { $count ->
        [one] { $number } entrée de journal
       *[other] { $number } entrées de journal
    }
count-earlier-moments =
    { $count ->
        [one] { $number } moment antérieur
       *[other] { $number } moments antérieurs
    }
count-units =
    { $count ->
        [one] { $number } unité
       *[other] { $number } unités
    }
count-attempts =
    { $count ->
        [one] { $number } tentative
       *[other] { $number } tentatives
    }
count-abandoned-attempts =
    { $count ->
        [one] { $number } tentative abandonnée
       *[other] { $number } tentatives abandonnées
    }
count-hidden-attempts =
    { $count ->
        [one] { $number } tentative cachée
       *[other] { $number } tentatives cachées
    }
count-decisions =
    { $count ->
        [one] { $number } décision
       *[other] { $number } décisions
    }
audit-checked = Chaque gel a précédé son tirage, chaque verdict découle de son reçu, et chaque action avait une permission en vigueur.
audit-clean = Conforme :{ " " }
audit-not-clean = Non conforme :{ " " }
audit-holds = le registre est valide
audit-incomplete = le registre ne dit pas tout. Ses signatures sont valides
audit-finding = { $holds } jusqu'à l'entrée { $last }, du { $time }, avec { $verdicts } et { $actions }.
audit-tasks = Il contient { $all } (approuvées : { $approved } ; rejetées : { $rejected }). Chaque relecture désigne le résultat qui a été contrôlé.
audit-abandoned = Abandonnées ou en cours, et comptées :
audit-foreign = Tirées pour la clé d'un autre opérateur, sous le même nom de mission :
audit-hidden = Cachées : dans le livre d'un dépositaire, et non dans le journal :
audit-ledger-missing = Le livre du dépositaire { $key } manque, donc des tentatives peuvent y être cachées.
audit-ledger = Le livre de { $key }… avait { $entries } le { $time }.
audit-omitted = Contrôlé, mais non listé : { $moments }. Voir --limit.
audit-attempt = { $attempt } de `{ $mission }`, version { $release } : { $verdict }
audit-attempt-number = tentative { $number }
audit-no-attempt = aucune tentative
audit-no-verdict = aucun verdict
audit-revealed = , révélée
audit-doubts = Cela n'établit pas :
audit-doubt-truth = Que les durées et les sorties étaient vraies. `successor-evaluator replay` recontrôle les sorties d'un examen.
audit-doubt-elsewhere = Qu'aucun autre dossier privé, dépositaire ou nom de mission n'a servi à d'autres tentatives.
audit-doubt-acts = Qu'une version n'a tourné que par `act`, ni que les dates du journal sont vraies.
audit-doubt-verifier = Qu'un vérificateur est aussi indépendant que le disent son attestation et sa déclaration.
audit-doubt-older = Que cette copie n'est ni ancienne ni réécrite. Il faut pour cela un point de contrôle (--checkpoint) que vous avez gardé.
audit-doubt-tasks = Que le résultat d'une tâche est juste, ni qu'une personne l'a lu. Le registre n'en a que l'empreinte, et `task verify` contrôle un export.
audit-doubt-payments = Qu'un portefeuille a signé, ni qu'un paiement figure sur sa chaîne. Le registre donne la signature et la transaction, à rechercher.
audit-doubt-keys = À qui sont les clés que vous n'avez pas épinglées par --verifier-key et --custodian-key.
audit-doubt-custody = Que l'opérateur n'a ni falsifié ni prévu { $verdicts } sous sa propre garde.
audit-doubt-withheld = Que les chiffres de { $verdicts } sur un corpus privé découlent des unités non divulguées.
audit-headline-clean = Le registre est valide
audit-headline-incomplete = Le registre omet quelque chose
audit-headline-damaged = Le registre est altéré
audit-headline-refused = Le registre n'est pas valide
audit-first-bad = la première entrée fautive est : { $place }
audit-stopped = L'audit s'est arrêté ici
audit-read = L'audit avait lu { $entries } du journal, dont voici les dernières. Le sceau de l'opérateur suit la dernière entrée, donc rien ne les garantit non plus.
audit-advice = Ne vous fiez à rien de son contenu. Demandez à son opérateur une explication, et une nouvelle copie par `successor record`.
audit-entry = Entrée { $sequence }, signée par { $signer }.
audit-signed =
    { $party ->
        [operator] le journal, avec chaque gel, aléa et action
        [custodian] l'engagement et la clôture de chacun de ses tirages, et son livre des tentatives
       *[evaluator] le reçu de chaque examen qu'il a mené, avec le verdict et ses preuves
    }
audit-principal = mandataire
audit-decided = A signé { $decisions }.
audit-pinned = Une clé est épinglée si vous l'avez fournie à l'audit. Un mandataire est une clé que l'opérateur charge d'admettre, de permettre ou de révoquer.
section-where = Où
section-no-verdict = Tentatives sans verdict dans le journal
section-not-established = Ce que cela n'établit pas

## The entries of a journal. Scripts match the English ones in an audit's JSON, so those must not change

signer-operator = l'opérateur
signer-custodian = le dépositaire
signer-evaluator = l'évaluateur
signer-role = le rôle { $role }
entry-no-attempt = sans tentative dépensée
entry-attempt = en tentative { $number }
entry-frozen = { $id } gelé : { $candidate } contre { $current } dans `{ $mission }`, pour `{ $verifier }`
entry-drawn = { $id } tiré, { $attempt }
entry-examined = { $id } { $verdict } sur { $units }, { $attempt }{ $custody }
entry-abandoned = { $id } abandonné
entry-round = un tour de la formation { $slot } a pris fin : { $outcome }
entry-trusted = confiance accordée à `{ $name }`
entry-independent = confiance accordée à `{ $name }`, tenu pour indépendant : { $attestation }
entry-withdrawn = confiance retirée à `{ $name }`
entry-paused = mise en pause
entry-resumed = reprise
entry-build-revoked = exécutable { $build } de l'évaluateur révoqué ({ $reason })
entry-task = tâche { $id } { $step }
entry-task-submitted = soumise : { $kind } { $request }, « { $goal } »
entry-task-started = commencée
entry-task-solved = résolue et contrôlée, avec le résultat { $result }
entry-task-failed = en échec, { $code }
entry-task-recovered = remise en attente
entry-task-approved = approuvée, avec le résultat { $result } ({ $note })
entry-task-rejected = rejetée, avec le résultat { $result } ({ $note })
entry-restored = restauré d'une sauvegarde, sur { $host ->
        [same] la même
       *[other] une autre
    } machine ; la source { $source ->
        [retired] était retirée
       *[unknown] n'était pas connue pour retirée
    }
entry-retired = retiré ({ $reason })
entry-erased = contenu { $digest } effacé ({ $reason })
entry-clock = heure ramenée à { $time } ({ $reason })
entry-configured = configuré
entry-drill-passed = exercice de reprise réussi
entry-drill-failed = exercice de reprise échoué, { $code }
entry-consent-asked = consentement demandé à `{ $approver }`, pour { $target }
entry-consent-given = consentement { $hash } donné
entry-consent-refused = consentement { $hash } refusé
entry-decided = { $decision }, par `{ $principal }`
entry-action-started = action { $action } commencée, sous une permission en vigueur
entry-action-cancelled = action { $action } annulée, { $code }
entry-action-denied = action { $action } refusée, { $code }
entry-action-recovered = action { $action } reprise ({ $reason })
entry-imported = importée de { $identity }, avec { $attempts }
entry-founded = fondée avec le plafond `{ $ceiling }`
entry-amended = termes modifiés, avec le plafond `{ $ceiling }`
entry-designation = règle de désignation fixée
entry-admitted = { $release } admise ({ $reason })
entry-refused = { $release } refusée ({ $reason })
entry-granted = { $release } a la permission `{ $scope }` jusqu'au { $until }, sous le nom { $grant }
entry-cut-over = bascule vers { $release } ({ $reason })
entry-rolled-back = retour à { $release } ({ $reason })
entry-grant-revoked = permission { $grant } révoquée ({ $reason })
entry-evidence-revoked = preuve { $evidence } révoquée ({ $reason })
entry-impaired = { $release } déclassée ({ $reason })
entry-tier = `{ $mission }` : son rang est { $tier }
entry-until = { " " }jusqu'au { $time }
entry-share = { $rounds } pour `{ $mission }`
entry-shared = `improve` a réparti ses tours : { $shares }
entry-improved = `improve` a terminé
entry-challenged = un défi a été soumis à un portefeuille
entry-bound = portefeuille { $address } lié
entry-invoiced = { $work } facturé à { $payer } : { $amount } sur la chaîne { $chain }
entry-paid = { $work } payé par l'événement { $log } de { $transaction } ({ $environment })
entry-delivered = tâche { $id } livrée pour le travail { $job } du plan { $plan }, sous { $result }
entry-agreements = ouvert aux accords, avec { $balance } unités fictives
entry-order = commande { $id } : { $what }
entry-order-accepted = acceptée, avec { $amount } en réserve
entry-order-delivered = { $digest } livré
entry-order-disputed = contestée ({ $reason })
entry-order-decided = jugée { $finding }, pour un paiement de { $paid } ({ $reason })
entry-order-appealed = en appel { $finding }, pour un paiement de { $paid } ({ $reason })
entry-order-refunded = remboursée après l'échéance
entry-order-settled = réglée

## A task

task-kind =
    { $kind ->
        [allocation] Allocation
        [schedule] Ordonnancement
        [forecast] Prévision
        [research] Recherche
       *[code] Code
    }
task-state =
    { $state ->
        [queued] En attente
        [running] En cours
        [review] À relire
        [completed] Approuvée
        [rejected] Rejetée
       *[failed] En échec
    }
task-solved = Résolue
task-no-result = Elle n'a pas encore de résultat.
task-remembered = La recherche est partie de la tâche approuvée { $id }.
task-release = { $release } de { $mission }
task-unpinned = N'importe qui a pu signer ceci. Donnez --public-key, avec la clé reçue de son opérateur.
task-verified = la clé que vous avez fournie a signé cette tâche.
task-more-rows = et { $more } de plus, que `report` écrit dans un fichier .csv
task-first-rows = { $caption } (les { $shown } premières lignes sur { $all })
delivery-finding = la tâche { $id } livre le travail { $job } du plan.
delivery-hash = L'empreinte de ce fichier, à donner au contrat, est { $hash }.
fact-task = Tâche
fact-input = Entrée
fact-release = Version
fact-result-hash = Empreinte
fact-signer = Signé par
fact-root = Racine
fact-run = Expérience
section-result = Le résultat
section-method = Méthode
section-checked = Contrôlé
section-limits = Limites
section-note = Note de relecture
section-identifiers = Identifiants
count-items =
    { $count ->
        [one] { $number } élément
       *[other] { $number } éléments
    }
count-jobs =
    { $count ->
        [one] { $number } travail
       *[other] { $number } travaux
    }
count-values =
    { $count ->
        [one] { $number } valeur
       *[other] { $number } valeurs
    }
count-sources =
    { $count ->
        [one] { $number } source
       *[other] { $number } sources
    }
count-findings =
    { $count ->
        [one] { $number } constat
       *[other] { $number } constats
    }
count-held-out-cases =
    { $count ->
        [one] { $number } cas réservé
       *[other] { $number } cas réservés
    }
allocation-sentence = Sur { $items }, le choix en retient { $chosen }, d'une valeur de { $value } { $unit }, pour { $cost } sur un budget de { $budget }.
allocation-best = Aucun choix ne vaut plus.
allocation-unproved = Il n'est pas prouvé que ce choix est le meilleur.
allocation-gap = Il n'est pas prouvé que ce choix est le meilleur. Aucun ne vaut plus de { $upper_bound }, soit { $gap } de plus.
allocation-value = valeur, en { $unit }
allocation-cost = coût, sur { $budget } au plus
allocation-risk = risque, sur { $most } au plus
allocation-any-risk = risque, sans limite
allocation-baseline = valeur en prenant d'abord le plus rentable
allocation-smaller = pour un budget moindre
allocation-budget = le budget
allocation-choice = ce choix
allocation-chart = La frontière : la valeur (en ordonnée) qu'achète chaque coût (en abscisse).
allocation-chosen = Les éléments choisis
allocation-left = Les éléments écartés
allocation-header = Élément|Coût|Valeur|Risque
allocation-frontier = La frontière
allocation-frontier-header = Coût|Valeur|Risque|Éléments
schedule-sentence = Pour { $jobs }, tout est fini après { $makespan } { $unit }. { $bound }
schedule-best = Aucun ordonnancement ne finit plus tôt.
schedule-unproved = Il n'est pas prouvé que c'est le plus court.
schedule-gap = Il n'est pas prouvé que c'est le plus court, mais aucun ne finit avant { $lower_bound }.
schedule-lateness = En retard : { $jobs }, de { $tardiness } { $unit } en tout.
schedule-makespan = { $unit } avant que tout soit fini (la durée totale)
schedule-bound = avant quoi aucun ordonnancement ne finit
schedule-tardiness = de retard, sur tous les travaux
schedule-baseline = avec les travaux entiers dans l'ordre donné
schedule-operations = Toutes les opérations
schedule-header = Travail|Opération|Machine|Début|Fin
schedule-late = Les travaux en retard
schedule-late-header = Travail|Échéance|Fin|Retard
gantt-name = Diagramme de Gantt
gantt-caption = Chaque ligne est une machine et chaque couleur un travail, le temps étant en { $unit }.
gantt-machine = Les opérations sur
gantt-bar = { $job }, opération { $operation } : de { $start } à { $end }
gantt-bound = Aucun ordonnancement ne finit avant les pointillés.
gantt-colours = Les couleurs se répètent : pointez une barre pour voir son travail.
gantt-machines = Seules 100 machines sont dessinées.
forecast-sentence = La prochaine valeur est d'environ { $value } { $unit }. Sur la fin de la série, mise en réserve ({ $values }), la méthode s'est trompée de { $error } en moyenne, contre { $baseline } en répétant la dernière valeur.
forecast-worse = Sur la réserve, répéter la dernière valeur a fait mieux que cette méthode.
forecast-next = { $unit }, au pas suivant
forecast-error = erreur moyenne sur la réserve
forecast-baseline = la même en répétant la dernière valeur
forecast-steps = { $count ->
        [one] valeur prévue
       *[other] valeurs prévues
    }
forecast-interval = intervalle à { $level } %
forecast-observed = observé
forecast-predicted = la réserve, telle que prédite
forecast-curve = prévision
forecast-chart = La série en { $unit }, selon le numéro de chaque observation.
forecast-left-out = Valeurs antérieures omises : { $first }.
forecast-table = La prévision
forecast-header = Pas|Prévision
forecast-bounds = |Bas { $level } %|Haut { $level } %
forecast-holdout = La réserve, pas à pas
forecast-holdout-header = Observation|Réel|Prédit
forecast-methods = Les méthodes essayées
forecast-methods-header = Méthode|Erreur avant la réserve|Part
research-nothing = Rien dans { $sources } ne correspond à la question.
research-sentence = { $findings } dans { $sources }. Seul un lecteur peut dire si cela répond à la question.
research-unmatched = Aucune source n'a ces mots de la question : { $words }.
research-findings = Les constats
research-header = Source|Citation
research-claims-header = Source|Affirmation|Citation
research-sources = Les sources
research-sources-header = Id|Titre|Adresse|SHA-256
code-sentence = Le code a réussi { $cases }.

## The transfer lab

transfer-subject = Laboratoire de transfert · { $scenario }
transfer-accepted = Accepté
transfer-held = En suspens
transfer-sentence = L'apprentissage a choisi `{ $policy }`. Sur { $series } séries ultérieures, l'erreur du traitement est de { $treatment } et celle du témoin de { $control }, soit un gain de { $gain } pour un coût de { $costs }.
transfer-built-to-win = Ce cas est fait pour gagner. Les séries ultérieures ont le cycle de la première, et six points ne suffisent pas au témoin pour avoir droit à la période 5.
transfer-built-to-lose = Ce cas est fait pour perdre. Les séries ultérieures n'ont pas de cycle.
transfer-not-kept = La règle n'est pas conservée dans ce cas, donc le traitement est le témoin.
transfer-barred = Le témoin a vu trop peu de valeurs pour avoir droit à `{ $policy }`, ce qui favorise le traitement.
transfer-gain = d'erreur en moins que le témoin
transfer-costs = pour les appels, la coordination et toute relecture
transfer-share = { $wins } sur { $series }
transfer-wins = séries meilleures
transfer-largest = plus grande erreur, sur { $limit } au plus
transfer-held-out = en réserve
transfer-afresh = en réapprenant
transfer-kept = la règle conservée
transfer-chart = Les valeurs en réserve de chaque série ultérieure, côte à côte, et ce qui a été prédit.
transfer-arms = Les bras
transfer-arms-header = Bras|Erreur totale|Plus grande erreur|Appels
transfer-b0 = B0, la dernière valeur
transfer-b3 = B3, une droite
transfer-b5 = B5, le témoin : en réapprenant
transfer-b6 = B6, le traitement : la règle conservée
transfer-series = Chaque série
transfer-series-header = Série|Règle du témoin|Son erreur|Règle du traitement|Son erreur
transfer-review = { $reviewer } a dit `{ $decision }`, après { $control } s sur le témoin et { $treatment } s sur le traitement : « { $reason } »
transfer-recomputed = Chaque nombre a été recalculé à partir de la spécification.
transfer-unsigned = Rien n'est signé : la relecture et les durées reposent sur la parole de leur auteur.
section-objections = Pourquoi c'est en suspens
section-review = Relecture

## Sentences that the engines write in English, in results and in refusals. Each is found by its English text, letter for letter

known-allocation-method = Programmation dynamique sur les décisions les plus serrées, à partir du meilleur plan qui admet des fractions d'éléments.
known-allocation-bounds = Des bornes écartent les choix qui ne peuvent pas faire mieux.
known-allocation-as-given = Coûts, valeurs et risques sont pris tels quels et simplement additionnés : rien ne tient compte de leurs erreurs, ni des éléments qui dépendent les uns des autres.
known-allocation-ties = Aucun choix n'a plus de valeur, mais un choix de même valeur peut avoir moins de coût ou de risque.
known-allocation-gap = Il n'est pas prouvé que ce choix est le meilleur : la recherche s'est arrêtée alors qu'un autre pouvait valoir jusqu'à { $number } de plus.
known-allocation-items = Chaque élément choisi appartient à la tâche, et n'est choisi qu'une fois.
known-allocation-limits = Le budget et la limite de risque sont respectés.
known-allocation-totals = Les totaux sont les sommes des éléments choisis.
known-allocation-optimum = Tous les autres choix ont été essayés, et aucun ne bat l'optimum annoncé.
known-schedule-method = Des ordonnancements issus de règles de priorité simples ont été améliorés par une recherche tabou, qui réordonne les opérations qui retardent la fin.
known-schedule-second = S'il y avait des travaux en retard, une seconde recherche a visé moins de retard sans allonger la durée totale.
known-schedule-least = La durée totale est prouvée minimale, mais non le retard.
known-schedule-gap = Ni la durée totale ni le retard ne sont prouvés minimaux, mais aucun ordonnancement ne finit avant { $number }.
known-schedule-exact = Les durées sont tenues pour exactes, sans réglages, pauses ni pannes.
known-schedule-operations = Chaque opération figure une fois, sur sa machine et pour sa durée.
known-schedule-order = Les opérations de chaque travail sont dans leur ordre.
known-schedule-machines = Aucune machine n'a deux opérations à la fois.
known-schedule-totals = La durée totale, le retard et la référence découlent des horaires.
known-forecast-method = Le lissage exponentiel, Theta et des méthodes naïves ont chacun prévu depuis plusieurs points avant la réserve, et ont été pondérés selon leur justesse.
known-forecast-average = La prévision est leur moyenne pondérée, réajustée sur toutes les observations.
known-forecast-intervals = Les intervalles reposent sur les erreurs de prévisions semblables faites plus tôt dans la série : ils sont grossiers pour une série courte, et ne prévoient aucun changement qu'elle n'a pas montré.
known-forecast-further = L'erreur sur la réserve vaut pour un pas, et les erreurs plus lointaines sont en général plus grandes.
known-forecast-later = L'erreur sur la réserve vaut pour un pas, et dit peu des suivants.
known-forecast-claim = Tout intervalle n'est qu'une affirmation du solveur.
known-forecast-holdout = La réserve est la fin des observations.
known-forecast-errors = Les erreurs sur celle-ci découlent des prédictions.
known-forecast-scored = La méthode est de celles qui ont été notées avant la réserve.
known-research-method = Les passages sont classés selon les mots qu'ils partagent avec la question, les mots rares comptant davantage (BM25).
known-research-no-model = Aucun modèle n'a servi.
known-research-nothing = Rien ne correspond : aucun passage n'a de mot significatif de la question.
known-research-other-words = Les sources peuvent tout de même y répondre en d'autres termes.
known-research-missed = Un passage qui partage des mots avec la question n'y répond pas forcément, et un passage en d'autres termes est manqué.
known-research-truth = Rien ne montre qu'une source dit vrai.
known-research-only-quotes = Seules les citations sont contrôlées.
known-research-reviewer = C'est au relecteur de dire si une affirmation découle de sa citation, et si une source dit vrai.
known-research-quotes = Chaque citation figure à la lettre dans la source qu'elle désigne.
known-code-cases = Le résultat porte sur le code de cette tâche et sur tous ses cas réservés.
known-code-given = Le code est venu avec la tâche, et a tourné dans le bac à sable.
known-code-model = Un modèle a écrit le code d'après le but et les exemples, et il a tourné dans le bac à sable.
known-code-other-cases = Le code est juste sur ces cas, et peut être faux sur tout autre.
known-code-read = Lisez-le avant de le lancer hors d'un bac à sable.
known-code-twice = Chaque cas a donné sa réponse dans le bac à sable, lors de chacune de deux exécutions.
known-export-code = Rien n'a été exécuté de nouveau.
known-export-cases = Que le code ait réussi ses cas repose sur la parole du signataire.
known-export-research = Qu'une affirmation découle de sa citation repose sur la parole du relecteur.
known-export-forecast = Que la méthode ait été choisie sans la réserve repose sur la parole du signataire.
known-export-bound = Une borne, ou l'affirmation d'être le meilleur, repose sur la parole du signataire, sauf si un contrôle la mentionne.
known-delivery-review = Seul son signataire l'a relue, et rien n'a contrôlé le `successMetric` du travail.
known-transfer-not-kept = La règle n'est pas conservée.
known-transfer-no-gain = Le gain ne dépasse pas le coût.
known-transfer-risk = Une erreur dépasse la limite de risque.
known-transfer-unreviewed = Personne ne l'a relue.
known-transfer-rejected = Son relecteur ne l'a pas acceptée.
known-transfer-scope = Cela porte sur les quelques séries de ce fichier, que son auteur pouvait voir, et sur rien d'autre.
known-advice-distrust = Ne vous y fiez pas.
known-advice-distrust-all = Ne vous fiez à rien de son contenu.
known-advice-other-key = Ne vous y fiez pas, à moins de vous être trompé de clé.
known-advice-new-export = Demandez un nouvel export à son opérateur.
known-advice-explain = Demandez une explication à son opérateur.
known-advice-sound = Il n'a rien d'anormal.
known-advice-upgrade = Mettez successor à jour, et réessayez.
known-advice-upgrade-check = Mettez successor à jour, et contrôlez-le de nouveau.
known-advice-backup = Il contient les clés d'un dossier privé, et se donne à `successor restore`.

## The static workspace

web-other-language = English
web-nav-check = Vérifier
web-nav-rehearsal = Répétition
web-nav-tasks = Tâches
web-nav-transfer = Transfert
web-scope = Vos fichiers restent sur cet appareil. Cette page ne signe rien, n'exécute aucun programme à l'essai, et n'accorde aucune autorité.
web-kept = Elle fonctionne désormais hors ligne.
web-updated = Une nouvelle version de cette page est prête.
web-reload = Recharger
web-clear = Effacer
web-working = Calcul en cours…
web-cancel = Annuler
web-cancelled = Annulé. Rien n'a été établi.
web-broken = Le calcul s'est interrompu, et rien n'a été établi. Cet appareil manque peut-être de mémoire pour ce fichier : essayez la ligne de commande.
web-printed = Tel que la ligne de commande l'affiche
web-unused = Non utilisé, car sans objet ici : { $field }.
web-check-title = Vérifier un fichier
web-check-kinds = Cette page vérifie un résultat, un registre de garde, l'export d'une tâche, une livraison, et une expérience ou un dossier du laboratoire de transfert.
web-check-limits = Un résultat peut faire 2 Mo, un registre 1 Gio, un export 160 Mio, une livraison 164 Mio, et une expérience 1 Mio.
web-key-hint = Obtenez la clé publique de l'opérateur par une autre voie que le fichier : une clé venue avec lui ne prouve rien. Elle a 64 chiffres hexadécimaux.
web-check-more = Le plan d'une livraison, et d'autres exigences
web-check = Vérifier le fichier
web-field-file = Choisissez le fichier, ou déposez-le ici
web-field-public_key = La clé à laquelle vous vous fiez
web-field-key_file = Ou le fichier qui contient la clé
web-field-plan_root = La racine du plan convenu
web-field-request = La requête à laquelle le résultat doit répondre
web-field-checkpoint = Un point de contrôle que le registre doit contenir
web-field-verifier_key = La clé du vérificateur
web-field-custodian_key = La clé du dépositaire
web-trusted = La clé que vous avez fournie a signé ce fichier
web-untrusted = N'importe qui a pu créer ce fichier
web-untrusted-why = Vous n'avez fourni aucune clé de confiance, donc il n'a été confronté qu'à lui-même. Donnez la clé de l'opérateur avant de vous y fier.
web-claimed = Non authentifié : ceci n'est que ce qu'affirme le fichier.
web-checkpoint = Gardez checkpoint.json. Avec lui, votre prochain audit montrera si le journal n'a fait que s'allonger.
web-refused =
    { $code ->
        [WRONG_SIGNER] Votre clé n'a pas signé ce fichier
        [NOT_AUTHENTIC] Ce fichier n'est pas tel qu'il a été signé
        [WRONG_RESULT] Ce qu'affirme ce fichier est faux
        [WRONG_REQUEST] Ce résultat répond à une autre requête
        [WRONG_PLAN] Cette livraison vaut pour un autre plan
        [CHECKPOINT_MISMATCH] Ce registre ne contient pas votre point de contrôle
        [NEWER_VERSION] Un successor plus récent a écrit ce fichier
        [TOO_LARGE] Ce fichier est trop grand
        [USAGE] Un champ est à revoir
       *[other] Ce fichier est inutilisable
    }
web-in-field = { $field } : { $problem }.
web-missing = c'est nécessaire pour un tel fichier, et rien n'est contrôlé sans cela
web-key-secret = c'est une clé secrète, qui doit rester chez son propriétaire ; donnez la clé publique
web-key-malformed = il faut une clé Ed25519, en 64 chiffres hexadécimaux
web-two-keys = Vous avez fourni deux clés différentes. Ne donnez que celle à laquelle vous vous fiez.
web-too-large = { $file } dépasse { $most }, et n'a donc pas été lu.
web-unreadable = { $file } est illisible. C'est peut-être un dossier, ou il a changé depuis que vous l'avez choisi : choisissez-le de nouveau.
web-rehearsal-title = Demander une répétition
web-rehearsal-about = Une répétition parcourt tout le travail de successor sur une mission intégrée, avec des données synthétiques. Cette page écrit la requête, et vérifie le résultat. La répétition elle-même tourne là où successor est installé.
web-request-title = 1. Écrire la requête
web-field-seed = Graine
web-field-max_candidates = Candidats, de 2 à 12
web-field-formation_trials = Essais de formation, de 1 à 6
web-field-max_events = Événements, de 64 à 20 000
web-request = Écrire la requête
web-request-written = La requête { $id } est prête
web-request-next = Téléchargez-la et gardez-la, car son résultat sera confronté à ce fichier même. Rien n'a encore tourné. Faites lancer ceci dessus :
web-import-title = 2. Importer son résultat
web-field-result = Choisissez result.json, ou déposez-le ici
web-import-hint = Donnez le request.json d'origine. Un fichier plus récent est une autre requête, même avec les mêmes réglages.
web-import = Importer le résultat
web-tasks-title = Résoudre une tâche
web-tasks-about = Choisissez des éléments dans un budget, ordonnancez des travaux sur des machines, prévoyez une série, ou trouvez dans vos sources les passages qui touchent à une question. Un correcteur distinct contrôle ensuite la réponse.
web-field-task = Choisissez une tâche en JSON, un tableau CSV, ou des fichiers texte comme sources
web-task-limits = Un tableau a les colonnes id, cost et value ; ou job, machine et duration ; ou une seule série. Un fichier peut faire 32 Mio, et les sources 20 Mio en 1 000 fichiers.
web-field-goal = Le but, ou la question posée à vos sources
web-field-budget = Budget
web-field-column = Colonne
web-field-horizon = Valeurs à prévoir
web-field-season = Période
web-field-kind = Type
web-field-max_risk = Risque maximal
web-field-holdout = Valeurs en réserve
web-field-unit = Unité
web-field-generations = Effort, de 1 à 50
web-task-more = Autres réglages
web-kind-any = Selon le fichier
web-kind-allocation = Allocation
web-kind-schedule = Ordonnancement
web-kind-forecast = Prévision
web-kind-research = Recherche
web-solve = Résoudre la tâche
web-samples = Ou essayez un exemple :
web-solved = Résolue et contrôlée sur cet appareil
web-solved-next = Personne n'a relu ni signé ce résultat. Pour cela, donnez task.json à `successor task run`.
web-needs-sandbox = Une tâche de code demande un bac à sable, qu'un navigateur n'a pas. Donnez-la à `successor task run`.
web-transfer-title = Le laboratoire de transfert
web-transfer-about = Une règle de prévision apprise sur une série aide-t-elle sur les suivantes ? Le traitement conserve la règle, et le témoin réapprend. Pour rejouer l'expérience d'un autre, passez par Vérifier.
web-field-scenario = Données intégrées
web-scenario-seasonal = Le cycle continue (seasonal)
web-scenario-shift = Le cycle cesse (shift)
web-scenario-ablation = Rien n'est conservé (ablation)
web-field-spec = Ou vos propres séries
web-spec-hint = Le « spec » d'une expérience, enregistré en un fichier JSON de 1 Mio au plus.
web-transfer = Lancer l'expérience
web-replayed = Chaque nombre a été calculé sur cet appareil
web-review-title = Relire une expérience
web-field-run = L'expérience ou son dossier, de 1 Mio au plus
web-field-decision = Votre décision
web-decision-accept = Accepter
web-decision-reject = Rejeter
web-field-reviewer = Votre nom
web-field-reason = Pourquoi
web-field-control_ms = Millisecondes passées sur le témoin
web-field-treatment_ms = Millisecondes passées sur le traitement
web-review-hint = Chronométrez votre propre lecture. Le temps en plus est imputé au traitement, et votre relecture remplace toute précédente.
web-review = Ajouter la relecture
