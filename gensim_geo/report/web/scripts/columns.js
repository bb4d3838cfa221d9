// The columns of the word table. Those of one list all come from one test, and with many regions from the region
// that the row names. Beside what export.js asks of a column, it may have a `cell(row)` to show, be `wide` (left out on
// a narrow screen), or sort `rising` first.

const WIDE = { wide: true };
const wordColumn = textColumn("Word", (row) => row.entry.word);
const qColumn = (title, value, settings) => numberColumn(title, value, chance, { rising: true, ...settings });

function regionColumn(focus) {
  const others = (row) => row.differing.filter(({ side }) => side !== focus(row)?.side).map(({ side }) => sides[side]);
  const cell = (row) => {
    const tested = testedByRegion(row) || !row.significant;
    if (!focus(row)) return html("small", {}, tested ? "no single region" : `furthest: ${sides[row.side]}`);
    const also = others(row).length > 2 ? `${others(row).length} more` : others(row).join(", ");
    return [html("span", { class: "place" }, sides[focus(row).side]), also && [" ", html("small", {}, `and ${also}`)]];
  };
  const more = [{ title: "Also differs in", value: (row) => others(row).join("; ") || null }];
  return textColumn("Region", (row) => focus(row) && sides[focus(row).side], { cell, more });
}

const partNames = manyRegions ? ["there", "elsewhere"] : sides.map((side) => `in ${side}`);

// The sense, tag or variant that differs most, and its share on each side.
function shareColumns(title, focus) {
  const category = (row) => focus(row) && tellingCategory(row, focus(row).side);
  const shares = partNames.map((where, part) => {
    const found = (row) => category(row) && sharesIn(row, category(row), [focus(row).side])[part];
    const meter = (row) => html("span", { class: `meter ${partColour(part)}`, style: `--share:${percent(found(row).share)}` });
    return {
      title: `Share ${where}`,
      value: (row) => found(row)?.share,
      text: (row) => shareText(found(row)),
      cell: (row) => found(row) && [percent(found(row).share), meter(row)],
      more: title.startsWith("Sense") ? ["low", "high"].map((end) => ({ title: `Share ${where}, ${end}`, value: (row) => found(row)?.[`share_${end}`] })) : [],
    };
  });
  const senses = (row) => (row.signal.name === "usage" ? row.entry.senses.length : 0);
  const cell = (row) => (category(row) ? categoryName(row, category(row)) : senses(row) > 0 && html("small", {}, `${counted(senses(row), "sense")} found`));
  return [textColumn(title, (row) => category(row) && categoryName(row, category(row)), { cell }), ...shares];
}

const effectBounds = (focus) => ["low", "high"].map((end) => ({ title: `Effect, ${end}`, value: (row) => focus(row)?.[`effect_${end}`] }));
const effectColumn = (focus, settings) =>
  numberColumn(manyRegions ? "Effect there" : "Effect", (row) => focus(row)?.effect, decimal, { more: effectBounds(focus), ...settings });

function frequencyColumns(focus) {
  const sign = (row) => (manyRegions ? direction(row, focus(row)) : 1);
  const ratio = {
    title: manyRegions ? "Rate there" : "Ratio",
    value: (row) => focus(row) && Number((2 ** (sign(row) * focus(row).effect)).toPrecision(4)),
    text: (row) => times(focus(row).effect) + (manyRegions ? ` ${moreOrLess(row, focus(row))}` : ""),
    more: [effectColumn(focus), ...effectBounds(focus)],
  };
  const rates = partNames.map((where, part) =>
    numberColumn(`Per million ${where}`, (row) => focus(row) && perMillion(row, focus(row).side)[part], rate, WIDE));
  return [!manyRegions && textColumn("More in", (row) => sides[commonerSide(row)]), ratio, ...rates];
}

function usageColumns(list, focus) {
  const has = (name) => list.rows.some((row) => row[name] != null);
  const withSenses = list.rows.some((row) => row.entry.senses.length);
  const nearby = (row) => row.entry.evidence?.contrasts[focus(row)?.side]?.[0].contexts.slice(0, 4).join(", ");
  const scored = has("meaning_score");
  return [
    withSenses ? shareColumns("Sense that differs most", focus)
      : has("phrase") ? textColumn(list.name === "name" ? "Name" : "Phrase", (row) => row.phrase)
      : textColumn(`Telling words ${partNames[0]}`, nearby),
    scored && numberColumn("Meaning score", (row) => row.meaning_score, decimal, { ...WIDE, more: [effectColumn(focus), ...effectBounds(focus)] }),
    !scored && effectColumn(focus, WIDE),
    has("holds") && textColumn(`Holds by ${data.within ?? "stratum"}`, (row) => (row.holds == null ? null : row.holds ? "yes" : "no"), WIDE),
  ];
}

function mixedColumns(region) {
  const differs = (row) => findingsOf(row.entry).map((test) => findingName(test, region)).join(", ");
  const scored = signals[0].rows[0].meaning_score !== undefined;
  const uses = manyRegions ? [numberColumn("Uses in all", allUses, whole)]
    : partNames.map((where, part) => numberColumn(`Uses ${where}`, (row) => amounts(row, 0).uses[part], whole));
  return [
    textColumn("Differs in", (row) => differs(row) || null),
    scored && numberColumn("Meaning score", (row) => row.entry.tests.usage?.meaning_score, decimal, WIDE),
    signals.map(({ name }) => qColumn(`${capital(name)} q`, (row) => row.entry.tests[name]?.q, WIDE)),
    uses,
  ];
}

function columnsOf(list, region) {
  if (!list.signal) return [wordColumn, mixedColumns(region)].flat(Infinity).filter(Boolean);
  // A row gives one region's figures only where it names that region.
  const focus = (row) => (focusOf(row, region).claimed ? focusOf(row, region) : undefined);
  const own = {
    usage: () => usageColumns(list, focus),
    frequency: () => frequencyColumns(focus),
    grammar: () => [shareColumns("Tag that differs most", focus), effectColumn(focus, WIDE)],
    variants: () => [shareColumns("Variant that differs most", focus), effectColumn(focus, WIDE)],
  }[list.signal.name]();
  const usesThere = (where, part) => numberColumn(`Uses ${where}`, (row) => focus(row) && amounts(row, focus(row).side).uses[part], whole, WIDE);
  const regionQ = { title: "q there", value: (row) => focus(row)?.q };
  const columns = manyRegions
    ? [regionColumn(focus), own, qColumn("q, all regions", (row) => row.q, { ...WIDE, more: [regionQ] }), usesThere("there", 0), numberColumn("Uses in all", allUses, whole, WIDE)]
    : [own, qColumn("q", (row) => row.q, WIDE), partNames.map(usesThere)];
  return [wordColumn, columns].flat(Infinity).filter(Boolean);
}
