// Every page works without this. It keeps live regions current, tells of what waits, and shows times in the reader's own.
const SECONDS = 2;
const all = (selector, within = document) => [...within.querySelectorAll(selector)];
let regions = all("[data-live]");
let pulse = document.body.dataset.pulse;
const drawn = new Map(regions.map((region) => [region.id, region.innerHTML]));

function showTimes() {
  const language = navigator.languages.find((one) => one.startsWith(document.documentElement.lang)) ?? document.documentElement.lang;
  const format = new Intl.DateTimeFormat(language, { dateStyle: "medium", timeStyle: "short" });
  for (const one of all("time[datetime]")) if (Date.parse(one.dateTime)) one.textContent = format.format(new Date(one.dateTime));
}

function redraw(region, html) {
  const focused = region.contains(document.activeElement) ? document.activeElement : null;
  const [typed, folds] = [all("[data-typed]", region), all("details[id]", region)];
  region.innerHTML = html;
  for (const old of typed) region.querySelector(`[name="${old.name}"]`)?.replaceWith(old);
  for (const old of folds) document.getElementById(old.id)?.toggleAttribute("open", old.open);
  const mark = (one) => `${one.getAttribute("href")} ${one.name} ${one.tagName === "BUTTON" && one.value} ${one.tagName === "SUMMARY" && one.parentElement.id}`;
  if (focused) all(focused.tagName, region).find((one) => mark(one) === mark(focused))?.focus({ preventScroll: true });
}

// What has come to wait for the person is announced once, if they asked for that and are not looking.
const notices = () => new Set(all("[data-notice]").map((one) => one.dataset.notice));
const mayNotify = () => window.Notification?.permission === "granted";
function announce(known) {
  const news = [...notices()].filter((notice) => !known.has(notice));
  if (!news.length || !mayNotify() || document.hasFocus()) return;
  new Notification(news[0], { body: news.slice(1).join("\n"), tag: news[0] }).onclick = () => focus();
}
for (const button of window.Notification?.permission === "default" ? all("[data-notify]") : []) {
  button.hidden = false;
  button.addEventListener("click", async () => (button.hidden = (await Notification.requestPermission()) !== "default"));
}

async function refresh(now) {
  const reply = await fetch(location.href).catch(() => null);
  if (reply) pulse = now; // A page that is gone is not asked for again and again.
  if (!reply?.ok) return;
  const [page, known] = [new DOMParser().parseFromString(await reply.text(), "text/html"), notices()];
  pulse = page.body.dataset.pulse;
  for (const region of regions) {
    const html = page.getElementById(region.id)?.innerHTML;
    if (html !== undefined && html !== drawn.get(region.id)) {
      drawn.set(region.id, html);
      redraw(region, html);
    }
  }
  // A region that has come to rest is left alone, so that nothing moves under a person who is deciding.
  regions = regions.filter((region) => page.getElementById(region.id)?.hasAttribute("data-live") ?? true);
  showTimes();
  announce(known);
  document.dispatchEvent(new Event("redrawn"));
}

async function follow() {
  if (!document.hidden || mayNotify()) {
    const now = await fetch(document.body.dataset.pulseAt).then((reply) => reply.ok && reply.text(), () => null);
    document.getElementById("offline").hidden = Boolean(now);
    if (now && now !== pulse) await refresh(now);
  }
  if (regions.length) setTimeout(follow, SECONDS * 1000);
}
showTimes();
if (regions.length) setTimeout(follow, SECONDS * 1000);
addEventListener("focus", () => (pulse = null)); // They may have changed a file in another program.

addEventListener("input", (event) => (event.target.dataset.typed = ""));
addEventListener("change", (event) => event.target.matches("[data-redraws]") && event.target.form.requestSubmit());
let sent = null;
let sentAt = -Infinity; // A second click would be refused as out of date, though the first had worked.
addEventListener("submit", (event) => {
  if (event.defaultPrevented) return;
  if (event.timeStamp - sentAt < 10_000) return event.preventDefault();
  [sent, sentAt] = [event.target, event.timeStamp];
});
addEventListener("pageshow", () => (sentAt = -Infinity));
// Typing is kept as a draft, but a browser cannot keep a file that was chosen.
addEventListener("beforeunload", (event) => {
  if (!all("[type=file]").some((field) => field.files.length && field.form !== sent)) return;
  event.preventDefault();
  [sent, sentAt] = [null, -Infinity]; // The person may stay, and send it again.
});
