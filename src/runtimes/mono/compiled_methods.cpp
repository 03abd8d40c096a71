#include "mono/compiled_methods.h"

#include <algorithm>
#include <atomic>
#include <mutex>
#include <vector>

#include "mono/methods.h"

namespace jitscope::mono {
namespace {

// The starts of the code that lacks its lines. One leaves only after they are announced, so two threads may
// both do that.
class DueCode {
 public:
  bool is_empty() const { return is_empty_.load(std::memory_order_acquire); }

  void add(const uint8_t* start) {
    const std::lock_guard lock(mutex_);
    starts_.push_back(start);
    is_empty_ = false;
  }

  void remove(const uint8_t* start) {
    const std::lock_guard lock(mutex_);
    std::erase(starts_, start);
    is_empty_ = starts_.empty();
  }

  std::vector<const uint8_t*> all() {
    const std::lock_guard lock(mutex_);
    return starts_;
  }

 private:
  std::mutex mutex_;  // Never held while calling Mono.
  std::vector<const uint8_t*> starts_;
  std::atomic<bool> is_empty_ = true;
};

DueCode& due = *new DueCode;  // Mono's threads outlive exit handlers.

}  // namespace

void announce_compiled(MonoMethod* method, std::span<const uint8_t> code) {
  const MethodLines lines = place_of(method, nullptr);
  announce_method(name_of(method), code, lines, Origin::jit);
  if (lines.first != 0) due.add(code.data());
}

bool announce_lines(MonoJitInfo* info) {
  if (due.is_empty()) return false;
  const std::span<const uint8_t> code = code_of(info);
  const std::vector<const uint8_t*> starts = due.all();
  if (std::find(starts.begin(), starts.end(), code.data()) == starts.end()) return false;
  MonoMethod* method = mono_jit_info_get_method(info);
  if (const MethodLines lines = place_of(method, info); !lines.positions.empty())
    announce_method(name_of(method), code, lines, Origin::jit_again);
  due.remove(code.data());
  return true;
}

void announce_due_lines() {
  if (due.is_empty()) return;
  // Mono lists a method after it has made the table of its lines, and before anyone can run it.
  for (const uint8_t* start : due.all()) {
    if (MonoJitInfo* info = mono_jit_info_table_find(mono_domain_get(), const_cast<uint8_t*>(start)))
      announce_lines(info);
  }
}

void forget_due_lines() {
  for (const uint8_t* start : due.all()) due.remove(start);
}

}  // namespace jitscope::mono
