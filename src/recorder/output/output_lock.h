#pragma once

// Stops other recorders from writing to the same output for as long as the lock exists.

#include <string>

#include "base/descriptor.h"

namespace jitscope::recorder {

class OutputLock {
 public:
  // Throws Error if another recorder has the name.
  explicit OutputLock(const std::string& output);

 private:
  Descriptor folder_;
};

}  // namespace jitscope::recorder
