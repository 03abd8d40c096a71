#include "cli/page/source_excerpt.h"

#include <sys/stat.h>

#include <algorithm>
#include <array>
#include <filesystem>

#include "base/clock.h"
#include "base/descriptor.h"
#include "cli/common/terminal.h"

namespace jitscope::cli {
namespace {

constexpr off_t kMaxFileSize = 64 << 20;
constexpr size_t kMaxLineWidth = 200;
constexpr uint64_t kNeighbours = 5;

// A profile from elsewhere could name any file, and the page is made to be passed on.
bool is_source(const std::string& path) {
  constexpr std::array kExtensions = {
      ".js",   ".cjs", ".mjs",   ".jsx",  ".ts", ".cts", ".mts", ".tsx", ".vue", ".svelte", ".cs",  ".fs",
      ".vb",   ".fs",  ".vb",    ".dart", ".c",  ".h",   ".cc",  ".cpp", ".cxx", ".hpp",    ".rs",  ".go",
      ".java", ".kt",  ".scala", ".py",   ".rb", ".php", ".lua", ".jl",  ".zig", ".swift",  ".tiny"};
  return std::find(kExtensions.begin(), kExtensions.end(), std::filesystem::path(path).extension()) !=
         kExtensions.end();
}

}  // namespace

void write_excerpt(JsonWriter& json, const std::string& path, const std::set<uint32_t>& lines,
                   Nanos recorded) {
  struct stat status {};
  if (lines.upper_bound(0) == lines.end() || !is_source(path) || stat(path.c_str(), &status) != 0 ||
      !S_ISREG(status.st_mode) || status.st_size > kMaxFileSize) {
    return;
  }
  const std::optional<std::string> content = read_file(path);
  if (!content) return;
  json.field("changed", recorded != 0 && status.st_mtim.tv_sec * kSecond + status.st_mtim.tv_nsec > recorded);
  json.object("source", [&] {
    std::string_view rest = *content;
    auto wanted = lines.upper_bound(0);
    for (uint64_t number = 1; !rest.empty(); ++number) {
      std::string_view line = rest.substr(0, rest.find('\n'));
      rest.remove_prefix(std::min(line.size() + 1, rest.size()));
      if (*wanted + kNeighbours < number && ++wanted == lines.end()) return;
      if (line.ends_with('\r')) line.remove_suffix(1);
      if (number + kNeighbours >= *wanted)
        json.field(std::to_string(number),
                   shorten(analysis::valid_utf8(line.substr(0, 4 * kMaxLineWidth + 4)), kMaxLineWidth));
    }
  });
}

}  // namespace jitscope::cli
