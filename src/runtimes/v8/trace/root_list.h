#pragma once

#include <span>
#include <vector>

#include "common/trace/roots.h"
#include "v8/engine/engine.h"

namespace jitscope::v8 {

// The roots that V8 showed a visitor last time, in their order. Most come again in the same order, so a new
// visit is compared with them in place.
class RootList {
 public:
  // A visit calls see() for each run of roots, and then finish().
  void see(std::span<const Tagged> roots, runtimes::RootCounts& counts);
  void finish(runtimes::RootCounts& counts);

  // Starts a visit that leaves the first roots as they are.
  void keep(size_t count) { seen_ = count; }

  // After a collection, an unchanged word may stand for another object.
  void forget_addresses();

 private:
  std::vector<Tagged> words_;
  std::vector<runtimes::ObjectId> targets_;
  size_t size_ = 0;  // Both have zeros from here on.
  size_t seen_ = 0;
};

}  // namespace jitscope::v8
