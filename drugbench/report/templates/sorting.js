// A click on a heading sorts its table: numbers from the highest, text from A. Empty cells stay last.
for (const heading of document.querySelectorAll("th")) {
  heading.addEventListener("click", () => {
    const numeric = heading.classList.contains("n");
    const before = heading.getAttribute("aria-sort");
    const ascending = before ? before === "descending" : !numeric;
    for (const other of heading.parentElement.cells) other.removeAttribute("aria-sort");
    heading.setAttribute("aria-sort", ascending ? "ascending" : "descending");

    const order = (a, b) =>
      numeric ? a.dataset.value - b.dataset.value : a.textContent.localeCompare(b.textContent, "en", { numeric: true });
    const body = heading.closest("table").tBodies[0];
    const cells = [...body.rows].map((row) => row.cells[heading.cellIndex]);
    cells.sort((a, b) => !a.textContent - !b.textContent || (ascending ? order(a, b) : order(b, a)));
    body.append(...cells.map((cell) => cell.parentElement));
  });
}
