#pragma once

// Gives the preload library a path that LD_PRELOAD can hold.

#include <filesystem>
#include <string>

#include "base/descriptor.h"

namespace jitscope::recorder {

// LD_PRELOAD has no quoting. So if the path has a space, a colon or a dollar sign, it is replaced by one
// through /proc and a descriptor of ours. That path works for as long as this object exists.
class PreloadPath {
 public:
  // Throws Error if the folder cannot be opened.
  explicit PreloadPath(const std::filesystem::path& preload);

  const std::string& text() const { return text_; }

 private:
  Descriptor folder_;
  std::string text_;
};

}  // namespace jitscope::recorder
