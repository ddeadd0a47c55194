// What a step has left in each lane, as a table with a column for each, and a line of the values that all share.
import { _, classes, html, indexText, range } from "./elements.js";
import { isPoison, likelyKind, numberAt, numberText, sizeOf, textAt } from "./numbers.js";
import { elementName } from "./pictures.js";
import { FIRST_SCALAR } from "./replay.js";

const verb = op => ({ read: _("load"), load: _("load"), write: _("store"), store: _("store") })[op] ?? _("atomic");
const NAMED_SCALARS = { 106: "vcc_lo", 107: "vcc_hi", 124: "m0", 126: "exec_lo", 127: "exec_hi", 130: "scc" };
const FIRST_ROWS = 14; // the others are made when the table is scrolled
const TRITON_COLUMNS = 64;

// A row is { label, cell(column), moves }, and a cell is { text, above, changed, bad }. A column is { number, text }.
function table(heading, columns, rows, shared, chosen, choose) {
  const head = columns.map(({ number, text, isOff }) =>
    html("th", { class: classes({ chosen: number === chosen, off: isOff }), scope: "col", onclick: () => choose(number) }, text));
  const drawn = ({ label, cell, moves }) => {
    const cells = columns.map((column, i) => {
      const { text, above, changed, bad, off } = cell(i, column) ?? {};
      const flags = { chosen: column.number === chosen, off: column.isOff || off, changed, bad };
      return html("td", { class: classes(flags), onclick: () => choose(column.number) }, above && html("small", {}, above), text);
    });
    return html("tr", { class: classes({ moves }) }, html("th", { scope: "row" }, label), cells);
  };
  const body = html("tbody", {}, rows.slice(0, FIRST_ROWS).map(drawn));
  const onscroll = ({ target }) => target.scrollTop && body.append(...rows.slice(body.children.length).map(drawn));
  const chips = shared.map(({ label, text, changed }) => html("span", { class: classes({ chip: true, changed }) }, `${label} = ${text}`));
  const all = html("table", {}, html("thead", {}, html("tr", {}, html("th", {}, heading), head)), body);
  return [html("div", { class: "shared" }, chips), html("div", { class: "table", onscroll }, all)];
}

function threadColumns(replay, step) {
  const [first, active] = [step.wave * replay.lanes, replay.activeLanes(step)];
  return range(Math.min(replay.lanes, replay.threads - first)).map(lane => ({
    number: first + lane, text: indexText(first + lane, replay.block), isOff: !active.includes(lane),
  }));
}

function pointerText(replay, address, elementKind) {
  for (const memory of replay.memories) {
    const offset = Number(address - BigInt(memory.begin));
    const size = elementKind ? sizeOf(elementKind) : memory.element_bytes;
    if (offset < -4096 || offset > memory.bytes + 4096) continue;
    return size && offset % size === 0 ? `&${memory.name || "memory"}[${offset / size}]` : _("{name} + {offset} bytes", { name: memory.name, offset });
  }
  return !address ? "null" : address >> 48n ? _("a local's address") : `0x${address.toString(16)}`;
}

function accessRow(replay, event) {
  const [memory, kind] = [replay.memories[event.memory], replay.kindOf(event.memory, event)];
  const size = sizeOf(kind);
  const values = (own, at) => range(Math.min(event.shown / size, 8)).map(i => textAt(own, at + i * size, kind)).join(" ");
  const cell = lane => {
    const own = replay.byLane(event).get(lane);
    if (!own) return undefined;
    const offset = numberAt(own, 0, "i32");
    const bad = offset < 0 || offset + event.bytes > memory.bytes;
    const step = memory.element_bytes || size;
    const above = offset % step ? _("byte {offset}", { offset }) : elementName(memory, offset / step);
    const isAtomic = own.length > 4 + event.shown;
    const text = isAtomic ? `${values(own, 4)} → ${values(own, 4 + event.shown)}` : values(own, 4);
    return { above, bad, text: bad && event.op === "read" ? _("outside") : text };
  };
  return { label: `${verb(event.op)} ${memory.name}`, cell, moves: true };
}

function shuffleRow(replay, event) {
  const words = [...replay.byLane(event).values()].map(own => numberAt(own, 4, "u32"));
  const kind = ["f32", "i32", "f16", "bf16"].includes(event.kind) ? event.kind : likelyKind(words);
  const cell = lane => {
    const own = replay.byLane(event).get(lane);
    const bad = own && !numberAt(own, 2, "i16");
    return own && { above: _("lane {lane}", { lane: numberAt(own, 0, "i16") }), text: bad ? _("absent") : textAt(own, 4, kind), bad };
  };
  return { label: _("shuffle from"), cell, moves: true };
}

export function sourceTable(replay, step, thread, choose) {
  const moved = step.events.filter(event => event.op !== "set");
  const [rows, shared] = [moved.map(event => (event.op === "shuffle" ? shuffleRow : accessRow)(replay, event)), []];
  for (const variable of replay.variablesAt(step).reverse()) {
    for (const [suffix, at, size, kind] of variable.fields) {
      const cell = lane => {
        const own = variable.lanes.get(lane);
        if (!own) return undefined;
        const isPointer = kind === "pointer" && !isPoison(own, at, size);
        const text = isPointer ? pointerText(replay, numberAt(own, at, kind), variable.element) : textAt(own, at, kind);
        return { text, changed: range(Math.ceil(size / 2), at >> 1).some(i => variable.changed.has(`${lane} ${i}`)) };
      };
      const label = variable.name + suffix;
      const own = cell(thread % replay.lanes);
      const isAlone = variable.lanes.size === 1 && replay.threads > 1;
      if (variable.varies || variable.fields.length > 4 || isAlone) rows.push({ label, cell });
      else if (own) shared.push({ label, ...own });
    }
  }
  return table(_("thread"), threadColumns(replay, step), rows, shared, thread, choose);
}

function registerName(number) {
  if (number >= FIRST_SCALAR) return NAMED_SCALARS[number - FIRST_SCALAR] ?? `s${number - FIRST_SCALAR}`;
  return number < 256 ? `v${number}` : `a${number - 256}`;
}

function registersIn(text) {
  const first = { v: 0, a: 256, s: FIRST_SCALAR };
  const named = [...text.matchAll(/\b([vas])(?:(\d+)|\[(\d+):(\d+)\])/g)];
  return named.flatMap(([, file, one, low, high]) => range(one ? 1 : high - low + 1, first[file] + Number(one ?? low)));
}

// A load's registers show no value until the wave has waited for it.
export function loadsUnderWay(replay, step) {
  return range(step.loading.length / 3).map(i => {
    const [first, count, site] = step.loading.slice(3 * i);
    const names = { first: registerName(first), last: registerName(first + count - 1), load: replay.loads[site] };
    const text = count > 1 ? _("{first} to {last} by {load}", names) : _("{first} by {load}", names);
    return { registers: range(count, first), text };
  });
}

export function machineTable(replay, step, thread, choose, format) {
  const registers = replay.registersAt(step);
  const loading = new Set(loadsUnderWay(replay, step).flatMap(load => load.registers));
  const before = step.position ? replay.registersAt(step.track[step.position - 1]) : new Map();
  const [rows, shared] = [[], []];
  for (const number of new Set([...registersIn(replay.places[step.place].text), ...registers.keys()])) {
    const bytes = registers.get(number);
    const words = range((bytes?.length ?? 0) / 4).map(lane => numberAt(bytes, 4 * lane, "u32"));
    const isMask = /^(vcc|exec)/.test(registerName(number));
    const kind = isMask ? "hex" : format === "auto" ? likelyKind(words) : format;
    const cell = lane => {
      const old = before.get(number);
      const changed = bytes && (!old || numberAt(old, 4 * lane, "u32") !== words[lane]);
      return { text: loading.has(number) ? _("loading") : bytes ? textAt(bytes, 4 * lane, kind) : _("unset"), changed };
    };
    if (number < FIRST_SCALAR) rows.push({ label: registerName(number), cell });
    else if (!registerName(number).startsWith("exec")) shared.push({ label: registerName(number), ...cell(0) });
  }
  return table(_("thread"), threadColumns(replay, step), rows, shared, thread, choose);
}

// A step's accesses and then its variables, the newest first: { label, block, mask, text(index) }.
export function blocksAt(replay, step) {
  const textOf = block => i => {
    const value = replay.element(block, i);
    return block.into ? `&${block.into}[${value}]` : numberText(value, block.kind);
  };
  const accesses = step.events.map(event => {
    const [pointers, mask, block] = [event.pointers, event.mask, event.values].map(number => replay.values[number]);
    const isBad = i => replay.element(mask, i) && !(replay.element(pointers, i) >= 0 && replay.element(pointers, i) < pointers.extent);
    const hasFailed = event.op !== "store" && range(replay.length(pointers)).some(isBad);
    const above = i => textOf(pointers)(i).replace("&", "");
    const text = i => (!replay.element(mask, i) ? _("masked") : isBad(i) ? _("outside") : hasFailed ? "" : textOf(block)(i));
    return { label: `${verb(event.op)} ${pointers.into ?? ""}`, block: hasFailed ? pointers : block, mask, text, above, isBad, moves: true };
  });
  const before = step.track[step.position - 1]?.variables ?? {};
  const variables = Object.entries(step.variables ?? {}).reverse().map(([label, number]) => {
    const block = replay.values[number];
    return { label, block, text: block.text ? () => block.text : textOf(block), changed: before[label] !== number };
  });
  return [...accesses, ...variables.filter(each => each.changed), ...variables.filter(each => !each.changed)];
}

export const isBlock = (replay, { block, moves }) => !block.text && (moves || replay.length(block) > 1);

// The columns are part of the chosen element's row in the block that is `shown`. Other blocks are broadcast to it.
export function tritonTable(replay, listed, shown, element, choose) {
  const shape = shown?.block.kept ?? [1];
  const width = shape.at(-1) ?? 1;
  const [row, column] = [Math.floor(element / width), element % width];
  const first = Math.max(Math.min(column - TRITON_COLUMNS / 2, width - TRITON_COLUMNS), 0);
  const columns = range(Math.min(width, TRITON_COLUMNS), first).map(at => ({
    number: row * width + at, at, text: shape.length > 1 ? `${row}, ${at}` : String(at),
  }));
  const rows = listed.filter(each => isBlock(replay, each)).map(({ label, block, mask, text, above, isBad, changed, moves }) => {
    const ownWidth = block.kept.at(-1) ?? 1;
    const ownRows = replay.length(block) / ownWidth;
    const cell = (place, { at }) => {
      const [r, c] = [ownRows > 1 ? row : 0, ownWidth > 1 ? at : 0];
      const i = r * ownWidth + c;
      if (r >= ownRows || c >= ownWidth) return undefined;
      return { text: text(i), above: above?.(i), bad: isBad?.(i), off: mask && !replay.element(mask, i), changed };
    };
    return { label: moves ? label : `${label} (${block.shape.join(" x ")})`, cell, moves };
  });
  const shared = listed.filter(each => !isBlock(replay, each)).map(each => ({ ...each, text: each.text(0) }));
  return table(_("element"), columns, rows, shared, element, choose);
}
