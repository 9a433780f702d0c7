for (const table of document.querySelectorAll("table.sortable")) {
  const headings = [...table.tHead.rows[0].cells];
  headings.forEach((heading, column) => heading.addEventListener("click", () => {
    const sign = heading.getAttribute("aria-sort") === "ascending" ? -1 : 1;
    headings.forEach(other => other.removeAttribute("aria-sort"));
    heading.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
    const compare = (a, b) => {
      const [x, y] = [a.dataset.value, b.dataset.value];
      if (x === undefined) return sign * a.innerText.localeCompare(b.innerText, "en", {numeric: true});
      // Empty cells stay at the bottom, whichever way the column runs.
      return x === "" || y === "" ? (x === "") - (y === "") : sign * (x - y);
    };
    const body = table.tBodies[0];
    body.append(...[...body.rows].sort((a, b) => compare(a.cells[column], b.cells[column])));
  }));
}
