#include <stdio.h>

#include "square.h"

__attribute__((noinline)) static int odd(int n);
__attribute__((noinline)) static int even(int n) { return n ? square(odd(n - 1)) % 7 : 1; }
static int odd(int n) { return n ? square(even(n - 1)) % 5 : 0; }
__attribute__((noinline)) int fib(int n) { return n < 2 ? square(n) : fib(n - 1) + fib(n - 2); }

int main(void) { printf("%d %d\n", fib(18), even(100)); }
