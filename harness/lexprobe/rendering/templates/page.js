"use strict";

const byId = (id) => document.getElementById(id);
const folded = (text) => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();
const collator = new Intl.Collator(undefined, { numeric: true });
const words = (text) => folded(text).split(/[\s,:]+/).filter(Boolean);

/** Whether a text holds every typed word, whatever its case and accents. One of `names` must be there whole. */
function matcher(input, names = new Set()) {
  const typed = words(input.value);
  return (text) => typed.every((word) => (names.has(word) ? words(text).includes(word) : text.includes(word)));
}

/** The controls' values go into the page's history entry. A browser would restore them, but not their rows. */
function remember(...controls) {
  const save = () => history.replaceState(Object.fromEntries(controls.map(({ id, value }) => [id, value])), "");
  for (const control of controls) control.addEventListener(control.type === "search" ? "input" : "change", save);
  // A link within the page makes a new entry, and going back there returns to one with older values.
  addEventListener("hashchange", save);
}

function restore(control) {
  control.value = history.state?.[control.id] ?? control.value;
  if (control.selectedIndex === -1) control.selectedIndex = 0;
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
  if (cell.matches(".text")) return cell.textContent;
  const figure = cell.textContent.replace(/(\d),(\d)/g, "$1$2").match(/-?\d+(\.\d+)?/);
  return figure && Number(figure[0]);
}

for (const heading of document.querySelectorAll(".table th")) {
  heading.addEventListener("click", () => {
    const body = heading.closest("table").tBodies[0];
    const compare = order(heading, heading.matches(".text"));
    const key = (row) => sortKey(row.cells[heading.cellIndex]);
    body.append(...[...body.rows].sort((a, b) => compare(key(a), key(b))));
  });
}

function filterTables(input) {
  const names = new Set(JSON.parse(input.dataset.names).map(folded));
  const sections = [...document.querySelectorAll("section.filtered")];
  const bar = input.parentNode;
  let place = null;

  function apply() {
    const matches = matcher(input, names);
    const searching = input.value.trim() !== "";
    for (const section of sections) {
      const found = new Set();
      for (const figure of section.querySelectorAll("figure.table")) {
        const titles = [section.dataset.title, figure.querySelector("figcaption")?.textContent];
        const rows = [...figure.querySelectorAll("tbody tr")];
        for (const row of rows) {
          const cells = [...row.querySelectorAll(".text")].map((cell) => cell.textContent);
          row.hidden = !matches(folded([...titles, ...cells].join(" ")));
          if (!row.hidden) found.add(row.querySelector(".name").textContent);
        }
        figure.hidden = rows.every((row) => row.hidden);
      }
      for (const plot of section.querySelectorAll("figure.plot")) {
        const points = [...plot.querySelectorAll(".point")];
        for (const point of points) point.classList.toggle("dim", !found.has(point.dataset.name));
        plot.hidden = points.every((point) => point.matches(".dim"));
      }
      for (const fold of section.querySelectorAll("details:not(.key)")) {
        fold.hidden = !fold.querySelector("figure:not([hidden])");
        // It opens only where nothing else in its section matches.
        fold.open = searching && !section.querySelector(":scope > figure.table:not([hidden])");
      }
      section.hidden = searching && found.size === 0;
    }
    byId("nothing").hidden = sections.some((section) => !section.hidden);
    document.body.classList.toggle("searching", searching);
  }

  /** The reader stays at their section, or else at the next one that has a match, or else at the first. */
  function applyInPlace() {
    const edge = bar.getBoundingClientRect();
    if (edge.top > 0) return apply();
    if (place?.scrollY !== scrollY) {
      place = { section: sections.find((section) => section.getBoundingClientRect().bottom > edge.bottom + 40) };
    }
    apply();
    const shown = sections.filter((section) => !section.hidden);
    const target = shown.find((section) => sections.indexOf(section) >= sections.indexOf(place.section));
    scrollBy(0, (target ?? shown[0] ?? byId("nothing")).getBoundingClientRect().top - edge.height);
    place.scrollY = scrollY;
  }

  input.addEventListener("input", applyInPlace);
  document.addEventListener("focusin", ({ target }) => {
    const covered = bar.getBoundingClientRect().bottom + 8 - target.getBoundingClientRect().top;
    const below = bar.compareDocumentPosition(target) === Node.DOCUMENT_POSITION_FOLLOWING;
    if (below && covered > 0 && target.matches(":focus-visible")) scrollBy(0, -covered);
  });
  // A link to a section that the filter hides would lead nowhere.
  document.querySelector("nav").addEventListener("click", ({ target }) => {
    if (target.hash && byId(decodeURIComponent(target.hash.slice(1))).hidden) {
      input.value = "";
      input.dispatchEvent(new Event("input"));
    }
  });
  remember(input);
  restore(input);
  if (input.value) apply();
}

/** "/" leads to the search box from anywhere, and Escape back again. */
function shortcuts(input) {
  let previous = null;
  const enter = (event) => {
    event.preventDefault();
    previous = document.activeElement;
    input.focus({ preventScroll: input.id === "filter" && input.getBoundingClientRect().bottom < innerHeight });
    input.select();
  };
  document.addEventListener("keydown", (event) => {
    if (event.key === "/" && event.target !== input && !event.ctrlKey && !event.metaKey) enter(event);
    if (event.key === "Escape" && event.target === input && previous !== document.body && previous?.offsetParent) {
      event.preventDefault();
      previous.focus();
    }
  });
  for (const link of document.querySelectorAll(`.skip[href="#${input.id}"]`)) link.addEventListener("click", enter);
}

function listQueries() {
  const PAGE = 50;
  const WRONG = ["lower down", "missed", "no answer"];
  const MOST_VALUES = 500;
  const [picker, verdict, part, search, table] = ["listing", "verdict", "part", "search", "queries"].map(byId);
  const sources = document.querySelectorAll("#answers script");
  const plain = (cell) => (Array.isArray(cell) ? cell.flat().join(", ") : cell);
  const element = (name, ...children) => {
    const made = document.createElement(name);
    made.append(...children);
    return made;
  };
  let header, lines, total, shown;

  function cell(value, column) {
    const parts = [value ?? "–"].flat().map((word) => (Array.isArray(word) ? element("mark", word[0]) : word));
    const made = element("td", ...parts.flatMap((word) => [", ", word]).slice(1));
    made.dataset.name = header[column];
    made.classList.toggle("long", Array.isArray(value) || made.textContent.length > 30);
    return made;
  }

  function draw(count) {
    const matches = matcher(search);
    const verdicts = verdict.value === "wrong" ? WRONG : [verdict.value];
    const [tag, value] = part.value ? JSON.parse(part.value) : [];
    const column = header.lastIndexOf(tag);
    const found = lines.filter(
      ({ row, text }) => (!verdict.value || verdicts.includes(row[1])) && (!tag || row[column] === value) && matches(text),
    );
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

  /** Each of a column's values, with how many queries have it. */
  function tally(column) {
    const counts = new Map();
    for (const { row } of lines) counts.set(row[column], (counts.get(row[column]) ?? 0) + 1);
    return [...counts].sort(([a], [b]) => collator.compare(a, b));
  }

  /** The choice stays, if the new options have it. */
  function offer(select, ...options) {
    const chosen = select.value;
    select.replaceChildren(...options);
    select.value = chosen;
    if (select.selectedIndex === -1) select.selectedIndex = 0;
    select.hidden = select.length < 2;
  }

  function load() {
    const listing = JSON.parse(sources[picker.selectedIndex].textContent);
    ({ header, total } = listing);
    lines = listing.rows.map((row) => ({ row, term: folded(row[0]), text: folded(row.map(plain).join(" ")) }));
    const option = (name, count, value) => new Option(`${name} (${count.toLocaleString("en")})`, value);
    const wrong = lines.filter(({ row }) => WRONG.includes(row[1])).length;
    const verdicts = tally(1).map(([name, count]) => option(name, count, name));
    offer(verdict, new Option("all queries", ""), ...(wrong ? [option("all wrong", wrong, "wrong")] : []), ...verdicts);
    const parts = header.flatMap((tag, column) => {
      const values = column < header.length - listing.tags ? [] : tally(column);
      if (values.length > MOST_VALUES) return [];
      return values.map(([value, count]) => option(`${tag}: ${value}`, count, JSON.stringify([tag, value])));
    });
    offer(part, new Option("all parts", ""), ...parts);
    table.tHead.replaceChildren(element("tr", ...header.map(heading)));
  }

  picker.addEventListener("change", load);
  for (const select of [picker, verdict, part]) select.addEventListener("change", () => draw(PAGE));
  search.addEventListener("input", () => draw(PAGE));
  byId("more").addEventListener("click", () => draw(shown + 4 * PAGE));
  remember(picker, verdict, part, search);
  restore(picker);
  load();
  [verdict, part, search].forEach(restore);
  draw(PAGE);
}

if (byId("filter")) filterTables(byId("filter"));
if (byId("queries")) listQueries();
for (const input of document.querySelectorAll("#filter, #search")) shortcuts(input);
