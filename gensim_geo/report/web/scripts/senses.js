// A word's senses: the finding in words, each region's shares, and what each sense is like.

const quotation = ([left, word, right], side) =>
  html(
    "blockquote",
    { dir: "auto" },
    left,
    html("mark", {}, word),
    right,
    side !== undefined && ["\u00a0", html("cite", {}, sides[side])],
  );

const wordList = (title, words) =>
  Boolean(words?.length) && html("div", {}, html("dt", {}, title), html("dd", { dir: "auto" }, words));

// The sense whose share differs most, and then the one that differs most the other way, unless that is its mirror.
function sensesAnswer(row, { side, claimed }) {
  const [senses, first] = [categoriesOf(row), tellingCategory(row, side)];
  if (!first) return "Its uses do not fall into separate senses.";
  if (!claimed)
    return `No single region is shown to differ. Here ${sides[side]} is set against the rest as an illustration.`;
  const shares = (sense) =>
    sharesIn(row, sense, [side]).map((found) => html("b", {}, found ? shareText(found) : "none"));
  const second = largest(senses, (sense) => -shareGap(row, sense, side) * shareGap(row, first, side));
  const [here, there] = manyRegions ? [`in ${sides[side]}`, "elsewhere"] : sides.map((name) => `in ${name}`);
  const [inside, outside] = shares(first);
  const opening = [`${quoted(first.label)} makes up `, inside, ` of the uses ${here}, and `, outside, ` ${there}.`];
  if (senses.length === 2 || second === first) return opening;
  return [
    opening,
    html("br", {}),
    `${quoted(second.label)} makes up `,
    shares(second)[0],
    " and ",
    shares(second)[1],
    ".",
  ];
}

function senseCard(row, sense) {
  const amount = html("small", {}, `${counted(sense.uses, "use")} by ${counted(sense.units, data.unit)}`);
  const heading = html("h4", { dir: "auto" }, categoryName(row, sense), " ", amount);
  const words = html(
    "dl",
    {},
    wordList("Could be replaced by", sense.substitutes),
    wordList("Occurs with", sense.keywords),
  );
  const quotes = sense.lines.map(([side, line]) => quotation(line, side));
  return html("li", {}, heading, words, quotes);
}

// Senses belong to the test of usage. A report without one shows them for another test's region.
function sensesSection(entry, chosen) {
  const row = entry.tests.usage ?? { ...leadingRow(entry), signal: { name: "usage" }, categories: entry.senses };
  const focus = focusOf(row, chosen);
  const answer = html("p", { class: "answer" }, sensesAnswer(row, focus));
  const cards = entry.senses.map((sense) => senseCard(row, sense));
  return html("section", { class: "senses" }, answer, sharesFigure(row, focus.side), html("ol", {}, cards));
}
