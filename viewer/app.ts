// The page's outer layout: the tabs, the toolbar and the keyboard shortcuts.
import { data } from './data';
import { percent } from './format';
import { hasHeap } from './heap/snapshots';
import { currentFlames } from './model/comparison';
import { measures } from './model/measures';
import { hasRange, isNarrowed } from './model/selection';
import { timeChart } from './model/time_chart';
import { change, state, watch } from './state';
import { Flame, type FlameSource } from './views/flame';
import { functions } from './views/functions';
import { heap, heapTools } from './views/heap';
import { help } from './views/help';
import { lifetimes, lifetimeTools } from './views/lifetimes';
import { overview } from './views/overview';
import { scrollToOpeningLine } from './views/source';
import { clearSelection, Timeline } from './views/timeline';
import { chartTools, flameTools, graphTools, invert, nextMeasure, toggleChanges, toggleNative } from './views/toolbar';
import { isDark, prefersDark } from './widgets/colors';
import { type Child, h, refill } from './widgets/dom';
import { hideTooltip, tooltip } from './widgets/tooltip';

interface View {
  id: string;
  title: string;
  render(): HTMLElement;
  /** Without it, the view has no toolbar and no search. */
  tools?(): Child;
  flame?: Flame;
}

const MANY_STACKS = 200_000;
const CHOSEN_ROW = 'tr[aria-current=true]';

const toggleTheme = () => change({ theme: isDark() ? 'light' : 'dark' }, true);

function flameView(id: string, tools: () => Child, source: FlameSource): View {
  const flame = new Flame(source);
  return { id, title: source.title, render: () => flame.render(), tools, flame };
}

function filterBanner(): Child {
  const kept = Array.from(data.samples?.weight ?? []).reduce((sum, weight) => sum + weight, 0);
  const share = data.unfiltered > 0 && `, which keeps ${percent(kept, data.unfiltered)} of the samples' total`;
  return h('p', { class: 'banner', role: 'note' }, 'Filtered by ', h('code', {}, data.filter), share, '. Every figure is of that part.');
}

export class App {
  readonly #timeline = data.duration > 0 ? new Timeline() : undefined;
  readonly #tabs = h('nav', { 'aria-label': 'Views' });
  readonly #tools = h('div', { class: 'tools' });
  readonly #search: HTMLInputElement = h('input', { type: 'search', placeholder: 'Search  /', 'aria-label': 'Search', oninput: () => change({ search: this.#search.value }, true) });
  readonly #toolbar = h('div', { class: 'toolbar' }, this.#tools, this.#search);
  readonly #main = h('main');
  readonly #views: View[] = [{ id: 'overview', title: 'Overview', render: overview }];
  /** Of a large profile, it has only the timeline, which takes a fraction of the time. */
  #isFirstPicture = data.stacks.up.length > MANY_STACKS;
  /** What the chosen row was when it was last scrolled to. */
  #revealed = '';

  constructor() {
    if (measures().length > 0) {
      this.#views.push(flameView('flame', flameTools, { title: 'Flame graph', zoom: 'zoom', box: 'box', flames: currentFlames }), { id: 'functions', title: 'Functions', render: functions, tools: graphTools });
    }
    if (data.samples && data.duration > 0) this.#views.push(flameView('chart', chartTools, { title: 'Flame chart', zoom: 'chartZoom', box: 'chartBox', flames: timeChart }));
    if (data.lives?.length) this.#views.push({ id: 'lifetimes', title: 'Lifetimes', render: lifetimes, tools: lifetimeTools });
    if (data.native.lives?.length) this.#views.push({ id: 'native-lifetimes', title: 'Native lifetimes', render: lifetimes, tools: lifetimeTools });
    if (hasHeap()) this.#views.push({ id: 'heap', title: 'Heap', render: heap, tools: heapTools });

    const copy = h('button', { title: 'The address restores this view' }, 'Copy link');
    const copyLink = async () => {
      await navigator.clipboard.writeText(location.href);
      copy.textContent = 'Copied';
      setTimeout(() => (copy.textContent = 'Copy link'), 1500);
    };
    copy.onclick = () => copyLink().catch(() => prompt('The link to this view:', location.href));
    const buttons = [copy, h('button', { onclick: toggleTheme, title: 'Light or dark (T)' }, 'Theme'), h('button', { onclick: () => help.showModal() }, 'Keys')];
    document.title = `${data.title} · jitscope`;
    refill(document.body, h('header', {}, h('b', {}, 'jitscope'), this.#tabs, h('code', { title: data.title }, data.title), buttons), data.filter !== '' && filterBanner(), this.#timeline?.element, this.#toolbar, this.#main, help, tooltip);
    addEventListener('keydown', (event) => this.#onKey(event));
    prefersDark.onchange = () => this.#render();
    if (data.opening === 'heap' && location.hash === '') change({ view: 'heap' }, true);
    watch(() => this.#render());
    const complete = () => {
      this.#isFirstPicture = false;
      this.#render();
    };
    if (this.#isFirstPicture) requestAnimationFrame(() => setTimeout(complete));
  }

  get #view(): View {
    return this.#views.find(({ id }) => id === state.view) ?? this.#views[0];
  }

  #show({ id }: View): void {
    if (id !== state.view) change({ view: id, row: '', line: 0, sort: '' });
    this.#focusView();
  }

  #focusView(): void {
    (this.#main.querySelector<HTMLElement>(CHOSEN_ROW) ?? this.#main.querySelector<HTMLElement>('[tabindex="0"]'))?.focus({ preventScroll: true });
  }

  #render(): void {
    const view = this.#view;
    document.documentElement.dataset.theme = isDark() ? 'dark' : 'light';
    hideTooltip();
    const tab = (each: View) => h('button', { 'aria-current': each === view, 'data-key': each.id, onclick: () => this.#show(each) }, each.title, each.id === 'overview' && data.warnings.length > 0 && h('i', { title: 'There are warnings' }, '!'));
    refill(this.#tabs, this.#views.map(tab));
    this.#toolbar.hidden = !view.tools;
    refill(this.#tools, view.tools?.());
    if (this.#search.value !== state.search) this.#search.value = state.search;
    // A snapshot is one moment, and its tables need the room.
    this.#timeline?.element.toggleAttribute('hidden', view.id === 'heap' && !isNarrowed());
    this.#timeline?.update();
    if (this.#isFirstPicture) return;
    refill(this.#main, view.render());
    view.flame?.update();
    scrollToOpeningLine(this.#main);
    const row = this.#main.querySelector<HTMLElement>(CHOSEN_ROW);
    const choice = `${view.id} ${state.measure} ${state.search} ${row?.dataset.key}`;
    if (choice !== this.#revealed) row?.scrollIntoView({ block: 'nearest' });
    this.#revealed = choice;
    // A link or a row that had the focus may be gone now.
    if (document.activeElement === document.body || document.activeElement?.closest('[hidden]')) this.#focusView();
  }

  #escape(): void {
    if (state.search !== '') change({ search: '' });
    else if (state.zoom !== '' && state.view === 'flame') change({ zoom: '', box: '' });
    else if (state.chartZoom !== '' && state.view === 'chart') change({ chartZoom: '', chartBox: '' });
    else clearSelection();
  }

  /** From the overview, it goes to a view that can be searched. */
  #startSearch(): void {
    const view = this.#view.tools ? this.#view : (this.#views.find(({ id }) => id === 'functions') ?? this.#views.find(({ tools }) => tools));
    if (!view) return;
    this.#show(view);
    this.#search.focus();
    this.#search.select();
  }

  #onSearchKey(event: KeyboardEvent): void {
    const { flame } = this.#view;
    if (!['Escape', 'Enter', 'ArrowDown'].includes(event.key)) return;
    event.preventDefault();
    if (event.key === 'Escape') change({ search: '' }, true);
    if (event.key === 'Enter' && flame) flame.showMatch(event.shiftKey ? -1 : 1);
    else this.#focusView();
  }

  #onKey(event: KeyboardEvent): void {
    if (event.ctrlKey || event.metaKey || event.altKey || event.defaultPrevented || help.open || event.target instanceof HTMLSelectElement) return;
    if (event.target === this.#search) return this.#onSearchKey(event);
    const actions: Record<string, () => unknown> = {
      '/': () => this.#startSearch(),
      '?': () => help.showModal(),
      escape: () => this.#escape(),
      c: () => data.comparisons.length > 0 && toggleChanges(),
      i: invert,
      m: nextMeasure,
      n: toggleNative,
      t: toggleTheme,
      z: () => hasRange() && change({ closeUp: !state.closeUp }),
      ...Object.fromEntries(this.#views.map((view, i) => [i + 1, () => this.#show(view)])),
    };
    const key = event.key.toLowerCase();
    if (!Object.hasOwn(actions, key)) return;
    event.preventDefault();
    actions[key]();
  }
}
