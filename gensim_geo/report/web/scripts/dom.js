// Making elements and wording numbers. Text from the corpus enters the page only as text nodes.

const byId = (id) => document.getElementById(id);

// Attributes named on... are listeners. Attributes and children that are false or missing are left out.
function fill(node, attributes, children) {
  const given = (value) => value !== false && value !== null && value !== undefined;
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) node.addEventListener(name.slice(2), value);
    else if (given(value)) node.setAttribute(name, value);
  }
  node.append(...children.flat(Infinity).filter(given));
  return node;
}

const SVG = "http://www.w3.org/2000/svg";
const html = (tag, attributes, ...children) => fill(document.createElement(tag), attributes, children);
const svg = (tag, attributes, ...children) => fill(document.createElementNS(SVG, tag), attributes, children);
const refill = (node, ...children) => (node.replaceChildren(), fill(node, {}, children));
const hint = (...text) => html("p", { class: "hint" }, text);

function toolButton(text, label, onclick) {
  return html("button", { type: "button", class: "tool", "aria-label": `${text}: ${label}`, onclick }, text);
}

// A short message that fades, and that screen readers speak.
function announce(message) {
  refill(byId("toast"), html("p", {}, message));
}

const sum = (values) => values.reduce((total, value) => total + value, 0);
const largest = (items, size) => items.reduce((best, item) => (size(item) > size(best) ? item : best), items[0]);

const capital = (text) => text[0].toUpperCase() + text.slice(1);
const quoted = (text) => `“${text}”`;
const listing = (items) => new Intl.ListFormat("en-GB").format(items);
const whole = (value) => value.toLocaleString("en");
const counted = (number, noun) => `${whole(number)} ${noun}${number === 1 ? "" : "s"}`;
const percent = (share) => `${Math.round(100 * share)}%`;
const decimal = (value) => value.toFixed(value !== 0 && Math.abs(value) < 0.1 ? 3 : 2).replace("-", "−");
const rate = (value) => (value < 100 ? value.toFixed(1) : whole(Math.round(value)));
const chance = (q) => (q < 0.001 ? "< 0.001" : decimal(q));
const qText = (q) => `q ${q < 0.001 ? "" : "= "}${chance(q)}`.replaceAll(" ", "\u00a0");
const times = (doublings) => `${Number((2 ** Math.abs(doublings)).toPrecision(2)).toLocaleString("en")}×`;
const shareText = ({ share, share_low, share_high }) =>
  share_low == null
    ? percent(share)
    : `${percent(share)} (${Math.round(100 * share_low)}–${Math.round(100 * share_high)})`;
