// The pictures: the source, the machine code, a wave's lanes, LDS, and a block of Triton's.
import { _, classes, html, range, svg } from "./elements.js";
import { numberAt, numberText, sizeOf } from "./numbers.js";

const MOST_CELLS = 4096;
const SEPARATE_CELLS = 512;
const LISTED = 100; // lines on either side of the present one

// `marks` gives a class to some lines. `visit` is called with a line that is clicked.
export function sourceListing(source, marks, present, visit) {
  const lines = source.text.replace(/\n$/, "").split("\n");
  const first = Math.max((present ?? 1) - LISTED, 1);
  const rows = range(Math.min(2 * LISTED, lines.length - first + 1), first).map(number => {
    const [, code, comment] = lines[number - 1].match(source.name.endsWith(".py") ? /^([^#]*)(.*)$/s : /^(.*?)(\/\/.*)?$/s);
    const properties = { class: `line ${marks.get(number) ?? ""}`, onclick: () => visit(number) };
    return html("div", properties, html("span", { class: "number" }, number), code, html("span", { class: "dim" }, comment));
  });
  return html("div", { class: "listing source", "aria-label": source.name }, html("div", {}, rows));
}

export function codeListing(replay, step, visit) {
  const places = Object.keys(replay.places).map(Number).filter(place => Math.abs(place - step.place) < LISTED);
  const rows = places.map((place, i) => {
    const { text, line } = replay.places[place];
    const flags = { line: true, present: place === step.place, related: line && line[1] === step.line, gap: i && places[i - 1] !== place - 1 };
    const from = html("span", { class: "dim" }, line ? `  ; ` + _("line {number}", { number: line[1] }) : "");
    return html("div", { class: classes(flags), onclick: () => visit(place) }, html("span", { class: "number" }, place), text, from);
  });
  return html("div", { class: "listing code", "aria-label": "machine code" }, html("div", {}, rows));
}

// A box for each lane, and above them an arc from each lane whose value a shuffle takes to the lane that takes it.
export function laneStrip(replay, step, thread, choose) {
  const [first, active] = [step.wave * replay.lanes, replay.activeLanes(step)];
  const shuffle = step.events.findLast(event => event.op === "shuffle");
  const arcs = [...(shuffle ? replay.byLane(shuffle) : [])].map(([lane, own]) => {
    const source = numberAt(own, 0, "i16");
    const flags = { chosen: first + lane === thread, bad: !numberAt(own, 2, "i16") };
    const height = 0.5 - (1.4 * Math.sqrt(Math.abs(source - lane))) / Math.sqrt(replay.lanes);
    return svg("path", { class: classes(flags), d: `M${source + 0.5} 1Q${(source + lane + 1) / 2} ${height} ${lane + 0.5} 1` });
  });
  const boxes = range(replay.lanes).map(lane => {
    const flags = { lane: true, active: active.includes(lane), chosen: first + lane === thread, absent: first + lane >= replay.threads };
    const title = flags.absent ? _("lane {lane} has no thread", { lane }) : _("lane {lane}, thread {thread}", { lane, thread: first + lane });
    return html("span", { class: classes(flags), title, onclick: () => choose(first + lane) }, html("i", {}, lane));
  });
  const above = svg("svg", { viewBox: `0 0 ${replay.lanes} 1`, preserveAspectRatio: "none" }, arcs);
  return html("div", { class: `strip of${replay.lanes}` }, above, html("div", {}, boxes));
}

// `cell(i)` gives { value, text, name, mark }, where an element with no value is drawn empty.
function grid(count, columns, focus, cell, choose) {
  const rows = Math.min(Math.ceil(count / columns), Math.max(Math.floor(MOST_CELLS / columns), 1));
  const top = Math.max(Math.min(Math.floor(focus / columns) - (rows >> 1), Math.ceil(count / columns) - rows), 0);
  const indices = range(Math.min(rows * columns, count - top * columns), top * columns);
  const cells = indices.map(cell);
  const largest = Math.max(...cells.map(({ value }) => (Number.isFinite(value) ? Math.abs(value) : 0))) || 1;
  const hasText = columns <= 8 && rows <= 8;
  const [width, height] = hasText ? [52, 21] : [416 / Math.max(columns, 16), Math.min(168 / rows, 21)];
  // Of a large grid, the cells that look alike are one path, since thousands of elements would be slow to lay out.
  const [drawn, paths] = [[], new Map()];
  for (const [i, { value, text, mark }] of cells.entries()) {
    const [x, y] = [(i % columns) * width, Math.floor(i / columns) * height];
    const shade = value === undefined ? "empty" : !Number.isFinite(value) ? "odd" : value < 0 ? "negative" : "positive";
    const opacity = Number.isFinite(value) ? 0.12 + Math.round(8 * Math.sqrt(Math.abs(value) / largest)) / 16 : undefined;
    const look = { class: `${shade} ${mark}`, "fill-opacity": opacity };
    const place = { x: x + 0.5, y: y + 0.5, width: Math.max(width - 1, 1), height: Math.max(height - 1, 1) };
    if (cells.length <= SEPARATE_CELLS || mark.includes("chosen")) drawn.push(svg("rect", { ...look, ...place }));
    else {
      const key = `${look.class} ${opacity}`;
      if (!paths.has(key)) paths.set(key, { ...look, d: "" });
      paths.get(key).d += `M${place.x} ${place.y}h${place.width}v${place.height}h${-place.width}z`;
    }
    if (hasText && value !== undefined) drawn.push(svg("text", { x: x + width / 2, y: y + 14.5 }, text));
  }
  drawn.unshift(...[...paths.values()].map(path => svg("path", path)));
  const pointed = event => {
    const { x, y } = new DOMPoint(event.clientX, event.clientY).matrixTransform(event.currentTarget.getScreenCTM().inverse());
    return x >= 0 && x < columns * width ? indices[Math.floor(y / height) * columns + Math.floor(x / width)] : undefined;
  };
  const title = svg("title");
  const onmousemove = event => {
    const { name, text } = cells[pointed(event) - indices[0]] ?? {};
    title.textContent = name ? `${name} = ${text}` : "";
  };
  const onclick = event => pointed(event) >= 0 && choose?.(pointed(event));
  const size = { viewBox: `-1 -1 418 ${rows * height + 2}`, preserveAspectRatio: "xMinYMin meet" };
  const shown = indices.length < count ? " " + _("Rows {first} to {last} are shown.", { first: top, last: top + rows - 1 }) : "";
  return [svg("svg", { class: "grid", ...size, onmousemove, onclick }, title, drawn), _("{columns} to a row.", { columns }) + shown];
}

function framed(tabs, [picture, layout], caption) {
  return html("div", { class: "picture" }, html("div", { class: "tabs" }, tabs), picture, html("div", { class: "caption" }, caption, " ", layout));
}

export function elementName(memory, index) {
  const width = memory.row_elements;
  const isInside = width && index >= 0 && index * memory.element_bytes < memory.bytes;
  return `${memory.name || "memory"}[${isInside ? `${Math.floor(index / width)}][${index % width}` : index}]`;
}

export function ldsPicture(replay, step, thread, number, tabs) {
  const [memory, { bytes, written }] = [replay.memories[number], replay.ldsAt(step, number)];
  const kind = (memory.shownAs ??= replay.kindOf(number));
  const [size, marks] = [sizeOf(kind), new Map()];
  const count = Math.floor(memory.bytes / size);
  let focus = 0;
  for (const event of step.events.filter(each => each.memory === number)) {
    for (const [lane, own] of replay.byLane(event)) {
      const [first, isChosen] = [Math.floor(numberAt(own, 0, "i32") / size), lane + step.wave * replay.lanes === thread];
      if (isChosen || !marks.size) focus = first;
      for (const i of range(Math.ceil(event.bytes / size), first)) marks.set(i, `${marks.get(i) ?? ""} ${event.op} ${isChosen ? "chosen" : ""}`);
    }
  }
  const isAsDeclared = size === memory.element_bytes;
  const cell = i => {
    const value = numberAt(bytes, i * size, kind);
    const name = elementName(isAsDeclared ? memory : { name: memory.name }, i);
    return written[i * size] ? { value: Number(value), text: numberText(value, kind), name, mark: marks.get(i) ?? "" } : { text: _("unwritten"), name, mark: marks.get(i) ?? "" };
  };
  const columns = (isAsDeclared && memory.row_elements) || (count <= 64 ? 8 : count <= 1024 ? 32 : 64);
  const key = [html("span", { class: "key read" }, _("read")), html("span", { class: "key write" }, _("written")), _("in this step; empty is unwritten.")];
  return framed(["LDS:", tabs], grid(count, columns, focus, cell), key);
}

// `shown` is a variable or an access, as tables.js lists them.
export function blockPicture(replay, shown, element, tabs, choose) {
  const { block, mask, text } = shown;
  const [count, last] = [replay.length(block), block.kept.at(-1) ?? 1];
  const cell = i => {
    const mark = classes({ chosen: i === element, bad: shown.isBad?.(i) });
    const isOff = (mask && !replay.element(mask, i)) || (block.kind === "bool" && !replay.element(block, i));
    return { value: isOff ? undefined : Number(replay.element(block, i)), text: text(i), name: _("element {index}", { index: i }), mark };
  };
  const columns = block.kept.length > 1 ? last : count <= 64 ? 8 : count <= 1024 ? 32 : 64;
  const cut = String(block.kept) === String(block.shape) ? "" : " " + _("Only its first {shape} were kept.", { shape: block.kept.join(" x ") });
  const off = mask ? " " + _("Empty is masked off.") : block.kind === "bool" ? " " + _("Empty is false.") : "";
  return framed(tabs, grid(count, columns, element, cell, choose), _("Shape {shape}.", { shape: block.shape.join(" x ") }) + cut + off);
}
