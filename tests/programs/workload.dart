// Goes through the idioms of Dart's generated code, and prints one line. With any argument, it raises SIGTRAP
// once warm, so that a tracer can step the second round.
import 'dart:async';
import 'dart:ffi';
import 'dart:math';

abstract class Shape {
  double area();
}

class Disc extends Shape {
  final double radius;
  Disc(this.radius);
  double area() => sin(radius) + exp(radius);
}

class Tile extends Shape {
  final int side;
  Tile(this.side);
  double area() => (side * side).toDouble();
}

class Link {
  Object? next;
}

final kept = Link();

@pragma('vm:never-inline')
int fibonacci(int n) => n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2);

@pragma('vm:never-inline')
int fail(int n) => n > 0 ? throw StateError('failed') : n;

@pragma('vm:never-inline')
int recover(int n) {
  try {
    return fail(n);
  } on StateError {
    return 7;
  } finally {
    kept.next = Link();
  }
}

@pragma('vm:never-inline')
int choose(int n) {
  switch (n) {
    case 0: return fibonacci(2);
    case 1: return 11;
    case 2: return fibonacci(3) + 1;
    case 3: return 17;
    case 4: return n << 4;
    case 5: return 23;
    case 6: return fibonacci(1) - 5;
    case 7: return 29;
    case 8: return n * n;
    case 9: return 31;
  }
  return -1;
}

@pragma('vm:never-inline')
double measure(dynamic shape) => shape.area() as double;

Iterable<int> squares(int count) sync* {
  for (var i = 0; i < count; i++) yield i * i;
}

Future<int> later(int n) async {
  await null;
  return n == 0 ? 1 : n + await later(n - 1);
}

typedef Comparison = Int32 Function(Pointer<Int32>, Pointer<Int32>);

final libc = DynamicLibrary.process();
final malloc = libc.lookupFunction<Pointer<Int32> Function(IntPtr), Pointer<Int32> Function(int)>('malloc');
final qsort = libc.lookupFunction<Void Function(Pointer, IntPtr, IntPtr, Pointer),
    void Function(Pointer, int, int, Pointer)>('qsort');

int compare(Pointer<Int32> left, Pointer<Int32> right) => left.value - right.value;

// C calls back into Dart.
int least(List<int> values) {
  final cells = malloc(4 * values.length)..asTypedList(values.length).setAll(0, values);
  qsort(cells, values.length, 4, Pointer.fromFunction<Comparison>(compare, 0));
  return cells.value;
}

Stream<int> ticks() async* {
  yield 1;
  await Future<void>.delayed(Duration.zero);
  throw 2;
}

Future<int> drain() async {
  var total = 0;
  try {
    await for (final tick in ticks()) total += tick;
  } on int catch (thrown) {
    total += thrown;
  }
  return total;
}

Future<String> round(int size) async {
  final shapes = [for (var i = 0; i < size; i++) i.isEven ? Disc(i / 2) : Tile(i)];
  final areas = {for (final shape in shapes) '${shapes.indexOf(shape)}': measure(shape).round()};
  final choices = List.generate(size * 3, choose)..sort((a, b) => b - a);
  final sum = squares(size).fold<int>(recover(size), (a, b) => a + b);
  return '$areas ${least(choices)} $sum ${await later(size)} ${await drain()}';
}

Future<void> main(List<String> arguments) async {
  final raise = libc.lookupFunction<Int32 Function(Int32), int Function(int)>('raise');
  final size = 4 + arguments.length ~/ 9;
  await round(size);
  if (arguments.isNotEmpty) raise(5);
  print(await round(size));
}
