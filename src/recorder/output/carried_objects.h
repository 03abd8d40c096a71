#pragma once

// Keeps the sampled objects of one process that are still alive, so that a checkpoint can repeat them. Each
// stack shares ownership of the code that it refers to, since the process may free that code long before the
// object.

#include <map>
#include <memory>
#include <unordered_map>

#include "symbols/code_writer.h"

namespace jitscope::recorder {

class CarriedObjects {
 public:
  void add(const format::Allocation& allocation, symbols::ProcessCode& code);
  void apply(const format::ObjectTyped& record);
  void apply(const format::ObjectEvents& record);
  void forget_thread(uint32_t tid) { last_stacks_.erase(tid); }

  void write(symbols::ProcessCode& code, symbols::CodeWriter& code_writer, format::Writer& writer,
             uint32_t stream) const;

 private:
  struct Frame {
    std::shared_ptr<const Frame> caller;
    Address address = 0;
    std::shared_ptr<const symbols::Code> code;  // Null unless it is generated.
    uint64_t serial = 0;                        // These two are from its symbols::Place.
    uint64_t offset = 0;
  };

  struct Object {
    format::AllocationHead head;
    format::SampleHead site;
    std::string type;
    std::shared_ptr<const Frame> leaf;
  };

  std::map<uint64_t, Object> objects_;  // By id.
  std::unordered_map<uint32_t, std::vector<std::shared_ptr<const Frame>>> last_stacks_;
};

}  // namespace jitscope::recorder
