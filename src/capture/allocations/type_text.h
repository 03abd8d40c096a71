#pragma once

#include <jitscope/jitscope.h>

#include <array>
#include <string_view>

#include "format/allocation_records.h"

namespace jitscope::capture {

// Encodes a host's jitscope_object_type as a format::ObjectType. It copies the names, and does not allocate.
class TypeText {
 public:
  explicit TypeText(const jitscope_object_type& type);

  std::string_view view() const { return {bytes_.data(), size_}; }

  // These two let format::encode write into it.
  void push_back(char byte) { bytes_[size_++] = byte; }
  void append(const char* bytes, size_t size);

 private:
  static constexpr size_t kMaxNameSize = 512;

  void add(const jitscope_name& name);

  std::array<char, 3 * (kMaxNameSize + 2) + 1> bytes_;
  size_t size_ = 0;
};

}  // namespace jitscope::capture
