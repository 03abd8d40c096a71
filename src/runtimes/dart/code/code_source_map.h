#pragma once

// Decodes the VM's CodeSourceMap: which function, inlined or not, and which token each range of code is for.

#include <cstdint>
#include <span>
#include <vector>

namespace jitscope::dart {

// A token is an offset in its function's source. It is negative for code that the compiler made up, as these
// are.
constexpr int32_t kMoveToken = -3;
constexpr int32_t kArgumentToken = -6;
constexpr int32_t kJumpToken = -7;
constexpr int32_t kPrologueToken = -12;

struct CodeSourceMap {
  // Calls are numbered from 1, and 0 stands for the function that was compiled.
  struct Call {
    uint32_t function = 0;  // In the code's list of inlined functions.
    uint32_t caller = 0;
    int32_t token = 0;  // In the caller.

    auto operator<=>(const Call&) const = default;  // NOLINT(modernize-use-nullptr)
  };
  // A range ends where the next one starts.
  struct Range {
    uint32_t offset = 0;
    uint32_t call = 0;
    int32_t token = 0;

    bool operator==(const Range&) const = default;
  };

  std::vector<Call> calls;
  std::vector<Range> ranges;
};

// Empty if the bytes make no sense for so many inlined functions and so much code.
CodeSourceMap decode_source_map(std::span<const uint8_t> bytes, size_t function_count, size_t code_size);

// The VM leaves code that has no token in the inlined call of the code before it, which may have returned.
// This moves such code to the innermost call that is under way both before and after it, or that has a loop
// around it.
void drop_guessed_calls(CodeSourceMap& map, std::span<const uint8_t> code);

}  // namespace jitscope::dart
