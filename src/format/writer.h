#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "format/allocation_codec.h"
#include "format/chunk.h"
#include "format/records.h"
#include "format/sample_block.h"

namespace jitscope::format {

// Gathers records into chunks. Nothing reaches the output but whole chunks, and whatever the output
// throws passes through.
class Writer {
 public:
  using Output = std::function<void(std::string_view)>;

  // Sees all that is written.
  class Observer {
   public:
    virtual void on_record(uint32_t stream, RecordType type, std::string_view payload) = 0;
    virtual void on_sample(uint32_t stream, const Sample& sample) = 0;
    virtual void on_allocation(uint32_t stream, const Allocation& allocation) = 0;

   protected:
    ~Observer() = default;
  };

  // Writes the file header.
  explicit Writer(Output output, Compressor compress);

  void set_observer(Observer* observer) { observer_ = observer; }

  // After a flush: writes the header of another file.
  void restart();

  template <Struct Record>
  void write(uint32_t stream, const Record& record) {
    payload_.clear();
    encode(payload_, record);
    write_encoded(stream, Record::kType, payload_);
  }
  void write(uint32_t stream, const Sample& sample);
  void write(uint32_t stream, const Allocation& allocation);
  void write_encoded(uint32_t stream, RecordType type, std::string_view payload);

  // Ends the current chunk, if it holds anything.
  void flush();

 private:
  void select(uint32_t stream);
  void append(uint32_t stream, RecordType type, std::string_view payload);

  Observer* observer_ = nullptr;
  Output output_;
  Compressor compress_;
  std::string chunk_;
  std::string payload_;
  SampleBlockWriter samples_;
  AllocationEncoder allocations_;
  uint32_t stream_ = 0;
  uint64_t records_ = 0;  // In `chunk_`.
  uint64_t code_records_ = 0;
  uint64_t code_records_before_chunk_ = 0;
};

}  // namespace jitscope::format
