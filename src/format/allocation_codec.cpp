#include "format/allocation_codec.h"

#include <utility>

namespace jitscope::format {

void AllocationEncoder::encode(const Allocation& allocation, std::string& bytes) {
  site_.clear();
  sites_.encode(allocation.site, site_);
  constexpr size_t kIntegers = 7;
  BoundedSink out(bytes, kIntegers * kMaxVarintSize + allocation.type.size() + site_.size());
  AllocationHead head = allocation.head;
  head.id = zigzag(head.id - std::exchange(last_id_, head.id));
  format::encode(out, head);

  if (const auto known = types_.find(allocation.type); known != types_.end()) {
    format::encode(out, known->second);
  } else {
    types_.emplace(allocation.type, types_.size() + 1);
    format::encode(out, 0U);
    format::encode(out, allocation.type);
  }
  format::encode(out, site_);
}

void AllocationEncoder::start_chunk() {
  sites_.start_chunk();
  types_.clear();
  last_id_ = 0;
}

bool AllocationDecoder::decode(std::string_view payload, Allocation& allocation) {
  Decoder decoder(payload);
  decoder.read(allocation.head);
  last_id_ += unzigzag(allocation.head.id);
  allocation.head.id = last_id_;

  uint64_t index = decoder.integer();
  if (index == 0) {
    types_.push_back(decoder.text());
    index = types_.size();
  }
  if (index > types_.size()) return false;
  allocation.type = types_[index - 1];
  const float probability = unpack_probability(allocation.head.probability);
  return probability > 0 && probability <= 1 && sites_.decode(decoder.text(), allocation.site) &&
         decoder.ok();
}

}  // namespace jitscope::format
