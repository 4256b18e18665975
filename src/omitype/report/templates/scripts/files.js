// The files inside the page, and the clipboard.

// As core/formulas.py has it.
const FORMULA = /^'*\s*(?:[=@]|[+-](?![\d.]*$))/;

function bytesOf(name) {
  const link = document.getElementById(`file-${name}`);
  const bytes = fromBase64(link.getAttribute("href").split(",")[1]);
  return link.download === name ? bytes : fflate.gunzipSync(bytes);
}

function save(name, content) {
  const link = Object.assign(element("a"), { download: name, href: URL.createObjectURL(new Blob([content])) });
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60000);
}

function svgOf(figure) {
  return fflate.strToU8(new XMLSerializer().serializeToString(figure.querySelector("svg")));
}

function svgName(figure) {
  return `${figure.id.replace("figure-", "")}.svg`;
}

function saveEverything() {
  const names = [...document.querySelectorAll("a[id^='file-']")].map((link) => link.textContent);
  const figures = [...document.querySelectorAll("figure[id^='figure-']")];
  const files = [
    ...names.map((name) => [`${name.endsWith(".pdf") ? "figures" : "tables"}/${name}`, bytesOf(name)]),
    ...figures.map((figure) => [`figures/${svgName(figure)}`, svgOf(figure)]),
  ];
  save("report.zip", fflate.zipSync(Object.fromEntries(files), { level: 3 }));
}

// A table's header and rows as they are in its file, where text that starts like a formula has an apostrophe.
function readTable(name) {
  const text = fflate.strFromU8(bytesOf(`${name}.tsv`));
  const [header, ...rows] = Papa.parse(text, { delimiter: "\t", newline: "\n", skipEmptyLines: true }).data;
  return { header, rows };
}

function unquoted(cell) {
  return cell.startsWith("'") && FORMULA.test(cell) ? cell.slice(1) : cell;
}

function quoted(cell) {
  return FORMULA.test(cell) ? `'${cell}` : cell;
}

function asTsv(rows) {
  return `${Papa.unparse(rows, { delimiter: "\t", newline: "\n" })}\n`;
}

function copyButton(label, text) {
  return button(label, async (pressed) => {
    const copied = await navigator.clipboard?.writeText(text()).then(() => true, () => false);
    pressed.textContent = copied || copyBySelection(text()) ? "Copied" : "The browser would not copy";
    setTimeout(() => (pressed.textContent = label), 1500);
  });
}

// For a page that is served without HTTPS, where there is no clipboard API.
function copyBySelection(text) {
  const box = element("textarea", "", text);
  box.style.position = "fixed";
  box.style.top = "0";
  document.body.append(box);
  box.select();
  const copied = document.execCommand("copy");
  box.remove();
  return copied;
}

function startDownloads() {
  document.addEventListener("click", (event) => {
    const link = event.target.closest("a[href^='#file-'], a[id^='file-']");
    if (!link) return;
    event.preventDefault();
    const name = (link.id || link.getAttribute("href")).replace(/^#?file-/, "");
    save(name, bytesOf(name));
  });
  document.getElementById("zip")?.addEventListener("click", saveEverything);
}
