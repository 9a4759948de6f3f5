// What both pages are built from. Strings become text nodes here, and nothing is ever parsed as HTML.
const data = JSON.parse(document.getElementById("data").textContent);
const main = document.querySelector("main");
const drawer = document.querySelector("dialog");

const number = (value) => value.toLocaleString("en-US");
const short = new Intl.NumberFormat("en-US", { notation: "compact", maximumSignificantDigits: 3 }).format;
const percent = (share) => `${Number((share * 100).toPrecision(share > 0.99 ? 3 : 2))}%`;
const counted = (count, noun) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;
const sum = (items, value) => items.reduce((total, item) => total + value(item), 0);

/** `h("td.number", {title: "…"}, child, …)`. Children may be nested lists; false and "" are left out. */
function h(selector, ...children) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag);
  element.classList.add(...classes);
  const { style, ...properties } = children[0]?.constructor === Object ? children.shift() : {};
  Object.assign(element, properties);
  Object.assign(element.style, style);
  return fill(element, children);
}

function fill(element, ...children) {
  element.replaceChildren();
  for (const child of children.flat(Infinity)) if (child) element.append(child);
  return element;
}

function heading(name, kind) {
  document.title = `${name} · ctxprune`;
  return h("header", h("h1", name), h("span.muted", `ctxprune ${kind}`));
}

const figure = (label, value, note) => h("div.figure", h("span.muted", label), h("b", value), h("span.muted", note));
const card = (title, note, ...children) => h("section.card", h("h2", title), note && h("p.muted", note), children);
const badge = (tone, text = tone) => h(`span.badge.${tone}`, h("i"), text);
const link = (text, onclick) => h("button.link", { onclick }, text);

/** The command that brings `target` back, quoted for a shell. A click selects it. */
function showCommand(target) {
  const path = target.replace(/^-/, "./-");
  const quoted = /^[\w./:@+-]+$/.test(path) ? path : `'${path.replaceAll("'", "'\\''")}'`;
  return h("code.command", `ctxprune show ${quoted}`);
}

/** Buttons of which one is pressed. */
function choices(label, options, choose) {
  const buttons = Object.entries(options).map(([key, text], place) =>
    h("button", { ariaPressed: String(!place), onclick: (event) => press(event.currentTarget, key) }, text));
  function press(pressed, key) {
    for (const button of buttons) button.ariaPressed = String(button === pressed);
    choose(key);
  }
  return h("div.choices", { role: "group", ariaLabel: label }, buttons);
}

/** Columns are `{"Title.class": item => cell}`. Long lists are drawn a part at a time. */
function table(items, columns, first = 12) {
  if (!items.length) return h("p.muted.empty", "None.");
  const specs = Object.entries(columns).map(([key, cell]) => [...key.split(/(?=\.)/), "", cell]);
  const body = h("tbody");
  const more = h("button.more", { onclick: () => extend(200)?.querySelector("button")?.focus() });
  function extend(count) {
    const rows = items.slice(body.rows.length, body.rows.length + count)
      .map((item) => h("tr", specs.map((spec) => h(`td${spec[1]}`, spec.at(-1)(item)))));
    body.append(...rows);
    more.textContent = `Show more (${number(items.length - body.rows.length)} left)`;
    more.hidden = body.rows.length === items.length;
    return rows[0];
  }
  extend(first);
  return h("div.table", h("table", h("thead", h("tr", specs.map(([title, style]) => h(`th${style}`, title)))), body), more);
}

function searchBox(label, search) {
  const oninput = (event) => search(event.target.value.toLowerCase());
  return h("input", { type: "search", placeholder: label, ariaLabel: label, oninput });
}

/** Makes `buttons` one stop for Tab, with the arrow keys moving among them. */
function arrowKeys(buttons) {
  buttons.forEach((button, at) => {
    button.tabIndex = at ? -1 : 0;
    button.onkeydown = (event) => {
      const last = buttons.length - 1;
      const to = { ArrowRight: at + 1, ArrowDown: at + 1, ArrowLeft: at - 1, ArrowUp: at - 1, Home: 0, End: last };
      const next = buttons[to[event.key]];
      if (!next) return;
      event.preventDefault();
      [button.tabIndex, next.tabIndex] = [-1, 0];
      next.focus();
    };
  });
}

function openDrawer(title, ...children) {
  const close = h("button", { onclick: () => drawer.close() }, "Close");
  fill(drawer, h("header", h("h2", { id: "drawer-title" }, title), close), h("div.body", { tabIndex: 0 }, children));
  drawer.showModal();
}

drawer.onclick = (event) => event.target === drawer && drawer.close();
