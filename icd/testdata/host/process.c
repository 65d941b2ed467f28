// What the host reads of its own process, on Linux.
#include "host.h"

#include <sys/wait.h>

struct sigaction action_of(int signal) {
  struct sigaction action;
  OK(sigaction(signal, NULL, &action));
  return action;
}

int status_of(pid_t child) {
  int status;
  EQUAL(child, waitpid(child, &status, 0));
  return status;
}

long status_field(const char *name) {
  FILE *file = fopen("/proc/self/status", "r");
  long value = -1;
  for (char line[256]; fgets(line, sizeof line, file);)
    if (strncmp(line, name, strlen(name)) == 0) value = atol(line + strlen(name));
  fclose(file);
  CHECK(value >= 0);
  return value;
}

int count_mappings(const char *text) {
  FILE *file = fopen("/proc/self/maps", "r");
  int count = 0;
  for (char line[4096]; fgets(line, sizeof line, file);) count += strstr(line, text) != NULL;
  fclose(file);
  return count;
}
