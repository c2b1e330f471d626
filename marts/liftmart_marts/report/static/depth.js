// The slider for contact depth. Every reading is in the page already, as text.

function wireSlider(panel) {
  const readings = readJson(panel.querySelector(".readings"));
  const slider = panel.querySelector("input");
  const show = () => {
    for (const element of panel.querySelectorAll("[data-reading]")) {
      element.textContent = readings[slider.valueAsNumber][element.dataset.reading];
    }
    views.get(panel.querySelector(".plot"))?.signal("marker", slider.valueAsNumber / 100).runAsync();
  };
  slider.addEventListener("input", show);
  panel.addEventListener("drawn", show);
}
