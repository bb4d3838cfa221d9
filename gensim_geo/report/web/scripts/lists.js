// The lists that the reader chooses among, and which of their rows a filter keeps.

const ABOUT = {
  meaning: ["Meanings", "Words that differ even outside names and fixed phrases, and by more than words like them do."],
  phrase: ["Phrases", "Words whose difference a fixed phrase accounts for."],
  name: ["Names", "Words whose difference a name accounts for."],
  context: ["Context", "Words whose surroundings differ, most likely by topic or style."],
  usage: ["Usage", "Words whose surroundings differ. That can be a sense, but also an idiom, a name or a topic."],
  frequency: ["Frequency", "Words that one region uses more than another."],
  grammar: ["Grammar", "Words whose parts of speech differ."],
  variants: [
    "Variants",
    "The sets of variants that were tested, for how their uses divide. Those in grey are not shown to differ.",
  ],
  any: ["All findings", "Every word that differs in any way."],
  all: ["All tested", "Every word that was tested. One that is not listed may still differ."],
};

// A list has the rows of one `signal`, or else it has none and mixes them.
function makeList(name, signal, rows) {
  const [title, about] = ABOUT[name];
  return { name, title, about, signal, rows };
}

function listsOf(signal) {
  const listed = signal.rows.filter((row) => row.significant);
  if (signal.name === "variants") return [makeList(signal.name, signal, signal.rows)];
  if (!listed.some((row) => row.kind)) return [makeList(signal.name, signal, listed)];
  return KINDS.map((kind) =>
    makeList(
      kind,
      signal,
      listed.filter((row) => row.kind === kind),
    ),
  );
}

const everyWord = makeList("all", null, entries.map(leadingRow));
const ownLists = signals.flatMap(listsOf);
const lists = [
  ...ownLists,
  ...(ownLists.length > 1
    ? [
        makeList(
          "any",
          null,
          everyWord.rows.filter((row) => row.significant),
        ),
      ]
    : []),
  everyWord,
];

// With two regions, only frequency has a direction to choose by.
const choosesRegions = (list) => (manyRegions ? list !== everyWord : list.name === "frequency");

function rowsOf(list, { region, hideNames }) {
  const kept = list.rows.filter((row) => !(hideNames && row.entry.isName && list.name !== "name"));
  if (region === null || !choosesRegions(list)) return kept;
  const there = (row) => belongsTo(row, region);
  if (!list.signal) return kept.map((row) => findingsOf(row.entry).find(there)).filter(Boolean);
  if (list.name !== "frequency" || !manyRegions) return kept.filter(there);
  const lead = (row) => direction(row, focusOf(row, region)) * focusOf(row, region).effect;
  return kept.filter(there).sort((a, b) => lead(b) - lead(a));
}
