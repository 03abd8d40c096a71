#include <cstring>

#include "recorder/target/attach/thread_registers.h"

// NOLINTBEGIN(modernize-avoid-c-arrays): labels in bootstrap.S.
extern "C" const char jitscope_bootstrap[];
extern "C" const char jitscope_bootstrap_imports[];
extern "C" const char jitscope_bootstrap_end[];
// NOLINTEND(modernize-avoid-c-arrays)

namespace jitscope::recorder {

std::span<const char* const> bootstrap_imports() {
  // Each architecture's bootstrap.S has these in the same order.
  static constexpr std::array kImports = {
      "__errno_location", "pthread_create", "pthread_self", "pthread_detach",
      "snprintf",         "dlopen",         "dlsym",        "dlerror"};
  return kImports;
}

std::string bootstrap_code(std::span<const Address> imports) {
  check_processor();
  std::string code(jitscope_bootstrap, jitscope_bootstrap_end);
  std::memcpy(&code[jitscope_bootstrap_imports - jitscope_bootstrap], imports.data(), imports.size_bytes());
  return code;
}

}  // namespace jitscope::recorder
