#pragma once

// Decodes a record whose type is known only at run time, and calls the matching overload of a visitor.

#include <concepts>
#include <string_view>
#include <utility>

#include "format/allocation_records.h"
#include "format/call_records.h"
#include "format/reader.h"
#include "format/sample_block.h"
#include "format/snapshot_records.h"
#include "format/trace_records.h"

namespace jitscope::format {

// Joins lambdas into one visitor.
template <class... Lambdas>
struct Overloaded : Lambdas... {  // NOLINT(misc-multiple-inheritance): that is how it gets all their calls.
  using Lambdas::operator()...;
};

template <class... Lambdas>
Overloaded(Lambdas...) -> Overloaded<Lambdas...>;

template <class Record, class Visitor>
RecordHandler::Result visit_record(std::string_view payload, Visitor& visit) {
  if constexpr (Struct<Record> && std::invocable<Visitor&, Record>) {
    Record record;
    if (!decode_record(payload, record)) return RecordHandler::Result::malformed;
    visit(std::move(record));
    return RecordHandler::Result::handled;
  } else {
    return RecordHandler::Result::unknown;
  }
}

// If `visit` takes no record of this type, the payload is not decoded and the result is `unknown`. That is
// always so for samples and allocations, which have codecs of their own.
template <class Visitor>
RecordHandler::Result dispatch_record(RecordType type, std::string_view payload, Visitor visit) {
  switch (type) {
#define JITSCOPE_ROW(number, name, Record, origin) \
  case RecordType::name: return visit_record<Record>(payload, visit);
    JITSCOPE_RECORD_TYPES(JITSCOPE_ROW)
#undef JITSCOPE_ROW
  }
  return RecordHandler::Result::unknown;
}

}  // namespace jitscope::format
