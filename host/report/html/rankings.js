// The rankings, each as a table with a bar for each entry.

function formatRatio(ratio) {
  return `${ratio.toFixed(ratio < 100 ? 2 : 0)}x`;
}

/** A bar as long as the entry's ratio to the best, with its interval. */
function createRatioBar({ ratio, low, high }, maxRatio) {
  const bar = createElement("div", "interval");
  const addPart = (className, from, to) => {
    const part = bar.appendChild(createElement("div", className));
    part.style.left = `${(100 * from) / maxRatio}%`;
    part.style.width = `${(100 * (Math.min(to, maxRatio) - from)) / maxRatio}%`;
  };
  addPart("fill", 0, ratio);
  if (low != null) addPart("range", low, high);
  return bar;
}

function createRanking({ label, entries, unranked }) {
  const maxRatio = 1.1 * Math.max(...entries.map(({ ratio }) => ratio));
  const getStyleClass = (row) => (row.rank === 1 ? "good" : "");
  const columns = [
    { title: "entry", cell: (row) => row.name, styleClass: getStyleClass },
    { title: "rank", numeric: true, cell: (row) => row.rank },
    createValueColumn(
      "time",
      (row) => row.value,
      () => "ns",
    ),
    { title: "ratio", numeric: true, key: (row) => row.ratio, cell: (row) => formatRatio(row.ratio) },
    {
      title: "interval",
      numeric: true,
      key: (row) => row.low,
      cell: (row) => (row.low === row.high ? "" : `${formatRatio(row.low)} .. ${formatRatio(row.high)}`),
    },
    {
      title: "relative time",
      key: (row) => row.ratio,
      cell: (row) => createRatioBar(row, maxRatio),
      styleClass: getStyleClass,
    },
  ];
  return createElement(
    "div",
    "ranking",
    createElement("h3", "", createScenarioLink(label)),
    entries.length ? createTable(columns, entries, { name: "rankings" }) : null,
    ...unranked.map(({ name, status, reason }) => createElement("p", status, `${name} is not ranked: ${reason}`)),
  );
}

function renderRankings({ rankings }) {
  if (!rankings.length) return null;
  const explanation = "Best first. Entries that are within the threshold, or cannot be told apart, share a rank.";
  return [createElement("p", "faint", explanation), ...createPagedList("div", rankings, 12, createRanking)];
}
