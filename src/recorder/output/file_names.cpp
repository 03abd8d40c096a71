#include "recorder/output/file_names.h"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>

#include "base/error.h"
#include "format/series_names.h"

namespace jitscope::recorder {

namespace fs = std::filesystem;

FileNames::FileNames(const std::string& output, bool is_rotated) : current_(output) {
  if (output.empty()) return;
  lock_.emplace(output);
  std::error_code ignored;
  const bool is_file = !fs::exists(output, ignored) || fs::is_regular_file(output, ignored);
  if (is_rotated && !is_file)
    throw Error(
        fmt::format("--rotate numbers files after the name that -o gives, and {} is no file", output));
  if (is_rotated) {
    stem_ = output;
    number_ = format::last_part_on_disk(stem_) + 1;
    current_ = format::part_name(stem_, fmt::format("{:06}", number_));
  } else if (is_file) {
    // Nothing can be made beside a link such as /dev/stdout, and a file that has no name gives none.
    stem_ = fs::is_symlink(output, ignored) ? fs::canonical(output, ignored).string() : output;
  }
}

const std::string& FileNames::advance() {
  if (stem_.empty()) return current_;
  if (number_ == 0) number_ = std::max<uint64_t>(format::last_part_on_disk(stem_), 1);
  return current_ = format::part_name(stem_, fmt::format("{:06}", ++number_));
}

}  // namespace jitscope::recorder
