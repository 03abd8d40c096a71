#pragma once

// Where a script needs hooks. A plan depends only on the script's text, so it can be cached; which functions
// are traced, and their numbers, come in when it is applied.
//
// planner.js writes it as lines:
//   F LINE COLUMN SUSPENDS PROBLEM<tab>NAME   a function
//   E POSITION KIND FUNCTION                  an edit
//   X REASON                                  the script does not parse
//   T REASON                                  planning failed this time

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace jitscope::javascript {

struct Plan {
  struct Function {
    uint32_t line = 0;
    uint32_t column = 0;
    bool suspends = false;     // It is a generator, or async.
    std::string_view problem;  // Why it cannot be traced, or "".
    std::string_view name;
  };

  enum class Kind : uint32_t {
    enter,
    leave,
    enter_arrow,
    leave_arrow,
    suspend,
    resume,
    close,
    close_twice,
    semicolon,
    resume_block,
    suspend_sequence,
    start_try,
    finally_resume,
    iteration_start,
    iteration_end,
  };

  // Edits only insert, and never a line break.
  struct Edit {
    uint32_t position = 0;  // In UTF-16 units.
    Kind kind = Kind::enter;
    uint32_t function = 0;
  };

  // Its views point into `text`. Nothing if that is not a plan for a script of this size.
  static std::optional<Plan> parse(std::string_view text, size_t source_size);

  // `ids` has the number of each function, or 0 to leave it alone.
  std::u16string apply(std::u16string_view source, std::span<const uint32_t> ids) const;

  std::string_view failure;
  bool is_lasting = true;
  std::vector<Function> functions;
  std::vector<Edit> edits;
};

// Whether the text has what apply() marks its insertions with, or the names that they use.
bool clashes_with_hooks(std::u16string_view source);

}  // namespace jitscope::javascript
