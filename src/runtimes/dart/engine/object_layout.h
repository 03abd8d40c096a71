#pragma once

// Where the JIT keeps what we read of its code and functions. The VM tells most of it, through the functions
// that its own compiler asks. The rest is next to one of those fields, and is checked against the VM's code.

#include <cstdint>
#include <optional>

#include "dart/engine/vm_symbols.h"

namespace jitscope::dart {

struct ObjectLayout {
  uint32_t array_class, code_class, function_class, latin1_string_class, script_class, source_map_class;

  // These count from a tagged pointer.
  uint32_t array_length, array_elements;
  uint32_t string_length, string_letters;
  uint32_t code_instructions, code_owner, code_inlined_functions, code_source_map;
  uint32_t function_kind, function_position;

  // A bit for each kind of function.
  uint32_t kinds_with_body, forwarder_kinds;
};

std::optional<ObjectLayout> find_object_layout(const VmSymbols& symbols);

}  // namespace jitscope::dart
