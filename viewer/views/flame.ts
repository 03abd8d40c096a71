// The flame graph, drawn on a canvas.
import { data } from '../data';
import { amount, labelOf, nameOf, percent, placeOf, withoutNamespaces } from '../format';
import type { Box, Graph } from '../model/graph';
import { currentGraph, currentMeasure } from '../model/measures';
import { change, numbersIn, searchTest, state } from '../state';
import { boxColor, hasTiers, mutedFill, swatch, themed, tierColor } from '../widgets/colors';
import { type Child, h, prepare, refill } from '../widgets/dom';
import { hideTooltip, showTooltip } from '../widgets/tooltip';

const ROW = 19;
const LEAST_WIDTH = 0.6;
/** So many rows below the window are laid out too, for the scroll bar to have somewhere to go. */
const ROWS_AHEAD = 12;

interface Placed {
  box: Box;
  parent?: Placed;
  depth: number;
  x: number;
  width: number;
  /** Where the children are that are too narrow to draw. */
  rest?: [from: number, to: number];
}

const pathOf = ({ box, parent }: Placed): number[] => (parent ? [...pathOf(parent), box.fn] : []);

/** The boxes along `path`, for as far as it still leads somewhere. */
function follow(root: Box, path: number[]): Box[] {
  const boxes = [root];
  for (const fn of path) {
    const next = boxes[boxes.length - 1].children.find((child) => child.fn === fn);
    if (!next) break;
    boxes.push(next);
  }
  return boxes;
}

/** The last of `zoomed` fills the width. */
function layOut(zoomed: Box[], width: number, maxDepth: number): Placed[][] {
  const rows: Placed[][] = [];
  for (const box of zoomed) rows.push([{ box, parent: rows.at(-1)?.[0], depth: rows.length, x: 0, width }]);
  const scale = width / zoomed[zoomed.length - 1].value;
  while (rows.length <= maxDepth) {
    const row: Placed[] = [];
    for (const parent of rows[rows.length - 1]) {
      let { x } = parent;
      for (const box of parent.box.children) {
        const width = box.value * scale;
        if (width >= LEAST_WIDTH) row.push({ box, parent, depth: rows.length, x, width });
        else (parent.rest ??= [x, x])[1] += width;
        x += width;
      }
    }
    if (row.length === 0) break;
    rows.push(row);
  }
  return rows;
}

export class Flame {
  readonly #canvas = h('canvas');
  readonly #sheet = h('div', {}, this.#canvas);
  readonly #window = h('div', { class: 'flames', tabindex: 0, role: 'application', 'aria-label': 'Flame graph' }, this.#sheet);
  readonly #status = h('span', { role: 'status' });
  readonly #legend = h('span', { class: 'legend' });
  readonly element = h('div', { class: 'flame' }, this.#window, h('footer', {}, this.#status, this.#legend));

  #graph!: Graph;
  #root?: Box;
  #rows: Placed[][] = [];
  #zoomDepth = 0;
  #matches?: boolean[];
  /** The path of the box that the keyboard is on. */
  #cursor: number[] = [];

  constructor() {
    const canvas = this.#canvas;
    canvas.onmousemove = (event) => {
      const placed = this.#at(event);
      canvas.style.cursor = placed ? 'pointer' : '';
      if (placed) showTooltip(event, this.#describe(placed));
      else hideTooltip();
    };
    canvas.onmouseleave = hideTooltip;
    canvas.onclick = (event) => {
      const placed = this.#at(event);
      if (placed) this.#zoomTo(pathOf(placed));
    };
    this.#window.onkeydown = (event) => this.#onKey(event);
    this.#window.onscroll = () => this.#draw();
    new ResizeObserver(() => this.#draw()).observe(this.#window);
  }

  /** Call once the element is in the page. */
  update(): void {
    this.#graph = currentGraph();
    const root = this.#graph.root(state.inverted);
    if (root !== this.#root) this.#cursor = numbersIn(state.zoom);
    this.#root = root;
    const matches = searchTest();
    this.#matches = state.search === '' ? undefined : data.functions.map(({ name }, fn) => matches(name) || matches(placeOf(fn)));
    this.#draw();
    this.#explain();
  }

  focus(): void {
    this.#window.focus();
  }

  #zoomTo(path: number[]): void {
    this.#cursor = path;
    hideTooltip();
    change({ zoom: path.join('.') });
  }

  #at({ offsetX, offsetY }: MouseEvent): Placed | undefined {
    return this.#rows[Math.floor((offsetY + this.#window.scrollTop) / ROW)]?.find(({ x, width }) => offsetX >= x && offsetX < x + width);
  }

  /** The box of the cursor, or else the nearest above it that is shown. */
  #current(): Placed {
    let [placed] = this.#rows[0];
    for (const fn of this.#cursor) {
      const next = this.#rows[placed.depth + 1]?.find(({ box, parent }) => parent === placed && box.fn === fn);
      if (!next) break;
      placed = next;
    }
    return placed;
  }

  #onKey(event: KeyboardEvent): void {
    if (event.ctrlKey || event.metaKey || event.altKey || this.#rows.length === 0) return;
    const current = this.#current();
    const row = this.#rows[current.depth];
    const moves: Record<string, Placed | undefined> = {
      ArrowUp: current.parent,
      ArrowDown: this.#rows[current.depth + 1]?.find(({ parent }) => parent === current),
      ArrowLeft: row[row.indexOf(current) - 1],
      ArrowRight: row[row.indexOf(current) + 1],
    };
    if (event.key in moves) {
      const next = moves[event.key] ?? current;
      this.#cursor = pathOf(next);
      const { scrollTop, clientHeight } = this.#window;
      this.#window.scrollTop = Math.max(Math.min(scrollTop, next.depth * ROW), (next.depth + 1) * ROW - clientHeight);
      this.#draw();
    } else if (event.key === 'Enter') {
      this.#zoomTo(pathOf(current));
    } else if (event.key === 'Backspace') {
      this.#zoomTo(numbersIn(state.zoom).slice(0, -1));
    } else if (event.key === 'f') {
      this.#showInTable(current.box.fn);
    } else {
      return;
    }
    event.preventDefault();
  }

  #showInTable(fn: number): void {
    if (fn >= 0 && !data.functions[fn].isType) change({ view: 'functions', row: String(fn), sort: '', search: '' });
  }

  #share(value: number): string {
    return `${amount(value, this.#graph.unit)}, ${percent(value, this.#graph.total)}`;
  }

  #amountOf(box: Box): string {
    return `${box.isEstimate ? 'about ' : ''}${this.#share(box.value)}`;
  }

  #describe({ box }: Placed): Child {
    const self = box.value - box.children.reduce((sum, child) => sum + child.value, 0);
    return [
      h('b', {}, nameOf(box.fn)),
      h('small', {}, placeOf(box.fn)),
      h('span', {}, this.#amountOf(box), !state.inverted && box.fn >= 0 && currentMeasure().id !== 'calls' && ` · self ${this.#share(Math.max(self, 0))}`),
      hasTiers() && h('span', { class: 'legend' }, box.tiers.map(([tier, value]) => swatch(tierColor(tier), `${data.tiers[tier].name} ${percent(value, box.value)}`))),
    ];
  }

  #explain(): void {
    const isCalls = currentMeasure().id === 'calls';
    const shown = new Set(this.#rows.flat().flatMap(({ box, width }) => (width > 4 ? (box.tiers[0]?.slice(0, 1) ?? []) : [])));
    refill(
      this.#legend,
      this.#matches && h('b', {}, `Matches: ${this.#share(this.#graph.covered(this.#matches))}${isCalls ? ' in self time' : ''}`),
      isCalls && h('span', {}, 'Past a function with several callers, paths and widths come from samples'),
      hasTiers() && [...shown].map((tier) => swatch(tierColor(tier), data.tiers[tier].name)),
    );
  }

  #draw(): void {
    const { clientWidth: width, clientHeight: height, scrollTop } = this.#window;
    if (!this.#root || width === 0) return;
    const zoomed = follow(this.#root, numbersIn(state.zoom));
    const last = Math.ceil((scrollTop + height) / ROW);
    this.#zoomDepth = zoomed.length - 1;
    this.#rows = this.#root.value > 0 ? layOut(zoomed, width, Math.max(last, zoomed.length) + ROWS_AHEAD) : [];
    this.#sheet.style.height = `${Math.max((this.#rows.length + 1) * ROW, height)}px`;

    const context = prepare(this.#canvas, width, height);
    if (this.#rows.length === 0) return refill(this.#status, 'Nothing in this selection.');
    context.translate(0, -scrollTop);
    context.font = `12px ${themed('code')}`;
    context.textBaseline = 'middle';
    const letter = context.measureText('m').width;
    const [ink, faint] = [themed('text'), themed('faint')];
    for (const placed of this.#rows.slice(Math.floor(scrollTop / ROW), last + 1).flat()) {
      const { box, x, depth } = placed;
      context.fillStyle = mutedFill();
      if (placed.rest) context.fillRect(placed.rest[0], (depth + 1) * ROW, placed.rest[1] - placed.rest[0], ROW - 1);
      const isMuted = this.#matches ? !this.#matches[box.fn] : depth < this.#zoomDepth;
      context.fillStyle = isMuted ? mutedFill() : boxColor(box);
      context.fillRect(x, depth * ROW, placed.width > 2.5 ? placed.width - 1 : placed.width, ROW - 1);
      const room = Math.floor((placed.width - 7) / letter);
      if (room < 3) continue;
      const label = withoutNamespaces(labelOf(box.fn), room);
      context.fillStyle = isMuted ? faint : ink;
      context.fillText(label.length > room ? `${label.slice(0, room - 1)}…` : label, x + 4, depth * ROW + ROW / 2, placed.width - 6);
    }

    const { box, x, depth, width: extent } = this.#current();
    context.strokeStyle = ink;
    context.lineWidth = 1.5;
    if (depth > 0) context.strokeRect(x + 0.75, depth * ROW + 0.5, Math.max(extent - 2.5, 1), ROW - 2);
    const name = box.fn < 0 ? 'all' : h('button', { class: 'link', title: 'Callers, callees and source (F)', onclick: () => this.#showInTable(box.fn) }, nameOf(box.fn));
    refill(this.#status, name, `: ${this.#amountOf(box)} `, h('small', {}, placeOf(box.fn)));
  }
}
