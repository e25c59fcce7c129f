/* Spins, starts a process or a thread in the way that the argument names, and spins in that. */
#define _GNU_SOURCE
#include <fcntl.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

extern char **environ;

/* A call is 2,000,002 instructions, many times all the rest. */
void spin(void);
__asm__(".text; .globl spin; .type spin, @function\n"
        "spin: mov $1000000, %eax\n"
        "1: dec %eax; jnz 1b; ret\n"
        ".size spin, .-spin");

static long bare_call(long number, void *a, void *b, void *c) {
  __asm__ volatile("syscall" : "+a"(number) : "D"(a), "S"(b), "d"(c) : "rcx", "r11", "memory");
  return number;
}

static void *in_thread(void *unused) { return spin(), unused; }
static void *idle(void *unused) { return unused; }
static int in_clone(void *unused) { return spin(), 0; }

static void in_child(long pid) {
  if (pid == 0) spin(), _exit(0);
  wait(NULL);
}

static void fork_in_handler(int unused) { in_child(fork()); }

int main(int argc, char **argv) {
  static char stack[1 << 16] __attribute__((aligned(16)));
  char *again[] = {argv[0], "nothing", NULL}, line[4096];
  pthread_t thread;
  pid_t child;
#define WAY(name) (strcmp(argv[1], name) == 0)
  snprintf(line, sizeof line, "'%s' nothing", argv[0]);
  if (WAY("thread-then-bare-fork")) pthread_create(&thread, NULL, idle, NULL), pthread_join(thread, NULL);
  if (WAY("failed-exec-then-bare-exec")) execv("/no/such/program", again);
  spin();
  if (WAY("fork")) in_child(fork());
  if (WAY("vfork") && vfork() == 0) _exit(execv(argv[0], again));
  if (WAY("exec")) execv(argv[0], again);
  if (WAY("fexecve")) fexecve(open(argv[0], O_RDONLY), again, environ);
  if (WAY("posix_spawn")) posix_spawn(&child, argv[0], NULL, NULL, again, environ);
  if (WAY("posix_spawnp")) posix_spawnp(&child, argv[0], NULL, NULL, again, environ);
  if (WAY("system")) return system(line);
  if (WAY("popen")) return pclose(popen(line, "r"));
  if (WAY("thread")) pthread_create(&thread, NULL, in_thread, NULL), pthread_join(thread, NULL);
  if (WAY("fork-in-handler")) signal(SIGUSR1, fork_in_handler), raise(SIGUSR1);
  if (WAY("clone")) clone(in_clone, stack + sizeof stack, SIGCHLD, NULL);
  if (WAY("syscall-fork")) in_child(syscall(SYS_fork));
  if (WAY("syscall-exec")) syscall(SYS_execve, argv[0], again, environ);
  if (WAY("bare-fork") || WAY("thread-then-bare-fork")) in_child(bare_call(SYS_fork, 0, 0, 0));
  if (WAY("bare-exec") || WAY("failed-exec-then-bare-exec")) bare_call(SYS_execve, argv[0], again, environ);
  wait(NULL);
}
