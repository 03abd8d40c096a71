#pragma once

// Delta coding for allocation sites, and for the samples of format version 1. A stack stores only the frames
// that differ from the thread's previous one, and a repeated address is stored as an index. The state is
// reset in every chunk.

#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "format/address_table.h"
#include "format/records.h"

namespace jitscope::format {

class SampleEncoder {
 public:
  void encode(const Sample& sample, std::string& bytes);
  void start_chunk();

 private:
  AddressTable indexes_;
  std::unordered_map<uint32_t, std::vector<Address>> stacks_;
  Address last_address_ = 0;
  Nanos last_time_ = 0;
};

class SampleDecoder {
 public:
  // Returns false if the payload is malformed.
  bool decode(std::string_view payload, Sample& sample);

 private:
  std::vector<Address> addresses_;
  std::unordered_map<uint32_t, std::vector<Address>> stacks_;
  Nanos last_time_ = 0;
};

}  // namespace jitscope::format
