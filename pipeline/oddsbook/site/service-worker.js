// Keeps one whole build of the site for use offline. `build.py` writes BUILD above this line.
//
// Two builds never mix. An asset's folder is named for its content, so a page gets the assets that
// it was built with, wherever they come from. Pages have fixed names, so they are kept only if they
// match this build's hashes. A new worker waits until the old one's pages have closed, since they
// need the old assets. That may be never on a phone, so the old worker gives out the newer pages.

const FAMILY = `oddsbook ${registration.scope} `;
const CACHE = FAMILY + BUILD.name;
const FETCHES_AT_ONCE = 4;
const PATIENCE_MS = 2000; // on a poor connection, the kept page is better than a long wait

addEventListener("install", (event) => event.waitUntil(keepEverything()));
addEventListener("activate", (event) => event.waitUntil(takeOver()));
addEventListener("fetch", (event) => {
  const name = event.request.url.replace(registration.scope, "").replace(/[?#].*/, "");
  const page = name || "index.html";
  if (/^(app|runtime)\//.test(name)) event.respondWith(asset(event.request));
  else if (/\.(html|webmanifest)$/.test(page)) event.respondWith(newestPage(event.request, page));
});

async function keepEverything() {
  // A site that goes back to an earlier build must have that one listed as the newest.
  if (await caches.match("index.html", { cacheName: CACHE })) await caches.delete(CACHE);
  const cache = await caches.open(CACHE);
  const waiting = [...BUILD.assets];
  async function keepAssets() {
    while (waiting.length) {
      const name = waiting.pop();
      const kept = await caches.match(name); // by an earlier build, or an interrupted try
      await (kept ? cache.put(name, kept) : cache.add(name));
    }
  }
  await Promise.all(Array.from({ length: FETCHES_AT_ONCE }, keepAssets));
  const request = ([name, integrity]) => new Request(name, { integrity, cache: "no-cache" });
  await cache.addAll(Object.entries(BUILD.pages).map(request));
}

/** Oldest first. */
const builds = async () => (await caches.keys()).filter((name) => name.startsWith(FAMILY));

/** A cache after ours may be the next build's, still filling. */
async function takeOver() {
  const names = await builds();
  await Promise.all(names.slice(0, names.indexOf(CACHE)).map((name) => caches.delete(name)));
  await clients.claim();
}

async function newestPage(request, name) {
  const copies = (await builds()).map((cacheName) => caches.match(name, { cacheName }));
  const kept = (await Promise.all(copies)).findLast(Boolean);
  if (!kept) return fetch(request);
  const fresh = fetch(request, { cache: "no-cache" }).then(
    (response) => (response.status < 400 ? response : kept),
    () => kept,
  );
  return Promise.race([fresh, new Promise((resolve) => setTimeout(resolve, PATIENCE_MS, kept))]);
}

async function asset(request) {
  return (await caches.match(request, { ignoreVary: true })) ?? fetch(request);
}
