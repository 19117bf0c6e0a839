// The strip beside the map: the whole book, squeezed to fit, with a window on what is in view.

const strip = find(".strip");
const STRIP_MARGIN = 9;
let stripPicture = null;

const stripX = (x) =>
  STRIP_MARGIN + ((x - world.left) / (world.right - world.left)) * (strip.clientWidth - 2 * STRIP_MARGIN);
const stripY = (y) => STRIP_MARGIN + ((y - world.top) / (world.bottom - world.top)) * (size.height - 2 * STRIP_MARGIN);

function drawStrip() {
  const picture = Object.assign(make("canvas"), { width: strip.width, height: strip.height });
  const brush = picture.getContext("2d");
  brush.scale(devicePixelRatio, devicePixelRatio);
  const lines = (some, colour, width, dashes = []) => {
    Object.assign(brush, { strokeStyle: colour, lineWidth: width });
    brush.setLineDash(dashes);
    for (const { a, b } of some) {
      brush.beginPath();
      for (const { x, y } of [boxOf.get(a), boxOf.get(b)]) brush.lineTo(stripX(x), stripY(y));
      brush.stroke();
    }
  };
  const dot = ({ x, y }, colour, radius) => {
    brush.fillStyle = colour;
    brush.beginPath();
    brush.arc(stripX(x), stripY(y), radius, 0, 2 * Math.PI);
    brush.fill();
  };
  brush.fillStyle = colours.band;
  bandTops.forEach((top, number) => {
    const bottom = stripY(bandTops[number + 1] ?? world.bottom);
    if (hasBands && isOn("episodes") && number % 2) brush.fillRect(0, stripY(top), picture.width, bottom - stripY(top));
  });
  lines(links.filter(isShown), `${colours.line}70`, 0.6);
  for (const name of Object.keys(ROUTES).filter(isOn))
    lines(routeLinks[name], colours[name], 1.5, name === "shortest" ? [] : [2, 2]);
  const radius = clamp(size.height / 20 / Math.sqrt(boxes.length), 0.8, 3);
  for (const box of boxes) {
    const { fill: colour } = lookOf(box);
    if (colour !== colours.card) dot(box, colour, radius);
  }
  for (const box of boxes) {
    if (isOn("deaths") && box.facts?.deaths)
      dot(box, `${colours.alarm}a0`, 1 + 7 * Math.sqrt(box.facts.deaths.value / mostDeaths));
  }
  if (isOn("doom")) lines(noReturn.map((point) => point.link).filter(Boolean), colours.alarm, 2);
  if (state.spotlight) lines(state.spotlight.links, colours.focus, 2);
  for (const box of boxes)
    if (state.spotlight?.tags.has(box.id) || box.id === state.selected) dot(box, colours.focus, 4);
  return picture;
}

function paintStrip() {
  if (!strip.width || !strip.height) return;
  stripPicture ??= drawStrip();
  const brush = strip.getContext("2d");
  brush.resetTransform();
  brush.clearRect(0, 0, strip.width, strip.height);
  brush.drawImage(stripPicture, 0, 0);
  brush.scale(devicePixelRatio, devicePixelRatio);
  const corner = toWorld(size.width, size.height);
  const [left, right] = [camera.x, corner.x].map((x) => clamp(stripX(x), 2, strip.clientWidth - 2));
  const [top, bottom] = [camera.y, corner.y].map((y) => clamp(stripY(y), 1, size.height - 1));
  Object.assign(brush, { fillStyle: `${colours.focus}20`, strokeStyle: colours.focus, lineWidth: 1.5 });
  brush.beginPath();
  brush.roundRect(left, top, right - left, Math.max(4, bottom - top), 3);
  brush.fill();
  brush.stroke();
}

// A narrow strip cannot be aimed across, so it goes to where the sections are at that height.
function travel(event) {
  const share = (event.offsetY - STRIP_MARGIN) / (size.height - 2 * STRIP_MARGIN);
  const y = world.top + clamp(share, 0, 1) * (world.bottom - world.top);
  const across = (event.offsetX - STRIP_MARGIN) / (strip.clientWidth - 2 * STRIP_MARGIN);
  const level = boxes.filter((box) => Math.abs(box.y - y) < size.height / camera.k / 2);
  const { left, right } = level.length ? boundsOf(level) : world;
  const slack = Math.max(0, right - left - clearing().width / camera.k) / 2;
  const x = clamp(
    world.left + across * (world.right - world.left),
    (left + right) / 2 - slack,
    (left + right) / 2 + slack,
  );
  flyTo(x, y, camera.k, event.type === "pointermove");
}

strip.onpointerdown = (event) => {
  strip.setPointerCapture(event.pointerId);
  travel(event);
};
strip.onpointermove = (event) => strip.hasPointerCapture(event.pointerId) && travel(event);
