// The page's colours, in the light and the dark theme.
import { type Change, data } from '../data';
import type { Box } from '../model/graph';
import { state } from '../state';
import { type Child, h } from './dom';

export const prefersDark = matchMedia('(prefers-color-scheme: dark)');
export const isDark = (): boolean => state.theme === 'dark' || (state.theme !== 'light' && prefersDark.matches);

/** A colour of style.css. */
export const themed = (name: string): string => getComputedStyle(document.documentElement).getPropertyValue(`--${name}`);

function hash(text: string): number {
  let sum = 7;
  for (let i = 0; i < text.length; i++) sum = Math.imul(sum ^ text.charCodeAt(i), 0x9e3779b1) >>> 3;
  return sum;
}

/** One that text can stand on. */
function fill(hue: number | null, shade = 3): string {
  return isDark() ? `hsl(${hue ?? 220} ${hue === null ? 6 : 42}% ${30 + shade}%)` : `hsl(${hue ?? 220} ${hue === null ? 8 : 66}% ${74 + shade}%)`;
}

export const mutedFill = (): string => (isDark() ? 'hsl(220 8% 20%)' : 'hsl(220 14% 93%)');

/** One for lines and bars. */
export const strong = (hue: number | null): string => `hsl(${hue ?? 220} ${hue === null ? 6 : 58}% ${hue === null ? (isDark() ? 32 : 80) : isDark() ? 52 : 58}%)`;

/** Another tool's file has no tiers. */
export const hasTiers = (): boolean => data.imported === '';

export const tierColor = (tier: number): string => strong(hasTiers() ? data.tiers[tier].hue : 215);

/** By tier, or for another tool's profile by file. Neighbours differ a little in shade. */
export function boxColor(box: Box): string {
  if (box.fn < 0) return fill(null);
  const { name, file, isType } = data.functions[box.fn];
  const tier = hasTiers() ? box.tiers.at(0)?.[0] : undefined;
  const hue = isType ? 300 : tier !== undefined ? data.tiers[tier].hue : hasTiers() ? null : hash(file === 0 ? name : data.files[file].path) % 220;
  return fill(hue, hash(name) % 7);
}

/** Red for growth and blue for shrinkage, deeper the larger it is for the box. Grey within the noise. */
export function changeColor(change?: Change): string {
  if (!change?.significant) return fill(null);
  const strength = Math.abs(change.change) / Math.max(change.old, change.new);
  return `hsl(${change.change > 0 ? 4 : 215} ${isDark() ? `${40 + 25 * strength}% ${30 + 10 * strength}%` : `85% ${85 - 17 * strength}%`})`;
}

export const swatch = (color: string, ...label: Child[]) => h('span', { class: 'swatch' }, h('i', { style: `background:${color}` }), label);
