// All that the page shows follows from its address, so Back, Reload and bookmarks work.
const [searchBox, typeButtons, foundCount, list, detail] =
  ["search", "types", "found", "list", "detail"].map((id) => document.getElementById(id));
const PAGE_TITLE = document.title;
const byCount = [...documents].sort((a, b) => b.count - a.count);

const readAddress = () => Object.fromEntries(new URLSearchParams(location.hash.slice(1)));
const writeAddress = (state) => `#${new URLSearchParams(Object.entries(state).filter(([, value]) => value))}`;

// The address of a view, beside the list as it is now.
function addressOf(view) {
  const { list, search, type } = readAddress();
  return writeAddress({ list, search, type, ...view });
}

// A change to the list is no step of its own, so Back does not undo it a letter at a time.
function filterList(change) {
  history.replaceState(history.state, "", writeAddress({ ...readAddress(), ...change }));
  show();
}

function showList(state) {
  const ofDocuments = state.list === "documents";
  const noun = ofDocuments ? "document" : "name";
  const matches = search(ofDocuments ? byCount : names, state.search ?? "");
  const groups = groupBy(matches, (entry) => entry.type);
  const type = ofDocuments ? undefined : types.find(({ label }) => label === state.type);
  const shown = type ? groups.get(type) ?? [] : matches;
  [undefined, ...types].forEach((each, number) => {
    const button = typeButtons.children[number];
    button.lastChild.textContent = commas(each ? groups.get(each)?.length ?? 0 : matches.length);
    button.setAttribute("aria-pressed", each === type);
  });
  typeButtons.hidden = ofDocuments;
  searchBox.placeholder = searchBox.ariaLabel = `Search the ${noun}s`;
  if (searchBox.value !== (state.search ?? "")) searchBox.value = state.search ?? "";
  foundCount.textContent = shown.length ? `${counted(shown.length, noun)}, with their mentions` : `No ${noun} matches`;
  list.replaceChildren(drawGrowing("entries", shown, drawListItem, 50, 100));
  list.scrollTop = 0;
  document.getElementById("to-names").ariaCurrent = !ofDocuments;
  document.getElementById("to-documents").ariaCurrent = ofDocuments;
}

function showDetail(entry, other, state) {
  const back = link("back", {}, state.list === "documents" ? "‹ All documents" : "‹ All names");
  const content = !entry ? drawOverview() : entry.type ? drawName(entry, other) : drawDocument(entry);
  detail.replaceChildren(entry ? back : "", ...content);
  document.body.classList.toggle("has-detail", Boolean(entry));
  document.title = entry ? `${entry.title} · ${PAGE_TITLE}` : PAGE_TITLE;
}

let shownNow = null;

function show() {
  const state = readAddress();
  const entry = nameByKey.get(state.name) ?? documentByKey.get(state.document);
  const [before, other] = [shownNow, nameByKey.get(state.with)];
  shownNow = { filters: addressOf({}), entry, other };
  if (before?.filters !== shownNow.filters) showList(state);
  const links = [...list.querySelectorAll("a")];
  for (const anchor of links) anchor.ariaCurrent = anchor.entry === entry;
  if (before && before.entry === entry && before.other === other) return;
  showDetail(entry, other, state);
  // The keyboard's place follows the view: into what was opened, and back to where it was chosen.
  if (other) {
    const mentions = document.getElementById("mentions");
    mentions.focus({ preventScroll: true });
    mentions.scrollIntoView();
  } else if (entry) {
    detail.querySelector("h2").focus({ preventScroll: true });
    if (!history.state?.wasSeen) scrollTo(0, 0);
  } else if (before) {
    (links.find((anchor) => anchor.entry === before.entry) ?? links[0])?.focus();
  }
  history.replaceState({ wasSeen: true }, "");
}

for (const type of [undefined, ...types]) {
  const button = element("button", "", type ? dot(type) : "", isolated(type?.heading ?? "All"), element("small", ""));
  typeButtons.append(Object.assign(button, { type: "button", onclick: () => filterList({ type: type?.label }) }));
}
searchBox.oninput = () => filterList({ search: searchBox.value });
searchBox.form.onsubmit = (event) => {
  event.preventDefault();
  list.querySelector("a")?.click();
};

// `/` goes to the search, and the arrow keys move between it and the list.
document.onkeydown = (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
  const stops = [searchBox, ...list.querySelectorAll("a, button:not([hidden])")];
  const position = stops.indexOf(event.target);
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  if (event.key === "/" && position !== 0) {
    searchBox.focus();
    searchBox.select();
  } else if (step && position >= 0) {
    stops[position + step]?.focus();
  } else {
    return;
  }
  event.preventDefault();
};

addEventListener("hashchange", show);
show();
