#include "dart/trace/traced_group.h"

#include <map>

#include "common/guard.h"
#include "dart/engine/isolates.h"

namespace jitscope::dart {
namespace {

std::atomic<bool> is_trace_on = false;
constinit std::mutex groups_mutex;
std::map<IsolateGroup*, TracedGroup>& traced_groups() {
  static auto& groups = *new std::map<IsolateGroup*, TracedGroup>;  // The VM's threads outlive exit handlers.
  return groups;
}

}  // namespace

void TracedGroup::begin_trace(const jitscope_trace_request& request) {
  request_ = request;
  is_trace_on = true;
}

bool TracedGroup::is_tracing() { return is_trace_on; }

void TracedGroup::end_trace(const char* reason) {
  if (is_trace_on.exchange(false)) runtimes::guard([&] { runtimes::end_heap_trace(reason); });
}

TracedGroup* TracedGroup::add_current() {
  if (!is_trace_on || sdk_part_of_thread() != nullptr) return nullptr;
  const std::lock_guard lock(groups_mutex);
  try {
    return &traced_groups()[vm().current_group()];
  } catch (const std::bad_alloc&) {
    end_trace("out of memory");
    return nullptr;
  }
}

TracedGroup* TracedGroup::find(IsolateGroup* group) {
  const std::lock_guard lock(groups_mutex);
  const auto found = traced_groups().find(group);
  return found != traced_groups().end() ? &found->second : nullptr;
}

void TracedGroup::remove(IsolateGroup* group) {
  std::unique_lock lock(groups_mutex);
  const auto removed = traced_groups().extract(group);
  lock.unlock();
  if (removed && removed.mapped().heap_) removed.mapped().use([](GroupHeap& heap) { heap.free_all(); });
}

}  // namespace jitscope::dart
