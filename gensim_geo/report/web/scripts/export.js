// Taking tables and figures out of the page.
//
// A table is { title, columns, rows }. A column has a `title` and a `value(row)`: a number, text or null. It may have
// a `text(row)` for readers, and `more` columns that only a CSV file gets. A column marked `words` holds text.

function cellText(column, row) {
  const value = column.value(row);
  return value === null || value === undefined ? "" : column.text ? column.text(row) : String(value);
}

function download(title, extension, type, content) {
  const url = URL.createObjectURL(new Blob([content], { type }));
  const name = title
    .toLowerCase()
    .replace(/[^\p{L}\p{M}\p{N}]+/gu, " ")
    .trim()
    .slice(0, 80)
    .replaceAll(" ", "-");
  html("a", { href: url, download: `${name}.${extension}` }).click();
  setTimeout(() => URL.revokeObjectURL(url), 60_000);
}

async function copy(what, contents) {
  const blobs = Object.entries(contents).map(([type, content]) => [type, new Blob([content], { type })]);
  try {
    await navigator.clipboard.write([new ClipboardItem(Object.fromEntries(blobs))]);
    announce(`Copied ${what}.`);
  } catch {
    announce("The browser does not let this page copy. Open it as a file, or over https.");
  }
}

// A spreadsheet runs text that starts like a formula, unless an apostrophe comes first.
const asText = (text, guard = "'") => (/^(\s*[=+\-@＝＋－＠]|[\t\r\n])/.test(text) ? guard + text : text);
const oneLine = (text) => text.replace(/\s+/g, " ");

function toCsv({ columns, rows }) {
  const all = columns.flatMap((column) => [column, ...(column.more ?? [])]);
  const cell = (value) => (typeof value === "string" ? `"${asText(value).replaceAll('"', '""')}"` : (value ?? ""));
  const lines = [all.map((column) => column.title), ...rows.map((row) => all.map((column) => column.value(row)))];
  // The byte order mark tells Excel that this is UTF-8.
  return `\ufeff${lines.map((line) => `${line.map(cell).join(",")}\r\n`).join("")}`;
}

const textLines = ({ columns, rows }) => [
  columns.map((column) => oneLine(column.title)),
  ...rows.map((row) => columns.map((column) => oneLine(cellText(column, row)))),
];

const LATEX = {
  "\\": "\\textbackslash{}",
  "~": "\\textasciitilde{}",
  "^": "\\textasciicircum{}",
  "|": "\\textbar{}",
  "<": "\\textless{}",
  ">": "\\textgreater{}",
  "[": "{[}",
  "*": "{*}",
  "−": "$-$",
  "×": "$\\times$",
  "–": "--",
};
const latexText = (text) => text.replace(/[\\~^|<>[*−×–&%$#_{}]/g, (character) => LATEX[character] ?? `\\${character}`);

function toLatex(table) {
  const [head, ...body] = textLines(table).map((line) => `${line.map(latexText).join(" & ")} \\\\`);
  const alignment = table.columns.map((column) => (column.words ? "l" : "r")).join("");
  return [`\\begin{tabular}{${alignment}}`, "\\hline", head, "\\hline", ...body, "\\hline", "\\end{tabular}", ""].join(
    "\n",
  );
}

// Word reads the HTML, and a spreadsheet either form. An apostrophe would show in Word, so there the guard is invisible.
function toWord(table) {
  const lines = textLines(table);
  const cell = (tag) => (text, index) =>
    html(tag, { align: table.columns[index].words ? "left" : "right" }, asText(text, "\u2060"));
  const rich = html(
    "table",
    { border: 1, style: "border-collapse:collapse" },
    lines.map((line, row) => html("tr", {}, line.map(cell(row ? "td" : "th")))),
  );
  const quote = (text) => (text.includes('"') ? `"${text.replaceAll('"', '""')}"` : text);
  const plain = lines.map((line) => line.map((text) => quote(asText(text))).join("\t")).join("\n");
  return { "text/html": rich.outerHTML, "text/plain": plain };
}

// `currentTable` gives the table as it stands when a button is pressed.
function tableTools(label, currentTable) {
  const withTable = (action) => () => {
    const table = currentTable();
    action(table, counted(table.rows.length, "row"));
  };
  return html(
    "div",
    { class: "tools" },
    toolButton(
      "Save CSV",
      label,
      withTable((table) => download(table.title, "csv", "text/csv", toCsv(table))),
    ),
    toolButton(
      "Copy for Word",
      label,
      withTable((table, rows) => copy(`${rows} for Word`, toWord(table))),
    ),
    toolButton(
      "Copy LaTeX",
      label,
      withTable((table, rows) => copy(`${rows} as LaTeX`, { "text/plain": toLatex(table) })),
    ),
  );
}

const PAINT = ["fill", "fill-opacity", "stroke", "stroke-width", "stroke-dasharray", "font-size", "font-weight"];

// A picture that stands alone: in the light theme, with its title, and with plain attributes in place of our styles.
function toSvg(picture, titleLines) {
  const { width, height } = picture.viewBox.baseVal;
  const [margin, top] = [10, 20 * titleLines.length + 16];
  const [outerWidth, outerHeight] = [width + 2 * margin, top + height + margin];
  const drawing = svg("g", { transform: `translate(${margin} ${top})` }, [...picture.cloneNode(true).children]);
  drawing.querySelector(".cursor")?.remove();
  const alone = svg(
    "svg",
    { viewBox: `0 0 ${outerWidth} ${outerHeight}`, width: outerWidth, height: outerHeight },
    svg("rect", { width: outerWidth, height: outerHeight, class: "paper" }),
    titleLines.map((line, index) => svg("text", { x: margin, y: 22 + 20 * index, class: "strong" }, line)),
    drawing,
  );
  const stage = document.body.appendChild(html("div", { "data-theme": "light" }, alone));
  const nodes = [...alone.querySelectorAll("text, rect, path")];
  const paints = nodes.map((node) => PAINT.map((name) => getComputedStyle(node).getPropertyValue(name)));
  stage.remove();
  nodes.forEach((node, index) => {
    for (const name of ["class", "style", "tabindex", "role"]) node.removeAttribute(name);
    PAINT.forEach((name, at) => node.setAttribute(name, paints[index][at]));
  });
  alone.setAttribute("font-family", "Helvetica, Arial, sans-serif");
  // XML has no way to write most control characters.
  return new XMLSerializer().serializeToString(alone).replace(/[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]/g, " ");
}
