#pragma once

// Identifies a binary that has no build id by its inode, size and modification time. This keeps it from
// getting the symbols of another file at the same path.

#include <sys/stat.h>

#include <array>
#include <bit>
#include <cstdint>
#include <string_view>

namespace jitscope::format {

class FileStamp {
 public:
  // For a file that no longer exists. This stamp matches no file.
  FileStamp() = default;

  explicit FileStamp(const struct stat& file)
      : words_{kTag, file.st_ino, static_cast<uint64_t>(file.st_size),
               static_cast<uint64_t>(file.st_mtim.tv_sec), static_cast<uint64_t>(file.st_mtim.tv_nsec)} {}

  static bool is_one(std::string_view id) {
    return id.size() == sizeof words_ && id.starts_with(FileStamp().bytes().substr(0, sizeof kTag));
  }

  std::string_view bytes() const { return {reinterpret_cast<const char*>(words_.data()), sizeof words_}; }

 private:
  static constexpr auto kTag = std::bit_cast<uint64_t>(std::array{'f', 'i', 'l', 'e', 's', 't', 'a', 't'});

  std::array<uint64_t, 5> words_{kTag};
};

}  // namespace jitscope::format
