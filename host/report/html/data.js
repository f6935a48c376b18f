// Reads the page's data: one `[kind, record]` a line.

function readReport(text) {
  const report = { results: [], rankings: [], trends: [] };
  let history = null;
  for (const line of text.trim().split("\n")) {
    const [kind, record] = JSON.parse(line);
    if (kind === "overview") Object.assign(report, record);
    if (kind === "result") report.results.push(record);
    if (kind === "ranking") report.rankings.push(record);
    if (kind === "history") history = record;
    if (kind === "trend") {
      const origin = history.relative
        ? { unit: "x", where: "relative to " + record.anchor }
        : { where: record.machine };
      report.trends.push(Object.assign(record, origin, { runs: history.runs }));
    }
  }
  for (const result of report.results) {
    result.changes ??= [];
    for (const change of result.changes) change.result = result;
  }
  return report;
}

function groupBy(items, getKey) {
  const groups = new Map();
  for (const item of items) {
    const key = getKey(item);
    groups.has(key) ? groups.get(key).push(item) : groups.set(key, [item]);
  }
  return groups;
}
