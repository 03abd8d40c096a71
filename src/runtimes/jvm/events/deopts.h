#pragma once

// Reports deoptimizations. JVMTI has no event for them, so this listens to the two functions of the JVM that
// its stubs call to leave compiled code.

#include <cstdint>
#include <span>
#include <string_view>

namespace jitscope::jvm {

// Call it for each stub. It ignores all but those two.
void listen_for_deopts(std::string_view name, std::span<const uint8_t> code);

}  // namespace jitscope::jvm
