// The reader's own hero: pick the stats, or a square of the heat map, and read the chance.

const statPickers = findAll(".picker select");

const shellWord = (word) => (/^[\w=.-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`);

function unsolvedHero() {
  if (find(".grid")) return make("p", "The dice cannot roll this hero.");
  const stats = statPickers.map((picker) => [" ", make("span", `--set ${shellWord(`${picker.dataset.stat}=${picker.value}`)}`)]);
  return make(
    "p.lacking",
    make("b", "That hero is not solved here. "),
    ["This gives the chance:", make("code.command", "gamebook odds BOOK", stats)],
    ["Give ", make("code", "report"), " the same settings, and the whole page is about your hero."],
  );
}

function showOwnHero() {
  const picked = statPickers.map((picker) => picker.value).join(" ");
  const hero = data.heroes.find(({ stats }) => stats.join(" ") === picked);
  const words = `to win, played as well as can be${hero?.oneIn ? `: ${hero.oneIn}` : ""}`;
  find(".own").replaceChildren(hero ? make("p.chance", make("b", hero.text), make("span", words)) : unsolvedHero());
  for (const cell of findAll(".grid [data-stats]")) cell.classList.toggle("picked", cell.dataset.stats === picked);
  if (find(".picked")) for (const grid of findAll(".grid")) grid.hidden = !grid.querySelector(".picked");
}

for (const [place, picker] of statPickers.entries()) {
  picker.onchange = showOwnHero;
  for (const option of picker.options) if (option.value === lastView?.hero[place]) option.selected = true;
}
for (const cell of findAll(".grid [data-stats]")) {
  cell.onclick = () => {
    cell.dataset.stats.split(" ").forEach((value, place) => (statPickers[place].value = value));
    showOwnHero();
  };
}
if (statPickers.length) showOwnHero();
