// @ts-check
// Search, filters, copying and the theme. The page is whole without them.
"use strict";

const root = document.documentElement;
root.classList.add("script");

/** @type {(selector: string, within?: ParentNode) => HTMLElement[]} */
const all = (selector, within = document) => Array.from(within.querySelectorAll(selector), (found) => /** @type {HTMLElement} */ (found));
const form = /** @type {HTMLFormElement} */ (document.getElementById("filters"));
const search = /** @type {HTMLInputElement} */ (form.elements.namedItem("query"));
const [matches, theme] = [all("#matches")[0], all("#theme")[0]];

/** @typedef {{row: HTMLElement, lane: HTMLElement | null, own: string, text: string}} Release */
/** @typedef {{element: HTMLElement, releases: Release[], text: string}} Story */

/** @type {{releases: Release[], stories: Story[]} | undefined} */
let index;

/** A release is found by the words of its stories, and a story by those of its releases. */
function buildIndex() {
  /** @type {(element: Element | null) => string} */
  const textOf = (element) => (element?.textContent ?? "").toLowerCase();
  const byAnchor = new Map(all(".releases tbody tr").map((row) => {
    const lane = document.getElementById("h" + row.id);
    const own = textOf(row) + textOf(lane && lane.querySelector("tbody"));
    return [row.id, { row, lane, own, text: own }];
  }));
  const stories = all(".story").map((element) => {
    const releases = (element.dataset.releases ?? "").split(" ").flatMap((anchor) => byAnchor.get(anchor) ?? []);
    const own = textOf(element.children[0]) + textOf(element.children[1]);
    const nested = new Set(all(".story", element).flatMap((inner) => (inner.dataset.releases ?? "").split(" ")));
    const told = releases.filter((release, at) => at === 0 || !nested.has(release.row.id));
    told.forEach((release) => { release.text += own; });
    return { element, releases: told, text: own + told.map((release) => release.own).join("") };
  });
  return { releases: [...byAnchor.values()], stories };
}

/** Past this many matches a fold stays shut, so that the first letter typed does not lay out everything. */
const mostToUnfold = 100;
/** @type {Set<HTMLDetailsElement>} */
const unfolded = new Set();

function filter() {
  index ??= buildIndex();
  const [query, tag, namespace, manager] = ["query", "tag", "namespace", "manager"].map((name) => String(new FormData(form).get(name) ?? ""));
  const terms = query.toLowerCase().split(/\s+/).filter(Boolean);
  const active = Boolean(terms.length || tag || namespace || manager);
  /** @type {(item: {text: string}) => boolean} */
  const found = ({ text }) => terms.every((term) => text.includes(term));
  /** @type {(release: Release) => boolean} */
  const chosen = ({ row: { dataset } }) => (!tag || (dataset.tags ?? "").split(" ").includes(tag)) &&
    (!namespace || dataset.namespace === namespace) && (!manager || dataset.manager === manager);

  for (const release of index.releases) {
    release.row.hidden = !(chosen(release) && found(release));
    if (release.lane) release.lane.hidden = release.row.hidden;
  }
  // Backwards, so that a story can stay for one that it holds.
  for (const story of [...index.stories].reverse()) {
    const { element, releases } = story;
    const passes = releases.length ? releases.some(chosen) : !namespace && !manager && (!tag || element.classList.contains(tag));
    element.hidden = !(passes && found(story)) && !element.querySelector(".story:not([hidden])");
  }
  for (const rest of /** @type {HTMLDetailsElement[]} */ (all(".rest"))) {
    const count = all(":scope > details:not([hidden]), :scope > table > tbody > tr:not([hidden])", rest).length;
    all(":scope > summary > span", rest)[0].textContent = String(count);
    rest.hidden = count === 0;
    if (!active || count > mostToUnfold) {
      if (unfolded.delete(rest)) rest.open = false;
    } else if (!rest.open) {
      rest.open = true;
      unfolded.add(rest);
    }
  }
  for (const section of all(".filtered")) {
    section.hidden = !section.querySelector(":is([data-tags], .story, .lane):not([hidden])");
  }
  for (const table of all("#releases > table")) table.hidden = !table.querySelector("[data-tags]:not([hidden])");

  const incidents = all("#incidents > .story, #incidents > .rest > .story");
  const releases = index.releases.map((release) => release.row);
  /** @type {(items: HTMLElement[], noun: string) => string} */
  const share = (items, noun) => `${items.filter((item) => !item.hidden).length} of ${items.length} ${noun}${items.length === 1 ? "" : "s"}`;
  matches.textContent = active ? `Filtered: ${share(releases, "release")}, ${share(incidents, "incident")}. Esc shows all.` : "";
}

function clearFilters() {
  form.reset();
  if (index) filter();
}

form.addEventListener("input", filter);
form.addEventListener("submit", (event) => event.preventDefault());

/** @param {HTMLElement | null} target */
function reveal(target) {
  if (!target) return;
  if (target.closest("[hidden]")) clearFilters();
  for (let fold = target.closest("details"); fold; fold = fold.parentElement?.closest("details") ?? null) fold.open = true;
  target.scrollIntoView();
  all(":scope > summary", target)[0]?.focus({ preventScroll: true });
}

/** @param {string} hash */
const revealHash = (hash) => reveal(document.getElementById(hash.slice(1)));
revealHash(location.hash);
addEventListener("hashchange", () => revealHash(location.hash));

/** @param {HTMLElement} button */
async function copy(button) {
  const command = /** @type {HTMLElement} */ (button.nextElementSibling);
  try {
    await navigator.clipboard.writeText(all("code", command).map((line) => line.textContent).join("\n"));
    button.textContent = "Copied";
  } catch {
    // A ticket system's preview frame may withhold the clipboard.
    getSelection()?.selectAllChildren(command);
    button.textContent = document.execCommand("copy") ? "Copied" : "Selected";
  }
  setTimeout(() => { button.textContent = "Copy"; }, 2000);
}

document.addEventListener("click", ({ target }) => {
  if (!(target instanceof HTMLElement)) return;
  if (target.matches(".command button")) copy(target);
  // A link to the present hash fires no hashchange.
  if (target instanceof HTMLAnchorElement && target.hash === location.hash) revealHash(target.hash);
});

/** @param {1 | -1} direction */
function step(direction) {
  const stories = all("#incidents > .story, #incidents > .rest > .story").filter((story) => !story.hidden);
  const at = stories.findIndex((story) => story.contains(document.activeElement));
  reveal(stories[at < 0 ? 0 : at + direction] ?? null);
}

document.addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  if (event.key === "Escape") {
    clearFilters();
    search.blur();
  }
  if (event.target === search || event.target instanceof HTMLSelectElement) return;
  if (event.key === "/") {
    event.preventDefault();
    search.focus();
    search.select();
  }
  if (event.key === "j" || event.key === "k") step(event.key === "j" ? 1 : -1);
});

const prefersDark = matchMedia("(prefers-color-scheme: dark)");
const isDark = () => (root.dataset.theme ? root.dataset.theme === "dark" : prefersDark.matches);
const labelTheme = () => { theme.textContent = isDark() ? "Light" : "Dark"; };
labelTheme();
prefersDark.addEventListener("change", labelTheme);
theme.addEventListener("click", () => {
  root.dataset.theme = isDark() ? "light" : "dark";
  labelTheme();
});
