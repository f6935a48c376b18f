// Sortable tables.

const collator = new Intl.Collator("en", { numeric: true });

function compareKeys(a, b) {
  return typeof a === "number" && typeof b === "number" ? a - b : collator.compare(a, b);
}

/** `order` is a column's title, preceded by "-" for descending order. Rows without a key come last. */
function sortRows(rows, columns, order) {
  const column = columns.find(({ title }) => order === title || order === "-" + title);
  if (!column) return rows;
  const [getKey, sign] = [column.key ?? column.cell, order === column.title ? 1 : -1];
  return rows
    .map((row) => [getKey(row), row])
    .sort(([a], [b]) => (a == null) - (b == null) || sign * compareKeys(a, b))
    .map(([, row]) => row);
}

function createTableRow(columns, row) {
  const createCell = (column) => {
    const className = `${column.numeric ? "number" : ""} ${column.styleClass?.(row) ?? ""}`;
    const content = column.cell(row);
    const cell = createElement("td", className, content === "" ? null : content);
    if (column.numeric) cell.dataset.title = column.title;
    return cell;
  };
  return createElement("tr", "", ...columns.map(createCell));
}

/**
 * A column has a `title` and a `cell(row)`. The optional `key(row)` is its sort key, and the optional
 * `styleClass(row)` is the CSS class of a cell. The address keeps the order of a table that has a `name`.
 */
function createTable(columns, rows, { name, pageSize = 50 } = {}) {
  const body = createElement("tbody");
  const head = createElement("tr");
  const table = createElement("div", "table", createElement("table", "", createElement("thead", "", head), body));
  const footer = createElement("div");
  let order = name ? readState().get("sort." + name) : null;
  const fillBody = () => {
    columns.forEach(({ title }, index) => {
      head.children[index].ariaSort = order === title ? "ascending" : order === "-" + title ? "descending" : null;
    });
    body.replaceChildren();
    footer.replaceChildren(
      paginate(body, sortRows(rows, columns, order), pageSize, (row) => createTableRow(columns, row)),
    );
  };
  for (const { title, numeric } of columns) {
    head.appendChild(createElement("th", numeric ? "number" : "", createElement("button", "", title))).onclick = () => {
      order = order === title ? "-" + title : title;
      if (name) saveState({ ["sort." + name]: order });
      fillBody();
    };
  }
  fillBody();
  return createElement("div", "", table, footer);
}

function createValueColumn(title, getValue, getUnit) {
  return { title, numeric: true, key: getValue, cell: (row) => formatValue(getValue(row), getUnit(row)) };
}

function createScenarioColumn(getLabel, getMetric = () => "time") {
  const formatName = (row) => formatMetricLabel(getLabel(row), getMetric(row));
  return { title: "scenario", key: formatName, cell: (row) => createScenarioLink(getLabel(row), formatName(row)) };
}

const changeColumn = {
  title: "change",
  numeric: true,
  key: (row) => row.change,
  cell: (row) => formatChange(row.change),
  styleClass: (row) => row.verdict,
};
