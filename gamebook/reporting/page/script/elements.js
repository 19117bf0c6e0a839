// Makes elements. Words only ever go in as text nodes, so nothing in a book can become markup.

const find = (selector) => document.querySelector(selector);
const findAll = (selector) => [...document.querySelectorAll(selector)];

function make(description, ...children) {
  const [tag, ...classes] = description.split(".");
  const element = document.createElement(tag);
  element.classList.add(...classes);
  element.append(...children.flat(Infinity).filter(Boolean));
  return element;
}

const spaced = (name) => (data.isScripted ? name : name.replaceAll("_", " ")); // an author knows a variable as it is spelt
const counted = (number, noun) => `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;
const between = (parts, joint) => parts.flatMap((part, place) => (place ? [joint, part] : [part]));

const sectionAddress = (id) => `#${encodeURIComponent(id)}`;
const itemAddress = (name) => `#item=${encodeURIComponent(name)}`;
const breakable = (id) => between(id.match(/[^_.]*[_.]+|.+/gs) ?? [], null).map((part) => part ?? make("wbr"));
const sectionLink = (id) => Object.assign(make("a.ref", breakable(id)), { href: sectionAddress(id) });
const itemLink = (name) => Object.assign(make("a.thing", spaced(name)), { href: itemAddress(name) });
const sectionLinks = (ids) => make("p.refs", between(ids.map(sectionLink), " "));
const action = (words, onclick) => Object.assign(make("button.action", words), { onclick });
const lacking = (what, part) => make("p.lacking", make("b", `${what} can’t be worked out: `), `${data.missing[part]}.`);

function veil(what, ...children) {
  const secret = Object.assign(make("div.secret", children), { tabIndex: -1 });
  return make("div.veil", make("button.reveal", `Show ${what}`), secret);
}

// A line over the map, which says what is drawn on it.
function announce(...words) {
  find(".notice").hidden = !words.length;
  find(".notice p").replaceChildren(...words.flat(Infinity));
}
