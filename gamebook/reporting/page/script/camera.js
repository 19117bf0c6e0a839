// Which part of the map is in view. `x` and `y` are the map's point at the canvas's top left, and `k` the zoom.

const sheet = find(".sheet");
const camera = { x: 0, y: 0, k: 1 };
const size = { width: 1, height: 1 };
const CLOSEST = 3,
  READABLE = 0.75;
const isCalm = matchMedia("(prefers-reduced-motion: reduce)");
let motion = null; // moves the camera for one frame, and says whether there is more to come

const clamp = (value, least, most) => Math.min(most, Math.max(least, value));
const toWorld = (x, y) => ({ x: camera.x + x / camera.k, y: camera.y + y / camera.k });

// The part of the canvas that the card leaves clear.
function clearing() {
  const [card, map] = [find(".card").getBoundingClientRect(), sheet.getBoundingClientRect()];
  const left = card.width && card.right < map.right ? card.right - map.left : 0;
  return { x: (left + size.width) / 2, y: size.height / 2, width: size.width - left, height: size.height };
}

function zoomToFit({ left, top, right, bottom }) {
  const { width, height } = clearing();
  return Math.max(1e-4, Math.min((width - 50) / (right - left), (height - 70) / (bottom - top)));
}

function moveTo(x, y, k = camera.k) {
  const [width, height] = [size.width / k, size.height / k];
  camera.k = k;
  camera.x = clamp(x, world.left - width * 0.85, world.right - width * 0.15);
  camera.y = clamp(y, world.top - height * 0.7, world.bottom - height * 0.3);
  repaint();
}

const panBy = (dx, dy) => moveTo(camera.x - dx / camera.k, camera.y - dy / camera.k);
const allowedZoom = (k) => clamp(k, Math.min(0.5, zoomToFit(world)), CLOSEST);

function zoomAt(x, y, factor) {
  const [point, k] = [toWorld(x, y), allowedZoom(camera.k * factor)];
  moveTo(point.x - x / k, point.y - y / k, k);
}

// Brings a point of the map to the middle of the clearing.
function flyTo(x, y, k = camera.k, atOnce = false) {
  const middle = clearing();
  const from = { ...toWorld(middle.x, middle.y), k: camera.k };
  const began = performance.now();
  const duration = clamp(160 + Math.hypot(x - from.x, y - from.y) * k * 0.25, 160, 600);
  const place = (share) => {
    const zoom = from.k * (k / from.k) ** share;
    moveTo(from.x + (x - from.x) * share - middle.x / zoom, from.y + (y - from.y) * share - middle.y / zoom, zoom);
  };
  motion = (now) => {
    const time = clamp((now - began) / duration, 0, 1);
    place(1 - (1 - time) ** 3);
    return time < 1;
  };
  if (atOnce || isCalm.matches) {
    motion = null;
    place(1);
  }
  repaint();
}

function glide(dx, dy, factor = 1) {
  const middle = clearing();
  const point = toWorld(middle.x + dx, middle.y + dy);
  flyTo(point.x, point.y, allowedZoom(camera.k * factor));
}

function frame(bounds, atOnce = false) {
  const k = Math.min(1.15, zoomToFit(bounds));
  flyTo((bounds.left + bounds.right) / 2, (bounds.top + bounds.bottom) / 2, k, atOnce);
}

// Looks at what lies just under a height on the map, at a size that can be read.
function lookUnder(top, atOnce = false) {
  const { width, height } = clearing();
  const below = boxes.filter((box) => box.y >= top && box.y < top + height / READABLE);
  if (!below.length) return;
  const [bounds, first] = [boundsOf(below), below.reduce((a, b) => (b.y < a.y ? b : a))];
  const k = clamp((width - 60) / (bounds.right - bounds.left), READABLE, 1.1);
  const reach = Math.max(0, (width / 2 - 24) / k - first.w / 2);
  const x = clamp((bounds.left + bounds.right) / 2, first.x - reach, first.x + reach);
  flyTo(x, top + (height / 2 - 16) / k, k, atOnce);
}

function lookAtStart(atOnce = false) {
  if (zoomToFit(world) > 0.55) frame(world, atOnce);
  else lookUnder(world.top - 16, atOnce);
}

// A section that is already well in view stays where it is.
function lookAt(box, atOnce = false) {
  const middle = clearing();
  const [dx, dy] = [(box.x - camera.x) * camera.k - middle.x, (box.y - camera.y) * camera.k - middle.y];
  const isInView = Math.abs(dx) < middle.width * 0.36 && Math.abs(dy) < middle.height * 0.28 && camera.k > 0.55;
  const k = Math.max(camera.k, 0.9);
  const highest = world.top + (middle.y - 40) / k; // any higher would show only blank paper
  if (atOnce || !isInView) flyTo(box.x, Math.max(box.y, highest), k, atOnce);
}

function nearestBox({ x, y }) {
  let nearest = { box: null, gap: Infinity };
  for (const box of boxes) {
    const gap = Math.hypot(Math.max(0, Math.abs(box.x - x) - box.w / 2), Math.max(0, Math.abs(box.y - y) - box.h / 2));
    if (gap < nearest.gap) nearest = { box, gap };
  }
  return nearest;
}

const middleBox = () => nearestBox(toWorld(clearing().x, clearing().y)).box;
