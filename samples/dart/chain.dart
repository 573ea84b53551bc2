// A program whose call chains are known: docs/profiling.md holds perf's samples against them.
import 'dart:math';

@pragma('vm:never-inline')
double wave(double x) => sin(x);

@pragma('vm:never-inline')
double decay(double x) => exp(-x);

@pragma('vm:never-inline')
double signal(int step) => wave(step * 0.001) * decay((step & 1023) * 0.01);

@pragma('vm:never-inline')
double synthesise(int steps) {
  var sum = 0.0;
  for (var step = 0; step < steps; step++) {
    sum += signal(step);
  }
  return sum;
}

@pragma('vm:never-inline')
int mix(int state) => ((state ^ (state >> 15)) * 0x2c1b3c6d + 1) & 0xffffffff;

@pragma('vm:never-inline')
int scramble(int state) => mix(mix(state) + 1) ^ mix(state + 2);

@pragma('vm:never-inline')
int checksum(int steps) {
  var state = 1;
  for (var step = 0; step < steps; step++) {
    state = scramble(state + step);
  }
  return state;
}

@pragma('vm:never-inline')
double simulate(int steps) => synthesise(steps) + checksum(2 * steps);

void main(List<String> arguments) {
  final steps = arguments.isEmpty ? 50000000 : int.parse(arguments[0]);
  print(simulate(steps));
}
