// What is kept. The theme and a book's layers last between visits; the view and what was revealed, while the tab lasts.

const THEME_KEY = "gamebook theme";
// All files may share one store. A live page has an origin to itself, and its title may change as it is edited.
const BOOK_KEY = `gamebook ${location.pathname} ${document.documentElement.dataset.version ? "" : document.title}`;

// A browser may refuse its storage, and the page then simply starts afresh.
function kept(store, key) {
  try {
    return JSON.parse(window[store].getItem(key));
  } catch {
    return null;
  }
}

function keep(store, key, value) {
  try {
    window[store].setItem(key, JSON.stringify(value));
  } catch {}
}

const keepLayers = () => keep("localStorage", BOOK_KEY, { spoilers: state.spoilers, layers: [...state.layers] });
const lastView = kept("sessionStorage", BOOK_KEY);

// For each card and tab: how far it is scrolled, which veils are lifted and which details are open.
const folds = new Map(lastView?.folds);
const holderName = (holder) => holder.dataset.tab ?? holder.dataset.name;

// By their words, so that they are found again when the book has changed.
function named(holder, selector) {
  const counts = new Map();
  return [...holder.querySelectorAll(selector)].map((fold) => {
    const words = fold.firstElementChild.textContent.replace(/\d+/g, "");
    counts.set(words, (counts.get(words) ?? 0) + 1);
    return [`${words} ${counts.get(words)}`, fold];
  });
}

function noteFolds(holder) {
  if (!holderName(holder)) return;
  folds.set(holderName(holder), {
    scroll: holder.scrollTop,
    lifted: named(holder, ".veil").flatMap(([name, veil]) => (veil.matches(".lifted") ? [name] : [])),
    open: Object.fromEntries(named(holder, "details").map(([name, details]) => [name, details.open])),
  });
}

function restoreFolds(holder) {
  const { scroll = 0, lifted = [], open = {} } = folds.get(holderName(holder)) ?? {};
  for (const [name, veil] of named(holder, ".veil")) veil.classList.toggle("lifted", lifted.includes(name));
  for (const [name, details] of named(holder, "details")) details.open = open[name] ?? details.open;
  holder.scrollTop = scroll;
}

function lowerVeils() {
  for (const lifted of findAll(".lifted")) lifted.classList.remove("lifted");
  for (const noted of folds.values()) noted.lifted = [];
}

function keepView() {
  findAll(".card, .pane").forEach(noteFolds);
  const anchor = middleBox(); // the layout may shift as the book grows, so the view is kept by a section in it
  keep("sessionStorage", BOOK_KEY, {
    address: location.hash,
    camera,
    anchor: anchor && { id: anchor.id, x: anchor.x, y: anchor.y },
    tab: state.tab,
    studying: document.body.classList.contains("studying"),
    folds: [...folds],
    carried: [...carried],
    hero: statPickers.map((picker) => picker.value),
  });
}

function restoreLayers() {
  const { spoilers = false, layers = ["episodes"] } = kept("localStorage", BOOK_KEY) ?? {};
  showSpoilers(spoilers);
  setLayers(layers);
}

function restoreStudy() {
  showTab(tabs.some((tab) => tab.dataset.tab === lastView?.tab) ? lastView.tab : state.tab);
  document.body.classList.toggle("studying", Boolean(lastView?.studying));
  findAll(".pane").forEach(restoreFolds);
}

function restoreCamera() {
  if (lastView?.address !== location.hash) return;
  const { camera: was, anchor } = lastView;
  const now = boxOf.get(anchor?.id);
  motion = null;
  if (now) moveTo(was.x + now.x - anchor.x, was.y + now.y - anchor.y, was.k);
}
