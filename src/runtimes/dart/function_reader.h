#pragma once

// The public code observer gets a mangled name, and neither a file nor a tier. So we note which Code object
// the VM is about to report, and ask the VM's private functions about it. All that is private is in this
// file.

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "dart/vm_symbols.h"

namespace jitscope::dart {

struct ReadFunction {
  std::string_view name;  // Empty for a stub.
  std::string_view url;
  uint32_t line = 0;
  uint32_t column = 0;
  bool is_optimized = false;
};

// Call before the VM starts. Returns why it cannot be done, or "".
std::string read_functions_with(const VmSymbols& symbols, std::string_view version);

// For the code observer; the text lasts until that returns. Nothing unless the above has succeeded.
std::optional<ReadFunction> read_observed_function();

}  // namespace jitscope::dart
