#pragma once

// Replays the records of sampled allocations, promotions, deaths and collections into a profile.

#include <map>
#include <string>
#include <unordered_map>

#include "analysis/model/profile.h"

namespace jitscope::analysis {

// Joins the records of each object into one of Profile::allocations.
class AllocationReplay {
 public:
  explicit AllocationReplay(Profile& profile) : profile_(profile) {}

  void add(const format::Allocation& record, Nanos time, ThreadId thread, StackId stack, bool is_carried);
  void add(ProcessId process, const format::AllocationSampling& record, Nanos time);
  void add(ProcessId process, const format::NativeSampling& record, Nanos time);
  void add(ProcessId process, const format::ObjectTyped& record);
  void add(ProcessId process, const format::ObjectEvents& record, Nanos time);
  void add(ProcessId process, const format::MarkingStarted& record, Nanos time);
  void add(ProcessId process, const format::HeapCollected& record, Nanos time);

  void finish();

  uint32_t type_of(std::string_view encoded);
  uint32_t heap_of(ProcessId process, uint32_t number);

  // The allocator's own frames say nothing, nor does the object's constructor. A host without managed code
  // keeps its native stacks.
  StackId caller_of(StackId owner) const { return owners_[profile_.stacks[owner].parent]; }
  StackId skip_constructors(StackId owner, std::string_view type) const;
  StackId skip_library(StackId owner, std::string_view type) const;
  StackId cut(StackId stack, uint32_t type, bool has_managed_code);

 private:
  struct ProcessState {
    std::unordered_map<uint64_t, size_t> live;  // By id.
    std::map<uint32_t, uint32_t> heaps;         // By the host's number.
    std::map<uint32_t, Nanos> marking_since;    // Likewise.
    std::optional<size_t> open_period;
    std::optional<size_t> open_native_period;
  };

  void change_period(std::optional<size_t>& open, const AllocationPeriod& period, bool is_on);
  uint32_t collections_so_far(const Allocation& object) const;
  StackId owner_of(StackId stack);
  void cut_stacks();

  Profile& profile_;
  std::map<ProcessId, ProcessState> processes_;
  std::map<std::string, uint32_t, std::less<>> types_;  // By their encoding.
  std::vector<StackId> owners_ = {kEmptyStack};  // For each stack, the part up to its last managed frame.
  std::optional<FrameId> runtime_;
};

}  // namespace jitscope::analysis
