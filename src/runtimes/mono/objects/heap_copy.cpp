#include "mono/objects/heap_copy.h"

#include <mono/metadata/appdomain.h>
#include <mono/metadata/mono-gc.h>
#include <sys/mman.h>

#include <algorithm>
#include <cstring>

namespace jitscope::mono {
namespace {

constexpr size_t kMaxCharacters = 1024;

uint64_t address_of(const void* pointer) { return reinterpret_cast<uint64_t>(pointer); }

void copy_characters(MonoString* string, WordBuffer& entries) {
  constexpr size_t kPerWord = sizeof(uint64_t) / sizeof(mono_unichar2);
  const size_t length = std::min<size_t>(mono_string_length(string), kMaxCharacters);
  const mono_unichar2* characters = mono_string_chars(string);
  entries.add(length);
  for (size_t i = 0; i < length; i += kPerWord) {
    uint64_t word = 0;
    std::memcpy(&word, characters + i, std::min(kPerWord, length - i) * sizeof *characters);
    entries.add(word);
  }
}

// The collector takes the array of a ConditionalWeakTable to hold no references.
void copy_ephemerons(MonoArray* array, WordBuffer& entries) {
  const auto* pairs =
      reinterpret_cast<const uint64_t*>(mono_array_addr_with_size(array, 2 * sizeof(void*), 0));
  for (size_t i = 0; i < 2 * mono_array_length(array); i += 2) {
    if (pairs[i] == 0 || pairs[i + 1] == 0) continue;
    for (const uint64_t word : {uint64_t{HeapCopy::kEphemeron}, pairs[i], pairs[i + 1]}) entries.add(word);
  }
}

// An object with many references comes in several calls, of which only the first has its size.
int on_object(MonoObject* object, MonoClass* type, uintptr_t size, uintptr_t count, MonoObject** targets,
              uintptr_t* offsets, void* data) {
  WordBuffer& entries = *static_cast<WordBuffer*>(data);
  if (size != 0) {
    const bool is_string = type == mono_get_string_class();
    for (const uint64_t word : {size << 8 | (is_string ? HeapCopy::kString : HeapCopy::kObject),
                                address_of(object), address_of(type)})
      entries.add(word);
    if (is_string) copy_characters(reinterpret_cast<MonoString*>(object), entries);
    if (count == 0 && std::strcmp(mono_class_get_name(type), "Ephemeron[]") == 0 &&
        mono_class_get_image(type) == mono_get_corlib())
      copy_ephemerons(reinterpret_cast<MonoArray*>(object), entries);
  }
  for (size_t i = 0; i < count; ++i) {
    entries.add(offsets[i] << 8 | HeapCopy::kReference);
    entries.add(address_of(targets[i]));
  }
  return 0;
}

}  // namespace

WordBuffer::~WordBuffer() {
  if (words_ != nullptr) munmap(words_, capacity_ * sizeof *words_);
}

bool WordBuffer::grow() {
  const size_t capacity = std::max<size_t>(2 * capacity_, 1 << 16);
  void* memory = !is_whole_ ? MAP_FAILED
                 : words_ != nullptr
                     ? mremap(words_, capacity_ * sizeof *words_, capacity * sizeof *words_, MREMAP_MAYMOVE)
                     : mmap(nullptr, capacity * sizeof *words_, PROT_READ | PROT_WRITE,
                            MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  is_whole_ = memory != MAP_FAILED;
  if (!is_whole_) return false;
  words_ = static_cast<uint64_t*>(memory);
  capacity_ = capacity;
  return true;
}

void HeapCopy::copy_objects() { mono_gc_walk_heap(0, on_object, &entries); }

}  // namespace jitscope::mono
