// Prints what it sees of the C runtime, all of which must be the same in the JIT as when linked.
#define _GNU_SOURCE
#include <errno.h>
#include <execinfo.h>
#include <math.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

int tentative;
static _Thread_local int local = 1;
static pthread_key_t key;

__attribute__((section("table"), used)) static const int first = 10;
__attribute__((section("table"), used)) static const int second = 20;
extern const int __start_table[], __stop_table[];

static int seven(void) { return 7; }
static int (*resolve(void))(void) { return seven; }
int chosen(void) __attribute__((ifunc("resolve")));

__attribute__((constructor)) static void before(int argc, char **argv) { printf("constructor %s\n", argv[argc - 1]); }
__attribute__((destructor)) static void after(void) { puts("destructor"); }
static void at_exit(void) { printf("at exit %d\n", local); }
static void at_fork(void) { tentative++; }
static void at_thread_exit(void *unused) { printf("thread exit %d\n", local); }

static void *thread(void *unused) {
    local += 2;
    pthread_key_create(&key, at_thread_exit);
    pthread_setspecific(key, &key);
    pthread_exit(0);
}

__attribute__((noinline)) static int depth(int more) {
    void *frames[64];
    volatile int result = more ? depth(more - 1) : backtrace(frames, 64);
    return result;
}

int main(int argc, char **argv, char **envp) {
    printf("errno %d, environment %d\n", errno, envp == environ);
    printf("name %d, pipe %d\n", !strcmp(program_invocation_name, *argv), signal(SIGPIPE, SIG_IGN) == SIG_DFL);
    int option = getopt(argc, argv, "x:");
    fprintf(stdout, "option %c %s %d\n", option, optarg, optind);
    printf("table %d, ifunc %d, math %g\n", (int)(__stop_table - __start_table), chosen(), tgamma(argc + 2));
    printf("processor %d\n", !!__builtin_cpu_supports("sse2"));
    printf("frames %d\n", depth(5) - depth(2));

    pthread_t other;
    local = 5;
    pthread_create(&other, 0, thread, 0);
    pthread_join(other, 0);

    pthread_atfork(at_fork, 0, 0);
    if (!fork()) _exit(0);
    wait(0);
    printf("forks %d\n", tentative);
    return atexit(at_exit);
}
