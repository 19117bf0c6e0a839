// What the part of the address after # names. It may have been typed by hand.

// Words without the differences that a reader cannot see, or would not type.
const folded = (words) =>
  words
    .normalize("NFKD")
    .replace(/\p{M}/gu, "")
    .replace(/[‘’ʼ`]/g, "'")
    .replace(/[“”„]/g, '"')
    .replace(/[\p{Pd}\s_]+/gu, " ")
    .trim()
    .toLowerCase() || words.trim();

// The 239 of "section 239".
const bareId = (key) => key.replace(/^(?:(?:section|paragraph|passage|(?:turn|go) to)[ =]?|[§#] ?)(?=.)/, "");

function decoded(text) {
  try {
    return decodeURIComponent(text);
  } catch {
    return text; // it has a bare %
  }
}

// The name as the book spells it. If two are as near, neither is chosen.
function spelt(typed, names, key = folded(typed)) {
  if (names.has(typed)) return typed;
  const near = [...names.keys()].filter((name) => folded(name) === key);
  return near.length === 1 ? near[0] : null;
}

function addressed() {
  const address = location.hash.slice(1);
  if (!address) return {};
  if (/^item=/i.test(address) && !sections.has(address)) {
    const typed = decoded(address.slice(5));
    return { item: spelt(typed, items) ?? spelt(typed.replaceAll("+", " "), items) ?? typed };
  }
  const typed = decoded(address);
  if (boxOf.has(typed)) return { id: typed }; // it may be linked to, and not written
  return { id: spelt(typed, sections) ?? spelt(typed, sections, bareId(folded(typed))) ?? typed };
}

function visit(address) {
  if (location.hash === address) followAddress();
  else location.hash = address;
}
