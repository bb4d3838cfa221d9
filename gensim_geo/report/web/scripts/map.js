// A word's effect in each region: a map that answers to pointer, touch and keys, and the same values as a table.

const MAP_WIDTH = 440;
const LEGEND_STEPS = 4;

// Where the regions' places are unknown, boxes in rows, each wide enough for its name.
function squaresInRows() {
  const across = Math.max(1, Math.floor(MAP_WIDTH / Math.min(146, 12 + Math.max(28, ...sides.map(textWidth)))));
  const width = MAP_WIDTH / across;
  const lines = sides.map((name) => wrapped(name, width - 10));
  const height = 14 + LINE_HEIGHT * Math.max(...lines.map((name) => name.length));
  const shapes = sides.map((name, side) => {
    const [x, y] = [width * (side % across), height * Math.floor(side / across)];
    const path = `M${x + 1},${y + 1}h${width - 2}v${height - 2}h${2 - width}z`;
    return { name, side, lines: lines[side], path, centre: [x + width / 2, y + height / 2] };
  });
  return { shapes, height: height * Math.ceil(sides.length / across), labelled: true };
}
const geography = data.geography.shapes.length ? data.geography : squaresInRows();

// Regions that are significant get the strong half of a colour, and the others only a tint.
function shade(strength, significant, sign) {
  const opacity = significant ? 0.45 + 0.55 * strength : 0.04 + 0.14 * strength;
  return {
    class: `region ${sign < 0 ? "less" : "more"} ${significant ? "significant" : "muted"}`,
    "fill-opacity": opacity.toFixed(3),
  };
}

function legend(signed, most, top) {
  const steps = [...Array(LEGEND_STEPS).keys()].map((step) => (step + 1) / LEGEND_STEPS);
  const strengths = signed ? [...steps.map((step) => -step).reverse(), ...steps] : steps;
  const [left, width] = [104, 42];
  const tick = (strength) => (signed ? times(strength * most) : decimal(strength * most));
  const ramp = (significant, y) => [
    label(significant ? "significant" : "not significant", 0, y + 10, { class: "soft" }),
    strengths.map((strength, step) =>
      svg("rect", {
        x: left + width * step,
        y,
        width: width - 3,
        height: 11,
        ...shade(Math.abs(strength), significant, strength),
      }),
    ),
  ];
  const right = left + width * strengths.length - 3;
  return svg(
    "g",
    { class: "legend" },
    signed
      ? [
          label("← less than elsewhere", left, top + 10),
          label("more than elsewhere →", right, top + 10, { "text-anchor": "end" }),
        ]
      : label("effect: further from the rest →", left, top + 10),
    ramp(true, top + 17),
    ramp(false, top + 33),
    strengths.map((strength, step) =>
      label(tick(strength), left + width * (step + 0.5) - 1, top + 58, { class: "soft", "text-anchor": "middle" }),
    ),
    svg("rect", { x: left, y: top + 68, width: width - 3, height: 11, class: "region untested" }),
    label("no value", 0, top + 78, { class: "soft" }),
  );
}

function regionText(row, side, region) {
  const uses = amounts(row, side)?.uses[0];
  const amount = uses === undefined ? "" : `${counted(uses, "use")}, ${rate(perMillion(row, side)[0])} per million; `;
  if (region)
    return `${amount}estimated ${sizeText(row, region)}; ${region.significant ? "" : "not "}significant, ${qText(region.q)}.`;
  return `${amount}${row.partlyMapped ? "not significant, or not tested. The CSV files have its figures" : `too few ${data.unit}s to test`}.`;
}

const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

// The nearest shape in an arrow's direction, preferring those straight ahead.
function shapeTowards(shapes, from, [right, down]) {
  const offsets = (shape) => {
    const [x, y] = [shape.centre[0] - from.centre[0], shape.centre[1] - from.centre[1]];
    return [x * right + y * down, Math.abs(x * down + y * right)];
  };
  const ahead = shapes.filter((shape) => offsets(shape)[0] > 0);
  return largest(ahead, (shape) => -offsets(shape)[0] - 3 * offsets(shape)[1]) ?? from;
}

function regionsTable(row, title) {
  const regionOf = new Map(row.regions.map((region) => [region.side, region]));
  const signed = row.signal.name === "frequency";
  const effect = (side) => {
    const region = regionOf.get(side);
    return region?.effect == null ? null : region.effect * (signed ? direction(row, region) : 1);
  };
  const rank = (side) => (regionOf.has(side) ? regionOf.get(side).significant : -1);
  const columns = [
    textColumn("Region", (side) => sides[side]),
    numberColumn("Uses", (side) => amounts(row, side)?.uses[0], whole),
    numberColumn("Per million", (side) => perMillion(row, side)?.[0], rate),
    numberColumn(signed ? "Log2 ratio" : "Effect", effect, decimal),
    numberColumn("q", (side) => regionOf.get(side)?.q, chance),
    textColumn("Significant", (side) => ["no", "yes"][rank(side)] ?? (row.partlyMapped ? "no" : "not tested")),
  ];
  const rows = sideNumbers.toSorted((a, b) => rank(b) - rank(a) || effect(b) - effect(a));
  return { title: `${row.entry.word}: ${title}`, columns, rows };
}

function mapFigure(row, firstSide) {
  const signed = row.signal.name === "frequency";
  const regionOf = new Map(row.regions.map((region) => [region.side, region]));
  const most = Math.max(1e-9, row.differing[0]?.effect ?? largest(row.regions, (region) => region.effect).effect);
  const places = geography.shapes.filter((shape) => shape.side !== null);
  const readout = html("p", { class: "readout" });
  const cursor = svg("path", { class: "cursor" });
  const nodes = new Map();
  const names = [];

  function select(shape) {
    for (const place of places) nodes.get(place).setAttribute("tabindex", place === shape ? 0 : -1);
    cursor.setAttribute("d", shape.path);
    refill(readout, html("b", {}, sides[shape.side]), ": ", regionText(row, shape.side, regionOf.get(shape.side)));
  }

  function step(event, shape) {
    if (!ARROWS[event.key]) return;
    event.preventDefault();
    nodes.get(shapeTowards(places, shape, ARROWS[event.key])).focus();
  }

  for (const shape of geography.shapes) {
    const region = regionOf.get(shape.side);
    const strength = Math.min(Math.max(region?.effect ?? 0, 0) / most, 1);
    const look = region
      ? shade(strength, region.significant, signed ? direction(row, region) : 1)
      : { class: "region untested" };
    const answers = shape.side !== null && {
      role: "img",
      "aria-label": `${sides[shape.side]}: ${regionText(row, shape.side, region)}`,
      onclick: () => select(shape),
      onpointerenter: () => select(shape),
      onkeydown: (event) => step(event, shape),
      onfocus: () => select(shape),
    };
    nodes.set(shape, svg("path", { d: shape.path, "fill-rule": "evenodd", ...look, ...answers }));
    const lines = geography.labelled ? (shape.lines ?? [shape.name]) : [];
    const tone = !region?.significant ? "soft" : strength > 0.6 ? "strong reversed" : "strong";
    names.push(
      labelLines(lines, shape.centre[0], shape.centre[1] + 12 - 8 * lines.length, {
        class: tone,
        "text-anchor": "middle",
      }),
    );
  }
  if (places.length) select(places.find((shape) => shape.side === firstSide) ?? places[0]);

  const title = `${capital(row.signal.name)} by region`;
  const drawing = picture(
    MAP_WIDTH,
    geography.height + 94,
    { role: "group", "aria-label": `${title}. The arrow keys move between regions.` },
    [...nodes.values()],
    svg("g", { class: geography === data.geography ? "names codes" : "names", "aria-hidden": "true" }, names),
    cursor,
    legend(signed, most, geography.height + 12),
  );
  return figure(
    `map ${row.signal.name}`,
    row.entry,
    title,
    drawing,
    readout,
    foldedTable("Values as a table", regionsTable(row, title)),
  );
}
