// Marks the tables that are wider than the page, and opens the `details` that a link points to.
"use strict";

const formatNumber = new Intl.NumberFormat("en").format;

// The class widens a table, so it is removed before the table is measured.
function markWideTables(root) {
  const tables = [...root.querySelectorAll(".table")];
  tables.forEach((table) => table.classList.remove("overflows"));
  tables
    .filter(({ firstChild }) => firstChild.scrollWidth > firstChild.clientWidth + 1)
    .forEach((table) => table.classList.add("overflows"));
}
addEventListener("load", () => markWideTables(document));
addEventListener("resize", () => markWideTables(document));
addEventListener("toggle", (event) => markWideTables(event.target), true);

document.querySelectorAll("a[href^='#']").forEach((link) => {
  const target = document.getElementById(link.getAttribute("href").slice(1));
  if (target?.matches("details")) link.addEventListener("click", () => (target.open = true));
});
