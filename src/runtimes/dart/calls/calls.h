#pragma once

// Traces calls by patching each function's prologues and epilogues as it is installed. A function also leaves
// its frame by a throw, and through the stubs that suspend and resume it, so those are hooked too.

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "dart/engine/function_reader.h"

namespace jitscope::dart {

// If calls are wanted, makes the VM leave its code writable.
void add_call_flags(std::vector<const char*>& flags);

// Call one of these before the VM starts; the first needs read_functions_with() to have succeeded. They do
// nothing unless calls are wanted.
void trace_calls(const VmSymbols& symbols);
void refuse_calls(const std::string& reason);

// The code observer calls these three. It must store the result of traced_id(), which is 0 for an untraced
// function, as the code's user_data.
void hook_stub(std::string_view name, std::span<uint8_t> code);
void note_snapshot_code();
uint32_t traced_id(const ReadFunction& function);

}  // namespace jitscope::dart
