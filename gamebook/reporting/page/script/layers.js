// What can be laid over the map, and the row of buttons that asks for it. Each has a shape as well as a colour.

const ROUTES = {
  naive: { shift: -7, dashes: [9, 6] },
  safest: { shift: 7, dashes: [0.1, 7] },
  shortest: { shift: 0, dashes: [] },
};
const routeLinks = Object.fromEntries(Object.keys(ROUTES).map((name) => [name, linksAlong(data.routes[name] ?? [])]));
const onShortest = new Set(data.routes.shortest);
const having = (fact) => [...sections.values()].filter((section) => section[fact]);
const whose = data.hero ? `a typical hero (${data.hero})` : "a reader";
const routeLength = (name) => counted(data.routes[name]?.length ?? 0, "section");
const doubtsOn = (name) => (data.assumed[name] ? ` It counts on ${counted(data.assumed[name], "thing")} not known.` : "");
const playing = data.hasWin ? "plays as well as can be" : "chooses at random";

// `part` is the result that it shows, and `any` whether that has anything to show.
const LAYERS = {
  shortest: {
    name: "Shortest win",
    part: "route",
    any: data.routes.shortest,
    none: "No winning play was found.",
    meaning: `The solid line is the shortest real win found: ${routeLength("shortest")}.${doubtsOn("shortest")}`,
  },
  naive: {
    name: "Naive route",
    part: "analysis",
    any: data.routes.naive,
    none: "No path on the map leads to a win.",
    meaning: `The dashed line is the shortest path if items and dice are ignored: ${routeLength("naive")}.`,
  },
  safest: {
    name: "Safest win",
    part: "safest",
    any: data.routes.safest,
    none: "No winning play was found.",
    meaning: `The dotted line is the likeliest win of ${whose} who plays as well as can be: ${routeLength("safest")}.${doubtsOn("safest")}`,
  },
  bottlenecks: {
    name: "Bottlenecks",
    part: "analysis",
    any: having("bottleneck").length,
    none: "No path on the map leads to a win.",
    meaning: "Every path to a win passes the sections with a double outline.",
  },
  episodes: {
    name: "Episodes",
    part: "analysis",
    any: data.episodes.length > 1,
    none: "The book does not fall into episodes.",
    meaning: "Each episode begins where all the ways to a win meet.",
  },
  doom: {
    name: "No return",
    part: "ledger",
    any: data.noReturn.length || having("doomed").length,
    none: "No point of no return was found.",
    meaning:
      "A filled no-entry sign dooms everyone who passes; a hollow one, only some. No win is left in a grey, dashed section.",
  },
  deaths: {
    name: "Deaths",
    part: "fates",
    any: having("deaths").length,
    none: "Played as well as can be, nobody dies.",
    meaning: `The share of all plays that end in death at each section, for ${whose} who ${playing}.`,
  },
  odds: {
    name: "Odds",
    part: "prospects",
    any: having("best").length,
    none: "There is no chance of a win from anywhere.",
    meaning: `The best chance of winning from each section, for ${whose} who arrives as well off as can be. Grey has none.`,
  },
  cliques: {
    name: "Cliques",
    part: "analysis",
    any: data.cliques.length,
    none: "No three sections all link to each other.",
    meaning: "A dotted ring marks a member of a clique: three or more sections that all link to each other.",
  },
};

const WITHOUT_A_WIN = ["episodes", "deaths", "cliques"]; // the layers that a story with no win can have

const isOn = (layer) => state.layers.has(layer);

function setLayers(names) {
  const chips = findAll(".layers button");
  state.layers = new Set(names.filter((name) => LAYERS[name]?.any && chips.some((chip) => chip.value === name)));
  for (const chip of chips) chip.setAttribute("aria-pressed", isOn(chip.value));
  keepLayers();
  restyle();
}

// Where to look if nothing of a layer is in view.
function firstOf(name) {
  if (name in ROUTES) return data.routes[name];
  if (name === "cliques") return data.cliques.flat();
  if (name === "doom") return data.noReturn.map((point) => point.source);
  if (name !== "deaths") return [];
  return data.sections
    .filter(([, s]) => s.deaths)
    .sort((a, b) => b[1].deaths.value - a[1].deaths.value)
    .map(([id]) => id);
}

function showLayer(name, on) {
  const { part, any, none, meaning } = LAYERS[name];
  state.spotlight = null;
  setLayers(on ? [...state.layers, name] : [...state.layers].filter((other) => other !== name));
  if (name in ROUTES) state.walk = null;
  fillCard();
  if (!on) return announce();
  const words = part in data.missing ? `This can’t be worked out: ${data.missing[part]}.` : any ? meaning : none;
  announce(words, name in ROUTES && any ? firstStep(data.routes[name]) : []);
  const marked = any
    ? firstOf(name)
        .map((id) => boxOf.get(id))
        .filter(Boolean)
    : [];
  if (marked.length && !marked.some((box) => box.y > camera.y && box.y < toWorld(0, size.height).y)) lookAt(marked[0]);
}

function addLayerButtons() {
  for (const [value, layer] of Object.entries(LAYERS)) {
    if (!data.hasWin && !(layer.any && WITHOUT_A_WIN.includes(value))) continue;
    const chip = Object.assign(make(`button.is-${value}`, make("i"), layer.name), { value });
    chip.classList.toggle("empty", !layer.any);
    chip.onclick = () => showLayer(value, !isOn(value));
    find(".layers").append(chip);
  }
}

// Dims the map but for a play and some tagged sections.
function spotlight(words, path, tags) {
  const lit = new Set([...path, ...tags.keys()]);
  state.spotlight = { path, links: linksAlong(path), tags, lit };
  if (path.length) setTall(false); // or a phone would show nothing of it
  announce(words, path.length > 1 ? firstStep(path) : []);
  showSteps();
  restyle();
  const some = (ids) => [...ids].map((id) => boxOf.get(id)).filter(Boolean);
  if (!some(lit).length) return;
  const bounds = boundsOf(some(lit));
  if (zoomToFit(bounds) > 0.45) frame(bounds);
  else lookAt(some(tags.keys())[0] ?? some(path).at(-1));
}

function endSpotlight() {
  state.spotlight = null;
  announce();
  showSteps();
  restyle();
}
