#include "preload/preload.h"

#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

/* NOLINTNEXTLINE(readability-identifier-naming): Dart's name. */
extern const char* Dart_VersionString(void) IF_PRESENT;

/* Where the SDK has a `dartvm`, `dart` is only its launcher. Like a shell, it is not part of the program. */
static bool is_launcher(void) {
  static const char kName[] = "/dart";
  char path[PATH_MAX + sizeof "vm"];
  const ssize_t size = readlink("/proc/self/exe", path, PATH_MAX);
  if (size < (ssize_t)strlen(kName) || memcmp(path + size - strlen(kName), kName, strlen(kName)) != 0)
    return false;
  memcpy(path + size, "vm", sizeof "vm");
  return access(path, F_OK) == 0;
}

RECOGNISER static void recognise_dart(void) {
  if (Dart_VersionString == NULL) return;
  claim_process();
  if (!is_invited() || is_launcher()) return;
  char version[32];
  const char* description = Dart_VersionString();
  snprintf(version, sizeof version, "%.*s", (int)strcspn(description, " "), description);
  start_agent((struct Runtime){"dart", version}, "dart.so", NULL, "jitscope_dart_start");
}
