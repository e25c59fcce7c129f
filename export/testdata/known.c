// light reaches only spin and heavy only churn, but both go through relay, so the call graph alone
// cannot tell which goes with which. Each turn of a loop is two instructions.

static void spin(long n) { __asm__ volatile("1: dec %0; jnz 1b" : "+r"(n)); }

static void churn(long n) { __asm__ volatile("1: dec %0; jnz 1b" : "+r"(n)); }

static void relay(void (*work)(long), long n) { work(n); }

static void light(void) { relay(spin, 1000); }

static void heavy(void) {
  relay(churn, 100000);
  relay(churn, 300000);
}

int main(void) {
  light();
  heavy();
}
