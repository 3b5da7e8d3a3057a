// The index's data as linked objects, and what the page asks of them.
const data = JSON.parse(document.getElementById("data").textContent);

// After the first few hues, steps of the golden angle keep those of any number of types apart.
const HUES = [226, 28, 172, 300, 72];
const types = data.labels.map(([label, heading], number) => ({ label, heading, hue: HUES[number] ?? 137.5 * number }));

// An address holds a name's key, not its number, so a link outlives a new version of the index.
const nameByKey = new Map();
const names = data.names.map(([title, type, variants, mayBe]) => {
  const name = { title, type: types[type], variants, mayBe, count: 0, passages: [] };
  name.key = `${name.type.label}:${title}`;
  while (nameByKey.has(name.key)) name.key += "~";
  nameByKey.set(name.key, name);
  return name;
});

// A record that could not be read has a null in its place.
const documentByKey = new Map();
const documents = data.documents.filter(Boolean).map(([title, passages]) => {
  const source = { title, key: title, count: 0 };
  for (let copy = 2; documentByKey.has(source.key); copy++) source.key = `${title}~${copy}`;
  documentByKey.set(source.key, source);
  source.passages = passages.map(([text, found, column, rightToLeft]) => {
    const mentions = found.map(([name, start, end, page]) => ({ name: names[name], start, end, page }));
    const passage = { source, text, mentions, column, rightToLeft };
    source.count += mentions.length;
    for (const { name } of mentions) {
      name.count++;
      if (name.passages.at(-1) !== passage) name.passages.push(passage);
    }
    return passage;
  });
  return source;
});

const LETTERS = { "ø": "o", "ł": "l", "đ": "d", "ı": "i", "ß": "ss", "æ": "ae", "œ": "oe", "ς": "σ", "’": "'" };
const withoutCaseOrAccents = (text) => (/^[ -~]*$/.test(text) ? text.toLowerCase() : text.normalize("NFKD").toLowerCase()
  .replace(/[\u0300-\u036f]/g, "").replace(/[øłđıßæœς’]/g, (letter) => LETTERS[letter]).normalize("NFC"));

for (const entry of [...names, ...documents]) {
  const spellings = [entry.title, ...(entry.variants ?? []).map(([spelling]) => spelling)];
  entry.searchText = withoutCaseOrAccents(spellings.join(" | "));
}

// The entries that have every word of the query, in any order and in any of their spellings.
// Those in which the query begins a word come first: "ana" finds Ana Silva before Canada.
function search(entries, query) {
  const words = withoutCaseOrAccents(query).split(/[\s,]+/).map(searchPattern).filter(Boolean);
  if (!words.length) return entries;
  // Both sides are in lower case, and a pattern is quicker without the flag that ignores it.
  const patterns = words.map(({ source }) => new RegExp(source));
  const found = entries.filter(({ searchText }) => patterns.every((each) => each.test(searchText)));
  const atStart = new RegExp(`(?:^|[ ./(_-])${words[0].source}`);
  const [first, rest] = [[], []];
  for (const entry of found) (atStart.test(entry.searchText) ? first : rest).push(entry);
  return first.concat(rest);
}

function groupBy(items, keyOf) {
  const groups = new Map();
  for (const item of items) {
    const key = keyOf(item);
    if (groups.has(key)) groups.get(key).push(item);
    else groups.set(key, [item]);
  }
  return groups;
}

const mentionsOf = (name, passages) => passages.flatMap((p) => p.mentions.filter((m) => m.name === name));
const namesIn = (passages) => new Set(passages.flatMap((p) => p.mentions.map((m) => m.name)));

// The names that share a document with this one. Those that share the most sentences come first.
function companionsOf(name) {
  const shared = new Map();
  for (const [source, passages] of groupBy(name.passages, (passage) => passage.source)) {
    for (const other of namesIn(source.passages)) {
      if (!shared.has(other)) shared.set(other, { name: other, sentences: 0, documents: 0 });
      shared.get(other).documents++;
    }
    for (const passage of passages) for (const other of namesIn([passage])) shared.get(other).sentences++;
  }
  shared.delete(name);
  return [...shared.values()].sort(
    (a, b) => b.sentences - a.sentences || b.documents - a.documents || b.name.count - a.name.count,
  );
}
