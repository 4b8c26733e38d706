//! `successor help`: the handbook's commands, in English or French.

use serde::Serialize;

use super::language::say;
use super::{Line, Page, Tone};
use crate::reports::Language;

/// A command line, with what it does in English and in French.
const COMMANDS: [(&str, &str, &str); 25] = [
    (
        "compare CURRENT CANDIDATE --generate CMD",
        "Examine your own candidate against the current program, on hidden workloads.",
        "Examiner votre candidat face au programme en place, sur des charges cachées.",
    ),
    (
        "examples --output DIR",
        "Write four example missions. `new DIR` starts one of your own.",
        "Écrire quatre missions d'exemple. `new DIR` en crée une à votre nom.",
    ),
    (
        "examine MISSION.toml CANDIDATE",
        "Examine a candidate under a mission. `check` and `try` come first, and spend no attempt.",
        "Examiner un candidat selon une mission. `check` et `try` précèdent, sans coûter de tentative.",
    ),
    (
        "form MISSION.toml --supplier CMD|model",
        "Have an agent or a model improve the incumbent, and examine its best work once.",
        "Faire améliorer le programme en place par un agent ou un modèle, puis examiner une fois le meilleur essai.",
    ),
    (
        "report ID|RESULT.json --output FILE.html [--language fr]",
        "Write a result as a page that stands on its own.",
        "Écrire un résultat sous forme de page autonome.",
    ),
    (
        "serve",
        "Open the operator's console on this machine.",
        "Ouvrir la console de l'opérateur sur cette machine.",
    ),
    (
        "status [INSTITUTION]",
        "Show what serves, and whether `admit`, `grant` or `cutover` comes next.",
        "Afficher ce qui est en service, et l'étape suivante : `admit`, `grant` ou `cutover`.",
    ),
    (
        "demo --output DIR [--language fr]",
        "Rehearse the whole lifecycle on the built-in mission, and write seven files.",
        "Faire une répétition générale du cycle de vie sur la mission intégrée, et écrire sept fichiers.",
    ),
    (
        "run REQUEST.json --output FILE [--resume]",
        "Run a request. With --resume, finish one that was cut short.",
        "Exécuter une requête. Avec --resume, terminer une requête interrompue.",
    ),
    ("list", "List this home's requests.", "Lister les requêtes de ce dossier privé."),
    (
        "show ID",
        "Show a request's result, or how far it came.",
        "Afficher le résultat d'une requête, ou son avancement.",
    ),
    (
        "export ID --output FILE",
        "Write another copy of a signed result. Nothing is measured again.",
        "Écrire une autre copie d'un résultat signé. Rien n'est remesuré.",
    ),
    (
        "verify [RESULT.json] [--request FILE] [--public-key KEY]",
        "Check a result, or with no file this home's journal.",
        "Vérifier un résultat ou, sans fichier, le journal de ce dossier privé.",
    ),
    (
        "record --output FILE",
        "Write the public custody record, for an auditor.",
        "Écrire le registre public de garde, pour un auditeur.",
    ),
    (
        "audit FILE --public-key KEY [--checkpoint FILE]",
        "Check such a record, with no home, and print its timeline.",
        "Vérifier un tel registre, sans dossier privé, et afficher sa chronologie.",
    ),
    (
        "pause",
        "Stop all work at its next unit, until `resume`.",
        "Arrêter tout travail à sa prochaine unité, jusqu'à `resume`.",
    ),
    (
        "resume",
        "Lift the pause. It continues no request, and restores no permission.",
        "Lever la pause. Cela ne reprend aucune requête et ne rétablit aucune permission.",
    ),
    (
        "portable INSTITUTION --output FILE --checkpoint-output FILE",
        "Export an institution's public history, with the matching checkpoint.",
        "Exporter l'historique public d'une institution, avec le point de contrôle correspondant.",
    ),
    (
        "checkpoint --output FILE",
        "Write the journal's present head, to be kept elsewhere.",
        "Écrire l'état actuel du journal, à conserver ailleurs.",
    ),
    (
        "import FILE --source-public-key KEY --checkpoint FILE",
        "Bring a package into a new home, stopped and with no proof or grant.",
        "Importer un paquet dans un nouveau dossier privé, arrêté, sans preuve ni permission.",
    ),
    (
        "backup FILE.zip",
        "Write a private copy of the whole home, with its keys.",
        "Écrire une copie privée de tout le dossier, clés comprises.",
    ),
    (
        "restore FILE.zip --checkpoint FILE",
        "Make a new, paused home from a backup.",
        "Recréer un dossier privé, en pause, depuis une sauvegarde.",
    ),
    (
        "doctor",
        "Try the journal, the sandbox and the verifiers, and name each fix.",
        "Éprouver le journal, l'isolation et les vérificateurs, et indiquer chaque remède.",
    ),
    (
        "schemas --output FILE",
        "Write the JSON Schemas of the formats, with test vectors.",
        "Écrire les schémas JSON des formats, avec des vecteurs de test.",
    ),
    (
        "init",
        "Create the home, and show its keys and what this host can confine.",
        "Créer le dossier privé, et afficher ses clés et les isolations disponibles.",
    ),
];

#[derive(Serialize)]
pub(crate) struct Guide {
    language: Language,
    summary: String,
    commands: Vec<Entry>,
    notes: [String; 3],
}

#[derive(Serialize)]
struct Entry {
    usage: String,
    purpose: &'static str,
}

impl Guide {
    pub(crate) fn new(language: Language) -> Self {
        let entry = |(usage, english, french)| Entry {
            usage: format!("successor {usage}"),
            purpose: if language == Language::Fr { french } else { english },
        };
        let summary = say!(
            language,
            "successor settles whether one program should replace another, on workloads that neither has seen.",
            "successor établit si un programme doit en remplacer un autre, sur des charges qu'aucun n'a vues."
        );
        let notes = [
            say!(
                language,
                "--home DIR names the private folder with the keys and the journal. Never publish it.",
                "--home DIR désigne le dossier privé des clés et du journal. Ne le publiez jamais."
            ),
            say!(
                language,
                "Keep public keys and checkpoints apart from what they vouch for. No command overwrites a file.",
                "Conservez clés publiques et points de contrôle à part. Aucune commande n'écrase un fichier."
            ),
            say!(
                language,
                "--json prints one JSON object. `successor COMMAND --help` gives every option.",
                "--json affiche un seul objet JSON. `successor COMMANDE --help` donne toutes les options."
            ),
        ];
        Self { language, summary, commands: COMMANDS.map(entry).into(), notes }
    }

    pub(crate) fn page(&self) -> Page {
        let mut page = Page::from(self.summary.clone());
        page.gap();
        for Entry { usage, purpose } in &self.commands {
            page.push(Line::new(Tone::Command, usage));
            page.push(format!("    {purpose}"));
        }
        page.gap();
        self.notes.iter().for_each(|note| page.push(note.clone()));
        page
    }
}
