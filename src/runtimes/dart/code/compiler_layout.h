#pragma once

// The private offsets of the VM's compiler that compilation.cpp needs. They are read from the VM's machine
// code, so each architecture finds them in src/arch/<architecture>/dart/.

#include <cstdint>
#include <optional>

#include "dart/engine/vm_symbols.h"

namespace jitscope::dart {

struct CompilerLayout {
  uint32_t current_instruction;      // Of a FlowGraphCompiler.
  uint32_t token_method, id_method;  // In the virtual table of an Instruction.
  uint32_t producer, consumer;       // Of a Value, which is the use of one instruction by another.
  uint32_t length, elements;         // Of a GrowableArray.
};

std::optional<CompilerLayout> find_compiler_layout(const VmSymbols& symbols);

}  // namespace jitscope::dart
