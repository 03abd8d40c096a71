#pragma once

// Finds the class that a JavaScript method belongs to. Engines name a method without its class, and keep no
// link to it. This finds the class bodies in a script by matching brackets, which needs a tokenizer but no
// parser.

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "common/flat_string.h"

namespace jitscope::runtimes {

class ClassOutline {
 public:
  // A class whose brackets do not match is left out.
  explicit ClassOutline(FlatString source);

  // The class in whose body `position` directly lies, or "".
  std::string_view class_at(int64_t position) const;

  // From `start` up to the next span. `name` is an index, or -1 outside any class body.
  struct Span {
    uint32_t start;
    int32_t name;
  };

 private:
  std::vector<Span> spans_;
  std::vector<std::string> names_;
};

// "get size" in class List becomes "get List.size". A constructor keeps the name of its class.
std::string qualify(std::string_view name, std::string_view class_name);

// The position in `name` at which qualify() inserts the class, if it does. Safe in a signal handler.
std::optional<size_t> place_for_class(std::string_view name, std::string_view class_name);

}  // namespace jitscope::runtimes
