// Puts a marker wherever a program can keep a secret. Markers start with $SECRET, so this file has none.
import java.util.Map;
import java.util.regex.Pattern;

class InField {}
class Big { final String text = Secrets.secret("big") + " ".repeat(1_000_000); }
class Drawer { final InField forgotten = new InField(); }

class Secrets {
  static final Drawer drawer = new Drawer();
  static final Big big = new Big();
  static final Map<String, Integer> map = Map.of(secret("map"), 1);
  static final Pattern built = Pattern.compile("(a|b)+" + secret("regexp"));

  static String secret(String place) { return System.getenv("SECRET") + place; }

  public static void main(String[] arguments) {
    Burn.during(100, () -> built.matcher("a".repeat(200)).find() ? 1 : map.size());
  }
}
