// Reads the limits of Linux's control groups, of version 1 and 2.
//
// /proc/self/cgroup names the process's group in each hierarchy. /proc/self/mountinfo says where a hierarchy is
// mounted, and which of its groups is the root of that mount: in a container without a cgroup namespace, that is the
// container's own. The group's path below that root, put after the mount point, is its folder. The limits of all
// folders from there up to the mount point apply. Package cgroup does the same in Go.
#define _GNU_SOURCE
#include "cgroup.h"

#include <inttypes.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static FILE *open_in(const char *folder, const char *name) {
  char *path;
  if (asprintf(&path, "%s/%s", folder, name) < 0) return NULL;
  FILE *file = fopen(path, "re");
  free(path);
  return file;
}

uint64_t read_number(const char *folder, const char *name, const char *label, uint64_t fallback) {
  FILE *file = open_in(folder, name);
  if (!file) return fallback;
  char *line = NULL;
  bool found = false;
  for (size_t room = 0; !found && getline(&line, &room, file) > 0;) found = strncmp(line, label, strlen(label)) == 0;
  int64_t number;
  found = found && sscanf(line + strlen(label), "%" SCNd64, &number) == 1 && number >= 0;  // no limit is -1, or "max"
  free(line);
  fclose(file);
  return found ? (uint64_t)number : fallback;
}

static void tighten(uint64_t *limit, uint64_t other) {
  if (other < *limit) *limit = other;
}

static void apply_quota(struct limits *limits, uint64_t quota, uint64_t period) {
  if (quota && period) tighten(&limits->cores, (quota - 1) / period + 1);
}

static void read_unified(const char *folder, struct limits *limits) {
  tighten(&limits->memory, read_number(folder, "memory.max", "", UINT64_MAX));
  FILE *file = open_in(folder, "cpu.max");
  if (!file) return;
  uint64_t quota, period;
  if (fscanf(file, "%" SCNu64 " %" SCNu64, &quota, &period) == 2) apply_quota(limits, quota, period);
  fclose(file);
}

static void read_cpu(const char *folder, struct limits *limits) {
  apply_quota(limits, read_number(folder, "cpu.cfs_quota_us", "", 0), read_number(folder, "cpu.cfs_period_us", "", 0));
}

static void read_memory(const char *folder, struct limits *limits) {
  tighten(&limits->memory, read_number(folder, "memory.limit_in_bytes", "", UINT64_MAX));
}

// Version 1 also tells of the limits above a mount's root.
static void read_hidden_memory(const char *folder, struct limits *limits) {
  tighten(&limits->memory, read_number(folder, "memory.stat", "hierarchical_memory_limit ", UINT64_MAX));
}

static const struct hierarchy {
  const char *type, *controller;
  void (*read_group)(const char *folder, struct limits *), (*read_hidden)(const char *folder, struct limits *);
} hierarchies[] = {{"cgroup2", "", read_unified, NULL}, {"cgroup", "cpu", read_cpu, NULL}, {"cgroup", "memory", read_memory, read_hidden_memory}};

// lists reports whether a word is in a list with commas. The empty list holds the empty word.
static bool lists(const char *list, const char *word) {
  for (size_t length;; list += length + 1) {
    length = strcspn(list, ",");
    if (length == strlen(word) && strncmp(list, word, length) == 0) return true;
    if (!list[length]) return false;
  }
}

// find_group returns a path that the caller frees, or null. A line is "number:controllers:path".
static char *find_group(const char *top, const char *controller) {
  FILE *file = open_in(top, "proc/self/cgroup");
  if (!file) return NULL;
  char *line = NULL, *group = NULL;
  for (size_t room = 0; !group && getline(&line, &room, file) > 0;) {
    char *rest = line;
    strsep(&rest, ":");
    char *controllers = strsep(&rest, ":");
    if (rest && lists(controllers, controller)) group = strndup(rest, strcspn(rest, "\n"));
  }
  free(line);
  fclose(file);
  return group;
}

// The kernel writes white space and backslashes in a mount's paths as three octal digits.
static void unescape(char *path) {
  for (unsigned code; (path = strchr(path, '\\')); path++) {
    if (strspn(path + 1, "01234567") < 3 || sscanf(path + 1, "%3o", &code) != 1) continue;
    *path = (char)code;
    memmove(path + 1, path + 4, strlen(path + 4) + 1);
  }
}

struct mount {
  char *root, *point, *type, *options;
};

// A line is "id parent device root point flags [tags] - type source options".
static bool parse_mount(char *line, struct mount *m) {
  char *rest = strstr(line, " - ");
  if (!rest) return false;
  *rest = '\0', rest += strlen(" - ");
  for (int i = 0; i < 4; i++) m->root = strsep(&line, " ");
  m->point = strsep(&line, " ");
  m->type = strsep(&rest, " ");
  strsep(&rest, " ");
  m->options = strsep(&rest, "\n");
  if (!m->point || !m->options) return false;
  unescape(m->root);
  unescape(m->point);
  return true;
}

// path_below returns what a group's path adds to a folder's, or null if it is not inside.
static const char *path_below(const char *folder, const char *group) {
  size_t length = strcmp(folder, "/") == 0 ? 0 : strlen(folder);
  if (strncmp(group, folder, length) != 0) return NULL;
  const char *rest = group + length;
  if (!*rest || strcmp(rest, "/") == 0) return "";
  bool leaves_namespace = strcmp(rest, "/..") == 0 || strncmp(rest, "/../", strlen("/../")) == 0;
  return *rest == '/' && !leaves_namespace ? rest : NULL;
}

static void read_mount(const char *top, const struct mount *m, const struct hierarchy *h, struct limits *limits) {
  if (strcmp(m->type, h->type) != 0 || (*h->controller && !lists(m->options, h->controller))) return;
  char *group = find_group(top, h->controller), *folder;
  const char *path = group ? path_below(m->root, group) : NULL;
  if (path && asprintf(&folder, "%s%s%s", top, m->point, path) >= 0) {
    char *below = folder + strlen(folder) - strlen(path);
    if (h->read_hidden) h->read_hidden(folder, limits);
    for (h->read_group(folder, limits); *below; h->read_group(folder, limits)) *strrchr(below, '/') = '\0';
    free(folder);
  }
  free(group);
}

struct limits read_cgroup_limits(const char *top) {
  struct limits limits = {UINT64_MAX, UINT64_MAX};
  FILE *file = open_in(top, "proc/self/mountinfo");
  if (!file) return limits;
  char *line = NULL;
  for (size_t room = 0; getline(&line, &room, file) > 0;) {
    struct mount m;
    if (!parse_mount(line, &m)) continue;
    for (size_t i = 0; i < sizeof hierarchies / sizeof *hierarchies; i++) read_mount(top, &m, &hierarchies[i], &limits);
  }
  free(line);
  fclose(file);
  return limits;
}
