#pragma once

#include <cstdint>
#include <map>
#include <unordered_map>
#include <vector>

namespace jitscope {

// Gives each distinct value an id, counting from 0 in the order of first use. References to values stay valid
// as it grows. Not thread-safe.
template <class Value, class Map = std::map<Value, uint32_t>>
class Interner {
 public:
  uint32_t intern(const Value& value) {
    const auto [entry, is_new] = ids_.try_emplace(value, static_cast<uint32_t>(values_.size()));
    if (is_new) values_.push_back(&entry->first);
    return entry->second;
  }

  const Value& operator[](uint32_t id) const { return *values_[id]; }
  uint32_t size() const { return static_cast<uint32_t>(values_.size()); }

  Interner() = default;
  Interner(Interner&&) noexcept = default;
  Interner& operator=(Interner&&) noexcept = default;

 private:
  Map ids_;
  std::vector<const Value*> values_;
};

// An Interner with a hash table, which is faster when there are many values.
template <class Value, class Hash = std::hash<Value>>
using HashInterner = Interner<Value, std::unordered_map<Value, uint32_t, Hash>>;

}  // namespace jitscope
