// The data that page.py wrote, arranged by word.

const data = JSON.parse(byId("data").textContent);
const { sides } = data;
const manyRegions = sides.length > 2;
const ALL_REGIONS = -1;
const sideNumbers = [...sides.keys()];

// A table comes as a list for each column.
function records(columns) {
  const names = Object.keys(columns);
  return (columns[names[0]] ?? []).map((_, row) => {
    const record = {};
    for (const name of names) record[name] = columns[name][row];
    return record;
  });
}

// As the tokenisers write a word: see normalise in spelling.py.
const INVISIBLE = /(?![\u200c\u200d])\p{Default_Ignorable_Code_Point}/gu;
const dotless = ["tr", "az"].includes(data.language);
function fold(text) {
  const plain = text
    .normalize("NFC")
    .replace(/[’‘´ʼ]/g, "'")
    .replaceAll("İ", "i");
  return (dotless ? plain.replaceAll("I", "ı") : plain).replace(INVISIBLE, "").toLowerCase();
}

// An entry is all that the page knows of one word. Its `tests` has a row from each signal that tested it.
const entries = data.words.map((word, number) => ({
  word,
  folded: fold(word),
  isName: false,
  tests: {},
  skipped: {},
  senses: [],
  evidence: data.evidence[number],
}));
for (const number of data.names) entries[number].isName = true;

function readSignal({ name, method, within, table, regions, partly_mapped, shares, glossary, nulls, skipped }) {
  const signal = { name, method, within, glossary, rows: records(table) };
  const rowOf = (number) => entries[number].tests[name];
  for (const row of signal.rows) {
    Object.assign(row, { signal, entry: entries[row.word], regions: [], shares: [], histogram: nulls[row.word] });
    row.entry.tests[name] = row;
  }
  for (const region of records(regions)) rowOf(region.word).regions.push(region);
  // The regions that are significant on their own, the largest effect first.
  for (const row of signal.rows)
    row.differing = row.regions.filter((region) => region.significant).sort((a, b) => b.effect - a.effect);
  for (const share of records(shares)) rowOf(share.word).shares.push(share);
  for (const number of partly_mapped) rowOf(number).partlyMapped = true;
  for (const [reason, numbers] of Object.entries(skipped)) {
    for (const number of numbers) entries[number].skipped[name] = reason;
  }
  return signal;
}
const signals = data.signals.map(readSignal);

function readSenses({ senses, shares, rests, lines }) {
  const all = records(senses).map((sense) => ({ ...sense, shares: new Map(), lines: [] }));
  for (const sense of all) entries[sense.word].senses.push(sense);
  for (const share of records(shares)) all[share.sense].shares.set(share.side, share);
  for (const rest of records(rests)) all[rest.sense].rest = rest;
  for (const [sense, side, line] of lines) all[sense].lines.push([side, line]);
}
if (data.senses) readSenses(data.senses);

const testsOf = (entry) => Object.values(entry.tests);
const findingsOf = (entry) => testsOf(entry).filter((row) => row.significant);
const leadingRow = (entry) => findingsOf(entry)[0] ?? largest(testsOf(entry), (row) => -row.q);
const allUses = (row) => row.count + row.count_rest;

// A word's uses and units in one side, and in all the others. Null if the page does not have them.
function amounts(row, side) {
  if (side === row.side) return { uses: [row.count, row.count_rest], units: [row.units, row.units_rest] };
  const ofVariants = () => [sum(row.shares.filter((share) => share.side === side).map((share) => share.count))];
  const [uses, units] = row.signal.name === "variants" ? ofVariants() : (row.entry.evidence?.amounts[side] ?? []);
  if (uses === undefined) return null;
  return {
    uses: [uses, allUses(row) - uses],
    units: units === undefined ? null : [units, row.units + row.units_rest - units],
  };
}

const allTokens = sum(data.tokens);
function perMillion(row, side) {
  const tokens = [data.tokens[side], allTokens - data.tokens[side]];
  return amounts(row, side)?.uses.map((uses, part) => (1e6 * uses) / Math.max(tokens[part], 1));
}

// What to call one side and the rest.
const contrastNames = (side) => (manyRegions ? [sides[side], "Elsewhere"] : sides);
const partColour = (part) => `colour-${part === 0 ? "first" : manyRegions ? "rest" : "second"}`;
