// Helpers for programs whose answer is known in CPU time, which other load on the machine does not change.
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.util.function.LongSupplier;

class Burn {
  static final ThreadMXBean clock = ManagementFactory.getThreadMXBean();
  static volatile long sink;

  // Calls `step` until the thread has used `ms` more.
  static void during(long ms, LongSupplier step) {
    for (long end = clock.getCurrentThreadCpuTime() + ms * 1_000_000; clock.getCurrentThreadCpuTime() < end; ) sink += step.getAsLong();
  }
}
