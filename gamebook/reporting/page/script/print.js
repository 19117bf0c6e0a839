// On paper nothing can be unfolded, so every part of the study is opened for as long as it is being printed.

let foldedAway = [];

addEventListener("beforeprint", () => {
  foldedAway.push(...findAll(".pane details:not([open])"));
  for (const details of foldedAway) details.open = true;
});

addEventListener("afterprint", () => {
  for (const details of foldedAway) details.open = false;
  foldedAway = [];
});
