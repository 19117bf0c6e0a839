// Paints sections. The sizes of the type are those that scene.py measures the boxes by.

const pen = sheet.getContext("2d");
const FACE = "Helvetica, Arial, 'Liberation Sans', sans-serif";
const GROUNDS = ["win", "death", "end", "combat", "item", "requirement"]; // the first that fits claims the box
const ENDINGS = GROUNDS.slice(0, 3);
const colours = {};

function readColours() {
  const style = getComputedStyle(document.documentElement);
  const names = "paper band card ink soft line rule ash alarm focus ending shortest naive safest clique".split(" ");
  for (const name of [...GROUNDS, ...names]) colours[name] = style.getPropertyValue(`--${name}`).trim();
}

const inkOn = (kind) => (kind === "win" || kind === "death" ? "#fff" : colours.ink);

function groundOf(box) {
  const kind = GROUNDS.find((ground) => box.facts?.kinds.includes(ground));
  return !state.spoilers && ENDINGS.includes(kind) ? "ending" : (kind ?? "card");
}

const bestOdds = having("best").reduce((most, section) => Math.max(most, section.best.value), 0);

function lookOf(box) {
  const ground = groundOf(box);
  const look = { ground, fill: colours[ground], ink: inkOn(ground), isPlain: false };
  if (isOn("odds") && box.facts?.best) {
    const step = Math.round((box.facts.best.value / bestOdds) * (data.heat.length - 1));
    const shade = document.documentElement.dataset.theme === "dark" ? data.heat.length - 1 - step : step;
    return { ...look, fill: data.heat[shade], ink: shade > 2 ? "#fff" : "#2b2622", isPlain: true };
  }
  const isDoomed = isOn("doom") && box.facts?.doomed && !box.facts.kinds.some((kind) => ENDINGS.includes(kind));
  return isOn("odds") || isDoomed ? { ...look, fill: colours.ash, ink: colours.soft, isPlain: true, isDoomed } : look;
}

// An ending has square corners, and a win has cut ones.
function outline({ x, y, w, h }, ground, margin = 0) {
  const [left, top, right, bottom] = [x - w / 2 - margin, y - h / 2 - margin, x + w / 2 + margin, y + h / 2 + margin];
  pen.beginPath();
  if (ground === "win") {
    const cut = 9 + margin / 2;
    const xs = [left + cut, right - cut, right, right, right - cut, left + cut, left, left];
    const ys = [top, top, top + cut, bottom - cut, bottom, bottom, bottom - cut, top + cut];
    xs.forEach((across, corner) => pen.lineTo(across, ys[corner]));
    pen.closePath();
  } else {
    const isEnding = ground === "ending" || ENDINGS.includes(ground);
    pen.roundRect(left, top, right - left, bottom - top, isEnding ? 0 : 8 + margin);
  }
}

function stroke(colour, width, dashes = []) {
  pen.strokeStyle = colour;
  pen.lineWidth = width;
  pen.setLineDash(dashes);
  pen.stroke();
}

function fill(colour) {
  pen.fillStyle = colour;
  pen.fill();
}

function write(words, x, y, font, colour, widest) {
  pen.font = `${font} ${FACE}`;
  pen.fillStyle = colour;
  pen.fillText(words, x, y, widest);
}

function paintBox(box) {
  const look = lookOf(box);
  if (camera.k < 0.16) return paintSpeck(box, look);
  if (isOn("bottlenecks") && box.facts?.bottleneck) {
    outline(box, look.ground, 4);
    fill(colours.paper);
    stroke(colours.ink, 1.3);
  }
  outline(box, look.ground);
  fill(look.fill);
  if (!box.facts) stroke(colours.alarm, 1.6, [4, 3]);
  else if (isOn("shortest") && onShortest.has(box.id)) stroke(colours.shortest, 2.2);
  else if (box.id === data.start) stroke(colours.ink, 2);
  else stroke(colours.line, 1, look.isDoomed ? [4, 3] : []);
  if (camera.k >= 0.55) paintWords(box, look);
  else if (camera.k >= 0.26) {
    const name = look.ground === "death" ? `†${box.name}` : box.name;
    write(name, box.x, box.y + 1, `bold ${box.h > 30 ? 26 : 20}px`, look.ink, box.w - 4);
  }
}

function paintSpeck({ x, y, w, h }, look) {
  const least = 2 / camera.k;
  const [width, height] = [Math.max(w, least), Math.max(h, least)];
  pen.fillStyle = look.fill === colours.card ? colours.line : look.fill;
  pen.fillRect(x - width / 2, y - height / 2, width, height);
}

function paintWords(box, look) {
  const notes = state.spoilers ? box.notes : box.veiled;
  let y = box.y - 7 * notes.length + (notes.length ? -1 : 1);
  write(box.name, box.x, y, "bold 14px", look.ink, box.w - 8);
  y += 2;
  for (const [kind] of notes) {
    y += 14;
    if (look.isPlain || !GROUNDS.includes(kind) || kind === look.ground) continue;
    pen.fillStyle = colours[kind];
    pen.fillRect(box.x - box.w / 2 + 4, y - 7.5, box.w - 8, 14.3);
  }
  y -= 14 * notes.length;
  for (const [kind, words] of notes) {
    const ink = !look.isPlain && GROUNDS.includes(kind) ? inkOn(kind) : look.ink;
    write(words, box.x, (y += 14), kind === "title" ? "italic 11px" : "11px", ink, box.w - 10);
  }
}

// A word on a box's shoulder. It keeps its size as the map shrinks.
function paintTag(box, words, ground, ink, isBelow = false) {
  const scale = Math.max(1, 0.9 / camera.k);
  pen.font = `bold ${11 * scale}px ${FACE}`;
  const [width, height] = [pen.measureText(words).width + 10 * scale, 16 * scale];
  const [left, y] = [box.x + Math.max(-8, box.w / 2 - width + 8), box.y + (isBelow ? 1 : -1) * (box.h / 2 + 4 * scale)];
  pen.beginPath();
  pen.roundRect(left, y - height / 2, width, height, height / 2);
  stroke(colours.paper, 2.5 * scale);
  fill(ground);
  write(words, left + width / 2, y + 0.5 * scale, `bold ${11 * scale}px`, ink);
}
