#pragma once

#include <jitscope/jitscope.h>

#include <deque>
#include <string>
#include <vector>

#include "dart/engine/function_reader.h"

namespace jitscope::dart {

// Converts the lines and inlined calls of the code that the VM is reporting, for the C API. Use it only
// inside the code observer.
class CodeLines {
 public:
  // `function` is the one that the code is for.
  explicit CodeLines(const ReadFunction& function);

  // Whether the code is a forwarder that has not inlined its target, and so does no work of that name.
  bool is_glue() const { return is_glue_; }

  // `code` borrows the tables from this object.
  void add_to(jitscope_code& code) const;

 private:
  jitscope_function keep(const ReadFunction& function);

  bool is_glue_ = false;
  std::vector<jitscope_position> positions_;
  std::vector<jitscope_inlined_call> calls_;
  std::deque<std::string> paths_;
};

}  // namespace jitscope::dart
