// Shorten labels to fit, keeping the part that tells each from the others.

const LONGEST = 80;

/** As much of the start as fits. */
function head(letters, fits) {
  const kept = letters.slice(0, LONGEST);
  while (kept.length > 1 && !fits(kept.join(""))) kept.splice(-2, 2, "…");
  return kept.join("");
}

/** A path loses its first folders, whole, and a name that is still too long loses its middle. */
function tail(text, fits) {
  const slashes = [...text.matchAll(/\/(?=.)/gs)].map(({ index }) => `…${text.slice(index)}`);
  const fitting = slashes.find(fits);
  if (fitting) return fitting;
  const letters = [...(slashes.at(-1)?.slice(2) ?? text)];
  for (let kept = Math.min(LONGEST, letters.length); ; kept--) {
    const start = Math.floor(kept / 3);
    const cut = kept === letters.length ? letters : [...letters.slice(0, start), "…", ...letters.slice(start - kept)];
    if (kept <= 2 || fits(cut.join(""))) return cut.join("");
  }
}

/** From the word in which a text first differs from the most similar of the others. */
function fromDifference(text, others, fits) {
  const letters = [...text];
  const shared = Math.max(...others.map((other) => {
    const theirs = [...other];
    const at = letters.findIndex((letter, place) => letter !== theirs[place]);
    return at < 0 ? letters.length - 1 : at;
  }));
  const word = /[\p{L}\p{N}]{0,8}$/u.exec(letters.slice(0, shared).join(""))[0];
  const start = shared - [...word].length;
  return head(start ? ["…", ...letters.slice(start)] : letters, fits);
}

/** Maps each text to one that `fits`. Names keep their ends, and prose its start. */
export function shortened(names, prose, fits) {
  const cut = (texts, shorten) => texts.map((text) => [text, fits(text) ? text : shorten(text)]);
  const labels = new Map([
    ...cut(prose, (text) => head([...text], fits)),
    ...cut(names, (text) => tail(text, fits)),
  ]);
  for (const alike of Map.groupBy([...labels.keys()], (text) => labels.get(text)).values()) {
    for (const text of alike.length > 1 ? alike.filter((each) => !fits(each)) : []) {
      labels.set(text, fromDifference(text, alike.filter((other) => other !== text), fits));
    }
  }
  return labels;
}
