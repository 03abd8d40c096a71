// Makes $MILLIONS million objects, and keeps the last thousand.
import 'dart:io';

void main() {
  final recent = List<Object?>.filled(1000, null);
  final count = int.parse(Platform.environment['MILLIONS']!) * 1000000;
  for (var i = 0; i < count; i++) recent[i % 1000] = (i, i);
}
