// The cause of each profiled regression: its functions, its flame graph and its assembly diff.

const COST_COLUMNS = [
  ...["base", "new"].map((side) =>
    createValueColumn(
      side,
      (row) => row[side],
      () => "ns",
    ),
  ),
  {
    title: "added",
    numeric: true,
    key: (row) => row.new - row.base,
    cell: (row) => formatAddedTime(row.new - row.base),
  },
];

function createFunctionsTable(functions) {
  const describeCode = ({ code_changed: isChanged }) => (isChanged == null ? "" : isChanged ? "changed" : "same");
  const columns = [
    { title: "function", cell: (row) => row.name },
    ...COST_COLUMNS,
    { title: "location", cell: (row) => row.location ?? "" },
    { title: "code", cell: describeCode, styleClass: (row) => (row.code_changed ? "bad" : "faint") },
  ];
  return createTable(columns, functions, { name: "functions", pageSize: 8 });
}

function createAssemblyDiff(lines) {
  const createLine = (line) => createElement({ "+": "ins", "-": "del" }[line[0]] ?? "span", "", line);
  const listing = createElement("pre", "assembly");
  listing.tabIndex = 0;
  for (const line of lines) listing.append(createLine(line));
  return listing;
}

function createCause({ label, cause: { functions, resources, limitation, notes, stacks, assembly } }) {
  const card = createCard(createScenarioLink(label), "Self time per operation");
  card.classList.add("cause");
  if (functions.length) card.append(createFunctionsTable(functions));
  if (resources.length)
    card.append(createTable([{ title: "resource", cell: (row) => row.name }, ...COST_COLUMNS], resources));
  if (limitation) card.append(createElement("p", "doubtful", limitation));
  for (const note of notes ?? []) card.append(createElement("p", "faint", note));
  if (stacks.length) {
    const explanation = "Width is time. Red frames gained self time, and blue ones lost it. Click a frame to zoom.";
    card.append(
      createElement("h4", "", "Flame graph"),
      createElement("p", "faint", explanation),
      createFlameGraph(stacks),
    );
  }
  if (assembly.lines.length)
    card.append(
      createElement(
        "h4",
        "",
        `Assembly of ${assembly.function}${assembly.container ? `, inlined into ${assembly.container}` : ""}`,
      ),
      createAssemblyDiff(assembly.lines),
    );
  return card;
}

function renderCauses({ results }) {
  const profiled = results.filter((result) => result.cause);
  return profiled.length ? createPagedList("div", profiled, 3, createCause) : null;
}
