// Draws the list, and the view of a name or a document. Users' text enters only as text nodes.
const commas = (number) => number.toLocaleString("en");
const counted = (number, noun) => `${commas(number)} ${noun}${number === 1 ? "" : "s"}`;
const isolated = (text) => element("bdi", "", text);

function coloured(node, type) {
  node.style.setProperty("--hue", type.hue);
  return node;
}

// `view` says what the right-hand side is to show: a name, a document, or both.
function link(className, view, ...children) {
  const anchor = element("a", className, ...children);
  anchor.href = addressOf(view);
  // The search may have changed since the link was drawn, and is kept.
  anchor.onclick = () => { anchor.href = addressOf(view); };
  return anchor;
}

const dot = (type) => Object.assign(coloured(element("i", "dot"), type), { title: type.heading });
const nameLink = (name) => link("", { name: name.key }, isolated(name.title));
const drawHeading = (text) => Object.assign(element("h2", "", isolated(text)), { tabIndex: -1 });

// A list that shows `first` items, and `step` more at each press of its button.
function drawGrowing(className, items, draw, first, step = first) {
  const list = element("ol", className);
  const more = element("button", "more");
  const grow = (count) => {
    const added = items.slice(list.childElementCount, list.childElementCount + count).map(draw);
    list.append(...added);
    const left = items.length - list.childElementCount;
    more.hidden = !left;
    more.textContent = left > step ? `Show ${step} more of ${commas(left)}` : `Show ${left} more`;
    return added[0];
  };
  more.onclick = () => {
    const item = grow(step);
    (item.querySelector("a:not([tabindex])") ?? Object.assign(item, { tabIndex: -1 })).focus();
  };
  grow(first);
  return element("div", "", list, more);
}

function drawListItem(entry) {
  const view = entry.type ? { name: entry.key } : { document: entry.key };
  const count = element("small", "", commas(entry.count));
  const anchor = link("", view, entry.type ? dot(entry.type) : "", isolated(entry.title), count);
  const about = [entry.title, entry.type?.label, counted(entry.count, "mention")];
  anchor.setAttribute("aria-label", about.filter(Boolean).join(", "));
  anchor.entry = entry;
  return element("li", "", anchor);
}

// A column for each type. Each item has a `name`, and `drawCount` gives what stands beside it.
function drawByType(items, drawCount, first) {
  const groups = groupBy(items, (item) => item.name.type);
  const draw = (item) => element("li", "", nameLink(item.name), drawCount(item));
  const columns = types.filter((type) => groups.has(type)).map((type) => element(
    "div",
    "",
    element("h4", "", dot(type), isolated(type.heading)),
    drawGrowing("ranking", groups.get(type), draw, first, 20),
  ));
  return element("div", "by-type", ...columns);
}

const drawCard = (heading, ...content) => element("section", "card", element("h3", "", ...heading), ...content);
const drawCount = ({ count }) => element("small", "", commas(count));

// The names in `focus` are highlighted, and the others are links. Where mentions overlap, one in
// focus is drawn. Offsets count code points, which JavaScript's strings do not.
function drawPassage({ text, mentions, column, rightToLeft }, focus) {
  const characters = Array.from(text);
  const inFocus = mentions.filter(({ name }) => focus.includes(name));
  const line = Object.assign(element("p", "text"), { dir: rightToLeft ? "rtl" : "ltr" });
  let position = 0;
  for (const mention of mentions) {
    const { name, start, end } = mention;
    const isMarked = inFocus.includes(mention);
    if (start < position || (!isMarked && inFocus.some((m) => m.start < end && start < m.end))) continue;
    const words = characters.slice(start, end).join("");
    const node = isMarked ? element("mark", "", words) : link("", { name: name.key }, words);
    // The keyboard reaches these names through the lists, and is spared a stop at each.
    if (!isMarked) Object.assign(node, { tabIndex: -1, title: name.title });
    line.append(characters.slice(position, start).join(""), coloured(node, name.type));
    position = end;
  }
  line.append(characters.slice(position).join(""));
  const { page } = inFocus[0] ?? mentions[0];
  const place = page ? `p. ${page}` : column;
  return element("li", "", place ? element("small", "place", isolated(place)) : "", line);
}

function drawOverview() {
  if (!names.length) return [element("p", "card empty", "No names were found in these documents.")];
  const items = names.map((name) => ({ name, count: name.count }));
  return [drawCard(["Mentioned most"], drawByType(items, drawCount, 10))];
}

// A document in a name's view, with the sentences in it that mention the name.
function drawSource(name, source, passages, focus) {
  const mentions = mentionsOf(name, passages);
  const pages = [...new Set(mentions.map(({ page }) => page))].filter(Boolean);
  const onPages = pages.length ? ` · page${pages.length > 1 ? "s" : ""} ${pages.join(", ")}` : "";
  const about = element("small", "", counted(mentions.length, "mention") + onPages);
  return element(
    "li",
    "",
    element("h4", "", link("", { document: source.key }, isolated(source.title)), about),
    drawGrowing("passages", passages, (passage) => drawPassage(passage, focus), 3, 50),
  );
}

// With `other`, only the sentences that have both names, or failing those, the documents that do.
function drawMentions(name, other) {
  let passages = name.passages;
  const heading = ["Mentions"];
  if (other) {
    const [sentences, sources] = [new Set(other.passages), new Set(other.passages.map((p) => p.source))];
    const together = passages.filter((passage) => sentences.has(passage));
    passages = together.length ? together : passages.filter(({ source }) => sources.has(source));
    const scope = together.length ? "In a sentence with " : "In a document with ";
    heading.push(link("chip", { name: name.key }, scope, isolated(other.title)));
  }
  const groups = [...groupBy(passages, ({ source }) => source)].sort((a, b) => b[1].length - a[1].length);
  const draw = ([source, own]) => drawSource(name, source, own, [name, other]);
  return Object.assign(drawCard(heading, drawGrowing("sources", groups, draw, 20)), { id: "mentions", tabIndex: -1 });
}

function drawName(name, other) {
  const sources = new Set(name.passages.map(({ source }) => source));
  const facts = element(
    "p",
    "note facts",
    element("span", "", dot(name.type), isolated(name.type.label)),
    element("span", "", `${counted(name.count, "mention")} in ${counted(sources.size, "document")}`),
  );
  const drawVariant = ([spelling, count]) => element("li", "", isolated(spelling), drawCount({ count }));
  const summary = element("section", "card", drawHeading(name.title), facts);
  summary.append(element("h3", "", "Written as"), drawGrowing("variants", name.variants, drawVariant, 12, 50));
  if (name.mayBe.length) {
    const fuller = name.mayBe.map((number) => names[number]).sort((a, b) => b.count - a.count);
    summary.append(
      element("h3", "", "May be short for", element("small", "", "Nothing in these documents settles it")),
      element("ol", "variants fuller", ...fuller.map((each) => element("li", "", nameLink(each)))),
    );
  }
  const drawShared = ({ name: companion, sentences, documents }) => {
    const shared = sentences ? counted(sentences, "sentence") : counted(documents, "document");
    const anchor = link("shared", { name: name.key, with: companion.key }, shared);
    anchor.setAttribute("aria-label", `${shared} with ${companion.title}`);
    return anchor;
  };
  const companions = companionsOf(name);
  const appearsWith = companions.length ? drawCard(["Appears with"], drawByType(companions, drawShared, innerWidth > 860 ? 4 : 2)) : "";
  return [summary, appearsWith, drawMentions(name, other)];
}

function drawDocument(source) {
  const groups = groupBy(source.passages.flatMap(({ mentions }) => mentions), ({ name }) => name);
  const items = [...groups].map(([name, own]) => ({ name, count: own.length })).sort((a, b) => b.count - a.count);
  const facts = element("p", "note facts", `${counted(source.count, "mention")} of ${counted(items.length, "name")}`);
  const summary = element("section", "card", drawHeading(source.title), facts);
  if (!items.length) return [summary];
  const passages = drawGrowing("passages", source.passages, (passage) => drawPassage(passage, []), 50);
  return [summary, drawCard(["Names"], drawByType(items, drawCount, 6)), drawCard(["Sentences with a name"], passages)];
}
