// Paints the map, from the back to the front. Only what is in view is painted, so a long book costs no more.

let isFramePending = false;
const view = { top: 0, bottom: 0 };
const noReturn = data.noReturn.map((point) => ({ ...point, link: linkOf.get(turning(point.source, point.target)) }));
const mostDeaths = having("deaths").reduce((most, section) => Math.max(most, section.deaths.value), 0);

function repaint() {
  if (isFramePending) return;
  isFramePending = true;
  requestAnimationFrame((now) => {
    if (motion && !motion(now)) motion = null;
    isFramePending = false;
    paint();
    paintStrip();
    if (motion) repaint();
  });
}

// For a change to what is shown, and not just to the view.
function restyle() {
  stripPicture = null;
  repaint();
}

const isNear = (link) => link.bottom > view.top && link.top < view.bottom;
const thick = (width) => Math.max(width, (width * 0.6) / camera.k);

function paint() {
  const scale = sheet.width / size.width;
  pen.setTransform(scale, 0, 0, scale, 0, 0);
  pen.fillStyle = colours.paper;
  pen.fillRect(0, 0, size.width, size.height);
  if (isOn("episodes") && hasBands) paintBands();
  pen.scale(camera.k, camera.k);
  pen.translate(-camera.x, -camera.y);
  Object.assign(pen, { textAlign: "center", textBaseline: "middle", lineJoin: "round" });
  Object.assign(view, { top: camera.y - 120, bottom: camera.y + size.height / camera.k + 120 });
  const seen = boxes.filter((box) => box.y > view.top && box.y < view.bottom);
  const near = links.filter((link) => isNear(link) && isShown(link));
  const lit = state.spotlight?.lit;

  pen.globalAlpha = lit ? 0.38 : 1;
  if (isOn("cliques")) data.cliques.forEach(paintClique);
  if (isOn("deaths")) seen.filter((box) => box.facts?.deaths).forEach(paintDeaths);
  if (camera.k > 0.04) {
    paintLinks(
      near.filter((link) => !link.hidden),
      colours.line,
      Math.max(1.1, 0.5 / camera.k),
    );
    paintLinks(
      near.filter((link) => link.hidden),
      colours.line,
      1.1,
      [5, 4],
    );
  }
  const touching = near.filter(({ a, b }) => [state.selected, state.hovered].some((id) => id === a || id === b));
  paintLinks(touching, colours.focus, thick(2));
  Object.keys(ROUTES).filter(isOn).forEach(paintRoute);
  if (state.spoilers && camera.k >= 0.55) near.forEach(paintLabel);
  for (const box of seen) if (!lit?.has(box.id)) paintBox(box);
  if (isOn("doom")) noReturn.forEach(paintNoReturn);
  paintFigures(seen);

  pen.globalAlpha = 1;
  if (lit) paintSpotlight(seen);
  const aimed = sheet.matches(":focus-visible") ? middleBox()?.id : state.hovered;
  paintRing(boxOf.get(aimed), 1.5);
  paintRing(boxOf.get(state.selected), 3);
}

function paintBands() {
  Object.assign(pen, { textAlign: "left", textBaseline: "top" });
  const tops = bandTops.map((top) => (top - camera.y) * camera.k);
  const left = size.width - clearing().width + 16;
  tops.forEach((top, number) => {
    const bottom = tops[number + 1] ?? size.height;
    if (bottom < 0 || top > size.height) return;
    pen.fillStyle = colours.band;
    if (number % 2) pen.fillRect(0, top, size.width, bottom - top);
    if (bottom - top < 26) return;
    pen.font = "italic 19px Georgia, 'Liberation Serif', serif";
    pen.fillStyle = colours.soft;
    pen.fillText(`Episode ${number + 1}`, left, Math.min(Math.max(top + 6, 12), bottom - 24));
  });
}

function paintClique(clique) {
  const members = clique.map((id) => boxOf.get(id)).filter(Boolean);
  const { top, bottom } = boundsOf(members);
  if (bottom < view.top || top > view.bottom) return;
  pen.beginPath();
  for (const { x, y, w, h } of members) {
    pen.roundRect(x - w / 2 - 9, y - h / 2 - 9, w + 18, h + 18, 16);
  }
  fill(`${colours.clique}30`);
  stroke(colours.clique, thick(2), [thick(2), thick(3)]);
  const inside = clique.flatMap((a) => clique.map((b) => linkOf.get(turning(a, b)))).filter(Boolean);
  pen.beginPath();
  new Set(inside).forEach(trace);
  stroke(`${colours.clique}50`, 7);
}

function paintDeaths(box) {
  const reach = thick(1) * (8 + 52 * Math.sqrt(box.facts.deaths.value / mostDeaths));
  pen.beginPath();
  pen.arc(box.x, box.y, Math.max(box.w, box.h) / 2 + reach, 0, 2 * Math.PI);
  fill(`${colours.alarm}30`);
  stroke(`${colours.alarm}90`, thick(1));
}

function middleOf({ course }) {
  const curves = (course.length - 2) / 6;
  const first = 6 * Math.floor(curves / 2);
  const along = (n) =>
    curves % 2 ? (course[n] + 3 * course[n + 2] + 3 * course[n + 4] + course[n + 6]) / 8 : course[n];
  return [along(first), along(first + 1)];
}

function paintNoReturn({ link, always }) {
  if (!link || !isNear(link)) return;
  const [[x, y], radius] = [middleOf(link), thick(8)];
  paintLinks([link], colours.alarm, thick(2.2));
  pen.beginPath();
  pen.arc(x, y, radius, 0, 2 * Math.PI);
  fill(always ? colours.alarm : colours.paper);
  stroke(colours.alarm, radius / 4);
  pen.fillStyle = always ? colours.paper : colours.alarm;
  pen.fillRect(x - radius * 0.62, y - radius * 0.18, radius * 1.24, radius * 0.36);
}

function paintFigures(seen) {
  for (const box of seen) {
    const { best, deaths } = box.facts ?? {};
    if (isOn("odds") && best && camera.k >= 0.55) paintTag(box, best.text, colours.ink, colours.paper);
    if (isOn("deaths") && deaths && (camera.k >= 0.4 || deaths.value > mostDeaths / 5)) {
      paintTag(box, `† ${deaths.text}`, colours.alarm, colours.paper, true);
    }
    if (isOn("episodes") && !hasBands && data.episodes.includes(box.id)) {
      paintTag(box, `episode ${box.facts.episode}`, colours.soft, colours.paper, true);
    }
  }
}

function paintSpotlight(seen) {
  const { links: along, lit, tags } = state.spotlight;
  paintLinks(along.filter(isNear), colours.focus, thick(3.5));
  seen.filter((box) => lit.has(box.id)).forEach(paintBox);
  for (const box of seen) if (tags.has(box.id)) paintTag(box, tags.get(box.id), colours.focus, colours.paper);
}

function paintRing(box, width) {
  if (!box) return;
  outline(box, groundOf(box), thick(6));
  stroke(colours.focus, thick(width));
}
