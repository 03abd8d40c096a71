#pragma once

// Converts values of the C API to the types that records use. The results point into the host's strings.

#include <jitscope/jitscope.h>

#include <string_view>

#include "format/records.h"

namespace jitscope::capture {

inline std::string_view view(const char* text) { return text != nullptr ? text : ""; }
inline std::string_view view(jitscope_text text) { return {text.data, text.data != nullptr ? text.size : 0}; }

inline format::Function convert(const jitscope_function& function) {
  return {view(function.name), view(function.file), function.line, function.column};
}

}  // namespace jitscope::capture
