// The columns of the word table. Those of one list all come from one test. Beside what export.js asks of a column, it
// may have a `cell(row)` to show, be `wide` (left out on a narrow screen), or sort `rising` first.
//
// `focus(row)` gives the figures of the region that the row names, and nothing if it names none.

const WIDE = { wide: true };
const partNames = manyRegions ? ["there", "elsewhere"] : sides.map((side) => `in ${side}`);
const wordColumn = textColumn("Word", (row) => row.entry.word);
const allUsesColumn = (settings) => numberColumn("Uses in all", allUses, whole, settings);
const qColumn = (title, value, more = []) => numberColumn(title, value, chance, { ...WIDE, rising: true, more });
const meaningColumn = (more = []) =>
  numberColumn("Meaning score", (row) => row.entry.tests.usage?.meaning_score, decimal, { ...WIDE, more });

function effectColumn(focus) {
  const more = boundColumns("Effect", "effect", focus);
  return numberColumn(manyRegions ? "Effect there" : "Effect", (row) => focus(row)?.effect, decimal, { ...WIDE, more });
}

function regionColumn(focus) {
  const others = (row) => row.differing.filter(({ side }) => side !== focus(row)?.side).map(({ side }) => sides[side]);
  function cell(row) {
    if (row.significant && !testedByRegion(row)) return html("small", {}, `furthest: ${sides[row.side]}`);
    if (!focus(row)) return html("small", {}, "no single region");
    const also = others(row).length > 2 ? `${others(row).length} more` : others(row).join(", ");
    return [html("span", { class: "place" }, sides[focus(row).side]), also && [" ", html("small", {}, `and ${also}`)]];
  }
  const more = [{ title: "Also differs in", value: (row) => others(row).join("; ") || null }];
  return textColumn("Region", (row) => focus(row) && sides[focus(row).side], { cell, more });
}

// The sense, tag or variant that differs most, and its share on each side.
function shareColumns(noun, focus) {
  const category = (row) => focus(row) && tellingCategory(row, focus(row).side);
  const name = (row) => category(row) && categoryName(row, category(row));
  const number = (row) => categoriesOf(row).length > 0 && html("small", {}, counted(categoriesOf(row).length, noun));
  function shareColumn(where, part) {
    const found = (row) => category(row) && sharesIn(row, category(row), [focus(row).side])[part];
    const meter = (share) => html("span", { class: `meter ${partColour(part)}`, style: `--share:${percent(share)}` });
    return {
      title: `Share ${where}`,
      value: (row) => found(row)?.share,
      text: (row) => shareText(found(row)),
      cell: (row) => found(row) && [percent(found(row).share), meter(found(row).share)],
      more: noun === "sense" ? boundColumns(`Share ${where}`, "share", found) : [],
    };
  }
  const cell = (row) => name(row) ?? number(row);
  return [textColumn(`${capital(noun)} that differs most`, name, { cell }), partNames.map(shareColumn)];
}

function frequencyColumns(focus) {
  const sign = (row) => (manyRegions ? direction(row, focus(row)) : 1);
  const effect = effectColumn(focus);
  const ratio = {
    title: manyRegions ? "Rate there" : "Ratio",
    value: (row) => focus(row) && Number((2 ** (sign(row) * focus(row).effect)).toPrecision(4)),
    text: (row) => times(focus(row).effect) + (manyRegions ? ` ${moreOrLess(row, focus(row))}` : ""),
    more: [effect, ...effect.more],
  };
  const rates = partNames.map((where, part) =>
    numberColumn(`Per million ${where}`, (row) => focus(row) && perMillion(row, focus(row).side)[part], rate, WIDE),
  );
  return [!manyRegions && textColumn("More in", (row) => sides[commonerSide(row)]), ratio, rates];
}

// What the difference is, in the best terms that this list has.
function descriptionColumns(list, focus) {
  if (list.name === "phrase" || list.name === "name") return textColumn(capital(list.name), (row) => row.phrase);
  if (list.rows.some((row) => row.entry.senses.length)) return shareColumns("sense", focus);
  const nearby = (row, part) => row.entry.evidence?.contrasts[focus(row)?.side]?.[part].contexts.slice(0, 3).join(", ");
  return partNames.map((where, part) =>
    textColumn(`Near it ${where}`, (row) => nearby(row, part), { wide: manyRegions && part === 1 }),
  );
}

function signalColumns(list, focus) {
  const effect = effectColumn(focus);
  if (list.signal.name === "frequency") return frequencyColumns(focus);
  if (list.signal.name === "grammar") return [shareColumns("tag", focus), effect];
  if (list.signal.name === "variants") return [shareColumns("variant", focus), effect];
  return [descriptionColumns(list, focus), list.name === "meaning" ? meaningColumn([effect, ...effect.more]) : effect];
}

function ownColumns(list, region) {
  const focus = (row) => (focusOf(row, region).claimed ? focusOf(row, region) : undefined);
  const { within } = list.signal;
  const holds = (row) => (row.significant ? ["no", "yes"][row.holds] : null);
  const shared = [signalColumns(list, focus), within && textColumn(`Holds by ${within}`, holds, WIDE)];
  const uses = partNames.map((where, part) =>
    numberColumn(`Uses ${where}`, (row) => focus(row) && amounts(row, focus(row).side).uses[part], whole, WIDE),
  );
  if (!manyRegions) return [shared, qColumn("q", (row) => row.q), uses];
  const q = qColumn("q, all regions", (row) => row.q, [{ title: "q there", value: (row) => focus(row)?.q }]);
  return [regionColumn(focus), shared, q, uses[0], allUsesColumn(WIDE)];
}

// For a list with words from several tests.
function mixedColumns(region) {
  const findings = (row) => findingsOf(row.entry).map((test) => findingName(test, region));
  const uses = partNames.map((where, part) =>
    numberColumn(`Uses ${where}`, (row) => amounts(row, 0).uses[part], whole),
  );
  return [
    textColumn("Differs in", (row) => findings(row).join(", ") || null),
    "meaning_score" in signals[0].rows[0] && meaningColumn(),
    signals.map(({ name }) => qColumn(`${capital(name)} q`, (row) => row.entry.tests[name]?.q)),
    manyRegions ? allUsesColumn() : uses,
  ];
}

function columnsOf(list, region) {
  return [wordColumn, list.signal ? ownColumns(list, region) : mixedColumns(region)].flat(Infinity).filter(Boolean);
}
