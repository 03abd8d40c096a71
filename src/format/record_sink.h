#pragma once

// The interface of anything that takes a recording's records in order: the file writer, or a stage before it.

#include <string>
#include <string_view>

#include "format/allocation_records.h"
#include "format/records.h"

namespace jitscope::format {

// One thread uses a sink at a time. Arguments are borrowed for the length of the call.
class RecordSink {
 public:
  template <Struct Record>
  void write(uint32_t stream, const Record& record) {
    payload_.clear();
    encode(payload_, record);
    write_encoded(stream, kTypeOf<Record>, payload_);
  }
  virtual void write(uint32_t stream, const Sample& sample) = 0;
  virtual void write(uint32_t stream, const Allocation& allocation) = 0;
  virtual void write_encoded(uint32_t stream, RecordType type, std::string_view payload) = 0;

 protected:
  ~RecordSink() = default;

 private:
  std::string payload_;
};

}  // namespace jitscope::format
