// Ties the page together. The address says which card is open, so links, Back and bookmarks just work.

const card = find(".card");
const isDark = matchMedia("(prefers-color-scheme: dark)");
let opener = null; // what had the focus before the card

function decoded(text) {
  try {
    return decodeURIComponent(text);
  } catch {
    return text; // typed by hand, with a bare %
  }
}

function addressed() {
  const address = location.hash.slice(1);
  if (!address) return {};
  const isItem = address.startsWith("item=") && !sections.has(address);
  return isItem ? { item: decoded(address.slice(5)) } : { id: decoded(address) };
}

function fillCard() {
  const { id, item } = addressed();
  state.selected = id ?? null;
  card.hidden = !id && !item;
  card.replaceChildren(...(id ? sectionCard(id) : item ? itemCard(item) : []));
  document.body.classList.toggle("reading", !card.hidden);
}

function followAddress(atOnce = false) {
  const { id, item } = addressed();
  if (card.hidden) opener = document.activeElement;
  const focused = document.activeElement;
  if (!state.spotlight?.lit.has(id)) endSpotlight();
  fillCard();
  measure();
  if (boxOf.has(id)) lookAt(boxOf.get(id), atOnce);
  if (items.has(item) && state.spoilers) lightItem(item);
  // A reader who is working down the study keeps their place in it.
  if (!card.hidden && !(focused.closest(".pane") && focused.offsetParent)) card.focus({ preventScroll: true });
  restyle();
}

function visit(address) {
  if (location.hash === address) followAddress();
  else location.hash = address;
}

function closeCard() {
  history.pushState(null, "", location.href.split("#")[0]);
  followAddress();
  (opener?.closest(".pane") ? opener : sheet).focus({ preventScroll: true });
}

function setSpoilers(on) {
  state.spoilers = on;
  document.body.classList.toggle("spoilers", on);
  find(".spoil").setAttribute("aria-checked", on);
  for (const lifted of findAll(".lifted")) lifted.classList.remove("lifted");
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
find(".theme").onclick = () => setTheme(document.documentElement.dataset.theme === "dark" ? "light" : "dark");
find(".notice .close").onclick = endSpotlight;
isDark.onchange = () => setTheme(isDark.matches ? "dark" : "light");
addEventListener("hashchange", () => followAddress());
// A link to the open card changes no address, but should still bring it back into view.
addEventListener("click", ({ target }) => target.closest("a")?.hash === location.hash && followAddress());

find(".stage").classList.toggle("small", Math.max(world.right - world.left, world.bottom - world.top) < 700);
isDark.onchange();
addLayerButtons();
setLayers(["episodes"]);
showTab(state.tab);
measure();
new ResizeObserver(measure).observe(sheet);
lookAtStart(true);
followAddress(true);
requestAnimationFrame(() => {
  performance.mark("usable");
  document.body.classList.add("ready");
});
