// The table of changes.

/** Returns the largest change that the interval bars show. */
function computeHalfRange(changes) {
  const getExtent = (row) => Math.max(Math.abs(row.low ?? 0), Math.abs(row.high ?? 0), Math.abs(row.change ?? 0));
  return Math.min(
    1,
    changes.reduce((largest, row) => Math.max(largest, getExtent(row), 1.3 * row.threshold), 0.01),
  );
}

function formatVerdict(change) {
  const annotations = [
    change.same_code && (change.moved ? "moved" : "same code"),
    !change.gated && "not gated",
    change.accepted && `accepted: ${change.accepted}`,
  ].filter(Boolean);
  return change.verdict + (annotations.length ? ` (${annotations.join(", ")})` : "");
}

function formatInterval({ low, high }) {
  if (low == null) return "";
  return `${formatChange(low)} .. ${low <= 0 && high > 10 ? ">+1000%" : formatChange(high)}`;
}

function createChangesTable(changes, options) {
  const halfRange = computeHalfRange(changes);
  const columns = [
    createScenarioColumn(
      (row) => row.result.label,
      (row) => row.metric,
    ),
    createValueColumn(
      "base",
      (row) => row.base,
      (row) => row.unit,
    ),
    createValueColumn(
      "new",
      (row) => row.new,
      (row) => row.unit,
    ),
    changeColumn,
    {
      title: "interval",
      key: (row) => row.low,
      cell: (row) => createIntervalBar(row, halfRange),
      styleClass: (row) => `${row.verdict} graphic`,
    },
    {
      title: "bounds",
      numeric: true,
      key: (row) => row.high,
      cell: formatInterval,
    },
    {
      title: "verdict",
      key: (row) => VERDICTS_BY_SEVERITY.indexOf(row.verdict),
      cell: (row) => formatVerdict(row),
      styleClass: (row) => row.verdict,
    },
  ];
  return createTable(columns, changes, options);
}

function renderComparison({ changes }) {
  if (!changes.length) return null;
  const getGroup = (change) => (change.fails ? 0 : change.verdict === "unchanged" ? 3 : change.gated ? 1 : 2);
  const getSeverity = (change) =>
    getGroup(change) * VERDICTS_BY_SEVERITY.length + VERDICTS_BY_SEVERITY.indexOf(change.verdict);
  const ordered = [...changes].sort(
    (a, b) => getSeverity(a) - getSeverity(b) || Math.abs(b.change) - Math.abs(a.change),
  );
  const scale = `\u00b1${Math.round(computeHalfRange(changes) * 100)}%`;
  return [
    createElement("p", "faint", `The line is the 95% interval of the change, on ${scale}. The band is the threshold.`),
    createChangesTable(ordered, { name: "comparison", pageSize: 12 }),
  ];
}
