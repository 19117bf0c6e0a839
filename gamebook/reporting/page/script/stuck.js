// For a reader who is stuck at a section: whether a win is left, what it needs, and where things went wrong.

const carried = new Set(lastView?.carried); // what the reader has ticked, on any card

function inWords(parts, joint = "and") {
  return parts.length < 2 ? parts : [between(parts.slice(0, -1), ", "), ` ${joint} `, parts.at(-1)];
}

const things = (names, joint) =>
  inWords(
    names.map((name) => (items.has(name) ? itemLink(name) : spaced(name))),
    joint,
  );

const holding = (have, lack) =>
  inWords([have.length && things(have), lack.length && ["you to be without ", things(lack)]].filter(Boolean), "and");

// The fewest flags to gain or drop so that the diagram gives a win: a shortest path to its true leaf.
function fewestChanges(root) {
  const best = [null, []];
  const from = (node) => {
    if (best[node] !== undefined) return best[node];
    const [name, ifHeld, ifNot] = data.diagram[node - 2];
    const [kept, changed] = (carried.has(name) ? [ifHeld, ifNot] : [ifNot, ifHeld]).map(from);
    return (best[node] = kept && (!changed || kept.length <= changed.length + 1) ? kept : [name, ...changed]);
  };
  return from(root);
}

function answerFor(needs) {
  const changes = fewestChanges(needs.root).sort();
  if (!changes.length) return make("p.verdict.good", make("b", "✓ With what is ticked, you carry what a win needs."));
  if (!needs.found_at.some(([name]) => carried.has(name)))
    return make("p.verdict", needs.found_at.length > 1 ? "With none of these, there is no win." : "Without it, there is no win.");
  const [extra, short] = [true, false].map((is) => changes.filter((name) => carried.has(name) === is));
  const faults = [short.length && ["you lack ", things(short)], extra.length && ["you have ", things(extra)]];
  return make(
    "p.verdict.bad",
    make("b", "✗ With what is ticked, you can’t win from here: "),
    inWords(faults.filter(Boolean)),
    needs.options?.length === 0 ? "." : ". That is the nearest miss.",
  );
}

function foundAt(name, sources) {
  const header = data.fromTheStart.includes(name) ? "the start" : "the book’s own rules";
  const places = [...(items.get(name)?.header.includes("gained") ? [header] : []), ...sources.map(sectionLink)];
  return places.length > 0 && make("small", "from ", inWords(places, "or"));
}

function tickList(needs) {
  const answer = make("div.answer", answerFor(needs));
  answer.setAttribute("role", "status");
  const rows = needs.found_at.map(([name, sources]) => {
    const box = Object.assign(make("input"), { type: "checkbox", checked: carried.has(name) });
    box.onchange = () => {
      carried[box.checked ? "add" : "delete"](name);
      answer.replaceChildren(answerFor(needs));
    };
    return make("li", make("label", box, spaced(name)), foundAt(name, sources));
  });
  return [make("fieldset.ticks", make("legend", "Tick what you have as you arrive"), make("ul", rows)), answer];
}

function whatAWinNeeds({ needs }) {
  if ("carrying" in data.missing) return lacking("What a win needs", "carrying");
  const { have, lack, options, found_at, ignores_numbers, ignores_history } = needs;
  const isFixed = have.length + lack.length > 0;
  const lead = isFixed ? "It also needs " : "A win from here needs ";
  const ignored = [
    ignores_numbers && "dice and numbers such as health or gold",
    ignores_history && "earlier choices that the book remembers",
    !data.isWhole && "the rules that are not known",
  ].filter(Boolean);
  return [
    !found_at.length && make("p.needs", "There is nothing that you must bring here."),
    isFixed && make("p.needs", "A win from here needs ", holding(have, lack), "."),
    !options && make("p.needs", lead, "one of several mixes of the things below."),
    options?.length > 0 && [
      make("p.needs", lead, "one of these:"),
      make(
        "ul.lines",
        options.map((option) => make("li.needs", holding(...option))),
      ),
    ],
    found_at.length > 0 && tickList(needs),
    ignored.length > 0 && make("p.soft", `This leaves out ${ignored.join("; and ")}, which must go your way too.`),
  ];
}

function whyDoomed({ doom, needs, kinds }) {
  if (kinds.includes("death") || kinds.includes("end")) return "The story ends here.";
  if (!doom && !needs) return null;
  if (!doom) return "The right things alone won’t do: the dice, or a number such as health or gold, rule a win out.";
  if (!doom.has_way) return "No way on from here leads to a win, whatever you carry.";
  if (!doom.wanting.length) return "Nobody comes here with the right things, or the right earlier choices.";
  return ["Whoever comes here is doomed for want of ", things(doom.wanting, "or"), "."];
}

function lastSafe(section) {
  const link = ([source, target]) => [sectionLink(source), " → ", sectionLink(target)];
  const turnings = section.doom?.turnings ?? [];
  if (turnings.length)
    return make(
      "p.turning",
      "The last safe place was ",
      inWords([...new Set(turnings.map(([source]) => source))].map(sectionLink), "or"),
      ". The win was lost, at the latest, on turning ",
      inWords(turnings.map(link), "or"),
      ".",
    );
  const safe = section.arrival && wayTo(section).findLast((id) => sections.get(id).canWin);
  return safe && make("p.turning", "On the way shown below, the last section that any win passes is ", sectionLink(safe), ".");
}

function hopeOf(section) {
  if (section.never) return make("p.verdict", "No play ever comes here.");
  if ("hopes" in data.missing) return lacking("Whether you can still win", "hopes");
  if (section.canWin === false)
    return [
      make("p.verdict.bad", make("b", "✗ You can’t win from here. "), whyDoomed(section)),
      lastSafe(section),
      !data.isWhole && make("p.soft", "This holds unless a rule that is not written down helps you."),
    ];
  const hangsOnThePast = section.needs?.found_at.length !== 0 || section.needs.ignores_history;
  const verdict = section.canWin
    ? make("p.verdict.good", make("b", "✓ You can still win from here"), hangsOnThePast ? ", if you came the right way." : ".")
    : make("p.verdict", "The search could not settle whether you can still win from here.");
  return [verdict, (section.needs || "carrying" in data.missing) && whatAWinNeeds(section)];
}

// Of the known wins that pass a section, the one that gets there soonest.
const winThrough = (id) =>
  data.wins
    .filter((play) => play.includes(id))
    .sort((a, b) => a.indexOf(id) - b.indexOf(id) || a.length - b.length)[0];

function shownWay(id, words, path) {
  const trace = () => spotlight(words, path, new Map([[id, "here"]]));
  return [make("p", words), make("p", action("Trace it on the map", trace)), sectionLinks(path)];
}

function shortestWay(id, section, warning) {
  if ("ways" in data.missing) return lacking("The way here", "ways");
  if (!section.arrival) return make("p", section.never ? "There is no way." : "The search found no way, but gave up.");
  const path = wayTo(section);
  if (path.length === 1) return make("p", "The book starts here.");
  const which = section.arrival.shortest ? "The shortest" : "One";
  return shownWay(id, `${which} real play to here reads ${counted(path.length, "section")}.${warning}`, path);
}

function wayThere(id, section) {
  const win = winThrough(id);
  const warning = section.canWin === false ? "" : " It may leave you unable to win.";
  if (!win) return ["wins" in data.missing && lacking("A way that can still win", "wins"), shortestWay(id, section, warning)];
  const [there, onward] = [win.slice(0, win.indexOf(id) + 1), win.slice(win.indexOf(id))];
  const aside = (summary, content) => make("details", make("summary", summary), content);
  return [
    there.length === 1
      ? make("p", "The book starts here.")
      : shownWay(id, `This way here can still win. It reads ${counted(there.length, "section")}.`, there),
    onward.length > 1 &&
      aside("On from here to the win", shownWay(id, `That play wins after ${counted(onward.length - 1, "more section")}.`, onward)),
    (!section.arrival || wayTo(section).length < there.length) && aside("The shortest way here", shortestWay(id, section, warning)),
  ];
}
