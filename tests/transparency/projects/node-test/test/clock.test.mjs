// This shares no module with the other test file: Node merges their coverage in whatever order it finds it.
import assert from 'node:assert/strict';
import test from 'node:test';
import { formatTime, parseTime } from '../clock.mjs';

test('each minute of a year survives being written and read', () => {
  for (let minute = 0; minute < 365 * 1440; minute++) assert.equal(parseTime(formatTime(minute)), minute % 1440);
});
