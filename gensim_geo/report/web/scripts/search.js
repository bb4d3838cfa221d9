// Searching every tested word, and saying what became of the word that was typed.

const searchKey = (text) => fold(text.trim()).replace(/\s+/g, "_"); // as joined phrases are written
const entryOf = (word) =>
  entries.find((entry) => entry.word === word) ?? entries.find((entry) => entry.folded === searchKey(word));

// The word itself comes first, and then the words that start with it.
function matchingRows(text) {
  const key = searchKey(text);
  const spelling = (row) => row.entry.folded.replaceAll(" ", "_");
  const closeness = (row) => (spelling(row) === key) + spelling(row).startsWith(key);
  return everyWord.rows.filter((row) => spelling(row).includes(key)).sort((a, b) => closeness(b) - closeness(a));
}

function crc32(text) {
  let crc = -1;
  for (const byte of new TextEncoder().encode(text)) {
    crc ^= byte;
    for (let bit = 0; bit < 8; bit++) crc = (crc >>> 1) ^ (crc & 1 ? 0xedb88320 : 0);
  }
  return ~crc >>> 0;
}

// The page has only checksums of the words that have no row; untested.py says why.
function untestedGroup(key) {
  const checksum = crc32(key);
  return data.untested.groups.find((group) => {
    group.numbers ??= new Uint32Array(Uint8Array.from(atob(group.checksums), (byte) => byte.charCodeAt(0)).buffer);
    return group.numbers.includes(checksum);
  });
}

function whyNoRow(text) {
  const [word, key] = [quoted(text.trim()), searchKey(text)];
  const group = untestedGroup(key);
  if (group?.uses === 0) return `${word} occurs only outside the regions compared.`;
  if (group?.reason) return `${word} (${counted(group.uses, "use")}) was not tested: ${group.reason}.`;
  if (group)
    return `${word} (${counted(group.uses, "use")}) was tested, and no difference was shown. Its figures are in the CSV files.`;
  if (new RegExp(data.untested.unrecorded).test(key))
    return `${word} has no row here. The page keeps no record of rare numbers, handles or addresses.`;
  if (/\s/.test(text.trim())) return `${word} was not tested as one word. Search for one of its words.`;
  if (data.untested.forgotten !== null)
    return `${word} was not tested: if it occurs at all, it has at most ${counted(data.untested.forgotten, "use")}.`;
  return `${word} does not occur as a word in this corpus.`;
}

function searchAnswer(text, hideNames) {
  const entry = entryOf(text.trim());
  if (!entry) return whyNoRow(text);
  const found = findingsOf(entry).map((row) => (row.kind === "meaning" ? "meaning" : row.signal.name));
  const outcome = found.length ? `differs in ${listing(found)}` : "was tested, and no difference was shown";
  return `${quoted(entry.word)} ${outcome}${hideNames && entry.isName ? ", but is hidden as a name" : ""}.`;
}
