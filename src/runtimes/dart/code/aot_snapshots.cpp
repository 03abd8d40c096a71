#include "dart/code/aot_snapshots.h"

#include <jitscope/jitscope.h>

#include <algorithm>
#include <string_view>

#include "common/mapped_file.h"

namespace jitscope::dart {
namespace {

// A snapshot's data follows its few headers, and starts with a magic number. The names of its symbols change
// between versions.
bool starts_snapshot(const Mapping& mapping) {
  constexpr size_t kHeadSize = 4096;
  const runtimes::MappedFile file(mapping.path);
  if (mapping.offset >= file.bytes().size()) return false;
  const std::string_view head = file.bytes().substr(mapping.offset, kHeadSize);
  return head.starts_with("\177ELF") && head.find("\xf5\xf5\xdc\xdc") != std::string_view::npos;
}

}  // namespace

std::vector<Mapping> snapshot_starts(std::span<const Mapping> mappings) {
  std::vector<Mapping> starts;
  std::vector<const Mapping*> data;  // Of one file, since its last code.
  for (const Mapping& mapping : mappings) {
    if (mapping.path.empty()) continue;
    if (!data.empty() && data.back()->path != mapping.path) data.clear();
    if (!mapping.is_executable) {
      data.push_back(&mapping);
      continue;
    }
    // Nearest first: the executable's own data may come before, and so may the loader's copy of the header.
    const auto start =
        std::find_if(data.rbegin(), data.rend(), [](const Mapping* part) { return starts_snapshot(*part); });
    if (start != data.rend()) starts.push_back(**start);
    data.clear();
  }
  return starts;
}

void announce_snapshots() {
  for (const Mapping& start : snapshot_starts(runtimes::read_mappings())) {
    const jitscope_binary binary{.struct_size = sizeof binary,
                                 .address = start.start,
                                 .path = start.path.c_str(),
                                 .file_offset = start.offset,
                                 .tier = "aot"};
    jitscope_binary_added(&binary);
  }
}

}  // namespace jitscope::dart
