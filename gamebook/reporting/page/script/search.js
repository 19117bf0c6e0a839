// Finds sections, items and foes as the reader types. Titles, endings and prose are searched only with spoilers on.

const [query, hits] = [find(".search input"), find(".hits")];
const MOST_HITS = 40;
let index = null,
  picked = 0;

function buildIndex() {
  const entries = [...items.keys()].map((name) => ({ kind: ITEM, words: spaced(name), address: itemAddress(name) }));
  for (const [id, { foes, title, text, lines }] of sections) {
    const address = sectionAddress(id);
    entries.push({ kind: "section", words: id, address, title });
    for (const foe of new Set(foes)) entries.push({ kind: "foe", words: foe, address, id });
    if (title) entries.push({ kind: "title", words: title, address, id, spoils: true });
    for (const { kind, text: words } of lines) {
      if (kind === "ending") entries.push({ kind, words, address, id, spoils: true });
    }
    if (text) entries.push({ kind: "text", words: text.replace(/\s+/g, " "), address, id, spoils: true });
  }
  return entries.map((entry) => ({ ...entry, key: folded(entry.words) }));
}

function matches(sought) {
  index ??= buildIndex();
  const id = bareId(sought);
  const part = ({ kind, key }) => (kind === "section" && !key.includes(sought) ? id : sought);
  const rank = (hit) => (hit.kind === "text" ? 3 : hit.key === part(hit) ? 0 : hit.key.startsWith(part(hit)) ? 1 : 2);
  const found = index.filter((hit) => (state.spoilers || !hit.spoils) && hit.key.includes(part(hit)));
  return found.sort((a, b) => rank(a) - rank(b));
}

function hitRow(hit, place, sought) {
  const from = Math.max(0, hit.key.indexOf(sought) - 20);
  const words = hit.kind === "text" ? `…${hit.words.slice(from, from + 70)}…` : hit.words;
  const title = state.spoilers && hit.title && make("span.soft", ` ${hit.title}`);
  const row = make("li", make("span", words, title), make("small", hit.id ? `${hit.kind} at ${hit.id}` : hit.kind));
  row.setAttribute("role", "option");
  row.onclick = () => {
    query.value = "";
    search();
    visit(hit.address);
  };
  return Object.assign(row, { id: `page:hit:${place}` });
}

function pick(place) {
  const rows = findAll(".hits [role=option]");
  if (!rows.length) return query.removeAttribute("aria-activedescendant");
  picked = (place + rows.length) % rows.length;
  rows.forEach((row, number) => row.setAttribute("aria-selected", number === picked));
  query.setAttribute("aria-activedescendant", rows[picked].id);
  rows[picked].scrollIntoView({ block: "nearest" });
}

function showHits(isOpen) {
  hits.hidden = !isOpen;
  query.setAttribute("aria-expanded", isOpen);
}

function search() {
  const sought = folded(query.value);
  const found = sought ? matches(sought) : [];
  hits.replaceChildren(...found.slice(0, MOST_HITS).map((hit, place) => hitRow(hit, place, sought)));
  if (found.length > MOST_HITS) hits.append(make("li.soft", `and ${found.length - MOST_HITS} more: keep typing`));
  if (!found.length)
    hits.append(
      make("li.soft", `Nothing matches.${state.spoilers ? "" : " With spoilers on, the text is searched too."}`),
    );
  showHits(Boolean(sought));
  pick(0);
}

query.oninput = query.onfocus = search;
query.onblur = () => showHits(false);
hits.onmousedown = (event) => event.preventDefault(); // or the list would close before the click
query.onkeydown = (event) => {
  if (event.key === "ArrowDown" || event.key === "ArrowUp") pick(picked + (event.key === "ArrowUp" ? -1 : 1));
  else if (event.key === "Enter") find(".hits [aria-selected=true]")?.click();
  else if (event.key === "Escape") sheet.focus();
  else return;
  event.preventDefault();
};
