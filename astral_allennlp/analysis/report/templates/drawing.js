"use strict";
// Draws sentences and their entities. Users' text enters the page only as text nodes.
const data = JSON.parse(document.getElementById("data").textContent);
// How many characters of a long sentence are shown on each side of an error.
const CONTEXT = 70;
const GOLD = 0;

// Ranges are [start, end]. An entity is [start, end, label, score, direction mark].
const overlap = (a, b) => a[0] < b[1] && b[0] < a[1];
const sameExtent = (a, b) => a[0] === b[0] && a[1] === b[1];
const sameEntity = (a, b) => sameExtent(a, b) && a[2] === b[2];
const isAmong = (entity, entities) => entities.some((other) => sameEntity(entity, other));

// Rounded down, so that a score of 0.999 does not read as certainty.
function showScore(score, digits) {
  return (Math.floor(score * 10 ** digits + 1e-6) / 10 ** digits).toFixed(digits);
}

// Offsets count code points, which JavaScript's strings do not.
const charactersOf = (passage) => (passage.characters ??= Array.from(passage.text.trimEnd()));

// A passage as one list shows it, with the ranges that the list's search matches.
function viewOf(index, pattern) {
  const passage = data.passages[index];
  return { ...passage, characters: charactersOf(passage), matches: findMatches(passage.text, pattern) };
}

// The text from `start` to `end`, with the search's matches marked.
function drawText({ characters, matches }, start, end) {
  const slice = (from, to) => characters.slice(from, to).join("");
  const nodes = [];
  let position = start;
  for (const match of matches.filter((match) => overlap(match, [start, end]))) {
    const [from, to] = [Math.max(match[0], start), Math.min(match[1], end)];
    nodes.push(slice(position, from), element("span", "match", slice(from, to)));
    position = to;
  }
  return [...nodes, slice(position, end)];
}

function drawEntity(view, [start, end, label, score, direction], outcome, content = drawText(view, start, end)) {
  const tag = element("small", "", outcome === "absent" ? "missed " : "", data.labels[label]);
  if (score !== null && outcome === "wrong") {
    tag.append(element("span", "score", ` ${showScore(score, 2)}`));
  }
  const mark = element("mark", outcome, ...content, tag);
  mark.dataset.direction = direction;
  return mark;
}

// The text of a range, with `draw(entity, content)` around each entity and those inside it.
// An entity that runs out of another is drawn in two pieces.
function drawNested(view, entities, [from, to], draw) {
  const cut = (entity) => [Math.max(entity[0], from), Math.min(entity[1], to)];
  const nodes = [];
  let rest = entities;
  for (;;) {
    rest = rest.filter((entity) => from < to && overlap(entity, [from, to]));
    const first = rest.sort((a, b) => cut(a)[0] - cut(b)[0] || cut(b)[1] - cut(a)[1]).shift();
    if (!first) return [...nodes, ...drawText(view, from, to)];
    const [start, end] = cut(first);
    nodes.push(...drawText(view, from, start), draw(first, drawNested(view, rest, [start, end], draw)));
    from = end;
  }
}

// One line of text with these entities. Those that are `inFocus` are coloured as `outcome`, and the
// rest stay grey. A gold entity in focus that has no entity in its place is underlined as missed.
function drawLine(view, entities, outcome, inFocus, range) {
  const disputed = entities.filter(inFocus);
  const missed = view.layers[GOLD].filter((e) => inFocus(e) && !disputed.some((o) => overlap(o, e)));
  const draw = (entity, content) => (missed.includes(entity)
    ? element("mark", "absent", ...content)
    : drawEntity(view, entity, inFocus(entity) ? outcome : "", content));
  const shown = [...entities, ...missed].filter((entity) => overlap(entity, range));
  // An entity at the edge of the range is shown whole.
  const whole = shown.reduce(([from, to], e) => [Math.min(from, e[0]), Math.max(to, e[1])], range);
  return Object.assign(element("div", "text", ...drawNested(view, shown, whole, draw)), { dir: view.direction });
}

// The part of a long passage around the focus and the nearest match, cut at spaces if it has any.
function excerpt({ characters, matches }, focus) {
  if (characters.length < 3 * CONTEXT) return [0, characters.length];
  const distance = (match) => Math.abs(match[0] - focus[0]);
  const nearest = [...matches].sort((a, b) => distance(a) - distance(b))[0] ?? focus;
  const from = Math.max(Math.min(focus[0], nearest[0]) - CONTEXT, 0);
  const to = Math.min(Math.max(focus[1], nearest[1]) + CONTEXT, characters.length);
  const before = characters.indexOf(" ", from);
  const after = characters.lastIndexOf(" ", to);
  return [
    from > 0 && before >= 0 && before < from + 20 ? before + 1 : from,
    to < characters.length && after > to - 20 ? after : to,
  ];
}

// The gold line, above a line of the entities that `who` found.
function drawPair(view, who, found, mistake, range = excerpt(view, [mistake.start, mistake.end])) {
  const { length } = view.characters;
  const pair = element("div", "layers");
  const expander = () => {
    const button = element("button", "", "…");
    button.title = "Show the whole sentence";
    button.onclick = () => pair.replaceWith(drawPair(view, who, found, mistake, [0, length]));
    return button;
  };
  for (const [name, entities, outcome] of [["Gold", view.layers[GOLD], "gold"], [who, found, "wrong"]]) {
    const line = drawLine(view, entities, outcome, (entity) => isAmong(entity, mistake.entities), range);
    if (range[0] > 0) line.prepend(expander());
    if (range[1] < length) line.append(expander());
    pair.append(element("div", "who", name), line);
  }
  return pair;
}

function drawItem(title, kind, notes, content) {
  const details = notes.filter(Boolean).map((note) => element("small", "", note));
  const about = element("div", "about", element("b", kind, title), ...details);
  return element("li", "", about, content);
}

// A mistake that all of `models` make. Their line holds only the entities that they all found.
function drawMistake(view, mistake, models, note) {
  const [first, ...others] = models.map((model) => view.layers[model + 1]);
  const shared = first.filter((entity) => others.every((own) => isAmong(entity, own)));
  const who = others.length ? `${models.length} of ${data.names.length} models` : data.names[models[0]];
  const pair = drawPair(view, who, shared, mistake);
  const place = mistake.line && `line ${mistake.line}`;
  return drawItem(data.kinds[mistake.kind], mistake.kind, [note, place], pair);
}

// The ranges of a passage where some model differs from gold, with each layer's entities there.
function differences({ layers }) {
  const ranges = [];
  for (const [start, end] of layers.flat().sort((a, b) => a[0] - b[0])) {
    const last = ranges.at(-1);
    if (last && start < last[1]) last[1] = Math.max(last[1], end);
    else ranges.push([start, end]);
  }
  return ranges
    .map((range) => {
      const answers = layers.map((own) => own.filter((entity) => overlap(entity, range)));
      const keys = answers.map((own) => own.map((entity) => entity.slice(0, 3)).sort().join());
      const correct = keys.map((key) => key === keys[GOLD]);
      return { range, answers, correct, contested: new Set(keys.slice(1)).size > 1 };
    })
    .filter(({ correct }) => correct.includes(false));
}

// The gold entities for which a model has nothing: neither another type nor other boundaries.
function missedAmong(gold, found) {
  const wrong = found.filter((entity) => !isAmong(entity, gold));
  const misplaced = wrong.filter((entity) => !gold.some((other) => sameExtent(entity, other)));
  return gold.filter((entity) => !isAmong(entity, found)
    && !wrong.some((other) => sameExtent(entity, other))
    && !misplaced.some((other) => overlap(entity, other)));
}

// The sentence once, above a table with a row for each difference and a column for each model.
function drawAnswers(view, rows) {
  const inFocus = (entity) => rows.some((row) => overlap(entity, row.range));
  const sentence = drawLine(view, view.layers[GOLD], "gold", inFocus, [0, view.characters.length]);
  if (!rows.length) return sentence;
  const answer = ({ answers, correct }, layer) => {
    if (layer !== GOLD && correct[layer]) return [element("span", "ahead", "✓ Correct")];
    if (layer !== GOLD && !answers[layer].length) return [element("span", "behind", "Missed")];
    if (!answers[layer].length) return [element("small", "", "No entity")];
    const missed = missedAmong(answers[GOLD], answers[layer]);
    const outcome = (entity) => {
      if (layer === GOLD) return "gold";
      return missed.includes(entity) ? "absent" : isAmong(entity, answers[GOLD]) ? "" : "wrong";
    };
    const shown = [...answers[layer], ...missed];
    const range = [Math.min(...shown.map((e) => e[0])), Math.max(...shown.map((e) => e[1]))];
    const draw = (entity, content) => drawEntity(view, entity, outcome(entity), content);
    return [Object.assign(element("bdi", "", ...drawNested(view, shown, range, draw)), { dir: view.direction })];
  };
  const names = ["Gold", ...data.names];
  const drawRow = (row) => names.map((name, layer) => {
    const cell = element("td", "", ...answer(row, layer));
    cell.dataset.heading = name;
    return cell;
  });
  const table = element(
    "table",
    "answers",
    element("thead", "", element("tr", "", ...names.map((name) => element("th", "", name)))),
    element("tbody", "", ...rows.map((row) => element("tr", "", ...drawRow(row)))),
  );
  table.style.setProperty("--columns", names.length);
  return element("div", "scroll", sentence, table);
}
