// The page's outer layout: the tabs, the toolbar and the keyboard shortcuts.
import { data } from './data';
import { currentMeasure, hasBothKinds, measures } from './model/measures';
import { hasRange } from './model/selection';
import { change, state, watch } from './state';
import { Flame } from './views/flame';
import { functions } from './views/functions';
import { heap, showsRetainers } from './views/heap';
import { help } from './views/help';
import { lifetimes } from './views/lifetimes';
import { overview } from './views/overview';
import { scrollToHottest } from './views/source';
import { clearSelection, Timeline } from './views/timeline';
import { isDark, prefersDark } from './widgets/colors';
import { type Child, h, refill, toggle } from './widgets/dom';
import { hideTooltip, tooltip } from './widgets/tooltip';

interface View {
  id: string;
  title: string;
  render(): HTMLElement;
  /** Without it, the view has no toolbar. */
  tools?(): Child;
}

const MANY_STACKS = 200_000;

const invert = () => change({ inverted: !state.inverted, zoom: '' });
const toggleNative = () => change({ native: !state.native, zoom: '' });
const toggleTheme = () => change({ theme: isDark() ? 'light' : 'dark' }, true);
const chooseMeasure = (measure: string) => change({ measure, zoom: '', sort: '' });
const group = (...buttons: Child[]) => h('div', { class: 'group' }, buttons);

const graphTools = (...more: Child[]): Child => [
  group(measures().map((measure) => toggle(measure.title, measure === currentMeasure(), () => chooseMeasure(measure.id)))),
  more,
  hasBothKinds() && currentMeasure().id !== 'calls' && toggle('Native frames', state.native, toggleNative, "Show runtime and native frames among the program's own (N)"),
];

const flameTools = (): Child => [
  graphTools(group(toggle('Top down', !state.inverted, () => state.inverted && invert()), toggle('Inverted', state.inverted, () => state.inverted || invert(), 'Start from the functions that ran (I)'))),
  state.zoom !== '' && h('button', { onclick: () => change({ zoom: '' }) }, 'Zoom out'),
];

const heapTools = (): Child => group(toggle('Retainers', showsRetainers(), () => change({ row: '' })), toggle('Types', !showsRetainers(), () => change({ row: 'type' })));

export class App {
  readonly #flame = new Flame();
  readonly #timeline = data.duration > 0 ? new Timeline() : undefined;
  readonly #tabs = h('nav', { 'aria-label': 'Views' });
  readonly #tools = h('div', { class: 'tools' });
  readonly #search: HTMLInputElement = h('input', { type: 'search', placeholder: 'Search  /', 'aria-label': 'Search', oninput: () => change({ search: this.#search.value }, true) });
  readonly #toolbar = h('div', { class: 'toolbar' }, this.#tools, this.#search);
  readonly #main = h('main');
  readonly #views: View[] = [{ id: 'overview', title: 'Overview', render: overview }];
  /** Of a large profile, it has only the timeline, which takes a fraction of the time. */
  #isFirstPicture = data.stacks.up.length > MANY_STACKS;

  constructor() {
    if (measures().length > 0) {
      this.#views.push({ id: 'flame', title: 'Flame graph', render: () => this.#flame.element, tools: flameTools }, { id: 'functions', title: 'Functions', render: functions, tools: graphTools });
    }
    if (data.lives) this.#views.push({ id: 'lifetimes', title: 'Lifetimes', render: lifetimes, tools: () => false });
    if (data.native.lives) this.#views.push({ id: 'native-lifetimes', title: 'Native lifetimes', render: lifetimes, tools: () => false });
    if (data.heap) this.#views.push({ id: 'heap', title: 'Heap', render: heap, tools: heapTools });

    const copy = h('button', { title: 'The address restores this view' }, 'Copy link');
    const copyLink = async () => {
      await navigator.clipboard.writeText(location.href);
      copy.textContent = 'Copied';
      setTimeout(() => (copy.textContent = 'Copy link'), 1500);
    };
    copy.onclick = () => copyLink().catch(() => prompt('The link to this view:', location.href));
    const buttons = [copy, h('button', { onclick: toggleTheme, title: 'Light or dark (T)' }, 'Theme'), h('button', { onclick: () => help.showModal() }, 'Keys')];
    document.title = `${data.title} · jitscope`;
    refill(document.body, h('header', {}, h('b', {}, 'jitscope'), this.#tabs, h('code', { title: data.title }, data.title), buttons), this.#timeline?.element, this.#toolbar, this.#main, help, tooltip);
    addEventListener('keydown', (event) => this.#onKey(event));
    prefersDark.onchange = () => this.#render();
    watch(() => this.#render());
    const complete = () => {
      this.#isFirstPicture = false;
      this.#render();
    };
    if (this.#isFirstPicture) requestAnimationFrame(() => setTimeout(complete));
  }

  #show({ id }: View): void {
    if (id !== state.view) change({ view: id, row: '', sort: '' });
    if (id === 'flame') this.#flame.focus();
    else this.#main.querySelector<HTMLElement>('tr[aria-current=true]')?.focus();
  }

  #render(): void {
    const view = this.#views.find(({ id }) => id === state.view) ?? this.#views[0];
    document.documentElement.dataset.theme = isDark() ? 'dark' : 'light';
    hideTooltip();
    const tab = (each: View) => h('button', { 'aria-current': each === view, 'data-key': each.id, onclick: () => this.#show(each) }, each.title, each.id === 'overview' && data.warnings.length > 0 && h('i', { title: 'There are warnings' }, '!'));
    refill(this.#tabs, this.#views.map(tab));
    this.#toolbar.hidden = !view.tools;
    refill(this.#tools, view.tools?.());
    if (this.#search.value !== state.search) this.#search.value = state.search;
    this.#timeline?.update();
    if (this.#isFirstPicture) return;
    refill(this.#main, view.render());
    if (view.id === 'flame') this.#flame.update();
    scrollToHottest(this.#main);
  }

  #escape(): void {
    if (state.search !== '') change({ search: '' });
    else if (state.zoom !== '' && state.view === 'flame') change({ zoom: '' });
    else clearSelection();
  }

  #onKey(event: KeyboardEvent): void {
    if (event.ctrlKey || event.metaKey || event.altKey || event.defaultPrevented || help.open) return;
    const current = this.#views.find(({ id }) => id === state.view) ?? this.#views[0];
    if (event.target === this.#search) {
      if (event.key === 'Escape') change({ search: '' }, true);
      if (event.key === 'Escape' || event.key === 'Enter') this.#show(current);
      return;
    }
    const all = measures();
    const actions: Record<string, () => unknown> = {
      '/': () => this.#search.focus(),
      '?': () => help.showModal(),
      Escape: () => this.#escape(),
      i: invert,
      m: () => all.length > 1 && chooseMeasure(all[(all.indexOf(currentMeasure()) + 1) % all.length].id),
      n: toggleNative,
      t: toggleTheme,
      z: () => hasRange() && change({ closeUp: !state.closeUp }),
      ...Object.fromEntries(this.#views.map((view, i) => [i + 1, () => this.#show(view)])),
    };
    if (!Object.hasOwn(actions, event.key)) return;
    event.preventDefault();
    actions[event.key]();
  }
}
