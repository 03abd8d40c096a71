#pragma once

// Writes a ProcessCode back out as records, from which a reader rebuilds it. Checkpoints use this.

#include "format/writer.h"
#include "symbols/process_code.h"

namespace jitscope::symbols {

class CodeWriter {
 public:
  CodeWriter(const ProcessCode& code, format::Writer& writer, uint32_t stream)
      : code_(code), writer_(writer), stream_(stream) {}

  void write_all();

  // Writes a copy of `code` at the given address.
  void write(const Code& code, Address start, uint64_t size);

  // Call this last. It links each file to its current source map, for code that is added later.
  void finish();

 private:
  void write(const Module& module, Address start, uint64_t size);
  format::Function describe(const SourceFunction& function);
  void link(const std::string& file, uint32_t map);

  const ProcessCode& code_;
  format::Writer& writer_;
  uint32_t stream_;
  std::map<std::string, uint32_t> links_;  // As the reader has them.
};

}  // namespace jitscope::symbols
