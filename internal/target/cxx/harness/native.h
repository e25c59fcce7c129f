/* Times batches natively, by the protocol that package target describes. */
#include <stdint.h>
#include <stdio.h>
#include <time.h>

static char native_clock;
static uint64_t native_started;

static inline __attribute__((always_inline)) uint64_t native_now(int closing) {
  struct timespec now;
  if (native_clock == 't') {
#if defined(__x86_64__)
    uint64_t low, high;
    if (closing)
      __asm__ volatile("rdtscp; lfence" : "=a"(low), "=d"(high) : : "rcx", "memory");
    else
      __asm__ volatile("lfence; rdtsc" : "=a"(low), "=d"(high) : : "memory");
    return high << 32 | low;
#else
    uint64_t ticks;
    (void)closing;
    __asm__ volatile("isb; mrs %0, cntvct_el0; isb" : "=r"(ticks) : : "memory");
    return ticks;
#endif
  }
  clock_gettime(native_clock == 'c' ? CLOCK_THREAD_CPUTIME_ID : CLOCK_MONOTONIC, &now);
  return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

static inline void native_start(void) { native_started = native_now(0); }

static inline void native_stop(void) {
  uint64_t elapsed = native_now(1) - native_started;
  dprintf(4, "%llu\n", (unsigned long long)elapsed);
}

/* Serves the requests for empty batches itself, and returns the size of the next real one. */
static unsigned long native_next(void) {
  static FILE *requests;
  unsigned long turns;
  int empty;
  if (!requests) {
    requests = fdopen(3, "r");
    dprintf(4, "ready\n");
  }
  while (requests && fscanf(requests, " %c %lu %d", &native_clock, &turns, &empty) == 3) {
    if (!empty) return turns;
    govgrind_empty(turns);
  }
  return 0;
}
