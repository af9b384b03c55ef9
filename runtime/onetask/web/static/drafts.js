// Keeps what is typed in each form[data-guarded] in this browser, until the server has accepted the form.
//
// A hidden field is kept only if it has data-kept. A form with data-guarded="whole" changes its own shape, so all of it
// is kept, and its own script puts it back when it gets a `restore` event. That script sends `accepted` when it is done.
addEventListener("DOMContentLoaded", () => {
  const words = document.getElementById("drafts");
  if (!words) return;
  const { project, root, method } = words.dataset;
  const token = root.slice(1);
  const names = words.dataset.names.split("/").map(encodeURIComponent); // The work's name, and those that it used to have.
  const NO_TOKEN = "\ue000link\ue000";

  // Each showing of a page has drafts of its own, so that two tabs do not write over each other's.
  // It holds a lock for as long as it is open, which tells other tabs to leave those drafts alone.
  const showing = Math.random().toString(36).slice(2);
  navigator.locks?.request(showing, () => new Promise(() => {})).catch(() => {});
  const mine = new Map(); // This showing's drafts, by their keys.
  const restored = new Set(); // The keys of those that were put back.

  function attempt(action) {
    try {
      return action();
    } catch {
      return null; // Storage is turned off or full, or holds something else.
    }
  }

  const isWhole = (form) => form.dataset.guarded === "whole";
  const isTick = (field) => field.type === "checkbox" || field.type === "radio";
  const isSecret = (field) => ["password", "file"].includes(field.type) || field.name === "secret";
  const fieldsOf = (form) =>
    [...form.querySelectorAll("input[name], textarea[name], select[name]")].filter(
      (field) => !isSecret(field) && (field.type !== "hidden" || "kept" in field.dataset),
    );
  const seenBy = (form) => form.querySelector('[name="seen"]')?.value;

  function prefixOf(form) {
    const page = new URL(form.getAttribute("action") || location.href, location.href).pathname.slice(root.length);
    const first = fieldsOf(form).find((field) => field.type !== "hidden");
    return `draft ${project} ${page} ${form.getAttribute("id") || first?.id || first?.name} `;
  }
  const keyOf = (form) => prefixOf(form) + showing;

  function read(key) {
    const draft = attempt(() => JSON.parse(localStorage.getItem(key).replaceAll(NO_TOKEN, token)));
    return Array.isArray(draft?.fields) ? draft : null;
  }

  function write(key, draft) {
    mine.set(key, draft);
    const text = JSON.stringify(draft);
    return attempt(() => (localStorage.setItem(key, token ? text.replaceAll(token, NO_TOKEN) : text), true));
  }

  function drop(key) {
    mine.delete(key);
    restored.delete(key);
    attempt(() => localStorage.removeItem(key));
  }

  function say(form, what) {
    if (form.querySelector(`[data-draft="${what}"]`)) return;
    const notice = words.content.querySelector(`[data-draft="${what}"]`).cloneNode(true);
    notice.querySelector("button")?.addEventListener("click", () => discard(form, notice));
    form.prepend(notice);
  }

  function firstValue(field) {
    if (!field.options) return field.defaultValue;
    return ([...field.options].find((option) => option.defaultSelected) ?? field.options[0])?.value;
  }
  const isChanged = (field) => (isTick(field) ? field.checked !== field.defaultChecked : field.value !== firstValue(field));

  function keep(form) {
    const all = fieldsOf(form);
    // A page that answers a form was drawn with the typing already in it.
    const isTyped = (field) => isChanged(field) || (method === "POST" && "typed" in field.dataset);
    if (!all.some(isTyped) && !("unsaved" in form.dataset)) return drop(keyOf(form));
    const kept = all.filter((field) => isWhole(form) || isTyped(field) || field.type === "hidden");
    const fields = kept.map((field) => ({ name: field.name, value: field.value, checked: isTick(field) ? field.checked : undefined }));
    if (!write(keyOf(form), { at: Date.now(), seen: seenBy(form), fields })) say(form, "unkept");
  }

  function discard(form, notice) {
    drop(keyOf(form));
    if (isWhole(form)) return location.replace(location.pathname);
    for (const field of fieldsOf(form)) {
      if (field.type === "hidden") field.value = "";
      delete field.dataset.typed;
    }
    form.reset();
    notice.remove();
    fieldsOf(form).find((field) => field.type !== "hidden")?.focus();
  }

  // Returns whether that changed anything. A tick may be an agreement, so it holds only for what was shown with it.
  function fill(form, draft) {
    let hasChanged = false;
    for (const { name, value, checked } of draft.fields) {
      const field = fieldsOf(form).find((one) => one.name === name && (!isTick(one) || one.value === value));
      if (!field || (isTick(field) && draft.seen !== seenBy(form))) continue;
      field.dataset.typed = "";
      if (isTick(field) ? field.checked === checked : field.value === value) continue;
      Object.assign(field, isTick(field) ? { checked } : { value });
      for (let fold = field.closest("details"); fold; fold = fold.parentElement.closest("details")) fold.open = true;
      hasChanged = true;
    }
    return hasChanged;
  }

  // Takes over the draft that this tab had before, or else the newest of a page that is no longer open.
  function adopt(form, open) {
    const prefixes = names.map((name) => prefixOf(form).replace(`/w/${names[0]}/`, `/w/${name}/`));
    const keys = (attempt(() => Object.keys(localStorage)) ?? []).filter((key) => prefixes.some((one) => key.startsWith(one)) && read(key));
    const showingOf = (key) => key.split(" ").pop();
    const left = keys.filter((key) => method === "GET" && !open.has(showingOf(key)));
    const key = keys.find((one) => showingOf(one) === before) ?? left.sort((a, b) => read(b).at - read(a).at)[0];
    if (!key) return;
    const draft = read(key);
    drop(key);
    write(keyOf(form), draft);
  }

  const met = new WeakSet();
  async function restoreAll() {
    const forms = [...document.querySelectorAll("form[data-guarded]")].filter((form) => !met.has(form));
    forms.forEach((form) => met.add(form));
    const locks = await navigator.locks?.query().catch(() => null);
    const open = new Set(locks?.held.map((lock) => lock.name));
    for (const form of forms) {
      const key = keyOf(form);
      if (!mine.has(key)) adopt(form, open);
      if (!mine.has(key)) continue;
      if (isWhole(form)) form.dispatchEvent(new CustomEvent("restore", { detail: mine.get(key).fields }));
      if (isWhole(form) || fill(form, mine.get(key))) restored.add(key);
      if (restored.has(key)) say(form, "restored");
    }
  }

  // The server answers a form that it accepts by leading to another page, and one that it refuses in place.
  const before = attempt(() => sessionStorage.getItem("showing"));
  const sent = attempt(() => sessionStorage.getItem("sent"));
  const wasLedHere = performance.getEntriesByType("navigation")[0]?.redirectCount > 0;
  if (sent && method === "GET" && wasLedHere && document.referrer.startsWith(location.origin)) drop(sent);

  addEventListener("pageshow", () => attempt(() => (sessionStorage.removeItem("sent"), sessionStorage.setItem("showing", showing))));
  addEventListener("submit", ({ target: form, defaultPrevented }) => {
    if (!defaultPrevented) attempt(() => sessionStorage.setItem("sent", keyOf(form)));
  });
  addEventListener("input", ({ target }) => {
    const form = target.closest("form[data-guarded]");
    if (!form) return;
    if (target !== form) target.dataset.typed = "";
    keep(form);
  });
  addEventListener("accepted", ({ target }) => drop(keyOf(target)));
  // A copy of this tab takes over its draft, which this tab still needs.
  addEventListener("storage", ({ key, newValue }) => newValue === null && mine.has(key) && write(key, mine.get(key)));
  document.addEventListener("redrawn", restoreAll);
  restoreAll();
});
