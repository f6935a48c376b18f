// The chart of latency by percentile, on an axis that gives each further nine the same width.

function formatPercentile(quantile) {
  return "p" + Number((quantile * 100).toPrecision(8));
}

/** A duration below the clock's own cost is shown as its upper bound, as in the table of results. */
function formatLatency(valueNs, clockNs) {
  return valueNs < clockNs ? "<" + formatValue(valueNs + clockNs, "ns") : formatValue(valueNs, "ns");
}

function listLatencyPoints(quantiles, { values, count, max, clock }) {
  const createPoint = (name, x, y) => ({ name, x, y, text: formatLatency(y, clock) });
  return [
    ...values.map((y, index) => createPoint(formatPercentile(quantiles[index]), -Math.log10(1 - quantiles[index]), y)),
    createPoint("max", Math.log10(count) + 0.1, max),
  ];
}

function createDistributionChart(quantiles, latency, baseLatency) {
  const createCurve = (label, source, color, more) =>
    createLineDataset(label, listLatencyPoints(quantiles, source), getThemeColor(color), { pointRadius: 0, ...more });
  const curves = [createCurve("this run", latency, "accent")];
  if (baseLatency) curves.push(createCurve("base", baseLatency, "faint", { borderDash: [4, 3] }));
  const points = curves.flatMap(({ data }) => data);
  const setPercentileTicks = (scale) => {
    scale.ticks = [Math.log10(2), 1, 2, 3, 4, 5, 6].filter((value) => value <= scale.max).map((value) => ({ value }));
  };
  const x = createAxis((at) => formatPercentile(1 - 10 ** -at), {
    min: 0,
    bounds: "data",
    afterBuildTicks: setPercentileTicks,
  });
  const y = createValueAxis(
    "ns",
    points.map((point) => point.y),
  );
  const describe = ({ raw, dataset }) => `${dataset.label}, ${raw.name}: ${raw.text}`;
  const config = createChartConfig("scatter", curves, { x, y }, describe);
  config.options.interaction.axis = "x";
  const names = [...quantiles.map(formatPercentile), "max"].filter((name) => points.some((each) => each.name === name));
  const createColumn = ({ label, data }) => {
    const findPoint = (name) => data.find((point) => point.name === name);
    return {
      title: label,
      numeric: true,
      key: (name) => findPoint(name)?.y,
      cell: (name) => findPoint(name)?.text ?? "",
    };
  };
  return {
    config,
    hasLegend: curves.length > 1,
    columns: [
      { title: "percentile", key: (name) => names.indexOf(name), cell: (name) => name },
      ...curves.map(createColumn),
    ],
    rows: names,
  };
}
