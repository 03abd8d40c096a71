#pragma once

// The offsets of V8's private heap structures, by version. Offsets are in bytes from an object's start.

#include <cstdint>
#include <string>

namespace jitscope::v8 {

// The same in every version of the table.
namespace offset {
constexpr int kMapInstanceType = 12;
constexpr int kLength = 8;  // Of bytecode or a context, as a small integer.
constexpr int kArrayData = 16;
constexpr int kStringLength = 12;
constexpr int kStringData = 16;  // Or the first part, parent, or actual string.
constexpr int kStringSecond = 24;
constexpr int kFunctionData = 8;  // Of a SharedFunctionInfo.
constexpr int kWrappedFunction = 8;
constexpr int kInterpreterDataTrampoline = 16;
constexpr int kScriptSource = 8;
constexpr int kScriptName = 16;
constexpr int kScriptLineOffset = 24;
constexpr int kScriptColumnOffset = 32;
constexpr int kScriptLineEnds = 56;
constexpr int kScriptNativeModule = 80;  // For WebAssembly.
constexpr int kScriptFunctions = 88;
constexpr int kForeignAddress = 8;
constexpr int kStreamCode = 8;
constexpr int kCodeInstructionStream = 32;

// Of the 32 bits that hold an array's length. Before V8 15 they are the upper half of a small integer.
// find_layout() sets it.
inline int array_length = kLength + 4;
}  // namespace offset

// LogEventListener::CodeDeoptEvent, and a bound on the number of its virtual functions.
constexpr size_t kDeoptEventSlot = 17;
constexpr size_t kListenerSlots = 32;

struct VersionLayout {
  unsigned major;
  unsigned minor;
  int closure_function;    // JSFunction -> SharedFunctionInfo.
  int function_script;     // SharedFunctionInfo -> Script.
  int bytecode_start;      // Header size of a BytecodeArray.
  int bytecode_positions;  // BytecodeArray -> position table.
  int stream_start;        // Header size of an InstructionStream.
  int code_data;           // Code -> deoptimization data, or the bytecode of baseline code.
  int code_positions;      // Code -> position table, or the bytecode offsets of baseline code.
  bool relocations_in_code;
  int relocations;     // In the Code or else in the InstructionStream.
  int literals_index;  // In the deoptimization data.
  int inlinings_index;
  unsigned position_shift;    // Flag bits below the code offset in a position table.
  unsigned first_deopt_mode;  // RelocInfo::DEOPT_SCRIPT_OFFSET.
  unsigned pc_jump_mode;
  unsigned exit_lag;  // How far after its start a deopt exit's relocation entries are.
};

// These depend on build options too, so they come from the engine's own debug constants.
struct InstanceTypes {
  int function;  // SharedFunctionInfo.
  int function_wrapper;
  int script;
  int bytecode;
  int code;
  int stream;
  int byte_array;
  int trusted_byte_array;
  int fixed_array;
  int trusted_fixed_array;
  int protected_fixed_array;
  int weak_fixed_array;
  int trusted_weak_fixed_array;
};

struct Layout : VersionLayout {
  InstanceTypes types;
};

// The layout of the running engine. Null, with the reason, if it is not in the table or disagrees with it.
const Layout* find_layout(std::string& reason);

}  // namespace jitscope::v8
