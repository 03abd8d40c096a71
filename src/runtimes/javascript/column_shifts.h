#pragma once

// Hooks move the code that follows them on the same line. This turns a column of the rewritten script back
// into that of the file, which is what source maps and the program's own stack traces need.

#include <cstdint>
#include <string_view>
#include <vector>

namespace jitscope::javascript {

// Lines and columns count from 1.
struct Place {
  uint32_t line = 1;
  uint32_t column = 1;
  auto operator<=>(const Place&) const = default;
};

class ColumnShifts {
 public:
  // `rewritten` comes from Plan::apply. `start` is the place that the engine gives its first character.
  explicit ColumnShifts(std::u16string_view rewritten, Place start = {});

  // A place inside a hook gives the column at which the hook was inserted.
  uint32_t original_column(Place place) const;

 private:
  struct Insertion {
    Place start;
    uint32_t size;
    uint32_t earlier;  // The size of those before it on its line.
  };

  std::vector<Insertion> insertions_;
};

}  // namespace jitscope::javascript
