// The server renders and escapes every view. This only fetches them, and sends forms.

const REFRESH_MS = 700;
const NOTICE_MS = 4000;

/** The token is kept here and nowhere else. */
let token = "";
/** Counts loads, so that a slow one cannot replace a later one. */
let loads = 0;
/** The markup that is on show. */
let shown = "";
let refreshTimer = 0;
let noticeTimer = 0;

/** @param {string} id @returns {HTMLElement} */
function element(id) {
  const found = document.getElementById(id);
  if (!found) throw new Error(`the page has no ${id}`);
  return found;
}

/** An error stays until it is clicked. @param {string} text @param {"good" | "bad"} tone */
function notify(text, tone) {
  Object.assign(element("notice"), { textContent: text, className: tone, hidden: !text });
  clearTimeout(noticeTimer);
  if (tone === "good" && text) noticeTimer = setTimeout(() => notify("", "good"), NOTICE_MS);
}

/** @param {unknown} error */
function complain(error) {
  const isOffline = error instanceof TypeError || !(error instanceof Error);
  notify(isOffline ? "There is no answer. Is `successor serve` still running?" : error.message, "bad");
}

/** @param {string} path @param {BodyInit} [body] @returns {Promise<Response>} */
async function ask(path, body) {
  const headers = { Authorization: `Bearer ${encodeURIComponent(token)}` };
  const response = await fetch(path, { method: body === undefined ? "GET" : "POST", headers, body });
  if (response.ok) return response;
  const refusal = await response.json().catch(() => ({ message: response.statusText }));
  throw new Error(refusal.message);
}

/** Shows the view that the address names, and keeps a live one fresh. */
async function load() {
  clearTimeout(refreshTimer);
  const turn = ++loads;
  const place = location.hash.slice(1) || "/examinations";
  // Only our own views are ever put into the page, whatever a link says.
  if (!/^\/[a-z]+(\/\w[\w.-]*)?(\?[\w=&]*)?$/.test(place)) throw new Error("there is no such page");
  const status = await (await ask("/api/status")).json();
  element("sections").hidden = false;
  element("pause").hidden = status.paused;
  element("resume").hidden = !status.paused;
  const markup = await (await ask(`/view${place}`)).text();
  if (turn !== loads) return;
  if (markup !== shown) element("view").innerHTML = shown = markup;
  for (const link of element("sections").querySelectorAll("a")) {
    link.ariaCurrent = `#${place}`.startsWith(link.hash) ? "page" : null;
  }
  if (document.querySelector("[data-live]")) {
    refreshTimer = setTimeout(() => load().catch(complain), REFRESH_MS);
  }
}

/** @param {HTMLFormElement} form @returns {Record<string, string | number>} */
function fields(form) {
  const inputs = /** @type {NodeListOf<HTMLInputElement>} */ (form.querySelectorAll("[name]"));
  const given = [...inputs].filter((input) => input.value.trim());
  return Object.fromEntries(
    given.map(({ name, type, value, valueAsNumber }) => [name, type === "number" ? valueAsNumber : value.trim()]),
  );
}

/** @param {HTMLFormElement} form @param {string} path */
async function send(form, path) {
  const given = fields(form);
  const file = new FormData(form).get("file");
  if (form.id === "login") {
    token = String(given.token);
  } else if (file) {
    element("answer").replaceChildren();
    const reply = await ask(`${path}?public_key=${encodeURIComponent(given.public_key)}`, file);
    element("answer").innerHTML = (await reply.json()).html;
    element("answer").scrollIntoView();
    return;
  } else {
    const reply = await (await ask(path, JSON.stringify(given))).json();
    notify(form.dataset.done ?? "", "good");
    if (reply.request_id) location.hash = `/examinations/${reply.request_id}`;
  }
  await load();
}

/** @param {string} path */
async function download(path) {
  const language = location.hash.split("?")[1] ?? "";
  const href = URL.createObjectURL(await (await ask(`${path}?${language}`)).blob());
  Object.assign(document.createElement("a"), { href, download: path.split("/").pop() }).click();
  setTimeout(() => URL.revokeObjectURL(href), NOTICE_MS);
}

document.addEventListener("submit", (event) => {
  event.preventDefault();
  const form = /** @type {HTMLFormElement} */ (event.target);
  notify("", "good");
  form.inert = true;
  send(form, event.submitter?.dataset.post ?? form.dataset.post ?? "")
    .catch(complain)
    .finally(() => form.removeAttribute("inert"));
});

document.addEventListener("click", ({ target }) => {
  if (!(target instanceof HTMLElement)) return;
  if (target.dataset.download) download(target.dataset.download).catch(complain);
  if (target.id === "notice") notify("", "good");
});

addEventListener("hashchange", () => {
  if (token) load().then(() => scrollTo(0, 0), complain);
});
