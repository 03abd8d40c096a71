#pragma once

// Runs functions as the threads of a MemoryModel. They take turns in an order that a seed fixes.

#include <functional>
#include <string>
#include <vector>

#include "memory_model.h"

namespace jitscope::weak_memory {

// Returns the first fault, or an empty string.
std::string run_threads(uint64_t seed, Ignoring ignoring, const std::vector<std::function<void()>>& threads);

// For the threads: it is a fault if `holds` is false.
void require(bool holds, const char* fault);

// Gives a hook the model, if one of the threads called it. The model's own accesses are not modelled.
class InModel {
 public:
  InModel();
  InModel(const InModel&) = delete;
  InModel& operator=(const InModel&) = delete;
  ~InModel();

  explicit operator bool() const { return model_ != nullptr; }
  MemoryModel* operator->() const { return model_; }

  // May let other threads run first.
  void take_turns() const;

  // Keeps the block's address from being used again during the run.
  void free_later(void* block) const;

 private:
  MemoryModel* model_;
};

}  // namespace jitscope::weak_memory
