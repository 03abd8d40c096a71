// The buttons above the flame graph, the flame chart and the function table, and what they do.
import { data } from '../data';
import { currentComparison, hasChangeGraph } from '../model/comparison';
import { currentMeasure, hasBothKinds, measures } from '../model/measures';
import { isNarrowed } from '../model/selection';
import { timeChart } from '../model/time_chart';
import { change, state } from '../state';
import { type Child, h, toggle } from '../widgets/dom';

const UNZOOMED = { zoom: '', box: '' };

export const invert = (): void => change({ inverted: !state.inverted, ...UNZOOMED });
export const toggleNative = (): void => change({ native: !state.native, ...UNZOOMED, chartZoom: '', chartBox: '' });
export const toggleChanges = (): void => change({ plain: !state.plain, ...UNZOOMED, sort: '' });
const chooseMeasure = (measure: string) => change({ measure, ...UNZOOMED, sort: '', row: state.view === 'functions' && data.functions[Number(state.row)]?.isType ? '' : state.row });

export function nextMeasure(): void {
  const all = measures();
  if (all.length > 1 && state.view !== 'chart') chooseMeasure(all[(all.indexOf(currentMeasure()) + 1) % all.length].id);
}

const group = (...buttons: Child[]) => h('div', { class: 'group' }, buttons);
const either = (labels: [string, string], isSecond: boolean, flip: () => void, title: string) => group(labels.map((label, i) => toggle(label, Number(isSecond) === i, () => Number(isSecond) !== i && flip(), title)));
const nativeToggle = () => hasBothKinds() && currentMeasure().id !== 'calls' && toggle('Native frames', state.native, toggleNative, "Show runtime and native frames among the program's own (N)");
const zoomOut = (zoom: 'zoom' | 'chartZoom', box: 'box' | 'chartBox') => state[zoom] !== '' && h('button', { onclick: () => change({ [zoom]: '', [box]: '' }) }, 'Zoom out');

function changeToggle(): Child {
  if (!currentComparison()) return false;
  return isNarrowed() ? h('small', {}, 'This is part of the new run. Only whole runs are compared.') : toggle('Changes', !state.plain, toggleChanges, 'Compare with the old runs (C)');
}

export const graphTools = (...more: Child[]): Child => [group(measures().map((measure) => toggle(measure.title, measure === currentMeasure(), () => chooseMeasure(measure.id)))), more, nativeToggle(), changeToggle()];

export const flameTools = (): Child => [
  graphTools(either(['Top down', 'Inverted'], state.inverted, invert, 'Start from the outermost functions, or from those that ran (I)')),
  hasChangeGraph() && either(['New widths', 'Old widths'], state.oldWidths, () => change({ oldWidths: !state.oldWidths }), 'The old widths show what is gone'),
  zoomOut('zoom', 'box'),
];

export function chartTools(): Child {
  const { name, process } = data.threads[timeChart().thread];
  const which = data.threads.length > 1 && `Thread ${name}${data.processes.length > 1 ? ` of process ${data.processes[process].pid}` : ''}. Click another in the timeline.`;
  return [nativeToggle(), zoomOut('chartZoom', 'chartBox'), h('small', {}, which)];
}
