#pragma once

// Tells reports what the JVM's native functions do.

namespace jitscope::jvm {

void describe_native_code();

}  // namespace jitscope::jvm
