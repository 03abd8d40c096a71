#include "capture/code/loaded_file.h"

#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <charconv>
#include <functional>

#include "arch/machine.h"
#include "capture/session/preload.h"
#include "capture/transport/invitation.h"

namespace jitscope::capture {
namespace {

LoadedFile::Buffer executable_path;
constinit std::atomic<const PreloadLink*> preload = nullptr;

// Returns the size of the path of the mapping that has exactly this range, or 0.
SIGNAL_SAFE size_t read_mapped_path(uint64_t start, uint64_t end, LoadedFile::Buffer& buffer) {
  constexpr std::string_view kFolder = "/proc/self/map_files/";
  constexpr size_t kDigits = 16;
  std::array<char, kFolder.size() + 2 * kDigits + 2> link{};
  char* next = link.data() + kFolder.copy(link.data(), kFolder.size());
  next = std::to_chars(next, next + kDigits, start, 16).ptr;
  *next++ = '-';
  std::to_chars(next, next + kDigits, end, 16);
  return std::max<ssize_t>(readlink(link.data(), buffer.data(), buffer.size() - 1), 0);
}

// Patches and RELRO split the mappings of some segments, so each is tried.
SIGNAL_SAFE std::string_view mapped_path(const elf::LoadedObject& object, elf::Memory& memory,
                                         LoadedFile::Buffer& buffer) {
  for (const auto& [start, size] : object.file_segments(memory)) {
    if (size == 0) break;
    const uint64_t end = (start + size + page_size() - 1) & ~(page_size() - 1);
    if (const size_t length = read_mapped_path(start & ~(page_size() - 1), end, buffer)) {
      buffer[length] = '\0';
      return {buffer.data(), length};
    }
  }
  return {};
}

SIGNAL_SAFE std::string_view in_working_folder(std::string_view name, LoadedFile::Buffer& buffer) {
  const long size = syscall(SYS_getcwd, buffer.data(), buffer.size());
  if (size <= 0) return name;
  buffer[size - 1] = '/';
  return {buffer.data(), size + name.copy(buffer.data() + size, buffer.size() - size)};
}

}  // namespace

void prepare_loaded_files() {
  // Only once, since signal handlers may be reading it. Its last byte stays zero.
  [[maybe_unused]] static const ssize_t size = [] {
    preload = find_preload();
    return readlink("/proc/self/exe", executable_path.data(), executable_path.size() - 1);
  }();
}

LoadedFile file_of(const elf::LoadedObject& object, elf::Memory& memory, LoadedFile::Buffer& buffer) {
  constexpr std::string_view kDeleted = " (deleted)";
  const char* terminated_name = *object.name != '\0' ? object.name : executable_path.data();
  const std::string_view name = terminated_name;
  const bool is_absolute = name.starts_with('/');
  struct stat named {};
  const bool name_exists = is_absolute && stat(terminated_name, &named) == 0;

  std::string_view real = mapped_path(object, memory, buffer);
  if (real.empty()) {
    if (name_exists) return {name, format::FileStamp(named), true};
    return {is_absolute || name.find('/') == std::string_view::npos ? name : in_working_folder(name, buffer)};
  }
  if (real.ends_with(kDeleted)) {
    real.remove_suffix(kDeleted.size());
    return {is_absolute && !real.starts_with(kSentLibraryPath) ? name : real};
  }
  struct stat mapped {};
  if (stat(buffer.data(), &mapped) != 0) return {is_absolute ? name : real};
  // The loader's name is the one that people know, where it is a link to the same file.
  const bool is_same = name_exists && named.st_dev == mapped.st_dev && named.st_ino == mapped.st_ino;
  return {is_same ? name : real, format::FileStamp(mapped), true};
}

std::optional<uint64_t> closed_libraries() {
  const PreloadLink* link = preload;
  if (link == nullptr) return std::nullopt;
  return __atomic_load_n(&link->closed_libraries, __ATOMIC_ACQUIRE);
}

uint64_t identity_of(const elf::LoadedObject& object, elf::Memory& memory) {
  if (*object.name == '\0') return object.identity();
  const auto closed = closed_libraries();
  return object.identity() + (closed ? *closed : std::hash<std::string_view>()(object.build_id(memory)));
}

}  // namespace jitscope::capture
