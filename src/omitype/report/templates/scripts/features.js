// Look a feature up in what analysis/lookup/packing.py wrote.

const MOST_FEATURES_SHOWN = 4;
const MOST_SUGGESTIONS = 20;
const MOST_NAMES = 12;

// Letter case and punctuation aside, as in HER-2 and her2.
function bare(name) {
  return name.toUpperCase().replace(/[^\p{L}\p{N}]/gu, "");
}

function openFeatures(root) {
  const [names, numbers] = root.querySelectorAll("script");
  const { omics, features, genes: written, aliases, fdr } = unpackJson(names);
  const genes = written.map((gene, place) => (gene === 1 ? features[place] : gene));
  const bytes = unpack(numbers);
  let start = 0;
  for (const each of omics) {
    let last = 0;
    const places = each.steps.map((step) => (last += step));
    [each.features, each.genes] = [features, genes].map((list) => places.map((place) => list[place]));
    const [width, size, own] = [places.length, places.length * each.subtypes.length, start];
    start += 3 * size * each.columns.length;
    each.upper = each.features.map((feature) => feature.toUpperCase());
    each.read = (column, feature, subtype) => {
      const at = own + 3 * size * each.columns.indexOf(column) + subtype * width + feature;
      const code = bytes[at] | (bytes[at + size] << 8) | (bytes[at + 2 * size] << 16);
      return code === 0 ? NaN : code % 2 ? (code - 1) / 2 : -code / 2;
    };
  }
  const [symbols, bareSymbols] = [new Map(), new Map()];
  for (const [place, symbol] of genes.entries()) {
    for (const name of [symbol, ...aliases[place].split(" ")].filter(Boolean)) {
      symbols.set(name, symbol);
      const key = bare(name);
      bareSymbols.set(key, (bareSymbols.get(key) ?? symbol) === symbol ? symbol : "");
    }
  }
  const symbolOf = (name) => symbols.get(name.replace(/^(ENSG\d+)\.\d+$/, "$1")) || bareSymbols.get(bare(name));
  return { omics, fdr, symbolOf };
}

function summariesOf(omics, feature, fdr) {
  const decimals = omics.read("decimals", feature, 0);
  const [unit, places] = [10 ** -decimals, Math.min(Math.max(decimals, 0), 100)];
  const text = (value) => (Number.isNaN(value) ? NO_VALUE : (value * unit).toFixed(places).replace("-", "−"));
  let before = 0;
  return omics.subtypes.map((subtype, index) => {
    const read = (column) => omics.read(column, feature, index);
    const median = before + read("median");
    before = median || 0;
    let n = 0;
    for (let earlier = 0; earlier <= feature; earlier++) n += omics.read("n", earlier, index);
    const [q1, q3, auc] = [median - read("below"), median + read("above"), (read("auc") + 50) / 100];
    const [share, difference, isMarker] = [read("share"), read("difference"), read("significant") === 1];
    return { subtype, n, q1, median, q3, share, difference, auc, fdr: fdr[read("fdr")] ?? NaN, isMarker, text };
  });
}

function bar(from, to, colour) {
  const made = element("i");
  Object.assign(made.style, { left: `${100 * from}%`, width: `${100 * (to - from)}%`, background: colour });
  return made;
}

function featureTable(omics, feature, fdr) {
  const rows = summariesOf(omics, feature, fdr);
  const ends = rows.flatMap((row) => [row.q1, row.q3]).filter(Number.isFinite);
  const [low, high] = [Math.min(...ends), Math.max(...ends)];
  const along = (value) => (high > low ? (value - low) / (high - low) : 0.5);
  const percent = (permille) => (Number.isNaN(permille) ? NO_VALUE : `${(permille / 10).toFixed(1)}%`.replace("-", "−"));
  const lines = rows.map((row) => {
    const [colour, hasBox] = [COLOURS.get(row.subtype), Number.isFinite(row.median)];
    const bars = hasBox ? [bar(along(row.q1), along(row.q3), colour), bar(along(row.median), along(row.median), "black")] : [];
    if (row.share > 0) bars.push(bar(0, row.share / 1000, colour));
    const quartiles = hasBox ? `${row.text(row.median)} (${row.text(row.q1)} to ${row.text(row.q3)})` : NO_VALUE;
    const figures = omics.binary
      ? [percent(row.share), percent(row.difference), NO_VALUE]
      : [quartiles, row.text(row.difference), Number.isNaN(row.auc) ? NO_VALUE : row.auc.toFixed(2)];
    const verdict = row.isMarker ? (row.difference > 0 ? "higher" : "lower") : Number.isNaN(row.fdr) ? NO_VALUE : "no";
    const cells = [counted(row.n), ...figures, pText(row.fdr)].map((text) => element("td", "r", text));
    const [name, box] = [element("td", "l subtypecell", subtypeLabel(row.subtype)), element("div", "", ...bars)];
    return element("tr", "", name, element("td", "box", box), ...cells, element("td", row.isMarker ? "r strong" : "r", verdict));
  });
  const heads = [
    ...[["l", "Subtype"], ["box", ""], ["r", "Patients"], ["r quartiles", omics.binary ? "Altered" : "Median (quartiles)"]],
    ...[omics.binary ? "Difference in share" : "Difference in means", "AUC", "FDR", "Marker"].map((title) => ["r", title]),
  ].map(([kind, title]) => element("th", kind, title));
  const table = element("table", "", element("thead", "", element("tr", "", ...heads)), element("tbody", "", ...lines));
  const title = element("b", "", `${omics.features[feature]} in ${omics.name}`);
  const unit = omics.binary || omics.unit === "value" ? "" : ` (${omics.unit})`;
  const root = element("div", "table", element("p", "title", title, unit, element("span", "files")), element("div", "scroll", table));
  offerCopy(root);
  watchOverflow(root.querySelector(".scroll"));
  return root;
}

// Features of that name or gene, then those that have it as a word, such as EGFR_pY1068 or hsa-mir-21.
function matchesIn(omics, query, symbol) {
  const words = [query, symbol].filter((word) => word?.length > 1).map((word) => word.replace(/[^\p{L}\p{N}]+/gu, "[-_. ]?"));
  const asWord = new RegExp(`(?:^|[_|:;,( ]|^HSA.)(?:${words.join("|")})(?:$|[_|:;,) ]|-[35]P$|(?<=^HSA.*)-\\d$|-[A-Z]-[A-Z]$)`, "u");
  const [same, related] = [[], []];
  omics.upper.forEach((name, place) => {
    if (name === query || (symbol && omics.genes[place] === symbol)) same.push(place);
    else if (bare(query) && words.length && asWord.test(name)) related.push(place);
  });
  return [...same, ...related];
}

function answerFor(typed, { omics, fdr, symbolOf }) {
  const query = typed.toUpperCase();
  const symbol = symbolOf(query);
  const [tables, lacking, partial, similar] = [[], [], [], new Set()];
  for (const each of omics) {
    const found = matchesIn(each, query, symbol);
    tables.push(...found.slice(0, MOST_FEATURES_SHOWN).map((feature) => featureTable(each, feature, fdr)));
    const rest = found.slice(MOST_FEATURES_SHOWN).map((feature) => featureLink(each.features[feature]));
    if (rest.length) tables.push(element("p", "chips", element("span", "", `Also in ${each.name}:`), ...rest));
    if (!found.length) (each.measured > each.features.length ? partial : lacking).push(each);
    each.upper.forEach((name, place) => name.includes(query) && similar.add(each.features[place]));
  }
  const name = symbol || typed;
  const remarks = partial.map(
    (each) => `${name} is not among the ${counted(each.features.length)} features of ${each.name} that differ most, ` +
      `which are all that this page holds of its ${counted(each.measured)}.`,
  );
  const byGene = lacking.filter((each) => each.genes.some(Boolean));
  const names = (list) => list.map((each) => (each.binary ? `${each.name} (or never altered there)` : each.name)).join(", ");
  if (!symbol && !tables.length) {
    const where = partial.length ? ` in ${names(lacking)}` : "";
    if (lacking.length) remarks.unshift(`${typed} was not measured${where}, or goes by another name.`);
  } else if (symbol) {
    const others = lacking.filter((each) => !byGene.includes(each)).map((each) => each.name);
    if (others.length) remarks.unshift(`No feature of ${others.join(", ")} is named by its gene.`);
    if (byGene.length) remarks.unshift(`${name} was not measured in ${names(byGene)}.`);
  }
  if (symbol && symbol !== query) remarks.unshift(`${typed} is ${name}.`);
  const answer = remarks.length ? [element("p", "", remarks.join(" "))] : [];
  if (tables.length) return [...answer, ...tables];
  const nearest = [...similar].sort((a, b) => a.length - b.length).slice(0, MOST_SUGGESTIONS).map(featureLink);
  return nearest.length ? [...answer, element("p", "chips", element("span", "", "Similar names:"), ...nearest)] : answer;
}

// What names no one feature may be a list of them, as pasted from a paper or a spreadsheet.
function answerForAny(typed, features, note) {
  const isFound = (answer) => answer.some((part) => part.matches(".table"));
  const [whole, names] = [answerFor(typed, features), [...new Set(typed.split(/[\s,;/]+/).filter(Boolean))]];
  const each = isFound(whole) ? [] : names.slice(0, MOST_NAMES).flatMap((name) => answerFor(name, features));
  if (names.length > MOST_NAMES) each.push(element("p", "", `Only the first ${MOST_NAMES} names were looked up.`));
  const answer = [whole, each].find(isFound);
  return answer ? [...answer, element("p", "note", note)] : whole;
}

function featureLink(name) {
  const input = document.querySelector("[name=feature]");
  if (!input) return element("span", "", name);
  return button(name, () => {
    input.value = name;
    input.dispatchEvent(new Event("input"));
    reveal(input);
    input.closest("section").scrollIntoView();
  });
}

function startFeatureSearch(root) {
  const [input, answer] = [root.querySelector("input"), document.getElementById("feature-answer")];
  const features = once(() => openFeatures(root));
  input.addEventListener("focus", features);
  input.addEventListener("input", () => {
    const typed = input.value.trim();
    answer.replaceChildren(...(typed ? answerForAny(typed, features(), answer.dataset.note) : []));
  });
}
