#include "elf/loaded_object.h"

#include <dlfcn.h>
#include <elf.h>
#include <link.h>
#include <sys/auxv.h>

#include <algorithm>
#include <array>
#include <cstring>

namespace jitscope::elf {
namespace {

constexpr uint64_t kMaxBuildIdSize = 64;

constexpr uint64_t padded(uint64_t size) { return (size + 3) & ~uint64_t{3}; }

std::string_view find_build_id(uint64_t position, uint64_t end, Memory& memory) {
  Elf64_Nhdr note{};
  while (position + sizeof note <= end && memory.read(position, &note, sizeof note)) {
    const uint64_t name = position + sizeof note;
    const uint64_t content = name + padded(note.n_namesz);
    position = content + padded(note.n_descsz);
    std::array<char, 4> owner{};
    if (note.n_type == NT_GNU_BUILD_ID && note.n_descsz <= kMaxBuildIdSize && position <= end &&
        memory.read(name, owner.data(), owner.size()) && std::memcmp(owner.data(), "GNU", 4) == 0) {
      return {reinterpret_cast<const char*>(content), note.n_descsz};
    }
  }
  return {};
}

struct SegmentTable {
  uint64_t address;
  uint64_t count;
};

std::optional<SegmentTable> segments_of(uint64_t start, Memory& memory) {
  Elf64_Ehdr header{};
  if (!memory.read(start, &header, sizeof header) || std::memcmp(header.e_ident, ELFMAG, SELFMAG) != 0) {
    return std::nullopt;
  }
  return SegmentTable{start + header.e_phoff, header.e_phnum};
}

// An executable or a loader with gaps is reported one segment at a time, so its header need not be at its
// start.
std::optional<SegmentTable> segments_of(const LoadedObject& object, Memory& memory) {
  if (*object.name == '\0') return SegmentTable{getauxval(AT_PHDR), getauxval(AT_PHNUM)};
  const auto table = segments_of(object.start, memory);
  return table ? table : segments_of(object.bias, memory);
}

template <class Visit>
void for_each_segment(const std::optional<SegmentTable>& table, uint32_t type, Memory& memory, Visit visit) {
  Elf64_Phdr segment{};
  for (uint64_t i = 0; table && i < table->count &&
                       memory.read(table->address + i * sizeof segment, &segment, sizeof segment);
       ++i) {
    if (segment.p_type == type) visit(segment);
  }
}

}  // namespace

uint64_t LoadedObject::identity() const {
  constexpr uint64_t kFnvPrime = 0x100000001b3;
  uint64_t hash = (start * kFnvPrime ^ end) * kFnvPrime ^ eh_frame_hdr;
  for (const char* letter = name; *letter != '\0'; ++letter) {
    hash = (hash ^ static_cast<uint8_t>(*letter)) * kFnvPrime;
  }
  return hash;
}

std::string_view LoadedObject::build_id(Memory& memory) const {
  std::string_view id;
  for_each_segment(segments_of(*this, memory), PT_NOTE, memory, [&](const Elf64_Phdr& segment) {
    const uint64_t notes = bias + segment.p_vaddr;
    if (id.empty()) id = find_build_id(notes, notes + segment.p_memsz, memory);
  });
  return id;
}

Segments LoadedObject::readable_segments(Memory& memory) const {
  Segments segments;
  for_each_segment(segments_of(*this, memory), PT_LOAD, memory, [&](const Elf64_Phdr& segment) {
    if ((segment.p_flags & PF_R) != 0) segments.add(bias + segment.p_vaddr, segment.p_memsz);
  });
  return segments;
}

LoadedObject::FileSegments LoadedObject::file_segments(Memory& memory) const {
  FileSegments segments{};
  size_t count = 0;
  for_each_segment(segments_of(*this, memory), PT_LOAD, memory, [&](const Elf64_Phdr& segment) {
    if (count < segments.size() && segment.p_filesz > 0)
      segments[count++] = {bias + segment.p_vaddr, segment.p_filesz};
  });
  return segments;
}

std::optional<LoadedObject> find_loaded_object(uint64_t address) {
  dl_find_object found;  // Unlike dl_iterate_phdr, this takes no lock.
  if (_dl_find_object(reinterpret_cast<void*>(address), &found) != 0) return std::nullopt;
  return LoadedObject{.start = reinterpret_cast<uint64_t>(found.dlfo_map_start),
                      .end = reinterpret_cast<uint64_t>(found.dlfo_map_end),
                      .bias = found.dlfo_link_map->l_addr,
                      .name = found.dlfo_link_map->l_name,
                      .eh_frame_hdr = reinterpret_cast<uint64_t>(found.dlfo_eh_frame)};
}

std::optional<LoadedObject> object_with_header(uint64_t header, const char* name, Memory& memory) {
  LoadedObject object{.start = header, .end = header, .name = name};
  for_each_segment(segments_of(header, memory), PT_LOAD, memory, [&](const Elf64_Phdr& segment) {
    if (object.end == header) object.bias = header - (segment.p_vaddr - segment.p_offset);
    object.end = std::max(object.end, object.bias + segment.p_vaddr + segment.p_memsz);
  });
  return object.end > header ? std::optional(object) : std::nullopt;
}

}  // namespace jitscope::elf
