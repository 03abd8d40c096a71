// Helpers for programs whose answer is known in CPU time, which other load on the machine does not change.
import 'dart:ffi';

const _threadCpuClock = 3;

final _libc = DynamicLibrary.process();
final _getTime = _libc.lookupFunction<Int32 Function(Int32, Pointer<Int64>), int Function(int, Pointer<Int64>)>('clock_gettime');
final _time = _libc.lookupFunction<Pointer<Int64> Function(Size), Pointer<Int64> Function(int)>('malloc')(16);

double _cpuMs() {
  _getTime(_threadCpuClock, _time);
  return _time[0] * 1e3 + _time[1] / 1e6;
}

int sink = 0;

// Calls `step` until the thread has used `ms` more.
@pragma('vm:never-inline')
void burn(int ms, int Function() step) {
  for (final end = _cpuMs() + ms; _cpuMs() < end;) {
    sink += step();
  }
}
