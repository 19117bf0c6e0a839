// Ties the page together. The address says which card is open, so links, Back and bookmarks just work.

const card = find(".card");
const isDark = matchMedia("(prefers-color-scheme: dark)");
const systemTheme = () => (isDark.matches ? "dark" : "light");
let opener = null; // what had the focus before the card

function fillCard() {
  const { id, item } = addressed();
  const name = id ? `Section ${id}` : item ? spaced(item) : "";
  const hadFocus = card.contains(document.activeElement);
  noteFolds(card);
  state.selected = id ?? null;
  card.hidden = !name;
  card.dataset.name = id ? sectionAddress(id) : item ? itemAddress(item) : "";
  card.replaceChildren(...(id ? sectionCard(id) : item ? itemCard(item) : []));
  document.body.classList.toggle("reading", !card.hidden);
  document.title = [name, find("h1").textContent].filter(Boolean).join(" · ");
  showSteps();
  restoreFolds(card);
  if (hadFocus) card.focus({ preventScroll: true });
}

function followAddress(atOnce = false) {
  const { id, item } = addressed();
  if (card.hidden) opener = document.activeElement;
  const focused = document.activeElement;
  if (state.spotlight && !state.spotlight.lit.has(id)) endSpotlight();
  fillCard();
  measure();
  if (boxOf.has(id)) lookAt(boxOf.get(id), atOnce);
  if (items.has(item) && (state.spoilers || card.querySelector(".lifted"))) lightItem(item);
  // A reader who is working down the study keeps their place in it.
  if (!card.hidden && !(focused.closest(".pane") && focused.offsetParent)) card.focus({ preventScroll: true });
  restyle();
}

function closeCard() {
  history.pushState(null, "", location.href.split("#")[0]);
  followAddress();
  (opener?.closest(".pane") ? opener : sheet).focus({ preventScroll: true });
}

function showSpoilers(on) {
  state.spoilers = on;
  document.body.classList.toggle("spoilers", on);
  find(".spoil").setAttribute("aria-checked", on);
}

function setSpoilers(on) {
  showSpoilers(on);
  lowerVeils();
  state.walk = null;
  setLayers(
    on ? [...state.layers, "shortest", "bottlenecks"] : [...state.layers].filter((name) => name === "episodes"),
  );
  endSpotlight();
  fillCard();
}

function setTheme(theme) {
  document.documentElement.dataset.theme = theme;
  readColours();
  restyle();
}

function measure() {
  card.style.setProperty("--layers-height", `${find(".layers").offsetHeight}px`);
  const [width, height] = [Math.max(1, sheet.clientWidth), Math.max(1, sheet.clientHeight)];
  if (width === size.width && height === size.height && sheet.width === Math.round(width * devicePixelRatio)) return;
  const isAllInView = camera.y < world.top && toWorld(0, size.height).y > world.bottom;
  const [narrower, shorter] = [size.width - width, isAllInView ? size.height - height : 0];
  Object.assign(size, { width, height });
  panBy(-narrower / 2, -shorter / 2);
  for (const canvas of [sheet, strip]) {
    canvas.width = Math.round(canvas.clientWidth * devicePixelRatio);
    canvas.height = Math.round(height * devicePixelRatio);
  }
  paint(); // at once, since a canvas goes blank when its size is set
  restyle();
}

find(".spoil").onclick = () => {
  setSpoilers(!state.spoilers);
  if (state.spoilers && items.has(addressed().item)) lightItem(addressed().item);
};
find(".theme").onclick = () => {
  const theme = document.documentElement.dataset.theme === "dark" ? "light" : "dark";
  keep("localStorage", THEME_KEY, theme === systemTheme() ? null : theme);
  setTheme(theme);
};
find(".notice .close").onclick = endSpotlight;
isDark.onchange = () => setTheme(kept("localStorage", THEME_KEY) ?? systemTheme());
addEventListener("hashchange", () => followAddress());
// A link to the open card changes no address, but should still bring it back into view.
addEventListener("click", ({ target }) => target.closest("a")?.hash === location.hash && followAddress());

find(".stage").classList.toggle("small", Math.max(world.right - world.left, world.bottom - world.top) < 700);
if ([...sections.keys()].filter((id) => id.length > 12).length > sections.size / 10) {
  document.body.classList.add("named");
  for (const link of findAll(".pane a.ref")) link.replaceChildren(...breakable(link.textContent));
}
isDark.onchange();
addLayerButtons();
restoreLayers();
restoreStudy();
measure();
new ResizeObserver(measure).observe(sheet);
lookAtStart(true);
followAddress(true);
restoreCamera();
addEventListener("pagehide", keepView);
requestAnimationFrame(() => {
  performance.mark("usable");
  document.body.classList.add("ready");
});
