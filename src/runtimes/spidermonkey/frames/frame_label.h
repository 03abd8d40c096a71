#pragma once

// Parses the frame labels and bailout messages that SpiderMonkey writes for its profiler. All of this is safe
// in a signal handler.

#include <jitscope/jitscope.h>

#include <array>
#include <optional>
#include <span>
#include <string_view>

#include "common/file_url.h"
#include "spidermonkey/frames/columns.h"

namespace jitscope::spidermonkey {

// Text that does not fit is cut.
class TextWriter {
 public:
  explicit TextWriter(std::span<char> buffer) : buffer_(buffer) {}

  TextWriter& operator<<(std::string_view part) {
    size_ += part.copy(buffer_.data() + size_, buffer_.size() - size_);
    return *this;
  }
  std::string_view text() const { return {buffer_.data(), size_}; }

 private:
  std::span<char> buffer_;
  size_t size_ = 0;
};

// "NAME (FILE:LINE:COLUMN)", "FILE:LINE:COLUMN" for a function without a name, or "FILE" for a script.
class FrameLabel {
 public:
  using Buffer = std::array<char, 400>;

  FrameLabel(std::string_view label, Columns columns);
  FrameLabel(const FrameLabel&) = delete;
  FrameLabel& operator=(const FrameLabel&) = delete;

  // It borrows from the label, and from this.
  const jitscope_function& function() const { return function_; }

  // Part of the engine, though it is written in JavaScript.
  bool is_builtin() const { return is_builtin_; }

 private:
  jitscope_function function_{};
  bool is_builtin_ = false;
  Buffer name_;
  std::array<char, 1024> file_;
};

struct Bailout {
  std::string_view reason;
  std::string_view file;
  uint32_t line = 0;
};

// From "REASON at OPCODE on line LINE of FILE:FUNCTION_LINE".
std::optional<Bailout> parse_bailout(std::string_view details);

}  // namespace jitscope::spidermonkey
