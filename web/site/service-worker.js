// Keeps a copy of the site, so that it works offline. `build.sh` fills in the version.

const worker = /** @type {ServiceWorkerGlobalScope} */ (/** @type {unknown} */ (self));
const FILES = ["./", "icon.svg", "module.js", "page.css", "page.js", "sheet.css", "successor.wasm", "worker.js"];
// Other sites on this host share its caches, and so may other copies of this one.
const FAMILY = `successor ${worker.registration.scope} `;
const CACHE = `${FAMILY}@VERSION@`;

worker.addEventListener("install", (event) => {
  const requests = FILES.map((file) => new Request(file, { cache: "no-cache" }));
  const kept = caches.open(CACHE).then((cache) => cache.addAll(requests));
  event.waitUntil(kept.then(() => worker.skipWaiting()));
});

worker.addEventListener("activate", (event) => {
  /** @param {string} name */
  const isOlder = (name) => name.startsWith(FAMILY) && name !== CACHE;
  const dropped = caches.keys().then((names) => Promise.all(names.filter(isOlder).map((name) => caches.delete(name))));
  event.waitUntil(dropped.then(() => worker.clients.claim()));
});

worker.addEventListener("fetch", (event) => {
  const address = new URL(event.request.url);
  address.pathname = address.pathname.replace(/\/index\.html$/, "/");
  const kept = caches.match(address, { cacheName: CACHE, ignoreSearch: true, ignoreVary: true });
  event.respondWith(kept.then((response) => response ?? fetch(event.request)));
});
