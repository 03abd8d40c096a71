#pragma once

// Reads the name, file, lines and tier of Dart code from the VM's private structures. The public code
// observer gives only a mangled name. So we note which Code object the VM is about to report, and call the
// VM's private functions on it. The offsets for that come from object_layout.h.

#include <jitscope/jitscope.h>

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "dart/code/code_source_map.h"
#include "dart/engine/object_layout.h"
#include "dart/engine/vm_symbols.h"

namespace jitscope::dart {

struct ReadFunction {
  std::string_view name;  // Empty for a stub.
  std::string_view url;
  uint32_t line = 0;
  uint32_t column = 0;
  bool is_optimized = false;
  bool has_body = false;  // It is not a tear-off, an implicit accessor or other glue with the same name.
  // A tear-off, its maker or the entry for dynamic calls. It has its target's name.
  bool is_forwarder = false;
  uint64_t script = 0;  // For locate().
};

struct ReadSource {
  CodeSourceMap map;
  std::vector<ReadFunction> functions;  // That are inlined.
};

struct ReadCode {
  ReadFunction function;
  std::span<uint8_t> bytes;
};

// As the C API takes it, with `buffer` for its path.
jitscope_function describe(const ReadFunction& function, std::span<char> buffer);

// Call before the VM starts, or under Patch::while_running(). Returns why it cannot be done, or "".
std::string read_functions_with(const VmSymbols& symbols);

const ObjectLayout& object_layout();  // It needs that to have succeeded.

// Makes the VM tell its code observers of the code behind a handle. It needs the above to have succeeded.
void notify_observers(const void* code, bool is_optimized);

// For the code observer; the text lasts until that returns. Nothing unless the above has succeeded.
std::optional<ReadFunction> read_observed_function();

// The VM's source map of the observed code, and its inlined functions. They are valid until the observer
// returns.
ReadSource read_observed_source();

// The line and column of a token in the source of a function that has just been read. Zeros if it has none.
std::pair<uint32_t, uint32_t> locate(const ReadFunction& function, int32_t token);

// The observed code's instructions. The observer gets the same range, so comparing the two checks our
// offsets.
std::span<uint8_t> read_observed_bytes();

// For a hook on the compiler, which has a dart::Function or a dart::CodePtr. The second gives nothing for
// null.
ReadFunction read_function(const void* handle);
std::optional<ReadCode> read_code(uint64_t code);

}  // namespace jitscope::dart
