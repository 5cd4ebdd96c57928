"use strict";
// Sorts a table by the column whose heading is chosen. Cells with no figure stay last.
document.addEventListener("click", event => {
  const heading = event.target.closest("thead th");
  if (!heading) return;
  const sign = heading.getAttribute("aria-sort") === "ascending" ? -1 : 1;
  for (const other of heading.parentNode.cells) other.removeAttribute("aria-sort");
  heading.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");

  const collator = new Intl.Collator(undefined, { numeric: true });
  const byText = (a, b) => sign * collator.compare(a.textContent, b.textContent);
  const byKey = (a, b) => {
    const [x, y] = [Number(a.dataset.key), Number(b.dataset.key)];
    return isNaN(x) || isNaN(y) ? isNaN(x) - isNaN(y) : sign * (x - y);
  };
  const order = heading.classList.contains("figure") ? byKey : byText;
  const body = heading.closest("table").tBodies[0];
  const column = heading.cellIndex;
  body.append(...[...body.rows].sort((a, b) => order(a.cells[column], b.cells[column])));
});
