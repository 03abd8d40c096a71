#include "interop/viewers/firefox_memory.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <map>

namespace jitscope::interop {
namespace {

using namespace analysis;

struct Change {
  Nanos time;
  int64_t bytes;
  const Allocation* object;
};

void add_changes(const Allocation& object, std::vector<Change>& changes) {
  if (!object.is_followed) return;
  changes.push_back({object.time, std::llround(object.bytes()), &object});
  if (!object.is_alive()) changes.push_back({object.died, -std::llround(object.bytes()), &object});
}

void sort_by_time(std::vector<Change>& changes) {
  std::stable_sort(changes.begin(), changes.end(),
                   [](const Change& a, const Change& b) { return a.time < b.time; });
}

}  // namespace

void write_allocation_tables(const Profile& profile, std::span<const Allocation* const> objects,
                             const std::function<uint32_t(StackId)>& stack_index, JsonWriter& json) {
  if (objects.empty()) return;
  json.object("jsAllocations", [&] {
    constexpr std::array kCoarseNames = {"Object", "String", "Script", "Other"};
    const auto type = [&](const Allocation* object) -> const ObjectType& {
      return profile.types[object->type];
    };
    json.field("length", objects.size());
    json.field("weightType", "bytes");
    json.values("time", objects, [](const Allocation* object) { return milliseconds(object->time); });
    json.values("weight", objects, [](const Allocation* object) { return std::llround(object->bytes()); });
    json.values("stack", objects, [&](const Allocation* object) { return stack_index(object->stack); });
    json.values("className", objects, [&](const Allocation* object) { return type(object).name; });
    json.values("typeName", objects, [&](const Allocation* object) { return type(object).type_name; });
    json.values("coarseType", objects, [&](const Allocation* object) {
      return kCoarseNames[static_cast<size_t>(type(object).coarse)];
    });
    json.values("inNursery", objects, [](const Allocation* object) { return object->space == Space::young; });
  });

  std::vector<Change> changes;
  for (const Allocation* object : objects) add_changes(*object, changes);
  if (changes.empty()) return;
  sort_by_time(changes);
  json.object("nativeAllocations", [&] {
    json.field("length", changes.size());
    json.field("weightType", "bytes");
    json.values("time", changes, [](const Change& change) { return milliseconds(change.time); });
    json.values("weight", changes, [](const Change& change) { return change.bytes; });
    json.values("stack", changes, [&](const Change& change) { return stack_index(change.object->stack); });
    json.values("memoryAddress", changes, [](const Change& change) { return change.object->id; });
    json.values("threadId", changes,
                [&](const Change& change) { return profile.threads[change.object->thread].tid; });
  });
}

void write_memory_counters(const Profile& profile, std::span<const ThreadId> threads, JsonWriter& json) {
  struct Step {
    int64_t bytes = 0;
    uint64_t events = 0;
  };
  constexpr Nanos kResolution = 1'000'000;
  std::map<ProcessId, std::map<Nanos, Step>> processes;
  std::vector<Change> changes;
  for (const Allocation& object : profile.allocations) add_changes(object, changes);
  for (const Change& change : changes) {
    auto& steps = processes[profile.threads[change.object->thread].process];
    steps.try_emplace(0);  // The viewer ignores the first step.
    Step& step = steps[(change.time / kResolution + 1) * kResolution];
    step.bytes += change.bytes;
    ++step.events;
  }
  if (processes.empty()) return;

  json.objects("counters", processes, [&](const auto& entry) {
    const auto& steps = entry.second;
    const auto is_its_thread = [&](ThreadId id) { return profile.threads[id].process == entry.first; };
    json.field("name", "Managed heap");
    json.field("category", "Memory");
    json.field("description", "Estimated bytes of objects that are not freed yet");
    json.field("pid", std::to_string(profile.processes[entry.first].identity.pid));
    json.field("mainThreadIndex",
               std::find_if(threads.begin(), threads.end(), is_its_thread) - threads.begin());
    json.object("samples", [&] {
      json.field("length", steps.size());
      json.values("time", steps, [](const auto& step) { return milliseconds(step.first); });
      json.values("count", steps, [](const auto& step) { return step.second.bytes; });
      json.values("number", steps, [](const auto& step) { return step.second.events; });
    });
  });
}

}  // namespace jitscope::interop
