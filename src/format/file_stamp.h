#pragma once

// Takes the place of the build id for a binary that has none, so that it never gets the names of another file
// at the same path.

#include <sys/stat.h>

#include <array>
#include <cstdint>
#include <string_view>

namespace jitscope::format {

class FileStamp {
 public:
  // For a file that is gone. It matches none.
  FileStamp() = default;

  explicit FileStamp(const struct stat& file)
      : fields_{file.st_ino, static_cast<uint64_t>(file.st_size), static_cast<uint64_t>(file.st_mtim.tv_sec),
                static_cast<uint64_t>(file.st_mtim.tv_nsec)} {}

  static bool is_one(std::string_view id) {
    return id.size() == sizeof(FileStamp) && id.starts_with({kTag.data(), kTag.size()});
  }

  std::string_view bytes() const { return {reinterpret_cast<const char*>(this), sizeof *this}; }

 private:
  static constexpr std::array<char, 8> kTag = {'f', 'i', 'l', 'e', 's', 't', 'a', 't'};

  std::array<char, 8> tag_ = kTag;
  std::array<uint64_t, 4> fields_{};
};

}  // namespace jitscope::format
