// The Code map view: communities, their files, and one file or symbol. `map/` draws each level.

import { ask } from "../api.js";
import { fill, h } from "../dom.js";
import { baseOf, number } from "../format.js";
import { code } from "../map/code.js";
import { aboutArea, aboutCommunity, inside, overview, summary } from "../map/levels.js";
import { communityRow, fileRow, listing, symbolRow } from "../map/rows.js";
import { crumbs, empty, heading, loader, notices, searchBox, withArrows } from "../components.js";
import { setParameters, codeHref, href, hrefWith } from "../router.js";

const MOST_HITS = 50;

// A first map takes a while, so the work goes on while other views are looked at.
let loading;
let onProgress;

function loadMap(progress) {
  onProgress = progress;
  loading ??= ask("inspect.atlas", {}, { progress: (...steps) => onProgress(...steps) })
    .finally(() => (loading = null));
  return loading;
}

async function search(ask, query, codeMap) {
  const fits = (text) => text.toLowerCase().includes(query.toLowerCase());
  const { files = [], communities = [] } = codeMap?.picture ?? {};
  const named = communities.filter((each) => fits(each.name));
  const paths = files.map((file) => file.path).filter(fits);
  const answer = await ask("search", { query, mode: "symbol", limit: MOST_HITS });
  const { hits, total } = answer;
  return {
    paths: [...paths, ...hits.map((hit) => hit.path)],
    panel: [
      h("h2", "Found"),
      notices(answer),
      !codeMap && h("p.quiet", "Only symbols are searched until the map is made."),
      listing("Communities", named, communityRow, 3),
      listing("Files", paths.sort((a, b) => fits(baseOf(b)) - fits(baseOf(a))), fileRow, 4),
      listing(total > hits.length ? `Symbols · the best ${hits.length} of ${number(total)}` : "Symbols",
        hits, (hit) => symbolRow(hit, hit.kind), 12),
      !(total || paths[0] || named[0]) && empty("Nothing has such a name", "Try a part of one, or `*` for a gap."),
    ],
  };
}

const levelOf = ({ community, path, symbol, nth, line }) => JSON.stringify([community, path, symbol, nth, line]);

export function map(element, left) {
  const box = searchBox("Search files and symbols", (query) => setParameters({ query }));
  const trail = h("nav.crumbs", { "aria-label": "Level" });
  const stage = h("div.scene", { tabindex: -1 });
  const caption = h("p.caption");
  const panel = withArrows(h("aside.panel", { "aria-label": "Details" }));
  const [loadStage, loadPanel] = [loader(stage, left, "Mapping the code…"), loader(panel, left)];
  let codeMap, level, ready, latest;
  fill(element, heading("Code map", "Which parts there are, and which use which.", box),
    h("div.split", h("div.stage", trail, stage, caption), panel));
  box.addEventListener("keydown", (event) => {
    if (event.key === "Enter" || event.key === "ArrowDown") {
      event.preventDefault();
      panel.querySelector("a.row")?.focus();
    }
  });

  const step = (community) => community && [community.name, href("map", { community: community.name })];

  async function ofCode(ask, given) {
    const { path } = given;
    const { stage, panel, symbol, address } = await code(ask, left, given);
    const file = codeMap?.picture.files.find((each) => each.path === path);
    const steps = [step(codeMap?.picture.communities[file?.community]), [baseOf(path), codeHref(path)], symbol && [symbol]];
    return { element: stage, about: () => panel, steps, address };
  }

  function ofAtlas(name) {
    const { files, communities, areas } = codeMap.picture;
    if (!files.length) {
      return { element: empty("No code to map", "No source file is indexed here. `lodemap status` says what is skipped.") };
    }
    const community = communities.find((each) => each.name === name);
    if (community) {
      const drawn = inside(stage, community, codeMap);
      return { ...drawn, mark: null, about: () => aboutCommunity(community, codeMap), steps: [step(community)] };
    }
    const drawn = overview(stage, codeMap);
    const about = (given) => {
      const area = areas.find((each) => each.name === given.area);
      const missing = name ?? (!area && given.area);
      drawn.mark(area?.files);
      if (area) crumbs(trail, "map", "All code", [[area.name]]);
      return [
        notices(codeMap, { warnings: [missing && `“${missing}” is no longer on the map.`] }),
        area ? aboutArea(area, codeMap) : summary(codeMap),
      ];
    };
    return { ...drawn, about };
  }

  async function draw(given) {
    const { community, path } = given;
    const hadFocus = element.contains(document.activeElement) && document.activeElement !== box;
    let scene = {};
    await loadStage(async (ask, progress) => {
      if (!path) codeMap ??= await loadMap(progress);
      scene = path ? await ofCode(ask, given) : ofAtlas(community);
      return scene.element;
    });
    if (hadFocus && stage.contains(scene.element ?? null)) stage.focus();
    return scene;
  }

  return async (given) => {
    latest = given;
    const query = given.query?.trim();
    if (document.activeElement !== box) box.value = given.query ?? "";
    const wanted = levelOf(given);
    if (wanted !== level) [level, ready] = [wanted, draw(given)];
    if (query && !codeMap) loadPanel(async (ask) => (await search(ask, query)).panel);
    const scene = await ready;
    if (latest !== given || left.aborted) return;
    if (scene.address) {
      history.replaceState(null, "", hrefWith(scene.address));
      level = levelOf({ ...given, ...scene.address });
    }
    crumbs(trail, "map", "All code", scene.steps ?? (given.path ? [[given.path]] : []));
    fill(caption, scene.caption);
    panel.hidden = !scene.about && !query;
    await loadPanel(async (ask) => {
      if (!query) return scene.about?.(given);
      const found = await search(ask, query, codeMap);
      scene.mark?.(found.paths);
      return found.panel;
    });
    panel.scrollTop = 0;
  };
}
