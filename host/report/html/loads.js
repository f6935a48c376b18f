// The timeline of each load: its rounds one after another, with their marks.

/** Returns the intervals, the marks and the start of each round, on one axis in nanoseconds. */
function joinLoadRounds(rounds) {
  const timeline = { points: [], marks: [], roundStarts: [], end: 0 };
  for (const { interval, intervals, marks } of rounds) {
    const start = timeline.end;
    // The last interval holds only the operations that were under way at the end, so its rate is too low.
    const complete = intervals.length > 1 ? intervals.slice(0, -1) : intervals;
    timeline.roundStarts.push(start);
    complete.forEach(([succeeded, failed, p50, p95, p99], index) =>
      timeline.points.push({
        x: start + (index + 0.5) * interval,
        halfInterval: interval / 2,
        succeeded: (succeeded / interval) * 1e9,
        failed: (failed / interval) * 1e9,
        ...(succeeded ? { p50, p95, p99 } : {}),
      }),
    );
    timeline.end += complete.length * interval;
    timeline.points.push({ x: timeline.end }); // It has no values, so the lines break between rounds.
    for (const mark of marks ?? []) timeline.marks.push({ ...mark, start: start + mark.start });
  }
  return timeline;
}

/** A Chart.js plugin that draws a band for each mark, and a line between rounds. */
function createMarksPlugin({ marks, roundStarts }) {
  const beforeDatasetsDraw = ({ ctx, chartArea: { top, height, right }, scales: { x } }) => {
    ctx.save();
    ctx.fillStyle = getThemeColor("faint");
    for (const start of roundStarts.slice(1)) ctx.fillRect(x.getPixelForValue(start), top, 1, height);
    ctx.fillStyle = getThemeColor("bad");
    let labelEnd = 0;
    for (const { name, start, duration } of marks) {
      const left = x.getPixelForValue(start);
      ctx.globalAlpha = 0.2;
      ctx.fillRect(left, top, Math.max(Math.min(x.getPixelForValue(start + duration), right) - left, 2), height);
      ctx.globalAlpha = 1;
      if (left < labelEnd) continue;
      ctx.fillText(name, left, top - 3);
      labelEnd = left + ctx.measureText(name).width + 4;
    }
    ctx.restore();
  };
  return { id: "marks", beforeDatasetsDraw };
}

/** `colors` maps each series of the timeline's points to its colour. */
function createLoadChart(timeline, colors, unit) {
  const curves = Object.entries(colors).map(([name, color]) => {
    const data = timeline.points.map((point) => ({ x: point.x, y: point[name] ?? null }));
    const isIsolated = ({ dataIndex }) => data[dataIndex - 1]?.y == null && data[dataIndex + 1]?.y == null;
    return createLineDataset(name, data, color, { pointRadius: (point) => (isIsolated(point) ? 2 : 0) });
  });
  const values = curves.flatMap(({ data }) => data.map(({ y }) => y)).filter((value) => value != null);
  const x = createAxis((at) => formatValue(at, "ns"), { min: 0, max: timeline.end, grid: { display: false } });
  const y = createValueAxis(unit, values.length ? values : [0]);
  if (y.type === "linear") y.min = 0;
  const describe = ({ raw, dataset }) => `${dataset.label}: ${formatValue(raw.y, unit)} at ${formatValue(raw.x, "ns")}`;
  const config = createChartConfig("scatter", curves, { x, y }, describe);
  config.options.layout = { padding: { top: 14 } };
  const createColumn = (title, field, columnUnit) =>
    createValueColumn(
      title,
      (row) => row[field],
      () => columnUnit,
    );
  const listMarks = (row) =>
    timeline.marks.filter(
      ({ start, duration }) => start < row.x + row.halfInterval && start + duration >= row.x - row.halfInterval,
    );
  return {
    config: { ...config, plugins: [createMarksPlugin(timeline)] },
    hasLegend: true,
    columns: [
      createColumn("time", "x", "ns"),
      ...Object.keys(colors).map((name) => createColumn(name, name, unit)),
      {
        title: "marks",
        cell: (row) =>
          listMarks(row)
            .map(({ name }) => name)
            .join(", "),
      },
    ],
    rows: timeline.points.filter((point) => point.succeeded != null),
  };
}

function renderLoadTimelines({ measured: results }) {
  const renderCard = ({ label, load_rounds: rounds }) => {
    const timeline = joinLoadRounds(rounds);
    const markNames = [...new Set(timeline.marks.map(({ name }) => name))];
    const notes =
      (rounds.length > 1 ? `; ${rounds.length} rounds, one after another` : "") +
      (markNames.length ? `; shaded: ${markNames.join(", ")}` : "");
    const rateColors = { succeeded: getThemeColor("accent"), failed: getThemeColor("bad") };
    const latencyColors = { p50: SERIES_COLORS[2], p95: SERIES_COLORS[1], p99: SERIES_COLORS[3] };
    const card = createChartCard(
      createScenarioLink(label),
      `Operations a second, and the latency of those that succeeded${notes}`,
      () => createLoadChart(timeline, rateColors, "/s"),
    );
    card.append(createPlot(`${label}: latency over time`, () => createLoadChart(timeline, latencyColors, "ns")));
    card.classList.add("wide");
    return card;
  };
  const charted = results.filter((result) => result.load_rounds?.length);
  return charted.length ? [createCards(charted, renderCard)] : null;
}
