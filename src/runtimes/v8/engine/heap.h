#pragma once

// Reads V8's heap directly, on the isolate's thread, while V8 waits for us and so cannot move anything.
//
// Every step checks the type of what it found, and anything unexpected becomes an empty Object, from which
// every further step is empty too. A chain of reads therefore needs only one check, at its end.

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "common/flat_string.h"
#include "common/safe_read.h"
#include "v8/engine/engine.h"
#include "v8/engine/layout.h"

namespace jitscope::v8 {

class Object {
 public:
  Object() = default;
  // Takes strong and weak references; a small integer or a cleared reference gives an empty Object.
  explicit Object(Tagged value) : address_((value & 1) != 0 && value > UINT16_MAX ? value & ~Tagged{3} : 0) {}

  explicit operator bool() const { return address_ != 0; }
  uint64_t address() const { return address_; }
  Tagged tagged() const { return address_ + 1; }

  int type() const;  // -1 if empty.
  template <class... Types>
  Object as(Types... types) const {
    const int actual = type();
    return ((actual == types) || ...) ? *this : Object();
  }

  Tagged word(int offset) const;
  Object field(int offset) const { return Object(word(offset)); }
  int32_t integer(int offset) const { return static_cast<int32_t>(word(offset) >> 32); }

  size_t bytecode_length() const { return static_cast<uint32_t>(integer(offset::kLength)); }

  // For arrays.
  size_t length() const;
  std::span<const Tagged> elements() const;
  Object element(size_t index) const { return index < length() ? Object(elements()[index]) : Object(); }

 private:
  uint64_t address_ = 0;
};

using runtimes::FlatString;
using runtimes::to_utf8;
using runtimes::try_read;

FlatString flat_string(Object string);
std::string to_utf8(Object string);

struct LineColumn {
  uint32_t line = 0;
  uint32_t column = 0;
};

class Script {
 public:
  Script() = default;
  Script(const Layout& layout, Object function);

  Object name() const { return script_.field(offset::kScriptName); }
  FlatString source() const { return flat_string(script_.field(offset::kScriptSource)); }

  // Zeros if unknown. Fast when close to the last position asked for.
  LineColumn locate(int64_t position);
  void start_near(uint32_t line);
  int64_t position_of(LineColumn place) const;  // -1 if unknown.

 private:
  void seek(int64_t position);
  int64_t line_start(size_t line) const { return line == 0 ? 0 : line_end(line - 1) + 1; }
  int64_t line_end(size_t line) const { return static_cast<int64_t>(line_ends_[line] >> 32); }

  Object script_;
  std::span<const Tagged> line_ends_;
  size_t last_line_ = 0;
};

// Typed steps between the objects that describe code.
class Heap {
 public:
  explicit Heap(const Layout& layout) : layout_(layout) {}

  const Layout& layout() const { return layout_; }

  Object function(Object object) const;  // Unwraps it if need be.
  Object bytecode_at(uint64_t start) const;
  Object code_at(uint64_t start) const;
  uint64_t start_of(Object code) const;  // 0 if it has no instructions of its own.
  uint64_t start_of_bytecode(Object bytecode) const;
  Object bytecode_of_baseline(Object code) const;

  // An address in the code that was announced when the function was first compiled.
  uint64_t first_code_of(Object function) const;

  Object array(Object object) const;
  std::span<const uint8_t> bytes(Object object) const;

  // Checks the layout on one piece of bytecode, without reading any pointer that it has not probed.
  bool matches(const CodeEvent& event) const;

 private:
  const Layout& layout_;
};

}  // namespace jitscope::v8
