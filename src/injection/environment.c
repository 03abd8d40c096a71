#include "injection/environment.h"

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

enum { kVariableCount = 4 };

/* Where our part goes among the user's own, which colons separate. */
enum Place { kAlone, kFirst, kLast };

struct Variable {
  const char* name;
  const char* part; /* Null if we add nothing. */
  enum Place place;
};

struct Variables {
  struct Variable all[kVariableCount];
};

static struct Variables variables_of(struct Injection injection) {
  return (struct Variables){{
      {JITSCOPE_SESSION_VARIABLE, injection.session, kAlone},
      {"LD_PRELOAD", injection.preload, kLast},
      /* The wrappers must come before an allocator that the user preloads. */
      {"LD_PRELOAD", injection.malloc_wrappers, kFirst},
      /* AddressSanitizer ends a program in which another library comes before it, unless told otherwise. */
      {"ASAN_OPTIONS", "verify_asan_link_order=0", kFirst},
  }};
}

static const char* value_if_named(const char* entry, const char* name) {
  const size_t size = strlen(name);
  return strncmp(entry, name, size) == 0 && entry[size] == '=' ? entry + size + 1 : NULL;
}

static size_t count_entries(char* const* environment) {
  size_t count = 0;
  while (environment != NULL && environment[count] != NULL) ++count;
  return count;
}

/* Of several, the loader takes the last. Returns `count` if there is none. */
static size_t index_of(char* const* environment, size_t count, const char* name) {
  for (size_t i = count; i > 0; --i) {
    if (value_if_named(environment[i - 1], name) != NULL) return i - 1;
  }
  return count;
}

const char* find_variable(char* const* environment, const char* name) {
  const size_t count = count_entries(environment);
  const size_t index = index_of(environment, count, name);
  return index < count ? value_if_named(environment[index], name) : NULL;
}

size_t injected_size(char* const* environment, struct Injection injection) {
  const struct Variables variables = variables_of(injection);
  size_t size = (count_entries(environment) + kVariableCount + 1) * sizeof(char*);
  for (size_t i = 0; i < kVariableCount; ++i) {
    const struct Variable* variable = &variables.all[i];
    if (variable->part == NULL) continue;
    const char* own = find_variable(environment, variable->name);
    size += strlen(variable->name) + strlen(variable->part) + (own != NULL ? strlen(own) : 0) + sizeof "=:";
  }
  /* The second change to LD_PRELOAD copies the first. */
  return injection.malloc_wrappers != NULL ? size + strlen(injection.preload) + 1 : size;
}

char** inject(char* const* environment, struct Injection injection, void* room) {
  const struct Variables variables = variables_of(injection);
  size_t count = count_entries(environment);
  char** entries = (char**)room;
  char* text = (char*)(entries + count + kVariableCount + 1);
  for (size_t i = 0; i < count; ++i) entries[i] = environment[i];

  for (size_t i = 0; i < kVariableCount; ++i) {
    const struct Variable* variable = &variables.all[i];
    if (variable->part == NULL) continue;
    const size_t index = index_of(entries, count, variable->name);
    const char* own = index < count ? value_if_named(entries[index], variable->name) : NULL;
    if (index == count) ++count;
    entries[index] = text;
    text = stpcpy(stpcpy(text, variable->name), "=");
    if (own != NULL && variable->place == kLast) text = stpcpy(stpcpy(text, own), ":");
    text = stpcpy(text, variable->part);
    if (own != NULL && variable->place == kFirst) text = stpcpy(stpcpy(text, ":"), own);
    ++text;
  }
  entries[count] = NULL;
  return entries;
}

/* A static program in between may have put more before or after our part. */
static const char* find_part(const char* value, const char* part) {
  const size_t size = strlen(part);
  for (const char* at = value; (at = strstr(at, part)) != NULL; ++at) {
    if ((at == value || at[-1] == ':') && (at[size] == ':' || at[size] == '\0')) return at;
  }
  return NULL;
}

/* Returns the entry without our part, or null if that was all of it. */
static char* own_entry(char* entry, const struct Variable* variable) {
  const char* value = value_if_named(entry, variable->name);
  if (value == NULL) return entry;
  if (variable->place == kAlone || strcmp(value, variable->part) == 0) return NULL;
  const char* part = find_part(value, variable->part);
  char* copy = part != NULL ? strdup(entry) : NULL;
  if (copy == NULL) return entry;
  char* cut = copy + (part - entry) - (part == value ? 0 : 1);
  const char* rest = cut + strlen(variable->part) + 1;
  memmove(cut, rest, strlen(rest) + 1);
  return copy;
}

char** withdraw(char** environment, struct Injection injection) {
  const struct Variables variables = variables_of(injection);
  const char* last_copy = NULL;
  for (size_t i = 0; i < kVariableCount; ++i) {
    const size_t index = index_of(environment, count_entries(environment), variables.all[i].name);
    char* entry = environment[index];
    if (entry == NULL || variables.all[i].part == NULL) continue;
    environment[index] = own_entry(entry, &variables.all[i]);
    if (environment[index] != NULL) {
      if (environment[index] == entry) continue;
      if (entry == last_copy) free(entry); /* LD_PRELOAD can change twice. */
      last_copy = environment[index];
      continue;
    }
    memmove((void*)(environment + 1), (void*)environment, index * sizeof(char*));
    *environment++ = entry;
  }
  return environment;
}
