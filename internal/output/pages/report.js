// The HTML report's search, sorting and way back. html.go puts this file into the page, and report.html has the elements that it names.

/**
 * A test that has no row, as html.go writes it.
 * @typedef {{id: string, page?: string, status: string, failed: string}} UnlistedTest
 */

/**
 * What the reader has done. It is kept with each entry of the browser's history, so it outlasts Back and a reload.
 * @typedef {object} State
 * @property {string} query
 * @property {Record<number, {column: number, descending: boolean}>} sorts Each is under its table's place in `tables`.
 * @property {boolean[]} folds These say which folds are open when there is no search.
 * @property {number} opened This is the number of the front page's link that was last followed, or -1.
 */

/** @param {string} id */
const byID = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

const front = byID("top");
const field = /** @type {HTMLInputElement} */ (byID("search"));
const folds = [...front.querySelectorAll("details")];
const frontLinks = [...front.querySelectorAll("a")];
const frontTitle = document.title;

/** @type {State} */
const state = { query: "", sorts: {}, folds: [], opened: -1, ...history.state };

/** A search opens folds too, and those are not the reader's choice. */
function noteFolds() {
  if (!front.classList.contains("searching")) state.folds = folds.map((fold) => fold.open);
}

function save() {
  noteFolds();
  history.replaceState(state, "");
}

// Searching

/**
 * Runners join the parts of a name in many ways, so all that joins or quotes becomes one space.
 * A pytest node id also has its file's extension, which the id on record lacks.
 * @param {string} text
 */
function simplified(text) {
  return text.toLowerCase().replace(/\.py(?=::)/g, "").replace(/[\s\p{P}`<>$]+/gu, " ").trim();
}

/**
 * A row is also found by what its cells say, such as its failure or its owner.
 * @param {HTMLTableRowElement} row
 */
function wordsOf(row) {
  const nodes = [...row.cells].flatMap((cell) => [...cell.childNodes]);
  const shown = nodes.filter((node) => !(node instanceof HTMLUListElement));
  return simplified(shown.map((node) => node.textContent).join(" "));
}

const listed = [...front.querySelectorAll("tr")].flatMap((row) => {
  const rowWords = wordsOf(row);
  return [...row.querySelectorAll("[data-test]")].map((element) => {
    const id = element.getAttribute("data-test") ?? "";
    const name = simplified(id);
    return { id, element, row, name, text: `${name}\n${rowWords}` };
  });
});

const unlistedTests = /** @type {UnlistedTest[]} */ (JSON.parse(byID("unlisted-tests").textContent ?? ""));
const unlisted = unlistedTests.map((test) => {
  const name = simplified(test.id);
  return { ...test, name, text: name };
});

/**
 * A test as the search sees it: its simplified id, and that with the words of its row.
 * @typedef {{name: string, text: string}} Searchable
 */

/**
 * Returns the strictest reading of a query that finds any test.
 * @param {string} query
 */
function filterFor(query) {
  const phrase = simplified(query.replace(/\.py\W*$/i, ""));
  // A name that was copied from a page may have been shortened.
  const words = query.split(/[\s…]+/).map(simplified);
  /** @type {((test: Searchable) => boolean)[]} */
  const readings = [
    (test) => test.text.includes(phrase),
    (test) => words.every((word) => test.text.includes(word)),
    // A line from a log has more around the id.
    (test) => ` ${phrase} `.includes(` ${test.name} `),
  ];
  return readings.find((filter) => listed.some(filter) || unlisted.some(filter)) ?? readings[0];
}

/**
 * An incident's row may name one of its tests. So where some of them match by their ids, the others are left out.
 * @param {(test: Searchable) => boolean} filter
 */
function matchesInRows(filter) {
  const byName = new Set(listed.filter(({ name }) => filter({ name, text: name })));
  const rowsByName = new Set([...byName].map(({ row }) => row));
  return listed.filter((test) => (rowsByName.has(test.row) ? byName.has(test) : filter(test)));
}

/**
 * Marks a row as a result, with the table and the folds that hold it, and their heading.
 * @param {Element} element
 */
function reveal(element) {
  if (element.classList.contains("result")) return;
  element.classList.add("result");
  if (element instanceof HTMLDetailsElement) element.open = true;
  if (element.parentElement && element.parentElement !== front) {
    reveal(element.parentElement);
    return;
  }
  let heading = element.previousElementSibling;
  while (heading && heading.tagName !== "H2") heading = heading.previousElementSibling;
  heading?.classList.add("result");
}

/** @param {Element[]} matches These are cells, and the members of incidents. */
function showMembers(matches) {
  const maxShown = 5;
  const matching = new Set(matches);
  for (const list of front.querySelectorAll(".members")) {
    const members = [...list.children].filter((member) => matching.has(member));
    for (const member of members.slice(0, maxShown)) member.classList.add("result");
    list.setAttribute("data-more", members.length > maxShown ? `and ${members.length - maxShown} more` : "");
  }
}

/** @param {UnlistedTest[]} tests */
function showUnlisted(tests) {
  const maxShown = 50;
  const items = tests.slice(0, maxShown).map((test) => {
    const name = document.createElement(test.page ? "a" : "span");
    if (test.page) name.setAttribute("href", test.page);
    name.appendChild(document.createElement("code")).textContent = test.id;
    const item = document.createElement("li");
    item.append(name, ` is ${test.status}: it failed ${test.failed}.`);
    return item;
  });
  byID("unlisted").hidden = tests.length === 0;
  byID("unlisted-shown").replaceChildren(...items);
  byID("unlisted-more").textContent = tests.length > maxShown ? `Type more of the name to see the other ${number(tests.length - maxShown)}.` : "";
}

/** @param {number} n */
const number = (n) => n.toLocaleString("en");

/**
 * @param {number} matches
 * @param {number} steady
 */
function countText(matches, steady) {
  if (matches === 0) return "no match";
  const text = matches === 1 ? "1 match" : `${number(matches)} matches`;
  if (steady === 0) return text;
  return steady === matches ? `${text}, steady` : `${text}, ${number(steady)} steady`;
}

function search() {
  const searching = simplified(state.query) !== "";
  const filter = searching ? filterFor(state.query) : () => false;
  const rows = matchesInRows(filter);
  const others = unlisted.filter(filter);

  front.classList.toggle("searching", searching);
  for (const old of front.querySelectorAll(".result")) old.classList.remove("result");
  for (const [i, fold] of folds.entries()) fold.open = state.folds[i] ?? false;
  for (const { row } of rows) reveal(row);
  showMembers(rows.map(({ element }) => element));
  showUnlisted(others);

  // One test may have a row in several tables.
  const matches = new Set(rows.map(({ id }) => id)).size + others.length;
  const steady = others.filter(({ status }) => status === "steady").length;
  byID("count").textContent = searching ? countText(matches, steady) : "";
  byID("no-match").hidden = !searching || matches > 0;
}

field.addEventListener("input", () => {
  state.query = field.value;
  noteFolds();
  search();
  scrollTo(0, 0);
  save();
});

// Sorting

const collator = new Intl.Collator("en", { numeric: true });

/**
 * Each table is here with its folded rest, if it has one.
 * @type {HTMLTableElement[][]}
 */
const tables = [];
for (const table of document.querySelectorAll("table")) {
  if (table.classList.contains("continues")) tables[tables.length - 1].push(table);
  else tables.push([table]);
}

/**
 * @param {HTMLTableElement[]} parts
 * @param {{column: number, descending: boolean}} order
 */
function sort(parts, { column, descending }) {
  for (const header of parts.flatMap((part) => [...part.rows[0].cells])) {
    const direction = descending ? "descending" : "ascending";
    header.ariaSort = header.cellIndex === column ? direction : null;
  }

  const numeric = parts[0].rows[0].cells[column].classList.contains("numeric");
  const keyed = parts.flatMap((part) => [...part.tBodies[0].rows]).map((row) => {
    const cell = row.cells[column];
    const blank = numeric ? cell.dataset.value === undefined : cell.classList.contains("blank");
    // A shortened name may start with "…", and an owner with "@".
    return { row, blank, value: Number(cell.dataset.value), text: simplified(cell.textContent ?? "") };
  });
  keyed.sort((a, b) => {
    if (a.blank || b.blank) return Number(a.blank) - Number(b.blank);
    const order = numeric ? a.value - b.value : collator.compare(a.text, b.text);
    return descending ? -order : order;
  });

  const rows = keyed.map(({ row }) => row);
  const sizes = parts.map((part) => part.tBodies[0].rows.length);
  for (const [i, part] of parts.entries()) part.tBodies[0].append(...rows.splice(0, sizes[i]));
}

for (const [index, parts] of tables.entries()) {
  for (const header of parts.flatMap((part) => [...part.rows[0].cells])) {
    header.querySelector("button")?.addEventListener("click", () => {
      // The first click brings the largest and the newest to the top, and puts names in order.
      const descending = header.ariaSort ? header.ariaSort === "ascending" : header.classList.contains("numeric");
      state.sorts[index] = { column: header.cellIndex, descending };
      save();
      sort(parts, state.sorts[index]);
      // A match may have moved into a fold, or out of one.
      search();
    });
  }
}

// Going to a test's view, and back

front.addEventListener("click", (event) => {
  const link = event.target instanceof Element && event.target.closest("a");
  if (!link) return;
  state.opened = frontLinks.indexOf(link);
  save();
});

/** Returns the title of the view that the address names, or null on the front page. */
function openedTitle() {
  const view = document.getElementById(location.hash.slice(1));
  return view && view !== front ? view.querySelector("h1") : null;
}

function showTitle() {
  const title = openedTitle();
  document.title = title ? `${title.textContent} · ${frontTitle}` : frontTitle;
}

addEventListener("hashchange", () => {
  showTitle();
  const title = openedTitle();
  if (title) {
    title.tabIndex = -1;
    title.focus({ preventScroll: true });
  } else {
    (frontLinks[state.opened] ?? field).focus();
  }
  save();
});
for (const fold of folds) {
  fold.addEventListener("toggle", () => {
    if (!front.classList.contains("searching")) save();
  });
}

field.value = state.query;
for (const [index, parts] of tables.entries()) {
  if (state.sorts[index]) sort(parts, state.sorts[index]);
}
search();
showTitle();
