#pragma once

// Makes a recording self-contained. Records pass through it on their way to the file, and before each
// sample it writes the native symbols and source maps that this is the first to need. So even a cut file
// has its names, and maps of code that never ran are not read at all.

#include <map>
#include <span>
#include <string>
#include <vector>

#include "format/writer.h"
#include "symbols/native_symbols.h"
#include "symbols/process_code.h"

namespace jitscope::symbols {

class Annotator {
 public:
  using Warn = NativeSymbols::Warn;

  Annotator(format::Writer& writer, Warn warn);

  // Returns false if the payload is malformed.
  bool write(uint32_t stream, format::RecordType type, std::string_view payload);
  void write(uint32_t stream, const format::Sample& sample);
  void write(uint32_t stream, const format::Allocation& allocation);

  void close_stream(uint32_t stream) { streams_.erase(stream); }

 private:
  struct Stream {
    ProcessCode code;  // Generated code is followed only once there is a source map to look out for.
    std::map<std::string, std::string, std::less<>> partial_urls;  // By file.
    format::AddressTable annotated;  // Addresses whose native symbol, if they have one, is written.
    bool has_source_maps = false;
  };

  struct PendingMap {
    std::string file;
    std::string url;
  };

  bool follow(Stream& stream, format::RecordType type, std::string_view payload);
  void on_url(uint32_t stream, const format::SourceMapUrl& record);
  void annotate(Stream& stream, std::span<const Address> frames);
  void annotate(const Place& place);
  void write_source_map(uint32_t id);

  format::Writer& writer_;
  Warn warn_;
  NativeSymbols natives_;
  std::map<uint32_t, Stream> streams_;
  std::map<std::pair<std::string, size_t>, uint32_t> map_ids_;  // By file, and a hash of the URL.
  std::map<uint32_t, PendingMap> pending_maps_;
};

}  // namespace jitscope::symbols
