// The sections that consist of charts.

const LABEL_SPACING_PX = 20;

function renderTrendCards({ trends }) {
  const charted = [...trends];
  if (!charted.length) return null;
  const newestRegression = (trend) =>
    trend.change_points.findLast((point) => point.verdict === "regressed")?.run ??
    Math.min(trend.change_points.length, 0.5);
  charted.sort((a, b) => newestRegression(b) - newestRegression(a));
  const renderCard = (trend) => {
    const title = createScenarioLink(trend.label, formatMetricLabel(trend.label, trend.metric));
    const card = createChartCard(title, trend.where, () => createTrendChart(trend));
    card.append(
      ...trend.change_points.slice(-4).map((point) => createElement("p", point.verdict, describeChangePoint(point))),
    );
    return card;
  };
  return [
    createElement("p", "faint", "Those with the newest regressions come first. Each step marks a change point."),
    createCards(charted, renderCard),
  ];
}

function renderDistributions({ measured, quantiles }) {
  const charted = measured.filter((result) => result.latency);
  const renderCard = ({ label, latency, base_latency: baseLatency, metrics }) => {
    const caveat = metrics.p50?.upper_bound ? "; most are shorter than the clock resolves" : "";
    return createChartCard(createScenarioLink(label), `${latency.count} operations timed individually${caveat}`, () =>
      createDistributionChart(quantiles, latency, baseLatency),
    );
  };
  return charted.length ? [createCards(charted, renderCard)] : null;
}

/** The time against the swept parameter with the most values, numbers first, with a curve for each of the rest. */
function createSweepCard([scenario, results]) {
  const listValues = (name) => [...new Set(results.map((result) => formatSetting(result.params[name])))];
  const isNumeric = (name) => results.every((result) => typeof result.params[name] === "number");
  const rank = (name) => listValues(name).length * (isNumeric(name) && listValues(name).length > 1 ? 1000 : 1);
  const xParam = Object.keys(results[0].params).sort((a, b) => rank(b) - rank(a))[0];
  const names = isNumeric(xParam) ? null : listValues(xParam);
  const points = results.map(({ label, params, metrics }) => ({
    x: names ? names.indexOf(formatSetting(params[xParam])) : params[xParam],
    y: metrics.time.value,
    label,
    rest: formatSettings(Object.entries(params).filter(([name]) => name !== xParam)),
  }));
  const curves = groupBy(points, (point) => point.rest);
  const createChartData = () => createCurvesChart(curves, { names, unit: "", title: xParam }, { unit: "ns" });
  const size = names ? { minWidth: 80 + LABEL_SPACING_PX * names.length } : {};
  return createChartCard(createScenarioLink(scenario), `time by ${xParam}`, createChartData, size);
}

function renderSweeps({ measured: results }) {
  const swept = results.filter((result) => Object.keys(result.params).length && result.metrics.time?.value != null);
  const charted = [...groupBy(swept, (result) => result.scenario)].filter(([, members]) => members.length > 1);
  return charted.length ? [createCards(charted, createSweepCard)] : null;
}

function renderRecall({ measured: results }) {
  const points = results.flatMap(({ scenario, label, metrics }) =>
    Object.keys(metrics)
      .filter((name) => /^recall/i.test(name) && metrics[name].value != null && metrics.time?.value != null)
      .map((name) => ({
        x: metrics.time.value,
        y: metrics[name].value,
        unit: metrics[name].unit,
        label,
        scenario,
        name,
      })),
  );
  const renderCard = ([name, members]) => {
    const axes = [
      { unit: "ns", title: "mean latency" },
      { unit: members[0].unit, title: name },
    ];
    const node = createChartCard(name, "Higher and further left is better", () =>
      createCurvesChart(
        groupBy(members, (point) => point.scenario),
        ...axes,
      ),
    );
    node.classList.add("wide");
    return node;
  };
  return points.length ? [createCards([...groupBy(points, (point) => point.name)], renderCard)] : null;
}

function renderTimelines({ measured: results }) {
  const charted = results.filter((result) => result.timeline.length);
  const renderCard = ({ label, timeline }) =>
    createChartCard(createScenarioLink(label), "The spans of the median trial", () => createTimelineChart(timeline), {
      minHeight: 40 + LABEL_SPACING_PX * new Set(timeline.map(({ name }) => name)).size,
    });
  return charted.length ? [createCards(charted, renderCard)] : null;
}
