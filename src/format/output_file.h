#pragma once

// A file that only its owner can read, written under a temporary name. It takes its final name when it is
// published, so a run that fails before then leaves an earlier file untouched. A pipe or a device is written
// directly. Failures throw Error.

#include <cstdint>
#include <string>
#include <string_view>

#include "base/descriptor.h"

namespace jitscope::format {

class OutputFile {
 public:
  enum class Earlier { replace, keep_as_old };

  explicit OutputFile(std::string path);
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;
  ~OutputFile();

  void write(std::string_view bytes);
  void publish(Earlier earlier);
  void close();

  // Another descriptor for the open file.
  Descriptor duplicate() const;

  bool replaces_a_file() const { return replaces_; }
  uint64_t size() const { return size_; }

 private:
  [[noreturn]] void fail() const;

  std::string name_;       // As the user gave it.
  std::string target_;     // With links followed.
  std::string temporary_;  // Empty once published.
  Descriptor file_;
  bool replaces_ = false;
  uint64_t size_ = 0;
};

}  // namespace jitscope::format
