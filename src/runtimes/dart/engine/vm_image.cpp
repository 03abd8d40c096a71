#include "dart/engine/vm_image.h"

#include <link.h>

#include <algorithm>
#include <cstring>

#include "dart/engine/vm.h"

namespace jitscope::dart {
namespace {

bool is_within(std::span<uint8_t> segment, uint64_t address) {
  return address - reinterpret_cast<uint64_t>(segment.data()) < segment.size();
}

}  // namespace

VmImage::VmImage() {
  constexpr size_t kMaxSegments = 16;
  segments_.reserve(kMaxSegments);  // Nothing may throw through the loader.
  dl_iterate_phdr(
      [](dl_phdr_info* binary, size_t /*size*/, void* self) {
        auto& image = *static_cast<VmImage*>(self);
        image.segments_.clear();
        for (const ElfW(Phdr) & header : std::span(binary->dlpi_phdr, binary->dlpi_phnum)) {
          if (header.p_type != PT_LOAD || image.segments_.size() == kMaxSegments) continue;
          const std::span segment(reinterpret_cast<uint8_t*>(binary->dlpi_addr + header.p_vaddr),
                                  header.p_filesz);
          image.segments_.push_back(segment);
          if (is_within(segment, reinterpret_cast<uint64_t>(vm().initialize))) image.code_ = segment;
        }
        return image.code_.empty() ? 0 : 1;
      },
      this);
}

const char* VmImage::find_constant(std::string_view bytes) const {
  for (const std::span<uint8_t> segment : segments_) {
    if (const void* found = memmem(segment.data(), segment.size(), bytes.data(), bytes.size()))
      return static_cast<const char*>(found);
  }
  return nullptr;
}

const char* VmImage::string_in_table(uint64_t table, size_t index) const {
  const uint64_t entry = table + index * sizeof(uint64_t);
  if (entry % sizeof(uint64_t) != 0 || !contains(entry)) return nullptr;
  const uint64_t string = *reinterpret_cast<const uint64_t*>(entry);
  return contains(string) ? reinterpret_cast<const char*>(string) : nullptr;
}

bool VmImage::contains(uint64_t address) const {
  return std::ranges::any_of(segments_, [&](std::span<uint8_t> each) { return is_within(each, address); });
}

}  // namespace jitscope::dart
