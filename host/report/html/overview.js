// The outcome, what failed, and the notes.

function createChangePointsTable(points) {
  const columns = [
    createScenarioColumn(
      ({ trend }) => trend.label,
      ({ trend }) => trend.metric,
    ),
    { title: "run", numeric: true, cell: (row) => row.run },
    createValueColumn(
      "before",
      (row) => row.before,
      (row) => row.trend.unit,
    ),
    createValueColumn(
      "after",
      (row) => row.after,
      (row) => row.trend.unit,
    ),
    changeColumn,
    { title: "commits", cell: (row) => row.commit_range ?? "" },
    { title: "where", cell: (row) => row.trend.where, styleClass: () => "faint" },
  ];
  return createTable(columns, points, { name: "steps", pageSize: 5 });
}

function describeChange(change) {
  const values = `${formatValue(change.base, change.unit)} to ${formatValue(change.new, change.unit)}`;
  const difference = change.change == null ? "" : `, ${formatChange(change.change)}`;
  return `${change.metric} ${formatVerdict(change)}: ${values}${difference}`;
}

function createFailure(result) {
  const changes = result.changes.filter((change) => change.fails || (change.verdict === "regressed" && !result.fails));
  const lines = [...changes.map(describeChange), ...result.failures, ...(result.cause?.summary ?? [])];
  const category = createElement("span", result.fails ? "bad" : "doubtful", result.category.text);
  return createElement(
    "div",
    `card failure ${result.fails ? "gated" : ""}`,
    createElement("h3", "", createScenarioLink(result.label), " ", category),
    ...lines.map((line) => createElement("p", "", line)),
  );
}

function createNote({ labels, text, tone }) {
  const maxLabelCount = 3;
  const omitted = labels.length > maxLabelCount ? ` and ${labels.length - maxLabelCount} more` : "";
  return createElement(
    "li",
    tone,
    labels.length ? `${labels.slice(0, maxLabelCount).join(", ")}${omitted}: ` : "",
    text,
  );
}

function renderOverview(view) {
  const isOtherFailure = ({ fails, failures, category }) =>
    !fails && (failures.length > 0 || category.text.startsWith("regressed"));
  const otherFailures = view.results.filter(isOtherFailure);
  const steps = view.trends
    .flatMap((trend) => trend.change_points.map((point) => ({ ...point, trend })))
    .filter((point) => point.verdict === "regressed")
    .sort((a, b) => b.run - a.run);
  const isEmpty = ["results", "changes", "rankings", "trends"].every((name) => !view[name].length);
  const createSuggestion = ({ purpose, code }) =>
    createElement("p", "", purpose + ": ", createElement("code", "", code));
  return [
    createElement("h1", view.headline.tone, view.headline.text),
    createElement("p", "faint", view.context),
    view.scenario
      ? createElement("p", "", `Only ${view.scenario} is shown. `, createStateLink("Show all", { scenario: "" }, ""))
      : null,
    isEmpty ? createElement("p", "doubtful", "No scenario matches.") : null,
    ...createPagedList(
      "div",
      view.results.filter((result) => result.fails),
      50,
      createFailure,
    ),
    ...createPagedList("ul", view.notes, 8, createNote),
    ...view.suggestions.map(createSuggestion),
    otherFailures.length ? createElement("h3", "", "Accepted or not gated") : null,
    ...createPagedList("div", otherFailures, 5, createFailure),
    ...(steps.length
      ? [createElement("h3", "", "Regressions in the history, newest first"), createChangePointsTable(steps)]
      : []),
  ];
}
