#include "capture/calls/trace.h"

#include <jitscope/jitscope.h>
#include <sys/mman.h>

#include <new>

#include "capture/code/live_code.h"
#include "capture/session/own_tid.h"
#include "codemap/grace_period.h"
#include "format/call_records.h"

int jitscope_may_trace = 0;

namespace jitscope::capture {
namespace {

// Covers the moment between loading the current trace and counting the reference.
constinit GracePeriod acquiring;

}  // namespace

void* map_private(size_t size) {
  void* memory =
      mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (memory == MAP_FAILED) return nullptr;
  madvise(memory, size, MADV_NOHUGEPAGE);
  return memory;
}

bool Trace::begin(std::span<char> table) {
  void* memory = map_private(sizeof(Trace));  // A hook may be the one to free it.
  if (memory == nullptr) {
    munmap(table.data(), table.size());
    return false;
  }
  current_trace.set(new (memory) Trace(table));
  __atomic_store_n(&jitscope_may_trace, 1, __ATOMIC_RELAXED);
  return true;
}

void Trace::end() {
  __atomic_store_n(&jitscope_may_trace, 0, __ATOMIC_RELAXED);
  Trace* trace = current_trace.set(nullptr);
  if (trace != nullptr && await_readers(acquiring)) trace->release();
}

void Trace::forget_after_fork() {
  current_trace.set(nullptr);
  acquiring.forget_readers();
}

Trace* Trace::acquire() {
  const GracePeriod::Reader guard(acquiring);
  Trace* trace = current_trace.get();
  if (trace != nullptr) ++trace->references_;
  return trace;
}

void Trace::release() {
  if (--references_ != 0) return;
  munmap(mapping_.data(), mapping_.size());
  munmap(this, sizeof(Trace));
}

uint32_t function_at(uint64_t address) {
  const LiveMap::Reader reader(live_code->code);
  const LiveMap::Range* range = reader.find(address);
  const uint32_t id = range != nullptr ? static_cast<const KeptCode*>(range->value)->function_id.load() : 0;
  if (id != 0) return id;
  Trace::met_unknown_code = true;
  return format::kUnknownFunction;
}

void Trace::release_own_blocks() const {
  for (CallTable::BlockState& state : std::span(table().states).first(block_count())) {
    // The drain may just be freeing a full block of events.
    uint32_t tid = own_tid();
    if (state.owner.load(std::memory_order_relaxed) == tid)
      state.owner.compare_exchange_strong(tid, tid | CallTable::kEnded);
  }
}

void Trace::count_lost_call() {
  const GracePeriod::Reader guard(acquiring);
  if (const Trace* trace = current_trace.get()) ++trace->table().lost;
}

}  // namespace jitscope::capture
