#pragma once

// Makes a recording self-contained. Records pass through the annotator on their way to the file. Before each
// sample, it writes the native symbols and source maps that no earlier sample needed. So even a truncated
// file has its names, and the source maps of code that never ran are not read.
//
// It reads from disk, so a call can take seconds. The recorder uses it only on the output thread.

#include <map>
#include <span>
#include <string>
#include <vector>

#include "format/address_table.h"
#include "format/record_sink.h"
#include "symbols/native_symbols.h"
#include "symbols/process_code.h"

namespace jitscope::symbols {

class Annotator final : public format::RecordSink {
 public:
  using Warn = NativeSymbols::Warn;

  Annotator(format::RecordSink& writer, Warn warn);

  using RecordSink::write;
  void write(uint32_t stream, const format::Sample& sample) override;
  void write(uint32_t stream, const format::Allocation& allocation) override;
  void write_encoded(uint32_t stream, format::RecordType type, std::string_view payload) override;

 private:
  struct Stream {
    ProcessCode code;  // Generated code is tracked only once the process has a source map.
    std::map<std::string, std::string, std::less<>> partial_urls;  // By file.
    format::AddressTable annotated;  // Addresses whose native symbol, if they have one, is written.
    bool has_source_maps = false;
  };

  struct PendingMap {
    std::string file;
    std::string url;
  };

  void follow(uint32_t stream_id, format::RecordType type, std::string_view payload);
  void on_url(uint32_t stream, const format::SourceMapUrl& record);
  void annotate(Stream& stream, std::span<const Address> frames);
  void annotate(const Place& place);
  void write_source_map(uint32_t id);

  format::RecordSink& writer_;
  Warn warn_;
  NativeSymbols natives_;
  std::map<uint32_t, Stream> streams_;
  std::map<std::pair<std::string, size_t>, uint32_t> map_ids_;  // By file, and a hash of the URL.
  std::map<uint32_t, PendingMap> pending_maps_;
};

}  // namespace jitscope::symbols
