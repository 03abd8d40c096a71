#pragma once

#include <optional>

#include "elf/byte_cursor.h"
#include "elf/registers.h"

namespace jitscope::elf {

// Evaluates a DWARF expression. It supports the operations that unwind tables use for PLT entries, realigned
// stacks and hand-written assembly. Returns nothing for any other operation, or if a register is not known.
SIGNAL_SAFE std::optional<uint64_t> evaluate(ByteCursor expression, const Registers& registers,
                                             Memory& memory, std::optional<uint64_t> initial = {});

}  // namespace jitscope::elf
