// The controls, and starting the page.

const MOST_OPEN_NOTES = 2; // more would push the table down the screen

function statusText() {
  const amount = counted(table.rows.length, view.list.name === "variants" && !table.searching ? "set" : "word");
  const hidden = table.hidden > 0 && [
    ` ${counted(table.hidden, "likely name")} ${table.hidden === 1 ? "is" : "are"} hidden. `,
    html("button", { type: "button", class: "link", onclick: showNames }, "Show names"),
  ];
  if (table.searching) {
    const matches =
      table.rows.length > 0 &&
      ` ${counted(table.rows.length, "tested word")} ${table.rows.length === 1 ? "matches" : "match"}.`;
    return [html("b", {}, searchAnswer(view.search, view.hideNames)), matches, hidden];
  }
  return [html("b", {}, `${table.title}: ${amount}.`), " ", view.list.about, hidden];
}

function drawControls() {
  if (byId("search").value !== view.search) byId("search").value = view.search;
  byId("hide-names").checked = view.hideNames;
  byId("region").value = view.region ?? "";
  byId("region").parentNode.hidden = !choosesRegions(view.list);
  [...byId("lists").children].forEach((button, index) => {
    button.setAttribute("aria-pressed", lists[index] === view.list && !table.searching);
    const rows = rowsOf(lists[index], view);
    const listed = lists[index].name === "variants" ? `${rows.filter((row) => row.significant).length} of ` : "";
    button.lastChild.textContent = listed + whole(rows.length);
  });
  refill(byId("status"), statusText());
}

function draw(count) {
  drawTable(count);
  drawControls();
}

function change(changes, step = true) {
  view = { ...view, open: new Set(), ...changes };
  remember(step);
  draw();
}

function showNames() {
  change({ hideNames: false });
  byId("hide-names").focus();
}

// A region opens on all its findings if the present list has none of them.
function chooseRegion(region) {
  const hasRows = (list) => rowsOf(list, { ...view, region }).length > 0;
  const fallback = manyRegions && lists.find((list) => list.name === "any" && hasRows(list));
  change({ region, search: "", list: hasRows(view.list) ? view.list : fallback || view.list });
}

function regionOptions() {
  const findings = signals.flatMap((signal) => signal.rows.filter((row) => row.significant));
  const words = (side) => new Set(findings.filter((row) => belongsTo(row, side)).map((row) => row.entry)).size;
  const byName = sideNumbers.toSorted((a, b) => sides[a].localeCompare(sides[b]));
  return byName.map((side) =>
    html("option", { value: side }, manyRegions ? `${sides[side]} (${whole(words(side))})` : `More in ${sides[side]}`),
  );
}

function followAddress() {
  const before = view.list;
  view = viewFromAddress();
  draw(view.list === before ? Math.max(FIRST_ROWS, wordLines().length) : FIRST_ROWS);
  const opened = [...byId("words").querySelectorAll("[aria-expanded=true]")];
  const latest = opened.find((button) => button.textContent === [...view.open].at(-1).word);
  if (!latest) return;
  latest.focus({ preventScroll: true });
  scrollBy(0, latest.closest("tr").getBoundingClientRect().top - byId("words").tHead.offsetHeight);
}

const isDark = () =>
  (document.documentElement.dataset.theme ?? (matchMedia("(prefers-color-scheme: dark)").matches && "dark")) === "dark";

// The page follows the system's theme until the reader picks one. A browser may refuse a local file its storage.
function setTheme(picked) {
  try {
    if (picked) localStorage.setItem("gensim-geo theme", picked);
    picked = localStorage.getItem("gensim-geo theme");
  } catch {}
  if (picked) document.documentElement.dataset.theme = picked;
}

fill(
  byId("lists"),
  {},
  lists.map((list) =>
    html(
      "button",
      { type: "button", "data-list": list.name, onclick: () => change({ list, search: "", sort: null }) },
      list.title,
      " ",
      html("b", {}),
    ),
  ),
);
fill(
  byId("region"),
  { onchange: ({ target }) => chooseRegion(target.value ? Number(target.value) : null) },
  regionOptions(),
);
byId("exports").append(tableTools("the table", () => table));
byId("search").oninput = ({ target }) => change({ search: target.value, sort: null }, !view.search);
byId("hide-names").onchange = ({ target }) => change({ hideNames: target.checked });
byId("more").onclick = showMore;
byId("theme").onclick = () => setTheme(isDark() ? "light" : "dark");
for (const button of document.querySelectorAll("[data-copies]")) {
  button.onclick = () => copy(button.dataset.what, { "text/plain": byId(button.dataset.copies).innerText });
}
// The address holds the view, so these links must leave it alone.
for (const button of document.querySelectorAll("[data-jumps]")) {
  button.onclick = () => {
    byId(button.dataset.jumps).focus({ preventScroll: true });
    byId(button.dataset.jumps).scrollIntoView();
  };
}

const narrow = matchMedia("(max-width: 60rem)"); // as in table.css
narrow.onchange = () => drawTable(wordLines().length);
if (!narrow.matches && document.querySelectorAll("#notes li").length <= MOST_OPEN_NOTES)
  byId("notes")?.setAttribute("open", "");
addEventListener("hashchange", followAddress);
addEventListener("beforeprint", () => {
  const shown = wordLines().length;
  byId("notes")?.setAttribute("open", "");
  showRows(MOST_PRINTED);
  addEventListener("afterprint", () => drawTable(shown), { once: true });
});
setTheme();
followAddress();
