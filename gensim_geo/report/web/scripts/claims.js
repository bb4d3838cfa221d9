// What the page claims about a word, and for which region. The table, the sentences and the maps all ask here.

const testedByRegion = (row) => row.regions.length > 0 || Boolean(row.partlyMapped);

// The figures that stand for a row: those of the chosen region if it differs, or else of the first that does.
// Where none does, they are those of the region furthest from the rest, and nothing is `claimed` for it.
function focusOf(row, chosen) {
  const region = row.differing.find(({ side }) => side === chosen) ?? row.differing[0];
  if (region) return { ...region, claimed: true };
  return { ...row, claimed: !manyRegions };
}

// For frequency: 1 if the region uses the word more than the rest do, and -1 if less.
function direction(row, { side, log_ratio, score }) {
  if ((log_ratio ?? score) != null) return (log_ratio ?? score) < 0 ? -1 : 1;
  const [inside, outside] = perMillion(row, side);
  return inside >= outside ? 1 : -1;
}

const moreOrLess = (row, region) => (direction(row, region) > 0 ? "more" : "less");
const commonerSide = (row) => (direction(row, row) > 0 ? 0 : 1);

// Whether choosing a region keeps this row. A word that was not tested by region goes with its furthest one.
function belongsTo(row, side) {
  if (!manyRegions) return row.signal.name === "frequency" && commonerSide(row) === side;
  if (!testedByRegion(row)) return Boolean(row.significant) && row.side === side;
  return row.differing.some((region) => region.side === side);
}

const KINDS = ["meaning", "phrase", "name", "context"];

// Such as "meaning", or "frequency (HI)".
function findingName(row, chosen) {
  const focus = focusOf(row, chosen);
  return `${row.kind ?? row.signal.name}${manyRegions && focus.claimed ? ` (${sides[focus.side]})` : ""}`;
}

function sizeText(row, region) {
  const frequency = row.signal.name === "frequency";
  const format = frequency ? (effect) => times(Math.max(effect, 0)) : decimal;
  const interval = region.effect_low == null ? "" : ` (${format(region.effect_low)} to ${format(region.effect_high)})`;
  if (region.effect === null) return "effect unknown";
  if (!frequency) return `effect ${decimal(region.effect)}${interval}`;
  if (!manyRegions) return `${times(region.effect)}${interval} as frequent in ${sides[commonerSide(row)]}`;
  return `${times(region.effect)}${interval} ${moreOrLess(row, region)} frequent than elsewhere`;
}

function othersText(row, others) {
  const sentence = (opening, regions) =>
    regions.length ? ` ${opening} ${listing(regions.map(({ side }) => sides[side]))}.` : "";
  if (row.signal.name !== "frequency") return sentence("It also differs in", others);
  const leaning = (way) => others.filter((region) => moreOrLess(row, region) === way);
  return ["more", "less"].map((way) => sentence(`It is ${way} frequent in`, leaning(way))).join("");
}

function whereText(row, chosen) {
  const focus = focusOf(row, chosen);
  if (focus.claimed) {
    const also = othersText(
      row,
      row.differing.filter(({ side }) => side !== focus.side),
    );
    return `In ${sides[focus.side]}: ${sizeText(row, focus)}, ${qText(focus.q)}.${also}`;
  }
  const why = testedByRegion(row)
    ? "No single region is significant on its own."
    : "The regions were not tested one by one.";
  return `${why} ${sides[focus.side]} comes nearest: ${sizeText(row, focus)}.`;
}

function kindText({ kind, phrase }) {
  if (kind === "meaning") return "Its meaning differs, even outside names and fixed phrases.";
  if (kind === "context") return "The difference is one of topic or style, as far as the test can tell.";
  return `A ${kind} accounts for it${phrase ? `: ${quoted(phrase)}` : ""}.`;
}

function holdsText({ holds, q_within, signal }) {
  const q = q_within === null ? "" : ` (${qText(q_within)})`;
  return `It ${holds ? "holds" : "is not shown to hold"} within each ${signal.within}${q}.`;
}

// A heading and a few sentences on one test of one word.
function verdict(row, chosen) {
  const differs = manyRegions ? "varies between regions" : "differs";
  const there = manyRegions ? ` in ${sides[row.side]}` : "";
  const sentences = [
    row.kind && kindText(row),
    manyRegions ? row.significant && whereText(row, chosen) : `${capital(sizeText(row, row))}.`,
    row.meaning_score != null && `Meaning score ${decimal(row.meaning_score)}${there}.`,
    row.significant && row.signal.within && holdsText(row),
    row.signal.name === "usage" && row.score != null && `Cosine distance ${decimal(row.score)}${there}.`,
  ];
  return {
    heading: `${capital(row.signal.name)}: ${row.significant ? differs : "no difference shown"}`,
    q: qText(row.q),
    text: sentences.filter(Boolean).join(" "),
  };
}
