// The evidence that opens under a word's row.

const MOST_RANDOM_QUOTES = 3;
const NO_EVIDENCE = { contrasts: {}, neighbours: {}, random: [] };

function summary(entry, tests, chosen) {
  const tested = tests.map((row) => {
    const { heading, q, text } = verdict(row, chosen);
    return html(
      "li",
      { class: `${row.signal.name} ${row.significant ? "listed" : ""}` },
      html("b", {}, heading),
      ` (${q}). `,
      text,
    );
  });
  const untested = Object.entries(entry.skipped).map(([name, reason]) =>
    html("li", { class: name }, html("b", {}, `${capital(name)}: not tested`), `, as ${reason}.`),
  );
  const link = new URL(`#${new URLSearchParams({ word: entry.word })}`, location.href).href;
  const copyLink = toolButton("Copy link", entry.word, () => copy("a link to this word", { "text/plain": link }));
  const heading = html("h3", { class: "unseen" }, `Evidence for ${entry.word}`);
  return html("div", { class: "summary" }, heading, html("ul", { class: "verdicts" }, tested, untested), copyLink);
}

// Part 0 is the side itself, and part 1 the other side or all the rest.
function panel(row, side, part) {
  const { contrasts, neighbours, random } = row.entry.evidence ?? NO_EVIDENCE;
  const { uses, units } = amounts(row, side);
  const amount = html("small", {}, counted(uses[part], "use"), units && ` by ${counted(units[part], data.unit)}`);
  const heading = html("h4", {}, contrastNames(side)[part], " ", amount);

  const contrast = contrasts[side]?.[part];
  const own = part === 0 ? neighbours[side] : manyRegions ? undefined : neighbours[1];
  const words = html(
    "dl",
    {},
    wordList("Similar words", own?.join(", ")),
    part === 1 && wordList("Similar words, in all regions", neighbours[ALL_REGIONS]?.join(", ")),
    wordList("Telling words nearby", contrast?.contexts.join(", ")),
  );

  const drawn = random.filter(([from]) => (from === side) === (part === 0)).slice(-MOST_RANDOM_QUOTES);
  const quotes = contrast
    ? contrast.picked.map((line) => quotation(line))
    : drawn.map(([from, line]) => quotation(line, manyRegions && part === 1 ? from : undefined));
  const how = html("h5", {}, contrast ? "Sentences picked to show the difference" : "Sentences drawn at random");
  return html("section", { class: `panel ${partColour(part)}` }, heading, words, quotes.length > 0 && how, quotes);
}

// `row` is the test that the table's row shows, so the evidence opens on the region that the row names.
function wordEvidence(row, chosen) {
  const { entry } = row;
  const sideFor = (test) => focusOf(test, chosen).side;
  const side = sideFor(row);
  const tests = [row, ...testsOf(entry).filter((test) => test !== row)];
  const senses = entry.senses.length > 0 && sensesSection(entry, chosen);
  const sensesFirst = row.signal.name === "usage";

  const maps = tests.filter((test) => test.regions.length).map((test) => mapFigure(test, sideFor(test)));
  const shares = tests.filter((test) => test.shares.length).map((test) => sharesFigure(test, sideFor(test)));
  const panels = html("div", { class: "panels" }, panel(row, side, 0), panel(row, side, 1));
  const layout = maps.length + shares.length === 1 ? "beside" : "stacked";
  const charts = [rateFigure(row, side), tests.filter((test) => test.histogram).map(nullFigure)];

  return html(
    "div",
    { class: "evidence" },
    summary(entry, tests, chosen),
    manyRegions &&
      !row.significant &&
      hint(`Below is ${sides[side]}, which is furthest from the rest but not shown to differ.`),
    sensesFirst && senses,
    html("div", { class: layout }, html("div", { class: "figures" }, maps, shares), panels),
    !sensesFirst && senses,
    html("div", { class: "figures" }, charts),
    !entry.evidence &&
      hint("Only listed words have more evidence here. Try ", html("code", {}, "gensim-geo explain"), "."),
  );
}
