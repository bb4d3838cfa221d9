// The evidence that opens under a word's row.

const quotation = ([left, word, right], side) =>
  html(
    "blockquote",
    { dir: "auto" },
    left,
    html("mark", {}, word),
    right,
    side !== undefined && [" ", html("cite", {}, sides[side])],
  );

const wordList = (title, words) =>
  Boolean(words?.length) && html("div", {}, html("dt", {}, title), html("dd", { dir: "auto" }, words));

function verdicts(entry, first, chosen) {
  const rows = [first, ...testsOf(entry).filter((row) => row !== first)];
  const tested = rows.map((row) => {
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
  return html("ul", { class: "verdicts" }, tested, untested);
}

// The finding in one sentence.
function sensesAnswer(row, { side, claimed }) {
  if (!claimed)
    return html(
      "p",
      { class: "answer" },
      `No single region is shown to differ. Here ${sides[side]} is set against the rest as an illustration.`,
    );
  const sense = tellingCategory(row, side);
  if (!sense) return html("p", { class: "answer" }, "Its uses do not fall into separate senses.");
  const [inside, outside] = sharesIn(row, sense, [side]).map((found) =>
    html("b", {}, found ? shareText(found) : "none"),
  );
  const names = manyRegions ? [`in ${sides[side]}`, "elsewhere"] : sides.map((name) => `in ${name}`);
  return html(
    "p",
    { class: "answer" },
    `The ${sense.kind} ${quoted(sense.label)} makes up `,
    inside,
    ` of the uses ${names[0]}, and `,
    outside,
    ` ${names[1]}.`,
  );
}

function sensesSection(row, focus) {
  const cards = row.entry.senses.map((sense) =>
    html(
      "li",
      {},
      html(
        "h4",
        { dir: "auto" },
        categoryName(row, sense),
        " ",
        html("small", {}, `${counted(sense.uses, "use")} by ${counted(sense.units, data.unit)}`),
      ),
      html("dl", {}, wordList("Could be replaced by", sense.substitutes), wordList("Occurs with", sense.keywords)),
      sense.lines.map(([from, line]) => quotation(line, from)),
    ),
  );
  return html(
    "section",
    { class: "senses" },
    sensesAnswer(row, focus),
    sharesFigure(row, focus.side),
    html("ol", {}, cards),
  );
}

// One region beside the other, or beside all the rest.
function contrastSection(row, side) {
  const { contrasts, neighbours, random } = row.entry.evidence ?? { contrasts: {}, neighbours: {}, random: [] };
  const { uses, units } = amounts(row, side);
  const panels = contrastNames(side).map((name, part) => {
    const contrast = contrasts[side]?.[part];
    const near = part === 0 ? neighbours[side] : (!manyRegions && neighbours[1]) || neighbours[ALL_REGIONS];
    const pooled = part === 1 && near === neighbours[ALL_REGIONS];
    const drawn = random.filter(([from]) => (from === side) === (part === 0)).slice(-3);
    const quotes = contrast
      ? contrast.picked.map((line) => quotation(line))
      : drawn.map(([from, line]) => quotation(line, manyRegions && part ? from : undefined));
    return html(
      "section",
      { class: `panel ${partColour(part)}` },
      html(
        "h4",
        {},
        name,
        " ",
        html("small", {}, counted(uses[part], "use"), units && ` by ${counted(units[part], data.unit)}`),
      ),
      html(
        "dl",
        {},
        wordList(pooled ? "Similar words, in all regions" : "Similar words", near?.join(", ")),
        wordList("Telling words nearby", contrast?.contexts.join(", ")),
      ),
      quotes.length > 0 &&
        html("h5", {}, contrast ? "Sentences picked to show the difference" : "Sentences drawn at random"),
      quotes,
    );
  });
  return html("div", { class: "panels" }, panels);
}

// `row` is the test that the table's row shows, so the evidence opens on the region that the row names.
function wordEvidence(row, chosen) {
  const { entry } = row;
  const sideFor = (test) => focusOf(test, chosen).side;
  const tests = [row, ...testsOf(entry).filter((test) => test !== row)];
  const { usage } = entry.tests;
  const senses = entry.senses.length > 0 && usage && sensesSection(usage, focusOf(usage, chosen));
  const maps = tests.filter((test) => test.regions.length).map((test) => mapFigure(test, sideFor(test)));
  const shares = tests.filter((test) => test.shares.length).map((test) => sharesFigure(test, sideFor(test)));
  const link = new URL(`#${new URLSearchParams({ word: entry.word })}`, location.href).href;
  const more =
    !entry.evidence &&
    hint(
      "This page holds evidence for the listed words. For this one, run ",
      html("code", {}, "gensim-geo explain"),
      ".",
    );
  return html(
    "div",
    { class: "evidence" },
    html(
      "div",
      { class: "summary" },
      html("h3", { class: "unseen" }, `Evidence for ${entry.word}`),
      verdicts(entry, row, chosen),
      toolButton("Copy link", entry.word, () => copy("a link to this word", { "text/plain": link })),
    ),
    row === usage && senses,
    html(
      "div",
      { class: maps.length + shares.length === 1 ? "beside" : "stacked" },
      html("div", { class: "figures" }, maps, shares),
      contrastSection(row, sideFor(row)),
    ),
    row !== usage && senses,
    html(
      "div",
      { class: "figures" },
      rateFigure(row, sideFor(row)),
      tests.filter((test) => test.histogram).map(nullFigure),
    ),
    more,
  );
}
