// The note that says whether the page was redacted or may contain secrets.
import { data } from '../data';
import { h, note } from '../widgets/dom';

export function privacyNote(): HTMLElement {
  const flag = h('code', { style: 'white-space:nowrap' }, '--include-sensitive');
  return data.redacted
    ? note('Arguments, the contents of strings and the keys of dictionaries are left out. ', flag, ' adds them.')
    : note('This page was made with ', flag, ', so it may hold passwords and other secrets.');
}
