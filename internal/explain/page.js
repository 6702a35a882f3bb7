// Draws the view that the address names. `data` is a pageData of page.go. Text from it never passes for markup.

// element("div.a.b", ...children) makes a node. A child is a node, a string, or a list of those.
function element(selector, ...children) {
  const [tag, ...classes] = selector.split(".");
  const node = document.createElement(tag);
  node.classList.add(...classes);
  for (const child of children.flat(2)) node.append(child);
  return node;
}

const faint = text => element("span.faint", text);
const row = (tag, ...cells) => element("tr", cells.map(cell => element(tag, cell)));
const link = (view, text) => Object.assign(element("a", text), {href: "#" + view});
const changedBy = index => data.Functions[index].ChangedBy ?? [];

function functionLink(index) {
  const name = data.Functions[index].Name;
  return Object.assign(link("function/" + index, name), {className: "name", title: name});
}

// folded makes a section whose contents are drawn when it first opens.
function folded(summary, contents, open = false) {
  const section = Object.assign(element("details", summary), {open});
  const fill = () => section.append(...contents());
  if (open) fill();
  else section.addEventListener("toggle", fill, {once: true});
  return section;
}

// paged draws a long list into a parent, a part at a time.
function paged(parent, items, draw) {
  const part = 100;
  const more = element("button");
  let shown = 0;
  more.onclick = () => {
    parent.append(...items.slice(shown, shown + part).map((item, i) => draw(item, shown + i)));
    shown += part;
    more.hidden = shown >= items.length;
    more.textContent = `Show more, of ${items.length - shown}`;
  };
  more.onclick();
  return [parent, more];
}

// slowAccesses lists those of a function and all that it calls, by their place in the source.
function slowAccesses(root) {
  const places = new Map();
  for (const side of ["Before", "After"]) {
    const reached = new Set([root]);
    for (const index of reached) {
      const body = data.Functions[index][side];
      body?.Callees?.forEach(callee => reached.add(callee));
      for (const slow of body?.Slow ?? []) {
        const key = `${slow.Memory} ${slow.Place || index}`;
        const place = places.get(key) ?? {...slow, Before: 0, After: 0, reasons: new Set()};
        place[side] += slow.Count;
        place.index = index;
        slow.Reasons?.forEach(reason => place.reasons.add(reason));
        places.set(key, place);
      }
    }
  }
  return [...places.values()].sort((a, b) =>
    b.After - a.After || a.Place.localeCompare(b.Place, "en", {numeric: true}));
}

function explanation(place) {
  if (place.After === 0) return faint((data.Rewrites[place.Place] ?? changedBy(place.index)).join(", "));
  if (place.reasons.size === 0) return faint("No pass gave a reason.");
  return [...place.reasons].map(reason => element("div", reason));
}

function accessRow(place) {
  const source = Object.assign(element("code", place.Place.split("/").pop() || "?"), {title: place.Place});
  return row("td",
    place.After > 0 ? element("span.left", "left") : element("span.gone", "gone"),
    source,
    `${place.Before} → ${place.After} ${place.Memory}`,
    functionLink(place.index),
    explanation(place));
}

function accessPanel(root) {
  const places = slowAccesses(root);
  const panel = element("div.panel");
  if (places.length === 0) {
    panel.append(element("p.faint", "No slow access, before or after."));
  } else {
    const table = element("table.accesses", row("th", "", "Source", "Accesses", "In", "Why"));
    panel.append(...paged(table, places, accessRow));
  }
  if (places.length > 0 && places.every(place => !place.Place)) {
    panel.append(element("p.faint", "For source lines, compile with -gline-tables-only."));
  }
  panel.append(element("p", link("function/" + root, "Follow it through the passes →")));
  return [panel];
}

function bar(selector, value, largest) {
  const length = element("i");
  length.style.width = 100 * value / largest + "%";
  return element(selector, length, String(value));
}

function kernelsView() {
  const total = data.Total;
  const totals = data.Measures.map((name, m) =>
    element("div", faint(name), element("b", `${total.Before[m]} → ${total.After[m]}`)));
  // The worst come first, by the first measure that tells them apart.
  const worse = (a, b) => data.Measures.map((_, m) => b.After[m] - a.After[m]).find(Boolean) ?? 0;
  const entries = (data.Entries ?? []).toSorted(worse);
  const largest = data.Measures.map((_, m) => entries.reduce((n, e) => Math.max(n, e.Before[m], e.After[m]), 1));
  const drawEntry = (entry, rank) => {
    const bars = largest.map((n, m) =>
      element("div", bar("div.bar", entry.Before[m], n), bar("div.bar.after", entry.After[m], n)));
    const summary = element("summary.entry", element("code.name", data.Functions[entry.Function].Name), bars);
    return folded(summary, () => accessPanel(entry.Function), rank < 2);
  };
  return [
    element("div.totals", totals),
    element("p.faint", "Each kernel with all that it calls, before and after. A generic or private access is slow."),
    element("div.entry.heading", ["Kernel", ...data.Measures].map(name => element("span", name))),
    paged(element("div"), entries, drawEntry),
  ];
}

function functionTable(indices) {
  const table = element("table", row("th", "Function", "Passes that changed it"));
  return paged(table, indices, index => row("td", functionLink(index), faint(changedBy(index).join(", "))));
}

function functionsView() {
  const all = data.Functions ?? [];
  const search = Object.assign(element("input"), {type: "search", placeholder: "Find a function"});
  const list = element("div");
  search.oninput = () => {
    const found = [...all.keys()].filter(i => all[i].Name.includes(search.value) || all[i].Symbol.includes(search.value));
    list.replaceChildren(...functionTable(found.sort((a, b) => changedBy(b).length - changedBy(a).length)));
  };
  search.oninput();
  return [search, list];
}

function passesView() {
  const sections = (data.Passes ?? []).map(pass => {
    const changed = pass.Changed ?? [];
    const fired = Object.entries(pass.Fired).map(([rule, n]) => ` · ${rule} ×${n}`).join("");
    const effect = changed.length > 0 ? `functions changed: ${changed.length}${fired}` : "no change";
    return folded(element("summary", element("b", pass.Name), " ", faint(effect)),
      () => [element("p.faint", pass.Doc), ...(changed.length > 0 ? functionTable(changed) : [])]);
  });
  return [element("h2", "Passes"), sections];
}

// diffBlock gives each run of lines with one mark a single node.
function diffBlock(lines) {
  const block = element("pre");
  const selectors = {"+": "span.added", "-": "span.removed", "@": "span.faint", " ": "span"};
  for (let start = 0, end = 0; start < lines.length; start = end) {
    const mark = lines[start][0];
    while (end < lines.length && lines[end][0] === mark) end++;
    block.append(element(selectors[mark], mark === "@" ? "…" : lines.slice(start, end).join("\n")));
  }
  return block;
}

function changeSection(change) {
  if (!change.Diff) return element("p", element("b", change.Pass), faint(" deleted it"));
  const lines = change.Diff.split("\n").slice(0, -1);
  const count = mark => lines.filter(line => line[0] === mark).length;
  const summary = element("summary", element("b", change.Pass), faint(` +${count("+")} −${count("-")}`));
  return folded(summary, () => [diffBlock(lines)], lines.length <= 80);
}

function remarkSection(title, lines, open) {
  if (!lines) return [];
  return folded(element("summary", element("b", title), faint(` ×${lines.length}`)),
    () => [element("pre", lines.join("\n"))], open);
}

async function unpack(base64) {
  const bytes = Uint8Array.from(atob(base64), c => c.charCodeAt(0));
  return new Response(new Response(bytes).body.pipeThrough(new DecompressionStream("deflate-raw"))).json();
}

async function functionView(index) {
  const f = data.Functions[index];
  const details = await unpack(f.Details);
  return [
    element("h2", f.Name),
    element("p.faint", element("code", "@" + f.Symbol)),
    remarkSection("Left alone", details.Missed, details.Missed?.length <= 10),
    remarkSection("Rewrites", details.Done, false),
    details.History?.map(changeSection) ?? element("p.faint", "No pass changed it."),
  ];
}

async function draw() {
  const [name, index] = location.hash.slice(1).split("/");
  const views = new Map([["functions", functionsView], ["passes", passesView], ["function", functionView]]);
  const contents = await (views.get(name) ?? kernelsView)(index);
  const menu = element("nav", link("kernels", "Kernels"), link("functions", "Functions"), link("passes", "Passes"));
  document.body.replaceChildren(element("h1", "llopt: " + data.Title), menu, element("main", contents));
}

addEventListener("hashchange", () => draw().then(() => scrollTo(0, 0)));
draw();
