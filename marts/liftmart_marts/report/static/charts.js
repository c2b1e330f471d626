// Draws each figure's Vega-Lite specification, one at a time so that the page stays responsive.

const readJson = (element) => JSON.parse(element.textContent);
const theme = readJson(document.getElementById("theme"));
const views = new Map();

async function drawChart(plot) {
  const spec = { ...readJson(plot.nextElementSibling), width: plot.clientWidth || 480 };
  // `ast` interprets expressions, since the page's policy forbids eval.
  const options = { mode: "vega-lite", renderer: "svg", actions: false, ast: true, config: theme };
  const { view } = await window.vegaEmbed(plot, spec, { ...options, defaultStyle: false });
  views.set(plot, view);
  let width = spec.width;
  new ResizeObserver(() => {
    if (plot.clientWidth && plot.clientWidth !== width) {
      width = plot.clientWidth;
      view.width(width).runAsync();
    }
  }).observe(plot);
  plot.dispatchEvent(new Event("drawn", { bubbles: true }));
}

async function drawCharts() {
  const plots = [...document.querySelectorAll(".plot")];
  const isFolded = (plot) => Boolean(plot.closest("details:not([open])"));
  for (const plot of plots.sort((a, b) => isFolded(a) - isFolded(b))) {
    await drawChart(plot).catch(reportError);
    await new Promise((resume) => setTimeout(resume));
  }
}
