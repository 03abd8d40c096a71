#pragma once

// Reads the source lines of an assembly's methods.

#include <jitscope/jitscope.h>

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace jitscope::cil {

// The source of the IL from `offset` up to the next point.
struct SourcePoint {
  uint32_t offset = 0;
  uint32_t file = 0;
  uint32_t line = 0;  // 0 for code that the compiler has added.
};

// The source lines of an assembly. It borrows the file's bytes and does not trust them: a damaged part gives
// an empty result.
class SymbolFile {
 public:
  virtual ~SymbolFile() = default;

  // The 16 bytes that tie the file to one build of its assembly.
  virtual std::string_view guid() const = 0;
  virtual std::vector<SourcePoint> points_of(uint32_t method_token) const = 0;
  virtual std::string file_name(uint32_t file) const = 0;
};

// Null for a file of another format.
std::unique_ptr<SymbolFile> open_portable_pdb(std::string_view bytes);

// The IL of the machine code from `native_offset` up to the next point.
struct SequencePoint {
  uint32_t native_offset = 0;
  int32_t il_offset = 0;  // Beyond the method's IL for its prologue and epilogue.
};

struct MethodLines {
  std::string file;
  uint32_t first = 0;
  std::vector<jitscope_position> positions;
  // Without lines, the method's row in the assembly's table. It goes in the column, to keep overloads apart.
  uint32_t row = 0;
};

// `places` is in the order of the machine code, and may be empty.
MethodLines lines_in(const SymbolFile& symbols, uint32_t method_token, std::span<const SequencePoint> places);

}  // namespace jitscope::cil
