// The interactive embedding, from the data of analysis/structure/explorer.py.

const UNKNOWN = "#d5d9dd";

function legendEntry(colour, text) {
  return Object.assign(element("div", "", swatch(colour), text), { title: text });
}

// A variable has `values` and either `levels` with their `colours`, or the `range` of a scale.
function legendOf(variable, ramp) {
  const entries = [];
  if (variable.levels) {
    entries.push(...variable.levels.map((level, code) => legendEntry(variable.colours[code], level)));
  } else {
    const bar = element("div", "ramp");
    bar.style.background = `linear-gradient(to right, ${ramp.join(",")})`;
    const ends = element("div", "ends");
    ends.append(...variable.range.map((end) => element("span", "", String(end))));
    entries.push(bar, ends);
  }
  if (variable.values.includes(null)) entries.push(legendEntry(UNKNOWN, "Unknown"));
  return entries;
}

function colourOf(variable, patient, ramp) {
  const value = variable.values[patient];
  if (value === null) return UNKNOWN;
  if (variable.levels) return variable.colours[value];
  const [low, high] = variable.range;
  const along = Math.min(Math.max((value - low) / (high - low || 1), 0), 1);
  return ramp[Math.round(along * (ramp.length - 1))];
}

function describe(variable, patient) {
  const value = variable.values[patient];
  return `${variable.name}: ${value === null ? "unknown" : variable.levels ? variable.levels[value] : value}`;
}

function startExplorer(root) {
  const { samples, layouts, variables, ramp } = unpackJson(root.querySelector("script"));
  const [canvas, tip, legend, status] = ["canvas", ".tip", ".legend", "[role=status]"].map((query) => root.querySelector(query));
  const [layout, colour, find] = ["layout", "colour", "find"].map((name) => root.querySelector(`[name=${name}]`));
  layout.append(...layouts.map((each) => new Option(each.name)));
  colour.append(...variables.map((each) => new Option(each.name)));
  const radius = Math.min(Math.max(60 / Math.sqrt(samples.length), 1.6), 5);
  const finder = once(() => patientFinder(samples));
  const confidence = variables.filter((variable, place) => place === 1 && variable.name === "Confidence");
  let [places, sought] = [[], -1];

  function draw() {
    if (!canvas.clientWidth) return;
    const { x, y } = layouts[layout.selectedIndex];
    const variable = variables[colour.selectedIndex];
    const [width, height, margin] = [canvas.clientWidth, canvas.clientHeight, 22];
    canvas.width = width * devicePixelRatio;
    canvas.height = height * devicePixelRatio;
    const pen = canvas.getContext("2d");
    pen.scale(devicePixelRatio, devicePixelRatio);
    Object.assign(pen, { globalAlpha: 0.9, strokeStyle: "white", lineWidth: radius / 6 });
    places = samples.map((_, i) =>
      x[i] === null ? null : [margin + x[i] * (width - 2 * margin), height - margin - y[i] * (height - 2 * margin)],
    );
    for (const known of [false, true]) {
      places.forEach((place, patient) => {
        if (!place || (variable.values[patient] !== null) !== known) return;
        pen.beginPath();
        pen.arc(...place, radius, 0, 2 * Math.PI);
        pen.fillStyle = colourOf(variable, patient, ramp);
        pen.fill();
        pen.stroke();
      });
    }
    legend.replaceChildren(...legendOf(variable, ramp));
    const { found, remark } = find.value ? finder()(find.value) : { found: [], remark: "" };
    status.textContent = remark;
    Object.assign(pen, { strokeStyle: "black", lineWidth: 2 });
    for (const place of found.map((patient) => places[patient]).filter(Boolean)) {
      pen.beginPath();
      pen.arc(...place, radius + 3, 0, 2 * Math.PI);
      pen.stroke();
    }
    sought = found.length === 1 && places[found[0]] ? found[0] : -1;
    showTip(sought);
  }

  function showTip(patient) {
    tip.hidden = patient < 0;
    if (tip.hidden) return;
    const shown = new Set([variables[0], ...confidence, variables[colour.selectedIndex]]);
    const lines = [samples[patient], ...[...shown].map((each) => describe(each, patient))];
    placeTip(tip, lines.join("\n"), ...places[patient], 0, canvas.clientWidth);
  }

  followPointer(canvas, () => places, (patient) => showTip(patient < 0 ? sought : patient));
  root.addEventListener("input", draw);
  new ResizeObserver(draw).observe(canvas);
}
