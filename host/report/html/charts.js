// Axes and datasets, and the charts of trends and sweeps. plots.js defines what a chart is.

const SERIES_COLORS = [
  "#3b82f6",
  "#e8890c",
  "#12a594",
  "#a855f7",
  "#e5484d",
  "#84a21b",
  "#d6409f",
  "#8b8d98",
  "#8c564b",
  "#22d3ee",
  "#facc15",
  "#f9a8d4",
  "#166534",
  "#5b21b6",
];

/** Beyond the fixed colours, steps of the golden angle keep neighbouring hues apart. */
function getSeriesColor(index) {
  return SERIES_COLORS[index] ?? `hsl(${Math.round(index * 137.5) % 360}, 65%, ${index % 2 ? 40 : 62}%)`;
}

function getThemeColor(name) {
  return getComputedStyle(document.documentElement)
    .getPropertyValue("--" + name)
    .trim();
}

function createAxis(format, more = {}) {
  return {
    type: "linear",
    grid: { color: getThemeColor("line") },
    ...more,
    ticks: { color: getThemeColor("faint"), maxTicksLimit: 6, maxRotation: 0, callback: format, ...more.ticks },
  };
}

/** Logarithmic where the values span more than a factor of twenty. */
function createValueAxis(unit, values, title) {
  const minValue = values.reduce((a, b) => Math.min(a, b));
  const wide = minValue > 0 && values.some((value) => value > 20 * minValue);
  const keepDecadeTicks = (scale) => {
    scale.ticks = scale.ticks.filter(({ value }) => value.toExponential(3).startsWith("1.000"));
  };
  return createAxis((value) => formatValue(value, unit, 4), {
    ...(wide ? { type: "logarithmic", afterBuildTicks: keepDecadeTicks } : { grace: "5%" }),
    title: { display: Boolean(title), text: title, color: getThemeColor("faint") },
  });
}

function createChartConfig(type, datasets, scales, describe) {
  return {
    type,
    data: { datasets },
    options: {
      animation: false,
      maintainAspectRatio: false,
      interaction: { mode: "nearest", intersect: false },
      scales,
      plugins: {
        legend: { display: false },
        tooltip: { displayColors: false, callbacks: { title: () => "", label: describe } },
      },
    },
  };
}

function createLineDataset(label, data, color, more = {}) {
  return { label, data, showLine: true, borderColor: color, backgroundColor: color, borderWidth: 1.5, ...more };
}

/** The values by run, with the two levels of each change point drawn over them. */
function createTrendChart(trend) {
  let position = 0;
  const runs = trend.gaps.map((gap) => trend.runs[(position += gap)]);
  const points = trend.values.map((y, x) => ({ x, y }));
  const steps = trend.change_points.map((point) => {
    const styleClass = { regressed: "bad", improved: "good" }[point.verdict] ?? "doubtful";
    const [x, halfRange] = [point.index - 0.5, Math.max(1, points.length / 25)];
    const corners = [
      [x - halfRange, point.before],
      [x, point.before],
      [x, point.after],
      [x + halfRange, point.after],
    ];
    const data = corners.map(([at, y]) => ({ x: at, y, point }));
    return createLineDataset("", data, getThemeColor(styleClass), { borderWidth: 2.5, pointRadius: 0 });
  });
  const series = createLineDataset("", points, getThemeColor("accent"), {
    borderWidth: 1,
    pointRadius: points.length > 80 ? 0 : 2,
  });
  const x = createAxis((at) => (runs[at] ? "run " + runs[at][0] : ""), {
    min: 0,
    max: points.length - 1,
    ticks: { precision: 0, includeBounds: false },
  });
  const describe = ({ raw }) => {
    if (raw.point) return describeChangePoint(raw.point);
    const [id, started, commit, label] = runs[raw.x];
    return [formatValue(raw.y, trend.unit), `run ${id} ${commit} ${label}`, started];
  };
  const y = createValueAxis(trend.unit, trend.values);
  return {
    config: createChartConfig("scatter", [...steps, series], { x, y }, describe),
    columns: [
      ...["run", "started", "commit", "label"].map((title, field) => ({ title, cell: (row) => runs[row.x][field] })),
      createValueColumn(
        trend.metric,
        (row) => row.y,
        () => trend.unit,
      ),
    ],
    rows: points,
  };
}

function describeChangePoint(point) {
  const where = point.commit_range ? `, ${point.commit_range}` : "";
  return `${formatChange(point.change)} at run ${point.run}${where}${point.message ? ": " + point.message : ""}`;
}

/** `groups` maps a name to its points, each with an `x`, a `y` and a `label`. */
function createCurvesChart(groups, xAxis, yAxis) {
  const curves = [...groups].map(([name, points], i) =>
    createLineDataset(
      name,
      points.sort((a, b) => a.x - b.x),
      getSeriesColor(i),
      { pointRadius: 4 },
    ),
  );
  const all = [...groups.values()].flat();
  const x = xAxis.names
    ? createAxis((at) => xAxis.names[at] ?? "", {
        min: -0.5,
        max: xAxis.names.length - 0.5,
        ticks: { autoSkip: false, maxTicksLimit: undefined, maxRotation: 90 },
        afterBuildTicks: (scale) => (scale.ticks = xAxis.names.map((_, value) => ({ value }))),
      })
    : createValueAxis(
        xAxis.unit,
        all.map((point) => point.x),
        xAxis.title,
      );
  const y = createValueAxis(
    yAxis.unit,
    all.map((point) => point.y),
    yAxis.title,
  );
  const describe = ({ raw }) => [
    raw.label,
    formatValue(raw.y, yAxis.unit, 4) + (xAxis.unit ? " at " + formatValue(raw.x, xAxis.unit) : ""),
  ];
  const createAxisColumn = (field, { title = "time", unit }) =>
    createValueColumn(
      title,
      (row) => row[field],
      () => unit,
    );
  return {
    config: createChartConfig("scatter", curves, { x, y }, describe),
    hasLegend: curves.length > 1,
    columns: [
      createScenarioColumn((row) => row.label),
      ...(xAxis.unit ? [createAxisColumn("x", xAxis)] : []),
      createAxisColumn("y", yAxis),
    ],
    rows: all,
  };
}
