// The timeline. Dragging selects a time range, and clicking a thread's name selects that thread. Both filter the other
// views.
import { data } from '../data';
import { count, duration, rangeText } from '../format';
import { hasRange, isNarrowed } from '../model/selection';
import { change, numbersIn, state } from '../state';
import { ticks } from '../widgets/axis';
import { isDark, strong, swatch } from '../widgets/colors';
import { type Child, h, prepare, refill, toggle } from '../widgets/dom';
import { hideTooltip, showTooltip } from '../widgets/tooltip';
import { loopTrack, STALL_HUE } from './loop_tracks';
import { residentTrack } from './resident_track';
import { EVENT_KINDS, heapTracks, type Span, threadTracks, type Track } from './tracks';

const LEAST_DRAG = 3;
const TRACKS_IN_SIGHT = 8;

export const clearSelection = (): void => change({ from: 0, to: 0, closeUp: false, threads: '' });

function chooseThreads(threads: number[], adds: boolean): void {
  const chosen = numbersIn(state.threads);
  const isChosen = threads.every((id) => chosen.includes(id));
  const next = adds ? (isChosen ? chosen.filter((id) => !threads.includes(id)) : [...chosen, ...threads]) : isChosen && chosen.length === threads.length ? [] : threads;
  change({ threads: [...new Set(next)].join('.') });
}

export class Timeline {
  readonly #axis = h('div', { class: 'axis' });
  readonly #bar = h('div', { class: 'range' });
  readonly #shade = h('div', { class: 'shade' });
  readonly #tracks = new Map<Element, { track: Track; isVisible: boolean; picture: string }>();
  readonly #sight = new IntersectionObserver((entries) => {
    for (const { target, isIntersecting } of entries) Object.assign(this.#tracks.get(target) ?? {}, { isVisible: isIntersecting });
    this.#drawTracks();
  });
  readonly #buttons: { threads: number[]; row: HTMLElement; button: HTMLElement }[] = [];
  readonly #quietRows: HTMLElement[] = [];
  readonly element: HTMLElement;
  #span: Span = { from: 0, to: 1, width: 0 };

  constructor() {
    const [threads, hidden] = threadTracks();
    const rows: Child[] = heapTracks().map((track) => this.#row(track));
    if (data.processes.length === 1) rows.push(this.#residentRow(0));
    let last = -1;
    for (const track of threads) {
      const { process } = data.threads[track.thread as number];
      if (data.processes.length > 1 && process !== last) rows.push(this.#processRow(process), this.#residentRow(process));
      last = process;
      const row = this.#row(track);
      rows.push(row);
      if (track.isQuiet) this.#quietRows.push(row);
      const loop = !track.isQuiet && loopTrack(track.thread as number);
      if (loop) rows.push(this.#row(loop));
    }
    if (hidden > 0) rows.push(h('p', { class: 'note' }, `${count(hidden, 'quieter thread')} count too, but have no track.`));
    const lanes = h('div', { class: 'lanes', tabindex: 0, role: 'group', 'aria-label': 'Tracks' }, h('div', { class: 'ruler' }, h('span'), this.#axis), rows, h('div', { class: 'shades' }, this.#shade));
    lanes.onpointerdown = (event) => this.#drag(event, lanes);
    lanes.addEventListener('keydown', (event) => event.target === lanes && this.#onKey(event));
    this.element = h('section', { class: 'timeline', 'aria-label': 'Timeline' }, h('div', { class: 'scroll' }, lanes), this.#bar);
    new ResizeObserver(() => this.update()).observe(this.#axis);
  }

  #chooser(threads: number[], label: string, title: string, ...rest: Child[]): HTMLElement {
    const button = h('button', { title: `${title}. Click to show only this, or with Shift to add it`, onclick: (event: MouseEvent) => chooseThreads(threads, event.shiftKey || event.ctrlKey || event.metaKey) }, label);
    const row = h('div', { class: 'track' }, button, rest);
    this.#buttons.push({ threads, row, button });
    return row;
  }

  #processRow(process: number): HTMLElement {
    const { pid, command } = data.processes[process];
    const threads = [...data.threads.keys()].filter((id) => data.threads[id].process === process);
    const row = this.#chooser(threads, `Process ${pid}`, command, h('small', {}, command));
    row.classList.add('process');
    return row;
  }

  #residentRow(process: number): Child {
    const track = residentTrack(process);
    return track !== null && this.#row(track);
  }

  #row(track: Track): HTMLElement {
    const canvas = h('canvas', { width: 1, height: 1, style: `width:100%;height:${track.height}px` });
    canvas.onmousemove = (event) => {
      const time = this.#timeAt(event);
      showTooltip(event, h('b', {}, `${track.title ?? track.label} at ${duration(time * 1000)}`), track.describe(time, (2 * (this.#span.to - this.#span.from)) / this.#span.width));
    };
    canvas.onmouseleave = hideTooltip;
    this.#tracks.set(canvas, { track, isVisible: this.#tracks.size < TRACKS_IN_SIGHT, picture: '' });
    this.#sight.observe(canvas);
    if (track.thread === undefined) return h('div', { class: 'track' }, h('span', {}, track.label), canvas);
    return this.#chooser([track.thread], track.label, `Thread ${data.threads[track.thread].tid}`, canvas);
  }

  #timeAt({ clientX }: MouseEvent): number {
    const { from, to, width } = this.#span;
    return Math.round(from + (to - from) * Math.max(0, Math.min(1, (clientX - this.#axis.getBoundingClientRect().left) / width)));
  }

  #drag(down: PointerEvent, lanes: HTMLElement): void {
    if (down.button !== 0 || down.clientX < this.#axis.getBoundingClientRect().left) return;
    const rangeTo = (event: PointerEvent) => [this.#timeAt(down), this.#timeAt(event)].sort((a, b) => a - b);
    lanes.setPointerCapture(down.pointerId);
    lanes.onpointermove = (event) => {
      const [from, to] = rangeTo(event);
      this.#showRange(from, to);
      showTooltip(event, rangeText(from, to));
    };
    lanes.onpointerup = lanes.onpointercancel = (event) => {
      lanes.onpointermove = lanes.onpointerup = lanes.onpointercancel = null;
      const [from, to] = rangeTo(event);
      const isDrag = event.type === 'pointerup' && Math.abs(event.clientX - down.clientX) >= LEAST_DRAG;
      change(isDrag ? { from, to } : { from: 0, to: 0, closeUp: false });
    };
  }

  /** Left and right move the range, and up and down make it shorter and longer. */
  #onKey(event: KeyboardEvent): void {
    const [from, to] = hasRange() ? [state.from, state.to] : [0, data.duration];
    const quarter = Math.max(1, Math.round((to - from) / 4));
    const [back, on] = [Math.min(quarter, from), Math.min(quarter, data.duration - to)];
    const ranges: Record<string, number[]> = { ArrowLeft: [from - back, to - back], ArrowRight: [from + on, to + on], ArrowUp: [from + quarter, to - quarter], ArrowDown: [from - Math.min(2 * quarter, from), Math.min(to + 2 * quarter, data.duration)] };
    if (!(event.key in ranges)) return;
    event.preventDefault();
    const [start, end] = ranges[event.key];
    if (end > start) change({ from: start, to: end }, true);
  }

  #showRange(start: number, end: number): void {
    const { from, to } = this.#span;
    this.#shade.hidden = end <= start;
    Object.assign(this.#shade.style, { left: `${(100 * (start - from)) / (to - from)}%`, width: `${(100 * (end - start)) / (to - from)}%` });
  }

  /** Those that can be seen, and are out of date. */
  #drawTracks(): void {
    const picture = JSON.stringify([this.#span, isDark()]);
    for (const [canvas, entry] of this.#tracks) {
      if (!entry.isVisible || entry.picture === picture || this.#span.width === 0) continue;
      entry.picture = picture;
      entry.track.draw(prepare(canvas as HTMLCanvasElement, this.#span.width, entry.track.height), this.#span);
    }
  }

  update(): void {
    const [from, to] = state.closeUp && hasRange() ? [state.from, state.to] : [0, data.duration];
    this.#span = { from, to, width: this.#axis.clientWidth };
    if (this.#span.width === 0) return;
    refill(this.#axis, ticks(from, to, this.#span.width));
    this.#drawTracks();
    this.#showRange(state.from, state.closeUp ? 0 : state.to);
    const chosen = numbersIn(state.threads);
    for (const { threads, row, button } of this.#buttons) {
      button.ariaPressed = String(threads.every((id) => chosen.includes(id)));
      row.classList.toggle('off', chosen.length > 0 && !threads.some((id) => chosen.includes(id)));
    }
    for (const row of this.#quietRows) row.hidden = !state.quiet && row.firstElementChild?.ariaPressed !== 'true';
    const kinds = new Set<string>(data.events.map(({ kind }) => kind));
    refill(
      this.#bar,
      h('span', {}, hasRange() ? `${rangeText(state.from, state.to)} (${duration((state.to - state.from) * 1000)})` : 'Drag over a range, or click a thread, to filter all below', chosen.length > 0 && ` · ${count(chosen.length, 'thread')}`),
      hasRange() && data.calls && h('small', {}, 'calls are counted by the second'),
      hasRange() && toggle('Close up', state.closeUp, () => change({ closeUp: !state.closeUp }), 'Show only the range (Z)'),
      this.#quietRows.length > 0 && toggle(count(this.#quietRows.length, 'quiet thread'), state.quiet, () => change({ quiet: !state.quiet }), 'Show their tracks; they count either way'),
      isNarrowed() && h('button', { onclick: clearSelection }, 'Show all'),
      h('span', { class: 'legend' }, Object.entries(EVENT_KINDS).map(([kind, { hue, title }]) => kinds.has(kind) && swatch(strong(hue), title)), data.loops.some(({ stalls }) => stalls.length > 0) && swatch(strong(STALL_HUE), 'Stall')),
    );
  }
}
