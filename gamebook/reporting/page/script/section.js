// A section's card: first what its page in the book would show, and then, veiled, what only the study knows.

function cardHead(kicker, name, title, verdict) {
  const close = Object.assign(make("button.close", "×"), { onclick: closeCard });
  close.setAttribute("aria-label", "Close");
  const heading = Object.assign(make("h2", breakable(name), title && [" ", make("span", title)]), { id: "page:card" });
  return make("header", make("div", make("p.kicker", kicker), heading, verdict), close);
}

// A sentence, with a link for each item that it names.
function withItems(text, names) {
  const known = names.filter((name) => items.has(name)).sort((a, b) => b.length - a.length);
  if (!known.length) return text;
  const any = known.map((name) => name.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&")).join("|");
  const pieces = text.split(new RegExp(`(?<![\\p{L}\\p{N}_])(${any})(?![\\p{L}\\p{N}_])`, "u"));
  return pieces.map((piece, place) => (place % 2 ? itemLink(piece) : piece));
}

function showPart(scene) {
  const heading = findAll(".card .part").find((part) => part.dataset.scene === scene);
  heading.scrollIntoView({ block: "start" });
  heading.focus({ preventScroll: true });
}

function lineWords({ kind, text, flags, targets, scene }) {
  if (scene && kind !== "part") return action(text, () => showPart(scene));
  if (kind === "offer") return Object.assign(make("a.action", text), { href: sectionAddress(targets[0]) });
  return [withItems(text, flags), targets.map((id) => [" ", sectionLink(id)])];
}

function lineRow(line) {
  const row = make(`li.${line.kind}`, lineWords(line));
  row.style.marginLeft = `${Math.min(line.depth, 6) * 12}px`;
  if (line.kind === "part") Object.assign(row, { tabIndex: -1 }).dataset.scene = line.scene;
  return row;
}

// A bare "turn to" says little, so with spoilers on it is followed by what the map says of its target.
function glimpse(id) {
  const words = boxOf
    .get(id)
    ?.notes.map(([, line]) => line)
    .join(" ");
  return words && make("small", words);
}

function choiceRow(from, { target, label, condition, effects, flags, hidden }) {
  const fall = isOn("doom") && data.noReturn.find((point) => point.source === from && point.target === target);
  const row = make(
    "div.choice",
    sectionLink(target),
    make(
      "span",
      label || (!condition && `Turn to ${target}`),
      state.spoilers && !label && !condition && glimpse(target),
      condition && make(label ? "small" : "span", withItems(condition, flags)),
      effects.map((effect) => make("small", withItems(effect, flags))),
      !sections.has(target) && make("small.alarm", "This section is not written."),
      fall && make("small.alarm", fall.always ? "A point of no return." : "A point of no return for some."),
    ),
  );
  row.onclick = (event) => event.target.closest("a") || visit(sectionAddress(target));
  return make("li", hidden ? veil("a way on that the page does not print, such as a puzzle’s answer", row) : row);
}

function chanceOf(section) {
  if (section.never || section.canWin === false) return null;
  if ("prospects" in data.missing) return lacking("The chance", "prospects");
  if (!section.best) return make("p", `There is no chance for ${whose}.`);
  return make("p.chance", make("b", section.best.text), make("span", `at best, for ${whose}`));
}

// Above the prose, which may be long.
function shortVerdict({ canWin, never, best }) {
  if (!state.spoilers || !data.hasWin || never || typeof canWin !== "boolean") return null;
  return canWin
    ? make("p.verdict.good", make("b", `✓ winnable${best ? `, ${best.text} at best` : ""}`))
    : make("p.verdict.bad", make("b", "✗ no win from here"));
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
  const body = make(
    "div.body",
    (section.says ? "" : section.text)
      .split(/\n\s*\n/)
      .filter(Boolean)
      .map((words) => make("p.prose", words)),
    lines.length > 0 && make("ul.lines", lines.map(lineRow)),
    section.choices.length > 0 && [
      make("h3", lines.some((line) => line.kind === "offer") ? "Ways out" : "Choices"),
      make(
        "ol.choices",
        section.choices.map((c) => choiceRow(id, c)),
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
        make("ul.lines", todos.map(lineRow)),
      ),
  );
  return [cardHead(`Section${episode}`, id, section.title, section.text && shortVerdict(section)), body];
}
