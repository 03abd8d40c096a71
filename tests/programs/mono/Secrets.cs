// Puts a marker wherever a program can keep a secret. Markers start with $SECRET, so this file has none.
using System;
using System.Collections.Generic;
using System.Text.RegularExpressions;

class InField {}
class Big { public string text = Secrets.Secret("big").PadRight(1000000); }
class Registry { public InField forgotten = new InField(); }

static class Secrets {
  static Registry registry = new Registry();
  static Big big = new Big();
  static Dictionary<string, int> map = new Dictionary<string, int> { { Secret("map"), 1 } };
  static Regex built = new Regex("(a|b)+" + Secret("regexp"), RegexOptions.Compiled);

  public static string Secret(string place) { return Environment.GetEnvironmentVariable("SECRET") + place; }

  static void Main() {
    Burn.For(100, () => built.IsMatch(new string('a', 200)) ? 1 : map.Count);
    GC.KeepAlive(new object[] { registry, big });
  }
}
