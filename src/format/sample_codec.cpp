#include "format/sample_codec.h"

#include <cstddef>

#include "format/stack_delta.h"

namespace jitscope::format {

void SampleEncoder::encode(const Sample& sample, std::string& bytes) {
  SampleHead head = sample.head;
  head.time = zigzag(sample.head.time - last_time_);
  last_time_ = sample.head.time;

  std::vector<Address>& previous = stacks_[head.tid];
  const auto& frames = sample.frames;
  const auto fresh = frames.begin() +
                     static_cast<std::ptrdiff_t>(count_shared_frames(previous, frames.begin(), frames.end()));
  constexpr size_t kFixedIntegers = 7;
  BoundedSink out(bytes, (kFixedIntegers + 2 * (frames.end() - fresh)) * kMaxVarintSize);
  format::encode(out, head);
  format::encode(out, static_cast<size_t>(fresh - frames.begin()));
  format::encode(out, static_cast<size_t>(frames.end() - fresh));
  for (auto frame = fresh; frame != frames.end(); ++frame) {
    const auto [index, is_new] = indexes_.intern(*frame);
    format::encode(out, is_new ? 0 : index);
    if (is_new) {
      format::encode(out, zigzag(*frame - last_address_));
      last_address_ = *frame;
    }
  }
  if (frames.empty()) return;
  apply_stack_delta(previous, fresh - frames.begin(), fresh, frames.end());
}

void SampleEncoder::start_chunk() {
  indexes_.clear();
  stacks_.clear();
  last_address_ = 0;
  last_time_ = 0;
}

bool SampleDecoder::decode(std::string_view payload, Sample& sample) {
  Decoder decoder(payload);
  decoder.read(sample.head);
  last_time_ += unzigzag(sample.head.time);
  sample.head.time = last_time_;

  std::vector<Address>& previous = stacks_[sample.head.tid];
  const uint64_t shared = decoder.integer();
  if (shared > previous.size()) return false;
  sample.frames.assign(previous.begin(), previous.begin() + static_cast<std::ptrdiff_t>(shared));
  for (size_t left = decoder.count(); left > 0; --left) {
    uint64_t index = decoder.integer();
    if (index == 0) {
      addresses_.push_back((addresses_.empty() ? 0 : addresses_.back()) + unzigzag(decoder.integer()));
      index = addresses_.size();
    }
    if (index > addresses_.size()) return false;
    sample.frames.push_back(addresses_[index - 1]);
  }
  if (!sample.frames.empty()) previous = sample.frames;
  return decoder.ok();
}

}  // namespace jitscope::format
