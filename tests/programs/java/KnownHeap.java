// Holds 1,234 Sessions in a field called `forgotten`. With `serve` it adds 1,000 for each line that it reads.
import java.lang.ref.WeakReference;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Scanner;
import java.util.WeakHashMap;

class Session { String name = String.join(" ", "one", "of many"); }
class Registry { List<Session> forgotten = new ArrayList<>(); }
class Key {}
class Value { WeakReference<Key> key; }
class Garbage {}
class Holder { Key theKey = new Key(); }

public class KnownHeap {
  static final Registry registry = new Registry();
  static final Holder holder = new Holder();
  static final Map<Object, Object> table = new WeakHashMap<>();
  static final String wide = new String("\u03b1\u03b2 \ud83d\ude00".toCharArray());

  static void add(int count) {
    for (int i = 0; i < count; i++) registry.forgotten.add(new Session());
  }

  public static void main(String[] arguments) {
    add(1234);
    Value value = new Value();
    value.key = new WeakReference<>(holder.theKey);
    table.put(holder.theKey, value);
    for (int i = 0; i < 100; i++) table.put(new Garbage(), "");
    if (arguments[0].equals("exit")) System.exit(0);
    if (!arguments[0].equals("serve")) return;
    System.out.println(ProcessHandle.current().pid());
    for (Scanner input = new Scanner(System.in); input.hasNextLine(); input.nextLine()) {
      add(1000);
      System.out.println("done");
    }
  }
}
