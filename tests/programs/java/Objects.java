// Allocates known numbers of objects with known fates.
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;

class Small { long a, b, c; }
class Short { long a; }
class Medium { long a; }
class Immortal { long a; }
class Answer { long[] text = new long[200]; }
class Audit { long a, b, c; }

public class Objects {
  static final List<Object> kept = new ArrayList<>();
  static final Object[] sink = new Object[64];
  static final Object[][] mediums = new Object[6][];

  static void makeSmall(int count) {
    for (int i = 0; i < count; i++) sink[i & 63] = new Small();
  }

  static void makeLarge(int count, int length) {
    for (int i = 0; i < count; i++) sink[i & 63] = new long[length];
  }

  static void audit() {
    for (int i = 0; i < 20; i++) kept.add(new Audit());
  }

  static Object[] make(Supplier<Object> supplier, int count) {
    Object[] list = new Object[count];
    for (int i = 0; i < count; i++) list[i] = supplier.get();
    return list;
  }

  static void lives() {
    for (int round = 0; round < 15; round++) {
      make(Short::new, 5000);
      mediums[round % 6] = round < 9 ? make(Medium::new, 5000) : null;
      if (round < 9) kept.add(make(Immortal::new, 5000));
      if (round >= 5) mediums[(round - 5) % 6] = null;
      System.gc();
    }
  }

  static void serve(boolean leaks, int period) {
    Answer[] cache = new Answer[500];
    for (int request = 1; request <= 6000; request++) {
      cache[request % 500] = new Answer();
      if (leaks) audit();
      if (request % period == 0) System.gc();
    }
  }

  public static void main(String[] arguments) {
    if (arguments[0].equals("counts")) {
      makeSmall(4_000_000);
      makeLarge(40_000, 500);
    }
    if (arguments[0].equals("lives")) lives();
    if (arguments[0].equals("leak") || arguments[0].equals("tight")) serve(arguments[0].equals("leak"), arguments.length > 1 ? Integer.parseInt(arguments[1]) : 1500);
  }
}
