#include "capture/code/kept_code.h"

#include <algorithm>

namespace jitscope::capture {
namespace {

// What is stored after the name. Works on a const record too.
template <class Record>
auto rest_of(Record& record) {
  return std::tie(record.in_module, record.tier, record.function.file, record.function.line,
                  record.function.column, record.inlined_calls, record.positions);
}

struct MemorySink {
  char* next;
  void push_back(char byte) { *next++ = byte; }
  void append(const char* bytes, size_t count) { next = std::copy_n(bytes, count, next); }
};

template <class Sink>
void encode_rest(Sink& sink, const format::CodeAdded& record) {
  std::apply([&](const auto&... field) { (format::encode(sink, field), ...); }, rest_of(record));
}

}  // namespace

KeptCode::Owner KeptCode::create(const format::CodeAdded& record, uint64_t serial) {
  const std::string_view name = record.function.name;
  format::SizeSink rest;
  encode_rest(rest, record);
  Owner code(new (operator new(sizeof(KeptCode) + name.size() + rest.size)) KeptCode);
  code->serial = serial;

  code->kind = record.kind;
  code->name_size_ = name.size();
  code->rest_size_ = rest.size;
  MemorySink sink{reinterpret_cast<char*>(code.get() + 1)};
  sink.append(name.data(), name.size());
  encode_rest(sink, record);
  return code;
}

format::CodeAdded KeptCode::record_at(Address start, uint64_t size) const {
  format::CodeAdded record{.start = start, .size = size, .kind = kind, .function = {name()}};
  format::Decoder decoder({bytes() + name_size_, rest_size_});
  std::apply([&](auto&... field) { (decoder.read(field), ...); }, rest_of(record));
  return record;
}

}  // namespace jitscope::capture
