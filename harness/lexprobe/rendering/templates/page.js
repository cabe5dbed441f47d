"use strict";

const byId = (id) => document.getElementById(id);
const folded = (text) => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();
const collator = new Intl.Collator(undefined, { numeric: true });

/** Whether a text holds every word typed into the input, whatever their case and accents. */
function matcher(input) {
  const words = folded(input.value).split(/\s+/);
  return (text) => words.every((word) => text.includes(word));
}

/** Mark a heading as sorted, and give the comparison for its keys. A key of null goes last either way. */
function order(heading, ascendingFirst) {
  const previous = heading.getAttribute("aria-sort");
  const ascending = previous ? previous === "descending" : ascendingFirst;
  for (const other of heading.parentNode.cells) other.removeAttribute("aria-sort");
  heading.setAttribute("aria-sort", ascending ? "ascending" : "descending");
  return (a, b) => {
    if (a === null || b === null) return (a === null) - (b === null);
    return (ascending ? 1 : -1) * (typeof a === "number" ? a - b : collator.compare(a, b));
  };
}

function sortKey(cell) {
  if (cell.className === "text") return cell.textContent;
  const figure = cell.textContent.replace(/(\d),(\d)/g, "$1$2").match(/-?\d+(\.\d+)?/);
  return figure && Number(figure[0]);
}

for (const heading of document.querySelectorAll(".table th")) {
  heading.addEventListener("click", () => {
    const body = heading.closest("table").tBodies[0];
    const compare = order(heading, heading.className === "text");
    const key = (row) => sortKey(row.cells[heading.cellIndex]);
    body.append(...[...body.rows].sort((a, b) => compare(key(a), key(b))));
  });
}

byId("filter")?.addEventListener("input", ({ target }) => {
  const matches = matcher(target);
  const searching = target.value.trim() !== "";
  const sections = [...document.querySelectorAll("section.filtered")];
  for (const section of sections) {
    for (const figure of section.querySelectorAll("figure")) {
      const titles = [section.querySelector("h2"), figure.querySelector("figcaption")];
      const rows = [...figure.querySelectorAll("tbody tr")];
      for (const row of rows) {
        const text = [...titles, ...row.querySelectorAll(".text")].map((part) => part?.textContent);
        row.hidden = !matches(folded(text.join(" ")));
      }
      figure.hidden = searching && rows.every((row) => row.hidden);
    }
    section.hidden = searching && !section.querySelector("figure:not([hidden])");
  }
  byId("nothing").hidden = sections.some((section) => !section.hidden);
});

function listQueries() {
  const PAGE = 50;
  const [picker, verdict, search, table] = ["listing", "verdict", "search", "queries"].map(byId);
  const sources = document.querySelectorAll("#answers script");
  const plain = (cell) => (Array.isArray(cell) ? cell.flat().join(", ") : cell);
  const element = (name, ...children) => {
    const made = document.createElement(name);
    made.append(...children);
    return made;
  };
  let header, lines, total, shown;

  function cell(value, column) {
    const words = [value ?? "–"].flat().map((word) => (Array.isArray(word) ? element("mark", word[0]) : word));
    const made = element("td", ...words.flatMap((word) => [", ", word]).slice(1));
    made.dataset.name = header[column];
    made.classList.toggle("long", Array.isArray(value) || made.textContent.length > 30);
    return made;
  }

  function draw(count) {
    const matches = matcher(search);
    const found = lines.filter(({ row, text }) => (!verdict.value || row[1] === verdict.value) && matches(text));
    // A query whose term was typed comes before those that have the word among their answers.
    const typed = folded(search.value.trim());
    if (typed) found.sort((a, b) => (b.term === typed) - (a.term === typed));
    shown = count;
    table.tBodies[0].replaceChildren(...found.slice(0, shown).map(({ row }) => element("tr", ...row.map(cell))));
    const cut = total > lines.length ? ` The page holds ${lines.length.toLocaleString("en")} of them.` : "";
    byId("count").textContent = `${found.length.toLocaleString("en")} of ${total.toLocaleString("en")} queries.${cut}`;
    byId("more").hidden = found.length <= shown;
  }

  function heading(name, column) {
    const made = element("th", element("button", name));
    made.addEventListener("click", () => {
      const compare = order(made, true);
      lines.sort((a, b) => compare(plain(a.row[column]), plain(b.row[column])));
      draw(PAGE);
    });
    return made;
  }

  function load() {
    const listing = JSON.parse(sources[picker.selectedIndex].textContent);
    ({ header, total } = listing);
    lines = listing.rows.map((row) => ({ row, term: folded(row[0]), text: folded(row.map(plain).join(" ")) }));
    const counts = new Map();
    for (const row of listing.rows) counts.set(row[1], (counts.get(row[1]) ?? 0) + 1);
    const options = [...counts].map(([name, count]) => new Option(`${name} (${count.toLocaleString("en")})`, name));
    verdict.replaceChildren(new Option("all queries", ""), ...options);
    table.tHead.replaceChildren(element("tr", ...header.map(heading)));
    draw(PAGE);
  }

  picker.addEventListener("change", load);
  verdict.addEventListener("change", () => draw(PAGE));
  search.addEventListener("input", () => draw(PAGE));
  byId("more").addEventListener("click", () => draw(shown + 4 * PAGE));
  load();
}

if (byId("queries")) listQueries();
