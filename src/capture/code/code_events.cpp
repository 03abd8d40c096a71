#include "capture/code/code_events.h"

#include "base/clock.h"
#include "capture/code/live_code.h"
#include "capture/session/own_tid.h"

namespace jitscope::capture {
namespace {

struct Listener {
  CodeListener* listener;
  CodeEvents::Listening how;
};

struct State {
  std::mutex mutex;
  std::vector<Listener> listeners;

  uint64_t serial = 0;
  bool host_keeps_code = false;
};

constinit Immortal<State> state;

KeptCode* code_of(const LiveMap::Range& range) { return static_cast<KeptCode*>(range.value); }

// Returns whether there was any.
bool evict(Address start, uint64_t size) {
  bool evicted = false;
  while (const auto range = live_code->code.last_overlap(start, size)) {
    live_code->code.erase(*range);
    live_code->code.retire(range->value);
    evicted = true;
    size = std::max(range->start, start) - start;
  }
  return evicted;
}

// The callee's code may have moved or gone by the time of a replay.
void name_callees(format::CodeAdded& record) {
  for (format::InlinedCall& call : record.inlined_calls) {
    const auto callee =
        call.callee_code != 0 ? live_code->code.last_overlap(call.callee_code, 1) : std::nullopt;
    if (!callee || code_of(*callee)->kind != format::CodeKind::function) continue;
    call.callee = code_of(*callee)->record_at(callee->start, callee->size).function;
    call.callee_code = 0;
  }
}

template <class Tell>
jitscope_status tell_all(Tell tell) {
  bool ok = true;
  for (const Listener& entry : state->listeners) {
    try {
      ok = tell(*entry.listener) && ok;
    } catch (const std::bad_alloc&) {
      ok = false;  // The others must still hear of it.
    }
  }
  return ok ? JITSCOPE_OK : JITSCOPE_LOST;
}

void replay_to(CodeListener& listener) {
  for (auto range = live_code->code.last_overlap(0, UINT64_MAX); range;
       range = live_code->code.last_overlap(0, range->start)) {
    KeptCode* code = code_of(*range);
    format::CodeAdded record = code->record_at(range->start, range->size);
    record.time = now();
    record.tid = own_tid();
    record.existing = true;
    listener.on_added({record, range->user_data, code});
  }
}

}  // namespace

CodeEvents::CodeEvents() : lock_(state->mutex) {}

jitscope_status CodeEvents::add(format::CodeAdded& record, void* user_data,
                                std::span<const jitscope_frame_rule> rules) {
  live_code->frame_rules.set(record.start, record.size, rules);
  if (!live_code->is_kept)
    return tell_all([&](CodeListener& each) { return each.on_added({record, user_data}); });
  live_code->code.prefetch_at(record.start);
  name_callees(record);
  KeptCode::Owner code = KeptCode::create(record, ++state->serial);
  // A callee's name may point into code that is about to be evicted.
  const auto guard =
      record.inlined_calls.empty() ? std::nullopt : std::make_optional<LiveMap::Reader>(live_code->code);
  const bool evicted = evict(record.start, record.size);
  const AddedCode added{record, user_data, code.release(), evicted};  // A failed insertion may still show it.
  live_code->code.insert(
      {record.start, record.size, added.kept, user_data, static_cast<uint32_t>(record.kind)});
  return tell_all([&](CodeListener& each) { return each.on_added(added); });
}

jitscope_status CodeEvents::move(const format::CodeMoved& move) {
  live_code->code.prefetch_at(move.to);
  const auto source = live_code->code.last_overlap(move.from, 1);
  KeptCode* code =
      source && source->start == move.from && source->size == move.size ? code_of(*source) : nullptr;
  // Listeners come first: diverted returns must follow the code even if the map runs out of memory.
  const jitscope_status status = tell_all([&](CodeListener& each) { return each.on_moved(move, code); });
  live_code->frame_rules.move(move.from, move.to, move.size);
  if (code != nullptr) live_code->code.erase(*source);
  if (code == nullptr) evict(move.from, move.size);
  evict(move.to, move.size);
  if (code != nullptr) live_code->code.insert({move.to, move.size, code, source->user_data, source->kind});
  return code == nullptr && live_code->is_kept ? JITSCOPE_NOT_FOUND : status;
}

jitscope_status CodeEvents::remove(const format::CodeRemoved& range) {
  evict(range.start, range.size);
  live_code->frame_rules.remove(range.start, range.size);
  return tell_all([&](CodeListener& each) { return each.on_removed(range); });
}

void CodeEvents::create_chunk(Address start, uint64_t size) {
  while (const auto old = live_code->chunks.last_overlap(start, size)) destroy_chunk(old->start);
  live_code->chunks.insert({start, size});
}

jitscope_status CodeEvents::destroy_chunk(Address start) {
  const auto chunk = live_code->chunks.last_overlap(start, 1);
  if (!chunk || chunk->start != start) return JITSCOPE_NOT_FOUND;
  live_code->chunks.erase(*chunk);
  return remove({now(), chunk->start, chunk->size});
}

bool CodeEvents::is_in_one_chunk(Address start, uint64_t size) const {
  const auto chunk = live_code->chunks.last_overlap(start, 1);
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
  live_code->code.forget_readers();
  live_code->chunks.forget_readers();
  live_code->frame_rules.forget_readers();
  std::erase_if(state->listeners, [](const Listener& entry) { return !entry.how.survives_fork; });
  settle_demand();
}

void CodeEvents::settle_demand() {
  bool keeps = state->host_keeps_code;
  for (const Listener& entry : state->listeners) keeps = keeps || entry.how.keeps_code;
  wanted = keeps || !state->listeners.empty();
  live_code->is_kept = keeps;
  if (!keeps) live_code->code.clear();  // It would go stale.
  if (!wanted) live_code->frame_rules.clear();
}

}  // namespace jitscope::capture
