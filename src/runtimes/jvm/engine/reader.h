#pragma once

// Reads the JVM's memory, either for a sample, which trusts no pointer, or for a callback of the JVM.

#include <jitscope/jitscope.h>

#include <cstdint>
#include <cstring>

namespace jitscope::jvm {

// For memory that stays mapped, such as the JVM's globals and its code cache.
template <class T = uint64_t>
T load(uint64_t address) {
  T value;
  std::memcpy(&value, reinterpret_cast<const void*>(address), sizeof value);
  return value;
}

// A value that cannot be read is 0.
class Reader {
 public:
  Reader() = default;  // Reads directly.
  explicit Reader(const jitscope_frame& frame) : frame_(&frame) {}

  bool copy(uint64_t address, void* out, size_t size) const {
    if (frame_ != nullptr) return frame_->read_live(frame_, address, out, size) != 0;
    std::memcpy(out, reinterpret_cast<const void*>(address), size);
    return true;
  }

  template <class T = uint64_t>
  T at(uint64_t address) const {
    T value{};
    return copy(address, &value, sizeof value) ? value : T{};
  }

  uint64_t stack(uint64_t address) const {
    if (frame_ == nullptr) return load(address);
    uint64_t word = 0;
    return frame_->read(frame_, address, &word, sizeof word) != 0 ? word : 0;
  }

 private:
  const jitscope_frame* frame_ = nullptr;
};

}  // namespace jitscope::jvm
