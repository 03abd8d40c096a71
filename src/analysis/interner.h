#pragma once

#include <cstdint>
#include <map>
#include <vector>

namespace jitscope::analysis {

// Numbers distinct values from 0, in the order in which they are first seen.
template <class Value>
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
  std::map<Value, uint32_t> ids_;
  std::vector<const Value*> values_;
};

}  // namespace jitscope::analysis
