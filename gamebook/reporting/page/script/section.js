// A section's card: first what its page in the book would show, and then, veiled, what only the study knows.

function cardHead(kicker, name, title, verdict) {
  const close = Object.assign(make("button.close", "×"), { onclick: closeCard });
  close.setAttribute("aria-label", "Close");
  const heading = Object.assign(make("h2", breakable(name), title && [" ", make("span", title)]), { id: "page:card" });
  return make("header", make("div", make("p.kicker", kicker), heading, verdict), close);
}

// A bare "turn to" says little, so with spoilers on it is followed by what the map says of its target.
function glimpse(id) {
  const words = boxOf
    .get(id)
    ?.notes.map(([, line]) => line)
    .join(" ");
  return words && make("small", words);
}

function choiceRow(from, { target, label, condition, effects, flags, hidden }, isTold) {
  const fall = isOn("doom") && data.noReturn.find((point) => point.source === from && point.target === target);
  const row = make(
    "div.choice",
    sectionLink(target),
    make(
      "span",
      label || (!condition && `Turn to ${target}`),
      state.spoilers && !label && !condition && glimpse(target),
      condition && make(label ? "small" : "span", withItems(condition, flags)),
      !isTold && effects.length > 0 && make("ul.lines", lineRows(effects)),
      !sections.has(target) && make("small.alarm", "This section is not written."),
      fall && make("small.alarm", fall.always ? "A point of no return." : "A point of no return for some."),
    ),
  );
  row.onclick = (event) => event.target.closest("a, details") || visit(sectionAddress(target));
  return make("li", hidden ? veil("a way on that the page does not print, such as a puzzle’s answer", row) : row);
}

function chanceOf(section) {
  if (section.never || section.canWin === false) return null;
  if ("prospects" in data.missing) return lacking("The chance", "prospects");
  if (!section.best) return make("p", `There is no chance for ${whose}.`);
  const hope = data.isWhole ? "" : ", if what is not known goes your way";
  return make("p.chance", make("b", section.best.text), make("span", `at best, for ${whose}${hope}`));
}

// Above the prose, which may be long.
function shortVerdict({ canWin, never, best }) {
  if (!state.spoilers || !data.hasWin || never || typeof canWin !== "boolean") return null;
  const rider = !data.isWhole ? ", as far as is known" : canWin && best ? `, ${best.text} at best` : "";
  return make(`p.verdict.${canWin ? "good" : "bad"}`, make("b", canWin ? "✓ winnable" : "✗ no win from here", rider));
}

function sourcesOf(id) {
  const sources = links.filter(isShown).flatMap(({ a, b, up, down }) => [down && b === id && a, up && a === id && b]);
  return [...new Set(sources.filter((source) => typeof source === "string"))];
}

function sectionCard(id) {
  const [section, sources] = [sections.get(id), sourcesOf(id)];
  const comesFrom = sources.length > 0 && [make("h3", "Comes from"), sectionLinks(sources)];
  if (!section)
    return [cardHead("Section", id), make("div.body", make("p", "The book has no such section."), comesFrom)];
  const episode = section.episode && data.episodes.length > 1 ? ` · episode ${section.episode}` : "";
  const must = section.bottleneck ? "Every path to a win comes here." : section.forced && "Every real win comes here.";
  const outlook = [
    hopeOf(section),
    chanceOf(section),
    must && make("p", must),
    section.deaths && make("p", `† ${section.deaths.text} of well-played games end in death here.`),
  ];
  const isAside = (line) => line.kind === "todo" && !line.depth;
  const [todos, lines] = [true, false].map((is) => section.lines.filter((line) => isAside(line) === is));
  const hasOffers = lines.some((line) => line.kind === "offer");
  const body = make(
    "div.body",
    (section.says ? "" : section.text)
      .split(/\n\s*\n/)
      .filter(Boolean)
      .map((words) => make("p.prose", withChoices(words, section.choices))),
    lines.length > 0 && make("ul.lines", lineRows(lines, hasOffers ? [] : section.choices)),
    section.choices.length > 0 && [
      make("h3", hasOffers ? "Ways out" : "Choices"),
      make(
        "ol.choices",
        section.choices.map((c) => choiceRow(id, c, hasOffers)),
      ),
    ],
    comesFrom,
    data.hasWin && [make("h3", "Can you still win?"), veil("the outlook", outlook)],
    make("h3", "How to get here"),
    veil("the way", wayThere(id, section)),
    todos.length > 0 &&
      make(
        "details",
        make("summary", `The study leaves out ${counted(todos.length, "rule")} here`),
        make("ul.lines", lineRows(todos)),
      ),
  );
  return [cardHead(`Section${episode}`, id, section.title, section.text && shortVerdict(section)), body];
}
