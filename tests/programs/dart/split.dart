// Splits its CPU time 60/30/10.
import 'burn.dart';

@pragma('vm:never-inline')
int sixty() {
  var sum = 1;
  for (var i = 0; i < 100000; i++) sum = (sum * 33 + i) & 0xffffff; // hot in sixty
  return sum;
}

@pragma('vm:never-inline')
int thirty() {
  var sum = 2;
  for (var i = 0; i < 100000; i++) sum = (sum * 35 + i) & 0xffffff; // hot in thirty
  return sum;
}

@pragma('vm:never-inline')
int ten() {
  var sum = 3;
  for (var i = 0; i < 100000; i++) sum = (sum * 37 + i) & 0xffffff; // hot in ten
  return sum;
}

void main(List<String> arguments) {
  for (var round = arguments.isEmpty ? 8 : int.parse(arguments[0]); round > 0; round--) {
    burn(126, sixty);
    burn(63, thirty);
    burn(21, ten);
  }
}
