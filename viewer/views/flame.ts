// The flame graph and the flame chart, drawn on a canvas.
import { labelOf, nameOf, placeOf, withoutNamespaces } from '../format';
import { type Box, type Flames, follow } from '../model/graph';
import { currentMeasure } from '../model/measures';
import { type Found, found, hiddenMatches, largestMatches, MAX_MATCHES } from '../model/search';
import { change, numbersIn, state } from '../state';
import { ticks } from '../widgets/axis';
import { mutedFill, themed } from '../widgets/colors';
import { h, link, prepare, refill } from '../widgets/dom';
import { hideTooltip, showTooltip } from '../widgets/tooltip';
import { extentOf, Layout, pathOf, type Placed } from './flame_layout';
import { amountText, colorOf, describe, legendOf, remarkOn, shareText } from './flame_text';
import { nativeHint, showFunction } from './links';

const ROW = 19;
/** The rows below the window are laid out in slices of so many milliseconds. */
const SLICE = 12;
/** A match that would be narrower is zoomed to. */
const MATCH_WIDTH = 60;

export interface FlameSource {
  title: string;
  /** The keys of the state that hold its zoom and its chosen box. */
  zoom: 'zoom' | 'chartZoom';
  box: 'box' | 'chartBox';
  flames(): Flames;
}

export class Flame {
  readonly #canvas = h('canvas');
  readonly #sheet = h('div', {}, this.#canvas);
  readonly #axis = h('div', { class: 'axis' });
  readonly #window = h('div', { class: 'flames', tabindex: 0, role: 'application' }, this.#sheet);
  readonly #status = h('span', { role: 'status' });
  readonly #legend = h('span', { class: 'legend' });
  readonly #matchBar = h('div', { class: 'matches' });
  readonly #element = h('div', { class: 'flame' }, this.#matchBar, this.#axis, this.#window, h('footer', {}, this.#status, this.#legend));

  #flames!: Flames;
  #layout?: Layout;
  #timer = 0;
  /** The chosen box when it was last scrolled to. */
  #revealed?: [chosen: Box, zoomed: Box];
  #matches?: { root: Box; of: Found; paths: Box[][] };

  constructor(private readonly source: FlameSource) {
    const canvas = this.#canvas;
    canvas.onmousemove = (event) => {
      const placed = this.#at(event);
      canvas.style.cursor = placed ? 'pointer' : '';
      if (placed) showTooltip(event, describe(this.#flames, placed));
      else hideTooltip();
    };
    canvas.onmouseleave = hideTooltip;
    canvas.onclick = (event) => {
      const placed = this.#at(event);
      if (placed) this.#go(pathOf(placed));
    };
    this.#window.ariaLabel = source.title;
    this.#window.onkeydown = (event) => this.#onKey(event);
    this.#window.onscroll = () => this.#draw();
    new ResizeObserver(() => this.#element.isConnected && this.update()).observe(this.#window);
  }

  /** Call update() once the result is in the page. */
  render(): HTMLElement {
    // An element loses its scroll position when it leaves the page.
    if (!this.#element.isConnected) this.#revealed = undefined;
    return this.#element;
  }

  update(): void {
    this.#flames = this.source.flames();
    const zoomed = follow(this.#flames.root(state.inverted), numbersIn(state[this.source.zoom]));
    const width = this.#window.clientWidth;
    const last = zoomed[zoomed.length - 1];
    if (width === 0 || last.value === 0) this.#layout = undefined;
    else if (this.#layout?.width !== width || this.#layout.zoomed.at(-1) !== last) this.#layout = new Layout(zoomed, width);
    this.#axis.hidden = !this.#layout || !last.span;
    if (this.#layout && last.span) refill(this.#axis, ticks(...last.span, width));
    this.#explainMatches();
    this.#reveal();
    this.#draw();
    this.#explain();
    this.#finishLayout();
  }

  /** Goes to the next match, or with -1 to the one before. They come in the order of their sizes. */
  showMatch(step: 1 | -1): void {
    const [root, of] = [this.#flames.root(state.inverted), found()];
    if (!of || !this.#layout) return;
    if (this.#matches?.root !== root || this.#matches.of !== of) this.#matches = { root, of, paths: largestMatches(root, of.functions) };
    const { paths } = this.#matches;
    if (paths.length === 0) {
      if (hiddenMatches(() => false) === 0) return;
      change({ native: true });
      return this.showMatch(step);
    }
    const index = this.#matchIndex();
    const path = paths.at(index < 0 ? Math.min(step, 0) : (index + step) % paths.length) as Box[];
    const widest = (extentOf(path[path.length - 1]) * Math.max(this.#layout.width, MATCH_WIDTH)) / MATCH_WIDTH;
    const keys = path.slice(1).map(({ key }) => key);
    this.#go(keys.slice(0, path.findIndex((box) => extentOf(box) <= widest)), keys, index >= 0);
  }

  #matchIndex(): number {
    const { box } = this.#chosen() ?? {};
    return this.#matches && this.#matches.of === found() ? this.#matches.paths.findIndex((path) => path.at(-1) === box) : -1;
  }

  #go(zoom: number[], chosen = zoom, isSmall = false): void {
    const [zoomText, chosenText] = [zoom, chosen].map((path) => path.join('.'));
    // The root's path is empty, and so is the state for a choice that is the zoomed box.
    change({ [this.source.zoom]: zoomText, [this.source.box]: chosenText === zoomText ? '' : chosenText || 'root' }, isSmall);
  }

  #chosen(): Placed | undefined {
    return this.#layout?.find(numbersIn(state[this.source.box] || state[this.source.zoom]));
  }

  #at({ offsetX, offsetY }: MouseEvent): Placed | undefined {
    return this.#layout?.rows[Math.floor((offsetY + this.#window.scrollTop) / ROW)]?.find(({ x, width }) => offsetX >= x && offsetX < x + width);
  }

  #onKey(event: KeyboardEvent): void {
    const current = this.#chosen();
    if (event.ctrlKey || event.metaKey || event.altKey || !current || !this.#layout) return;
    const { rows, zoomed } = this.#layout;
    const row = rows[current.depth];
    const zoom = zoomed.slice(1).map(({ key }) => key);
    const move = (next?: Placed) => next && this.#go(zoom, pathOf(next), true);
    const actions: Record<string, () => unknown> = {
      arrowup: () => move(current.parent),
      arrowdown: () => move(rows[current.depth + 1]?.find(({ parent }) => parent === current)),
      arrowleft: () => move(row[row.indexOf(current) - 1]),
      arrowright: () => move(row[row.indexOf(current) + 1]),
      enter: () => this.#go(pathOf(current)),
      backspace: () => this.#go(zoom.slice(0, -1)),
      f: () => current.box.fn >= 0 && showFunction(current.box.fn, currentMeasure().id),
      g: () => this.showMatch(event.shiftKey ? -1 : 1),
    };
    const key = event.key.toLowerCase();
    if (!Object.hasOwn(actions, key)) return;
    event.preventDefault();
    actions[key]();
  }

  #fitSheet(): void {
    this.#sheet.style.height = `${Math.max(((this.#layout?.rows.length ?? 0) + 1) * ROW, this.#window.clientHeight)}px`;
  }

  #finishLayout(): void {
    clearTimeout(this.#timer);
    if (!this.#layout || !this.#element.isConnected) return;
    this.#layout.extend(0, SLICE);
    this.#fitSheet();
    if (!this.#layout.isComplete) this.#timer = setTimeout(() => this.#finishLayout());
  }

  /** Scrolls to the chosen box if that is new: by a row for a step, and otherwise so that its callees show too. */
  #reveal(): void {
    const chosen = this.#chosen();
    const zoomed = this.#layout?.zoomed.at(-1);
    if (!chosen || !zoomed || (this.#revealed?.[0] === chosen.box && this.#revealed[1] === zoomed)) return;
    const isZoomedTo = chosen.box === zoomed && this.#revealed?.[1] !== zoomed;
    this.#revealed = [chosen.box, zoomed];
    const { scrollTop, clientHeight } = this.#window;
    this.#layout?.extend(chosen.depth + clientHeight / ROW);
    this.#fitSheet();
    const nearest = Math.max(Math.min(scrollTop, chosen.depth * ROW), (chosen.depth + 1) * ROW - clientHeight);
    const hidesCallees = isZoomedTo && chosen.depth * ROW > scrollTop + clientHeight / 2;
    this.#window.scrollTop = Math.abs(nearest - scrollTop) <= ROW && !hidesCallees ? nearest : chosen.depth * ROW - clientHeight / 4;
  }

  #explainMatches(): void {
    const matches = found();
    this.#matchBar.hidden = !matches;
    if (!matches) return;
    const covered = this.#flames.covered(matches.functions);
    const [index, paths] = [this.#matchIndex(), this.#matches?.paths.length];
    const step = (label: string, by: 1 | -1, keys: string) => h('button', { 'data-key': label, title: keys, onclick: () => this.showMatch(by) }, label);
    refill(
      this.#matchBar,
      h('b', {}, covered > 0 ? `Matches${matches.isByPath ? ' by path' : ''}: ${shareText(this.#flames, covered)}${currentMeasure().id === 'calls' ? ' in self time' : ''}` : 'No match'),
      covered > 0 && [step('Previous', -1, 'Shift+Enter in the search box, or Shift+G'), step('Next', 1, 'Enter in the search box, or G')],
      index >= 0 && h('span', {}, `${index + 1} of ${paths === MAX_MATCHES ? 'the largest ' : ''}${paths}`),
      covered === 0 && nativeHint(hiddenMatches(() => false)),
    );
  }

  #explain(): void {
    const box = this.#chosen()?.box;
    refill(this.#legend, legendOf(this.#visible()));
    if (!box) return refill(this.#status, 'Nothing in this selection.');
    const name = box.fn < 0 ? 'all' : link(nameOf(box.fn), () => showFunction(box.fn, currentMeasure().id), 'Callers, callees and source (F)');
    const remark = remarkOn(box);
    refill(this.#status, name, `: ${amountText(this.#flames, box)} `, remark && ['· ', remark, ' '], h('small', {}, placeOf(box.fn)));
  }

  #visible(): Placed[] {
    const { clientHeight, scrollTop } = this.#window;
    const last = Math.ceil((scrollTop + clientHeight) / ROW);
    this.#layout?.extend(last + 1);
    return this.#layout?.rows.slice(Math.max(Math.floor(scrollTop / ROW) - 1, 0), last + 1).flat() ?? [];
  }

  #draw(): void {
    const { clientWidth, clientHeight, scrollTop } = this.#window;
    const context = prepare(this.#canvas, clientWidth, clientHeight);
    const chosen = this.#chosen();
    if (!chosen || !this.#layout) return this.#fitSheet();
    context.translate(0, -scrollTop);
    context.font = `12px ${themed('code')}`;
    context.textBaseline = 'middle';
    const letter = context.measureText('m').width;
    const [ink, faint, matches] = [themed('text'), themed('faint'), found()?.functions];
    for (const { box, x, depth, width, rest } of this.#visible()) {
      context.fillStyle = mutedFill();
      for (const [from, to] of rest) context.fillRect(from, (depth + 1) * ROW, to - from, ROW - 1);
      const isMuted = matches ? !matches[box.fn] : depth < this.#layout.zoomed.length - 1;
      context.fillStyle = isMuted ? mutedFill() : colorOf(box);
      context.fillRect(x, depth * ROW, width > 2.5 ? width - 1 : width, ROW - 1);
      const room = Math.floor((width - 7) / letter);
      if (room < 3) continue;
      const label = withoutNamespaces(labelOf(box.fn), room);
      context.fillStyle = isMuted ? faint : ink;
      context.fillText(label.length > room ? `${label.slice(0, room - 1)}…` : label, x + 4, depth * ROW + ROW / 2, width - 6);
    }
    context.strokeStyle = ink;
    context.lineWidth = 1.5;
    if (chosen.depth > 0) context.strokeRect(chosen.x + 0.75, chosen.depth * ROW + 0.5, Math.max(chosen.width - 2.5, 1), ROW - 2);
  }
}
