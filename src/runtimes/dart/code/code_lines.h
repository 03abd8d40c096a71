#pragma once

#include <jitscope/jitscope.h>

#include <deque>
#include <string>
#include <vector>

#include "dart/engine/function_reader.h"

namespace jitscope::dart {

// The lines and inlined calls of the code that the VM is reporting, as the C API takes them.
class CodeLines {
 public:
  // `function` is the one that the code is for.
  CodeLines(const ReadFunction& function, size_t code_size);

  // They last as long as this does.
  void add_to(jitscope_code& code) const;

 private:
  jitscope_function keep(const ReadFunction& function);

  std::vector<jitscope_position> positions_;
  std::vector<jitscope_inlined_call> calls_;
  std::deque<std::string> paths_;
};

}  // namespace jitscope::dart
