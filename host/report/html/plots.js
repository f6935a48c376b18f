// Puts charts on the page, each with its legend and its figures as a table.
//
// A chart is `{ config, columns, rows }`: a configuration of Chart.js, and the columns and rows of its table. With
// `hasLegend`, the legend names each dataset.

// A chart is drawn when it comes into view, so that a long page opens at once.
const pendingPlots = new Map();
const visibilityObserver = new IntersectionObserver(
  (entries) => {
    for (const { target, isIntersecting } of entries) if (isIntersecting) pendingPlots.get(target)?.();
  },
  { rootMargin: "300px" },
);

function discardCharts() {
  visibilityObserver.disconnect();
  pendingPlots.clear();
  for (const chart of Object.values(Chart.instances)) chart.destroy();
}

/** The legend of Chart.js omits the entries that do not fit its canvas, so this one is HTML. */
function createLegend(chart) {
  const createEntry = ({ label, borderColor }, index) => {
    const swatch = createElement("span", "swatch");
    swatch.style.background = borderColor;
    const entry = createElement("button", "", swatch, label);
    entry.ariaPressed = "true";
    entry.onclick = () => {
      chart.setDatasetVisibility(index, !chart.isDatasetVisible(index));
      entry.ariaPressed = String(chart.isDatasetVisible(index));
      chart.update();
    };
    return entry;
  };
  return createElement("div", "legend", ...chart.data.datasets.map(createEntry));
}

/** `size` has the `minWidth` and `minHeight`, in pixels, that the labels of the chart's axes need. */
function createPlot(description, createChartData, size = {}) {
  const canvas = createElement("canvas");
  canvas.setAttribute("role", "img");
  canvas.setAttribute("aria-label", description);
  const plot = createElement("div", "plot", canvas);
  for (const [property, pixels] of Object.entries(size)) plot.style[property] = `${pixels}px`;
  const figures = createDisclosure("Figures", () => {
    const { columns, rows } = createChartData();
    return createTable(columns, rows);
  });
  pendingPlots.set(plot, () => {
    pendingPlots.delete(plot);
    visibilityObserver.unobserve(plot);
    const { config, hasLegend } = createChartData();
    const chart = new Chart(canvas, config);
    if (hasLegend) figures.before(createLegend(chart));
  });
  visibilityObserver.observe(plot);
  return createElement("figure", "", createElement("div", "scroller", plot), figures);
}

function createCard(title, subtitle, ...content) {
  return createElement(
    "div",
    "card",
    createElement("h3", "", title),
    createElement("p", "faint", subtitle),
    ...content,
  );
}

/** `title` is text, or a link. */
function createChartCard(title, subtitle, createChartData, size) {
  return createCard(title, subtitle, createPlot(`${title.textContent ?? title}: ${subtitle}`, createChartData, size));
}
