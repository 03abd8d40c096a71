#include "javascript/plan_builder.h"

#include <algorithm>
#include <numeric>
#include <unordered_set>

#include "javascript/names.h"

namespace jitscope::javascript {

PlanBuilder::PlanBuilder(std::u16string_view source) : source_(source), names_(1), scopes_(1) {}

PlanBuilder::NameId PlanBuilder::add_name(Name name) {
  names_.push_back(std::move(name));
  return static_cast<NameId>(names_.size() - 1);
}

PlanBuilder::Mark PlanBuilder::mark(uint32_t position) const {
  return {position, static_cast<uint32_t>(origins_.size()), static_cast<uint32_t>(declarations_.size()),
          scopes_.back().evals};
}

void PlanBuilder::open_function(const Mark& start, FunctionKind kind, NameId name) {
  const bool suspends = kind.is_async || kind.is_generator;
  const uint32_t evals = std::exchange(scopes_.back().evals, start.evals) - start.evals;
  scopes_.push_back({start, static_cast<uint32_t>(origins_.size()), evals, obstacle_});
  origins_.push_back({start.position, name});
  plan_.functions.push_back({.suspends = suspends, .problem = obstacle_});
}

void PlanBuilder::close_function() {
  const Scope& scope = scopes_.back();
  const auto own = std::span(declarations_).subspan(scope.start.declarations);
  check_parameters(own);
  check_functions(own);
  declarations_.resize(scope.start.declarations);
  obstacle_ = scope.outer_obstacle;
  last_call_end_.reset();
  scopes_.pop_back();
}

// `function f(a) { let a; }` is an error, but not once the body is inside a try block.
void PlanBuilder::check_parameters(std::span<const Declaration> declarations) {
  parameters_.clear();
  for (const Declaration& each : declarations) {
    if (each.binding == Binding::parameter) parameters_.push_back(each.name);
  }
  std::sort(parameters_.begin(), parameters_.end());
  for (const Declaration& each : declarations) {
    if (each.binding == Binding::lexical &&
        std::binary_search(parameters_.begin(), parameters_.end(), each.name))
      throw ParseFailure{"a parameter is declared again", {each.position}};
  }
}

// Inside a try block, function declarations are like `let`, and so cannot share their name.
void PlanBuilder::check_functions(std::span<const Declaration> declarations) {
  const auto is_function = [](const Declaration& each) { return each.binding == Binding::function; };
  if (std::none_of(declarations.begin(), declarations.end(), is_function)) return;
  std::unordered_set<std::u16string_view> taken = {u"arguments"};
  for (const Declaration& each : declarations) {
    if (each.binding == Binding::parameter || each.binding == Binding::variable) taken.insert(each.name);
  }
  for (const Declaration& each : declarations) {
    if (!is_function(each)) continue;
    if (!taken.insert(each.name).second)
      return refuse_function("it declares " + printable(each.name) + " twice");
    if (scopes_.back().evals > 0) return refuse_function("it both declares functions and calls eval");
  }
}

void PlanBuilder::edit(uint32_t position, Plan::Kind kind) {
  if (is_in_function()) plan_.edits.push_back({position, kind, scopes_.back().function});
}

void PlanBuilder::pass_directive(Range literal, uint32_t statement_end) {
  plan_.edits.back().position = statement_end;
  if (slice(source_, {literal.start + 1, literal.end - 1}) != u"use asm") return;
  obstacle_ = "it is asm.js";
  Scope& scope = scopes_.back();
  // These are the function itself and those in its parameters.
  for (; scope.start.functions < plan_.functions.size(); ++scope.start.functions)
    plan_.functions[scope.start.functions].problem = obstacle_;
}

void PlanBuilder::end_call(uint32_t position) {
  edit(position, Plan::Kind::close_twice);
  last_call_end_ = position;
}

// A bracket on the next line would continue a call, where it did not continue a bare `yield`.
void PlanBuilder::note_inserted_semicolon(uint32_t position) {
  if (last_call_end_ == position) edit(position, Plan::Kind::semicolon);
}

void PlanBuilder::declare(const Token& name, Binding binding) {
  if (binding == Binding::ignored || !is_in_function()) return;
  std::u16string_view text = slice(source_, name);
  if (name.type == Type::escaped_name) text = unescaped_names_.emplace_back(unescaped(text));
  declarations_.push_back({text, name.start, binding});
}

void PlanBuilder::refuse_function(std::string_view problem) {
  if (!is_in_function()) return;
  std::string& known = plan_.functions[scopes_.back().function].problem;
  if (known.empty()) known = problem;
}

// An owner comes before its members, so it is whole by the time they need it.
void PlanBuilder::spell_names() {
  for (Name& name : names_) {
    const std::string& owner = names_[static_cast<size_t>(name.owner)].own;
    if (name.is_constructor) {
      name.own = owner;
    } else {
      name.own.insert(0, name.accessor + (owner.empty() ? "" : owner + '.'));
    }
  }
  for (size_t i = 0; i < origins_.size(); ++i) {
    std::string& name = names_[static_cast<size_t>(origins_[i].name)].own;
    plan_.functions[i].name = name.empty() ? "(anonymous)" : std::move(name);
  }
}

// An arrow function was opened after the functions in its parameters.
void PlanBuilder::sort_functions() {
  std::vector<uint32_t> order(origins_.size());
  std::iota(order.begin(), order.end(), 0);
  std::sort(order.begin(), order.end(),
            [&](uint32_t a, uint32_t b) { return origins_[a].position < origins_[b].position; });
  std::vector<uint32_t> new_index(order.size());
  std::vector<Plan::Function> sorted;
  sorted.reserve(order.size());
  LineCounter lines(source_);
  for (const uint32_t index : order) {
    new_index[index] = sorted.size();
    lines.move_to(origins_[index].position);
    Plan::Function& function = sorted.emplace_back(std::move(plan_.functions[index]));
    function.line = lines.line();
    function.column = lines.column();
  }
  plan_.functions = std::move(sorted);
  for (Plan::Edit& each : plan_.edits) each.function = new_index[each.function];
}

Plan PlanBuilder::finish() && {
  spell_names();
  sort_functions();
  return std::move(plan_);
}

void LineCounter::move_to(uint32_t position) {
  for (; position_ < position; ++position_) {
    if (!is_line_break(source_[position_]) || source_.substr(position_).starts_with(u"\r\n")) continue;
    ++line_;
    line_start_ = position_ + 1;
  }
}

}  // namespace jitscope::javascript
