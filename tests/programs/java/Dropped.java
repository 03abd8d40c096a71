// Builds one holder of each class, and prints its pid. After a line of input it drops them one by one, and prints
// the bytes that the JVM then no longer counts.
import java.lang.management.ManagementFactory;
import java.lang.ref.PhantomReference;
import java.lang.ref.SoftReference;
import java.lang.ref.WeakReference;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedList;
import java.util.List;
import java.util.Scanner;
import java.util.StringJoiner;
import java.util.function.IntFunction;
import java.util.function.Supplier;

class Fields { boolean flag; long number; short small; Object other = Dropped.shared; }
class MoreFields extends Fields { byte tag; double real; }

class Plain { Object tree = Dropped.many(200, i -> List.of(Dropped.many(1000, j -> new MoreFields()), Dropped.shared)); }
class Strings { Object own = Dropped.many(100_000, i -> (i % 2 == 0 ? "narrow " : "wide \u03b1").repeat(1 + i % 5) + i); }
class Primitives { Object arrays = Dropped.many(50_000, i -> new Object[] { new char[i % 9], new long[i % 5], new boolean[i % 13] }); }
class Linked { Object list = new LinkedList<>(Dropped.many(200_000, i -> 1000L + i)); }
class Hashed {
  HashMap<Integer, Object> map = new HashMap<>();
  Hashed() { for (int i = 0; i < 150_000; i++) map.put(i, Dropped.shared); }
}
class Closures {
  Object own = Dropped.many(50, i -> {
    byte[] captured = Dropped.payload();
    return (Supplier<Object>) () -> captured;
  });
}
class SoftTargets { Object own = Dropped.many(50, i -> new SoftReference<>(Dropped.payload())); }
class WeakTargets {
  List<Object> targets = Dropped.many(50, i -> Dropped.payload());
  WeakTargets() { Dropped.weak = Dropped.many(50, i -> i % 2 == 0 ? new WeakReference<>(targets.get(i)) : new PhantomReference<>(targets.get(i), null)); }
}

public class Dropped {
  // These outlive the holders.
  static final byte[] shared = new byte[8 << 20];
  static Object weak;
  static Object[] live;

  static byte[] payload() { return new byte[160_000]; }

  static List<Object> many(int count, IntFunction<Object> make) {
    List<Object> all = new ArrayList<>();
    for (int i = 0; i < count; i++) all.add(make.apply(i));
    return all;
  }

  static long settledBytes() {
    System.gc();
    return ManagementFactory.getMemoryPoolMXBeans().stream().filter(pool -> pool.getCollectionUsage() != null).mapToLong(pool -> pool.getCollectionUsage().getUsed()).sum();
  }

  public static void main(String[] arguments) {
    live = new Object[] { new Plain(), new Strings(), new Primitives(), new Linked(), new Hashed(), new Closures(), new SoftTargets(), new WeakTargets() };
    System.out.println(ProcessHandle.current().pid());
    new Scanner(System.in).nextLine();
    long[] bytes = new long[live.length + 1];
    String[] names = new String[live.length];
    settledBytes();
    bytes[0] = settledBytes();
    for (int i = 0; i < live.length; i++) {
      names[i] = live[i].getClass().getName();
      live[i] = null;
      bytes[i + 1] = settledBytes();
    }
    StringJoiner freed = new StringJoiner(",", "{", "}");
    for (int i = 0; i < live.length; i++) freed.add("\"" + names[i] + "\":" + (bytes[i] - bytes[i + 1]));
    System.out.println(freed);
  }
}
