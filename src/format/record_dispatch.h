#pragma once

#include <string_view>

#include "format/reader.h"

namespace jitscope::format {

// Decodes the payload as whichever of the records has this type, and gives it to `use`.
template <class Record, class... Others, class Use>
RecordHandler::Result dispatch_record(RecordType type, std::string_view payload, Use use) {
  using Result = RecordHandler::Result;
  if (type == Record::kType) {
    Record record;
    if (!decode_record(payload, record)) return Result::malformed;
    use(std::move(record));
    return Result::handled;
  }
  if constexpr (sizeof...(Others) > 0) return dispatch_record<Others...>(type, payload, use);
  return Result::unknown;
}

}  // namespace jitscope::format
