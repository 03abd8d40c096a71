#pragma once

// Reads a method's name, file and lines from the JVM's metadata. It is safe in a signal handler, and needs no
// jmethodID, which the JVM would have to make for every method in advance.

#include <array>
#include <string_view>

#include "jvm/engine/reader.h"

namespace jitscope::jvm {

// A place in a method.
struct Site {
  jitscope_function function() const {
    return {{text.data(), name_size}, {text.data() + name_size, file_size}, first_line, 0};
  }

  uint32_t first_line;
  uint32_t line;
  uint32_t caller_scope;  // In compiled code, the scope that this one is inlined into, or 0.
  uint16_t name_size;
  uint16_t file_size;
  std::array<char, 472> text;  // "java.util.HashMap.put", and then "java/util/HashMap.java".
};

// Returns false if `method` does not point to a method. An `index` outside its bytecode gives its first line.
bool describe_site(const Reader& reader, uint64_t method, uint64_t index, Site& site);

struct Bytecode {
  uint64_t start;
  uint64_t size;
};

Bytecode bytecode_of(const Reader& reader, uint64_t method);

}  // namespace jitscope::jvm
