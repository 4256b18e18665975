// The page as a whole: folds, contents, figures, steps and printing.

function reveal(target) {
  const around = target.matches("section") ? target.querySelector("details") : target.closest("details");
  for (let fold = around; fold; fold = fold.parentElement.closest("details")) fold.open = true;
}

function revealLinked(hash) {
  const target = document.getElementById(hash.slice(1));
  if (target) reveal(target);
  return target;
}

function markCurrentSection() {
  const links = [...document.querySelectorAll("nav a")];
  const current = links.findLast((link) => document.querySelector(link.hash).getBoundingClientRect().top < 120);
  if (!current || current.matches(".current")) return;
  for (const link of links) link.classList.toggle("current", link === current);
  current.parentElement.scrollLeft = current.offsetLeft - 60;
}

function startFolds() {
  document.addEventListener("click", ({ target }) => {
    const link = target.closest("a[href^='#']:not([href^='#file-'])");
    if (link) revealLinked(link.hash);
  });
  addEventListener("hashchange", () => revealLinked(location.hash));
  revealLinked(location.hash)?.scrollIntoView();
  const unfold = document.getElementById("unfold");
  unfold.addEventListener("click", () => {
    const open = unfold.textContent === "Open all";
    for (const fold of document.querySelectorAll("section > details, .fold")) fold.open = open;
    unfold.textContent = open ? "Close all" : "Open all";
  });
  // Paper has nothing to click, so whatever is folded opens for printing.
  let folded = [];
  addEventListener("beforeprint", () => {
    folded = [...document.querySelectorAll("details:not([open], .data, .data *)")];
    for (const fold of folded) fold.open = true;
  });
  addEventListener("afterprint", () => folded.forEach((fold) => (fold.open = false)));
}

function watchOverflow(box) {
  const hint = Object.assign(element("p", "sideways", "Scroll sideways for more →"), { hidden: true });
  box.before(hint);
  new ResizeObserver(() =>
    requestAnimationFrame(() => {
      hint.hidden = !box.classList.toggle("overflows", box.scrollWidth > box.clientWidth + 3);
      box.tabIndex = hint.hidden ? -1 : 0;
    }),
  ).observe(box);
}

function startFigure(figure) {
  figure.querySelector("button.svg").addEventListener("click", () => save(svgName(figure), svgOf(figure)));
  const [holder, drawing] = [figure.querySelector("script"), figure.querySelector(".drawing")];
  if (!holder) return;
  const dots = once(() => unpackJson(holder));
  const [tip, ring] = ["tip", "ring"].map((kind) => Object.assign(element("div", kind), { hidden: true }));
  drawing.append(ring, tip);
  followPointer(drawing, ({ width, height }) => dots().map(([x, y]) => [x * width, y * height]), (index) => {
    tip.hidden = ring.hidden = index < 0;
    if (tip.hidden) return;
    const [x, y] = [dots()[index][0] * drawing.clientWidth, dots()[index][1] * drawing.clientHeight];
    const { scrollLeft, clientWidth } = drawing.parentElement;
    Object.assign(ring.style, { left: `${x}px`, top: `${y}px` });
    placeTip(tip, dots()[index][2], x, y, scrollLeft, scrollLeft + clientWidth);
  });
}

function startLevels(root) {
  const [levels, buttons] = [".level", "button"].map((query) => [...root.querySelectorAll(query)]);
  function step(by) {
    const current = levels.findIndex((level) => !level.hidden) + by;
    levels.forEach((level, place) => (level.hidden = place !== current));
    for (const each of buttons) each.disabled = !levels[current + Number(each.dataset.step)];
  }
  for (const each of buttons) each.addEventListener("click", () => step(Number(each.dataset.step)));
  step(0);
}

function offerMethods(blocks) {
  const text = () => [...blocks.querySelectorAll(":scope > :is(p.plain, h3, pre), :scope > ul > li")].map((part) => part.textContent);
  blocks.prepend(element("p", "tools", copyButton("Copy Methods", () => text().join("\n\n"))));
}

function start() {
  document.documentElement.classList.add("has-script");
  startDownloads();
  startTables();
  for (const [query, startOne] of Object.entries({
    ".scroll": watchOverflow,
    "figure[id^='figure-']": startFigure,
    ".explorer": startExplorer,
    ".search.features": startFeatureSearch,
    ".search.patients": startPatientSearch,
    ".levels": startLevels,
    "#methods .blocks": offerMethods,
  })) {
    document.querySelectorAll(query).forEach((root) => startOne(root));
  }
  startFolds();
  addEventListener("scroll", markCurrentSection, { passive: true });
  markCurrentSection();
}
