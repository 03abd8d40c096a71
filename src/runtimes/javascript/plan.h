#pragma once

// The edits that add call hooks to a script, and the code that applies them.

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
    bool suspends = false;  // It is a generator, or async.
    std::string problem;    // Why it cannot be traced, or "".
    std::string name;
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

  // `ids` has the number of each function, or 0 to leave it alone. With `counters`, calls are only counted,
  // and a function with a lower id than that increments its counter itself.
  std::u16string apply(std::u16string_view source, std::span<const uint32_t> ids,
                       std::optional<uint32_t> counters = std::nullopt) const;

  std::string failure;  // Why there is no plan, and where in the script, or "".
  // Both are in the order of the text.
  std::vector<Function> functions;
  std::vector<Edit> edits;
};

// The text with the mark that lets it be taken out again.
std::u16string insertion_of(std::string_view text);

// The size of the insertion that `text` starts with, or 0.
uint32_t insertion_size_at(std::u16string_view text);

// Undoes apply(), for any part of its result that cuts no insertion.
std::u16string without_insertions(std::u16string_view text);

// Whether the text has what apply() marks its insertions with, or the names that they use.
bool clashes_with_hooks(std::u16string_view source);

}  // namespace jitscope::javascript
