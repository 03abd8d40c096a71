#include "format/heap_stream.h"

#include <utility>

namespace jitscope::format {
namespace {

template <class... Values>
void append(std::string& bytes, const Values&... values) {
  (encode(bytes, values), ...);
}

}  // namespace

uint64_t HeapStreamEncoder::number_of(std::string_view text) {
  if (const auto known = texts_.find(text); known != texts_.end()) return known->second;
  append(bytes_, HeapItem::text, text);
  return texts_.emplace(text, texts_.size()).first->second;
}

uint64_t HeapStreamEncoder::label_of(const HeapReference& reference) {
  const bool is_element = reference.field.empty();
  const uint64_t number =
      is_element ? std::min<uint64_t>(reference.index, UINT32_MAX) : number_of(reference.field);
  return number << 2 | (is_element ? 2 : 0) | (reference.is_weak ? 1 : 0);
}

void HeapStreamEncoder::node(uint64_t key, uint64_t size, std::string_view type, std::string_view name,
                             bool is_string) {
  append(bytes_, is_string ? HeapItem::string : HeapItem::object, zigzag(key - std::exchange(last_key_, key)),
         size, number_of(type), name.substr(0, kHeapStringLimit));
}

void HeapStreamEncoder::edge(const HeapReference& reference) {
  append(bytes_, HeapItem::edge, zigzag(reference.to - last_key_), label_of(reference));
}

void HeapStreamEncoder::root(std::string_view kind, const HeapReference& reference) {
  const uint64_t number = number_of(kind);
  append(bytes_, HeapItem::root, number, zigzag(reference.to - last_key_), label_of(reference));
}

void HeapStreamEncoder::ephemeron(uint64_t key, uint64_t value) {
  append(bytes_, HeapItem::ephemeron, zigzag(key - last_key_), zigzag(value - last_key_));
}

}  // namespace jitscope::format
