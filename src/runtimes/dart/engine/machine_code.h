#pragma once

// Reads the VM's machine code, mostly to compare the adapter's private offsets with it.
// Each architecture implements this in src/arch/<architecture>/dart/.

#include <cstdint>
#include <vector>

#include "dart/engine/vm_symbols.h"

namespace jitscope::dart {

// Whether the function starts by making a frame and saving every callee-saved register.
bool saves_all_registers(VmSymbols::Code function);

// Whether the function loads a field at `offset` from a tagged pointer, and compares a class with `class_id`.
bool checks_class_of_field(VmSymbols::Code function, uint8_t offset, uint8_t class_id);

// Whether the function loads a 32-bit field at `offset` from a tagged pointer.
bool loads_int32_field(VmSymbols::Code function, uint8_t offset);

// Whether the stub that resumes a function loads a field at `offset` from its suspended state.
bool loads_from_suspended_state(VmSymbols::Code stub, uint8_t offset);

// Whether an instruction of the function has this constant or offset.
bool has_operand(VmSymbols::Code function, uint32_t value);

// Whether the function calls a pointer that is at `offset` in an object.
bool calls_through_field(VmSymbols::Code function, uint8_t offset);

// The distance from the thread pointer to the first thread-local variable that the function reads, or 0.
int32_t first_thread_variable_read_by(VmSymbols::Code function);

// If generated code ends in a jump backwards, how far that leads back from the end. Otherwise 0.
size_t backward_jump_at_end(VmSymbols::Code code);

// The first of `callees` that `caller` calls directly, or null.
const uint8_t* called_by(VmSymbols::Code caller, const std::vector<VmSymbols::Code>& callees);

}  // namespace jitscope::dart
