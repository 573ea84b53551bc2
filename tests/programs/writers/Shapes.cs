// Recursion, many arguments, stackalloc, a jump table, virtual calls, floats and exception clauses.
using System;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;

class Shapes {
  int side = 3;

  public virtual double Area(double scale) => Math.Sqrt(scale) * side * side;

  static int Fibonacci(int n) => n < 2 ? n : Fibonacci(n - 1) + Fibonacci(n - 2);

  [MethodImpl(MethodImplOptions.NoInlining)]
  static long Pick(int kind, long a, long b, long c, long d, long e, long f, long g) {
    switch (kind) {
      case 0: return a * b;
      case 1: return c - d;
      case 2: return e + f;
      case 3: return Fibonacci((int)g);
      case 4: return a + g;
      default: return -1;
    }
  }

  static unsafe int Squares(int count) {
    int* squares = stackalloc int[count];
    for (int i = 0; i < count; i++) squares[i] = Fibonacci(i) * i;
    return squares[count - 1];
  }

  static int Guarded(int value) {
    try {
      if (value > 100) throw new ArgumentException();
      value += Fibonacci(3);
    } catch (ArgumentException) {
      value = Fibonacci(5);
    } finally {
      value += Fibonacci(4);
    }
    return value;
  }

  [MethodImpl(MethodImplOptions.NoInlining)]
  static long Work(Shapes shape) {
    long total = Squares(5) + Guarded(1) + (long)shape.Area(4);
    for (int kind = 0; kind < 6; kind++) total += Pick(kind, 1, 2, 3, 4, 5, 6, 5);
    return total;
  }

  [MethodImpl(MethodImplOptions.NoInlining)]
  static long Again(Shapes shape) => Work(shape) + 1;

  [DllImport("libc")]
  static extern int raise(int signal);

  // An argument makes it trap before the second round. By then every call is bound, so stepping is quick.
  static void Main(string[] arguments) {
    long total = Again(new Shapes());
    if (arguments.Length > 0) raise(5);
    Console.WriteLine(total + Again(new Shapes()) + Guarded(101));
  }
}
