// The timeline's track of a process's resident size.
import { data } from '../data';
import { sizeTrack, type Track } from './tracks';

/** A reading holds until the next, and the last until the process ends. Null if the process has no readings. */
export function residentTrack(process: number): Track | null {
  const readings = data.resident.find((each) => each.process === process);
  if (!readings) return null;
  const { time, bytes, end } = readings;
  return sizeTrack({
    name: 'Resident size',
    time: time.flatMap((from, i) => [from, time[i + 1] ?? Math.max(from, end)]),
    bytes: bytes.flatMap((each) => [each, each]),
  });
}
