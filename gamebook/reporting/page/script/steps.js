// The foot of a card, which leads to the next and the previous step of the route that its section is on.

let lastPlace = 0; // a route may pass a section more than once

// A traced play comes first, then the walkthrough that was clicked, then the route that was drawn last.
function routeThrough(id) {
  const drawn = [...state.layers].reverse().filter((layer) => layer in ROUTES);
  return [
    state.spotlight && { name: "This play", path: state.spotlight.path },
    state.walk,
    ...drawn.map((layer) => ({ name: LAYERS[layer].name, path: data.routes[layer] })),
  ].find((route) => route?.path.length > 1 && route.path.includes(id));
}

// Each entry in the history notes its place, so that Back returns to the same one.
function placeOn(path, id) {
  const noted = [history.state?.place, lastPlace].find((place) => path[place] === id);
  const ahead = path.indexOf(id, lastPlace);
  return noted ?? (ahead < 0 ? path.lastIndexOf(id) : ahead);
}

function stepTo(path, place) {
  const address = sectionAddress(path[place]);
  history[location.hash === address ? "replaceState" : "pushState"]({ place }, "", address);
  followAddress();
}

const firstStep = (path) => [" ", action("Step through it", () => stepTo(path, 0))];

function showSteps() {
  find(".card .steps")?.remove();
  const route = routeThrough(state.selected);
  if (!route) return;
  const { name, path } = route;
  const place = (lastPlace = placeOn(path, state.selected));
  if (history.state?.place !== place) history.replaceState({ place }, "");
  const button = (kind, words, to) => {
    const onclick = () => stepTo(path, to);
    return Object.assign(make(`button.action.${kind}`, words), { onclick, disabled: !(to in path) });
  };
  const where = make("span", make("b", name), ` step ${place + 1} of ${path.length}`);
  find(".card").append(
    make("footer.steps", button("previous", "‹ Previous", place - 1), where, button("next", "Next ›", place + 1)),
  );
}

find(".study").addEventListener("click", (event) => {
  const link = event.target.closest(".walk > li > .ref");
  if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
  const all = [...link.closest(".walk").querySelectorAll(":scope > li > .ref")];
  const layer = link.closest(".secret")?.querySelector("[data-layer]")?.dataset.layer;
  state.walk = { name: LAYERS[layer]?.name ?? "This play", path: all.map((step) => decoded(step.hash.slice(1))) };
  event.preventDefault();
  endSpotlight();
  stepTo(state.walk.path, all.indexOf(link));
});
