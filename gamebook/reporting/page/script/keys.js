// The keyboard.

const STEP = 140;
const MAP_KEYS = {
  ArrowLeft: () => glide(-STEP, 0),
  ArrowRight: () => glide(STEP, 0),
  ArrowUp: () => glide(0, -STEP),
  ArrowDown: () => glide(0, STEP),
  PageUp: () => glide(0, -0.8 * size.height),
  PageDown: () => glide(0, 0.8 * size.height),
  Home: () => lookAtStart(),
  End: () => lookUnder(world.bottom - 0.9 * size.height),
  Enter: () => boxes.length && visit(sectionAddress(middleBox().id)),
};
const PAGE_KEYS = {
  "/": () => query.focus(),
  "+": ZOOMS.in,
  "=": ZOOMS.in,
  "-": ZOOMS.out,
  0: ZOOMS.all,
  n: () => find(".steps .next")?.click(),
  p: () => find(".steps .previous")?.click(),
  Escape: () => (find(".card").hidden ? endSpotlight() : closeCard()),
};

function takeChoice(number) {
  const link = findAll(".choices > li")[number - 1]?.querySelector(".ref");
  if (link?.offsetParent) link.click(); // not a hidden way that is still veiled
}

document.addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey || event.target.matches("input:not([type=checkbox]), select")) return;
  const isOnMap = event.target === sheet || event.target === document.body;
  const act = PAGE_KEYS[event.key] ?? (isOnMap && MAP_KEYS[event.key]);
  if (act) act();
  else if (/^[1-9]$/.test(event.key)) takeChoice(Number(event.key));
  else return;
  event.preventDefault();
});

sheet.onfocus = sheet.onblur = repaint;
