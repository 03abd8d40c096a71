#pragma once

// Allocations are stored as differences: see sample_codec.h. A type that the chunk has had is an index.

#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "format/allocation_records.h"
#include "format/sample_codec.h"

namespace jitscope::format {

class AllocationEncoder {
 public:
  void encode(const Allocation& allocation, std::string& bytes);
  void start_chunk();

 private:
  SampleEncoder sites_;
  std::unordered_map<std::string, uint32_t, TextHash, std::equal_to<>> types_;
  std::string site_;
  uint64_t last_id_ = 0;
};

class AllocationDecoder {
 public:
  // Returns false if the payload is malformed. Payloads must last as long as this does.
  bool decode(std::string_view payload, Allocation& allocation);

 private:
  SampleDecoder sites_;
  std::vector<std::string_view> types_;
  uint64_t last_id_ = 0;
};

}  // namespace jitscope::format
