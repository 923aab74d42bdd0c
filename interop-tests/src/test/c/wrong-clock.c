// Preloaded into a process, it sets that one's wall clock off by the seconds in the file that WRONG_CLOCK names.
// libfaketime would do the same, but makes each timed wait of a JVM return at once.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <fcntl.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <time.h>

static int (*true_clock)(clockid_t, struct timespec *);
static volatile int64_t *seconds_off;

__attribute__((constructor)) static void start(void) {
  true_clock = dlsym(RTLD_NEXT, "clock_gettime");
  seconds_off = mmap(NULL, sizeof *seconds_off, PROT_READ, MAP_SHARED, open(getenv("WRONG_CLOCK"), O_RDONLY), 0);
}

int clock_gettime(clockid_t clock, struct timespec *now) {
  int result = true_clock(clock, now);
  if (result == 0 && clock == CLOCK_REALTIME) now->tv_sec += *seconds_off;
  return result;
}
