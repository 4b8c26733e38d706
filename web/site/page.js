// Hands each form to the WebAssembly module, and shows its answer. Nothing is judged here.

import { load } from "./module.js";

/**
 * @typedef {object} Answer See `src/answer.rs`.
 * @property {string} tone
 * @property {string} headline
 * @property {string} code
 * @property {[boolean, string][][]} remarks
 * @property {string[]} warnings
 * @property {string} command
 * @property {string} printed
 * @property {string} sheet
 * @property {boolean} is_untrusted
 * @property {{name: string}[]} files
 *
 * @typedef {object} Job A form as it was submitted.
 * @property {HTMLFormElement} form
 * @property {Record<string, string | number>} fields
 * @property {{field: string, file: File}[]} files
 * @property {number[]} random
 */

/** @param {string} id */
const element = (id) => /** @type {HTMLElement} */ (document.getElementById(id));
/** @type {(selector: string, within?: ParentNode) => HTMLElement[]} */
const all = (selector, within = document) => Array.from(within.querySelectorAll(selector));
/** @type {(selector: string, within?: ParentNode) => HTMLInputElement[]} */
const inputs = (selector, within) => /** @type {HTMLInputElement[]} */ (all(selector, within));
/** @type {(tag: string, properties: object) => HTMLElement} */
const create = (tag, properties) => Object.assign(document.createElement(tag), properties);

const ask = await load().catch(failToStart);
const asked = new URLSearchParams(location.search).get("language") ?? navigator.language;
let language = asked.toLowerCase().startsWith("fr") ? "fr" : "en";
/** @type {Job | undefined} The job whose progress or answer is on the page. */
let current;
let cancellation = new AbortController();

/**
 * @param {string[]} shown
 * @param {string[]} among
 */
function reveal(shown, among = ["working", "cancelled", "broken", "answer"]) {
  for (const id of among) element(id).hidden = !shown.includes(id);
}

/**
 * @param {unknown} error
 * @returns {never}
 */
function failToStart(error) {
  reveal(["unavailable"], ["loading", "unavailable"]);
  throw error;
}

/** Stops any work, and takes its answer off the page. */
function clear() {
  cancellation.abort();
  current = undefined;
  reveal([]);
  element("sheet").replaceChildren();
  for (const link of all("a", element("files"))) URL.revokeObjectURL(link.getAttribute("href") ?? "");
  element("files").replaceChildren();
}

/** @type {(form: HTMLFormElement, button: HTMLElement | null) => Job} */
function jobOf(form, button) {
  /** @type {Job} */
  const job = { form, fields: {}, files: [], random: [...crypto.getRandomValues(new Uint8Array(16))] };
  if (button instanceof HTMLButtonElement && button.name) return { ...job, fields: { [button.name]: button.value } };
  for (const { name, type, value, valueAsNumber, files } of inputs("input, select", form)) {
    if (files) job.files.push(...Array.from(files, (file) => ({ field: name, file })));
    else if (value.trim()) job.fields[name] = type === "number" ? valueAsNumber : value.trim();
  }
  return job;
}

/** @param {Job} job */
async function run(job) {
  clear();
  current = job;
  cancellation = new AbortController();
  const { signal } = cancellation;
  job.form.after(element("outcome"));
  reveal(["working"]);
  element("cancel").focus();
  // Source 0 is the question itself.
  const files = job.files.map(({ field, file }, at) => ({ field, source: at + 1, name: file.name, size: file.size }));
  const question = { [job.form.id]: { language, fields: job.fields, files, random: job.random } };
  try {
    const { reply, parts } = await ask(question, job.files.map(({ file }) => file), signal);
    if (!signal.aborted) show(reply, parts);
  } catch {
    if (!signal.aborted) reveal(["broken"]);
  }
}

/** @param {[boolean, string][]} pieces */
function paragraph(pieces) {
  const made = document.createElement("p");
  made.append(...pieces.map(([isCode, textContent]) => (isCode ? create("code", { textContent }) : textContent)));
  return made;
}

/** @type {(answer: Answer, parts: BlobPart[]) => void} */
function show(answer, parts) {
  element("finding").className = `card verdict ${answer.tone}`;
  for (const id of /** @type {const} */ (["headline", "code", "command", "printed"])) element(id).textContent = answer[id];
  element("remarks").replaceChildren(
    ...answer.warnings.map((textContent) => create("p", { textContent, className: "warning" })),
    ...answer.remarks.map(paragraph),
  );
  // The report's templates have escaped every piece of text in it.
  element("sheet").innerHTML = answer.sheet;
  element("answer").classList.toggle("untrusted", answer.is_untrusted);
  answer.files.forEach(({ name }, at) => {
    const file = new File([parts[at]], name, { type: "application/octet-stream" });
    element("files").append(create("a", { href: URL.createObjectURL(file), download: name, textContent: name }));
    for (const input of inputs(`[data-takes="${name}"]`)) choose(input, [file]);
  });
  reveal(["answer"]);
  element("headline").focus({ preventScroll: true });
  element("answer").scrollIntoView();
}

/** @type {(input: HTMLInputElement, files: File[]) => void} */
function choose(input, files) {
  const chosen = new DataTransfer();
  for (const file of files) chosen.items.add(file);
  input.files = chosen.files;
}

async function translate() {
  const [wanted, elements] = [language, all("[data-say]")];
  const { reply } = await ask({ words: { language, ids: elements.map(({ dataset }) => dataset.say) } });
  if (wanted !== language) return;
  for (const each of elements) each.textContent = reply[each.dataset.say ?? ""];
  document.documentElement.lang = language;
  element("language").lang = language === "fr" ? "en" : "fr";
}

function showSection() {
  const links = all("nav a");
  const chosen = links.find((link) => link.getAttribute("href") === location.hash) ?? links[0];
  for (const link of links) {
    link.ariaCurrent = link === chosen ? "page" : null;
    element(`${link.getAttribute("href")?.slice(1)}-section`).hidden = link !== chosen;
  }
}

async function keepOffline() {
  // A browser offers this only over HTTPS or on this machine, and not in every private window.
  const workers = navigator.serviceWorker;
  let isKept = workers.controller !== null;
  workers.addEventListener("controllerchange", () => {
    element("updated").hidden = !isKept;
    isKept = true;
  });
  await workers.register("service-worker.js");
  workers.ready.then(() => reveal(["kept"], ["kept"]));
}

document.addEventListener("submit", (event) => {
  event.preventDefault();
  run(jobOf(/** @type {HTMLFormElement} */ (event.target), event.submitter));
});
// An answer must never stand beside a file or a key that it is not about.
for (const kind of ["input", "reset"]) {
  document.addEventListener(kind, ({ target }) => current?.form.contains(/** @type {Node} */ (target)) && clear());
}
document.addEventListener("dragover", (event) => event.dataTransfer?.types.includes("Files") && event.preventDefault());
document.addEventListener("drop", (event) => {
  const files = Array.from(event.dataTransfer?.files ?? []);
  if (files.length === 0) return;
  event.preventDefault();
  const fields = inputs("section:not([hidden]) [type=file]");
  const aimedAt = fields.find((field) => field.closest("label")?.contains(/** @type {Node} */ (event.target)));
  const input = aimedAt ?? fields.find((field) => field.closest(".drop")) ?? fields[0];
  choose(input, input.multiple ? files : files.slice(0, 1));
  input.dispatchEvent(new Event("input", { bubbles: true }));
  input.focus();
});
element("cancel").addEventListener("click", () => {
  const form = current?.form;
  clear();
  reveal(["cancelled"]);
  all("button", form)[0].focus();
});
element("language").addEventListener("click", async () => {
  language = language === "fr" ? "en" : "fr";
  history.replaceState(null, "", `?language=${language}${location.hash}`);
  await translate();
  // A request's hash covers its language, so writing it again would give another request under the same id.
  if (current && current.form.id !== "request") run(current);
});
element("reload").addEventListener("click", () => location.reload());
window.addEventListener("hashchange", showSection);

showSection();
await Promise.all([translate().catch(failToStart), keepOffline().catch(() => {})]);
// All is loaded. This second policy closes the way to the page's own host too, before any file can be chosen.
const content = "default-src 'none'; script-src 'wasm-unsafe-eval'; worker-src blob:";
document.head.append(create("meta", { httpEquiv: "Content-Security-Policy", content }));
reveal(["page"], ["loading", "page"]);
