// The one tooltip that all views share.
import { type Child, h, refill } from './dom';

export const tooltip = h('div', { role: 'tooltip', hidden: true });

export function showTooltip({ clientX, clientY }: MouseEvent, ...content: Child[]): void {
  const gap = 14;
  refill(tooltip, content);
  tooltip.hidden = false;
  const { offsetWidth, offsetHeight } = tooltip;
  tooltip.style.left = `${Math.max(0, Math.min(clientX + gap, innerWidth - offsetWidth - gap))}px`;
  tooltip.style.top = `${clientY + gap + offsetHeight > innerHeight ? clientY - gap - offsetHeight : clientY + gap}px`;
}

export function hideTooltip(): void {
  tooltip.hidden = true;
}

addEventListener('scroll', hideTooltip, true);
