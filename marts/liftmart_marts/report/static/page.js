// Starts the page. Paper cannot unfold anything, so printing opens every fold and then puts them back.

let unfolded = [];
addEventListener("beforeprint", () => {
  unfolded = [...document.querySelectorAll("details:not([open])")];
  for (const fold of unfolded) fold.open = true;
});
addEventListener("afterprint", () => {
  for (const fold of unfolded) fold.open = false;
});

document.querySelectorAll(".depth").forEach(wireSlider);
document.querySelectorAll(".explorer").forEach((root) => new Explorer(root));
await drawCharts();
document.body.classList.add("ready");
