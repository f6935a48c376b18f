// DOM components. User-supplied text is inserted only as text nodes.

function createElement(tag, className, ...children) {
  const node = document.createElement(tag);
  if (className) node.className = className;
  node.append(...children.filter((child) => child != null));
  return node;
}

/** Shows `items` a page at a time in `container`, and returns the button that shows more. */
function paginate(container, items, pageSize, render) {
  const more = createElement("button", "more");
  let shown = 0;
  more.onclick = () => {
    container.append(...items.slice(shown, shown + pageSize).map(render));
    shown += pageSize;
    more.textContent = `Show more (${items.length - shown} left)`;
    more.hidden = shown >= items.length;
  };
  more.onclick();
  return more;
}

function createPagedList(tag, items, pageSize, render) {
  const list = createElement(tag);
  return items.length ? [list, paginate(list, items, pageSize, render)] : [];
}

/** A change with its interval, on an axis from -`halfRange` to `halfRange`, over the band within its threshold. */
function createIntervalBar(change, halfRange) {
  const bar = createElement("div", "interval");
  const at = (fraction) => 50 + (Math.max(-halfRange, Math.min(halfRange, fraction)) / halfRange) * 48;
  const add = (className, from, to) => {
    const part = bar.appendChild(createElement("div", className));
    part.style.left = at(from) + "%";
    if (to != null) part.style.width = at(to) - at(from) + "%";
  };
  if (change.threshold != null) add("band", -change.threshold, change.threshold);
  add("zero", 0);
  if (change.low != null) add("range", change.low, change.high);
  if (change.change != null) add("point", change.change);
  return bar;
}

/** Returns a `details` element whose content is rendered when it is first opened. */
function createDisclosure(title, renderContent) {
  const details = createElement("details", "", createElement("summary", "", title));
  details.addEventListener("toggle", () => details.append(renderContent()), { once: true });
  return details;
}

function createCards(items, render) {
  const grid = createElement("div", "cards");
  return createElement("div", "", grid, paginate(grid, items, 12, render));
}
