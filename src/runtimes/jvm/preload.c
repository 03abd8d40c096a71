/* Recognises the launcher of `java`, `javac` and the JDK's other tools. It has not loaded the JVM yet, so the
 * version is not known. JAVA_TOOL_OPTIONS would print a line, and -agentpath would show among the program's
 * arguments. */

#include "preload/preload.h"

#include <stddef.h>

extern void launch_java(void) __asm__("JLI_Launch") IF_PRESENT;

RECOGNISER static void recognise_java(void) {
  if (launch_java == NULL || !is_invited()) return;
  start_agent((struct Runtime){"java", "", true}, "jvm.so", "default-jdk-headless", "jitscope_jvm_start");
}
