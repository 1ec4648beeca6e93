// The parts that the page is built of. A string only ever becomes a text node, never markup.

const ITEMS_SHOWN = 12;
const ROWS_SHOWN = 40;

// `kind` is "tag.class.class". Children may be nested in lists; empty ones are left out.
function el(kind, ...children) {
  const [tag, ...classes] = kind.split(".");
  const element = document.createElement(tag);
  if (classes.length) element.classList.add(...classes);
  for (const child of children.flat(Infinity)) if (child) element.append(child);
  return element;
}

function styled(element, properties) {
  for (const [name, value] of Object.entries(properties)) element.style.setProperty(name, value);
  return element;
}

function groupBy(items, keyOf) {
  const groups = new Map();
  for (const item of items) {
    const key = keyOf(item);
    if (!groups.has(key)) groups.set(key, []);
    groups.get(key).push(item);
  }
  return groups;
}

const distinct = (items) => [...new Set(items)];
const list = (items) => paged(el("ul"), items, ITEMS_SHOWN, (item) => el("li", item));
const card = (title, note, ...body) =>
  el("div.card", el("h4", title), note && el("p.muted", note), body);

function problemCard(title, items) {
  return items.length > 0 && el("div.card.problem", el("h4", title), list(items));
}

// `cellsOf` is called only for the rows that are shown.
function table(headings, items, cellsOf = (cells) => cells, size = ROWS_SHOWN) {
  const row = (tag, cells) => el("tr", cells.map((cell) => el(tag, cell)));
  const body = el("tbody");
  const more = fillByPages(body, items, size, (item) => row("td", cellsOf(item)));
  const scroller = el("div.scroll", el("table", el("thead", row("th", headings)), body));
  return el("div", scroller, more);
}

const searchBox = (placeholder) =>
  Object.assign(el("input"), { type: "search", placeholder, ariaLabel: placeholder });

// Builds its content when it is first opened, so that a large page costs only what is in view.
function fold(kind, summary, open, build) {
  const details = el(kind, el("summary", summary));
  const fill = () => {
    if (details.open && details.children.length === 1) details.append(el("div", build()));
  };
  details.open = open;
  details.unfold = () => {
    details.open = true;
    fill();
  };
  details.addEventListener("toggle", fill);
  fill();
  return details;
}

// Fills `container` with the first `size` items, and with twice as many at each press of the button
// that it returns.
function fillByPages(container, items, size, build) {
  const button = el("button.more");
  const showMore = () => {
    const shown = container.children.length;
    for (const item of items.slice(shown, shown + Math.max(shown, size)))
      container.append(build(item));
    const left = items.length - container.children.length;
    button.textContent = `Show more (${left.toLocaleString("en")} left)`;
    button.hidden = left === 0;
  };
  button.addEventListener("click", showMore);
  showMore();
  return button;
}

const paged = (container, items, size, build) =>
  el("div", container, fillByPages(container, items, size, build));
