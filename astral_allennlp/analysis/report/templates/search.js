// A search ignores case, and need not know how the text was tokenised: "Ana's" finds "Ana 's".
// But a word of the search never runs across a gap between words: "ISIS" does not find "this is".

// Any letter or digit of a script that is written with spaces between its words.
const WORD_CHARACTER =
  /(?![\p{scx=Han}\p{scx=Hiragana}\p{scx=Katakana}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}])[\p{L}\p{M}\p{N}]/u;

// Marks that keyboards, word processors and tokenisers put for one another.
const ALIKE = [["'", "’", "‘", "ʼ", "`", "´"], ['"', "“", "”", "„", "«", "»", "``", "''"], ["-", "‐", "‑", "–", "—", "−"], ["…", "..."]];

// A regular expression for any way in which a text may spell the character.
function spellingsOf(character) {
  const spellings = ALIKE.find((marks) => marks.includes(character)) ?? [character, character.normalize("NFD")];
  return `(?:${[...new Set(spellings)].map((each) => each.replace(/[$()*+./?[\\\]^{|}]/g, "\\$&")).join("|")})`;
}

// The regular expression for what was typed, or null if that is blank.
function searchPattern(typed) {
  const query = typed.normalize("NFC").replaceAll("ʼ", "'");
  let source = "";
  let previous = "";
  for (const { 1: space, 2: character, index } of query.matchAll(/(\s*)(\S)/gu)) {
    const betweenLetters = WORD_CHARACTER.test(previous) && WORD_CHARACTER.test(character);
    // English corpora write "didn't" as "did n't".
    const atContraction = /^n['’]t/i.test(query.slice(index));
    if (betweenLetters && !atContraction) source += space ? "\\s+" : "";
    else if (previous) source += "\\s*";
    source += spellingsOf(character);
    previous = character;
  }
  return source ? new RegExp(source, "giu") : null;
}

// The [start, end] of each match, in code points.
function findMatches(text, pattern) {
  const ranges = [];
  let [units, points] = [0, 0];
  for (const { 0: found, index } of pattern ? text.matchAll(pattern) : []) {
    const start = points + Array.from(text.slice(units, index)).length;
    [units, points] = [index + found.length, start + Array.from(found).length];
    ranges.push([start, points]);
  }
  return ranges;
}
