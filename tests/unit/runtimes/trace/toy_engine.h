#pragma once

// An engine with tagged words and a copying collector, which tells the heap tracer of no store. It finds the
// right lifetimes by marking a model of its heap at every allocation.

#include <sys/mman.h>

#include <algorithm>
#include <array>
#include <vector>

#include "common/trace/heap_tracer.h"
#include "support/random.h"

namespace jitscope::testing {

class ToyEngine final : runtimes::TracedEngine {
 public:
  // Objects are numbered from 1, and 0 is null.
  struct Object {
    enum class Kind : uint8_t { array, table, outside } kind = Kind::array;
    std::vector<size_t> slots;
    uint64_t* words =
        nullptr;  // A header, and then the slots unless they are outside. Null once it is freed.
    runtimes::ObjectId id = 0;
    bool is_young = true;
    uint64_t born = 0;  // 0 if it is older than the trace.
    uint64_t last = 0;  // The last allocation at which it was reachable.

    size_t length() const { return kind == Kind::outside ? 0 : slots.size(); }
    uint64_t address() const { return reinterpret_cast<uint64_t>(words); }
    uint64_t size() const { return 8 * (1 + length()); }
  };

  ToyEngine(uint64_t seed, uint32_t heap)
      : random_(seed), tracer_(*this, {.every = 1, .verify = 1}, {.mask = 1, .bits = 1}, heap) {
    for (size_t& root : roots_) {
      root = add_object();
      objects_[root].id = tracer_.adopt(describe(objects_[root]));
      initialise(root);
    }
  }

  ~ToyEngine() override {
    tracer_.open_heap();
    munmap(arena_, kArenaSize);
  }

  void step() {
    const size_t holder = pick();
    Object& object = objects_[holder];
    if (random_.one_in(4)) {
      allocate();
    } else if (random_.one_in(400)) {
      collect(random_.one_in(3));
    } else if (holder == 0 || random_.one_in(12)) {
      roots_[random_.below(roots_.size())] = pick();
    } else if (object.kind == Object::Kind::array && object.slots.size() > 1 && random_.one_in(20)) {
      trim(object);
    } else {
      store(holder, pick());
    }
  }

  // Returns the objects, with `last` past the clock for those that are alive.
  const std::vector<Object>& finish() {
    tracer_.find_changes();
    note_reachable(clock_ + 1);
    return objects_;
  }

  uint64_t clock() const { return clock_; }

 private:
  static constexpr size_t kArenaSize = size_t{256} << 20;

  uint64_t word_for(size_t number) { return number != 0 ? objects_[number].address() + 1 : 0; }

  // An object that the program can get at.
  size_t pick() {
    size_t number = roots_[random_.below(roots_.size())];
    while (number != 0 && objects_[number].kind != Object::Kind::table && !random_.one_in(4)) {
      const std::vector<size_t>& slots = objects_[number].slots;
      const size_t next = slots[random_.below(slots.size())];
      if (next == 0) break;
      number = next;
    }
    return random_.one_in(10) ? 0 : number;
  }

  size_t add_object() {
    Object& object = objects_.emplace_back();
    object.kind = random_.one_in(8)   ? Object::Kind::table
                  : random_.one_in(8) ? Object::Kind::outside
                                      : object.kind;
    object.slots.resize(2 * (1 + random_.below(random_.one_in(200) ? 600 : 3)));
    object.words = std::exchange(top_, top_ + 1 + object.length());
    return objects_.size() - 1;
  }

  static runtimes::ShadowHeap::Object describe(const Object& object) {
    return {.address = object.address(), .size = object.size(), .is_young = true};
  }

  // As in a real engine, the layout is known only some time after the birth.
  void initialise(size_t number) {
    const Object& object = objects_[number];
    std::fill_n(object.words, 1 + object.length(), 0);
    const bool is_table = object.kind == Object::Kind::table;
    runtimes::ReferenceMap map{.has_outside_references = true};
    if (is_table)
      map = {.first_element = 1, .element_words = 2, .element_fields = {0, 1}, .has_ephemerons = true};
    if (object.kind == Object::Kind::array)
      map = {.first_element = 1, .element_words = 1, .element_fields = {0}};
    tracer_.heap().reshape(object.id, object.address(), object.size(), tracer_.keep(map),
                           object.length() / (is_table ? 2 : 1));
  }

  void allocate() {
    note_reachable(++clock_);
    const size_t holder = pick();
    const size_t number = add_object();
    objects_[number].born = objects_[number].last = clock_;
    objects_[number].id = tracer_.born(describe(objects_[number]));
    initialise(number);
    if (holder != 0 && !random_.one_in(5)) return store(holder, number);
    if (random_.one_in(2)) roots_[random_.below(roots_.size())] = number;
  }

  void store(size_t holder, size_t value) {
    Object& object = objects_[holder];
    size_t slot = random_.below(object.slots.size());
    if (object.kind == Object::Kind::table) {
      slot |= 1;
      const size_t key = value != 0 ? pick() : 0;
      set(object, slot - 1, key);
      if (key == 0) value = 0;
    }
    set(object, slot, value);
    if (object.kind == Object::Kind::outside) tracer_.reread(object.id);
  }

  // An empty slot has a number that is an object's address but for its tag.
  void set(Object& object, size_t slot, size_t value) {
    object.slots[slot] = value;
    if (object.length() > 0)
      object.words[1 + slot] = value != 0 ? word_for(value) : objects_.back().address();
  }

  void trim(Object& object) {
    const bool is_front = random_.one_in(2);
    object.slots.erase(is_front ? object.slots.begin() : object.slots.end() - 1);
    if (is_front) ++object.words;
    rewrite(std::vector<bool>(objects_.size(), true));
    tracer_.heap().reshape(object.id, object.address(), object.size(), *tracer_.heap()[object.id].references,
                           object.length());
  }

  // A minor collection takes every old object for a root.
  std::vector<bool> mark(bool is_minor) const {
    std::vector<bool> is_marked(objects_.size());
    std::vector<size_t> marked;
    const auto reach = [&](size_t number) {
      if (number != 0 && !is_marked[number]) is_marked[marked.emplace_back(number)] = true;
    };
    for (const size_t root : roots_) reach(root);
    for (size_t number = 1; is_minor && number < objects_.size(); ++number) {
      if (objects_[number].words != nullptr && !objects_[number].is_young) reach(number);
    }
    for (size_t before = 0; std::exchange(before, marked.size()) != marked.size();) {
      for (size_t i = 0; i < marked.size(); ++i) {  // NOLINT(modernize-loop-convert): it grows.
        const Object& object = objects_[marked[i]];
        for (size_t slot = 0; slot < object.slots.size(); ++slot) {
          if (object.kind != Object::Kind::table || (slot % 2 != 0 && is_marked[object.slots[slot - 1]]))
            reach(object.slots[slot]);
        }
      }
    }
    return is_marked;
  }

  void note_reachable(uint64_t clock) {
    const std::vector<bool> is_marked = mark(false);
    for (size_t number = 1; number < objects_.size(); ++number) {
      if (is_marked[number]) objects_[number].last = clock;
    }
  }

  // A full collection slides objects down, so one arrives where another was.
  void collect(bool is_full) {
    tracer_.open_heap();
    const std::vector<bool> is_marked = mark(!is_full);
    std::vector<uint64_t> addresses(tracer_.heap().id_limit());
    if (is_full) top_ = arena_;
    for (size_t number = 1; number < objects_.size(); ++number) {
      Object& object = objects_[number];
      if (!is_marked[number]) object.words = nullptr;
      if (object.words == nullptr) continue;
      if (std::exchange(object.is_young, false) || is_full)
        object.words = std::exchange(top_, top_ + 1 + object.length());
      addresses[object.id] = object.address();
    }
    rewrite(is_marked);
    tracer_.follow_collection(addresses, is_full);
  }

  // Brings the words up to date with the addresses, and clears the entries of unmarked keys.
  void rewrite(const std::vector<bool>& is_marked) {
    for (Object& object : objects_) {
      for (size_t slot = 0; object.words != nullptr && slot < object.slots.size(); ++slot) {
        const bool is_cleared =
            object.kind == Object::Kind::table && !is_marked[object.slots[slot & ~size_t{1}]];
        set(object, slot, is_cleared ? 0 : object.slots[slot]);
      }
    }
  }

  std::vector<uint64_t> root_words() {
    std::vector<uint64_t> words(roots_.size());
    std::ranges::transform(roots_, words.begin(), [&](size_t root) { return word_for(root); });
    return words;
  }

  void update_roots(runtimes::RootCounts& counts, bool /*is_thorough*/) override {
    stack_.update(root_words(), counts);
  }
  void follow_collection(runtimes::RootCounts& counts) override { stack_.follow_collection(counts); }
  bool is_young(uint64_t /*address*/) override { return false; }

  void list_roots(runtimes::MappedVector<uint64_t>& words) override {
    std::ranges::copy(root_words(), std::back_inserter(words));
  }

  void list_outside_references(const runtimes::ShadowHeap::Object& object,
                               runtimes::MappedVector<uint64_t>& words) override {
    for (const size_t slot : std::ranges::find(objects_, object.address, &Object::address)->slots)
      words.push_back(word_for(slot));
  }

  Random random_;
  runtimes::HeapTracer tracer_;
  runtimes::RootStack stack_;
  uint64_t* arena_ = runtimes::MappingAllocator<uint64_t>().allocate(kArenaSize / 8);
  uint64_t* top_ = arena_;
  std::vector<Object> objects_ = {Object()};
  std::array<size_t, 12> roots_{};
  uint64_t clock_ = 0;
};

}  // namespace jitscope::testing
