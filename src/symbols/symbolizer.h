#pragma once

// Turns places in code into the frames that reports show. It expands inlined calls and applies source maps.

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "symbols/native_symbols.h"
#include "symbols/process_code.h"
#include "symbols/source_map.h"

namespace jitscope::symbols {

enum class FunctionKind : uint8_t { managed, runtime, native, unknown };

inline FunctionKind kind_of(const Code& code) {
  return code.kind == format::CodeKind::function ? FunctionKind::managed : FunctionKind::runtime;
}

// A function as its author wrote it.
struct Function {
  std::string name;
  std::string file;
  uint32_t line = 0;
  uint32_t column = 0;
  FunctionKind kind = FunctionKind::unknown;

  auto operator<=>(const Function&) const = default;  // NOLINT(modernize-use-nullptr)
};

struct SourceLine {
  std::string file;
  uint32_t line = 0;  // 0 if unknown.
};

struct Frame {
  Function function;
  SourceLine place;  // In a bundle, it can be in another file than the function.
  std::string tier;
  bool inlined = false;
  bool is_nameless = false;  // It stands for many functions that cannot be told apart.
};

class Symbolizer {
 public:
  using Warn = NativeSymbols::Warn;

  explicit Symbolizer(Warn warn) : warn_(warn), natives_(std::move(warn)) {}

  void add(format::NativeSymbol symbol) { natives_.add(std::move(symbol)); }
  void add(format::SourceMap map);

  // Outermost first. The result is empty for an interpreter's dispatch code, whose time belongs to the
  // function that it is running.
  std::vector<Frame> frames_at(const Place& place);

  Function original_function(const SourceFunction& function, FunctionKind kind) const;
  SourceLine original_line(const SourceFunction& function, uint32_t line, uint32_t column) const;

 private:
  std::vector<Frame> code_frames(const Code& code, uint64_t offset) const;
  std::vector<Frame> native_frames(const Module& module, Address address);
  const SourceMap* map_of(const SourceFunction& function) const;

  Warn warn_;
  NativeSymbols natives_;
  std::map<uint32_t, SourceMap> maps_;
};

}  // namespace jitscope::symbols
