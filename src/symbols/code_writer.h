#pragma once

#include "format/writer.h"
#include "symbols/process_code.h"

namespace jitscope::symbols {

// Writes the records from which a reader gets a ProcessCode back.
class CodeWriter {
 public:
  CodeWriter(const ProcessCode& code, format::Writer& writer, uint32_t stream)
      : code_(code), writer_(writer), stream_(stream) {}

  void write_all();

  // Puts a copy at any address.
  void write(const Code& code, Address start, uint64_t size);

  // Call last, so that later code gets the source maps that its files have now.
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
