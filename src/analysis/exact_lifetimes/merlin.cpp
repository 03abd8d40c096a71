#include "analysis/exact_lifetimes/merlin.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/error.h"

namespace jitscope::analysis {
namespace {

using format::TraceKind;

constexpr size_t kListedInconsistencies = 10;
constexpr uint32_t kMaxIndex = INT32_MAX;
constexpr uint64_t kMaxBytes = uint64_t{1} << 62;  // In all, so that no sum of sizes wraps around.

}  // namespace

Merlin::Merlin(TraceSummary summary, Sink sink, size_t shortest_log)
    : summary_(std::move(summary)),
      sink_(std::move(sink)),
      shortest_log_(shortest_log),
      nodes_(1),
      details_(1) {
  begin_period();
}

void Merlin::apply(const format::TraceEvent& event, const Birth& birth) {
  // What a stack holds is stamped after a birth, and an ephemeron must meet all of that in one pass.
  const size_t longest_log = shortest_log_ + 2 * pass_cost_;
  if (log_.size() > (event.kind == TraceKind::born ? longest_log : 2 * longest_log + used_.size()))
    run_pass(false);
  ++summary_.events;
  const auto& [a, b, c, d] = event.operands;
  switch (event.kind) {
    case TraceKind::born: born(a, b, c, birth); break;
    case TraceKind::adopted: stamp(add_object(a)); break;
    case TraceKind::store: store(a, b, c, d); break;
    case TraceKind::root: change_root(a, b); break;
    case TraceKind::held: stamp(find(a, "a root holds an unknown object").index); break;
    case TraceKind::revived: revive(a, b != 0); break;
    case TraceKind::ephemeron: set_ephemeron(a, b, c, d); break;
    case TraceKind::weak_cleared: set_ephemeron(a, b, 0, 0); break;
    case TraceKind::collection_begin:
      if (std::exchange(is_collecting_, true)) report(summary_.events, "a collection begins in another", 0);
      apply_moves();
      break;
    case TraceKind::moved: move(a, b); break;
    case TraceKind::freed:
      free(find_object(a, "a death of an object that is unknown or dead already"));
      break;
    case TraceKind::collection_end:
      if (!std::exchange(is_collecting_, false))
        report(summary_.events, "a collection ends that never began", 0);
      apply_moves();
      break;
    case TraceKind::marked: note_mark(a); break;
    case TraceKind::mark_end: end_mark(); break;
    case TraceKind::end: summary_.has_end = true; break;
    default: report(summary_.events, "an event of an unknown kind", 0);
  }
}

void Merlin::expect(const format::TraceEvent& event) const {
  const auto found = by_key_.find(event.operands[0]);
  if (found == by_key_.end()) return;
  __builtin_prefetch(&nodes_[found->second.index]);
  if (event.kind == TraceKind::freed) __builtin_prefetch(&details_[found->second.index].freed);
}

Life* Merlin::life_of(uint64_t id) {
  if (!by_id_) {
    by_id_.emplace();
    for (const uint32_t index : used_) (*by_id_)[details_[index].life.id] = index;
  }
  const auto found = by_id_->find(id);
  return found != by_id_->end() ? &details_[found->second].life : nullptr;
}

void Merlin::finish() { run_pass(true); }

// ---- Events ----

uint32_t Merlin::add_object(uint64_t key) {
  if (unused_.empty()) {
    if (nodes_.size() > kMaxIndex) throw Error("the heap trace holds more than 2^31 objects at once");
    unused_.push_back(static_cast<uint32_t>(nodes_.size()));
    nodes_.emplace_back();
    details_.emplace_back();
  }
  const uint32_t index = used_.emplace_back(unused_.back());
  unused_.pop_back();
  claim(key, {index, nodes_[index].generation}, "a birth in the place of an object that was not freed");
  details_[index] = {{.last = summary_.last}};
  return index;
}

void Merlin::born(uint64_t key, uint64_t size, uint64_t id, const Birth& birth) {
  for (; !just_dead_.empty(); just_dead_.pop_back())
    details_[just_dead_.back()].dead_since = std::max(summary_.last.time, birth.time);
  const uint32_t index = add_object(key);
  if (by_id_) (*by_id_)[id] = index;
  AllocationPoint& now = summary_.last;
  if (size > kMaxBytes - now.bytes) {
    report(summary_.events, "a birth of an object that is larger than any memory", key);
    size = 0;
  }
  now = {now.clock + 1, now.bytes + size, std::max(now.time, birth.time), birth.stack, birth.thread};
  details_[index] = {{.id = id,
                      .size = size,
                      .type = birth.type,
                      .heap = birth.heap,
                      .is_young = birth.is_young,
                      .born = now,
                      .last = now}};
  begin_period();
  stamp(index);
}

void Merlin::store(uint64_t key, uint64_t slot, uint64_t old_key, uint64_t new_key) {
  const ObjectRef object = find_object(key, "a store into an unknown object");
  if (!object) return;
  const ObjectRef value = find(new_key, "a store of an unknown object");
  const ObjectRef old = std::exchange(nodes_[object.index].slots[slot], value);
  if (old && !exists(old)) return;
  if (nodes_[old.index].key != old_key)
    report(summary_.events, "a store whose old value was not in the slot", old_key);
  stamp(old.index);
}

void Merlin::change_root(uint64_t old_key, uint64_t new_key) {
  if (const ObjectRef gained = find(new_key, "a root takes an unknown object")) ++nodes_[gained.index].roots;
  const ObjectRef lost = find(old_key, "a root drops an unknown object");
  if (!lost) return;
  if (nodes_[lost.index].roots > 0) {
    --nodes_[lost.index].roots;
  } else {
    report(summary_.events, "a root drops an object that no root had", old_key);
  }
  stamp(lost.index);
}

// A later stamp simply wins, except for ephemerons: a table and a key that were reachable at different times
// never held the value. So a pass first settles all that has happened, while the work of such passes stays in
// proportion to the trace.
void Merlin::revive(uint64_t key, bool is_only_regained) {
  constexpr uint64_t kFreeWork = 20'000'000;
  constexpr uint64_t kWorkPerEvent = 4;
  const ObjectRef object = find_object(key, "an unknown object is revived");
  forgive_misses(object);
  if (!object || is_only_regained || ephemerons_.empty() || log_.empty()) return;
  if (revival_work_ > kFreeWork + kWorkPerEvent * summary_.events) return void(++summary_.unsure_revivals);
  run_pass(false);
  revival_work_ += pass_cost_;
}

void Merlin::set_ephemeron(uint64_t table_key, uint64_t slot, uint64_t key, uint64_t value) {
  const ObjectRef table = find_object(table_key, "a weak reference changes in an unknown object");
  if (!table) return;
  if (const auto closed = ephemerons_.close(table, slot)) log_.push_back({*closed & kMaxIndex, 1});
  const ObjectRef key_object = find(key, "an ephemeron has an unknown key");
  const ObjectRef value_object = find(value, "an ephemeron has an unknown value");
  if (key_object && value_object) ephemerons_.open(table, slot, key_object, value_object);
}

void Merlin::move(uint64_t from, uint64_t to) {
  if (const ObjectRef object = find_object(from, "a move of an unknown object"))
    moves_.emplace_back(object, to);
  if (!is_collecting_) apply_moves();
}

// One object may move to where another was, so all leave before any arrives.
void Merlin::apply_moves() {
  std::erase_if(moves_, [&](const auto& move) {
    const Node& node = nodes_[move.first.index];
    if (!exists(move.first) || node.is_freed) {
      report(summary_.events, "an object was both moved and freed, on its way to", move.second);
      return true;
    }
    if (by_key_.erase(node.key) > 0) return false;
    report(summary_.events, "an object moved twice in one collection", node.key);
    return true;
  });
  for (const auto& [object, to] : moves_)
    claim(to, object, "a move to the place of an object that was not freed");
  moves_.clear();
}

void Merlin::free(ObjectRef object) {
  if (!object) return;
  by_key_.erase(nodes_[object.index].key);
  nodes_[object.index].is_freed = true;
  Details& details = details_[object.index];
  details.freed = summary_.last;
  details.freed_position = summary_.events;
  details.life.freed = summary_.last.clock;
}

void Merlin::note_mark(uint64_t key) {
  Details& details = details_[find(key, "a mark reaches an unknown object").index];
  details.marked = summary_.last.clock;
  details.missed = 0;
}

void Merlin::end_mark() {
  ++summary_.verification.marks;
  for (const uint32_t index : used_) {
    Details& details = details_[index];
    if (details.marked != summary_.last.clock && details.missed == 0 && details.life.freed == Life::kNever)
      details.missed = summary_.last.clock;
  }
}

// The marks were right to miss what has been revived since.
void Merlin::forgive_misses(ObjectRef revived) {
  const auto visit = [&](ObjectRef object) {
    if (object && exists(object) && std::exchange(details_[object.index].missed, 0) != 0)
      reached_.push_back(object.index);
  };
  for (visit(revived); !reached_.empty();) {
    const uint32_t index = reached_.back();
    reached_.pop_back();
    nodes_[index].slots.for_each(visit);
  }
}

ObjectRef Merlin::find(uint64_t key, const char* what) {
  return key != 0 ? find_object(key, what) : ObjectRef();
}

ObjectRef Merlin::find_object(uint64_t key, const char* what) {
  const auto found = by_key_.find(key);
  if (found != by_key_.end()) return found->second;
  report(summary_.events, what, key);
  return {};
}

void Merlin::claim(uint64_t key, ObjectRef object, const char* what) {
  if (const auto [entry, is_new] = by_key_.try_emplace(key, object); !is_new) {
    report(summary_.events, what, key);
    free(entry->second);
    by_key_[key] = object;
  }
  nodes_[object.index].key = key;
}

void Merlin::report(uint64_t position, const char* what, uint64_t key) {
  if (++summary_.inconsistencies > kListedInconsistencies) return;
  summary_.first_inconsistencies.push_back(
      {position, key != 0 ? fmt::format("{} ({:#x})", what, key) : what});
}

// ---- Stamps and passes ----

void Merlin::stamp(uint32_t index) {
  if (index != 0 && std::exchange(nodes_[index].stamped, period_) != period_)
    log_.push_back({index & kMaxIndex, 0});
}

void Merlin::begin_period() {
  ++period_;
  periods_.push_back({summary_.last, log_.size()});
}

void Merlin::run_pass(bool is_final) {
  ++pass_;
  ephemerons_.begin_pass([&](uint32_t index) { nodes_[index].is_watched = true; });
  for (const uint32_t index : used_) {
    if (nodes_[index].roots > 0) reach({index, nodes_[index].generation});
  }
  spread(summary_.last, is_final ? Reached::at_exit : Reached::now);
  AllocationPoint later = summary_.last;
  for (Nanos next_time = Life::kNever; !periods_.empty(); periods_.pop_back()) {
    if (periods_.back().at.clock < later.clock) next_time = std::exchange(later, periods_.back().at).time;
    for (; log_.size() > periods_.back().first_stamp; log_.pop_back()) {
      const uint32_t index = log_.back().index;
      if (log_.back().is_ephemeron != 0) {
        ephemerons_.meet_entry(index, [&](ObjectRef value) { reach(value); });
      } else {
        reach({index, nodes_[index].generation});
      }
    }
    spread(periods_.back().at, Reached::earlier, next_time);
  }

  pass_cost_ = ephemerons_.size();
  std::erase_if(used_, [&](uint32_t index) {
    Node& node = nodes_[index];
    node.is_watched = false;
    if (node.is_freed || is_final) {
      retire(index);
      return true;
    }
    pass_cost_ += 1 + node.slots.size() / 8;
    return false;
  });
  sort_indexes();
  ephemerons_.end_pass([&](ObjectRef object) { return exists(object); });
  begin_period();
}

// Objects that are born together mostly die together, so they should be neighbours in memory.
void Merlin::sort_indexes() {
  std::vector<uint8_t> is_used(nodes_.size());
  for (const uint32_t index : used_) is_used[index] = 1;
  used_.clear();
  unused_.clear();
  for (uint32_t index = 1; index < is_used.size(); ++index)
    (is_used[index] != 0 ? used_ : unused_).push_back(index);
  std::reverse(unused_.begin(), unused_.end());
  pass_cost_ += unused_.size() / 16;
}

void Merlin::reach(ObjectRef object) {
  if (object && exists(object) && std::exchange(nodes_[object.index].pass, pass_) != pass_)
    reached_.push_back(object.index);
}

// What is reachable now will get a later time, unless the trace is wrong and frees it.
void Merlin::spread(const AllocationPoint& at, Reached when, Nanos next_time) {
  bool is_dated = when != Reached::now;
  const auto visit = [&](ObjectRef target) { reach(target); };
  while (!reached_.empty()) {
    const uint32_t index = reached_.back();
    reached_.pop_back();
    const Node& node = nodes_[index];
    is_dated = is_dated || node.is_freed;
    if (is_dated) {
      details_[index].life.last = at;
      details_[index].life.is_alive = when == Reached::at_exit;
      details_[index].dead_since = next_time;
      if (when == Reached::earlier && next_time == Life::kNever) just_dead_.push_back(index);
    }
    node.slots.for_each(visit);
    if (node.is_watched) ephemerons_.meet_object(index, visit);
  }
}

void Merlin::retire(uint32_t index) {
  Node& node = nodes_[index];
  Details& details = details_[index];
  Life& life = details.life;
  if (node.is_freed && (life.last.clock > life.freed || life.is_alive)) {
    report(details.freed_position, "a death of an object that is still reachable", node.key);
    life.last = details.freed;
    life.is_alive = false;
  }
  const Nanos held_until = node.is_freed ? details.freed.time : summary_.last.time;
  life.held = held_until - std::min(held_until, details.dead_since);
  const bool is_adopted = life.born.clock == 0;
  if (!is_adopted && (details.marked != 0 || details.missed != 0)) {
    Verification& result = summary_.verification;
    ++result.checked;
    if (details.marked > life.last.clock && details.marked - life.last.clock > summary_.error_bound)
      ++result.early;
    if (details.missed != 0 && life.last.clock >= details.missed &&
        life.last.clock - details.missed >= summary_.error_bound)
      ++result.late;
  }
  if (!is_adopted) sink_(life);
  if (by_id_) by_id_->erase(life.id);
  node.slots.clear();
  node.roots = 0;
  node.is_freed = false;
  ++node.generation;
}

}  // namespace jitscope::analysis
