// How a word's uses divide among its senses, its tags or a set's variants. Each of those is a category here,
// with a `label` and its `shares` by side.

const MOST_TAGS = 5;
const MOST_SIDES = 3; // in one figure, beside the rest

function countedCategories(row) {
  const totals = sideNumbers.map(() => 0);
  const categories = new Map();
  for (const { side, count } of row.shares) totals[side] += count;
  for (const { category } of row.shares) {
    const empty = sideNumbers.filter((side) => totals[side]).map((side) => [side, { side, uses: 0, share: 0 }]);
    if (!categories.has(category)) categories.set(category, { label: category, uses: 0, shares: new Map(empty) });
  }
  for (const { side, category, count } of row.shares.filter((share) => share.count)) {
    categories.get(category).uses += count;
    categories.get(category).shares.set(side, { side, uses: count, share: count / totals[side] });
  }
  return [...categories.values()].sort((a, b) => b.uses - a.uses);
}

function categoriesOf(row) {
  return (row.categories ??= row.signal.name === "usage" ? row.entry.senses : countedCategories(row));
}

// A category's share in some sides, and then in the rest. With many regions the rest's uses are pooled.
function sharesIn(row, category, shown) {
  if (!manyRegions) return sideNumbers.map((side) => category.shares.get(side));
  if (shown.length === 1 && category.rest?.side === shown[0]) return [category.shares.get(shown[0]), category.rest];
  const elsewhere = ({ shares }) =>
    sum([...shares.values()].filter(({ side }) => !shown.includes(side)).map(({ uses }) => uses));
  const total = sum(categoriesOf(row).map(elsewhere));
  return [
    ...shown.map((side) => category.shares.get(side)),
    total ? { share: elsewhere(category) / total } : undefined,
  ];
}

function shareGap(row, category, side) {
  const [inside, outside] = sharesIn(row, category, [side]).map((found) => found?.share ?? 0);
  return inside - outside;
}

// The category whose share differs most. Of two that mirror each other, it is the one that the side prefers.
function tellingCategory(row, side) {
  const size = (gap) => Math.abs(gap) + 0.001 * Math.sign(gap);
  const categories = categoriesOf(row);
  return categories.length > 1 ? largest(categories, (category) => size(shareGap(row, category, side))) : undefined;
}

// Such as "NN (noun, singular or mass)". A token that the tagger splits has several tags.
function categoryName(row, category) {
  const plain = category.kind === "sense" || category.label.startsWith("("); // as in "(names)"
  if (category.kind) return plain ? category.label : `${category.label} (${category.kind})`;
  const glosses = category.label.split("+").map((tag) => row.signal.glossary[tag]);
  return glosses.every((gloss) => typeof gloss === "string")
    ? `${category.label} (${glosses.join(" + ")})`
    : category.label;
}

function sharesTable(row, title, heading) {
  const rows = categoriesOf(row).flatMap((category) =>
    [...category.shares.values()].map((share) => ({ category, ...share })),
  );
  const bounds = boundColumns("Share", "share", (line) => line);
  const isSenses = row.signal.name === "usage";
  const columns = [
    textColumn(heading, (line) => categoryName(row, line.category)),
    textColumn("Region", (line) => sides[line.side]),
    { title: "Share", value: (line) => line.share, text: shareText, more: isSenses ? bounds : [] },
    numberColumn("Uses", (line) => line.uses, whole),
    isSenses && numberColumn(`${capital(data.unit)}s`, (line) => line.units, whole),
  ];
  return { title: `${row.entry.word}: ${title}`, columns: columns.filter(Boolean), rows };
}

const SHARE_TITLES = {
  usage: ["Senses by region", "Sense"],
  grammar: ["Parts of speech by region", "Tag"],
  variants: ["Variants by region", "Variant"],
};

function sharesFigure(row, side) {
  const [title, heading] = SHARE_TITLES[row.signal.name];
  const isSenses = row.signal.name === "usage";
  const shown = [...new Set([side, ...row.differing.map((region) => region.side)])].slice(0, MOST_SIDES);
  const names = manyRegions ? [...shown.map((each) => sides[each]), "Elsewhere"] : sides;
  const categories = categoriesOf(row).slice(0, row.signal.name === "grammar" ? MOST_TAGS : undefined);
  const groups = categories.map((category, index) => ({
    title: `${isSenses ? `${index + 1}. ` : ""}${categoryName(row, category)}`,
    bars: sharesIn(row, category, shown).map((found, part) => ({
      name: names[part],
      colour: partColour(Number(part === names.length - 1)),
      length: found?.share ?? 0,
      text: found ? shareText(found) : "no uses",
      interval: found?.share_low == null ? null : [found.share_low, found.share_high],
    })),
  }));
  const intervals = `Each sense’s share of the region’s uses, with its ${percent(data.confidence)} interval over ${data.unit}s.`;
  const unknownTags =
    row.signal.name === "grammar" && categories.some((category) => categoryName(row, category) === category.label);
  return figure(
    `shares ${row.signal.name}`,
    row.entry,
    title,
    barChart(groups),
    isSenses && hint(intervals, manyRegions && " “Elsewhere” pools the other regions’ uses."),
    unknownTags && hint("A tag with no gloss is as the tagger or the corpus gives it."),
    foldedTable("Shares as a table", sharesTable(row, title, heading)),
  );
}
