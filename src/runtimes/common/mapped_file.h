#pragma once

#include <string>
#include <string_view>

namespace jitscope::runtimes {

// Maps a regular file for reading, and owns the mapping. It is empty if the file cannot be read. It keeps no
// descriptor open, so the program cannot notice it.
class MappedFile {
 public:
  explicit MappedFile(const std::string& path);
  MappedFile(const MappedFile&) = delete;
  MappedFile& operator=(const MappedFile&) = delete;
  ~MappedFile();

  // Reading these faults if the file has been cut short since, so a file that may be rewritten while the
  // program runs should be copied at once.
  std::string_view bytes() const { return bytes_; }

 private:
  std::string_view bytes_;
};

}  // namespace jitscope::runtimes
