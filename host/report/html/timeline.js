// The chart of a trial's spans: a row for each name, with a bar for each of its spans.

// The mode `nearest` measures from a bar's centre, which for a long bar is further than a bar of another row. This one
// takes the pointer's row, and in it the bar under or nearest to the pointer; of overlapping bars, the shortest.
Chart.Interaction.modes.span = (chart, event) => {
  const pointer = Chart.helpers.getRelativePosition(event, chart);
  const [best] = chart
    .getDatasetMeta(0)
    .data.map((element, index) => ({
      element,
      datasetIndex: 0,
      index,
      rowDistance: Math.abs(element.y - pointer.y),
      distance: Math.max(element.base - pointer.x, pointer.x - element.x, 0),
    }))
    .sort((a, b) => a.rowDistance - b.rowDistance || a.distance - b.distance || a.element.width - b.element.width);
  return best ? [best] : [];
};

function createTimelineChart(spans) {
  const ordered = [...spans].sort((a, b) => a.start - b.start);
  const names = [...new Set(ordered.map((span) => span.name))];
  const bars = {
    data: ordered.map((span) => ({ x: [span.start, span.start + span.duration], y: span.name, span })),
    backgroundColor: ordered.map((span) => getSeriesColor(names.indexOf(span.name))),
    minBarLength: 2,
    maxBarThickness: 22,
  };
  const x = createAxis((at) => formatValue(at, "ns"), { min: 0 });
  const ticks = { color: getThemeColor("text"), autoSkip: false };
  const y = { type: "category", labels: names, grid: { display: false }, ticks };
  const describe = ({ raw: { span } }) =>
    `${span.name}: ${formatValue(span.duration, "ns")}, from ${formatValue(span.start, "ns")}`;
  const config = createChartConfig("bar", [bars], { x, y }, describe);
  config.options.indexAxis = "y";
  config.options.interaction.mode = "span";
  const createColumn = (field) =>
    createValueColumn(
      field,
      (span) => span[field],
      () => "ns",
    );
  return {
    config,
    columns: [{ title: "span", cell: (span) => span.name }, createColumn("start"), createColumn("duration")],
    rows: ordered,
  };
}
