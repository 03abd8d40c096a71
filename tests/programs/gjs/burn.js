// Helpers for programs whose answer is known in CPU time, which other load on the machine does not change.
import GLib from 'gi://GLib';

// The first number is the thread's time on a CPU, as of the last scheduler tick.
const cpuMs = () => parseInt(new TextDecoder().decode(GLib.file_get_contents('/proc/thread-self/schedstat')[1])) / 1e6;

// Calls `step` until the thread has used `ms` more.
export function burn(ms, step) {
  for (const end = cpuMs() + ms; cpuMs() < end; ) globalThis.sink = step();
}
