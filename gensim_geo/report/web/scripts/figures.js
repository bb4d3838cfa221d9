// Figures, all in SVG so that each can be saved, and the small tables beside them.

const FIGURE_WIDTH = 360;
const LINE_HEIGHT = 16;

const ruler = document.createElement("canvas").getContext("2d");
ruler.font = `600 12px ${getComputedStyle(document.body).fontFamily}`;
const textWidth = (text) => ruler.measureText(text).width;

// SVG does not wrap text. Lines break at spaces, or inside a word that is too long.
function wrapped(text, width) {
  const lines = [""];
  for (const word of text.split(/(?<=[ -])/)) {
    for (const piece of textWidth(word) > width ? [...word] : [word]) {
      if (lines.at(-1) && textWidth((lines.at(-1) + piece).trimEnd()) > width) lines.push("");
      lines[lines.length - 1] += piece;
    }
  }
  return lines.map((line) => line.trim());
}

const label = (text, x, y, attributes = {}) => svg("text", { x, y, ...attributes }, text);
const labelLines = (lines, x, y, attributes) =>
  lines.map((line, index) => label(line, x, y + LINE_HEIGHT * index, attributes));

function picture(width, height, attributes, ...children) {
  return svg(
    "svg",
    { viewBox: `0 0 ${width} ${height}`, style: `max-width:${1.2 * width}px`, role: "img", ...attributes },
    children,
  );
}

function figure(kind, entry, title, drawing, ...below) {
  const fullTitle = `${entry.word}: ${title}`;
  const save = () =>
    download(fullTitle, "svg", "image/svg+xml", toSvg(drawing, wrapped(fullTitle, drawing.viewBox.baseVal.width)));
  return html(
    "figure",
    { class: kind },
    html("figcaption", {}, html("h4", {}, title), toolButton("Save SVG", fullTitle, save)),
    drawing,
    below,
  );
}

// Groups of bars. A group has `bars` and perhaps a `title`. A bar has a `name`, a `colour`, a `length` from 0 to 1, a
// `text`, and perhaps an `interval` on the same scale.
function barChart(groups) {
  const bars = groups.flatMap((group) => group.bars);
  const nameWidth = Math.min(110, Math.max(...bars.map((bar) => textWidth(bar.name))) + 1);
  const left = nameWidth + 8;
  const span = FIGURE_WIDTH - left - 8 - Math.max(...bars.map((bar) => textWidth(bar.text)));
  const parts = [];
  let y = 0;
  for (const group of groups) {
    const titleLines = group.title ? wrapped(group.title, FIGURE_WIDTH) : [];
    parts.push(labelLines(titleLines, 0, y + 12, { class: "strong" }));
    y += LINE_HEIGHT * titleLines.length + 3;
    for (const { name, colour, length, text, interval } of group.bars) {
      const nameLines = wrapped(name, nameWidth);
      const [low, high] = (interval ?? []).map((end) => left + span * end);
      parts.push(
        labelLines(nameLines, 0, y + 11),
        svg("rect", { x: left, y, width: span, height: 13, rx: 2, class: "track" }),
        svg("rect", { x: left, y, width: span * length, height: 13, rx: 2, class: `bar ${colour}` }),
        interval && svg("path", { d: `M${low},${y + 3}v7m0,-3.5H${high}m0,-3.5v7`, class: "whisker" }),
        label(text, FIGURE_WIDTH, y + 11, { "text-anchor": "end" }),
      );
      y += LINE_HEIGHT * nameLines.length + 2;
    }
    y += 11;
  }
  const spoken = groups.map(
    (group) => `${group.title ?? ""} ${group.bars.map((bar) => `${bar.name} ${bar.text}`).join(", ")}`,
  );
  return picture(FIGURE_WIDTH, y - 9, { "aria-label": spoken.join("; ") }, parts);
}

function rateFigure(row, side) {
  const rates = perMillion(row, side);
  const bars = contrastNames(side).map((name, part) => ({
    name,
    colour: partColour(part),
    length: rates[part] / Math.max(...rates),
    text: rate(rates[part]),
  }));
  return figure("rates", row.entry, "Uses per million words", barChart([{ bars }]));
}

function nullFigure(row) {
  const {
    bins,
    marks: [first, last, bandLow, bandHigh, observed],
  } = row.histogram;
  const [left, top, base] = [26, 20, 84];
  const at = (value) => left + ((FIGURE_WIDTH - left - 2) * (value - first)) / (last - first);
  const [step, tallest] = [(at(last) - left) / bins.length, Math.max(...bins)];
  const onRight = at(observed) > FIGURE_WIDTH / 2;
  const measure = row.signal.method === "retrain" ? "cosine distance" : "test statistic";
  const band = `middle ${Number((100 * data.confidence).toFixed(1))}% of shuffles`;
  const spoken = `The real labels give ${decimal(observed)}; the ${band} give ${decimal(bandLow)} to ${decimal(bandHigh)}`;
  const drawing = picture(
    FIGURE_WIDTH,
    base + 42,
    { "aria-label": spoken },
    svg("rect", { x: at(bandLow), y: top, width: at(bandHigh) - at(bandLow), height: base - top, class: "band" }),
    bins.map((count, bin) => {
      const height = ((base - top) * count) / tallest;
      return svg("rect", { x: left + bin * step, y: base - height, width: step - 1, height, class: "shuffled" });
    }),
    svg("path", { d: `M${left},${top}V${base}H${FIGURE_WIDTH}`, class: "axis" }),
    svg("path", { d: `M${at(observed)},2V${base}`, class: "observed" }),
    label(`real labels: ${decimal(observed)}`, at(observed) + (onRight ? -6 : 6), 12, {
      class: "strong",
      "text-anchor": onRight ? "end" : "start",
    }),
    label(tallest, left - 4, top + 9, { class: "soft", "text-anchor": "end" }),
    label(0, left - 4, base, { class: "soft", "text-anchor": "end" }),
    label(decimal(first), left, base + 15, { class: "soft" }),
    label(
      `${manyRegions ? `${sides.length} ` : ""}regions further apart → (${measure})`,
      (left + FIGURE_WIDTH) / 2,
      base + 15,
      {
        class: "soft",
        "text-anchor": "middle",
      },
    ),
    label(decimal(last), FIGURE_WIDTH, base + 15, { class: "soft", "text-anchor": "end" }),
    swatch(left, base + 28, { class: "shuffled" }, "number of shuffles"),
    swatch(left + 150, base + 28, { class: "band" }, band),
  );
  return figure("null", row.entry, `${capital(row.signal.name)} against chance`, drawing);
}

function swatch(x, y, attributes, text) {
  return [
    svg("rect", { x, y, width: 11, height: 11, rx: 2, ...attributes }),
    label(text, x + 16, y + 10, { class: "soft" }),
  ];
}

// A table behind a summary line, made when it is first opened.
function foldedTable(summary, table) {
  const cell = (tag, column, text) => html(tag, { class: column.words && "words", scope: tag === "th" && "col" }, text);
  const unfold = ({ target }) =>
    target.append(
      html(
        "div",
        { class: "scrolls", tabindex: 0, role: "group", "aria-label": table.title },
        html(
          "table",
          {},
          html(
            "thead",
            {},
            html(
              "tr",
              {},
              table.columns.map((column) => cell("th", column, column.title)),
            ),
          ),
          html(
            "tbody",
            {},
            table.rows.map((row) =>
              html(
                "tr",
                {},
                table.columns.map((column) => cell("td", column, cellText(column, row))),
              ),
            ),
          ),
        ),
      ),
      tableTools(table.title, () => table),
    );
  const folded = html("details", { class: "values" }, html("summary", {}, summary));
  folded.addEventListener("toggle", unfold, { once: true });
  return folded;
}

// Columns that many tables share.
const textColumn = (title, value, settings = {}) => ({ title, value, words: true, ...settings });
const numberColumn = (title, value, format, settings = {}) => ({
  title,
  value,
  text: (row) => format(value(row)),
  ...settings,
});
const boundColumns = (title, field, figures) =>
  ["low", "high"].map((end) => ({ title: `${title}, ${end}`, value: (row) => figures(row)?.[`${field}_${end}`] }));
