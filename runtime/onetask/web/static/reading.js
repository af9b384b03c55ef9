// Lets a person comment on the passage that they select, and tells the server when a folded file is first opened.
(() => {
  const BLOCKS = "p, li, td, th, dt, dd, pre, figure, h1, h2, h3, h4, h5, h6";
  const NOT_THE_FILES = "del, .notes, .on-passage";
  const offer = document.getElementById("on-selection");
  const elementOf = (node) => (node instanceof Element ? node : node.parentElement);
  const documentOf = (node) => elementOf(node).closest(".reading:has(.on-passage) .document");

  // The words of a range as the writer knows them, with each formula as TeX and each picture as its description.
  function wordsOf(range) {
    const copy = range.cloneContents();
    for (const one of copy.querySelectorAll(NOT_THE_FILES)) one.remove();
    for (const one of copy.querySelectorAll("[data-tex]")) one.replaceWith(`$${one.dataset.tex}$`);
    for (const one of copy.querySelectorAll("img")) one.replaceWith(one.alt);
    for (const one of copy.querySelectorAll(`${BLOCKS}, figcaption, br`)) one.before(" "), one.after(" ");
    return copy.textContent.replace(/\s+/g, " ").trim();
  }

  // What is selected within one file, widened to whole words and formulas.
  function selected() {
    const selection = getSelection();
    if (!selection.rangeCount || selection.isCollapsed) return null;
    const range = selection.getRangeAt(0).cloneRange();
    const { startContainer: start, endContainer: end } = range;
    const file = documentOf(start);
    if (!file || elementOf(start).closest(".notes, .on-passage")) return null;
    const [first, last] = [start, end].map((node) => elementOf(node).closest("[data-tex]"));
    const word = "[\\p{sc=Latin}\\p{sc=Cyrillic}\\p{sc=Greek}\\p{M}\\d]";
    const isInWord = (node, at) => node instanceof Text && at > 0 && RegExp(`${word}{2}`, "u").test(node.data.slice(at - 1, at + 1));
    while (isInWord(start, range.startOffset)) range.setStart(start, range.startOffset - 1);
    while (isInWord(end, range.endOffset)) range.setEnd(end, range.endOffset + 1);
    if (first) range.setStartBefore(first);
    if (last) range.setEndAfter(last);
    if (!file.contains(end)) range.setEnd(file, file.childNodes.length);
    return wordsOf(range) ? range : null;
  }

  function contentsOf(element) {
    const range = new Range();
    range.selectNodeContents(element);
    return range;
  }

  function commentOn(range) {
    const file = documentOf(range.startContainer);
    const box = file.closest(".reading").querySelector(".on-passage");
    const block = elementOf(range.startContainer).closest(BLOCKS) ?? file.firstElementChild;
    const { passage, place, words } = box.querySelector("form").elements;
    // Words that their section has twice would not say which is meant, so their whole paragraph is quoted.
    const section = [...file.querySelectorAll(BLOCKS)].filter(
      (one) => one.dataset.place === block.dataset.place && !one.closest(NOT_THE_FILES),
    );
    const outermost = section.filter((one) => !section.includes(one.parentElement.closest(BLOCKS)));
    const text = outermost.map((one) => wordsOf(contentsOf(one))).join(" ");
    const isRepeated = text.toLowerCase().split(wordsOf(range).toLowerCase()).length > 2;
    passage.value = wordsOf(isRepeated ? contentsOf(block) : range);
    place.value = block.dataset.place ?? "";
    passage.dispatchEvent(new Event("input", { bubbles: true }));
    const above = block.closest("table") ?? block;
    above.matches("li, dt, dd") ? above.append(box) : above.after(box);
    box.open = true;
    getSelection().removeAllRanges();
    offer.hidden = true;
    words.focus({ preventScroll: true });
    box.scrollIntoView({ block: "nearest" });
  }

  // A tap on the button may end the selection first, so the last one is kept for a moment.
  let lastRange, hiding;
  document.addEventListener("selectionchange", () => {
    const range = selected();
    clearTimeout(hiding);
    if (range) [lastRange, offer.hidden] = [range, false];
    else hiding = setTimeout(() => (offer.hidden = true), 400);
  });
  offer.addEventListener("mousedown", (event) => event.preventDefault());
  offer.addEventListener("click", () => commentOn(lastRange));

  function chooseByKeys(file, button) {
    const blocks = [...file.querySelectorAll(BLOCKS)].filter(
      (one) => !one.closest(`${NOT_THE_FILES}, .gone`) && !one.querySelector(":scope > p") && wordsOf(contentsOf(one)),
    );
    for (const one of blocks) one.tabIndex = -1;
    blocks[0]?.focus();
    file.onkeydown = (event) => {
      const at = blocks.indexOf(event.target);
      const next = { ArrowDown: at + 1, ArrowUp: at - 1, Home: 0, End: blocks.length - 1 }[event.key];
      if (at < 0 || (next === undefined && !["Enter", "Escape"].includes(event.key))) return;
      event.preventDefault();
      if (next !== undefined) return blocks[next]?.focus();
      event.key === "Enter" ? commentOn(contentsOf(event.target)) : button.focus();
      for (const one of blocks) one.removeAttribute("tabindex");
      file.onkeydown = null;
    };
  }

  for (const box of document.querySelectorAll(".on-passage")) {
    const file = box.closest(".reading").querySelector(".document");
    for (const one of box.querySelectorAll(".how, [data-close]")) one.hidden = false;
    box.querySelector("[data-choose]").addEventListener("click", ({ target }) => chooseByKeys(file, target));
    box.querySelector("[data-close]").addEventListener("click", () => (box.open = false));
    box.addEventListener("toggle", () => {
      if (box.open) return;
      const before = file.contains(box) ? (box.previousElementSibling ?? box.parentElement) : box.firstElementChild;
      file.before(box);
      if (file.contains(before)) before.tabIndex = -1;
      before.focus({ preventScroll: true });
    });
  }

  for (const fold of document.querySelectorAll("details.file:not([open])")) {
    const { file, seen } = fold.querySelector(".reading").dataset;
    const look = () => fetch(location.pathname, { method: "POST", body: new URLSearchParams({ do: "look", file, seen }) });
    fold.addEventListener("toggle", () => look().catch(() => {}), { once: true });
  }
})();
