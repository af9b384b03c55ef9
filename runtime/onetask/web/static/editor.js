// Sends the form for editing without leaving the page, so that the place is kept, and draws its preview.
// The form works without this.
{
  const form = document.getElementById("editor");
  const PAUSE = 350; // Milliseconds without typing, after which the preview is drawn.
  const part = (id) => document.getElementById(id);
  const tell = (name) => form.dispatchEvent(new Event(name, { bubbles: true }));
  const typing = () => new URLSearchParams(new FormData(form));
  const parsed = (html) => new DOMParser().parseFromString(html, "text/html");

  function complain(words) {
    Object.assign(part("trouble"), { textContent: words ?? "", hidden: !words });
  }

  // Returns whether the form was redrawn.
  async function send(body) {
    const focused = document.activeElement;
    form.inert = true; // What was typed now would be missing from the answer.
    const reply = await fetch(form.action, { method: "POST", body }).catch(() => null);
    if (reply?.redirected) {
      tell("accepted");
      location.assign(reply.url);
      return false;
    }
    const page = parsed((await reply?.text().catch(() => "")) ?? "");
    const fresh = page.getElementById("editor");
    const refusal = page.querySelector("main > [role=alert]")?.textContent;
    form.inert = false;
    if (fresh) redraw(fresh);
    else focused.focus({ preventScroll: true });
    complain(fresh ? refusal : (refusal ?? form.dataset.offline));
    return Boolean(fresh);
  }

  function redraw(fresh) {
    const [preview, notices] = [part("preview"), form.querySelectorAll("[data-draft]")];
    const [top, previewTop] = [scrollY, preview.scrollTop];
    const texts = [...form.querySelectorAll("textarea")].map((one) => [one.id, one.scrollTop]);
    form.replaceChildren(...notices, ...fresh.childNodes);
    form.toggleAttribute("data-unsaved", fresh.hasAttribute("data-unsaved"));
    form.classList.remove("previewing");
    part("preview").replaceWith(preview);
    document.querySelector("main > .done")?.remove(); // It was about the last save.
    tell("reshaped");
    tell("input");
    scrollTo(scrollX, top);
    preview.scrollTop = previewTop;
    for (const [id, at] of texts) part(id)?.scrollTo(0, at);
  }

  let isHeldBack = false; // A draft waits to be put back, which typing over this form would lose.
  form.addEventListener("restore", async ({ detail: fields }) => {
    const kept = fields.filter((field) => field.checked !== false).map((field) => [field.name, field.value]);
    while (!(await send(new URLSearchParams([...kept, ["do", "restore"]])))) {
      isHeldBack = form.querySelector(".fields").inert = true;
      await new Promise((resolve) => setTimeout(resolve, 3000));
    }
    isHeldBack = false;
    if (!form.hasAttribute("data-unsaved")) form.querySelector("[data-draft]")?.remove();
    part("overlaps")?.focus();
  });

  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    if (form.inert || isHeldBack) return;
    const [body, action] = [typing(), event.submitter?.value ?? ""];
    const top = (event.submitter ?? document.activeElement).getBoundingClientRect().top;
    body.set("do", action);
    if (!(await send(body))) return;
    const next = form.querySelector("[autofocus]");
    if (!next || next === part("overlaps")) return (next ?? part("checks")).focus();
    // What comes next takes the place on the screen of what was pressed.
    if (!["check", "save"].includes(action)) scrollBy(0, next.getBoundingClientRect().top - top);
    next.focus();
  });

  let timer = null;
  let isDrawing = false;
  let lastDrawn = null;
  let blocks = [];

  async function drawPreview() {
    const body = typing();
    if (isDrawing) return drawSoon();
    if (!part("preview").offsetHeight || String(body) === lastDrawn) return;
    isDrawing = true;
    const reply = await fetch(form.dataset.preview, { method: "QUERY", body }).catch(() => null);
    const html = reply?.ok && (await reply.text().catch(() => null));
    isDrawing = false;
    const drawn = part("drawn");
    drawn.classList.toggle("behind", !html);
    if (!html) return;
    lastDrawn = String(body);
    drawn.replaceChildren(...parsed(html).body.childNodes);
    followChange([...drawn.querySelectorAll(".document > *")]);
  }

  // Scrolls the preview, and not the page, to the first thing in it that has changed.
  function followChange(now) {
    const changed = blocks.length && now.find((one, index) => one.outerHTML !== blocks[index]);
    blocks = now.map((one) => one.outerHTML);
    if (!changed) return;
    const [pane, box] = [part("preview"), changed].map((one) => one.getBoundingClientRect());
    if (box.top > pane.bottom - 80 || box.bottom < pane.top + 80) part("preview").scrollBy(0, box.top - pane.top - pane.height / 3);
  }

  function drawSoon() {
    clearTimeout(timer);
    timer = setTimeout(drawPreview, PAUSE);
  }

  form.addEventListener("input", ({ target }) => {
    drawSoon();
    if (target === form) return;
    part("unsaved").hidden = false;
    const passed = form.querySelector("[data-until-typed]");
    if (passed) Object.assign(passed, { className: "quiet", textContent: passed.dataset.untilTyped });
  });

  let placeInFields = 0;
  form.addEventListener("click", ({ target }) => {
    if (target.id !== "show-preview") return;
    const top = scrollY;
    target.ariaPressed = form.classList.toggle("previewing");
    scrollTo(0, target.ariaPressed === "true" ? 0 : placeInFields);
    placeInFields = top;
    drawPreview();
  });

  // The bar stays at the top of the window, and must hide nothing that has the focus.
  const bar = new ResizeObserver(() => document.documentElement.style.setProperty("--bar", `${form.querySelector(".bar").offsetHeight}px`));
  function prepare() {
    part("preview").hidden = part("show-preview").hidden = false;
    bar.disconnect();
    bar.observe(form.querySelector(".bar"));
  }
  form.addEventListener("reshaped", prepare);
  addEventListener("resize", drawSoon);
  addEventListener("pageshow", () => (form.inert = false));
  prepare();
  drawPreview();
}
