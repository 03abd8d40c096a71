#pragma once

// Turns the symbols of native code into readable names.

#include <string>

namespace jitscope::symbols {

// A C, C++ or Rust symbol as its author wrote it: without parameters, symbol version or clone suffix.
std::string demangle(std::string symbol);

}  // namespace jitscope::symbols
