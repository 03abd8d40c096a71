// Puts a marker wherever a program can keep a secret. Markers start with $SECRET, so this file has none.
import 'dart:io';

String secret(String place) => '${Platform.environment['SECRET']}$place';

class InField {}
class Big { final text = secret('big').padRight(1000000); }
class Registry { final forgotten = InField(); }

final kept = <Object>[];

void main() {
  final built = RegExp('(a|b)+${secret('regexp')}');
  kept.addAll([Registry(), Big(), {secret('map'): 1}, Symbol(secret('symbol')), built]);
  for (final watch = Stopwatch()..start(); watch.elapsedMilliseconds < 200;) built.hasMatch('ab' * 200);
}
