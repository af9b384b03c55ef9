// Every page works without this. It keeps the map and the inbox current, and warns before typed text is left behind.
const SECONDS = 1.5;
let regions = [...document.querySelectorAll("[data-live]")];
const drawn = new Map(regions.map((region) => [region.id, region.innerHTML]));

function redraw(region, html) {
  const focused = region.contains(document.activeElement) ? document.activeElement : null;
  const typed = [...region.querySelectorAll("[data-typed]")];
  region.innerHTML = html;
  for (const old of typed) region.querySelector(`[name="${old.name}"]`)?.replaceWith(old);
  const mark = (one) => `${one.tagName} ${one.getAttribute("href")} ${one.name} ${one.tagName === "BUTTON" && one.value}`;
  if (focused) [...region.querySelectorAll(focused.tagName)].find((one) => mark(one) === mark(focused))?.focus();
}

async function follow() {
  if (!document.hidden) {
    const reply = await fetch(location.href).catch(() => null);
    document.getElementById("offline").hidden = Boolean(reply) && reply.status !== 403;
    const page = reply?.ok && new DOMParser().parseFromString(await reply.text(), "text/html");
    for (const region of page ? regions : []) {
      const html = page.getElementById(region.id)?.innerHTML;
      if (html !== undefined && html !== drawn.get(region.id)) {
        drawn.set(region.id, html);
        redraw(region, html);
      }
    }
    // A region that has come to rest is left alone, so that nothing moves under a person who is deciding.
    if (page) regions = regions.filter((region) => page.getElementById(region.id)?.hasAttribute("data-live") ?? true);
  }
  if (regions.length) setTimeout(follow, SECONDS * 1000);
}
if (regions.length) setTimeout(follow, SECONDS * 1000);

// The fields that hold typing. Sending one form loses what the others hold, so that is warned of too.
const dirty = new Set(document.querySelectorAll('[data-guarded="dirty"] [name]'));
addEventListener("input", (event) => {
  event.target.dataset.typed = "";
  if (event.target.closest("[data-guarded]") && event.target.name !== "file") dirty.add(event.target);
});
addEventListener("change", (event) => event.target.matches("[data-redraws]") && event.target.form.requestSubmit());
let sent = null;
let sentAt = -Infinity; // a second click would be refused as stale, though the first had worked
addEventListener("submit", (event) => {
  if (event.timeStamp - sentAt < 10_000) return event.preventDefault();
  [sent, sentAt] = [event.target, event.timeStamp];
});
addEventListener("pageshow", () => (sentAt = -Infinity));
addEventListener("beforeunload", (event) => {
  if (![...dirty].some((field) => field.isConnected && field.form !== sent)) return;
  event.preventDefault();
  [sent, sentAt] = [null, -Infinity]; // the person may stay, and send it again
});
