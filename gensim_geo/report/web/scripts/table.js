// The word table.

const FIRST_ROWS = 50;
const MORE_ROWS = 250;
const MOST_PRINTED = 2000;

let view = viewFromAddress();
let table; // as export.js takes it, with all the rows that the view keeps

// `step` is false for a change that Back should skip, such as one more letter of a search.
function remember(step = true) {
  history[step ? "pushState" : "replaceState"](null, "", addressOf(view));
}

function sortedRows(rows, columns) {
  const column = columns.find(({ title }) => title === view.sort?.replace(/^-/, ""));
  if (!column) return rows;
  const values = new Map(rows.map((row) => [row, column.value(row) ?? null]));
  const order = column.words ? new Intl.Collator().compare : (a, b) => a - b;
  const sign = view.sort.startsWith("-") ? -1 : 1;
  const compare = (a, b) => (a === null || b === null ? (a === null) - (b === null) : sign * order(a, b));
  return rows.toSorted((a, b) => compare(values.get(a), values.get(b)));
}

function currentTable() {
  const searching = view.search.trim() !== "";
  const list = searching ? { ...everyWord, rows: matchingRows(view.search) } : view.list;
  const region = searching || !choosesRegions(list) ? null : view.region;
  const rows = rowsOf(list, { ...view, region });
  const columns = columnsOf(list, region);
  const title = searching
    ? `Words with ${quoted(view.search.trim())}`
    : `${list.title}${region === null ? "" : ` in ${sides[region]}`}`;
  const hidden = rowsOf(list, { region, hideNames: false }).length - rows.length;
  return { title, columns, rows: sortedRows(rows, columns), searching, region, hidden };
}

const cellClass = (column) => `${column.words ? "words" : ""} ${column.wide ? "wide" : ""}`;

function headerCell(column, index) {
  const [rising, falling] = [column.title, `-${column.title}`];
  const [first, second] = column.words || column.rising ? [rising, falling] : [falling, rising];
  const sort = () => {
    view.sort = view.sort === first ? second : view.sort === second ? null : first;
    remember();
    drawTable();
    byId("words").tHead.querySelectorAll("button")[index].focus();
  };
  const order = view.sort === rising ? "ascending" : view.sort === falling && "descending";
  return html(
    "th",
    { scope: "col", class: cellClass(column), "aria-sort": order },
    html("button", { type: "button", onclick: sort }, column.title),
  );
}

function wordRows(row) {
  const { entry } = row;
  const button = html(
    "button",
    { type: "button", dir: "auto", "aria-expanded": String(view.open.has(entry)) },
    entry.word,
  );
  const cells = table.columns
    .slice(1)
    .map((column) => html("td", { class: cellClass(column) }, column.cell ? column.cell(row) : cellText(column, row)));
  // A cell that spanned hidden columns too would bring them back.
  const span = () => [...byId("words").tHead.rows[0].cells].filter((cell) => cell.offsetParent).length;
  const detail = () =>
    html("tr", { class: "detail" }, html("td", { colspan: span() }, wordEvidence(row, table.region)));
  const toggle = () => {
    if (view.open.delete(entry)) line.nextElementSibling.remove();
    else {
      view.open.add(entry);
      line.after(detail());
    }
    button.setAttribute("aria-expanded", view.open.has(entry));
    remember();
  };
  const line = html(
    "tr",
    { class: `word ${row.significant ? "" : "unlisted"}`, onclick: toggle },
    html("th", { scope: "row", class: "words" }, button),
    cells,
  );
  return view.open.has(entry) ? [line, detail()] : [line];
}

const wordLines = () => byId("words").querySelectorAll("tr.word");

// Show the first `count` rows.
function showRows(count) {
  const shown = wordLines().length;
  fill(byId("words").tBodies[0], {}, table.rows.slice(shown, count).map(wordRows));
  const now = wordLines().length;
  byId("more").hidden = now === table.rows.length;
  byId("shown").textContent = byId("more").hidden ? "" : `The first ${whole(now)} of ${whole(table.rows.length)}`;
}

function drawTable(count = FIRST_ROWS) {
  table = currentTable();
  byId("words").hidden = byId("exports").hidden = table.rows.length === 0;
  byId("words").setAttribute("aria-label", table.title);
  refill(byId("words").tHead, html("tr", {}, table.columns.map(headerCell)));
  refill(byId("words").tBodies[0]);
  const lastOpen = table.rows.findLastIndex((row) => view.open.has(row.entry));
  showRows(Math.max(count, FIRST_ROWS * Math.ceil((lastOpen + 1) / FIRST_ROWS)));
}

function showMore() {
  const shown = wordLines().length;
  showRows(shown + MORE_ROWS);
  wordLines()[shown].querySelector("button").focus();
}
