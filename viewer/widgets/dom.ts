// Helpers that create all of the page's elements. Text always becomes a text node, so a name from the profiled program
// cannot inject markup.
import { printable } from '../format';

export type Child = Node | string | false | undefined | Child[];
type Attributes = Record<string, string | number | boolean | undefined | ((event: never) => void)>;

function flatten(children: Child[]): (Node | string)[] {
  return children.flatMap((child) => (Array.isArray(child) ? flatten(child) : typeof child === 'string' ? printable(child) : child || []));
}

function fill<Made extends Element>(element: Made, attributes: Attributes, children: Child[]): Made {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === 'function') element.addEventListener(name.slice('on'.length), value as EventListener);
    else if (value !== undefined) element.setAttribute(name, String(value));
  }
  for (const child of flatten(children)) element.append(child);
  return element;
}

export const h = <Tag extends keyof HTMLElementTagNameMap>(tag: Tag, attributes: Attributes = {}, ...children: Child[]) =>
  fill(document.createElement(tag), attributes, children);

export const svg = (tag: string, attributes: Attributes = {}, ...children: Child[]) =>
  fill(document.createElementNS('http://www.w3.org/2000/svg', tag), attributes, children);

/** Replaces the content. Elements with the same `data-key` keep the focus and their scroll position. */
export function refill(parent: HTMLElement, ...children: Child[]): void {
  const nodes = flatten(children);
  if (nodes.length === parent.childNodes.length && nodes.every((node, i) => node === parent.childNodes[i])) return;
  const focused = parent.contains(document.activeElement) ? (document.activeElement as HTMLElement).dataset.key : undefined;
  const scrolled = new Map([...parent.querySelectorAll<HTMLElement>('.scroll[data-key]')].map((element) => [element.dataset.key, element.scrollTop]));
  parent.replaceChildren(...nodes);
  for (const element of parent.querySelectorAll<HTMLElement>('[data-key]')) {
    if (scrolled.has(element.dataset.key)) element.scrollTop = scrolled.get(element.dataset.key) as number;
    if (element.dataset.key === focused) element.focus({ preventScroll: true });
  }
}

export const toggle = (label: string, isOn: boolean, onclick: () => void, title?: string) =>
  h('button', { 'aria-pressed': isOn, 'data-key': label, title, onclick }, label);

export const section = (title: string, ...children: Child[]) => h('section', { 'aria-label': title }, h('h2', {}, title), children);

export const note = (...children: Child[]) => h('p', { class: 'note' }, children);

export const link = (label: string, onclick: () => void, title?: string) => h('button', { class: 'link', 'data-key': `link ${label}`, title, onclick }, label);

export const warnings = (texts: (string | undefined)[] = []): Child => texts.some(Boolean) && h('ul', { class: 'warnings' }, texts.map((text) => text !== undefined && h('li', {}, text)));

/** Sizes a canvas for the screen's density, and clears it. */
export function prepare(canvas: HTMLCanvasElement, width: number, height: number): CanvasRenderingContext2D {
  canvas.width = Math.round(width * devicePixelRatio);
  canvas.height = Math.round(height * devicePixelRatio);
  Object.assign(canvas.style, { width: `${width}px`, height: `${height}px` });
  const context = canvas.getContext('2d') as CanvasRenderingContext2D;
  context.scale(devicePixelRatio, devicePixelRatio);
  return context;
}
