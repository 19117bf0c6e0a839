// The study's tabs and buttons, and the veils over spoilers.

const tabs = findAll("[role=tab]");

function showTab(name) {
  state.tab = name;
  for (const tab of tabs) {
    tab.setAttribute("aria-selected", tab.dataset.tab === name);
    tab.tabIndex = tab.dataset.tab === name ? 0 : -1;
  }
  for (const pane of findAll(".pane")) pane.hidden = pane.dataset.tab !== name;
}

// On a phone the study is a drawer: a tab pulls it out, and the same tab pushes it back.
for (const [place, tab] of tabs.entries()) {
  tab.onclick = () => {
    const isOut = find(".pane:not([hidden])").offsetHeight > 0;
    document.body.classList.toggle("studying", !(isOut && state.tab === tab.dataset.tab));
    showTab(tab.dataset.tab);
    if (!isOut && !find(".card").hidden) closeCard();
  };
  tab.onkeydown = (event) => {
    const step = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    if (!step) return;
    const next = tabs.at((place + step) % tabs.length);
    showTab(next.dataset.tab);
    next.focus();
  };
}

function setTall(isTall) {
  document.body.classList.toggle("tall", isTall);
  find(".grip").setAttribute("aria-pressed", isTall);
}

find(".grip").onclick = () => setTall(!document.body.classList.contains("tall"));

function lightFinding({ section, witness, behind }) {
  const tags = new Map([...(section === null ? [] : [[section, "here"]]), ...behind.map((id) => [id, "cut off"])]);
  const play = witness ? ["This play shows it: ", between(witness.map(sectionLink), " ")] : "No play enters these.";
  spotlight(play, witness ?? [], tags);
}

document.addEventListener("click", ({ target }) => {
  const button = target.closest("button");
  if (!button) return;
  const { layer, finding, episode } = button.dataset;
  if (layer || finding || episode) setTall(false);
  if (layer) showLayer(layer, true);
  if (finding) lightFinding(data.findings[finding]);
  if ("trace" in button.dataset) {
    const path = [...button.parentNode.querySelectorAll(".refs .ref")].map((link) => decoded(link.hash.slice(1)));
    spotlight("A way to this ending.", path, new Map([[path.at(-1), "here"]]));
  }
  if (episode && bandTops.length) lookUnder(bandTops[episode]);
  if (button.matches(".reveal")) {
    button.parentNode.classList.add("lifted");
    button.nextElementSibling.focus({ preventScroll: true });
  }
});
