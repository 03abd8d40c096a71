#pragma once

#include <filesystem>
#include <string>

#include "base/descriptor.h"

namespace jitscope::recorder {

// A path to the preload that LD_PRELOAD can hold. That variable has no way to quote, so a folder with a space
// or the like in its path is reached through a descriptor of ours, for as long as this exists.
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
