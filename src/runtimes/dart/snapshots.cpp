#include "dart/snapshots.h"

#include <jitscope/jitscope.h>

#include <string_view>

#include "common/mapped_file.h"
#include "dart/mappings.h"

namespace jitscope::dart {
namespace {

// The names of a snapshot's few dynamic symbols follow its headers.
bool starts_snapshot(const Mapping& mapping) {
  constexpr size_t kHeadSize = 4096;
  const runtimes::MappedFile file(mapping.path);
  if (mapping.offset >= file.bytes().size()) return false;
  const std::string_view head = file.bytes().substr(mapping.offset, kHeadSize);
  return head.starts_with("\177ELF") &&
         head.find("_kDartIsolateSnapshotInstructions") != std::string_view::npos;
}

}  // namespace

void announce_snapshots() {
  const Mapping* previous = nullptr;
  for (const std::vector<Mapping> mappings = read_mappings(); const Mapping& mapping : mappings) {
    if (mapping.path.empty()) continue;
    if (mapping.is_executable && previous != nullptr && previous->path == mapping.path &&
        starts_snapshot(*previous)) {
      const jitscope_binary binary{.struct_size = sizeof binary,
                                   .address = previous->start,
                                   .path = mapping.path.c_str(),
                                   .file_offset = previous->offset,
                                   .tier = "aot"};
      jitscope_binary_added(&binary);
    }
    if (previous == nullptr || previous->path != mapping.path || previous->is_executable ||
        mapping.is_executable)
      previous = &mapping;
  }
}

}  // namespace jitscope::dart
