#pragma once

// The process's executable, for searching. It reads a mapping of its own, so that the pages that a search
// touches do not stay in the program's resident size.

#include <cstdint>
#include <string>
#include <string_view>

#include "common/mapped_file.h"

namespace jitscope::runtimes {

struct Segment {
  std::string_view bytes;  // As in the file.
  uint64_t address = 0;    // Where the loader has put them.
};

// Each part is empty if the file cannot be read.
class Executable {
 public:
  Executable();

  Segment constants;
  Segment code;

 private:
  MappedFile file_{"/proc/self/exe"};
};

// As bytes.find(), but many times faster.
size_t find_text(std::string_view bytes, std::string_view text, size_t from = 0);

// The digits and dots at the start of `text`.
std::string_view version_at(std::string_view text);

}  // namespace jitscope::runtimes
