"use strict";
// The book's facts, and what the reader has asked to see of them.

const data = JSON.parse(document.querySelector("script.data").textContent);
const sections = new Map(data.sections);
const items = new Map(data.items);

const boxes = data.scene.boxes.map((box) => ({ ...box, x: box.at[0], y: box.at[1], facts: sections.get(box.id) }));
const boxOf = new Map(boxes.map((box) => [box.id, box]));
const links = data.scene.links.map((link) => {
  const ys = link.course.filter((_, place) => place % 2);
  return { ...link, top: Math.min(...ys), bottom: Math.max(...ys) };
});

const turning = (source, target) => JSON.stringify([source, target]);
const linkOf = new Map();
for (const link of links) {
  if (link.down) linkOf.set(turning(link.a, link.b), link);
  if (link.up) linkOf.set(turning(link.b, link.a), link);
}

const linksAlong = (path) =>
  [...new Set(path.slice(1).map((id, n) => linkOf.get(turning(path[n], id))))].filter(Boolean);
const isShown = (link) => state.spoilers || !link.hidden; // a hidden jump is the answer to a puzzle

function boundsOf(some) {
  const bounds = { left: Infinity, top: Infinity, right: -Infinity, bottom: -Infinity };
  for (const { x, y, w, h } of some) {
    bounds.left = Math.min(bounds.left, x - w / 2);
    bounds.right = Math.max(bounds.right, x + w / 2);
    bounds.top = Math.min(bounds.top, y - h / 2);
    bounds.bottom = Math.max(bounds.bottom, y + h / 2);
  }
  return some.length ? bounds : { left: 0, top: 0, right: 1, bottom: 1 };
}

const world = boundsOf(boxes);
const bandTops = data.episodes.filter((id) => boxOf.has(id)).map((id) => boxOf.get(id).y - boxOf.get(id).h / 2 - 16);
// Where episodes lie beside each other, and not one under another, there are no bands to draw.
const hasBands = bandTops.length > 1 && bandTops.every((top, n) => !n || top > bandTops[n - 1]);

function wayTo(section) {
  const path = [];
  for (let place = section.arrival.last; place >= 0; place = data.visits[place][0]) path.push(data.visits[place][1]);
  return path.reverse();
}

const state = {
  spoilers: false,
  layers: new Set(),
  tab: "overview",
  selected: null, // a section's id
  hovered: null,
  walk: null, // { name, path }: the walkthrough that the reader last clicked in
  spotlight: null, // { path, tags }: a play to trace, and a word for each section to pick out
};
