// An item's card. All but its name is a spoiler.

const ROLES = {
  essential: "Essential: no win does without it.",
  optional: "Optional: a win can do without it.",
  unused: "The book never asks for it.",
  unobtainable: "No play can ever get it.",
};
const ITEM = data.isScripted ? "variable" : "item";
const TAGS = data.isScripted ? ["set", "tested", "unset"] : ["found", "asked for", "lost"];
const PLACES = ["gained", "tested", "lost"].map((header, n) => ({ key: `${header}_in`, header, tag: TAGS[n] }));

function lightItem(name) {
  const tags = new Map();
  for (const { key, tag } of PLACES) {
    for (const id of items.get(name)[key]) tags.set(id, tags.has(id) ? `${tags.get(id)}, ${tag}` : tag);
  }
  if (tags.size) spotlight(`Where ${spaced(name)} is ${inWords(TAGS).flat().join("")}.`, [], tags);
}

function placesOf(item, { key, header, tag }) {
  const isInHeader = item.header.includes(header);
  if (!item[key].length && !isInHeader) return null;
  return [
    make("h3", `${tag} at`),
    sectionLinks(item[key]),
    isInHeader && make("p", "In the set-up, or by a rule of the whole book."),
  ];
}

function doingWithout({ without, errand }) {
  const part = ["ledger", "without"].find((name) => name in data.missing);
  if (part) return lacking("This", part);
  if (!without) return make("p", "No win was found, with it or without.");
  const trace = () => spotlight(without.text, without.route, new Map());
  return [
    make("p", without.text),
    errand?.last_moment &&
      make("p", "Once you turn to ", sectionLink(errand.last_moment), " without it, it is too late."),
    without.stopped_at.length > 0 && [make("h3", "Stopped at"), sectionLinks(without.stopped_at)],
    without.route && make("p", action("Trace that win on the map", trace)),
  ];
}

function itemCard(name) {
  const item = items.get(name);
  if (!item) return [cardHead(ITEM, name), make("div.body", make("p", `The book has no such ${ITEM}.`))];
  const veiled = veil(
    "where it is and what it is for",
    item.role && (data.hasWin || item.role !== "optional") && make("p.verdict", make("b", ROLES[item.role])),
    PLACES.map((place) => placesOf(item, place)),
    data.hasWin && [make("h3", "Without it"), doingWithout(item)],
  );
  veiled.firstChild.addEventListener("click", () => lightItem(name));
  return [cardHead(ITEM, spaced(name)), make("div.body", veiled)];
}
