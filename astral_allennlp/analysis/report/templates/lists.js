// Runs the page's three lists. Only one page of each is in the DOM at a time.
//
// A list is drawn from its form's controls and from nothing else. The browser is told not to refill
// them (autocomplete="off"), since it would do so unannounced after Back. They are kept in the
// history entry instead, and put back before the list is drawn.

const commas = (count) => count.toLocaleString("en");
const counted = (count, noun) => `${commas(count)} ${noun}${count === 1 ? "" : "s"}`;

// Options:
//   noun         what an item is called
//   all()        every item; each has the index of its `passage`
//   passes(item) whether it passes the form's filters, other than the search
//   widest       the values of those filters that let every item pass
//   draw(view, item)
//   explain(items) an optional note about the items that are listed
function setUpList(section, pageSize, { noun, all, passes = () => true, widest, draw, explain }) {
  const form = section.querySelector("form");
  const { search, previous, next } = form.elements;
  const controls = [...form.elements].filter((control) => control.matches("input, select"));
  let [items, pattern, first] = [[], null, 0];

  function remember() {
    const choices = controls.map(({ name, value, selectedOptions }) => [name, { value, text: selectedOptions?.[0].text }]);
    history.replaceState({ ...history.state, [section.id]: { choices: Object.fromEntries(choices), first } }, "");
  }

  // The report may have been written again since, with other models or types. So a menu's choice is
  // found by its text, and is cleared if that is gone.
  function restore(saved) {
    const values = controls.map(({ name, options }) => {
      const { value = "", text } = saved?.choices?.[name] ?? {};
      if (!options) return [name, value];
      const named = [...options].filter((option) => option.text === text);
      return [name, (named.find((option) => option.value === value) ?? named.at(-1) ?? options[0]).value];
    });
    update(Object.fromEntries(values), saved?.first);
  }

  function showPage(start) {
    first = start < items.length ? start : 0;
    const page = items.slice(first, first + pageSize);
    const drawn = page.map((item) => draw(viewOf(item.passage, pattern), item));
    section.querySelector("ol").replaceChildren(...drawn);
    form.querySelector("output").value = items.length
      ? `${commas(first + 1)}–${commas(first + page.length)} of ${commas(items.length)}`
      : "Nothing to show";
    previous.disabled = first === 0;
    next.disabled = first + pageSize >= items.length;
    remember();
  }

  const holdsMatch = ({ text }) => !pattern || text.search(pattern) >= 0;

  // Says where a search's matches are, if this list does not show them.
  function searchHint(hidden) {
    if (hidden) {
      const button = element("button", "", hidden === 1 ? "Show it" : "Show them");
      button.onclick = () => update(widest);
      return [`The filters hide ${counted(hidden, `matching ${noun}`)}. `, button];
    }
    if (items.length) return [];
    const elsewhere = data.passages.filter(holdsMatch).length;
    if (!elsewhere) return ["No sentence holds this text."];
    return [`This text is in ${counted(elsewhere, "sentence")}, with no ${noun} to list here.`];
  }

  function update(values = {}, start = 0) {
    for (const control of controls.filter(({ name }) => name in values)) control.value = values[control.name];
    pattern = searchPattern(search.value);
    const matching = all().filter((item) => holdsMatch(data.passages[item.passage]));
    items = matching.filter(passes);
    const hint = pattern ? searchHint(matching.length - items.length) : [];
    section.querySelector(".hint").replaceChildren(...(explain?.(items) ?? []), ...hint);
    form.dispatchEvent(new Event("updated"));
    showPage(start);
  }

  previous.onclick = () => showPage(first - pageSize);
  next.onclick = () => showPage(first + pageSize);
  for (const control of controls) control.oninput = () => update();
  form.onsubmit = (event) => event.preventDefault();
  // A link within the page makes a new history entry, which starts with no state.
  addEventListener("popstate", ({ state }) => (state?.[section.id] ? restore(state[section.id]) : remember()));
  restore(history.state?.[section.id]);
  return update;
}

function setUpErrors(section) {
  const form = section.querySelector("form");
  const { model, kind, type, cell, chip } = form.elements;
  const listing = form.closest(".listing");
  const counts = [...section.querySelectorAll("[data-kind], [data-cell]")];
  const cellNames = new Map(counts.filter(({ dataset }) => dataset.cell).map(({ dataset, title }) => [dataset.cell, title]));
  for (const [key, name] of cellNames) cell.add(new Option(name, key));
  const widest = { kind: "", type: "", cell: "" };

  // A cell of the matrix counts entities, and one error can hold several.
  function explain(mistakes) {
    const entities = mistakes.flatMap(({ cells }) => cells).filter((key) => key === cell.value).length;
    if (entities <= mistakes.length) return [];
    return [
      `These ${commas(entities)} entities make ${counted(mistakes.length, "error")}: ` +
        "the matrix counts each entity, and entities that overlap are listed as one error. ",
    ];
  }

  form.addEventListener("updated", () => {
    for (const panel of section.querySelectorAll("[data-model]")) {
      panel.hidden = panel.dataset.model !== model.value;
    }
    chip.hidden = !cell.value;
    chip.textContent = cellNames.get(cell.value) ?? "";
  });
  const update = setUpList(section, 8, {
    noun: "error",
    all: () => data.mistakes[model.value],
    passes: (mistake) =>
      (!kind.value || mistake.kind === kind.value) &&
      (!type.value || mistake.types.includes(Number(type.value))) &&
      (!cell.value || mistake.cells.includes(cell.value)),
    widest,
    draw: (view, mistake) => drawMistake(view, mistake, [Number(model.value)]),
    explain,
  });
  chip.onclick = () => {
    update({ cell: "" });
    listing.focus({ preventScroll: true });
  };
  // To choose a count is a step in the history. Back undoes it, and returns the focus to the count.
  for (const [index, button] of counts.entries()) {
    button.onclick = () => {
      history.replaceState({ ...history.state, chosenCount: index }, "");
      history.pushState({ ...history.state, chosenCount: null }, "");
      update({ ...widest, search: "", ...button.dataset });
      listing.focus({ preventScroll: true });
      listing.scrollIntoView({ block: "nearest" });
    };
  }
  addEventListener("popstate", ({ state }) => counts[state?.chosenCount]?.focus());
}

function setUpSideBySide(section) {
  const { show } = section.querySelector("form").elements;
  const inOrder = data.passages.map((passage, index) => {
    const rows = differences(passage);
    return { passage: index, rows, contested: rows.filter((row) => row.contested).length };
  });
  const mostContestedFirst = [...inOrder].sort((a, b) => b.contested - a.contested);
  const filters = {
    differing: (item) => item.contested,
    wrong: (item) => item.rows.some((row) => !row.correct.includes(true, GOLD + 1)),
    all: () => true,
  };
  setUpList(section, 4, {
    noun: "sentence",
    all: () => (show.value === "differing" ? mostContestedFirst : inOrder),
    passes: (item) => filters[show.value](item),
    widest: { show: "all" },
    draw(view, { rows, contested }) {
      const title = contested ? "Models differ" : rows.length ? "Models agree" : "All correct";
      return drawItem(title, "", [view.line && `line ${view.line}`], drawAnswers(view, rows));
    },
  });
}

function setUpDisputes(section) {
  setUpList(section, 6, {
    noun: "disputed label",
    all: () => data.disputes,
    draw(view, dispute) {
      const confidence = dispute.confidence !== null && `confidence ${showScore(dispute.confidence, 4)}`;
      const note = dispute.stray ? "a stray type: it is rare, and never predicted" : confidence;
      return drawMistake(view, dispute, dispute.models, note);
    },
  });
}

setUpErrors(document.getElementById("errors"));
if (data.names.length > 1) setUpSideBySide(document.getElementById("side-by-side"));
if (data.disputes.length) setUpDisputes(document.getElementById("disputed"));
