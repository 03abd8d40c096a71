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
  // `rewritten` comes from Plan::apply. The numbers are those that the engine gives its first character. They
  // are below 1 if the script has a wrapper in front of its file's text.
  explicit ColumnShifts(std::u16string_view rewritten, int64_t first_line = 1, int64_t first_column = 1);

  // A place inside a hook gives the column at which the hook was inserted.
  uint32_t original_column(Place place) const;

  // The same for an offset from the start of the text.
  uint32_t original_offset(uint32_t offset) const;

 private:
  struct Insertion {
    int64_t line;
    int64_t column;
    uint32_t size;
    uint32_t earlier;  // The size of those before it on its line.
    uint32_t offset;
    uint32_t original_offset;
  };

  std::vector<Insertion> insertions_;
};

}  // namespace jitscope::javascript
