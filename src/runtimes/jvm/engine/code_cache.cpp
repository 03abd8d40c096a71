#include "jvm/engine/code_cache.h"

#include <algorithm>

#include "arch/machine.h"
#include "jvm/engine/compressed_stream.h"
#include "jvm/engine/layout.h"

namespace jitscope::jvm {
namespace {

// A heap has a byte for each segment, which says how far to go back towards the start of its block.
uint64_t find_in_heap(uint64_t heap, uint64_t pc) {
  constexpr uint8_t kFree = 0xff;
  constexpr uint64_t kLargestHeader = 512;
  const auto& fields = layout.code_heap;
  const uint64_t start = load(heap + fields.memory + fields.low);
  const uint64_t end = load(heap + fields.memory + fields.high);
  if (pc < start + Blob::kMargin || pc >= end - Blob::kMargin) return 0;
  const uint64_t map = load(heap + fields.segment_map + fields.low);
  const auto shift = load<uint32_t>(heap + fields.log2_segment_size);
  uint64_t segment = (pc - start) >> shift;
  if (map + segment >= load(heap + fields.segment_map + fields.high)) return 0;
  while (const auto back = load<uint8_t>(map + segment)) {
    if (back == kFree || back > segment) return 0;
    segment -= back;
  }
  const uint64_t block = start + (segment << shift);
  if (block + kLargestHeader > end || load<uint8_t>(block + fields.block_is_used) == 0) return 0;
  return block + fields.block_size;
}

}  // namespace

bool is_in_code_cache(uint64_t pc) {
  return pc >= load(layout.globals.code_start) && pc < load(layout.globals.code_end);
}

bool is_in_interpreter(uint64_t pc) {
  const uint64_t queue = load(layout.globals.interpreter);
  return queue != 0 &&
         pc - load(queue + layout.interpreter.start) < load<uint32_t>(queue + layout.interpreter.size_field);
}

std::optional<Blob> Blob::find(const Reader& reader, uint64_t pc) {
  if (!is_in_code_cache(pc)) return std::nullopt;
  const uint64_t heaps = load(layout.globals.code_heaps);
  for (uint32_t i = 0; i < load<uint32_t>(heaps + layout.array.length); ++i) {
    if (const uint64_t blob = find_in_heap(load(load(heaps + layout.array.data) + i * kWord), pc))
      return Blob(reader, blob);
  }
  return std::nullopt;
}

Blob::Blob(const Reader& reader, uint64_t address) : reader_(reader), address_(address) {
  const uint64_t name = load(address + layout.blob.name);
  // The next page may not exist.
  const size_t size = std::min(name_.size() - 1, page_size() - name % page_size());
  if (reader.copy(name, name_.data(), size) && std::strlen(name_.data()) == size)
    reader.copy(name + size, name_.data() + size, name_.size() - 1 - size);
}

uint64_t Blob::address_in(uint64_t field) const {
  return layout.nmethod.has_separate_data ? address_ + load<int32_t>(address_ + field)
                                          : load(address_ + field);
}

uint64_t Blob::data_in(uint64_t block, uint64_t field) const {
  return (layout.nmethod.has_separate_data ? load(address_ + block) : address_) +
         load<int32_t>(address_ + field);
}

uint64_t Blob::code() const { return address_in(layout.blob.code); }
uint64_t Blob::code_end() const { return address_ + load<int32_t>(address_ + layout.nmethod.stubs); }
uint64_t Blob::frame_size() const {
  return std::max(load<int32_t>(address_ + layout.blob.frame_size), 0) * kWord;
}
uint64_t Blob::method() const { return load(address_ + layout.nmethod.method); }
uint32_t Blob::compile_id() const { return load<uint32_t>(address_ + layout.nmethod.compile_id); }
uint64_t Blob::osr_entry() const { return load(address_ + layout.nmethod.osr_entry); }

std::string_view Blob::tier() const {
  constexpr uint8_t kFullyOptimized = 4;
  const auto level = load<uint8_t>(address_ + layout.nmethod.level);
  return level == 0 ? "jni" : level < kFullyOptimized ? "c1" : "c2";
}

uint64_t Blob::entry() const {
  const uint64_t field = address_ + layout.nmethod.entry;
  return layout.nmethod.has_separate_data ? code() + load<uint16_t>(field) : load(field);
}

bool Blob::is_deopt_handler(uint64_t pc) const {
  return pc == address_in(layout.nmethod.deopt_handler) ||
         pc == address_in(layout.nmethod.method_handle_deopt_handler);
}

uint64_t Blob::original_pc(uint64_t pc, uint64_t sp) const {
  return is_deopt_handler(pc) ? reader_.stack(sp + load<int32_t>(address_ + layout.nmethod.original_pc)) : pc;
}

// Each description covers the instructions that end at its offset.
uint32_t Blob::scope_at(uint64_t pc) const {
  const auto& description = layout.pc_description;
  const uint64_t first = data_in(layout.nmethod.immutable_data, layout.nmethod.pcs);
  const uint64_t end = data_in(layout.nmethod.immutable_data, layout.nmethod.pcs_end);
  const uint64_t count = end > first ? (end - first) / description.size : 0;
  const auto offset = static_cast<int64_t>(pc - code());
  uint64_t low = 0;
  for (uint64_t high = count; low < high;) {
    const uint64_t middle = (low + high) / 2;
    if (reader_.at<int32_t>(first + middle * description.size + description.pc) < offset) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  return low < count ? reader_.at<uint32_t>(first + low * description.size + description.scope) : 0;
}

bool Blob::describe_scope(uint32_t scope, Site& site) const {
  if (scope == 0) return describe_site(reader_, method(), UINT64_MAX, site);
  const auto& fields = layout.nmethod;
  const uint64_t scopes = fields.has_separate_data ? data_in(fields.immutable_data, fields.scopes)
                                                   : load(address_ + fields.scopes);
  CompressedStream stream(reader_, scopes + scope);
  const uint32_t caller = stream.integer();
  const uint32_t method_number = stream.integer();
  const uint32_t index = stream.integer() - 1;  // 0 stands for the method's entry.
  // A caller is written before its callees, so a chain always ends.
  if (caller >= scope || method_number == 0) return false;
  const uint64_t metadata = data_in(fields.mutable_data, fields.metadata);
  if (!describe_site(reader_, reader_.at(metadata + (method_number - 1) * kWord), index, site)) return false;
  site.caller_scope = caller;
  return true;
}

}  // namespace jitscope::jvm
