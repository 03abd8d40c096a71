#pragma once

// Turns the parser's findings into a Plan, and decides which functions cannot be traced.

#include <deque>
#include <optional>
#include <span>
#include <utility>

#include "javascript/plan.h"
#include "javascript/token.h"

namespace jitscope::javascript {

struct FunctionKind {
  bool is_async = false;
  bool is_generator = false;
};

// Collects a plan from what the parser meets. Edits and declarations belong to the innermost open function,
// and are dropped outside of all. Edits must come in the order of the text.
class PlanBuilder {
 public:
  // Of a function or a class. Whether `x = class {}` names the class is known only after its members, so
  // names refer to their owners, and finish() spells them out.
  enum class NameId : uint32_t { none };

  struct Name {
    std::string own;
    NameId owner = NameId::none;
    const char* accessor = "";  // "get " or "set ".
    bool is_constructor = false;
  };

  enum class Binding {
    ignored,
    parameter,
    variable,  // A `var`, or a function in a block.
    function,  // This and the next are for the top level of a function's body.
    lexical,
  };

  // The parser recognises an arrow function only after its parameters. A mark from before them lets the
  // function claim what was found in them.
  struct Mark {
    uint32_t position;
    uint32_t functions;
    uint32_t declarations;
    uint32_t evals;
  };

  explicit PlanBuilder(std::u16string_view source);

  NameId add_name(Name name);
  void rename(NameId id, Name name) { names_[static_cast<size_t>(id)] = std::move(name); }

  Mark mark(uint32_t position) const;
  void open_function(const Mark& start, FunctionKind kind, NameId name);
  // Throws ParseFailure for a mistake that the hooks would hide.
  void close_function();

  void edit(uint32_t position, Plan::Kind kind);
  // Directives work only at the start of a body, so this moves the `enter` edit, which is the last, past one.
  void pass_directive(Range literal, uint32_t statement_end);
  // Closes the call that an edit has put around an expression.
  void end_call(uint32_t position);
  void note_inserted_semicolon(uint32_t position);

  void declare(const Token& name, Binding binding);
  void note_eval() { ++scopes_.back().evals; }
  // The first reason stays.
  void refuse_function(std::string_view problem);
  // Why no function that starts from now on can be traced, or "". Returns the reason so far.
  const char* exchange_obstacle(const char* obstacle) { return std::exchange(obstacle_, obstacle); }

  Plan finish() &&;

 private:
  struct Scope {
    Mark start{};
    uint32_t function = 0;
    uint32_t evals = 0;
    const char* outer_obstacle = "";
  };

  struct Declaration {
    std::u16string_view name;
    uint32_t position;
    Binding binding;
  };

  // What finish() needs to know of each function of the plan.
  struct Origin {
    uint32_t position;
    NameId name;
  };

  bool is_in_function() const { return scopes_.size() > 1; }
  void check_parameters(std::span<const Declaration> declarations);
  void check_functions(std::span<const Declaration> declarations);
  void spell_names();
  void sort_functions();

  std::u16string_view source_;
  Plan plan_;
  std::vector<Origin> origins_;
  std::vector<Name> names_;
  std::vector<Scope> scopes_;                    // The first is the script's.
  std::vector<Declaration> declarations_;        // Of all open functions.
  std::deque<std::u16string> unescaped_names_;   // Declarations point into these.
  std::vector<std::u16string_view> parameters_;  // Only to reuse its memory.
  std::optional<uint32_t> last_call_end_;
  const char* obstacle_ = "";
};

// Turns positions, which must not decrease, into lines and columns from 1.
class LineCounter {
 public:
  explicit LineCounter(std::u16string_view source) : source_(source) {}

  void move_to(uint32_t position);
  uint32_t line() const { return line_; }
  uint32_t column() const { return position_ - line_start_ + 1; }

 private:
  std::u16string_view source_;
  uint32_t position_ = 0;
  uint32_t line_ = 1;
  uint32_t line_start_ = 0;
};

}  // namespace jitscope::javascript
