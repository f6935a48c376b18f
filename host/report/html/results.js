// The run's figures and its environment.

function renderResultsTable({ measured: results, scenario }) {
  if (!results.length) return null;
  const createMetricColumn = (title, name) => ({
    title,
    numeric: true,
    key: (row) => row.metrics[name]?.value,
    cell: ({ metrics: { [name]: metric } }) =>
      (metric?.upper_bound ? "<" : "") + formatValue(metric?.value, name === "ops_per_s" ? "" : metric?.unit),
  });
  const derived = /^(time|ops_per_s|peak_memory)$|(^|\.)(p\d+|max)$/;
  const listReported = (row) =>
    Object.entries(row.metrics)
      .filter(([name]) => !derived.test(name))
      .map(([name, { value, unit }]) => `${name} ${formatValue(value, unit)}`);
  const createReportedCell = (row) => {
    const maxInlineCount = 2;
    const phrases = listReported(row);
    if (phrases.length <= maxInlineCount || scenario) return phrases.join(", ");
    return createDisclosure(`${phrases.length} metrics`, () => phrases.join(", "));
  };
  const columns = [
    createScenarioColumn((row) => row.label),
    ...[
      ["mean", "time"],
      ["ops/s", "ops_per_s"],
      ["p50", "p50"],
      ["p95", "p95"],
      ["p99", "p99"],
      ["memory", "peak_memory"],
    ].map(([title, name]) => createMetricColumn(title, name)),
    { title: "rounds", numeric: true, cell: (row) => row.rounds },
    { title: "status", cell: (row) => row.status, styleClass: (row) => row.status },
    {
      title: "reported",
      key: (row) => listReported(row).join(),
      cell: createReportedCell,
      styleClass: () => "faint reported",
    },
  ];
  return [createTable(columns, results, { name: "results", pageSize: 25 })];
}

function renderEnvironment(report) {
  const { plugins, ...machine } = report.environment;
  const facts = [
    ...Object.entries({ ...report.run, ...machine }).filter(
      ([, value]) => value != null && formatSetting(value) !== "{}",
    ),
    ...plugins.map(({ name, compiler, flags, build }) => [
      `plugin ${name}`,
      [compiler, flags, build.slice(0, 12)].filter(Boolean).join(", "),
    ]),
  ];
  const shown = ([name, value]) => (name === "memory_bytes" ? formatValue(value, "B") : formatSetting(value));
  return [
    createTable(
      [
        { title: "name", cell: ([name]) => name },
        { title: "value", cell: shown },
      ],
      facts,
      { pageSize: 100 },
    ),
    report.config
      ? createElement(
          "details",
          "",
          createElement("summary", "", "Config"),
          createElement("pre", "card", report.config),
        )
      : null,
  ];
}
