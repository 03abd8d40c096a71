#include "heap.h"

#include <algorithm>
#include <utility>

namespace tiny {
namespace {

constexpr Value kFirst = Value{1} << 62;
constexpr size_t kLeastRoom = 16384;  // In words.
constexpr int64_t kMaxLength = 1 << 24;

}  // namespace

bool Heap::is_object(Value value) const {
  return value >= kFirst && static_cast<size_t>(value - kFirst) < words_.size() &&
         starts_object_[value - kFirst];
}

Value* Heap::words_of(Value object) {
  if (!is_object(object)) throw std::runtime_error(std::to_string(object) + " is not an object");
  return &words_[object - kFirst];
}

Value& Heap::field(Value object, int64_t index) {
  Value* words = words_of(object);
  if (index < 0 || index >= words[kLength])
    throw std::runtime_error("the object has no field " + std::to_string(index));
  return words[kHeaderSize + index];
}

std::vector<uint64_t> Heap::names(const Value* first, const Value* end) const {
  std::vector<uint64_t> result(end - first);
  std::transform(first, end, result.begin(), [&](Value value) { return name(value); });
  return result;
}

Value Heap::create(int64_t length, bool is_weak, const Stack& stack) {
  if (length < 0 || length > kMaxLength)
    throw std::runtime_error("an object cannot have " + std::to_string(length) + " fields");
  if (words_.size() > limit_ + kLeastRoom) collect(stack, "the heap is full");
  const Value object = kFirst + static_cast<Value>(words_.size());
  words_.resize(words_.size() + kHeaderSize + length);
  starts_object_.resize(words_.size());
  starts_object_[object - kFirst] = true;
  Value* words = words_of(object);
  words[kId] = static_cast<Value>(profiler_.born(object, 8 * (kHeaderSize + length), is_weak, stack));
  words[kLength] = length;
  words[kIsWeak] = is_weak ? 1 : 0;
  if (profiler_.is_tracing()) HeapProfiler::held(names(stack.arguments(), stack.end));
  if (profiler_.wants_mark()) {
    std::vector<uint64_t> live = {name(object)};
    for (const auto& entry : mark(stack)) live.push_back(entry.first);
    jitscope_trace_marked(live.data(), live.size());
  }
  return object;
}

Value Heap::allocate(int64_t length, const Stack& stack) { return create(length, false, stack); }

Value Heap::allocate_weak(const Stack& stack) {
  const Value weak = create(2, true, stack);  // It may move the two.
  const Value key = field(weak, 0) = stack.argument(1);
  const Value value = field(weak, 1) = stack.argument(0);
  words_of(key);
  if (is_object(value)) jitscope_trace_ephemeron(weak, 0, key, value);
  return weak;
}

Value Heap::get(Value object, int64_t index, const Stack& stack) {
  const Value value = field(object, index);
  if (words_of(object)[kIsWeak] != 0 && is_object(value) && profiler_.is_tracing()) {
    std::vector<uint64_t> held = names(stack.arguments(), stack.end);
    jitscope_trace_revived(&held.emplace_back(value), 1);
    HeapProfiler::held(held);
  }
  return value;
}

void Heap::set(Value object, int64_t index, Value value) {
  if (words_of(object)[kIsWeak] != 0) throw std::runtime_error("a weak object cannot be changed");
  jitscope_trace_store(object, index, name(std::exchange(field(object, index), value)), name(value));
}

void Heap::copy(Value from, Value to) {
  const Value* source = words_of(from);
  Value* target = words_of(to);
  if (source[kIsWeak] != 0 || target[kIsWeak] != 0)
    throw std::runtime_error("a weak object cannot be copied");
  const int64_t end = kHeaderSize + std::min(source[kLength], target[kLength]);
  if (profiler_.is_tracing()) {
    jitscope_trace_copy(to, 0, names(target + kHeaderSize, target + end).data(),
                        names(source + kHeaderSize, source + end).data(), end - kHeaderSize);
  }
  if (from != to) std::copy(source + kHeaderSize, source + end, target + kHeaderSize);
}

Value Heap::keep(Value value) {
  jitscope_trace_root(name(kept_), name(value));
  return std::exchange(kept_, value);
}

std::map<Value, Value> Heap::mark(const Stack& stack) {
  std::map<Value, Value> live;
  std::multimap<Value, Value> waiting;  // Weak values, by their keys.
  std::vector<Value> work(stack.arguments(), stack.end);
  for (work.push_back(kept_); !work.empty();) {
    const Value object = work.back();
    work.pop_back();
    if (!is_object(object) || !live.emplace(object, 0).second) continue;
    const Value* words = words_of(object);
    const Value* fields = words + kHeaderSize;
    if (words[kIsWeak] == 0) {
      work.insert(work.end(), fields, fields + words[kLength]);
    } else if (live.count(fields[0]) != 0) {
      work.push_back(fields[1]);
    } else {
      waiting.emplace(fields[0], fields[1]);
    }
    for (auto [entry, end] = waiting.equal_range(object); entry != end; ++entry)
      work.push_back(entry->second);
  }
  Value place = kFirst;
  for (auto& [object, to] : live) to = std::exchange(place, place + (next(object) - object));
  return live;
}

void Heap::collect(const Stack& stack, const char* reason) {
  const jitscope::Collection collection("objects", reason);
  const std::map<Value, Value> live = mark(stack);
  const auto forward = [&](Value value) { return is_object(value) ? live.at(value) : value; };
  std::vector<Value> words;
  std::vector<bool> starts_object;
  jitscope_trace_collection_begin();
  for (Value object = kFirst; is_object(object); object = next(object)) {
    Value* own = words_of(object);
    if (live.count(object) == 0) {
      HeapProfiler::freed(object, own[kId]);
      continue;
    }
    if (own[kIsWeak] != 0 && is_object(field(object, 0)) && live.count(field(object, 0)) == 0) {
      field(object, 0) = field(object, 1) = 0;
      jitscope_trace_weak_cleared(object, 0);
    }
    if (live.at(object) != object) HeapProfiler::moved(object, live.at(object), own[kId]);
    starts_object.push_back(true);
    words.insert(words.end(), own, own + kHeaderSize);
    std::transform(own + kHeaderSize, own + kHeaderSize + own[kLength], std::back_inserter(words), forward);
    starts_object.resize(words.size());
  }
  jitscope_trace_collection_end();
  jitscope_heap_collected(0, 1);
  std::transform(stack.arguments(), stack.end, stack.arguments(), forward);
  kept_ = forward(kept_);
  words_ = std::move(words);
  starts_object_ = std::move(starts_object);
  limit_ = 2 * words_.size();
}

void Heap::describe_at_exit() {
  if (jitscope_wants_snapshot_at_exit() == 0) return;
  HeapProfiler::Snapshot snapshot(name(kept_));
  for (Value object = kFirst; is_object(object); object = next(object)) {
    const Value* words = words_of(object);
    snapshot.add(object, 8 * (next(object) - object), words[kIsWeak] != 0,
                 names(words + kHeaderSize, words + kHeaderSize + words[kLength]));
  }
}

}  // namespace tiny
