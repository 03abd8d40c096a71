#include "analysis/load/allocation_replay.h"

#include <algorithm>
#include <array>

#include "analysis/model/text.h"
#include "analysis/objects/native_stacks.h"

namespace jitscope::analysis {

using format::AllocationHead;
using format::ObjectEvent;

namespace {

// As in "Order", "new Order" or "new _Order.empty".
bool is_constructor(std::string_view function, std::string_view type) {
  if (!function.starts_with("new ")) return function == type;
  function.remove_prefix(std::min(function.find_first_not_of('_', 4), function.size()));
  return function.substr(0, function.find('.')) == type;
}

// A class's name, rather than a method's or a plain function's.
bool may_be_constructor(std::string_view function) {
  return !function.empty() && function[0] >= 'A' && function[0] <= 'Z' &&
         function.find('.') == std::string_view::npos;
}

// To its user, Node's Buffer is as built in as an array. So is what Node does to fill one.
bool works_for_caller(std::string_view file, std::string_view type) {
  return file == "node:buffer" || file == "node:internal/buffer" ||
         (type == "ArrayBuffer contents" && file.starts_with("node:"));
}

}  // namespace

uint32_t AllocationReplay::heap_of(ProcessId process, uint32_t number) {
  const auto [entry, is_new] = processes_[process].heaps.try_emplace(number, profile_.heaps.size());
  if (is_new) profile_.heaps.push_back({process});
  return entry->second;
}

uint32_t AllocationReplay::type_of(std::string_view encoded) {
  if (const auto known = types_.find(encoded); known != types_.end()) return known->second;
  format::ObjectType given;
  if (!format::decode_record(encoded, given)) given = {};
  ObjectType type{"", valid_utf8(given.class_name), valid_utf8(given.descriptive_name),
                  valid_utf8(given.type_name), std::min(given.coarse, format::CoarseType::other)};
  constexpr std::array kNameless = {"(object)", "(string)", "(script)", "(unknown)"};
  type.name = !type.class_name.empty()         ? type.class_name
              : !type.descriptive_name.empty() ? type.descriptive_name
              : !type.type_name.empty()        ? type.type_name
                                               : kNameless[static_cast<size_t>(type.coarse)];
  return types_[std::string(encoded)] = profile_.types.intern(type);
}

void AllocationReplay::add(const format::Allocation& record, Nanos time, ThreadId thread, StackId stack,
                           bool is_carried) {
  const ProcessId process = profile_.threads[thread].process;
  const auto has = [&](uint32_t flag) { return (record.head.flags & flag) != 0; };
  const uint32_t heap = has(AllocationHead::kNative) ? 0 : heap_of(process, record.head.heap);
  processes_[process].live[record.head.id] = profile_.allocations.size();
  profile_.allocations.push_back({.id = record.head.id,
                                  .time = time,
                                  .size = record.site.head.weight,
                                  .stack = stack,
                                  .thread = thread,
                                  .type = type_of(record.type),
                                  .heap = heap,
                                  .probability = format::unpack_probability(record.head.probability),
                                  .space = has(AllocationHead::kSpaceUnknown) ? Space::unknown
                                           : has(AllocationHead::kInNursery)  ? Space::young
                                                                              : Space::old,
                                  .is_carried = is_carried,
                                  .is_followed = !has(AllocationHead::kNotFollowed),
                                  .is_native = has(AllocationHead::kNative)});
  profile_.allocations.back().first_collection = collections_so_far(profile_.allocations.back());
}

uint32_t AllocationReplay::collections_so_far(const Allocation& object) const {
  return object.is_native ? 0 : static_cast<uint32_t>(profile_.heaps[object.heap].collections.size());
}

void AllocationReplay::change_period(std::optional<size_t>& open, const AllocationPeriod& period,
                                     bool is_on) {
  auto& periods = profile_.allocation_periods;
  if (open) periods[*open].to = period.from;
  open = periods.size();
  periods.push_back(period);
  if (is_on) return;
  periods.back().to = period.from;
  open.reset();
}

void AllocationReplay::add(ProcessId process, const format::AllocationSampling& record, Nanos time) {
  change_period(processes_[process].open_period,
                {process, time, UINT64_MAX, record.interval, format::unpack_probability(record.probability)},
                record.is_on);
}

void AllocationReplay::add(ProcessId process, const format::NativeSampling& record, Nanos time) {
  change_period(processes_[process].open_native_period, {process, time, UINT64_MAX, record.interval, 0, true},
                record.is_on);
}

void AllocationReplay::add(ProcessId process, const format::ObjectTyped& record) {
  const auto& live = processes_[process].live;
  if (const auto found = live.find(record.id); found != live.end())
    profile_.allocations[found->second].type = type_of(record.type);
}

void AllocationReplay::add(ProcessId process, const format::ObjectEvents& record, Nanos time) {
  auto& live = processes_[process].live;
  uint64_t id = 0;
  for (format::Decoder decoder(record.ids); !decoder.done() && !live.empty();) {
    id += unzigzag(decoder.integer());
    const auto found = live.find(id);
    if (found == live.end() || !decoder.ok()) continue;
    Allocation& object = profile_.allocations[found->second];
    if (record.event == ObjectEvent::moved_outside_nursery) {
      object.is_promoted = object.space == Space::young;
    } else if (record.event == ObjectEvent::freed) {
      object.died = std::max(time, object.time);
      object.last_collection = collections_so_far(object);
      live.erase(found);
    } else if (record.event == ObjectEvent::abandoned) {
      object.is_followed = false;
      live.erase(found);
    }
  }
}

void AllocationReplay::add(ProcessId process, const format::MarkingStarted& record, Nanos time) {
  processes_[process].marking_since.try_emplace(record.heap, time);
}

void AllocationReplay::add(ProcessId process, const format::HeapCollected& record, Nanos time) {
  std::vector<Collection>& collections = profile_.heaps[heap_of(process, record.heap)].collections;
  collections.push_back(
      {collections.empty() ? time : std::max(time, collections.back().time), record.is_full});
  if (!record.is_full) return;
  if (const auto marking = processes_[process].marking_since.extract(record.heap))
    collections.back().marking_time = time - std::min(time, marking.mapped());
}

StackId AllocationReplay::owner_of(StackId stack) {
  for (auto id = static_cast<StackId>(owners_.size()); id <= stack; ++id) {
    const StackTable::Node& node = profile_.stacks[id];
    owners_.push_back(profile_.is_managed(node.frame) ? id : StackId{owners_[node.parent]});
  }
  return owners_[stack];
}

// In JavaScript, an object is made inside its constructor, or inside that of a base class.
StackId AllocationReplay::skip_constructors(StackId owner, std::string_view type) const {
  for (StackId at = owner; at != kEmptyStack; at = caller_of(at)) {
    const std::string_view name = profile_.function_of(profile_.stacks[at].frame).name;
    if (is_constructor(name, type)) return caller_of(at) != kEmptyStack ? caller_of(at) : at;
    if (!may_be_constructor(name)) break;
  }
  return owner;
}

StackId AllocationReplay::skip_library(StackId owner, std::string_view type) const {
  for (StackId at = owner; at != kEmptyStack; at = caller_of(at)) {
    if (!works_for_caller(profile_.function_of(profile_.stacks[at].frame).file, type)) return at;
  }
  return owner;
}

StackId AllocationReplay::cut(StackId stack, uint32_t type, bool has_managed_code) {
  if (const StackId owner = owner_of(stack); owner != kEmptyStack) {
    const std::string_view name = profile_.types[type].name;
    return skip_library(skip_constructors(owner, name), name);
  }
  if (!has_managed_code) return stack;
  if (!runtime_)
    runtime_ = profile_.frames.intern(
        {profile_.functions.intern({.name = "[runtime]", .kind = FunctionKind::runtime})});
  return profile_.stacks.push(stack, *runtime_);
}

void AllocationReplay::cut_stacks() {
  std::vector<bool> has_managed_code(profile_.processes.size());
  for (const Allocation& object : profile_.allocations) {
    if (!object.is_native && owner_of(object.stack) != kEmptyStack)
      has_managed_code[profile_.threads[object.thread].process] = true;
  }
  for (Allocation& object : profile_.allocations) {
    if (!object.is_native)
      object.stack =
          cut(object.stack, object.type, has_managed_code[profile_.threads[object.thread].process]);
  }
  prepare_native_blocks(profile_);
}

void AllocationReplay::finish() {
  if (!profile_.allocations.empty()) cut_stacks();
  const auto is_carried = [](const Allocation& object) { return object.is_carried; };
  std::copy_if(profile_.allocations.begin(), profile_.allocations.end(), std::back_inserter(profile_.carried),
               is_carried);
  std::erase_if(profile_.allocations, is_carried);
  for (AllocationPeriod& period : profile_.allocation_periods)
    period.to = std::max(period.from, std::min(period.to, profile_.end_of_process(period.process)));
}

}  // namespace jitscope::analysis
