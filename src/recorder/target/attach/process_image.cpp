#include "recorder/target/attach/process_image.h"

#include <libelf.h>
#include <link.h>
#include <sys/uio.h>

#include <algorithm>
#include <climits>
#include <cstring>
#include <map>

#include "recorder/target/attach/task_status.h"

namespace jitscope::recorder {
namespace {

constexpr size_t kMaxObjects = 4096;
constexpr size_t kMaxSegments = 64;
constexpr size_t kMaxDynamicEntries = 512;
constexpr size_t kMaxChain = 256;

std::map<uint64_t, uint64_t> parse_auxiliary_vector(std::string_view bytes) {
  std::map<uint64_t, uint64_t> values;
  Elf64_auxv_t entry{};
  for (size_t at = 0; at + sizeof entry <= bytes.size(); at += sizeof entry) {
    std::memcpy(&entry, &bytes[at], sizeof entry);
    values.emplace(entry.a_type, entry.a_un.a_val);
  }
  return values;
}

const Elf64_Phdr* segment_of_type(const std::vector<Elf64_Phdr>& segments, uint32_t type) {
  const auto found = std::find_if(segments.begin(), segments.end(),
                                  [&](const Elf64_Phdr& segment) { return segment.p_type == type; });
  return found != segments.end() ? &*found : nullptr;
}

}  // namespace

size_t read_memory(pid_t pid, Address address, void* out, size_t size) {
  const iovec local{out, size};
  const iovec remote{reinterpret_cast<void*>(address), size};
  return std::max<ssize_t>(process_vm_readv(pid, &local, 1, &remote, 1, 0), 0);
}

bool ProcessImage::Object::contains(Address address) const {
  return std::any_of(segments.begin(), segments.end(), [&](const Elf64_Phdr& segment) {
    return segment.p_type == PT_LOAD && address - bias - segment.p_vaddr < segment.p_memsz;
  });
}

ProcessImage::ProcessImage(pid_t pid) : pid_(pid), auxiliary_vector_(read_proc(pid, "auxv")) {
  auto values = parse_auxiliary_vector(auxiliary_vector_);
  random_bytes_ = values[AT_RANDOM];
  random_ = read<uint64_t>(random_bytes_);
  std::vector<Elf64_Phdr> segments = read_segments(values[AT_PHDR], values[AT_PHNUM]);
  // Where the loader was run as the program, it is the executable, and has no segment for its headers.
  const Elf64_Phdr* headers = segment_of_type(segments, PT_PHDR);
  const Address bias = values[AT_PHDR] - (headers != nullptr ? headers->p_vaddr : sizeof(Elf64_Ehdr));
  const Object executable = describe(bias, std::move(segments));
  const Address base = values[AT_BASE];
  if (const auto debug = find(base != 0 ? describe(base, segments_at(base)) : executable, "_r_debug"))
    read_loaders_list(*debug, executable);
}

void ProcessImage::read_loaders_list(Address debug, const Object& executable) {
  const auto list = read<r_debug>(debug);
  is_loading_ = list.r_map == nullptr || list.r_state != r_debug::RT_CONSISTENT;
  for (auto next = reinterpret_cast<Address>(list.r_map); next != 0 && objects_.size() < kMaxObjects;) {
    const auto entry = read<link_map>(next);
    const bool is_executable = executable.contains(reinterpret_cast<Address>(entry.l_ld));
    objects_.push_back(is_executable ? executable : describe(entry.l_addr, segments_at(entry.l_addr)));
    objects_.back().name = read_text(reinterpret_cast<Address>(entry.l_name), PATH_MAX);
    next = reinterpret_cast<Address>(entry.l_next);
  }
}

std::string ProcessImage::read_text(Address address, size_t max_size) const {
  std::string text(max_size, '\0');
  read_memory(pid_, address, text.data(), text.size());
  text.resize(std::strlen(text.c_str()));
  return text;
}

std::vector<Elf64_Phdr> ProcessImage::read_segments(Address address, size_t count) const {
  std::vector<Elf64_Phdr> segments(std::min(count, kMaxSegments));
  read_memory(pid_, address, segments.data(), segments.size() * sizeof(Elf64_Phdr));
  return segments;
}

std::vector<Elf64_Phdr> ProcessImage::segments_at(Address header) const {
  const auto elf = read<Elf64_Ehdr>(header);
  return read_segments(header + elf.e_phoff,
                       std::memcmp(elf.e_ident, ELFMAG, SELFMAG) == 0 ? elf.e_phnum : 0);
}

ProcessImage::Object ProcessImage::describe(Address bias, std::vector<Elf64_Phdr> segments) const {
  Object object{.bias = bias, .segments = std::move(segments)};
  const Elf64_Phdr* dynamic = segment_of_type(object.segments, PT_DYNAMIC);
  if (dynamic == nullptr) return object;
  std::vector<Elf64_Dyn> entries(std::min(dynamic->p_memsz / sizeof(Elf64_Dyn), kMaxDynamicEntries));
  read_memory(pid_, bias + dynamic->p_vaddr, entries.data(), entries.size() * sizeof(Elf64_Dyn));
  for (const Elf64_Dyn& entry : entries) {
    // The loader relocates these in place, unless the section is read-only.
    const Address address = entry.d_un.d_ptr + (entry.d_un.d_ptr < bias ? bias : 0);
    if (entry.d_tag == DT_SYMTAB) object.symbols = address;
    if (entry.d_tag == DT_STRTAB) object.strings = address;
    if (entry.d_tag == DT_GNU_HASH) object.gnu_hash = address;
    if (entry.d_tag == DT_HASH) object.hash = address;
  }
  return object;
}

std::optional<Address> ProcessImage::find(const Object& object, std::string_view symbol) const {
  const std::string name(symbol);
  const auto word = [&](Address table, uint64_t index) { return read<uint32_t>(table + 4 * index); };
  std::vector<uint32_t> chain;
  if (const uint32_t count = word(object.gnu_hash, 0); count != 0) {
    const Address buckets = object.gnu_hash + 16 + 8 * uint64_t{word(object.gnu_hash, 2)};
    const uint32_t first_hashed = word(object.gnu_hash, 1);
    for (uint32_t index = word(buckets, elf_gnu_hash(name.c_str()) % count);
         index != 0 && chain.size() < kMaxChain; ++index) {
      chain.push_back(index);
      if ((word(buckets, uint64_t{count} + index - first_hashed) & 1) != 0) break;
    }
  } else if (const uint64_t buckets = word(object.hash, 0); buckets != 0) {
    for (uint32_t index = word(object.hash, 2 + elf_hash(name.c_str()) % buckets);
         index != 0 && chain.size() < kMaxChain; index = word(object.hash, 2 + buckets + index)) {
      chain.push_back(index);
    }
  }
  for (const uint32_t index : chain) {
    const auto entry = read<Elf64_Sym>(object.symbols + index * sizeof(Elf64_Sym));
    if (entry.st_shndx != SHN_UNDEF && read_text(object.strings + entry.st_name, name.size() + 1) == name)
      return object.bias + entry.st_value;
  }
  return std::nullopt;
}

const ProcessImage::Object* ProcessImage::definer_of(std::string_view symbol) const {
  const auto found = std::find_if(objects_.begin(), objects_.end(),
                                  [&](const Object& object) { return find(object, symbol).has_value(); });
  return found != objects_.end() ? &*found : nullptr;
}

const ProcessImage::Object* ProcessImage::object_named(std::string_view part) const {
  const auto found = std::find_if(objects_.begin(), objects_.end(), [&](const Object& object) {
    return object.name.find(part) != std::string::npos;
  });
  return found != objects_.end() ? &*found : nullptr;
}

bool ProcessImage::is_current() const {
  return random_ != 0 && read<uint64_t>(random_bytes_) == random_ &&
         read_proc(pid_, "auxv") == auxiliary_vector_;
}

}  // namespace jitscope::recorder
