// For each figure: its marks, with points of [across, down, x as text, y as text].
const figures = [...document.querySelectorAll("figure")];
const tips = new Map(figures.map(f => [f, JSON.parse(f.querySelector("script").text)]));

function hideTips() {
  for (const part of document.querySelectorAll(".tip, .dot")) part.hidden = true;
}

function showTip(figure, event) {
  const box = event.currentTarget.getBoundingClientRect();
  let nearest = {distance: Infinity};
  for (const mark of tips.get(figure)) {
    for (const [across, down, ...texts] of mark.points) {
      const x = box.width * across / size, y = box.height * down / size;
      // Height counts for less, so the pointer picks the place first, and then the curve.
      const distance = Math.hypot(event.clientX - box.x - x, (event.clientY - box.y - y) / 4);
      if (distance <= nearest.distance) nearest = {distance, x, y, mark, texts};
    }
  }
  const {x, y, mark, texts} = nearest;
  if (!mark) return;
  const dot = figure.querySelector(".dot"), tip = figure.querySelector(".tip");
  const lines = texts.map((text, i) => `${mark.titles[i]}: ${text}`);
  if (mark.label && mark.label !== mark.titles[1]) lines.unshift(mark.label);
  tip.textContent = lines.join("\n");
  dot.hidden = tip.hidden = false;
  dot.style.translate = `${x}px ${y}px`;
  const left = Math.max(0, Math.min(x - tip.offsetWidth / 2, box.width - tip.offsetWidth));
  const above = y - tip.offsetHeight - 14;
  tip.style.translate = `${left}px ${above > -30 ? above : y + 14}px`;
}

document.addEventListener("pointerdown", hideTips, {capture: true});
addEventListener("resize", hideTips);
for (const figure of figures) {
  const plot = figure.querySelector("svg");
  plot.onpointerdown = plot.onpointermove = event => showTip(figure, event);
  // A lifted finger leaves the tip up, so that it can be read.
  plot.onpointerleave = event => event.pointerType === "touch" || hideTips();
}

const [kernel, bandwidth, chosen] = ["kernel", "bandwidth", "chosen"].map(id => document.getElementById(id));
kernel.oninput = bandwidth.oninput = () => {
  const figure = document.querySelector("#smoothing figure");
  const points = curves.y[kernel.value][bandwidth.value].map((y, i) => [curves.x[i], y]);
  figure.querySelector(".estimate").setAttribute("d", "M" + points.join(" "));
  tips.get(figure)[0].points = curves.densities[kernel.value][bandwidth.value].map(
    (density, i) => [...points[i * curves.tipStep], curves.values[i], density]);
  chosen.value = bandwidth.ariaValueText = curves.labels[bandwidth.value];
  hideTips();
};
