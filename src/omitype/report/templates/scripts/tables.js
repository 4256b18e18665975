// Copy any table; search, sort and export the long ones.

const ROWS_AT_ONCE = 20;
const FILTERS = { omics: "All omics", subtype: "All subtypes", collection: "All collections" };
const IN_ORDER = new Intl.Collator("en", { numeric: true });

function textsOf(row) {
  const cells = [...row.cells].filter((cell) => !cell.matches(".box"));
  return cells.map((cell) => cell.textContent.trim().replace(/\s+/g, " "));
}

function forSpreadsheets(texts) {
  return texts.map((text) => quoted(text.replace(/^−(?=[\d.]+$)/, "-")));
}

function offerCopy(root) {
  const rows = () => [...root.querySelector("table").rows].map((row) => forSpreadsheets(textsOf(row)));
  root.querySelector(".files").prepend(copyButton("Copy", () => asTsv(rows())));
}

// `columns` have `numbers` and perhaps a `name`. A row has `keys` to sort by, `words` to search, `saved` and `draw`.
function startGrid(root, columns, savedHeader, rows) {
  const table = root.querySelector("table");
  const search = Object.assign(element("input"), { type: "search", placeholder: "Search", ariaLabel: "Search" });
  const status = Object.assign(element("span"), { role: "status" });
  const filters = columns.flatMap(({ name }, place) => (name in FILTERS ? filterOf(rows, place, FILTERS[name]) : []));
  let [found, limit] = [rows, ROWS_AT_ONCE];
  const more = button("Show more", () => show(limit * 5));
  const text = () => asTsv([savedHeader, ...found.map((row) => row.saved)]);

  function show(most) {
    limit = most;
    table.tBodies[0].replaceChildren(...found.slice(0, limit).map((row) => row.draw()));
    const matches = found.length ? `${counted(found.length)} of ${counted(rows.length)} rows` : "No row matches";
    status.textContent = found.length > limit ? `${matches}; the first ${counted(limit)} are shown` : matches;
    more.hidden = found.length <= limit;
  }

  function update() {
    const [query, patient] = [search.value.toLowerCase().split(/\s+/), patientKey(search.value.trim())];
    const isSought = (row) => query.every((word) => row.words.includes(word)) || row.patient === patient;
    found = rows.filter((row) => filters.every((filter) => filter.allows(row)) && isSought(row));
    show(ROWS_AT_ONCE);
  }

  const heads = [...table.tHead.rows[0].cells];
  heads.forEach((head, place) => {
    const sort = button("", () => {
      const sign = head.ariaSort === "ascending" ? -1 : 1;
      for (const other of heads) other.ariaSort = other !== head ? null : sign > 0 ? "ascending" : "descending";
      rows.sort((a, b) => compare(a.keys[place], b.keys[place], sign));
      update();
    });
    sort.append(...head.childNodes);
    head.append(sort);
  });
  for (const row of rows) row.patient = columns[0].numbers ? null : patientKey(row.keys[0]);
  const actions = [copyButton("Copy", text), button("Export", () => save(`${root.dataset.name}_rows.tsv`, text()))];
  const tools = element("p", "tools", search, ...filters.map((filter) => filter.menu), status, ...actions);
  tools.addEventListener("input", update);
  root.querySelector("summary, .title").after(tools);
  root.querySelector(".note").before(element("p", "tools", more));
  addEventListener("beforeprint", () => root.matches(".searchable") && show(Infinity));
  addEventListener("afterprint", update);
  update();
}

// Whichever way a column is sorted, unknown values come last.
function compare(a, b, sign) {
  if (typeof a === "string") return sign * IN_ORDER.compare(a, b);
  return Number.isNaN(a) - Number.isNaN(b) || sign * (a - b) || 0;
}

function filterOf(rows, place, title) {
  const values = [...new Set(rows.map((row) => row.keys[place]))].sort(IN_ORDER.compare);
  if (values.length < 2) return [];
  const menu = element("select", "", ...[title, ...values].map((value) => new Option(value)));
  menu.ariaLabel = title;
  return [{ menu, allows: (row) => !menu.selectedIndex || row.keys[place] === values[menu.selectedIndex - 1] }];
}

function startSearchable(root) {
  const [head, ...lines] = root.querySelector("table").rows;
  const columns = [...head.cells].map((cell) => ({ numbers: cell.matches(".r") }));
  const rows = lines.map((line) => {
    const texts = textsOf(line);
    const keys = texts.map((text, place) => (columns[place].numbers ? numberIn(text) : text));
    return { keys, words: texts.join("\t").toLowerCase(), saved: forSpreadsheets(texts), draw: () => line };
  });
  startGrid(root, columns, forSpreadsheets(textsOf(head)), rows);
}

function startDataTable(root) {
  const { header, rows: lines } = readTable(root.dataset.name);
  const columns = JSON.parse(root.dataset.columns);
  const [places, opens] = [columns.map(({ name }) => header.indexOf(name)), header.indexOf(root.dataset.opens)];
  const rows = lines.map((saved) => {
    const keys = places.map((place, i) => (columns[i].numbers ? parseFloat(saved[place]) : unquoted(saved[place])));
    const genes = unquoted(saved[opens] ?? "");
    const words = [...keys.filter((key) => typeof key === "string"), genes].join("\t").toLowerCase();
    return { keys, words, saved, draw: () => dataRow(columns, keys, genes) };
  });
  const heads = columns.map(({ title, numbers }) => element("th", numbers ? "r" : "l", title));
  const table = element("table", "", element("thead", "", element("tr", "", ...heads)), element("tbody"));
  root.querySelector(".scroll").append(table);
  startGrid(root, columns, header, rows);
}

function dataRow(columns, keys, genes) {
  const cells = columns.map(({ name, numbers }, place) => {
    const key = keys[place];
    if (name === "confidence") return element("td", "r", confidenceText(key));
    if (numbers) return element("td", "r", ["p", "fdr"].includes(name) ? pText(key) : numberText(key));
    if (name === "subtype") return element("td", "l subtypecell", subtypeLabel(key));
    if (name === "feature") return element("td", "l", featureLink(key));
    if (name === "significant") return element("td", "l", key === "True" ? "yes" : "no");
    return element("td", "l", name === "omics" ? key.replaceAll(",", ", ") : key);
  });
  if (genes) {
    const opened = element("details", "", element("summary", "", ...cells[0].childNodes));
    const list = () => opened.append(element("div", "chips", ...genes.split(/\s*,\s*/).map(featureLink)));
    opened.addEventListener("toggle", list, { once: true });
    cells[0].append(opened);
  }
  return element("tr", "", ...cells);
}

function startTables() {
  for (const root of document.querySelectorAll(".table")) {
    if (root.matches(".data")) root.addEventListener("toggle", () => startDataTable(root), { once: true });
    else if (root.matches(".searchable")) startSearchable(root);
    else offerCopy(root);
  }
}
