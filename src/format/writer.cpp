#include "format/writer.h"

#include <utility>

namespace jitscope::format {
namespace {

constexpr size_t kChunkTargetSize = 256U << 10;

}  // namespace

Writer::Writer(Output output, Compressor compress) : output_(std::move(output)), compress_(compress) {
  output_(file_header());
}

void Writer::restart() {
  code_records_ = code_records_before_chunk_ = 0;
  samples_.start_tree();
  output_(file_header());
}

void Writer::write(uint32_t stream, const Sample& sample) {
  if (observer_ != nullptr) observer_->on_sample(stream, sample);
  select(stream);
  samples_.add(sample, records_);
  if (samples_.is_full()) flush();
}

void Writer::write(uint32_t stream, const Allocation& allocation) {
  if (observer_ != nullptr) observer_->on_allocation(stream, allocation);
  allocation_.clear();
  allocations_.encode(allocation, allocation_);
  append(stream, RecordType::allocation, allocation_);
}

void Writer::write_encoded(uint32_t stream, RecordType type, std::string_view payload) {
  if (observer_ != nullptr) observer_->on_record(stream, type, payload);
  append(stream, type, payload);
}

void Writer::select(uint32_t stream) {
  if (std::exchange(stream_, stream) == stream) return;
  const Stream selection{stream};
  encode(chunk_, kTypeOf<Stream>);
  encode(chunk_, encoded_size(selection));
  encode(chunk_, selection);
  ++records_;
}

void Writer::append(uint32_t stream, RecordType type, std::string_view payload) {
  select(stream);
  encode(chunk_, type);
  encode(chunk_, payload);
  ++records_;
  if (changes_code(type)) ++code_records_;
  if (chunk_.size() >= kChunkTargetSize) flush();
}

void Writer::flush() {
  if (!samples_.empty()) {
    std::string block;
    encode(block, kTypeOf<SampleBlock>);
    encode(block, samples_.take());
    chunk_.insert(0, block);
  }
  if (chunk_.empty()) return;
  const std::string packed = pack_chunk(chunk_, compress_, code_records_before_chunk_);
  chunk_.clear();
  records_ = 0;
  allocations_.start_chunk();
  stream_ = 0;
  code_records_before_chunk_ = code_records_;
  output_(packed);
}

}  // namespace jitscope::format
