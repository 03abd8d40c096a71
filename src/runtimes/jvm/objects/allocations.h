#pragma once

// Samples allocations with the JVM's own sampler, and follows the chosen objects to their deaths.

#include <jni.h>

namespace jitscope::jvm {

void sample_allocations(JNIEnv* jni);
void stop_allocations(JNIEnv* jni);

// What a pause has found out about the whole heap.
enum class Marking { none, concurrent, full };

// Call it at the end of each pause, while the program is still stopped.
void sweep_samples(Marking marking);

}  // namespace jitscope::jvm
