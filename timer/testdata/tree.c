/* Each letter of the argument is a step: it spins, then starts the rest of the steps in its own way. */
#include <pthread.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

extern char **environ;

/* A call is 2 × 100,000 + 2 instructions. */
void spin(void);
__asm__(".text; .globl spin; .type spin, @function\n"
        "spin: mov $100000, %eax\n"
        "1: dec %eax; jnz 1b; ret\n"
        ".size spin, .-spin");

__attribute__((noinline)) void work_inner(void) {
  spin();
  __asm__ volatile("");
}

__attribute__((noinline)) void work_outer(void) {
  spin();
  work_inner();
  __asm__ volatile("");
}

static void *threaded(void *unused) {
  spin();
  return unused;
}

int main(int argc, char **argv) {
  for (char *step = argc > 1 ? argv[1] : ""; *step; step++) {
    char *rest[] = {argv[0], step + 1, NULL}, line[4096];
    pthread_t thread;
    pid_t child;
    spin();
    switch (*step) {
    case 'f':
      if (fork() == 0) continue;
      break;
    case 'e':
      execv(argv[0], rest);
      return 1;
    case 'v':
      if (vfork() == 0) _exit(execv(argv[0], rest));
      break;
    case 'p':
      posix_spawn(&child, argv[0], NULL, NULL, rest, environ);
      break;
    case 's':
      snprintf(line, sizeof line, "'%s' '%s'", argv[0], step + 1);
      return system(line) != 0;
    case 't':
      pthread_create(&thread, NULL, threaded, NULL);
      pthread_join(thread, NULL);
      continue;
    case 'k':
      if ((child = fork()) == 0) for (;;) pause();
      usleep(200000);
      kill(child, SIGKILL);
      break;
    case 'w':
      work_outer();
      work_inner();
      continue;
    }
    wait(NULL);
    return 0;
  }
  spin();
}
