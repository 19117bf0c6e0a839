// Paints links: their curves, heads and labels, and the routes along them.

function trace({ course }) {
  pen.moveTo(course[0], course[1]);
  for (let n = 2; n < course.length; n += 6) {
    pen.bezierCurveTo(course[n], course[n + 1], course[n + 2], course[n + 3], course[n + 4], course[n + 5]);
  }
}

function traceHead(course, isAtEnd, length) {
  const [tip, step] = isAtEnd ? [course.length - 2, -2] : [0, 2];
  const [x, y] = [course[tip], course[tip + 1]];
  let from = tip + step;
  while (Math.hypot(course[from] - x, course[from + 1] - y) < 5 && from + step in course) from += step;
  const angle = Math.atan2(course[from + 1] - y, course[from] - x);
  pen.moveTo(x, y);
  for (const turn of [-0.38, 0.38])
    pen.lineTo(x + length * Math.cos(angle + turn), y + length * Math.sin(angle + turn));
}

function paintLinks(some, colour, width, dashes = []) {
  for (const link of some) {
    // many short strokes are quicker than one long one
    pen.beginPath();
    trace(link);
    stroke(colour, width, dashes);
    if (camera.k < 0.3) continue;
    pen.beginPath();
    if (link.down) traceHead(link.course, true, 6.5 + 1.3 * width);
    if (link.up) traceHead(link.course, false, 6.5 + 1.3 * width);
    fill(colour);
  }
}

// A course that runs alongside a link's, so that routes lie side by side where they share one.
function beside({ course }, shift) {
  const last = course.length - 2;
  const moved = (n) => {
    const [before, after] = [Math.max(0, n - 2), Math.min(last, n + 2)];
    const [dx, dy] = [course[after] - course[before], course[after + 1] - course[before + 1]];
    const length = Math.hypot(dx, dy) || 1;
    return [course[n] + (shift * dy) / length, course[n + 1] - (shift * dx) / length];
  };
  return { course: course.flatMap((_, n) => (n % 2 ? [] : moved(n))) };
}

function paintRoute(name) {
  const { shift, dashes } = ROUTES[name];
  const scale = thick(1);
  pen.save();
  pen.lineCap = name === "naive" ? "butt" : "round";
  pen.beginPath();
  for (const link of routeLinks[name].filter(isNear)) trace(beside(link, shift * scale));
  stroke(
    colours[name],
    (name === "safest" ? 4.5 : 3.5) * scale,
    dashes.map((dash) => dash * scale),
  );
  pen.restore();
}

function paintLabel({ label, at }) {
  if (!at) return;
  Object.assign(pen, { font: `10px ${FACE}`, strokeStyle: colours.paper, fillStyle: colours.soft, lineWidth: 3 });
  pen.setLineDash([]);
  label.forEach((words, line) => {
    const y = at[1] + 12 * (line - (label.length - 1) / 2);
    pen.strokeText(words, at[0], y); // clears any route that runs behind
    pen.fillText(words, at[0], y);
  });
}
