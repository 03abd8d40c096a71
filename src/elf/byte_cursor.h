#pragma once

#include <cstdint>
#include <cstring>
#include <optional>

#include "base/signal_safe.h"
#include "base/varint.h"

namespace jitscope::elf {

// Reads DWARF values from a range of mapped memory, which it does not own. A read past the end returns zero,
// and makes ok() false.
class SIGNAL_SAFE ByteCursor {
 public:
  ByteCursor(const uint8_t* position, const uint8_t* end) : position_(position), end_(end) {}

  bool ok() const { return ok_; }
  bool done() const { return position_ >= end_; }
  const uint8_t* position() const { return position_; }
  uint64_t left() const { return done() ? 0 : end_ - position_; }
  void fail() {
    ok_ = false;
    position_ = end_;
  }

  // Splits off the next `size` bytes.
  ByteCursor take(uint64_t size) {
    if (position_ > end_ || size > static_cast<uint64_t>(end_ - position_)) {
      fail();
      return *this;
    }
    position_ += size;
    return {position_ - size, position_};
  }

  template <class T>
  T fixed() {
    T value{};
    const ByteCursor bytes = take(sizeof value);
    if (bytes.ok()) std::memcpy(&value, bytes.position(), sizeof value);
    return value;
  }

  uint8_t byte() { return fixed<uint8_t>(); }
  uint64_t uleb() { return leb<uint64_t>(); }
  int64_t sleb() { return leb<int64_t>(); }

 private:
  template <class Integer>
  Integer leb() {
    const auto value =
        read_varint<Integer>([this] { return done() ? std::nullopt : std::optional(*position_++); });
    if (!value) fail();
    return value.value_or(0);
  }

  const uint8_t* position_;
  const uint8_t* end_;
  bool ok_ = true;
};

}  // namespace jitscope::elf
