#include "v8/trace/quiet_counters.h"

#include <mutex>

#include "v8/trace/counter_stores.h"

namespace jitscope::v8 {
namespace {

struct QuietCounters {
  std::mutex mutex;
  std::vector<CounterStore> stores;
  bool are_needed = false;
};

QuietCounters& quiet_counters = *new QuietCounters;  // Workers can outlive static destructors.

}  // namespace

void silence_counters(std::string_view name, std::span<uint8_t> code) {
  const std::lock_guard lock(quiet_counters.mutex);
  if (quiet_counters.are_needed) return;
  for (const CounterStore& store : find_counter_stores(name, code)) {
    if (write_code_byte(store.byte, store.reading)) quiet_counters.stores.push_back(store);
  }
}

void restore_counters() {
  const std::lock_guard lock(quiet_counters.mutex);
  quiet_counters.are_needed = true;
  for (const CounterStore& store : quiet_counters.stores) write_code_byte(store.byte, store.writing);
  quiet_counters.stores.clear();
}

}  // namespace jitscope::v8
