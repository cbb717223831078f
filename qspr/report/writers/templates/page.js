"use strict";

function sortBy(heading) {
  const body = heading.closest("table").tBodies[0];
  const sign = heading.getAttribute("aria-sort") === "ascending" ? -1 : 1;
  const numeric = heading.classList.contains("number");
  const collator = new Intl.Collator(undefined, { numeric: true });
  const rows = [...body.rows].sort((first, second) => {
    const [a, b] = [first.cells[heading.cellIndex], second.cells[heading.cellIndex]];
    if (!numeric) return sign * collator.compare(a.textContent, b.textContent);
    // Cells without a number go last in either direction.
    const blanks = !("value" in a.dataset) - !("value" in b.dataset);
    return blanks || sign * (a.dataset.value - b.dataset.value) || 0;
  });
  body.append(...rows);
  for (const other of heading.parentElement.cells) other.removeAttribute("aria-sort");
  heading.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
}

for (const heading of document.querySelectorAll("th")) {
  heading.addEventListener("click", () => sortBy(heading));
}

const REACH = 14; // pixels
const hover = JSON.parse(document.getElementById("hover").textContent);
const tooltip = document.getElementById("tooltip");
const ring = document.getElementById("ring");

function hide() {
  tooltip.hidden = ring.hidden = true;
}

// Points are looked up by position, since a crowded plot is one image with no element for each.
function showNearest(event, points) {
  const box = event.currentTarget.getBoundingClientRect();
  let nearest = { distance: REACH };
  for (const [across, down, label] of points) {
    const [x, y] = [box.left + across * box.width, box.top + down * box.height];
    const distance = Math.hypot(x - event.clientX, y - event.clientY);
    if (distance <= nearest.distance) nearest = { distance, x, y, label };
  }
  if (nearest.label === undefined) return hide();
  tooltip.textContent = hover.labels[nearest.label];
  tooltip.hidden = ring.hidden = false;
  tooltip.style.left = "0";
  const left = Math.min(nearest.x + REACH, innerWidth - tooltip.offsetWidth - 2 * REACH);
  const above = nearest.y - tooltip.offsetHeight - REACH;
  tooltip.style.left = `${Math.max(left, 0)}px`;
  tooltip.style.top = `${above > 0 ? above : nearest.y + REACH}px`;
  ring.style.left = `${nearest.x}px`;
  ring.style.top = `${nearest.y}px`;
}

for (const figure of document.querySelectorAll("figure")) {
  const plot = figure.querySelector("svg");
  plot.addEventListener("mousemove", (event) => showNearest(event, hover.points[figure.id]));
  plot.addEventListener("mouseleave", hide);
}
addEventListener("scroll", hide);
