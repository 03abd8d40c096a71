#pragma once

#include <string>

#include "base/descriptor.h"

namespace jitscope::recorder {

// Keeps other recorders from an output's name for as long as it exists.
class OutputLock {
 public:
  // Throws Error if another recorder has the name.
  explicit OutputLock(const std::string& output);

 private:
  Descriptor folder_;
};

}  // namespace jitscope::recorder
