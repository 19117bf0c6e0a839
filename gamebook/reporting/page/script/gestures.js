// The mouse and fingers on the map: drag, fling, pinch, wheel and click.

const fingers = new Map();
const drag = { distance: 0, vx: 0, vy: 0, time: 0 };
const wheel = { time: -Infinity, pans: false };
const TAP = 6; // pixels that a click may stray
let tapped = null,
  firstClicked = null;

function boxUnder(event) {
  const { box, gap } = nearestBox(toWorld(event.offsetX, event.offsetY));
  return gap * camera.k < (event.pointerType === "touch" ? 16 : 4) ? box : null;
}

function grip() {
  const [a, b = a] = fingers.values();
  return { x: (a.x + b.x) / 2, y: (a.y + b.y) / 2, span: Math.hypot(a.x - b.x, a.y - b.y) };
}

function hover(box) {
  if ((box?.id ?? null) === state.hovered) return;
  state.hovered = box?.id ?? null;
  sheet.classList.toggle("over", Boolean(box));
  repaint();
}

function fling() {
  let last = performance.now();
  motion = (now) => {
    const elapsed = clamp(now - last, 0, 50);
    last = now;
    panBy(drag.vx * elapsed, drag.vy * elapsed);
    drag.vx *= 0.996 ** elapsed;
    drag.vy *= 0.996 ** elapsed;
    return Math.hypot(drag.vx, drag.vy) > 0.02;
  };
  repaint();
}

sheet.onpointerdown = (event) => {
  if (event.button) return;
  setTall(false);
  sheet.setPointerCapture(event.pointerId);
  fingers.set(event.pointerId, { x: event.offsetX, y: event.offsetY });
  Object.assign(drag, { distance: fingers.size > 1 ? Infinity : 0, vx: 0, vy: 0, time: event.timeStamp });
  motion = tapped = null;
};

sheet.onpointermove = (event) => {
  if (!fingers.has(event.pointerId)) return hover(boxUnder(event));
  const before = grip();
  fingers.set(event.pointerId, { x: event.offsetX, y: event.offsetY });
  const after = grip();
  const [dx, dy, elapsed] = [after.x - before.x, after.y - before.y, Math.max(8, event.timeStamp - drag.time)];
  panBy(dx, dy);
  if (before.span && after.span) zoomAt(after.x, after.y, after.span / before.span);
  drag.distance += Math.hypot(dx, dy);
  Object.assign(drag, { vx: (drag.vx + dx / elapsed) / 2, vy: (drag.vy + dy / elapsed) / 2, time: event.timeStamp });
};

sheet.onpointerup = (event) => {
  if (!fingers.delete(event.pointerId) || fingers.size) return;
  if (drag.distance < TAP) tapped = boxUnder(event);
  else if (drag.distance < Infinity && event.timeStamp - drag.time < 60 && !isCalm.matches) fling();
};

// A card that opened any sooner would be under the finger in time to take this click.
sheet.onclick = () => tapped && visit(sectionAddress(tapped.id));

// Nor may it take the second half of a double click on the map.
addEventListener(
  "click",
  (event) => {
    if (event.detail < 2) firstClicked = event.target;
    else if (firstClicked === sheet && event.target !== sheet) {
      event.preventDefault();
      event.stopPropagation();
    }
  },
  { capture: true },
);

sheet.onpointercancel = (event) => fingers.delete(event.pointerId);
sheet.onpointerleave = () => hover(null);
sheet.ondblclick = (event) => boxUnder(event) || glide(event.offsetX - clearing().x, event.offsetY - clearing().y, 1.8);

// A wheel zooms. Two fingers on a trackpad, known by their small first step, pan; their pinch comes with ctrlKey.
sheet.addEventListener(
  "wheel",
  (event) => {
    event.preventDefault();
    motion = null;
    const [dx, dy] = [event.deltaX, event.deltaY].map((delta) => delta * (event.deltaMode ? 32 : 1));
    if (event.timeStamp - wheel.time > 250) wheel.pans = dx !== 0 || Math.abs(dy) < 30;
    wheel.time = event.timeStamp;
    if (wheel.pans && !event.ctrlKey) panBy(-dx, -dy);
    else zoomAt(event.offsetX, event.offsetY, Math.exp(-clamp(dy * (event.ctrlKey ? 5 : 1), -120, 120) / 550));
  },
  { passive: false },
);

const ZOOMS = { in: () => glide(0, 0, 1.5), out: () => glide(0, 0, 1 / 1.5), all: () => frame(world) };
for (const button of findAll("[data-zoom]")) button.onclick = ZOOMS[button.dataset.zoom];
