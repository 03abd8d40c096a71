#include "capture/code/code_events.h"

#include "capture/clock.h"
#include "capture/immortal.h"
#include "capture/own_tid.h"

namespace jitscope::capture {
namespace {

struct Listener {
  CodeListener* listener;
  CodeEvents::Listening how;
};

struct State {
  std::mutex mutex;
  std::vector<Listener> listeners;
  LiveMap code;
  LiveMap chunks;
  uint64_t serial = 0;
  bool host_keeps_code = false;
  std::atomic<bool> keeps_code = false;
};

constinit Immortal<State> state;

KeptCode* code_of(const LiveMap::Range& range) { return static_cast<KeptCode*>(range.value); }

// Returns whether there was any.
bool evict(Address start, uint64_t size) {
  bool evicted = false;
  while (const auto range = state->code.last_overlap(start, size)) {
    state->code.erase(range->start);
    state->code.retire(range->value);
    evicted = true;
  }
  return evicted;
}

// The callee's code may have moved or gone by the time of a replay.
void name_callees(format::CodeAdded& record) {
  for (format::InlinedCall& call : record.inlined_calls) {
    const auto callee = call.callee_code != 0 ? state->code.find(call.callee_code) : std::nullopt;
    if (!callee || code_of(*callee)->kind != format::CodeKind::function) continue;
    call.callee = code_of(*callee)->record_at(callee->start, callee->size).function;
    call.callee_code = 0;
  }
}

template <class Tell>
jitscope_status tell_all(Tell tell) {
  bool ok = true;
  for (const Listener& entry : state->listeners) ok = tell(*entry.listener) && ok;
  return ok ? JITSCOPE_OK : JITSCOPE_LOST;
}

void replay_to(CodeListener& listener) {
  for (auto range = state->code.last_overlap(0, UINT64_MAX); range;
       range = state->code.last_overlap(0, range->start)) {
    KeptCode* code = code_of(*range);
    format::CodeAdded record = code->record_at(range->start, range->size);
    record.time = now();
    record.tid = own_tid();
    record.existing = true;
    listener.on_added({record, code->user_data, code});
  }
}

}  // namespace

CodeEvents::CodeEvents() : lock_(state->mutex) {}

jitscope_status CodeEvents::add(format::CodeAdded& record, void* user_data) {
  if (!state->keeps_code)
    return tell_all([&](CodeListener& each) { return each.on_added({record, user_data}); });
  name_callees(record);
  KeptCode::Owner code = KeptCode::create(record, ++state->serial, user_data);
  // A callee's name may point into code that is about to be evicted.
  const auto guard =
      record.inlined_calls.empty() ? std::nullopt : std::make_optional<LiveMap::Reader>(state->code);
  const bool evicted = evict(record.start, record.size);
  state->code.insert({record.start, record.size, code.get()});
  const AddedCode added{record, user_data, code.release(), evicted};
  return tell_all([&](CodeListener& each) { return each.on_added(added); });
}

jitscope_status CodeEvents::move(const format::CodeMoved& move) {
  const auto source = state->code.find(move.from);
  KeptCode* code =
      source && source->start == move.from && source->size == move.size ? code_of(*source) : nullptr;
  // Listeners come first: diverted returns must follow the code even if the map runs out of memory.
  const jitscope_status status = tell_all([&](CodeListener& each) { return each.on_moved(move, code); });
  if (code != nullptr) state->code.erase(move.from);
  if (code == nullptr) evict(move.from, move.size);
  evict(move.to, move.size);
  if (code != nullptr) state->code.insert({move.to, move.size, code});
  return code == nullptr && state->keeps_code ? JITSCOPE_NOT_FOUND : status;
}

jitscope_status CodeEvents::remove(const format::CodeRemoved& range) {
  evict(range.start, range.size);
  return tell_all([&](CodeListener& each) { return each.on_removed(range); });
}

void CodeEvents::create_chunk(Address start, uint64_t size) {
  while (const auto old = state->chunks.last_overlap(start, size)) destroy_chunk(old->start);
  state->chunks.insert({start, size});
}

jitscope_status CodeEvents::destroy_chunk(Address start) {
  const auto chunk = state->chunks.find(start);
  if (!chunk || chunk->start != start) return JITSCOPE_NOT_FOUND;
  state->chunks.erase(start);
  return remove({now(), chunk->start, chunk->size});
}

bool CodeEvents::is_in_one_chunk(Address start, uint64_t size) const {
  const auto chunk = state->chunks.find(start);
  return chunk && start + size <= chunk->start + chunk->size;
}

void CodeEvents::keep_code_for_host(bool keep) {
  state->host_keeps_code = keep;
  settle_demand();
}

void CodeEvents::add_listener(CodeListener& listener, Listening how) {
  if (how.replay) replay_to(listener);
  state->listeners.push_back({&listener, how});
  settle_demand();
}

void CodeEvents::remove_listener(CodeListener& listener) {
  std::erase_if(state->listeners, [&](const Listener& entry) { return entry.listener == &listener; });
  settle_demand();
}

void CodeEvents::forget_others_after_fork() {
  state->code.forget_readers();
  state->chunks.forget_readers();
  std::erase_if(state->listeners, [](const Listener& entry) { return !entry.how.survives_fork; });
  settle_demand();
}

void CodeEvents::settle_demand() {
  bool keeps = state->host_keeps_code;
  for (const Listener& entry : state->listeners) keeps = keeps || entry.how.keeps_code;
  wanted = keeps || !state->listeners.empty();
  state->keeps_code = keeps;
  if (!keeps) state->code.clear();  // It would go stale.
}

bool CodeEvents::is_code_kept() { return state->keeps_code.load(std::memory_order_relaxed); }

LiveMap::Reader CodeEvents::read_code() { return LiveMap::Reader(state->code); }

LiveMap::Reader CodeEvents::read_chunks() { return LiveMap::Reader(state->chunks); }

}  // namespace jitscope::capture
