// Formats values for display.

const MULTIPLES = {
  ns: [
    [1, " ns"],
    [1e3, " \u00b5s"],
    [1e6, " ms"],
    [1e9, " s"],
  ],
  B: [
    [1, " B"],
    [2 ** 10, " KiB"],
    [2 ** 20, " MiB"],
    [2 ** 30, " GiB"],
  ],
  count: [
    [1, ""],
    [1e3, "k"],
    [1e6, "M"],
    [1e9, "G"],
    [1e12, "T"],
  ],
};

function formatValue(value, unit, digits = 3) {
  if (value == null) return "\u2013";
  if (unit === "x") return value.toFixed(3) + "\u00d7";
  if (unit === "ratio") return Number((value * 100).toPrecision(4)) + "%";
  const family = unit === "ns" ? "ns" : unit === "B" || unit === "B/s" ? "B" : "count";
  const [factor, name] = MULTIPLES[family].findLast(([size], i) => i === 0 || Math.abs(value) >= size * 0.9995);
  const suffix = unit === "B/s" ? "/s" : family !== "count" || !unit ? "" : unit.startsWith("/") ? unit : " " + unit;
  return Number((value / factor).toPrecision(digits)) + name + suffix;
}

function formatChange(fraction) {
  if (fraction == null) return "";
  return Math.abs(fraction) < 0.0005 ? "0.0%" : (fraction > 0 ? "+" : "") + (fraction * 100).toFixed(1) + "%";
}

function formatSetting(value) {
  return typeof value === "object" ? JSON.stringify(value) : String(value);
}

function formatSettings(entries) {
  return entries.map(([name, value]) => `${name}=${formatSetting(value)}`).join(" ");
}

function formatMetricLabel(label, metric) {
  return metric === "time" ? label : `${label} \u00b7 ${metric}`;
}

function formatAddedTime(differenceNs) {
  return (differenceNs < 0 ? "" : "+") + formatValue(differenceNs, "ns");
}
