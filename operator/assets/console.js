// The server renders and escapes every view. This only fetches them, and sends forms.

import { Refusal } from "./errors.js";
import { patch } from "./patch.js";
import { taskText } from "./tasks.js";

const LIVE_REFRESH_MS = 700;
const REFRESH_MS = 2000;
const NOTICE_MS = 4000;
const ANSWER_MS = 10000;
const TYPING_MS = 250;
/** A click this soon after a button came under a resting pointer was meant for what was there before. */
const REACTION_MS = 1000;

/** The token is kept here and nowhere else. */
let token = "";
/** Counts loads, so that a slow one cannot replace a later one. */
let loads = 0;
/** The address of the view that is on show. */
let shown = "";
let pointer = { x: -1, y: -1 };
/** When and where a refresh last put another button under the pointer. */
let slid = { time: -REACTION_MS, x: 0, y: 0 };
let refreshTimer = 0;
let noticeTimer = 0;
let searchTimer = 0;

/** @param {string} id @returns {HTMLElement} */
function element(id) {
  const found = document.getElementById(id);
  if (!found) throw new Error(`the page has no ${id}`);
  return found;
}

/** @param {string} id @param {string} text */
function show(id, text) {
  Object.assign(element(id), { textContent: text, hidden: !text });
}

/** An error stays until it is clicked. @param {string} text @param {"good" | "bad"} tone */
function notify(text, tone) {
  show("notice", text);
  element("notice").className = tone;
  clearTimeout(noticeTimer);
  if (tone === "good" && text) noticeTimer = setTimeout(() => notify("", "good"), NOTICE_MS);
}

/** @param {string} given An empty token signs out. @param {string} [why] */
function setToken(given, why = "") {
  token = given;
  loads += 1;
  shown = "";
  clearTimeout(refreshTimer);
  element("view").replaceChildren();
  for (const id of ["sections", "session", "resume", "offline"]) element(id).hidden = true;
  element("sign-in").hidden = false;
  /** @type {HTMLFormElement} */ (element("login")).reset();
  show("refusal", why);
}

/** @param {unknown} error */
function complain(error) {
  if (error instanceof Refusal && error.code === "UNAUTHORIZED") {
    const why = shown ? "The token has changed, so you were signed out." : "That is not the token.";
    setToken("", `${why} Copy the whole line from api.token again.`);
  } else {
    notify(error instanceof Refusal ? error.message : "There is no answer. Is `successor serve` still running?", "bad");
  }
}

/** @param {string} path @param {BodyInit} [body] @returns {Promise<Response>} */
async function ask(path, body) {
  const headers = { Authorization: `Bearer ${encodeURIComponent(token)}` };
  const options = body === undefined ? { signal: AbortSignal.timeout(ANSWER_MS) } : { method: "POST", body };
  const response = await fetch(path, { headers, ...options });
  if (response.ok) return response;
  throw new Refusal(await response.json().catch(() => ({ message: response.statusText })));
}

const place = () => location.hash.slice(1) || "/examinations";

/** The view at `address`, or else a card that says why there is none. @param {string} address */
async function fetchView(address) {
  const view = document.createElement("main");
  try {
    // Only our own views are ever put into the page, whatever a link says.
    if (!/^\/[a-z]+(\/\w[\w.-]*)?(\?[\w=&%+*.~-]*)?$/.test(address)) throw new Refusal({ error: "NOT_FOUND" });
    view.innerHTML = await (await ask(`/view${address}`)).text();
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    view.append(Object.assign(document.createElement("p"), { className: "card refused", textContent: error.message }));
  }
  return view;
}

/** @param {string} address @param {HTMLElement} fresh */
function display(address, fresh) {
  const buttonAtPointer = () => document.elementFromPoint(pointer.x, pointer.y)?.closest("button");
  const before = buttonAtPointer();
  if (address !== shown) element("view").replaceChildren();
  patch(element("view"), fresh);
  const after = buttonAtPointer();
  if (after && after !== before) slid = { time: performance.now(), ...pointer };
  shown = address;
  for (const link of element("sections").querySelectorAll("a")) {
    link.ariaCurrent = `#${address}`.startsWith(link.hash) ? "page" : null;
  }
}

/** Shows the view that the address names, and keeps it fresh. While the server is gone, it says so. */
async function load() {
  if (!token) return;
  clearTimeout(refreshTimer);
  const [turn, address] = [++loads, place()];
  try {
    const { paused } = await (await ask("/api/status")).json();
    const fresh = await fetchView(address);
    if (turn !== loads) return;
    const hidden = { "sign-in": true, offline: true, sections: false, session: false, pause: paused, resume: !paused };
    for (const [id, isHidden] of Object.entries(hidden)) element(id).hidden = isHidden;
    display(address, fresh);
  } catch (error) {
    if (turn !== loads) return;
    if (error instanceof Refusal && error.code === "UNAUTHORIZED") return complain(error);
    const since = `There has been no answer since ${new Date().toLocaleTimeString()}. Is \`successor serve\` still running?`;
    const cause = error instanceof Refusal ? error.message : since;
    if (element("offline").hidden) show("offline", `${cause} This page may be out of date, and keeps trying.`);
  }
  element("view").classList.toggle("stale", !element("offline").hidden);
  refreshTimer = setTimeout(load, document.querySelector("[data-live]") ? LIVE_REFRESH_MS : REFRESH_MS);
}

/** @param {HTMLFormElement} form @returns {Record<string, string | number>} */
function fields(form) {
  const inputs = /** @type {NodeListOf<HTMLInputElement>} */ (form.querySelectorAll("[name]"));
  const given = [...inputs].filter((input) => input.value.trim());
  return Object.fromEntries(
    given.map(({ name, type, value, valueAsNumber }) => [name, type === "number" ? valueAsNumber : value.trim()]),
  );
}

/** Starts a task, and does not wait for it. Its page shows how it ends. @param {string} id */
function execute(id) {
  const isShown = (/** @type {unknown} */ error) => error instanceof Refusal && error.code === "TASK_FAILED";
  ask(`/api/missions/${id}/execute`, "{}").catch((error) => isShown(error) || complain(error));
}

/** @param {HTMLFormElement} form @param {DOMStringMap} button */
async function send(form, button) {
  const [given, path] = [fields(form), button.post ?? form.dataset.post];
  const file = new FormData(form).get("file");
  if (form.id === "login") {
    setToken(String(given.token ?? ""));
  } else if (form.id === "new-task") {
    // The text is sent untrimmed, so that an error's row is the one that the user sees.
    const body = { text: new FormData(form).get("text"), settings: { ...given, text: undefined, kind: form.dataset.kind } };
    const { id } = await (await ask("/view/tasks/submit", JSON.stringify(body))).json();
    location.hash = `/tasks/${id}`;
    execute(id);
  } else if (form.dataset.execute) {
    execute(form.dataset.execute);
  } else if (file) {
    element("answer").replaceChildren();
    const reply = await ask(`${path}?public_key=${encodeURIComponent(given.public_key)}`, file);
    element("answer").innerHTML = (await reply.json()).html;
    element("answer").scrollIntoView();
  } else if (path) {
    const approve = button.approve && button.approve === "true";
    const reply = await (await ask(path, JSON.stringify({ ...given, approve }))).json();
    notify(form.dataset.done ?? "", "good");
    if (reply.request_id) location.hash = `/examinations/${reply.request_id}`;
  }
}

/** Puts a list's search into the address, without disturbing the typing. @param {HTMLFormElement} form */
function search(form) {
  if (!form.isConnected) return;
  const query = new URLSearchParams(Object.entries(fields(form)).map(([name, value]) => [name, String(value)]));
  shown = `/${form.dataset.list}?${query}`;
  history.replaceState(null, "", `#${shown}`);
  load();
}

async function pause() {
  const isRunning = await (await ask("/view/running")).json();
  if (isRunning) return /** @type {HTMLDialogElement} */ (element("pause-warning")).showModal();
  await ask("/api/pause", "{}");
  await load();
}

/** @param {string} path @param {string} [name] */
async function download(path, name = path.split("/").pop()) {
  const language = location.hash.split("?")[1] ?? "";
  const href = URL.createObjectURL(await (await ask(`${path}?${language}`)).blob());
  Object.assign(document.createElement("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), NOTICE_MS);
}

document.addEventListener("submit", async (event) => {
  event.preventDefault();
  const form = /** @type {HTMLFormElement} */ (event.target);
  if (form.dataset.list) return search(form);
  form.closest("dialog")?.close();
  notify("", "good");
  form.inert = true;
  await send(form, event.submitter?.dataset ?? {}).catch(complain);
  // A refusal can change the page too, as a drill that fails does.
  await load();
  form.inert = false;
});

// A ruling or a revocation cannot be undone, so Enter in its text field does not make one.
document.addEventListener("keydown", (event) => {
  const isInField = event.target instanceof HTMLInputElement && event.target.closest("[data-needs-click]");
  if (event.key === "Enter" && isInField) event.preventDefault();
});

document.addEventListener("input", ({ target }) => {
  const form = target instanceof Element ? target.closest("form") : null;
  // What was verified is no longer what the form holds.
  if (form?.id === "verify") element("answer").replaceChildren();
  if (form?.dataset.list) {
    clearTimeout(searchTimer);
    searchTimer = setTimeout(() => search(form), TYPING_MS);
  }
});

document.addEventListener("change", ({ target }) => {
  if (!(target instanceof HTMLInputElement) || target.id !== "task-files" || !target.files?.length) return;
  const field = /** @type {HTMLTextAreaElement} */ (target.form?.elements.namedItem("text"));
  taskText([...target.files], target.form?.dataset.kind ?? "").then(
    (value) => Object.assign(field, { value }),
    // The sample must not be run in place of a file that could not be read.
    (error) => {
      field.value = "";
      notify(error.message, "bad");
    },
  );
});

for (const kind of /** @type {const} */ (["pointermove", "pointerdown"])) {
  document.addEventListener(kind, ({ clientX, clientY }) => {
    pointer = { x: clientX, y: clientY };
  });
}

document.addEventListener("click", (event) => {
  const { target } = event;
  if (!(target instanceof HTMLElement)) return;
  const hasRested = Math.hypot(event.clientX - slid.x, event.clientY - slid.y) < 12;
  const isTooSoon = hasRested && performance.now() - slid.time < REACTION_MS;
  if (target.closest("[data-needs-click] button") && (isTooSoon || event.detail > 1)) event.preventDefault();
  if (target.dataset.download) download(target.dataset.download, target.dataset.name).catch(complain);
  if (target.id === "pause") pause().catch(complain);
  if (target.id === "sign-out") setToken("");
  if (target.id === "notice") notify("", "good");
});

addEventListener("hashchange", () => {
  notify("", "good");
  load().then(() => scrollTo(0, 0));
});
