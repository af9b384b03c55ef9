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

let isDirty = Boolean(document.querySelector('[data-guarded="dirty"]'));
addEventListener("input", (event) => {
  event.target.dataset.typed = "";
  isDirty ||= Boolean(event.target.closest("[data-guarded]")) && event.target.name !== "file";
});
addEventListener("change", (event) => event.target.matches("[data-redraws]") && event.target.form.requestSubmit());
let sentAt = -Infinity; // a second click would be refused as stale, though the first had worked
addEventListener("submit", (event) => {
  if (event.timeStamp - sentAt < 10_000) return event.preventDefault();
  [isDirty, sentAt] = [false, event.timeStamp];
});
addEventListener("pageshow", () => (sentAt = -Infinity));
addEventListener("beforeunload", (event) => isDirty && event.preventDefault());
