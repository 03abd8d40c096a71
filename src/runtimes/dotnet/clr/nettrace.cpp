#include "dotnet/clr/nettrace.h"

#include <map>

namespace jitscope::dotnet {
namespace {

void skip_numbers(cil::ByteReader& reader, int count) {
  while (count > 0) count -= reader.byte() < 0x80 ? 1 : 0;
}

// Calls `visit(kind, payload)`. A record starts with flags, which say what differs from the last one.
template <class Visit>
void read_records(std::string_view block, const Visit& visit) {
  uint32_t kind = 0;
  uint32_t size = 0;
  for (cil::ByteReader reader(block, cil::ByteReader(block).fixed(2)); !reader.done();) {
    const uint8_t flags = reader.byte();
    const auto has = [&](int bit) { return flags >> bit & 1; };
    if (has(0) != 0) kind = reader.leb128();
    skip_numbers(reader, 3 * has(1) + has(2) + has(3) + 1);  // Its origin, thread, stack and time.
    reader.take(16 * (has(4) + has(5)));                     // Its activities.
    if (has(7) != 0) size = reader.leb128();
    visit(kind, cil::ByteReader(reader.take(size)));
  }
}

}  // namespace

bool read_nettrace(std::string_view trace, const std::function<void(Event)>& visit) {
  constexpr uint8_t kStartOfObject = 5;
  constexpr uint8_t kEndOfTrace = 1;
  std::map<uint32_t, EventId> ids;  // By kind.
  cil::ByteReader reader(trace, 32);
  uint8_t tag = 0;
  while ((tag = reader.byte()) == kStartOfObject) {
    reader.take(10);  // Two tags and two versions.
    const std::string_view type = reader.take(reader.fixed(4));
    reader.take(1);
    const uint64_t size = type == "Trace" ? 48 : reader.fixed(4);
    if (type != "Trace") reader.take((reader.rest().size() - trace.size()) % 4);
    const std::string_view block = reader.take(size);
    reader.take(1);
    if (type == "EventBlock")
      read_records(block, [&](uint32_t kind, cil::ByteReader fields) { visit({ids[kind], fields}); });
    if (type != "MetadataBlock") continue;
    read_records(block, [&](uint32_t /*kind*/, cil::ByteReader fields) {
      const uint32_t kind = fields.fixed(4);
      while (fields.fixed(2) != 0) continue;  // The provider.
      ids[kind] = static_cast<EventId>(fields.fixed(4));
    });
  }
  return tag == kEndOfTrace;
}

}  // namespace jitscope::dotnet
