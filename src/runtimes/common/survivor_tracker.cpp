#include "common/survivor_tracker.h"

#include <unistd.h>

namespace jitscope::runtimes {

Outcome outcome_at_heap_end() { return gettid() == getpid() ? Outcome::alive : Outcome::freed; }

void report_ends(std::span<const uint64_t> ids, Outcome outcome) {
  if (outcome == Outcome::freed) jitscope_objects_freed(ids.data(), ids.size());
  if (outcome == Outcome::abandoned) jitscope_objects_abandoned(ids.data(), ids.size());
}

void SurvivorReports::promoted(uint64_t id, uint64_t address) {
  promoted_[promoted_count_++] = {id, address, 0};
  if (promoted_count_ == kBatchSize) flush();
}

void SurvivorReports::ended(uint64_t id) {
  ended_[ended_count_++] = id;
  if (ended_count_ == kBatchSize) flush();
}

void SurvivorReports::flush() {
  if (promoted_count_ > 0) jitscope_objects_moved(promoted_.data(), std::exchange(promoted_count_, 0));
  if (ended_count_ > 0) report_ends({ended_.data(), std::exchange(ended_count_, 0)}, outcome_);
}

}  // namespace jitscope::runtimes
