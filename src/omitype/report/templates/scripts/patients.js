// Find a patient under any spelling that the readers would take. The rules are those of io/samples.py.

const BARCODE = /^tcga[-._]([0-9a-z]{2})[-._]([0-9a-z]{4})(?:[-._](\d\d)(?!\d).*)?$/i;
const MOST_PATIENTS_NAMED = 8;

function loose(sample) {
  const folded = sample.replace(/^(\d+)\.0$/, "$1").normalize("NFC").toUpperCase().toLowerCase();
  return folded.replace(/[-\s\u2010-\u2015\u2212]/g, ".").replace(/^x(?=[\d_.])/, "");
}

function patientKey(sample) {
  const barcode = BARCODE.exec(sample);
  return loose(barcode ? `tcga-${barcode[1]}-${barcode[2]}` : sample);
}

// A function from what was typed to the positions of the samples that match, and what to say of them.
function patientFinder(samples) {
  const [keys, spellings] = [samples.map(patientKey), samples.map(loose)];
  const where = (values, test) => values.flatMap((value, place) => (test(value) ? [place] : []));
  return (typed) => {
    const query = typed.trim();
    if (!query) return { found: [], remark: "" };
    if (samples.includes(query)) return { found: [samples.indexOf(query)], remark: "" };
    const [key, spelling, tissue] = [patientKey(query), loose(query), Number(BARCODE.exec(query)?.[3])];
    if (tissue >= 10 && tissue < 30) return { found: [], remark: "That barcode is of normal tissue, which has no subtype." };
    const same = where(keys, (other) => other === key);
    if (same.length) return { found: same, remark: same.length > 1 ? `${counted(same.length)} patients match.` : "" };
    const found = spelling ? where(spellings, (other) => other.includes(spelling)) : [];
    const parts = found.length > 1 ? ` ${counted(found.length)} IDs contain it.` : found.length ? " One ID contains it." : "";
    return { found, remark: `No patient has this ID.${parts}` };
  };
}

function startPatientSearch(root) {
  const [input, answer] = [root.querySelector("input"), document.getElementById("patient-answer")];
  const patients = once(() => {
    const { header, rows } = readTable(root.dataset.name);
    const column = (name) => rows.map((row) => unquoted(row[header.indexOf(name)] ?? ""));
    const [samples, subtypes, confidences, reasons] = ["sample", "subtype", "confidence", "reason"].map(column);
    return { samples, subtypes, confidences, reasons, find: patientFinder(samples) };
  });
  input.addEventListener("input", () => {
    const { samples, subtypes, confidences, reasons, find } = patients();
    const { found, remark } = find(input.value);
    const lines = found.slice(0, MOST_PATIENTS_NAMED).map((place) => {
      const confidence = confidences[place] && `, confidence ${confidenceText(Number(confidences[place]))}`;
      const detail = reasons[place] ? ` (${reasons[place]})` : confidence;
      return element("p", "", element("b", "", samples[place]), ": ", subtypeLabel(subtypes[place]), detail);
    });
    if (found.length > lines.length) lines.push(element("p", "", `and ${counted(found.length - lines.length)} more`));
    answer.replaceChildren(...(remark ? [element("p", "", remark)] : []), ...lines);
  });
}
