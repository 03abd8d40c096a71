#pragma once

// Encodes the heap snapshots that a host makes through the C API. docs/format.md is the specification.

#include <string>
#include <string_view>
#include <unordered_map>

#include "format/encoding.h"

namespace jitscope::format {

constexpr std::string_view kHeapStreamMagic = "\x89JITHEAP\r\n\x1a\x01";
constexpr size_t kHeapStringLimit = 1024;

enum class HeapItem : uint32_t { end, text, object, string, edge, root, ephemeron };

struct HeapReference {
  uint64_t to = 0;
  std::string_view field;
  uint64_t index = 0;
  bool is_weak = false;
};

// Appends to `bytes`. The caller owns that string, and may empty it between calls.
class HeapStreamEncoder {
 public:
  explicit HeapStreamEncoder(std::string& bytes) : bytes_(bytes) { bytes_ += kHeapStreamMagic; }

  void node(uint64_t key, uint64_t size, std::string_view type, std::string_view name, bool is_string);
  void edge(const HeapReference& reference);
  void root(std::string_view kind, const HeapReference& reference);
  void ephemeron(uint64_t key, uint64_t value);
  void end() { encode(bytes_, HeapItem::end); }

 private:
  uint64_t number_of(std::string_view text);
  uint64_t label_of(const HeapReference& reference);

  std::string& bytes_;
  std::unordered_map<std::string, uint32_t, TextHash, std::equal_to<>> texts_;
  uint64_t last_key_ = 0;
};

}  // namespace jitscope::format
