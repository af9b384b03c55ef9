// Puts a toolbar above each textarea[data-markup], which types the markdown for its user.
{
  const LINE_MARK = /^(#+ |[-*] |\d+[.)] )/;

  // Only execCommand leaves a step that the browser's own undo can take back.
  function type(area, start, end, text, selected) {
    area.focus();
    area.setSelectionRange(start, end);
    if (!document.execCommand("insertText", false, text)) {
      area.setRangeText(text);
      area.dispatchEvent(new Event("input", { bubbles: true }));
    }
    const from = start + (selected ? text.lastIndexOf(selected) : text.length);
    area.setSelectionRange(from, from + selected.length);
  }

  const lineStart = (text, at) => text.slice(0, at).lastIndexOf("\n") + 1;
  const lineEnd = (text, at) => `${text}\n`.indexOf("\n", at);

  const actions = {
    // Marks the selected words, or takes their marks away. A mark must touch its words, and ends with its line.
    wrap(area, { mark, sample }) {
      const { value, selectionStart, selectionEnd } = area;
      const words = value.slice(selectionStart, selectionEnd).trim();
      const start = words ? value.indexOf(words, selectionStart) : selectionEnd;
      const end = start + words.length;
      const run = (text) => [...text, ""].findIndex((one) => one !== mark[0]);
      const marks = Math.min(run([...value.slice(Math.max(start - 3, 0), start)].reverse()), run(value.slice(end, end + 3)));
      if (words && (marks === mark.length || marks === 3)) return type(area, start - mark.length, end + mark.length, words, words);
      const lines = (words || sample).split("\n");
      const marked = lines.map((line) => line.replace(/^(\s*(?:#+ |[-*] |\d+[.)] )?)(.*\S)/, (all, lead, rest) => lead + mark + rest + mark));
      type(area, start, end, marked.join("\n"), lines.length > 1 ? "" : lines[0].replace(LINE_MARK, ""));
    },

    // Begins each selected line with the mark, or takes it away if they all have it.
    lines(area, { mark, sample }) {
      const { value, selectionStart, selectionEnd } = area;
      const start = lineStart(value, selectionStart);
      const end = lineEnd(value, selectionEnd > selectionStart ? selectionEnd - 1 : selectionEnd);
      const lines = (value.slice(start, end).trim() ? value.slice(start, end) : sample).split("\n");
      const has = lines.every((line) => !line.trim() || line.replace(/^\d+/, "1").startsWith(mark));
      let number = 0;
      const marked = lines.map((line) => line.trim() && (has ? "" : mark.replace("1", ++number)) + line.replace(LINE_MARK, ""));
      type(area, start, end, marked.join("\n"), lines[0] === sample ? sample : "");
    },

    // Adds a paragraph of its own after the line that the caret is in.
    block(area, { mark, sample }) {
      const at = lineEnd(area.value, area.selectionEnd);
      const [before, after] = [area.value.slice(0, at), area.value.slice(at)];
      const gap = (breaks) => "\n".repeat(2 - breaks.length);
      const text = (before && gap(before.slice(-2).match(/\n*$/)[0])) + mark + gap(after.match(/^\n{0,2}/)[0]);
      type(area, at, at, text, sample);
    },

    exercise(area, { sample }) {
      const above = area.value.slice(0, lineEnd(area.value, area.selectionEnd));
      const last = [...above.matchAll(/^\*\*(\d+)\./gm)].at(-1)?.[1] ?? 0;
      actions.block(area, { mark: `**${Number(last) + 1}.** ${sample}`, sample });
    },
  };

  function addToolbar(area) {
    const bar = document.getElementById("toolbar").content.firstElementChild.cloneNode(true);
    if (area.dataset.markup !== "document") bar.querySelectorAll("[data-needs=document]").forEach((one) => one.remove());
    bar.setAttribute("aria-controls", area.id);
    const buttons = [...bar.querySelectorAll("button")];
    const [more, figures] = [bar.querySelector("[aria-expanded]"), bar.querySelector(".figures")];
    // The toolbar is one stop for Tab, and the arrow keys move within it.
    const stopAt = (button) => buttons.forEach((one) => (one.tabIndex = one === button ? 0 : -1));
    stopAt(buttons[0]);
    bar.addEventListener("keydown", ({ key, target }) => {
      const step = { ArrowRight: 1, ArrowLeft: -1 }[key];
      if (!step) return;
      const shown = buttons.filter((one) => one.offsetWidth);
      const next = shown.at((shown.indexOf(target) + (document.dir === "rtl" ? -step : step)) % shown.length);
      stopAt(next);
      next.focus();
    });
    bar.addEventListener("click", ({ target }) => {
      figures.hidden = target !== more || !figures.hidden;
      more.ariaExpanded = !figures.hidden;
      if (figures.contains(target)) stopAt(more);
      actions[target.dataset.do]?.(area, target.dataset);
    });
    area.addEventListener("keydown", (event) => {
      const button = (event.ctrlKey || event.metaKey) && !event.altKey && !event.shiftKey && buttons[["b", "i"].indexOf(event.key)];
      if (!button) return;
      event.preventDefault();
      button.click();
    });
    area.before(bar);
  }

  const addAll = () => document.querySelectorAll("textarea[data-markup]").forEach(addToolbar);
  addEventListener("reshaped", addAll);
  addAll();
}
