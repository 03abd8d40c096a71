// `borrow` takes 400 MB from malloc and frees it. `lose` takes 40 MB and does not. The argument is the library's path.
import 'dart:ffi';
import 'dart:io';

@pragma('vm:never-inline')
void borrow(void Function() call) {
  for (var i = 0; i < 100; i++) call();
}

@pragma('vm:never-inline')
void lose(void Function() call) {
  for (var i = 0; i < 10; i++) call();
}

void main(List<String> arguments) {
  final library = DynamicLibrary.open(arguments[0]);
  final borrowBlock = library.lookupFunction<Void Function(), void Function()>('borrow_block');
  final loseBlock = library.lookupFunction<Void Function(), void Function()>('lose_block');
  for (var round = 0; round < 1000; round++) {
    borrow(borrowBlock);
    lose(loseBlock);
    sleep(const Duration(milliseconds: 2));
  }
}
