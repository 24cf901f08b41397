// Fills the panes from the record, and links them. Whatever stands for lines of source lists them in
// `data-places`, and whatever stands for a value or a block has its number in `data-name`.
// The record's strings enter the document only as text.

const byId = id => document.getElementById(id);
const data = JSON.parse(byId("data").textContent);
const state = { f: null, step: 0, places: new Set(), name: null };

function element(tag, className, ...children) {
  const node = document.createElement(tag);
  node.className = className;
  node.append(...children);
  return node;
}

function fill(id, children, ifEmpty) {
  const fragment = document.createDocumentFragment();
  for (const child of children) fragment.append(child);
  byId(id).replaceChildren(children.length ? fragment : element("p", "empty", ifEmpty));
}

const keyOf = ([file, line]) => `${file}:${line}`;
const placesOf = node => node.dataset.places?.split(" ") ?? [];

function placed(node, places) {
  if (places.length) node.dataset.places = [...new Set(places.map(keyOf))].join(" ");
  return node;
}

function row(className, margin, places, ...children) {
  const node = element("div", `row ${className}`, ...children);
  node.dataset.margin = margin;
  return placed(node, places);
}

// The IR

function blocksAt(f, step) {
  const { header, blocks } = f.steps.findLast((it, index) => index <= step && it.listing).listing;
  const line = number => (([name, text, places]) => ({ name, text, places }))(f.lines[number]);
  return { header, blocks: blocks.map(([name, successors, lines]) => ({ name, successors, lines: lines.map(line) })) };
}

function rowsAt(f, step) {
  const { header, blocks } = blocksAt(f, step);
  const rowsOf = ({ name, lines }) => [
    { name, text: `${name}:`, places: [], isLabel: true },
    ...lines.map(line => ({ ...line, block: name })),
  ];
  return [{ name: -1, text: header, places: [] }, ...blocks.flatMap(rowsOf)];
}

// The rows after a step, with those that it removed or rewrote where they were.
function changesAt(f, step) {
  const after = rowsAt(f, step);
  if (step === 0 || !f.steps[step].listing) return after;
  const [before, now] = [rowsAt(f, step - 1), new Map(after.map(it => [it.name, it]))];
  const [then, gone] = [new Map(before.map(it => [it.name, it])), new Map()];
  let anchor;
  for (const old of before) {
    if (!now.has(old.name)) gone.get(anchor).push({ ...old, change: "removed" });
    else if (now.get(old.name).block === old.block) gone.set((anchor = old.name), []);
  }
  return after.flatMap(it => {
    const old = then.get(it.name);
    const own = !old ? [{ ...it, change: "added" }]
      : old.text !== it.text ? [{ ...old, change: "removed" }, { ...it, change: "added" }]
      : [{ ...it, change: old.block !== it.block ? "moved" : undefined }];
    return own.concat(gone.get(it.name) ?? []);
  });
}

function irRow({ name, text, places, isLabel, change }) {
  const named = (name, text) => {
    const node = element("span", "name", text);
    node.dataset.name = name;
    return node;
  };
  const parts = text.split(/("[^"]*"|%\d+)/).map(it => (/^%\d+$/.test(it) ? named(it.slice(1), it) : it));
  const margin = { added: "+", removed: "−", moved: "↕" }[change] ?? "";
  const node = row(`${change ?? ""} ${isLabel ? "label" : ""}`, margin, places);
  for (const part of isLabel ? [named(name, text)] : parts) node.append(part);
  return node;
}

function showStep(step) {
  const { f } = state, { pass, listing } = f.steps[step], changes = changesAt(f, step);
  state.step = step;
  byId("ir-title").textContent = step === 0 ? "IR as it came in" : `IR after ${pass}${listing ? "" : " (no change)"}`;
  fill("ir", changes.map(irRow));
  const added = new Set(changes.filter(it => it.change === "added").map(it => it.name));
  byId("graph").replaceChildren(drawGraph(blocksAt(f, step).blocks, ({ name, lines }, node) => {
    placed(node, lines.flatMap(it => it.places)).dataset.name = name;
    node.classList.toggle("added", added.has(name));
  }));
  for (const node of byId("passes").querySelectorAll("button")) {
    node.classList.toggle("current", Number(node.dataset.step) === step);
  }
  history.replaceState(null, "", `#${new URLSearchParams({ function: f.symbol, step })}`);
  reveal("passes", ".current");
  reveal("ir", ".added, .removed, .moved");
  reveal("graph", byId("graph").querySelector(".added") ? ".added" : ".block");
  showLinks();
}

// The other panes

const duration = time => (time < 1e6 ? `${(time / 1e3).toFixed(time < 1e4 ? 1 : 0)} µs` : `${(time / 1e6).toFixed(1)} ms`);
const isIdle = (f, step) => !f.steps[step].listing && !f.remarks.some(it => it.step === step);

function passRows(f) {
  const longest = Math.max(1, ...[...f.steps, ...f.backEnd, ...data.modulePasses].map(it => it.time ?? 0));
  const passRow = (tag, { pass, time }, ...counts) => {
    const node = element(tag, "pass", element("span", "", pass), element("small", "", ...counts),
      element("small", "time", time === null ? "" : duration(time)));
    node.style.setProperty("--share", `${(100 * time) / longest}%`);
    return node;
  };
  const steps = f.steps.map((it, step) => {
    const changes = it.listing ? changesAt(f, step) : [];
    const count = (change, className, sign) => {
      const count = changes.filter(it => it.change === change).length;
      return count ? element("span", className, ` ${sign}${count}`) : "";
    };
    const [gain, loss] = [count("added", "gain", "+"), count("removed", "loss", "−")];
    const node = passRow("button", it, gain, loss, gain || loss ? "" : count("moved", "", "↕"));
    node.classList.toggle("idle", isIdle(f, step));
    node.dataset.step = step;
    return node;
  });
  const group = (title, passes) => (passes.length ? [element("h3", "", title), ...passes.map(it => passRow("div", it))] : []);
  return [...steps, ...group("Back end", f.backEnd), ...group("Whole module", data.modulePasses)];
}

function sourceRows(f) {
  const used = new Set(f.lines.flatMap(([, , places]) => places.map(keyOf))), rows = [];
  for (const [file, first, last] of f.excerpts.filter(([file]) => data.files[file])) {
    const { name, lines } = data.files[file];
    rows.push(element("h3", "", name));
    for (let line = first; line <= last && line in lines; line++) {
      const isUsed = used.has(keyOf([file, line]));
      rows.push(row(isUsed ? "" : "idle", line, isUsed ? [[file, line]] : [], lines[line]));
    }
  }
  return rows;
}

function remarkRow({ step, isMissed, place, message }) {
  const where = place && data.files[place[0]] ? ` ${place[1]}` : "";
  const node = element("button", `remark ${isMissed ? "missed" : ""}`, element("b", "", (isMissed ? "✗" : "✓") + where), message);
  node.dataset.step = step;
  return placed(node, place ? [place] : []);
}

function showFunction(index, step) {
  const f = data.functions[index], source = sourceRows(f);
  Object.assign(state, { f, places: new Set(), name: null });
  byId("functions").value = index;
  byId("source-title").textContent = source.length ? "Source" : "Input";
  fill("passes", passRows(f));
  fill("source", source.length ? source : rowsAt(f, 0).map(irRow));
  // Copies of one call or loop often get the same remark.
  const distinct = new Map(f.remarks.map(it => [`${it.place} ${it.message}`, it]));
  const inOrder = [...distinct.values()].sort((a, b) => (a.place?.[1] ?? 0) - (b.place?.[1] ?? 0));
  fill("remarks", inOrder.map(remarkRow), "The optimizer has nothing to say of its calls and loops.");
  const code = (f.assembly ?? []).map(([text, place]) => row(text.endsWith(":") ? "label" : "", "", place ? [place] : [], text.replace(/^\t/, "  ").replace("\t", " ")));
  fill("assembly", code, "It has no code of its own: it was inlined everywhere, or is not used.");
  for (const pane of document.querySelectorAll("section > div")) pane.scrollTo(0, 0);
  showStep(f.steps[step] ? step : f.steps.findLastIndex(it => it.listing));
}

// Links

// Scrolls a pane to the first match, unless one is in view.
function reveal(id, selector) {
  const pane = byId(id), view = pane.getBoundingClientRect();
  const boxes = [...pane.querySelectorAll(selector)].map(it => it.getBoundingClientRect());
  if (boxes.length && !boxes.some(it => it.top >= view.top && it.bottom <= view.bottom && it.right > view.left && it.left < view.right)) {
    pane.scrollBy(id === "graph" ? boxes[0].left - view.left - view.width / 2 : 0, boxes[0].top - view.top - view.height / 3);
  }
}

function showLinks() {
  for (const node of document.querySelectorAll("[data-places]")) {
    node.classList.toggle("linked", placesOf(node).some(it => state.places.has(it)));
  }
  for (const node of document.querySelectorAll("[data-name]")) node.classList.toggle("chosen", node.dataset.name === state.name);
  for (const id of ["source", "remarks", "assembly"]) reveal(id, ".linked");
  const selector = state.name === null ? ".linked" : ".chosen";
  for (const id of ["ir", "graph"]) reveal(id, selector);
}

document.querySelector("main").addEventListener("click", ({ target }) => {
  const [stepper, named, holder] = ["[data-step]", "[data-name]", "[data-places]"].map(it => target.closest(it));
  if (holder || !stepper) {
    const places = holder ? placesOf(holder) : [];
    state.places = new Set(holder?.matches(".block") ? places : places.slice(0, 1));
    state.name = named?.dataset.name ?? null;
  }
  if (stepper) showStep(Number(stepper.dataset.step));
  else showLinks();
});

document.addEventListener("keydown", event => {
  const way = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
  if (!way || !state.f || event.altKey || event.target.matches?.("select")) return;
  let step = state.step + way;
  while (state.f.steps[step] && !byId("all-passes").checked && isIdle(state.f, step)) step += way;
  if (state.f.steps[step]) showStep(step);
  event.preventDefault();
});

byId("functions").addEventListener("change", ({ target }) => showFunction(Number(target.value)));
byId("all-passes").addEventListener("change", ({ target }) => document.body.classList.toggle("all-passes", target.checked));

document.title = byId("title").textContent = data.title;
data.functions.forEach(({ title, symbol }, index) => byId("functions").add(new Option(title === symbol ? title : `${title} (${symbol})`, index)));
if (data.functions.length) {
  const asked = new URLSearchParams(location.hash.slice(1));
  const choices = [it => it.symbol === asked.get("function"), it => it.assembly, () => true];
  showFunction(choices.map(it => data.functions.findIndex(it)).find(it => it >= 0), Number(asked.get("step") ?? -1));
} else {
  fill("source", [], "No function is compiled.");
}
