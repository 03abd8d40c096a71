#pragma once

#include <jitscope/jitscope.hpp>

#include "dotnet/metadata/modules.h"

namespace jitscope::dotnet {

// A method as it was written. All instances of a generic method are one.
struct Method {
  // With `code`, the start of its machine code, it gets positions too.
  explicit Method(FunctionId id, uint64_t code = 0);

  jitscope_function function() const { return {text(name), text(lines.file), lines.first, lines.row}; }

  std::string name;  // Empty for a dynamic method or a stub, which have no metadata.
  cil::MethodLines lines;
  bool is_machinery = false;  // As in cil::is_machinery.
  bool resumes = false;       // It is the body of an iterator or an async method.
};

}  // namespace jitscope::dotnet
