#include "analysis/exact_lifetimes/trace_replay.h"

#include <fmt/core.h>

namespace jitscope::analysis {

void TraceReplay::add(ProcessId process, const format::TraceBegin& record) {
  processes_.try_emplace(process,
                         State{Merlin({.process = process, .error_bound = record.error_bound},
                                      [this, process](const Life& life) { pass_on(process, life); })});
}

void TraceReplay::add(ProcessId process, uint64_t id, const Merlin::Birth& birth) {
  State& state = processes_.at(process);
  if (!state.is_broken && !state.engine.summary().has_end) state.waiting[id] = birth;
}

void TraceReplay::add(ProcessId process, const format::TraceEvents& record) {
  if (!takes(process)) return;
  State& state = processes_.at(process);
  const TraceSummary& summary = state.engine.summary();
  if (record.position != summary.events) state.is_broken = true;
  format::TraceCodec codec;
  events_.clear();
  for (format::Decoder decoder(record.events); !decoder.done() && !state.is_broken;) {
    const format::TraceEvent event = codec.read(decoder);
    state.is_broken = !decoder.ok();
    if (!state.is_broken) events_.push_back(event);
  }
  for (const format::TraceEvent& event : events_) state.engine.expect(event);
  for (const format::TraceEvent& event : events_) {
    const bool is_birth = event.kind == format::TraceKind::born;
    state.engine.apply(event, is_birth ? birth_of(state, event.operands[2]) : Merlin::Birth());
    if (is_birth) sink_->on_allocation(process, summary.last);
  }
}

void TraceReplay::add(ProcessId process, const format::ObjectEvents& record, Nanos time) {
  if (!takes(process) || record.event != format::ObjectEvent::moved_outside_nursery) return;
  const State& state = processes_.at(process);
  if (state.is_broken || state.engine.summary().has_end) return;
  uint64_t id = 0;
  for (format::Decoder decoder(record.ids); !decoder.done();)
    promotions_[process].try_emplace(id += unzigzag(decoder.integer()), time);
}

void TraceReplay::pass_on(ProcessId process, Life life) {
  NumberMap<Nanos>& promotions = promotions_[process];
  if (const auto found = promotions.find(life.id); found != promotions.end()) {
    if (life.is_young) life.promoted = found->second;
    promotions.erase(life.id);
  }
  sink_->on_life(profile_, life);
}

void TraceReplay::retype(ProcessId process, uint64_t id, uint32_t type,
                         const std::function<StackId(StackId)>& cut) {
  State& state = processes_.at(process);
  if (const auto found = state.waiting.find(id); found != state.waiting.end()) {
    found.value().type = type;
    found.value().stack = cut(found->second.stack);
  } else if (Life* life = state.engine.life_of(id)) {
    life->type = type;
    life->born.stack = cut(life->born.stack);
  }
}

Merlin::Birth TraceReplay::birth_of(State& state, uint64_t id) {
  const auto found = state.waiting.find(id);
  if (found == state.waiting.end()) {
    if (!state.unknown) state.unknown = unknown_();
    return *state.unknown;
  }
  const Merlin::Birth birth = found->second;
  state.waiting.erase(id);
  return birth;
}

void TraceReplay::finish(ProcessId process) {
  auto ended = processes_.extract(process);
  if (ended.empty()) return;
  Merlin& engine = ended.mapped().engine;
  engine.finish();
  promotions_.erase(process);
  const TraceSummary& trace = profile_.traces.emplace_back(engine.summary());
  if (sink_ == nullptr) return;

  const auto warn = [&](const std::string& text) {
    profile_.warnings.push_back(
        fmt::format("the heap trace of process {} {}", profile_.processes[process].identity.pid, text));
  };
  if (!trace.has_end) {
    warn(fmt::format("breaks off after {} allocations; what was reachable then counts as alive",
                     trace.last.clock));
  }
  for (const Inconsistency& found : trace.first_inconsistencies)
    warn(fmt::format("is inconsistent at event {}: {}", found.position, found.what));
  if (trace.inconsistencies > trace.first_inconsistencies.size())
    warn(fmt::format("has {} inconsistencies in all", trace.inconsistencies));
  if (trace.unsure_revivals > 0) {
    warn(
        fmt::format("revives objects too often to follow ephemerons through {} of those; their values may "
                    "be shown to live too long",
                    trace.unsure_revivals));
  }
}

void TraceReplay::finish() {
  while (!processes_.empty()) finish(processes_.begin()->first);
}

}  // namespace jitscope::analysis
