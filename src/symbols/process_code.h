#pragma once

// Maps each address of one process to the generated code or the binary that is there. Applying the process's
// records in order keeps it up to date. It is not thread-safe.

#include <map>
#include <memory>
#include <set>
#include <string>
#include <unordered_map>
#include <vector>

#include "codemap/code_map.h"
#include "format/position_table.h"
#include "format/records.h"

namespace jitscope::symbols {

// A function as the runtime named it, before any source map.
struct SourceFunction {
  std::string name;
  std::string file;
  uint32_t line = 0;
  uint32_t column = 0;
  uint32_t source_map = 0;

  auto operator<=>(const SourceFunction&) const = default;  // NOLINT(modernize-use-nullptr)
};

struct Code {
  struct Call {
    std::shared_ptr<const SourceFunction> callee;
    uint32_t caller = 0;
    uint32_t line = 0;
    uint32_t column = 0;
  };

  uint64_t serial = 0;
  format::CodeKind kind = format::CodeKind::function;
  bool in_module = false;
  bool inlined = false;  // Only a label can be inlined.
  std::string tier;
  std::shared_ptr<const SourceFunction> function;
  std::vector<Call> calls;
  std::string packed_positions;

  // The function that `inlined_call` runs; 0, or a call that does not exist, gives the code's own.
  const SourceFunction& function_of(uint32_t inlined_call) const;
  format::Position position_at(uint64_t offset) const;

 private:
  mutable std::vector<format::Position> positions_;
};

struct Module {
  uint64_t serial = 0;
  Address bias = 0;
  std::string path;
  std::string build_id;
  // The rest is from format::Binary.
  bool is_described = false;
  uint64_t file_offset = 0;
  std::string name;
  std::string symbol_file;
  std::string tier;
};

// At most one of `code` and `module` is set. Both stay valid until the next record is applied.
struct Place {
  const Code* code = nullptr;
  const Module* module = nullptr;
  uint64_t offset = 0;  // From the start of the code, or the address in the module's file.

  // With `offset`, it identifies the place for the life of the process.
  uint64_t serial() const { return code != nullptr ? code->serial : module != nullptr ? module->serial : 0; }
};

class ProcessCode {
 public:
  struct Added {
    const Code* code = nullptr;  // Null if the record only repeats what is known, or its range is invalid.
    size_t evicted = 0;
    uint64_t completed = 0;  // The serial of known code that the record only adds positions to.
  };

  using Moved = CodeMap<std::shared_ptr<const Code>>::Move;

  Added apply(const format::CodeAdded& record);
  Moved apply(const format::CodeMoved& record);
  void apply(const format::CodeRemoved& record);
  void apply(const format::Module& record);
  void apply(const format::Binary& record);
  const Code* apply(const format::Label& record);  // Null if it is known already.
  void apply(const format::SourceMapLink& record);
  void apply(const format::GcBegin& record);
  void apply(const format::GcEnd& record);

  // After records were lost: forgets all code but that in binaries, whose addresses are not reused.
  void forget_generated_code();

  // The result refers to the current source map of its file.
  std::shared_ptr<const SourceFunction> make_function(const format::Function& function) const;

  Place find(Address address);

  // It grows whenever an earlier answer of find() may have become wrong, and is never 0.
  uint64_t generation() const { return generation_; }

  std::shared_ptr<const Code> share_code_at(Address address) const;  // Null unless it is generated code.
  bool has_source_map(std::string_view file) const { return source_maps_.contains(file); }

  // How many outer frames of `sample` are the same code as in the thread's last sample that had frames.
  size_t unchanged_frames(const format::Sample& sample);
  void forget_thread(uint32_t tid) { last_stacks_.erase(tid); }

 private:
  friend class CodeWriter;

  struct LastStack {
    uint64_t generation = 0;
    std::vector<Address> frames;
  };

  CodeMap<std::shared_ptr<const Code>> code_;
  CodeMap<Module> modules_;
  std::unordered_map<Address, Code> labels_;
  std::map<std::string, uint32_t, std::less<>> source_maps_;
  std::set<uint32_t> collecting_threads_;
  uint64_t serial_ = 0;

  uint64_t generation_ = 1;
  bool found_nothing_ = false;
  std::unordered_map<uint32_t, LastStack> last_stacks_;
};

}  // namespace jitscope::symbols
