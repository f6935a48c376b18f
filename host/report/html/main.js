// Draws the page, and draws it again whenever the search, the scenario or the theme changes.

// Each function renders the items that match the search, and returns null if it has no content.
const SECTIONS = [
  ["overview", "Overview", renderOverview],
  ["causes", "Causes", renderCauses],
  ["comparison", "Comparison", renderComparison],
  ["rankings", "Rankings", renderRankings],
  ["trends", "Trends", renderTrendCards],
  ["results", "Results", renderResultsTable],
  ["distributions", "Latency", renderDistributions],
  ["loads", "Load over time", renderLoadTimelines],
  ["sweeps", "Sweeps", renderSweeps],
  ["recall", "Recall against latency", renderRecall],
  ["timelines", "Timelines", renderTimelines],
  ["environment", "Environment", renderEnvironment],
];

const report = readReport(document.getElementById("data").textContent);
const [header, nav, main] = ["header", "nav", "main"].map((tag) => document.querySelector(tag));
const search = document.getElementById("search");
const systemTheme = matchMedia("(prefers-color-scheme: dark)");
let renderedState = null;

function renderPage() {
  const state = readState();
  const query = state.get("search") ?? "";
  if (search.value !== query) search.value = query;
  document.documentElement.dataset.theme = state.get("theme") ?? (systemTheme.matches ? "dark" : "light");
  renderedState = formatAddress({}, "");
  const view = selectView(report, query, state.get("scenario"));

  discardCharts();
  main.replaceChildren();
  nav.replaceChildren();
  for (const [id, title, renderContent] of SECTIONS) {
    const content = renderContent(view);
    if (!content) continue;
    main.appendChild(
      createElement("section", "", id === "overview" ? null : createElement("h2", "", title), ...content),
    ).id = id;
    nav.append(createStateLink(title, {}, id));
  }
}

function scrollToSection() {
  document.documentElement.style.scrollPaddingTop = `${header.offsetHeight + 8}px`;
  const section = document.getElementById(getSectionId(readState()));
  section ? section.scrollIntoView() : scrollTo(0, 0);
}

function updatePage(changes) {
  saveState(changes);
  renderPage();
}

systemTheme.onchange = renderPage;
document.getElementById("theme").onclick = () =>
  updatePage({ theme: document.documentElement.dataset.theme === "dark" ? "light" : "dark" });
search.oninput = () => updatePage({ search: search.value, scenario: "" });
onhashchange = () => {
  if (formatAddress({}, "") !== renderedState) renderPage();
  scrollToSection();
};
// A link to the current address causes no navigation.
nav.addEventListener("click", ({ target }) => target.href === location.href && scrollToSection());
document.title = `${report.run.name}: ${report.headline.text}`;
renderPage();
scrollToSection();
