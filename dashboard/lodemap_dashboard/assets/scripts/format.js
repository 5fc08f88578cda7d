// Numbers, times and paths as text.

export function number(value = 0) {
  return value.toLocaleString("en");
}

export function compact(value = 0) {
  return value.toLocaleString("en", { notation: "compact" });
}

export function count(value, noun, plural = `${noun}s`) {
  return `${number(value)} ${value === 1 ? noun : plural}`;
}

export function bytes(value) {
  return value < 1e6 ? `${Math.ceil(value / 1e3)} kB` : `${(value / 1e6).toFixed(1)} MB`;
}

export function duration(milliseconds) {
  if (milliseconds >= 1000) return `${(milliseconds / 1000).toFixed(1)} s`;
  return milliseconds < 1 ? "<1 ms" : `${Math.round(milliseconds)} ms`;
}

const UNITS = { year: 365 * 86400, month: 30 * 86400, day: 86400, hour: 3600, minute: 60 };
const relative = new Intl.RelativeTimeFormat("en");

export function ago(iso) {
  const seconds = (Date.now() - Date.parse(iso)) / 1000;
  const unit = Object.keys(UNITS).find((name) => seconds >= UNITS[name]);
  return unit ? relative.format(-Math.floor(seconds / UNITS[unit]), unit) : "just now";
}

/** A folder's name keeps its `/`. */
export function baseOf(path) {
  return path.slice(path.lastIndexOf("/", path.length - 2) + 1);
}

export function folderOf(path) {
  return path.slice(0, path.lastIndexOf("/") + 1);
}

export function joined(...parts) {
  return parts.filter(Boolean).join(" · ");
}
