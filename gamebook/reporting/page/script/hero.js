// The reader's own hero: pick the stats, or a square of the heat map, and read the chance.

const statPickers = findAll(".picker select");

function unsolvedHero() {
  const stats = statPickers.map((picker) => `--set ${picker.dataset.stat}=${picker.value}`).join(" ");
  if (find(".grid")) return make("p", "The dice cannot roll this hero.");
  return make(
    "p.lacking",
    make("b", "This report has not solved that hero. "),
    ["One made with ", make("code", "--all-heroes"), " answers for all, and one made with "],
    [make("code", stats), " is all about yours."],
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
