#pragma once

// Writes a recording: it gathers records into chunks, and passes each whole chunk to an output function.
// Exceptions from that function reach the caller. One thread uses a writer at a time.

#include <functional>
#include <string>
#include <string_view>

#include "format/allocation_codec.h"
#include "format/chunk.h"
#include "format/record_sink.h"
#include "format/sample_block.h"

namespace jitscope::format {

class Writer final : public RecordSink {
 public:
  using Output = std::function<void(std::string_view)>;

  // Sees every record before it is written.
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

  // Starts another file by writing its header. Call flush() first.
  void restart();

  using RecordSink::write;
  void write(uint32_t stream, const Sample& sample) override;
  void write(uint32_t stream, const Allocation& allocation) override;
  void write_encoded(uint32_t stream, RecordType type, std::string_view payload) override;

  // Ends the current chunk, if it holds anything.
  void flush();

 private:
  void select(uint32_t stream);
  void append(uint32_t stream, RecordType type, std::string_view payload);

  Observer* observer_ = nullptr;
  Output output_;
  Compressor compress_;
  std::string chunk_;
  std::string allocation_;
  SampleBlockWriter samples_;
  AllocationEncoder allocations_;
  uint32_t stream_ = 0;
  uint64_t records_ = 0;  // In `chunk_`.
  uint64_t code_records_ = 0;
  uint64_t code_records_before_chunk_ = 0;
};

}  // namespace jitscope::format
