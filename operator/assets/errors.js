// What an error means to someone who has not read the manual. The server's own words follow it.

/** @type {Record<string, string>} */
const MEANINGS = {
  CONSENT_REFUSED: "That ruling was not recorded.",
  GRANT_REVOKED: "That grant was revoked already.",
  HOME_DAMAGED: "The folder with the keys and the journal is damaged.",
  HOST_FAILED: "This machine could not read or write something.",
  INVALID_KEY: "That is not a public key. A key is 64 digits and letters from a to f.",
  INVALID_TASK: "That task cannot be used as it is. Nothing was stored.",
  MALFORMED: "That file is not a result. Choose the result.json of an evidence folder.",
  NOT_AUTHENTIC: "That file was changed after it was signed. Do not rely on it.",
  NOT_FOUND: "There is no such page.",
  PAUSED: "Nothing can start during a pause. Press Resume first.",
  RECOVERY_KEY_UNAVAILABLE: "The drill needs the key that encrypts backups, and the console was started without it.",
  RUNNING: "A rehearsal is still running. Wait for it to end.",
  SETTINGS_CHANGED: "The settings have changed since the console started. Stop it, and start it again.",
  TASK_CONFLICT: "The task has changed since this page showed it.",
  TOO_LARGE: "That is too large for the console. Use the command `verify` for a result, or `task run` for a task.",
  UNKNOWN_GRANT: "There is no such grant.",
  UNKNOWN_ID: "Nothing here has that id.",
  UNKNOWN_INSTITUTION: "No mission here has that name.",
  USAGE: "Something in the form is not right.",
  WRONG_SIGNER: "Another key signed that result. Check that you pasted its operator's key.",
};

/** The server's refusal of a request. */
export class Refusal extends Error {
  /** @param {{error?: string, message?: string}} reply */
  constructor({ error = "", message = "" }) {
    super(`${MEANINGS[error] ?? "That did not work."}${message ? `\nDetails: ${message}` : ""}`);
    this.code = error;
  }
}
