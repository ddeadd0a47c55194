// The element <gpulab-debugger>: its controls, its keys, and which panes it shows.
import { _, classes, html, indexText, range, useWords } from "./elements.js";
import { blockPicture, codeListing, laneStrip, ldsPicture, sourceListing } from "./pictures.js";
import { Replay } from "./replay.js";
import { STYLE } from "./style.js";
import { blocksAt, isBlock, loadsUnderWay, machineTable, sourceTable, tritonTable } from "./tables.js";

const formats = () => ({ auto: _("guess each type"), i32: _("integers"), f32: _("floats"), hex: _("hexadecimal") });

async function unpacked(text) {
  const bytes = Uint8Array.from(atob(text), character => character.charCodeAt(0));
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).json();
}

function centre(box, item, axis) {
  if (!item) return;
  const [scroll, start, size, room] = axis === "x" ? ["scrollLeft", "offsetLeft", "offsetWidth", "clientWidth"] : ["scrollTop", "offsetTop", "offsetHeight", "clientHeight"];
  const margin = box[room] / 4;
  const isWellInside = item[start] - box[scroll] > margin && item[start] + item[size] - box[scroll] < box[room] - margin / 2;
  if (!isWellInside) box[scroll] = item[start] - (box[room] - item[size]) / 2;
}

class Debugger extends HTMLElement {
  connectedCallback() {
    if (this.shadowRoot) return;
    this.attachShadow({ mode: "open" });
    this.tabIndex = 0;
    this.setAttribute("data-lm-suppress-shortcuts", "true"); // or JupyterLab would take the keys for itself
    this.addEventListener("keydown", event => this.press(event));
    this.addEventListener("mousedown", event => event.stopPropagation()); // likewise the focus
    unpacked(this.dataset.recording).then(data => this.open(data)).catch(error => this.shadowRoot.append(`This recording cannot be shown: ${error}`));
  }

  open(data) {
    useWords(data.words);
    Object.assign(this, { data, views: data.views.map(view => new Replay(view)), isPaired: false, format: "auto", shown: null });
    this.view = this.views[data.start];
    this.thread = data.thread;
    this.step = (this.view.trackOf(this.view.steps[0].block, this.thread) ?? this.view.steps)[0];
    this.slider = html("input", { type: "range", min: 0, "aria-label": "step", oninput: () => this.goTo(this.step.track[this.slider.value]) });
    this.parts = Object.fromEntries(["message", "moves", "choices", "top", "panes", "keys"].map(name => [name, html("div", { class: name })]));
    const { message, moves, choices, top, panes, keys } = this.parts;
    moves.className = choices.className = "bar";
    const frame = html("div", { class: "frame", role: "group", "aria-label": `Debugger: ${data.title}` });
    frame.append(message, html("div", { class: "bar" }, moves, this.slider, choices), top, panes, keys);
    this.shadowRoot.append(html("style", {}, STYLE), frame);
    this.view.spots.length ? this.toSpot(0) : this.goTo(this.step);
    // A notebook may lay it out later, or move it, which loses what was scrolled to.
    new ResizeObserver(() => this.scrollAll()).observe(this);
  }

  // ---- Moving

  goTo(step, thread = this.thread) {
    const { kind, lanes } = this.view;
    if (step !== this.step) this.shown = this.cameFrom = null;
    this.step = step;
    this.thread = kind === "triton" ? thread : Math.min(step.wave * lanes + (thread % lanes), this.view.threads - 1);
    this.draw();
  }

  move(count) {
    const { track, position } = this.step;
    this.goTo(track[Math.max(Math.min(position + count, track.length - 1), 0)]);
  }

  visit(isWanted) {
    const { track, position } = this.step;
    const next = [...track.slice(position + 1), ...track].find(isWanted);
    if (next) this.goTo(next);
  }

  choose(thread) {
    const { view, step } = this;
    const track = thread >= 0 && (view.kind === "triton" || thread < view.threads) && view.trackOf(step.block, thread);
    if (track) this.goTo(track === step.track ? step : view.like(step, view, thread), thread);
  }

  toTrack(track) {
    if (!track) return;
    const { view } = this;
    const thread = view.kind === "triton" ? this.thread : track[0].wave * view.lanes + (this.thread % view.lanes);
    this.goTo(view.like({ ...this.step, block: track[0].block }, view, thread), thread);
  }

  toSpot(number) {
    const spot = this.view.spots[number];
    if (spot?.step) this.goTo(spot.step, spot.thread);
  }

  other(kind, lanes) {
    return this.views.find(view => view.kind === kind && view.lanes === lanes);
  }

  get twin() {
    return this.other(this.view.kind, 96 - this.view.lanes);
  }

  // The step of another view that goes with the present one.
  counterpart(view) {
    if (this.cameFrom?.view === view) return this.cameFrom.step;
    const [here, there] = [this.view.spots[0], view.spots[0]];
    return here?.step === this.step && there?.thread === this.thread ? there.step : view.like(this.step, this.view, this.thread);
  }

  switchTo(view) {
    if (!view || view === this.view) return;
    const [cameFrom, step] = [{ view: this.view, step: this.step }, this.counterpart(view)];
    Object.assign(this, { view, step, cameFrom, shown: null });
    this.goTo(step);
  }

  press(event) {
    const control = event.composedPath()[0].tagName;
    if (!this.view || event.ctrlKey || event.metaKey || event.altKey || (control === "SELECT" && event.key.length > 1)) return;
    const { view, step } = this;
    const [far, tracks] = [event.shiftKey ? 10 : 1, [...view.tracks.values()]];
    const action = {
      ArrowRight: () => this.move(far), ArrowLeft: () => this.move(-far), Home: () => this.move(-Infinity), End: () => this.move(Infinity),
      ArrowDown: () => this.choose(this.thread + far), ArrowUp: () => this.choose(this.thread - far),
      PageDown: () => this.toTrack(tracks[tracks.indexOf(step.track) + 1]), PageUp: () => this.toTrack(tracks[tracks.indexOf(step.track) - 1]),
      n: () => this.visit(each => each.line === step.line && each.file === step.file),
      s: () => this.toSpot(0), o: () => this.toSpot(1), w: () => this.switchTo(this.twin),
      m: () => this.switchTo(this.other(view.kind === "source" ? "machine" : "source", view.lanes)),
      b: () => this.change({ isPaired: !this.isPaired }),
      p: () => this.change({ shown: this.pictures[(this.pictures.indexOf(this.pictured) + 1) % this.pictures.length] }),
    }[event.key.length > 1 ? event.key : event.key.toLowerCase()];
    if (control === "BUTTON" && (event.key === "Enter" || event.key === " ")) event.stopPropagation();
    if (!action) return;
    event.preventDefault();
    event.stopPropagation();
    action();
  }

  change(state) {
    Object.assign(this, state);
    this.draw();
  }

  // ---- Drawing

  button(label, action, properties = {}) {
    return html("button", { onclick: action, "data-name": label, ...properties }, label);
  }

  select(name, options, value, action) {
    const listed = options.map(([own, text]) => html("option", { value: own, selected: own === value }, text));
    return html("select", { "aria-label": name, "data-name": name, onchange: event => action(event.target.value) }, listed);
  }

  draw() {
    useWords(this.data.words);
    const focused = this.shadowRoot.activeElement?.dataset.name;
    const scrolls = this.scrollers().map(box => [box.scrollLeft, box.scrollTop]);
    const fill = (name, ...children) => this.parts[name].replaceChildren(...html("div", {}, children).childNodes);
    const panes = this.isPaired && this.twin ? [this.view, this.twin].sort((a, b) => a.lanes - b.lanes) : [this.view];
    Object.assign(this.slider, { max: this.step.track.length - 1 }).value = this.step.position;
    this.parts.message.className = classes({ message: true, bad: this.view.symptom });
    fill("message", this.message());
    fill("moves", this.moves());
    fill("choices", this.choices());
    fill("top", this.source(), this.beside());
    fill("panes", panes.map(view => this.pane(view, view === this.view ? this.step : this.counterpart(view))));
    fill("keys", this.keys());
    for (const [i, box] of this.scrollers().entries()) {
      const [left, top] = scrolls[i] ?? [0, 0];
      if (top && box.matches(".table")) {
        box.scrollTop = 1;
        box.dispatchEvent(new Event("scroll")); // so that it has all its rows
      }
      box.scrollTo(left, top);
    }
    this.scrollAll();
    if (focused) ([...this.shadowRoot.querySelectorAll("[data-name]:enabled")].find(each => each.dataset.name === focused) ?? this).focus({ preventScroll: true });
  }

  scrollers() {
    return [...this.shadowRoot.querySelectorAll(".listing, .table")];
  }

  scrollAll() {
    for (const box of this.scrollers()) {
      centre(box, box.querySelector(".present"), "y");
      centre(box, box.querySelector("th.chosen"), "x");
    }
  }

  message() {
    const { view, data } = this;
    const [, skipped, kept, taken] = view.cuts.find(([block]) => block === this.step.block);
    const whose = { source: _("this block's"), machine: _("this wave's"), triton: _("this program's") }[view.kind];
    const cut = kept < taken && _("The recording is cut: it holds steps {first} to {last} of {whose} {taken}.", { first: skipped + 1, last: skipped + kept, whose, taken });
    const elsewhere = this.views.find(other => other.symptom && other.kind === view.kind) ?? this.views.find(other => other.symptom);
    const text = view.symptom?.text ?? (elsewhere ? _("Nothing is found on the {device}.", view) : "");
    const lost = view.symptom?.at && !view.spots.length ? _("That place is not in this recording.") : view.spots[1] && !view.spots[1].step && _("The other thread's part is not in this recording.");
    return [html("b", {}, `${data.title}.`), [text, lost, cut, ...data.remarks].filter(Boolean).map(each => ` ${each}`)];
  }

  moves() {
    const { track, position } = this.step;
    const [isFirst, isLast] = [position === 0, position === track.length - 1];
    const spots = this.view.spots.map((spot, i) => {
      const isThere = spot.step === this.step && spot.thread === this.thread;
      const name = !i ? _("Symptom") : this.view.symptom.memory ? _("Other access") : _("Other thread");
      return spot.step && this.button(name, () => this.toSpot(i), { "aria-pressed": String(isThere) });
    });
    return [
      this.button("◀", () => this.move(-1), { disabled: isFirst, "aria-label": _("step back") }),
      this.button("▶", () => this.move(1), { disabled: isLast, "aria-label": _("step forward") }),
      spots,
      html("span", { class: "position", "aria-live": "polite" }, _("{step} of {steps}", { step: position + 1, steps: track.length })),
    ];
  }

  waves() {
    const { view, step } = this;
    const tracks = [...view.tracks.values()];
    const name = ([{ block, wave }]) => (view.kind === "triton" ? _("program {index}", { index: indexText(block, view.grid) }) : _("block {index}, wave {wave}", { index: indexText(block, view.grid), wave }));
    return this.select("wave", tracks.map((each, i) => [i, name(each)]), tracks.indexOf(step.track), i => this.toTrack(tracks[i]));
  }

  choices() {
    const { view } = this;
    if (view.kind === "triton") return [];
    const tab = (label, other) => this.button(label, () => this.switchTo(other), { "aria-pressed": String(other === view), disabled: !other });
    return [
      tab(_("Source"), this.other("source", view.lanes)), tab(_("Machine code"), this.other("machine", view.lanes)),
      [32, 64].map(lanes => tab(_("{lanes} lanes", { lanes }), this.other(view.kind, lanes))),
      this.button(_("Both"), () => this.change({ isPaired: !this.isPaired }), { "aria-pressed": String(this.isPaired), disabled: !this.twin }),
    ];
  }

  source() {
    const { step, view } = this;
    const known = step.track.slice(0, step.position + 1).findLast(each => each.line) ?? step.track.find(each => each.line) ?? step;
    const marks = new Map();
    const mark = (at, name) => at?.line && at.file === known.file && marks.set(at.line, `${marks.get(at.line) ?? ""} ${name}`);
    view.spots.forEach(spot => mark(spot.step, view.spots[1] && view.spots.some(each => each.step === step) ? "symptom other" : "symptom"));
    mark(known, "present");
    const source = this.data.sources[known.file] ?? { name: "", text: "" };
    return sourceListing(source, marks, known.line, line => this.visit(each => each.line === line && each.file === known.file));
  }

  // The machine code, or else a picture: the one that was asked for, or of what the step touched.
  beside() {
    const { view, step } = this;
    this.pictures = [];
    if (view.kind === "machine") return codeListing(view, step, place => this.visit(each => each.place === place));
    const tabs = label => this.pictures.map(each => this.button(label(each), () => this.change({ shown: each }), { "aria-pressed": String(each === this.pictured) }));
    if (view.kind === "triton") {
      this.pictures = (step.listed ??= blocksAt(view, step)).filter(each => isBlock(view, each));
      const isAbout = each => view.spots.some(spot => spot.step === step) && each.moves && each.label.endsWith(` ${view.symptom.memory?.[0]}`);
      this.pictured = this.shown ?? this.pictures.findLast(isAbout) ?? this.pictures[0];
      if (!this.pictured) return html("div", { class: "picture" });
      this.thread = Math.min(this.thread, view.length(this.pictured.block) - 1);
      return blockPicture(view, this.pictured, this.thread, tabs(each => each.label), element => this.choose(element));
    }
    this.pictures = range(view.memories.length).filter(number => view.memories[number].lds);
    const touched = step.track.slice(0, step.position + 1).flatMap(each => each.events).findLast(event => this.pictures.includes(event.memory));
    this.pictured = this.shown ?? touched?.memory ?? this.pictures[0];
    return this.pictures.length > 0 && ldsPicture(view, step, this.thread, this.pictured, tabs(number => view.memories[number].name));
  }

  pane(view, step) {
    const choose = thread => {
      this.switchTo(view);
      this.choose(thread);
    };
    const kernel = view.launch[1] > 1 ? _("{kernel}, launch {number}", { kernel: view.kernel, number: view.launch[0] }) : view.kernel;
    const where = view.kind === "triton" ? _("{kernel}, on {device}", { kernel, device: view.device }) : _("{kernel}, on the {device}", { kernel, device: view.device });
    const heading = (...facts) => html("div", { class: "heading" }, view === this.view && this.waves(), " ", facts, html("span", { class: "dim" }, ` ${where}`));
    if (view.kind === "triton") return html("div", { class: "pane" }, heading(), tritonTable(view, step.listed, this.pictured, this.thread, choose));
    const counts = { active: view.activeLanes(step).length, lanes: view.lanes, line: step.line };
    const active = html("b", {}, this.isPaired && step.line ? _("{active} of {lanes} lanes active at line {line}.", counts) : _("{active} of {lanes} lanes active.", counts));
    const parts = [heading(active), laneStrip(view, step, this.thread, choose)];
    if (view.kind === "machine") {
      const exec = step.lanes.match(/../g).slice(0, view.lanes / 8).reverse().join("");
      const loads = loadsUnderWay(view, step).map(load => load.text);
      const format = view === this.view && this.select("registers", Object.entries(formats()), this.format, value => this.change({ format: value }));
      parts[0] = heading(active, ` exec = 0x${exec}.`);
      parts.push(html("div", { class: "heading loads", title: loads.join("\n") }, format, " ", loads.length ? _("Loads under way: {loads}.", { loads: loads.join(", ") }) : _("Loads under way: none.")));
    }
    parts.push((view.kind === "machine" ? machineTable : sourceTable)(view, step, this.thread, choose, this.format));
    return html("div", { class: classes({ pane: true, follows: view !== this.view }) }, parts);
  }

  keys() {
    const isTriton = this.view.kind === "triton";
    const keys = [
      ["← →", _("step")], ["↑ ↓", isTriton ? _("element") : _("thread")], ["PgUp PgDn", isTriton ? _("program") : "wave"], ["N", _("next visit to this line")],
      this.view.spots[0] && ["S", _("symptom")], this.view.spots[1] && ["O", _("other")], this.pictures.length > 1 && ["P", _("picture")],
      ...(isTriton ? [] : [["M", _("machine code")], ["W", _("wave size")], ["B", _("both")]]),
    ];
    return keys.filter(Boolean).map(([key, meaning]) => [html("kbd", {}, key), ` ${meaning}\u2003`]);
  }
}

if (!customElements.get("gpulab-debugger")) customElements.define("gpulab-debugger", Debugger);
