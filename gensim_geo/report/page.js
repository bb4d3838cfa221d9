"use strict";
// Text from the corpus enters the page only as text nodes.
const data = JSON.parse(document.getElementById("data").textContent);
const { columns, sides, signals } = data;
const PAGE = 100;
const many = sides.length > 2;
const control = (id) => document.getElementById(id);
const state = { sort: null, descending: true, shown: PAGE, open: new Set() };

function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children.flat(2).filter((child) => child || child === 0));
  return node;
}
const html = (tag, attributes, ...children) => fill(document.createElement(tag), attributes, children);
const svg = (tag, attributes, ...children) => fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
const capital = (text) => text[0].toUpperCase() + text.slice(1);
const whole = (value) => value.toLocaleString("en");
const decimal = (value) => (value === null ? "" : value.toFixed(Math.abs(value) < 0.1 ? 3 : 2).replace("-", "−"));
const chance = (q) => (q === null ? "" : q < 0.001 ? "< 0.001" : decimal(q));
const fold = (text) => text.normalize("NFC").toLowerCase().replace(/[’‘]/g, "'");
const folded = columns.word.map(fold);

// The signal whose counts and region a row shows.
function leading(row) {
  const order = [control("signal").value, ...signals].filter((name) => signals.includes(name) && columns[name].q[row] !== null);
  return columns[order.find((name) => columns[name].significant[row]) ?? order[0]];
}

function commoner(row) {
  const score = columns.frequency.score[row];
  return score === null ? "" : sides[Number(score < 0)];
}

function tableColumns() {
  const chosen = signals.includes(control("signal").value) ? control("signal").value : signals[0];
  const list = [{ title: "Word", value: (row) => folded[row], text: true }];
  if (many) list.push({ title: "Stands out", value: (row) => sides[leading(row).side[row]], text: true });
  else if (chosen === "frequency") list.push({ title: "More in", value: commoner, text: true });
  for (const name of signals) {
    const signal = columns[name];
    const shared = { listed: signal.significant, wide: name !== chosen };
    list.push({ title: `${capital(name)} effect`, value: (row) => signal.effect[row], format: decimal, ...shared });
    list.push({ title: `${capital(name)} q`, value: (row) => signal.q[row], format: chance, rising: true, ...shared });
  }
  (many ? ["there", "elsewhere"] : sides.map((side) => `in ${side}`)).forEach((where, side) =>
    list.push({ title: `Uses ${where}`, value: (row) => leading(row).counts[side][row], format: whole, wide: true }));
  return list;
}

function chosenRows(list) {
  const query = fold(control("search").value.trim());
  const choice = control("signal").value;
  const hideNames = control("hide-names").checked;
  const wanted = choice === "all" ? null : choice === "any" ? signals : [choice];
  const rows = [...folded.keys()].filter((row) =>
    (query ? folded[row].includes(query) : !wanted || wanted.some((name) => columns[name].significant[row])) &&
    !(hideNames && columns.capitalised[row] > 0.5));
  if (state.sort !== null) {
    const values = new Map(rows.map((row) => [row, list[state.sort].value(row)]));
    const order = list[state.sort].text ? new Intl.Collator().compare : (a, b) => a - b;
    const compare = (a, b) => (a === null || b === null ? (a === null) - (b === null) : order(a, b) * (state.descending ? -1 : 1));
    return rows.sort((a, b) => compare(values.get(a), values.get(b)));
  }
  if (query) return rows.sort((a, b) => (folded[b] === query) - (folded[a] === query));
  return signals.includes(choice) ? rows.sort((a, b) => columns[choice].effect_low[b] - columns[choice].effect_low[a]) : rows;
}

const cellClass = (column) => `${column.text ? "text" : ""} ${column.wide ? "wide" : ""}`;

function headerCell(column, index) {
  const button = html("button", { type: "button" }, column.title);
  button.onclick = () => {
    state.descending = state.sort === index ? !state.descending : !(column.text || column.rising);
    state.sort = index;
    render();
    control("words").tHead.querySelectorAll("button")[index].focus();
  };
  const sorted = state.sort === index ? { "aria-sort": state.descending ? "descending" : "ascending" } : {};
  return html("th", { scope: "col", class: cellClass(column), ...sorted }, button);
}

function wordRows(row, list) {
  const button = html("button", { type: "button", dir: "auto", "aria-expanded": state.open.has(row) }, columns.word[row]);
  const cells = list.slice(1).map((column) => {
    const verdict = column.listed ? (column.listed[row] ? "listed" : "unlisted") : "";
    return html("td", { class: `${cellClass(column)} ${verdict}` }, (column.format ?? String)(column.value(row)));
  });
  const line = html("tr", { class: "word" }, html("td", {}, button), cells);
  const detail = () => html("tr", { class: "detail" }, html("td", { colspan: list.length }, evidence(row)));
  line.onclick = () => {
    if (state.open.delete(row)) line.nextElementSibling.remove();
    else {
      state.open.add(row);
      line.after(detail());
    }
    button.setAttribute("aria-expanded", state.open.has(row));
  };
  return state.open.has(row) ? [line, detail()] : [line];
}

function render() {
  const list = tableColumns();
  const rows = chosenRows(list);
  control("words").tHead.replaceChildren(html("tr", {}, list.map(headerCell)));
  control("words").tBodies[0].replaceChildren(...rows.slice(0, state.shown).flatMap((row) => wordRows(row, list)));
  control("more").hidden = rows.length <= state.shown;
  const none = control("search").value.trim() ? "No tested word matches. Rare words are not tested." : "No words";
  control("status").textContent = rows.length ? `${whole(rows.length)} word${rows.length > 1 ? "s" : ""}` : none;
}

function evidence(row) {
  const detail = data.details[row];
  const lead = signals.map((name) => columns[name]).find((signal) => signal.q[row] !== null && (!many || !detail || signal.side[row] === detail.side));
  const side = many ? lead.side[row] : 0;
  const names = many ? [sides[side], "Elsewhere"] : sides;
  const allTokens = data.tokens.reduce((sum, tokens) => sum + tokens);
  const rates = [data.tokens[side], allTokens - data.tokens[side]].map((tokens, index) => (1e6 * lead.counts[index][row]) / tokens);
  const panels = names.map((name, index) => html("section", { class: `side-${index}` },
    html("h3", {}, name, " ", html("small", {}, `${whole(lead.counts[index][row])} uses by ${whole(lead.units[index][row])} ${data.unit}s`)),
    detail && panel(detail.panels[index])));
  const charts = [
    signals.filter((name) => columns[name].q[row] !== null).map((name) => verdict(name, row, detail?.nulls[name])),
    html("section", {}, html("h4", {}, "Uses per million words"),
      bars(names.map((name, index) => [name, index, rates[index] / Math.max(...rates), rates[index].toFixed(1)]))),
    detail?.tags && tagBars(detail.tags, names),
    Object.entries(detail?.maps ?? {}).map(([name, values]) => map(name, values)),
  ];
  const hint = "This page holds examples for the top of each list. For any other word, run gensim-geo explain.";
  return [html("div", { class: "panels" }, panels), html("div", { class: "charts" }, charts), !detail && html("p", { class: "hint" }, hint)];
}

function panel({ neighbours, contexts, examples }) {
  const words = (title, list) => list?.length > 0 && [html("h4", {}, title), html("p", { dir: "auto" }, list.join(", "))];
  const quotes = examples.map(([left, word, right]) => html("blockquote", { dir: "auto" }, left, html("mark", {}, word), right));
  return html("div", {}, words("Most similar words", neighbours), words("Telling words nearby", contexts),
    quotes.length > 0 && html("h4", {}, "Sentences picked to show the difference"), quotes);
}

function verdict(name, row, sample) {
  const signal = columns[name];
  const where = many && signal.significant[row] ? ` in ${sides[signal.side[row]]}` : "";
  const cosine = name === "usage" && signal.score[row] !== null ? ` Cosine distance ${decimal(signal.score[row])}.` : "";
  return html("section", {},
    html("h4", {}, `${capital(name)}: ${signal.significant[row] ? "differs" : "no difference shown"}${where}`),
    html("p", { class: "hint" }, `Effect ${decimal(signal.effect[row])} (${decimal(signal.effect_low[row])} to ${decimal(signal.effect_high[row])}), ` +
      `q ${signal.q[row] < 0.001 ? "" : "= "}${chance(signal.q[row])}.${cosine}`),
    sample && histogram(sample));
}

function histogram({ bins, marks, range }) {
  const [width, top, base] = [300, 16, 72];
  const [low, high, observed] = marks.map((mark) => mark * width);
  const step = width / bins.length;
  const heights = bins.map((count) => ((base - top) * count) / Math.max(...bins));
  const nearEnd = observed > width / 2;
  return svg("svg", { viewBox: `0 0 ${width} 88`, role: "img", class: "null", "aria-label": "The statistic under shuffled labels, and as observed" },
    svg("rect", { x: low, y: top, width: high - low, height: base - top, fill: "#dcebf5" }),
    heights.map((height, bin) => svg("rect", { x: bin * step, y: base - height, width: step - 1, height, fill: "#7d858e" })),
    svg("path", { d: `M0,${base}H${width}`, stroke: "#9aa2ab" }),
    svg("path", { d: `M${observed},2V${base}`, stroke: "#22262b", "stroke-width": 2 }),
    svg("text", { x: observed + (nearEnd ? -5 : 5), y: 11, "text-anchor": nearEnd ? "end" : "start" }, "real labels"),
    [[0, "start", decimal(range[0])], [width / 2, "middle", "bars: shuffled labels"], [width, "end", decimal(range[1])]]
      .map(([x, anchor, text]) => svg("text", { x, y: 85, "text-anchor": anchor }, text)));
}

function bars(rows) {
  return html("div", { class: "bars" }, rows.map(([name, side, share, figure]) =>
    [html("span", {}, name), html("i", { class: `side-${side}`, style: `width:${100 * share}%` }), html("span", {}, figure)]));
}

function tagBars(tags, names) {
  const totals = [0, 1].map((side) => Object.values(tags).reduce((sum, counts) => sum + counts[side], 0) || 1);
  const shares = Object.entries(tags).map(([tag, counts]) => [tag, counts.map((count, side) => count / totals[side])]);
  const commonest = shares.sort((a, b) => Math.max(...b[1]) - Math.max(...a[1])).slice(0, 4);
  return html("section", {}, html("h4", {}, "Parts of speech"), bars(commonest.flatMap(([tag, pair]) =>
    pair.map((share, side) => [`${tag}, ${names[side]}`, side, share, `${Math.round(100 * share)}%`]))));
}

function map(name, values) {
  const most = Math.max(1e-9, ...Object.values(values).map(([effect]) => effect));
  const shapes = data.shapes.map(({ side, path, label }) => {
    const [effect, q, significant] = values[side] ?? [];
    const strength = effect === undefined ? null : Math.max(effect, 0) / most;
    const colour = strength === null ? "#fff" : `hsl(203 75% ${92 - 64 * strength}%)`;
    const figures = strength === null ? "too little text to test" : `effect ${decimal(effect)}, q ${chance(q)}`;
    return [significant ?? 0, svg("g", {},
      side !== null && svg("title", {}, `${sides[side]}: ${figures}`),
      svg("path", { d: path, fill: colour, "fill-rule": "evenodd", stroke: significant ? "#d55e00" : "#d3d8dd", "stroke-width": significant ? 3.5 : 0.7 }),
      label && svg("text", { x: label[1], y: label[2], "text-anchor": "middle", style: `font-size:13px;fill:${strength > 0.6 ? "#fff" : strength === null ? "#7d858e" : "#22262b"}` }, label[0]))];
  });
  const picture = svg("svg", { role: "img", "aria-label": `Map of the ${name} effect` }, shapes.sort((a, b) => a[0] - b[0]).map(([, shape]) => shape));
  queueMicrotask(() => {
    const box = picture.getBBox();
    picture.setAttribute("viewBox", `${box.x - 2} ${box.y - 2} ${box.width + 4} ${box.height + 4}`);
  });
  return html("section", { class: "map" }, html("h4", {}, `${capital(name)} by region`),
    html("p", { class: "hint" }, "Darker is further from the rest. Outlined regions are significant; white ones have too little text."), picture);
}

for (const id of ["search", "signal", "hide-names"]) {
  control(id).oninput = () => {
    state.shown = PAGE;
    if (id === "signal") state.sort = null; // the columns change
    render();
  };
}
control("more").onclick = () => {
  state.shown += 5 * PAGE;
  render();
};
control("signal").value = signals.find((name) => columns[name].significant.includes(1)) ?? "all";
render();
