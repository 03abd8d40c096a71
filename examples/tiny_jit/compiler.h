#pragma once

// Turns one function into machine code that can be moved with memcpy.
//
// A caller pushes the arguments, and calls through the callee's Function with that in a register. Every frame
// starts with the caller's frame pointer, which is how both the collector and the profiler walk them.

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "parser.h"

namespace tiny {

struct Frame {
  Frame* caller;
  uint64_t return_address;
};

using Value = int64_t;

// The room of a value on the stack. arm64's stack pointer must stay a multiple of 16.
#ifdef __aarch64__
constexpr int kSlotSize = 16;
#else
constexpr int kSlotSize = 8;
#endif

// The words of all generated frames, while a builtin runs.
struct Stack {
  Frame* frame;  // The builtin's own.
  Value* end;

  Value* arguments() const { return reinterpret_cast<Value*>(frame + 1); }
  // The last comes first.
  Value argument(size_t index) const { return arguments()[index * kSlotSize / sizeof(Value)]; }
};

struct Function {
  const uint8_t* entry = nullptr;  // Its code, or else the stub that calls the machine.
  bool was_called = false;         // Since the last collection.
  size_t parameter_count = 0;
  const Definition* definition = nullptr;  // Null for a builtin.
  size_t size = 0;                         // 0 while it has no code.
  Value (*builtin)(const Stack& stack) = nullptr;
};

using Functions = std::map<std::string, Function>;

// The code from `offset` on is for this line.
struct Line {
  uint32_t offset;
  uint32_t line;
};

struct Assembly {
  std::vector<uint8_t> bytes;
  std::vector<Line> lines;
};

// The code starts with `room` bytes that do nothing.
Assembly compile(const Definition& definition, const Functions& functions, size_t room);

// The two ways between C++ and generated code.
struct Target {
  const uint8_t* code;  // Where the call goes on, or null to return `result`.
  int64_t result;
};
using Service = Target (*)(Function* function, Frame* frame);
using Enter = int64_t (*)(Function* function);

Assembly compile_service_stub(Service service);
Assembly compile_enter_stub();

}  // namespace tiny
