// Calls each function 20,000 times through glue that the VM names after it. Only `recursive` calls itself.
Object? sink;

@pragma('vm:prefer-inline')
int spin(int n) {
  var sum = 0;
  for (var i = 0; i < n; i++) sum = (sum * 31 + i) & 0xffffff;
  return sum;
}

@pragma('vm:never-inline')
int large(int n) => (sink = List.filled(200, spin(n))).length;

@pragma('vm:prefer-inline')
int small(int n) => spin(n);

@pragma('vm:never-inline')
int recursive(int n, [int depth = 3]) => depth == 1 ? spin(n) : again(n, depth - 1) + 1;
int Function(int, [int]) again = recursive;

class Worker {
  @pragma('vm:never-inline')
  int method(int n) => spin(n);
  @pragma('vm:never-inline')
  int unchecked(int n) => spin(n);
}

class Other { int unchecked(String text) => 0; }

@pragma('vm:never-inline')
void drive(int Function(int) function) {
  for (var i = 0; i < 20000; i++) sink = function(1500);
}

@pragma('vm:never-inline')
void driveDynamic(dynamic object) {
  for (var i = 0; i < 20000; i++) sink = object.unchecked(1500);
}

void main(List<String> args) {
  for (final function in [large, small, recursive, Worker().method]) drive(function);
  driveDynamic(args.isEmpty ? Worker() : Other());
}
