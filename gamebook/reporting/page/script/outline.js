// The lines of a card that tell what happens in a section, with links for what they name.

// A sentence, with a link for each item that it names.
function withItems(text, names) {
  const known = new Map(names.filter((name) => items.has(name)).flatMap((name) => [[spaced(name), name], [name, name]]));
  if (!known.size) return text;
  const longestFirst = [...known.keys()].sort((a, b) => b.length - a.length);
  const any = longestFirst.map((name) => name.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&")).join("|");
  const pieces = text.split(new RegExp(`(?<![\\p{L}\\p{N}_])(${any})(?![\\p{L}\\p{N}_])`, "u"));
  return pieces.map((piece, place) => (place % 2 ? itemLink(known.get(piece)) : piece));
}

function showPart(scene) {
  const heading = findAll(".card .part").find((part) => part.dataset.scene === scene);
  heading.scrollIntoView({ block: "start" });
  heading.focus({ preventScroll: true });
}

// A sentence, with a link in the place of each section that it leads to.
function withTargets(text, flags, [target, ...others]) {
  if (target === undefined) return withItems(text, flags);
  const lead = ["o to ", "escape to "].find((words) => text.includes(words + target));
  if (!lead) return [withTargets(text, flags, others), " ", sectionLink(target)];
  const at = text.indexOf(lead + target) + lead.length;
  return [withItems(text.slice(0, at), flags), sectionLink(target), withTargets(text.slice(at + target.length), flags, others)];
}

// Prose, with a link for the number of each "turn to 37" that is one of its choices.
function withTurnings(text, choices) {
  const isChoice = (id) => choices.some((choice) => choice.target === id && !choice.hidden);
  return text
    .split(/(?<=\b(?:turn|turning|go)(?: \p{L}+)? to )(\d+)\b/iu)
    .map((piece, place) => (place % 2 && isChoice(piece) ? wayLink(piece, piece) : piece));
}

const wayLink = (words, target) => Object.assign(make("a.way", words), { href: sectionAddress(target) });

// A passage's prose holds the words of its links. Those that end a paragraph are told apart, and can be clicked.
function withChoices(text, choices) {
  const words = (choice) => choice.label || choice.target;
  const last = choices
    .filter((choice) => !choice.hidden && ` ${text}`.replace(/\s/g, " ").endsWith(` ${words(choice)}`))
    .sort((a, b) => words(b).length - words(a).length);
  const isPlain = last.every((choice) => words(choice) !== words(last[0]) || choice.target === last[0].target);
  if (!last.length || !isPlain || /\d\.$/.test(text)) return withTurnings(text, choices);
  const link = wayLink(words(last[0]), last[0].target);
  const others = choices.filter((choice) => words(choice) !== words(last[0]));
  return [withChoices(text.slice(0, -words(last[0]).length).trimEnd(), others), " ", link];
}

function lineWords({ kind, text, flags, targets, scene, workings }, choices) {
  if (workings.length) return make("details", make("summary", text), make("ul", lineRows(workings)));
  if (kind === "say") return withChoices(text, choices);
  if (kind === "offer") {
    const link = () => Object.assign(make("a.action", text), { href: sectionAddress(targets[0]) });
    return [scene ? action(text, () => showPart(scene)) : link(), " ", make("small", "→ ", breakable(scene || targets[0]))];
  }
  return scene && kind !== "part" ? action(text, () => showPart(scene)) : withTargets(text, flags, targets);
}

function lineRows(lines, choices = []) {
  return lines.map((line) => {
    const row = make(`li.${line.kind}`, lineWords(line, choices));
    row.style.marginLeft = `${Math.min(line.depth, 6) * 12}px`;
    if (line.kind === "part") Object.assign(row, { tabIndex: -1 }).dataset.scene = line.scene;
    return row;
  });
}
