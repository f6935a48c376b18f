// Narrows the report to what matches the search, or to one scenario.

const VERDICTS_BY_SEVERITY = ["regressed", "removed", "incomparable", "inconclusive", "improved", "added", "unchanged"];

/** Returns the words by which a search finds a result: its verdict, its status, and `failed` if it fails the gate. */
function listVerdictWords(result) {
  return [...result.category.text.split(/[ ()]+/), result.status, result.fails ? "failed" : null];
}

/** Returns a predicate of an item's lower-case texts and its verdict words. A glob must match whole words of one text. */
function compileTerm(term) {
  if (term.startsWith("verdict:")) return (texts, verdicts) => verdicts.includes(term.slice("verdict:".length));
  if (!/[*?]/.test(term)) {
    const isVerdict = [...VERDICTS_BY_SEVERITY, "failed", "error", "skipped", "accepted"].includes(term);
    return (texts, verdicts) => texts.some((text) => text.includes(term)) || (isVerdict && verdicts.includes(term));
  }
  const source = term
    .replace(/[.+^${}()|[\]\\]/g, "\\$&")
    .replace(/\*+/g, ".*")
    .replaceAll("?", ".");
  const pattern = new RegExp(`(^| )${source}( |$)`, "s");
  return (texts) => texts.some((text) => pattern.test(text));
}

/** Returns the report with only the items that match every term of `query`, and `scenario` if it is set. */
function selectView(report, query, scenario) {
  const terms = query.toLowerCase().split(/\s+/).filter(Boolean).map(compileTerm);
  const resultsByLabel = new Map(report.results.map((result) => [result.label, result]));
  const getVerdicts = (label) => (resultsByLabel.has(label) ? listVerdictWords(resultsByLabel.get(label)) : []);
  const isMatch = (label, extraText = "", extraVerdicts = []) => {
    if (scenario) return label === scenario || resultsByLabel.get(label)?.scenario === scenario;
    if (!terms.length) return true;
    const texts = [label.toLowerCase(), extraText.toLowerCase()];
    const verdicts = [...getVerdicts(label), ...extraVerdicts];
    return terms.every((term) => term(texts, verdicts));
  };
  const selectNote = (note) => {
    if (!note.labels.length) return (scenario ? note.tone === "bad" : isMatch("", note.text)) ? [note] : [];
    // A note about a metric has the label "RESULT METRIC".
    const getResultLabel = (label) => (resultsByLabel.has(label) ? label : label.replace(/ \S+$/, ""));
    const labels = note.labels.filter((label) => isMatch(getResultLabel(label), `${label} ${note.text}`));
    return labels.length ? [{ ...note, labels }] : [];
  };
  const results = report.results.filter((result) => isMatch(result.label, result.failures.join(" ")));
  return {
    ...report,
    scenario,
    notes: report.notes.flatMap(selectNote),
    results,
    measured: results.filter((result) => result.metrics).sort((a, b) => a.index - b.index),
    changes: report.results.flatMap((result) =>
      result.changes.filter((change) => isMatch(result.label, change.metric, [change.verdict])),
    ),
    rankings: report.rankings.filter((ranking) =>
      isMatch(ranking.label, ranking.entries.map(({ name }) => name).join(" ")),
    ),
    trends: report.trends.filter((trend) => isMatch(trend.label, trend.metric)),
  };
}
