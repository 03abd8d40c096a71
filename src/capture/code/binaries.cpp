#include "capture/code/binaries.h"

#include <dlfcn.h>
#include <link.h>

#include <cstdlib>
#include <memory>

#include "capture/code/loaded_file.h"
#include "capture/session/host_values.h"
#include "capture/unwind/process_memory.h"
#include "elf/loaded_object.h"

namespace jitscope::capture {
namespace {

// The recorder has another working directory.
std::string absolute(const char* path) {
  if (path == nullptr) return {};
  const std::unique_ptr<char, void (*)(void*)> resolved(realpath(path, nullptr), std::free);
  return resolved ? resolved.get() : path;
}

}  // namespace

std::optional<format::Binary> describe_binary(const jitscope_binary& binary) {
  uint64_t header = binary.address;
  const char* path = binary.path;
  if (path == nullptr) {
    Dl_info loaded{};
    void* map = nullptr;
    if (dladdr1(reinterpret_cast<void*>(binary.address), &loaded, &map, RTLD_DL_LINKMAP) == 0)
      return std::nullopt;
    header = reinterpret_cast<uint64_t>(loaded.dli_fbase);
    path = static_cast<const link_map*>(map)->l_name;
    if (*path == '\0') path = "/proc/self/exe";
  }
  ProcessMemory memory;
  const auto object = elf::object_with_header(header, path, memory);
  if (!object || *path == '\0') return std::nullopt;
  LoadedFile::Buffer buffer;
  LoadedFile file;
  if (binary.path == nullptr) {
    file = file_of(*object, memory, buffer);
  } else if (struct stat status{}; stat(path, &status) == 0) {
    file.stamp = format::FileStamp(status);
  }
  const std::string_view build_id = object->build_id(memory);
  return format::Binary{.start = object->start,
                        .size = object->end - object->start,
                        .bias = object->bias,
                        .path = absolute(file.path.empty() ? path : std::string(file.path).c_str()),
                        .build_id = std::string(build_id.empty() ? file.stamp.bytes() : build_id),
                        .file_offset = binary.file_offset,
                        .name = std::string(view(binary.name)),
                        .symbol_file = absolute(binary.symbol_file),
                        .tier = std::string(view(binary.tier))};
}

}  // namespace jitscope::capture
