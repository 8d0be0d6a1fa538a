/* The only program in the image. It has three uses:
 *
 *   app pause                     holds the pod's namespaces open, as the pause container does
 *   app main NAME SECONDS         exits with 0 that long after its first SIGTERM, or never if SECONDS is negative
 *   app hook NAME SECONDS CODE    sleeps, and then exits with CODE
 *
 * The last two report to witness.py over TCP. If the connection ends without the word "exit", they were killed.
 */
#include <arpa/inet.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/time.h>
#include <unistd.h>

enum { REPORT_PORT = 7000, MICROS_PER_SECOND = 1000000 };

static sigset_t awaited;

/* The kernel drops a signal that PID 1 has no handler for, unless it is blocked. So block these, and use sigwait. */
static void block_signals(void) {
  sigemptyset(&awaited);
  sigaddset(&awaited, SIGTERM);
  sigaddset(&awaited, SIGALRM);
  sigprocmask(SIG_BLOCK, &awaited, NULL);
}

static int next_signal(void) {
  int number;
  sigwait(&awaited, &number);
  return number;
}

static int connect_to_witness(const char *name) {
  struct sockaddr_in address = {
      .sin_family = AF_INET, .sin_port = htons(REPORT_PORT), .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
  int witness = socket(AF_INET, SOCK_STREAM, 0);
  if (connect(witness, (struct sockaddr *)&address, sizeof address) != 0) {
    perror("connect");
    exit(EXIT_FAILURE);
  }
  dprintf(witness, "%s\n", name);
  return witness;
}

static void set_alarm(long micros) {
  if (micros == 0) micros = 1; /* A time of 0 would turn the timer off. */
  struct itimerval timer = {.it_value = {micros / MICROS_PER_SECOND, micros % MICROS_PER_SECOND}};
  setitimer(ITIMER_REAL, &timer, NULL);
}

/* A timer ends the wait, not a sleep, so that a second SIGTERM would be reported too. */
static void report_sigterms(int witness, long exit_after) {
  bool first = true;
  while (next_signal() == SIGTERM) {
    dprintf(witness, "term\n");
    if (first && exit_after >= 0) set_alarm(exit_after);
    first = false;
  }
}

int main(int argc, char **argv) {
  block_signals();
  if (argc < 4) { /* app pause */
    next_signal();
    return 0;
  }
  bool is_hook = strcmp(argv[1], "hook") == 0;
  int witness = connect_to_witness(argv[2]);
  long micros = atof(argv[3]) * MICROS_PER_SECOND;
  if (is_hook)
    usleep(micros);
  else
    report_sigterms(witness, micros);
  dprintf(witness, "exit\n");
  return is_hook ? atoi(argv[4]) : 0;
}
